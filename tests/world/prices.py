"""The made-up prices that all three loopback providers share. ZZ... is unknown."""

import math
import re
import time
import zlib
from datetime import UTC, date, datetime, timedelta
from functools import cache, lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

import holidays
import msgspec
from aiohttp import web

from tools.stocks.names import KNOWN

NEW_YORK = ZoneInfo("America/New_York")
FIRST_DAY = date(2000, 1, 3)
RANGES = {"1d": 1, "5d": 7, "1mo": 31, "3mo": 92, "6mo": 183, "1y": 365, "2y": 730, "5y": 1826, "10y": 3652}
NAMES = {symbol: names[0] for symbol, names in KNOWN.items()} | {
    "VTI": "Vanguard Total Stock Market ETF",
    "SPY": "SPDR S&P 500 ETF Trust",
    "GIS": "General Mills, Inc.",
    "CROX": "Crocs, Inc.",
    "RY.TO": "Royal Bank of Canada",
    "BARC.L": "Barclays PLC",
}


class Bar(NamedTuple):
    day: date
    stamp: int
    open: float
    high: float
    low: float
    close: float
    volume: int


def today():
    return datetime.now(NEW_YORK).date()


@cache
def _closures(year):
    return frozenset(holidays.financial_holidays("NYSE", years=year))


@lru_cache(64)
def sessions(start, end, every_day=False):
    """Each trading day with the time of its open."""
    days = map(date.fromordinal, range(max(start, FIRST_DAY).toordinal(), end.toordinal() + 1))
    if every_day:
        return [(day, int(datetime(day.year, day.month, day.day, tzinfo=UTC).timestamp())) for day in days]
    return [
        (day, int(datetime(day.year, day.month, day.day, 9, 30, tzinfo=NEW_YORK).timestamp()))
        for day in days
        if day.weekday() < 5 and day not in _closures(day.year)
    ]


def is_known(symbol):
    return not symbol.startswith("ZZ") and re.fullmatch(r"\^?[A-Z0-9]{1,6}([.=-][A-Z]{1,3}){0,2}", symbol)


def bars(symbol, start, end):
    """The sessions that have opened. A close depends only on the symbol and the day."""
    seed, now, rows = zlib.crc32(symbol.encode()), time.time(), []
    level = 0.3 if "=X" in symbol else 1500 if symbol[0] == "^" else 20 + seed % 90
    scale = 10_000 if "=X" in symbol else 100
    for day, stamp in sessions(start, min(end, today() + timedelta(1)), symbol.endswith("-USD")):
        if stamp <= now:
            n = day.toordinal() - 730_000
            ripple = math.sin(n * n % 97 + seed)
            wave = 0.12 * math.sin(n / 70 + seed) + 0.04 * math.sin(n / 11 + seed % 7) + 0.01 * ripple
            close = int(level * (1 + n / 4000) * (1 + wave) * scale)
            gap = close // 100
            prices = (close - gap // 2) / scale, (close + gap) / scale, (close - gap) / scale, close / scale
            rows.append(Bar(day, stamp, *prices, int(3e7 + 1e7 * ripple)))
    return rows


def finished_bars(symbol, start, end):
    return bars(symbol, start, min(end, today() - timedelta(1)))


def dividend_days(rows):
    """A quarterly dividend of 0.25, on the second Wednesday."""
    return [
        bar for bar in rows if bar.day.month % 3 == 2 and 8 <= bar.day.day <= 14 and bar.day.weekday() == 2
    ]


def name_of(symbol):
    return NAMES.get(symbol, f"{symbol} Example Corp.")


def matches(words):
    words = words.strip()
    found = [symbol for symbol, name in NAMES.items() if words.lower() in name.lower()]
    return list(dict.fromkeys(([words] if is_known(words) else []) + found))


def stories(symbol):
    """Title, link and time, newest first."""
    hour = datetime.now(UTC).replace(minute=0, second=0, microsecond=0)
    return [
        (
            f"Made-up story {n} about {name_of(symbol)}",
            f"https://news.example/{n}",
            hour - timedelta(hours=5 * n),
        )
        for n in range(1, 7)
        if is_known(symbol)
    ]


def reply(body, status=200):
    return web.Response(body=msgspec.json.encode(body), status=status, content_type="application/json")

"""Yahoo's chart reply as a History."""

import time
from collections.abc import Callable, Sequence
from datetime import date, datetime, timedelta
from statistics import median_low
from urllib.parse import quote
from zoneinfo import ZoneInfo

from msgspec import Struct

from tools.stocks.bars import EPOCH, LONGEST_CLOSURE, Bars, Dividend, History, Split, pack, tidy
from tools.stocks.sessions import NEW_YORK
from tools.stocks.symbols import kind

HUNDREDTHS = ("GBp", "ZAc", "ILA")
Column = list[float | None]


class _Hours(Struct):
    start: int = 0
    end: int = 0


class _Periods(Struct):
    regular: _Hours | None = None


class _Meta(Struct, rename="camel"):
    currency: str | None = None
    instrument_type: str | None = None
    exchange_timezone_name: str | None = None
    regular_market_price: float | None = None
    regular_market_time: int | None = None
    regular_market_day_high: float | None = None
    regular_market_day_low: float | None = None
    regular_market_volume: float | None = None
    previous_close: float | None = None
    price_hint: int | None = None
    data_granularity: str = "1d"
    current_trading_period: _Periods | None = None
    long_name: str | None = None
    short_name: str | None = None


class _Columns(Struct):
    open: Column = []
    high: Column = []
    low: Column = []
    close: Column = []
    volume: Column = []
    adjclose: Column = []


class _Indicators(Struct):
    quote: list[_Columns] = []
    adjclose: list[_Columns] = []


class _Event(Struct):
    date: int
    amount: float = 0
    numerator: float = 0
    denominator: float = 0


class _Events(Struct):
    dividends: dict[str, _Event] = {}
    splits: dict[str, _Event] = {}


class _Chart(Struct):
    meta: _Meta
    timestamp: list[int] = []
    indicators: _Indicators | None = None
    events: _Events | None = None


class _Results(Struct):
    result: list[_Chart] | None = None


class ChartReply(Struct):
    chart: _Results


def read_chart(chart: _Chart, provider: str, symbol: str, since: date) -> History | None:
    """None for a dead symbol, which comes back without a price."""
    meta, events = chart.meta, chart.events or _Events()
    zone = ZoneInfo(meta.exchange_timezone_name or NEW_YORK)
    intraday = meta.data_granularity.endswith(("m", "h"))
    daily = intraday or meta.data_granularity == "1d"
    bars = _bars(chart, zone, intraday)
    price, stamp = meta.regular_market_price, meta.regular_market_time
    if price and stamp:
        as_of: datetime | date = datetime.fromtimestamp(stamp, zone)
        bars = _with_last_trade(bars, meta, as_of.toordinal()) if daily else bars
    elif bars.days:
        as_of, price, stamp = bars.day(-1), None, chart.timestamp[-1]
    else:
        return None
    if meta.currency in HUNDREDTHS:
        bars = _in_one_unit(bars)
    hours, now = meta.current_trading_period and meta.current_trading_period.regular, time.time()
    if kind(symbol) == "crypto" or not hours:
        market_open = True if now - stamp < 1800 else None
    elif hours.start <= now < hours.end:
        # With no trade in these hours, it is a holiday or a fund that is priced once a day.
        market_open = True if stamp >= hours.start else None
    else:
        market_open = False

    def day_of(event: _Event) -> date:
        return datetime.fromtimestamp(event.date, zone).date()

    return History(
        symbol=symbol,
        name=meta.long_name or meta.short_name,
        currency="points" if meta.instrument_type == "INDEX" else meta.currency or "",
        zone=zone.key,
        provider=provider,
        url=f"https://finance.yahoo.com/quote/{quote(symbol, safe='')}",
        bars=bars,
        start=min(since, bars.day(0)) if bars.days else since,
        daily=daily,
        as_of=as_of,
        price=price,
        previous_close=meta.previous_close if intraday else None,
        live=bool(market_open),
        market_open=market_open,
        next_open=datetime.fromtimestamp(hours.start, zone) if hours and hours.start > now else None,
        decimals=meta.price_hint or 2,
        splits=tuple(
            Split(day_of(event), event.numerator / event.denominator)
            for event in events.splits.values()
            if event.numerator and event.denominator
        ),
        dividends=tuple(Dividend(day_of(event), event.amount) for event in events.dividends.values()),
    )


def _bars(chart: _Chart, zone: ZoneInfo, intraday: bool) -> Bars:
    stamps, indicators = chart.timestamp, chart.indicators or _Indicators()
    if not stamps or not indicators.quote:
        return pack((), *[()] * 5)
    prices = indicators.quote[0]
    columns = [prices.open, prices.high, prices.low, prices.close, prices.volume]
    columns = [column if len(column) == len(stamps) else [None] * len(stamps) for column in columns]
    columns += [extra.adjclose for extra in indicators.adjclose[:1] if len(extra.adjclose) == len(stamps)]
    if intraday:
        days = [datetime.fromtimestamp(stamp, zone).toordinal() for stamp in stamps]
    else:
        days = _days(stamps, zone, chart.meta.regular_market_time)
    bars, granularity = pack(days, *columns), chart.meta.data_granularity
    if granularity == "1d" and all(bars.close) and len(set(days)) == len(days):
        return bars
    return _merged(bars, _period_of(granularity), add_volume=granularity != "1d")


def _days(stamps: Sequence[int], zone: ZoneInfo, last_trade: int | None) -> list[int]:
    # A bar is stamped at its open or within two hours of midnight, and clocks shift by one. So three
    # hours of slack date every bar without a zone look-up. Only a live bar can carry any time of day.
    last = datetime.fromtimestamp(stamps[-1], zone)
    shift = int((last.utcoffset() or timedelta()).total_seconds()) + 3 * 3600 + EPOCH * 86400
    days = [(stamp + shift) // 86400 for stamp in stamps]
    if stamps[-1] == last_trade or last.minute or last.second:
        days[-1] = last.toordinal()
    return days


def _period_of(granularity: str) -> Callable[[int], int]:
    if granularity.endswith("mo"):
        return lambda day: day - date.fromordinal(day).day
    return (lambda day: (day - 1) // 7) if granularity == "1wk" else int


def _merged(bars: Bars, period_of: Callable[[int], int], add_volume: bool) -> Bars:
    """One row a period, without the null ones. A live row can repeat the period before it."""
    rows: dict[int, list[float]] = {}
    for day, *row in zip(*filter(None, bars), strict=True):
        if not row[3]:
            continue
        period = period_of(day)
        if earlier := rows.get(period):
            _, opening, high, low, _, volume, *_ = earlier
            row[:3] = opening or row[0], max(high, row[1]), min(low or row[2], row[2] or low)
            row[4] = volume + row[4] if add_volume else max(volume, row[4])
        rows[period] = [day, *row]
    days, *columns = zip(*sorted(rows.values()), strict=True) if rows else [()] * 6
    return pack(days, *columns)


def _with_last_trade(bars: Bars, meta: _Meta, day: int) -> Bars:
    """The newest session's bar can be null or late while `meta` already has its price."""
    if not bars.days or not 0 < day - bars.days[-1] <= LONGEST_CLOSURE:
        return bars
    price, high, low = meta.regular_market_price, meta.regular_market_day_high, meta.regular_market_day_low
    row = (None, high, low, price, meta.regular_market_volume, price)
    return pack([*bars.days, day], *([*old, new] for old, new in zip(bars[1:], row, strict=True) if old))


def _in_one_unit(bars: Bars) -> Bars:
    """Single bars of a listing in pence sometimes come in pounds, or the reverse."""
    closes = bars.close
    usual = [median_low(closes[max(0, at - 3) : at + 4]) for at in range(len(closes))]

    def mend(value: float, near: float) -> float:
        ratio = value / near
        return (
            tidy(value) / 100 if 70 < ratio < 140 else tidy(value) * 100 if 0.007 < ratio < 0.014 else value
        )

    opening, high, low, close = (list(map(mend, column, usual)) for column in bars[1:5])
    total = [mend(value, near) if old != new else value for value, near, old, new in
             zip(bars.with_dividends, usual, closes, close, strict=False)]  # fmt: skip
    return pack(bars.days, opening, high, low, close, bars.volume, total)

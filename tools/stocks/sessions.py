"""When markets trade, for what a provider's reply does not say."""

import asyncio
from datetime import date, datetime, time, timedelta
from functools import cache
from zoneinfo import ZoneInfo

from tools.stocks.symbols import kind

NEW_YORK = "America/New_York"
OPEN, CLOSE = time(9, 30), time(16)


def now(zone: str = NEW_YORK) -> datetime:
    return datetime.now(ZoneInfo(zone))


def today(zone: str = NEW_YORK) -> date:
    return now(zone).date()


@cache
def _us_holidays(year: int) -> frozenset[date]:
    import holidays

    return frozenset(holidays.financial_holidays("NYSE", years=year))


async def is_closed(symbol: str, zone: str, day: date) -> bool:
    """True for weekends and US holidays. Other countries' holidays show only as missing bars."""
    if kind(symbol) == "crypto":
        return False
    if day.weekday() >= 5:
        return True
    return zone == NEW_YORK and day in await asyncio.to_thread(_us_holidays, day.year)


async def last_us_session(symbol: str, day: date) -> date:
    while await is_closed(symbol, NEW_YORK, day):
        day -= timedelta(1)
    return day


async def is_open(symbol: str, zone: str) -> bool:
    clock = now(zone)
    in_hours = zone == "UTC" or OPEN <= clock.time() < CLOSE
    return in_hours and not await is_closed(symbol, zone, clock.date())


def is_unfinished(zone: str, day: date) -> bool:
    """Paid plans send today's bar while it is still forming. Coins and currencies trade in UTC days."""
    clock = now(zone)
    return day >= clock.date() and (zone == "UTC" or clock.time() < (CLOSE if zone == NEW_YORK else time(18)))

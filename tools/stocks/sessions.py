"""When markets trade, for what a provider's reply does not say."""

import asyncio
from datetime import date, datetime, time, timedelta
from functools import cache
from zoneinfo import ZoneInfo

from tools.stocks.symbols import kind

NEW_YORK = "America/New_York"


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
    opens, closes = _hours(zone)
    in_hours = opens <= clock.time() < closes
    return in_hours and not await is_closed(symbol, zone, clock.date())


def is_unfinished(zone: str, day: date) -> bool:
    """Paid plans send today's bar while it is still forming."""
    clock = now(zone)
    return day >= clock.date() and clock.time() < _hours(zone)[1]


def _hours(zone: str) -> tuple[time, time]:
    """Outside North America, the widest that exchanges keep. Coins and currencies trade in UTC days."""
    if zone == "UTC":
        return time.min, time.max
    return (time(9, 30), time(16)) if zone in (NEW_YORK, "America/Toronto") else (time(8), time(17, 30))

"""A place's own time."""

from datetime import UTC, date, datetime, timedelta, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError


@lru_cache(256)
def zone_of(name: str, otherwise: tzinfo = UTC) -> tzinfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError):
        return otherwise


def today_by(issued: datetime) -> date:
    """Our clock catches a midnight since the forecast was issued. If it is far off, the provider's wins."""
    now = datetime.now(issued.tzinfo)
    return (now if abs(now - issued) < timedelta(hours=4) else issued).date()

"""The days that a weather question is about."""

import re
from datetime import date, timedelta
from typing import NamedTuple

from tools.days import COUNT, MONTH, count, parse_day, tidy
from tools.errors import BadArgument

FORECAST_DAYS = 7
MAX_DAYS = 366
FIRST_RECORD = date(1940, 1, 1)

NOW = r"now|right now|current|currently"
_WEEKEND = r"(?:(this|next|last|this coming) )?weekend"
_LENGTH = rf"(?:(this|next|coming|last|past) )?(?:({COUNT}|few)[ -]?(?:days?|d)|(?:({COUNT}) )?weeks?)"
_AHEAD = rf"{_LENGTH}(?: ahead| forecast)?|forecast|weekly"
_WHOLE_MONTH = rf"last month|{MONTH},? \d{{4}}"
SPAN = rf"{_WEEKEND}|{_AHEAD}|{_WHOLE_MONTH}"
THROUGH = r" (?:to|through|until|and|-|–) | ?\.\. ?"


class Period(NamedTuple):
    first: date
    last: date
    just_now: bool = False  # the present was asked for, and the days are extra
    cut_short: bool = False  # it was asked to run past the forecast


async def parse_period(when: str | None, today: date) -> Period:
    words = re.sub(r"^(?:(?:for|over|during|from|between) )?(?:the )?", "", tidy(when or "").lower())
    if not words or re.fullmatch(NOW, words):
        return Period(today, today + timedelta(1), just_now=True)
    try:
        first, last = await _span(words, today) or await _days(words, today)
    except OverflowError:
        raise BadArgument(
            f"That is off the calendar. Pick days between {FIRST_RECORD} and next week."
        ) from None
    horizon = today + timedelta(FORECAST_DAYS)
    if first > horizon:
        raise BadArgument(
            f"{first} is too far in the future. Forecasts reach {horizon}: pick a day up to then."
        )
    if first > last:
        raise BadArgument(
            f"That period ends ({last}) before it starts ({first}). Give the earlier day first."
        )
    if first < FIRST_RECORD:
        raise BadArgument(f"Weather records start on {FIRST_RECORD}. Pick a later day.")
    shown = min(last, horizon, max(first, today) + timedelta(FORECAST_DAYS - 1))
    if (shown - first).days >= MAX_DAYS:
        raise BadArgument(f"I can cover up to {MAX_DAYS} days at once. Pick a shorter period.")
    return Period(first, shown, cut_short=shown < last)


async def _span(words: str, today: date) -> tuple[date, date] | None:
    if found := re.fullmatch(_WEEKEND, words):
        saturday = today + timedelta(5 - today.weekday())
        if found[1] == "last":
            saturday -= timedelta(7)
        elif found[1] == "next" and saturday <= today:
            saturday += timedelta(7)
        return saturday if found[1] == "last" else max(saturday, today), saturday + timedelta(1)
    if words == "next week":
        monday = today + timedelta(7 - today.weekday())
        return monday, monday + timedelta(6)
    if found := re.fullmatch(_AHEAD, words):
        days = 3 if found[2] == "few" else count(found[2]) if found[2] else 7 * count(found[3] or "1")
        if found[1] in ("last", "past"):
            return today - timedelta(days), today - timedelta(1)
        return today, today + timedelta(days - 1)
    if re.fullmatch(_WHOLE_MONTH, month := words.removeprefix("in ")):
        inside = (
            today.replace(day=1) - timedelta(1)
            if month == "last month"
            else await parse_day(f"1 {month}", today)
        )
        return inside.replace(day=1), (inside.replace(day=1) + timedelta(31)).replace(day=1) - timedelta(1)
    return None


async def _days(words: str, today: date) -> tuple[date, date]:
    ends = re.split(THROUGH, words, maxsplit=1)
    first, last = await _nearest(ends[0], today), await _nearest(ends[-1], today)
    if re.search(rf"\b{MONTH} ?\d|\d.*\b{MONTH}", ends[0]) and not re.search(r"\d{4}", ends[0]):
        first = await parse_day(ends[0], last, "past")  # "Dec 29 to Jan 8, 2023"
    return first, last


async def _nearest(words: str, today: date) -> date:
    """A weekday is the coming one. A date without a year is the one closest to today."""
    ahead = await parse_day(words, today, "future")
    if (ahead - today).days <= FORECAST_DAYS:
        return ahead
    return min(ahead, await parse_day(words, today, "past"), key=lambda day: abs(day - today))

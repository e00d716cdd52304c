"""Stretches of time as people type them."""

import re
from calendar import monthrange
from datetime import date, timedelta
from typing import NamedTuple

from tools.days import COUNT, MONTH, count, parse_day, tidy
from tools.errors import BadArgument
from tools.stocks.bars import EARLIEST

_UNIT = (
    r"(?:(?:trading )?d(?:ays?)?|w(?:ks?|eeks?)?|m(?:os?|ths?|onths?)?|y(?:rs?|ears?)?|quarters?|decades?)"
)
_LEAD = r"(?:(?:over|for|in|during) )?(?:the )?"
_LENGTH = (
    rf"(?:(?:last|past) )?(?:(?P<digits>\d{{1,5}})[ -]?|(?P<word>{COUNT})[ -])(?P<unit>{_UNIT})"
    r"|(?:(?:last|past) )(?P<one>week|month|quarter|year|decade)"
)
_YEAR = r"(?:19|20)\d\d"
_YTD = r"ytd|year[ -]to[ -]date|this year"
_MAX = r"max(?:imum)?|all[ -]time|all history|since (?:inception|ipo|listing)"
_TO_DATE = {"mtd": "month", "this month": "month", "this week": "week"}
_UNTIL = r"(?: (?:to|until|through|and|-|–) | ?\.\. ?)"
_DATE_START = rf"(?:\d+[-/.]\d|{_YEAR}\b|{MONTH},? \d|\d\d?\w* {MONTH})"
# Finds where a period starts in a command. ALL and MAX are tickers too, so callers keep a first word.
PERIOD = re.compile(
    rf"{_LEAD}(?:{_LENGTH}|{_YTD}|{_MAX}|{'|'.join(_TO_DATE)}|{_YEAR}(?:[-–]{_YEAR})?|{MONTH},? {_YEAR}"
    rf"|(?:since|from|between) .+|{_DATE_START}.*{_UNTIL}.+|{_YEAR}-\d\d-\d\d)",
    re.IGNORECASE,
)
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTHS_IN = {"m": 1, "q": 3, "y": 12}


class Period(NamedTuple):
    """Either a length that ends at the latest session, or fixed days."""

    label: str
    months: int = 0
    days: int = 0
    sessions: int = 0
    calendar: str = ""  # "year", "month" or "week" to date
    first: date | None = None  # the day whose close is the base
    last: date | None = None
    whole: bool = False  # the base is the day before a whole year or month, not part of it

    def start(self, end: date) -> date:
        """The day whose close is the base, or for sessions a day that is early enough."""
        if self.first:
            return self.first
        if self.calendar:
            into = {"year": end.timetuple().tm_yday, "month": end.day, "week": end.isoweekday()}
            return end - timedelta(into[self.calendar])
        year, month = divmod(max(end.year * 12 + end.month - 1 - self.months, EARLIEST.year * 12), 12)
        start = date(year, month + 1, min(end.day, monthrange(year, month + 1)[1]))
        return max(EARLIEST, start - timedelta(self.days + self.sessions * 3 // 2))


async def parse_period(text: str, today: date) -> Period:
    words = re.sub(rf"^{_LEAD}", "", tidy(text).lower())
    if len(words) > 80:
        raise _unreadable(text)
    if re.fullmatch(_YTD, words):
        return Period("year to date", calendar="year", whole=True)
    if words in _TO_DATE:
        return Period(f"{_TO_DATE[words]} to date", calendar=_TO_DATE[words], whole=True)
    if re.fullmatch(rf"{_MAX}|all", words):
        return Period("all history", first=EARLIEST)
    if found := re.fullmatch(_LENGTH, f"1 {words}" if words in ("day", "week", "month", "year") else words):
        number = count(found["digits"] or found["word"] or "1")
        if not number:
            raise _unreadable(text)
        return _length(number, found["unit"] or found["one"])
    return await _between(words, today)


def _length(number: int, unit: str) -> Period:
    def label(name: str) -> str:
        return f"{number} {name}{'s' * (number > 1)}"

    if unit.startswith("dec"):
        return _length(number * 10, "y")
    if unit[0] == "t" or (unit[0] == "d" and number <= 5):  # "5d" means a trading week
        return Period(label("session"), sessions=number)
    if unit[0] in "dw":
        return Period(label("day"), days=number) if unit[0] == "d" else Period(label("week"), days=7 * number)
    name = {"m": "month", "q": "quarter", "y": "year"}[unit[0]]
    return Period(label(name), months=number * MONTHS_IN[unit[0]])


async def _between(words: str, today: date) -> Period:
    open_ended = words.startswith(("since ", "from "))
    bare = re.sub(rf"^({_YEAR})[-–]({_YEAR})$", r"\1 to \2", re.sub(r"^(since|from|between) ", "", words))
    ends = re.split(_UNTIL, bare, maxsplit=1)
    try:
        first, last = await _span(ends[0], today)
        whole = first != last
        if len(ends) == 2:
            last = (await _span(ends[1], today))[1]
        elif open_ended or not whole:
            last = today
    except BadArgument as error:
        raise (error if "ambiguous" in str(error) else _unreadable(words)) from None
    if first > today:
        raise BadArgument(f"{first} is in the future. Start the period on a past day.")
    if last < first:
        raise BadArgument(f"That period ends ({last}) before it starts ({first}). Put the earlier day first.")
    label = f"since {first}" if last >= today else f"{first} to {last}"
    base = max(first, EARLIEST) - timedelta(whole)
    return Period(label, first=base, last=last if last < today else None, whole=whole)


async def _span(words: str, today: date) -> tuple[date, date]:
    """The first and last day of a year, a month or a day."""
    if re.fullmatch(_YEAR, words):
        return date(int(words), 1, 1), date(int(words), 12, 31)
    if found := re.fullmatch(rf"({MONTH})(?:,? ({_YEAR}))?", words):
        month = MONTHS.index(found[1][:3]) + 1
        year = int(found[2] or today.year - (month > today.month))
        return date(year, month, 1), date(year, month, monthrange(year, month)[1])
    day = await parse_day(words, today)
    return day, day


def _unreadable(text: str) -> BadArgument:
    return BadArgument(
        f'I can\'t read "{tidy(text)[:60]}" as a period. Try 5d, 6m, ytd, 5y, max or "since 2021-02-01".'
    )

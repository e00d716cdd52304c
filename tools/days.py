"""Days as people type them."""

import asyncio
import contextlib
import re
from datetime import date, datetime, time, timedelta
from typing import Literal

from tools.errors import BadArgument

Prefer = Literal["past", "future"]

MAX_CHARS = 60
WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
NUMBERS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7}
NUMBERS |= {"eight": 8, "nine": 9, "ten": 10, "eleven": 11, "twelve": 12}
OFFSETS = {
    **dict.fromkeys(("today", "now", "right now", "tonight"), 0),
    **dict.fromkeys(("this morning", "this afternoon", "this evening"), 0),
    **dict.fromkeys(("tomorrow", "tmrw", "tommorow", "tomorow"), 1),
    **dict.fromkeys(("yesterday", "last night"), -1),
    "day after tomorrow": 2,
    "day before yesterday": -2,
    "last week": -7,
}

COUNT = rf"(?:\d{{1,5}}|{'|'.join(NUMBERS)})"
_LONG_WEEKDAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_SHORT_WEEKDAY = r"(?:mon|tues?|weds?|thu|thurs?|fri|sat)"  # not "sun", which ends many names
_WEEKDAY = rf"(?:{_LONG_WEEKDAY}|{_SHORT_WEEKDAY}|sun)"
MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_NTH = r"\d{1,2}(?:st|nd|rd|th)?"
_YEAR = r"(?:,? ?\d{4}|,? ['’]\d\d|, \d\d)?"
_TIME_OF_DAY = r"(?: (?:morning|afternoon|evening|night))?"
_DAY_WORDS = "|".join(
    (
        *OFFSETS,
        r"\d{4}[-/.]\d\d?[-/.]\d\d?|(?:19|20)\d\d[01]\d[0-3]\d",
        r"\d\d?[-/.]\d\d?[-/.](?:\d\d){1,2}|\d\d?/\d\d?",
        rf"{COUNT} ?(?:day|week|month|year)s? (?:ago|back|from now)|in {COUNT} (?:day|week)s?",
        rf"(?:last|next|this|this past|this coming) (?:{_WEEKDAY}|month|year)|{_LONG_WEEKDAY}",
        rf"(?<= ){_SHORT_WEEKDAY}",  # alone it is a ticker
        rf"(?:{_WEEKDAY},? )?(?:{MONTH} ?{_NTH}|{_NTH} ?(?:of )?{MONTH}){_YEAR}",
        rf"\d\d?-{MONTH}-(?:\d\d){{1,2}}|{MONTH},? (?:19|20)\d\d",
    )
)
_LEAD = r"(?:(?:on|as of|as at|for|at|in) )?(?:the )?"
_DAY_LAST = re.compile(rf"(?:^|(?<=[ ,])){_LEAD}({_DAY_WORDS}){_TIME_OF_DAY}$", re.IGNORECASE)
_DAY_FIRST = re.compile(rf"{_LEAD}({_DAY_WORDS}){_TIME_OF_DAY},? (?:in|for|at) (.+)", re.IGNORECASE)


def tidy(text: str) -> str:
    """Without stray spaces, quotes or closing punctuation."""
    return " ".join(text.split()).strip("?!.,;\"'“”‘’ ")


def count(word: str) -> int:
    return NUMBERS.get(word) or int(word)


def split_day(text: str) -> tuple[str, str | None]:
    """A command's subject, which may be empty, and its day words if it has any."""
    text = " ".join(text.split()).rstrip("?! ")
    if text.lower() == "now":  # a ticker
        return text, None
    if found := _DAY_LAST.search(text.rstrip(".")):
        return text[: found.start()].rstrip(", "), found[1]
    if found := _DAY_FIRST.fullmatch(text):
        return found[2], found[1]
    return text, None


async def parse_day(text: str, today: date, prefer: Prefer = "past") -> date:
    """The day meant. `prefer` settles a weekday, or a date without a year."""
    words = re.sub(rf"^(?!in ){_LEAD}", "", tidy(text).lower().replace("’", "'"))
    words = words if words in OFFSETS else re.sub(rf"{_TIME_OF_DAY}$", "", words)
    if 0 < len(words) <= MAX_CHARS:
        with contextlib.suppress(ValueError, OverflowError):
            day = _relative(words, today, prefer) or _numeric(words, today, prefer)
            if day := day or await asyncio.to_thread(_spelled_out, words, today, prefer):
                return day
    raise BadArgument(
        f'I can\'t read "{tidy(text)[:MAX_CHARS]}" as one day. Try "{today}", "yesterday" or "3 days ago".'
    )


def _relative(words: str, today: date, prefer: Prefer) -> date | None:
    if words in OFFSETS:
        return today + timedelta(OFFSETS[words])
    if found := re.fullmatch(rf"(in )?({COUNT}) ?(day|week)s?( ago| back| from now)?", words):
        if bool(found[1]) == bool(found[4]):
            raise ValueError("a length of time, not a day")
        days = count(found[2]) * (7 if found[3] == "week" else 1)
        return today + timedelta(-days if found[4] in (" ago", " back") else days)
    if found := re.fullmatch(rf"(?:this ?)?(last |past |next |coming )?({_WEEKDAY})", words):
        ahead = (WEEKDAYS.index(found[2][:3]) - today.weekday()) % 7
        if found[1]:
            return today + timedelta(ahead - 7 if found[1] in ("last ", "past ") else ahead or 7)
        return today + timedelta(ahead if prefer == "future" else -(-ahead % 7))
    return None


def _numeric(words: str, today: date, prefer: Prefer) -> date | None:
    found = re.fullmatch(r"(\d{4})[-/. ](\d\d?)[-/. ](\d\d?)(?:[t ]\d\d:[\d:.z+-]+)?", words)
    if found := found or re.fullmatch(r"(\d{4})(\d\d)(\d\d)", words):
        return date(*map(int, found.groups()))
    if not (found := re.fullmatch(r"(\d\d?) ?[-/. ] ?(\d\d?)(?: ?[-/. ] ?(\d{4}|\d\d))?", words)):
        return None
    first, second = int(found[1]), int(found[2])
    orders = dict.fromkeys(order for order in ((first, second), (second, first)) if order[0] <= 12)
    readings = [_in_year(month, day, found[3], today, prefer) for month, day in orders]
    if not readings:
        raise ValueError("no such month")
    if len(readings) == 2:
        one, other = (f"{day:%B} {day.day}, {day.year} ({day})" for day in readings)
        raise BadArgument(f"{words} is ambiguous: it could be {one} or {other}. Type the one that you mean.")
    return readings[0]


def _in_year(month: int, day: int, year: str | None, today: date, prefer: Prefer) -> date:
    if year and len(year) == 4:
        return date(int(year), month, day)
    if year:
        return date(int(year) + (2000 if int(year) <= today.year % 100 + 10 else 1900), month, day)
    if prefer == "past":
        return date(today.year - ((month, day) > (today.month, today.day)), month, day)
    return date(today.year + ((month, day) < (today.month, today.day)), month, day)


def _spelled_out(words: str, today: date, prefer: Prefer) -> date | None:
    # dateparser would make up the missing day of "last month", or the month of "the 5th".
    if not re.search(rf"{MONTH}.*\d|\d.*{MONTH}|(?:month|year|week)s?\b.* ?(?:ago|back)$", words):
        return None
    import dateparser

    moment = dateparser.parse(
        re.sub(r" back$", " ago", words),
        languages=["en"],
        settings={"RELATIVE_BASE": datetime.combine(today, time()), "REQUIRE_PARTS": ["day", "month"]},
    )
    if moment and re.fullmatch(rf"(?:{_WEEKDAY},? )?(?:{MONTH} ?{_NTH}|{_NTH} ?(?:of )?{MONTH})", words):
        # Given "Feb 30", dateparser takes 30 for the year.
        return _in_year(moment.month, int(re.sub(r"\D", "", words)), None, today, prefer)
    return moment and moment.date()

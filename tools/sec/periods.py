"""Periods as people type them."""

import re
from collections.abc import Callable
from datetime import date
from typing import Literal, NamedTuple

from tools.errors import BadArgument
from tools.sec.fiscal import Calendar, quarter_number, year_and_quarter

Step = Literal["year", "quarter", "ttm", "latest"]

MAX_PERIODS = 20
USUAL_COUNT = {"year": 5, "quarter": 8}
NUMBERS = {
    word: str(number)
    for number, word in enumerate(
        ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"], 1
    )
}
ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "1st": 1, "2nd": 2, "3rd": 3, "4th": 4}
_YEAR = r"(?:fy ?|year )?((?:19|20)\d\d|\d\d)"
_SPELLINGS: tuple[tuple[str, str | Callable[[re.Match[str]], str]], ...] = (
    (r"[‐-―]", "-"),
    (r"[?!.,()'’\"“”]|\b(for|in|of|the|during|over|as|at|on)\b", " "),
    (r"\s+", " "),
    (rf"\b({'|'.join(NUMBERS)})\b", lambda word: NUMBERS[word[0]]),
    (rf"\b({'|'.join(ORDINALS)})[ -](?:fiscal )?(?:quarter|qtr)\b", lambda word: f"q{ORDINALS[word[1]]}"),
    (r"\b(?:quarter |q )([1-4])\b|\b([1-4])q(?=\d|fy| \d| fy|$)", lambda word: f"q{word[1] or word[2]}"),
    (r"\b(most recent|past|previous|latest|recent|newest)\b", "last"),
    (r"\b(trailing|last)[ -]12[ -]months?\b|\bltm\b|\btrailing\b$", "ttm"),
    (r"\b(fiscal|financial|full)[ -]years\b", "years"),
    (r"\b(fiscal|financial|full)([ -]year)?\b", "fy"),
    (r"\bdecade\b", "10 years"),
)
_STEPS = {
    "quarter": r"\b(by|per|each|every) quarter\b|\bquarterly\b|^quarters$",
    "year": r"\b(by|per|each|every) (year|fy)\b|\b(annual(ly)?|yearly)\b|^(years|history|trend|time)$",
}


class Point(NamedTuple):
    year: int | None
    quarter: int | None = None


class Period(NamedTuple):
    """One period, or with `length` or `first`, a series. By default it ends at the newest."""

    step: Step
    last: Point | None = None
    first: Point | None = None
    length: int | None = None
    ending: date | None = None

    @property
    def is_series(self) -> bool:
        return bool(self.length or self.first)

    def numbers(self, calendar: Calendar) -> range:
        """The last quarter of each period, oldest first."""
        stride = 4 if self.step == "year" else 1
        last = self._last_number(calendar)
        if self.first and self.first.year:
            first = quarter_number(self.first.year, 4 if stride == 4 else self.first.quarter or 1)
            return range(first, max(first, min(last, calendar.latest)) + 1, stride)
        return range(last - stride * ((self.length or 1) - 1), last + 1, stride)

    def _last_number(self, calendar: Calendar) -> int:
        if self.ending:
            return calendar.locate(self.ending)
        if self.last and self.last.year:
            return quarter_number(self.last.year, self.last.quarter or 4)
        quarter = self.last.quarter if self.last else 4 if self.step == "year" else None
        return calendar.latest - ((year_and_quarter(calendar.latest)[1] - quarter) % 4 if quarter else 0)


def label(number: int, quarters: int, balance: bool = False) -> str:
    year, quarter = year_and_quarter(number)
    if quarters == 4 and quarter == 4:
        return f"FY{year}"
    return f"Q{quarter} FY{year}" if quarters == 1 or balance else f"TTM to Q{quarter} FY{year}"


def _point(text: str) -> Point | None:
    if found := re.fullmatch(rf"(?:fy )?q([1-4])(?:[ /-]?{_YEAR})?", text):
        quarter, year = found.groups()
    elif found := re.fullmatch(rf"{_YEAR}(?:[ /-]?q([1-4]))?", text):
        year, quarter = found.groups()
    else:
        return None
    century = 2000 if year and len(year) == 2 else 0
    return Point(century + int(year) if year else None, int(quarter) if quarter else None)


def _span(text: str, step: str | None) -> Period | None:
    if found := re.fullmatch(r"(?:since|from) (.+)", text):
        first, last = _point(found[1]), None
        if first and first.year:
            return Period("quarter" if first.quarter or step == "quarter" else "year", first=first)
    text = re.sub(r"^(from|between) ", "", text)
    for gap in re.finditer(r" ?- ?| (to|through|thru|and|vs|versus) ", text):
        first, last = _point(text[: gap.start()]), _point(text[gap.end() :])
        if first and last and last.year:
            first, last = sorted(
                (first._replace(year=first.year or last.year), last), key=lambda p: (p[0], p[1] or 0)
            )
            return Period(
                "quarter" if first.quarter or last.quarter or step == "quarter" else "year", last, first
            )
    return None


def _recent(text: str, step: str | None) -> Period | None:
    if found := re.fullmatch(r"(?:last )?(\d{1,3})[ -]?(?:(years?|yrs?|y|fy)|quarters?|qtrs?|q)", text):
        count, in_years = int(found[1]), bool(found[2])
        if in_years and step != "quarter":
            return Period("year", length=count) if count else None
        return Period("quarter", length=count * (4 if in_years else 1)) if count else None
    if re.fullmatch(r"(last |this |current )?(quarter|q)|mrq", text):
        return Period("quarter")
    if re.fullmatch(r"(last )?(year|fy)", text):
        return Period("quarter", length=4) if step == "quarter" else Period("year")
    if text in ("", "last", "now", "current", "today"):
        if step and not text:
            return Period("quarter" if step == "quarter" else "year", length=USUAL_COUNT[step])
        return Period("quarter" if step == "quarter" else "year" if step else "latest")
    return None


def _dated(text: str) -> Period | None:
    if not (found := re.fullmatch(r"(?:(quarter|year|fy|ttm) )?(?:end(?:ed|ing) )?(\d{4}-\d\d-\d\d)", text)):
        return None
    try:
        return Period("quarter" if found[1] == "quarter" else "ttm", ending=date.fromisoformat(found[2]))
    except ValueError:
        return None


def known_period(typed: str) -> Period | None:
    text = typed.lower().replace("_", " ")
    for pattern, spelling in _SPELLINGS:
        text = re.sub(pattern, spelling, text).strip()
    step = next((step for step, words in _STEPS.items() if re.search(words, text)), None)
    text = " ".join(re.sub(_STEPS[step], " ", text).split()) if step else text
    if found := re.fullmatch(r"(?:last )?ttm(?: to| ending| ended)?(?: (.+))?", text):
        point = _point(found[1] or "")
        return Period("ttm", point) if point or not found[1] else _dated(text)
    if point := _point(text):
        if step == "quarter" and not point.quarter:
            return Period("quarter", point, first=point)
        return Period("quarter" if point.quarter else "year", point)
    return _recent(text, step) or _dated(text) or _span(text, step)


def parse_period(typed: str) -> Period:
    if len(typed) < 100 and (period := known_period(typed)):
        return period
    raise BadArgument(
        f"I don't understand the period {typed[:40]!r}. Years and quarters are the company's fiscal ones: "
        "try FY2024, Q3 2025, TTM, last quarter, by quarter, last 5 years or 2020-2024."
    )

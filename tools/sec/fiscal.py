"""A company's own calendar: which fiscal quarter a date closes.

Quarters are numbered in one run, four to a fiscal year, so that stepping back a year is subtracting 4.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from datetime import date, timedelta

from msgspec import Struct

from tools.sec.forms import ANNUAL

QUARTER_DAYS = 91.31
# Years of 52 or 53 weeks have quarters of 12 to 17 weeks.
LENGTHS = {1: range(80, 121), 2: range(160, 206), 3: range(245, 291), 4: range(350, 381)}
SLACK = timedelta(days=10)


class Fact(Struct, frozen=True, gc=False):
    end: date
    val: float
    filed: date
    accn: str = ""
    form: str = ""
    start: date | None = None
    fy: int | None = None  # fy and fp describe the filing, not the fact
    fp: str | None = None

    @property
    def quarters(self) -> int | None:
        """How many quarters it spans: 0 for a balance, None for an odd length."""
        if self.start is None:
            return 0
        days = (self.end - self.start).days + 1
        count = round(days / QUARTER_DAYS)
        return count if days in LENGTHS.get(count, ()) else None


def quarter_number(year: int, quarter: int = 4) -> int:
    return year * 4 + quarter - 1


def year_and_quarter(number: int) -> tuple[int, int]:
    return number // 4, number % 4 + 1


def _nominal(year_end: date) -> date:
    """A 53-week year that ends on 3 January belongs to December."""
    return year_end - timedelta(days=15)


def _year_end_of(report: Fact) -> date | None:
    """The end of the fiscal year that a filing belongs to, from its newest and longest period."""
    if report.form.startswith(ANNUAL) or report.fp == "FY":
        return report.end
    quarter = {"Q1": 1, "Q2": 2, "Q3": 3}.get(report.fp or "") or report.quarters
    return report.end + timedelta(days=round((4 - quarter) * QUARTER_DAYS)) if quarter else None


class Calendar:
    def __init__(self, facts: Iterable[Fact]) -> None:
        reports: dict[str, tuple[tuple[bool, date, int], Fact]] = {}
        ends: Counter[date] = Counter()
        years: Counter[date] = Counter()
        for fact in facts:
            if (quarters := fact.quarters) is None or fact.end > fact.filed:
                continue
            ends[fact.end] += 1
            if quarters == 4 and fact.form.startswith(ANNUAL):
                years[fact.end] += 1
            rank = (quarters > 0, fact.end, quarters)
            if fact.accn not in reports or rank > reports[fact.accn][0]:
                reports[fact.accn] = rank, fact
        newest = [fact for _, fact in reports.values()]
        dated = [(end, fact) for fact in newest if (end := _year_end_of(fact))]
        annual = [(end, fact) for end, fact in dated if end == fact.end]
        self._year_ends = sorted({*years, *(end for end, _ in annual)} or {end for end, _ in dated} or ends)
        self._years = [self._name_year(end, annual or dated) for end in self._year_ends]
        last_day = max((fact.end for fact in newest), default=date.min)
        self.ends: dict[int, date] = {}
        for end, _ in ends.most_common():
            if end <= last_day:
                self.ends.setdefault(self.locate(end), end)
        self.latest = max(self.ends, default=0)

    @staticmethod
    def _name_year(end: date, reports: list[tuple[date, Fact]]) -> int:
        """Some companies name a year for its start. The newest reports vote, as filers mislabel some."""
        nominal = _nominal(end)
        votes = [
            report.fy - _nominal(other).year
            for other, report in sorted(reports, key=lambda pair: pair[0], reverse=True)
            if report.fy and _nominal(other).month == nominal.month
        ]
        plausible = [vote for vote in votes if vote == 0 or (vote == -1 and nominal.month <= 8)][:5]
        return nominal.year - (plausible.count(-1) > plausible.count(0))

    def locate(self, end: date) -> int:
        """The quarter whose end is nearest to this day."""
        index = min(bisect_left(self._year_ends, end - SLACK), len(self._year_ends) - 1)
        return quarter_number(self._years[index]) + round((end - self._year_ends[index]).days / QUARTER_DAYS)

    def closed_by(self, end: date) -> int | None:
        """The quarter that ends on this day, if one does."""
        number = self.locate(end) if self.ends else 0
        return number if number in self.ends and abs(self.ends[number] - end) <= SLACK else None

"""A metric's value for a quarter, a year or twelve months: as reported, or worked out from what was."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta
from functools import cached_property
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from tools.sec.facts import Facts
from tools.sec.fiscal import SLACK, Fact, year_and_quarter
from tools.sec.metrics import AVERAGE_SHARES, Metric
from tools.sec.splits import Split, find_splits, ratio_since
from tools.sec.tags import Reading

DAY = timedelta(days=1)
REPORTING_CYCLE = timedelta(days=200)
Span = tuple[int, int]  # the last quarter, and how many: 0 for a balance


class Entry(Struct, frozen=True):
    value: float
    start: date | None
    end: date
    tag: str
    accession: str
    filed: date
    working: str | None = None  # how it was derived
    as_filed: float | None = None  # before a later split
    approximate: bool = False


def _combine(
    added: Sequence[Entry], taken: Sequence[Entry], start: date | None, end: date, how: str
) -> Entry:
    parts = [*added, *taken]
    source = max(parts, key=lambda part: (part.end, part.filed))
    value = round(sum(part.value for part in added) - sum(part.value for part in taken), 6)
    approximate = any(part.approximate for part in parts)
    return replace(
        source, value=value, start=start, end=end, working=how, as_filed=None, approximate=approximate
    )


def _same_day(one: date | None, other: date | None) -> bool:
    """Periods stop adjoining when a company moves the end of its fiscal year."""
    return bool(one and other and abs(one - other) <= SLACK)


def _changed(old: Entry, new: Entry) -> bool:
    return abs(old.value - new.value) > abs(old.value) / 50 + 0.011


class Books:
    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self.calendar = facts.calendar
        self._ledgers: dict[Metric, dict[Span, list[Entry]]] = {}

    @cached_property
    def splits(self) -> list[Split]:
        return find_splits(self.facts)

    def unit(self, metric: Metric) -> str:
        if metric.kind in ("share count", "average count"):
            return "shares"
        return f"{self.facts.currency}/shares" if metric.kind == "per share" else self.facts.currency

    def entry(self, metric: Metric, last: int, quarters: int) -> Entry | None:
        """The figure for the 1 or 4 quarters up to `last`, or the balance at their end."""
        if reported := self._reported(metric, last, 0 if metric.at_a_date else quarters):
            return reported
        derived = None
        if metric.kind in ("flow", "per share"):
            derived = self._quarter(metric, last) if quarters == 1 else self._twelve_months(metric, last)
        if derived and metric.kind == "per share":
            return self._per_share(metric, derived, last)
        if derived:
            return derived if metric.signed or derived.value >= 0 else None
        if metric.difference:
            whole, part = (self.entry(each, last, quarters) for each in metric.difference)
            if whole and part:
                how = " minus ".join(each.name for each in metric.difference)
                entry = _combine([whole], [part], whole.start, whole.end, how)
                return replace(entry, tag=f"{whole.tag} - {part.tag}")
        return None

    def newest(self, metric: Metric) -> Entry | None:
        """The last reported figure, of the shortest period."""
        spans = self._ledger(metric)
        return spans[max(spans, key=lambda span: (span[0], -span[1]))][-1] if spans else None

    def _ledger(self, metric: Metric) -> dict[Span, list[Entry]]:
        """Every filing's copy of every period, oldest first."""
        if metric not in self._ledgers:
            ledger: dict[Span, list[Entry]] = {}
            for reading in metric.readings:
                ledger = self._read(metric, reading) | ledger
            self._ledgers[metric] = ledger
        return self._ledgers[metric]

    def _read(self, metric: Metric, reading: Reading) -> dict[Span, list[Entry]]:
        # Tags are chosen for each period in each filing: companies change them, and restate under new ones.
        copies: dict[tuple[date, str, date | None, date], dict[str, Fact]] = defaultdict(dict)
        for tag in reading.tags:
            for fact in self.facts.get(tag, self.unit(metric)):
                copies[fact.filed, fact.accn, fact.start, fact.end][tag] = fact
        ledger: dict[Span, list[Entry]] = defaultdict(list)
        for key in sorted(copies, key=lambda key: key[:2]):
            fact = next(iter(copies[key].values()))
            terms = reading.choose({tag: each.val for tag, each in copies[key].items()})
            last, quarters = self.calendar.closed_by(fact.end), fact.quarters
            if terms and last is not None and quarters is not None and (quarters == 0) == metric.at_a_date:
                ledger[last, quarters].append(self._in_todays_shares(metric, self._entry(fact, terms)))
        return dict(ledger)

    @staticmethod
    def _entry(fact: Fact, terms: dict[str, float]) -> Entry:
        (tag, _), *others = terms.items()
        tag += "".join(f" {'-' if value < 0 else '+'} {name}" for name, value in others if value)
        working = "from several reported lines" if " " in tag else None
        return Entry(sum(terms.values()), fact.start, fact.end, tag, fact.accn, fact.filed, working)

    def _in_todays_shares(self, metric: Metric, entry: Entry) -> Entry:
        if metric.kind in ("flow", "balance") or (ratio := ratio_since(self.splits, entry.filed)) == 1:
            return entry
        value = round(entry.value / ratio if metric.kind == "per share" else entry.value * ratio, 6)
        return replace(entry, value=value, as_filed=entry.value, working="adjusted for later stock splits")

    def _reported(self, metric: Metric, last: int, quarters: int) -> Entry | None:
        copies = self._ledger(metric).get((last, quarters))
        return copies[-1] if copies else None

    def _quarter(self, metric: Metric, last: int) -> Entry | None:
        position, ledger = year_and_quarter(last)[1], self._ledger(metric)
        wholes, befores = ledger.get((last, position)), ledger.get((last - 1, position - 1))
        if position == 1 or not wholes:
            return None
        if befores:
            # A restatement reaches the two periods at different times, so take copies filed together.
            pairs = [
                (a, b) for a in wholes for b in befores if timedelta() <= a.filed - b.filed < REPORTING_CYCLE
            ]
            whole, before = pairs[-1] if pairs else (wholes[-1], befores[-1])
            earlier = [before]
        else:
            whole = wholes[-1]
            earlier = [
                each for n in range(position - 1, 0, -1) if (each := self._reported(metric, last - n, 1))
            ]
            if len(earlier) < position - 1:
                return None
        if not _same_day(whole.start, earlier[0].start):
            return None
        how = f"{position * 3} months minus the first {position * 3 - 3} months"
        entry = _combine([whole], earlier, earlier[-1].end + DAY, whole.end, how)
        outdated = _changed(whole, wholes[-1])
        return replace(entry, approximate=outdated or self._mixes_bases(metric, whole, earlier[-1]))

    def _twelve_months(self, metric: Metric, last: int) -> Entry | None:
        position = year_and_quarter(last)[1]
        year = self._reported(metric, last - position, 4)
        now, then = self._reported(metric, last, position), self._reported(metric, last - 4, position)
        if year and now and then and _same_day(then.start, year.start) and _same_day(now.start, year.end):
            how = "last fiscal year plus this year to date, minus the same part of last year"
            entry = _combine([year, now], [then], then.end + DAY, now.end, how)
            return replace(entry, approximate=self._mixes_bases(metric, now, year))
        quarters = [
            quarter
            for number in range(last - 3, last + 1)
            if (quarter := self._reported(metric, number, 1) or self._quarter(metric, number))
        ]
        if len(quarters) < 4 or not all(_same_day(a.end, b.start) for a, b in pairwise(quarters)):
            return None
        return _combine(quarters, [], quarters[0].start, quarters[-1].end, "the sum of four quarters")

    def _mixes_bases(self, metric: Metric, later: Entry, earlier: Entry) -> bool:
        """Whether the later filing restated past periods, as after a spin-off, and the earlier had not."""
        restating = {
            new.accession
            for copies in self._ledger(metric).values()
            for old, new in pairwise(copies)
            if _changed(old, new)
        }
        return (
            later.filed > earlier.filed
            and later.accession in restating
            and earlier.accession not in restating
        )

    def _per_share(self, metric: Metric, entry: Entry, last: int) -> Entry | None:
        """EPS adds up over periods only roughly, and not at all when the share count jumps."""
        if not metric.signed:
            return entry if entry.value >= 0 else None
        counts = [
            copies[-1].value
            for (number, _), copies in self._ledger(AVERAGE_SHARES).items()
            if last - (1 if entry.start and entry.end - entry.start < REPORTING_CYCLE else 4)
            <= number
            <= last
        ]
        return None if counts and max(counts) > 1.25 * min(counts) else replace(entry, approximate=True)

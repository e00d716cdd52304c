"""How many shares a company has, over all its classes."""

import asyncio
from collections.abc import Sequence
from datetime import date, timedelta

from msgspec import Struct

from tools.errors import ToolError
from tools.sec.books import Books
from tools.sec.cover import Cover
from tools.sec.edgar import Edgar
from tools.sec.facts import COVER_SHARES
from tools.sec.filings import Filing, index_url
from tools.sec.metrics import AVERAGE_SHARES, BASIC_EPS, EPS, NET_INCOME, SHARES

# Some companies give their total only in the annual report.
A_YEAR = timedelta(days=380)


class ShareCount(Struct, frozen=True, kw_only=True, omit_defaults=True):
    total: int | None  # None where the classes may be of unequal worth
    as_of: date
    basis: str
    by_class: dict[str, int] = {}
    tag: str | None = None
    url: str | None = None


async def read_cover(edgar: Edgar, report: Filing) -> Cover | None:
    try:
        return await edgar.cover(report)
    except ToolError:
        return None


def _balance_day(books: Books) -> date:
    return books.calendar.ends.get(books.calendar.latest, date.min)


def from_cover_fact(cik: int, books: Books) -> ShareCount | None:
    """A company that now counts by class keeps a value here that is years old."""
    facts = [fact for fact in books.facts.get(COVER_SHARES, "shares") if fact.val > 0]
    fact = max(facts, key=lambda fact: (fact.filed, fact.end), default=None)
    if not fact or fact.end < _balance_day(books):
        return None
    if any(other.accn == fact.accn and other.end == fact.end and other.val != fact.val for other in facts):
        return None  # several classes under one name
    url = index_url(cik, fact.accn)
    return ShareCount(total=round(fact.val), as_of=fact.end, basis="report cover", tag=COVER_SHARES, url=url)


def from_statements(cik: int, books: Books) -> ShareCount | None:
    for metric, basis in ((SHARES, "balance sheet"), (AVERAGE_SHARES, "weighted average for the period")):
        entry = books.newest(metric)
        if entry and entry.value > 0 and entry.end >= _balance_day(books):
            url = index_url(cik, entry.accession)
            return ShareCount(total=round(entry.value), as_of=entry.end, basis=basis, tag=entry.tag, url=url)
    return None


def _counts_as_one(books: Books, total: int) -> bool:
    """Whether the company treats its classes alike: one EPS, or one total, over about this many shares."""
    totals = [books.newest(SHARES), books.newest(AVERAGE_SHARES)]
    counts = [entry.value for entry in totals if entry and _balance_day(books) - entry.end < A_YEAR]
    for quarters in (1, 4):
        income, *earnings = (
            books.entry(m, books.calendar.latest, quarters) for m in (NET_INCOME, BASIC_EPS, EPS)
        )
        counts += [income.value / eps.value for eps in earnings if income and eps and eps.value]
    return any(abs(count / total - 1) < 0.1 for count in counts)


def from_cover(cover: Cover, report: Filing, books: Books | None) -> ShareCount | None:
    if not (total := sum(cover.classes.values())):
        return None
    as_of, several = cover.as_of or report.filed, sum(map(bool, cover.classes.values())) > 1
    if books and as_of < _balance_day(books):
        return None
    return ShareCount(
        total=total if not several or (books and _counts_as_one(books, total)) else None,
        as_of=as_of,
        basis="report cover",
        by_class=cover.classes if several else {},
        tag=COVER_SHARES,
        url=report.url,
    )


async def count_shares(
    edgar: Edgar, cik: int, books: Books | None, reports: Sequence[Filing]
) -> ShareCount | None:
    """The cover's one count, else its classes, else the statements: the first that is current."""
    if books and (count := from_cover_fact(cik, books)):
        return count
    for report in reports[:2]:
        if cover := await read_cover(edgar, report):
            if count := await asyncio.to_thread(from_cover, cover, report, books):
                return count
            break
    return await asyncio.to_thread(from_statements, cik, books) if books else None

"""Choosing among a company's filings."""

from collections.abc import Callable, Sequence
from datetime import date

from msgspec import Struct

from tools.results import Result
from tools.sec.edgar import Edgar
from tools.sec.filers import Filer
from tools.sec.filings import Filing
from tools.sec.forms import ANNUAL, ANNUAL_REPORT, PERIODIC, Form, describe
from tools.sec.lookups import list_source

MAX_LISTED = 10
MAX_PAGES = 3
SHORT_HISTORY_DAYS = 365


class ListedFiling(Struct, frozen=True, kw_only=True, omit_defaults=True):
    form: str
    filed: date
    description: str = ""
    period_end: date | None = None
    url: str


class FilingList(Result, frozen=True, kw_only=True):
    company: str
    ticker: str | None
    form: str | None
    filings: tuple[ListedFiling, ...]


async def select(
    edgar: Edgar, cik: int, wanted: Callable[[Filing], bool], year: int | None = None
) -> Sequence[Filing]:
    """The wanted filings, newest first. Older lists are read only when the recent one has none."""
    found = list(filter(wanted, await edgar.filings(cik)))
    pages = (await edgar.submissions(cik)).value.pages
    if year:
        pages = [page for page in pages if page.filing_from.year <= year + 1 and page.filing_to.year >= year]
    for page in pages[:MAX_PAGES]:
        found = found or list(filter(wanted, await edgar.older_filings(cik, page)))
    return found


async def recent_filings(edgar: Edgar, filer: Filer, form: Form | None, year: int | None) -> FilingList:
    def wanted(filing: Filing) -> bool:
        in_year = not year or filing.year == year
        return in_year and (not form or form.matches(filing.form, filing.item_codes))

    everything = await edgar.filings(filer.cik)
    listed = await edgar.submissions(filer.cik)
    form = form and for_filer(form, everything)
    found = await select(edgar, filer.cik, wanted, year)
    notes = []
    if not found:
        kind = f"{form.label} " if form else ""
        notes.append(f"I found no {kind}filings {f'for {year}' if year else 'among its recent ones'}.")
    if everything and not listed.value.pages:
        since = everything[-1].filed
        if (everything[0].filed - since).days < SHORT_HISTORY_DAYS:
            notes.append(f"This filer's history starts on {since}. Older filings may be under a predecessor.")
    return FilingList(
        company=filer.name,
        ticker=filer.ticker,
        form=form.label if form else None,
        filings=tuple(map(_listed, found[:MAX_LISTED])),
        sources=(list_source(filer.cik, listed),),
        notes=tuple(notes),
    )


def for_filer(form: Form, filings: Sequence[Filing]) -> Form:
    """People say 10-K and 8-K of foreign companies too, which file a 20-F or 40-F, and 6-Ks."""
    types = {filing.form for filing in filings}
    if types & set(form.types):
        return form
    if form.types == ("10-K",) and types & set(ANNUAL):
        return ANNUAL_REPORT
    return Form("6-K", ("6-K",)) if form.label == "8-K" and "6-K" in types else form


def _listed(filing: Filing) -> ListedFiling:
    return ListedFiling(
        form=filing.form,
        filed=filing.filed,
        description="; ".join(filing.items) or describe(filing.form),
        period_end=filing.period_end if filing.form.startswith(PERIODIC) else None,
        url=filing.url,
    )

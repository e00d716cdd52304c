"""What a company's insiders bought and sold, from its latest Form 4s."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from datetime import date

from msgspec import Struct

from tools.errors import ProviderDown, ToolError
from tools.results import Result
from tools.sec.client import PROVIDER
from tools.sec.edgar import Edgar
from tools.sec.filers import Filer
from tools.sec.filings import Filing
from tools.sec.form4 import Form4, Trade
from tools.sec.lookups import list_source, outcome

MAX_FORMS = 20  # each costs a request
MAX_SHOWN = 8
MARKET_KINDS = ("purchase", "sale")


class Total(Struct, frozen=True):
    shares: float
    value_usd: float  # of the transactions that state a price
    transactions: int


class InsiderTrade(Struct, frozen=True, kw_only=True):
    """One form's purchases or sales, which often span several price bands."""

    owner: str
    role: str
    kind: str
    day: date
    shares: float
    value_usd: float | None
    average_price_usd: float | None
    planned: bool
    url: str


class InsiderActivity(Result, frozen=True, kw_only=True):
    company: str
    ticker: str | None
    filings_covered: int
    first_filed: date | None
    last_filed: date | None
    bought: Total
    sold: Total
    shares_not_traded: dict[str, float]  # awards, exercises, tax withholding, gifts
    latest_trades: tuple[InsiderTrade, ...]


def _total(trades: Sequence[Trade]) -> Total:
    value = sum(trade.shares * (trade.price or 0) for trade in trades)
    return Total(round(sum(trade.shares for trade in trades), 4), round(value, 4), len(trades))


def summarise(filing: Filing, form: Form4, trades: Sequence[Trade]) -> InsiderTrade:
    total, priced = _total(trades), all(trade.price and trade.shares for trade in trades)
    return InsiderTrade(
        owner=form.owner,
        role=form.role,
        kind=trades[0].kind,
        day=max(trade.day for trade in trades),
        shares=total.shares,
        value_usd=total.value_usd if priced else None,
        average_price_usd=total.value_usd / total.shares if priced else None,
        planned=form.planned,
        url=filing.url,
    )


def _once(forms: Sequence[tuple[Filing, Form4]]) -> list[tuple[Filing, Form4, list[Trade]]]:
    """Each form's transactions, less those that a later amendment gives again or corrects."""
    amended: set[tuple[str, date, str]] = set()
    counted = []
    for filing, form in forms:
        counted.append((filing, form, [t for t in form.trades if (form.owner, t.day, t.kind) not in amended]))
        if filing.form.endswith("/A"):
            amended |= {(form.owner, trade.day, trade.kind) for trade in form.trades}
    return counted


async def insider_activity(edgar: Edgar, filer: Filer) -> InsiderActivity:
    filings = [filing for filing in await edgar.filings(filer.cik) if filing.form in ("4", "4/A")][:MAX_FORMS]
    source = list_source(filer.cik, await edgar.submissions(filer.cik))
    outcomes = await asyncio.gather(*(outcome(edgar.form4(filing)) for filing in filings))
    read = [(filing, form) for filing, form in zip(filings, outcomes, strict=True) if isinstance(form, Form4)]
    if filings and not read:
        errors = [error for error in outcomes if isinstance(error, ToolError)]
        raise errors[0] if errors else ProviderDown(f"{PROVIDER} sent none of the Form 4s. Try again later.")
    forms = [(filing, form) for filing, form in read if form.issuer_cik == filer.cik]
    by_kind: dict[str, list[Trade]] = defaultdict(list)
    latest = []
    for filing, form, trades in _once(forms):
        for kind in dict.fromkeys(trade.kind for trade in trades):
            alike = [trade for trade in trades if trade.kind == kind]
            by_kind[kind] += alike
            if kind in MARKET_KINDS:
                latest.append(summarise(filing, form, alike))
    notes = {
        "It has no recent Form 4 filings. Many foreign companies' insiders file none.": not filings,
        f"Left out: {len(filings) - len(read)} Form 4s that could not be read.": len(read) < len(filings),
        f"Left out: {len(read) - len(forms)} that it filed as an owner of other companies.": len(forms)
        < len(read),
        "Some trades state no price, so the dollar totals leave them out.": any(
            not t.value_usd for t in latest
        ),
    }
    return InsiderActivity(
        company=filer.name,
        ticker=filer.ticker,
        filings_covered=len(forms),
        first_filed=forms[-1][0].filed if forms else None,
        last_filed=forms[0][0].filed if forms else None,
        bought=_total(by_kind.pop("purchase", [])),
        sold=_total(by_kind.pop("sale", [])),
        shares_not_traded={kind: _total(trades).shares for kind, trades in by_kind.items()},
        latest_trades=tuple(latest[:MAX_SHOWN]),
        sources=(source,),
        notes=tuple(note for note, applies in notes.items() if applies),
    )

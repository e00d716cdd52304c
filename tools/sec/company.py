"""A company's profile, from the SEC and, with a key, Polygon. One failing leaves the other's facts."""

import asyncio
import textwrap
from datetime import UTC, date, datetime

from msgspec.structs import replace

from tools.errors import NotFound, ProviderDown, ToolError
from tools.results import Result, Source
from tools.sec.books import Books
from tools.sec.client import PROVIDER
from tools.sec.edgar import Edgar
from tools.sec.filers import Filer
from tools.sec.lookups import begin, list_source, outcome, unwrap
from tools.sec.shares import ShareCount, count_shares
from tools.sec.valuation import (
    UNEQUAL_CLASSES,
    Withheld,
    price_shares,
    require_no_split,
    require_ordinary_shares,
)
from tools.stocks.market import Market
from tools.stocks.polygon import TickerDetails

MAX_DESCRIPTION_CHARS = 500
NO_VALUE = "No market value."


class Company(Result, frozen=True, kw_only=True, omit_defaults=True):
    name: str
    ticker: str | None = None
    cik: int | None = None
    exchange: str | None = None
    industry: str | None = None
    address: str | None = None
    shares_outstanding: ShareCount | None = None
    price: float | None = None
    price_of: str | None = None  # the main ticker, which can differ from the one asked for
    market_value: float | None = None
    currency: str | None = None
    description: str | None = None
    employees: int | None = None
    listed: date | None = None
    website: str | None = None


async def describe_company(edgar: Edgar, market: Market, typed: str) -> Company:
    filer = await outcome(edgar.find(typed))
    company: Company | ToolError
    if isinstance(filer, NotFound | ProviderDown):
        company, details = filer, await outcome(market.details(typed))
    else:
        filer = unwrap(filer)
        company, details = await asyncio.gather(
            outcome(_from_filings(edgar, market, filer)), outcome(market.details(filer.ticker or typed))
        )
    if isinstance(details, TickerDetails):
        if isinstance(company, ToolError):
            company = Company(
                name=details.name or details.ticker, ticker=details.ticker, sources=(), notes=(str(company),)
            )
        return _with_details(company, details)
    company = unwrap(company)
    return (
        replace(company, notes=(*company.notes, str(details)))
        if isinstance(details, ProviderDown)
        else company
    )


def _with_details(company: Company, details: TickerDetails) -> Company:
    today = datetime.now(UTC).date()
    if not company.shares_outstanding:
        shares = details.weighted_shares_outstanding
        company = replace(
            company,
            shares_outstanding=ShareCount(total=round(shares), as_of=today, basis="Polygon")
            if shares
            else None,
            market_value=details.market_cap,
            currency=(details.currency_name or "USD").upper(),
            notes=tuple(
                note for note in company.notes if not (details.market_cap and note.startswith(NO_VALUE))
            ),
        )
    return replace(
        company,
        exchange=company.exchange or details.primary_exchange,
        industry=company.industry or details.sic_description,
        address=company.address or ", ".join((details.address or {}).values()) or None,
        description=textwrap.shorten(details.description or "", MAX_DESCRIPTION_CHARS, placeholder="…")
        or None,
        employees=details.total_employees,
        listed=details.list_date,
        website=details.homepage_url,
        sources=(*company.sources, Source(provider="Polygon", as_of=today)),
    )


async def _from_filings(edgar: Edgar, market: Market, filer: Filer) -> Company:
    pricing = begin(price_shares(edgar, market, filer))
    listed, facts = await asyncio.gather(outcome(edgar.submissions(filer.cik)), outcome(edgar.facts(filer)))
    if isinstance(listed, ToolError) and isinstance(facts, ToolError):
        pricing.cancel()
        raise listed
    notes = [str(error) for error in (listed, facts) if isinstance(error, ProviderDown)]
    profile = None if isinstance(listed, ToolError) else listed.value
    books = None if isinstance(facts, ToolError) else Books(facts.value)
    shares = await count_shares(edgar, filer.cik, books, profile.reports if profile else ())
    sources = [] if isinstance(listed, ToolError) else [list_source(filer.cik, listed)]
    company = Company(
        name=(profile and profile.name) or filer.name,
        ticker=filer.ticker,
        cik=filer.cik,
        exchange=profile.exchanges.get(filer.ticker or "") if profile else None,
        industry=profile.industry if profile else None,
        address=profile.address if profile else None,
        shares_outstanding=shares,
        sources=(),
    )
    try:
        if not shares:
            raise Withheld("I found no current share count in its filings.")
        stale = not isinstance(facts, ToolError) and facts.stale
        sources.append(
            Source(provider=PROVIDER, period="share count", as_of=shares.as_of, url=shares.url, stale=stale)
        )
        if not shares.total:
            raise Withheld(UNEQUAL_CLASSES)
        await require_ordinary_shares(edgar, books, profile)
        quote = unwrap(await pricing)
        require_no_split(quote, shares.as_of)
        company = replace(
            company,
            price=quote.price,
            price_of=quote.symbol,
            market_value=shares.total * quote.price,
            currency=quote.currency,
        )
        sources += quote.sources
    except ToolError as reason:
        pricing.cancel()
        notes.append(f"{NO_VALUE} {reason}")
    return replace(company, sources=tuple(sources), notes=tuple(dict.fromkeys(notes)))

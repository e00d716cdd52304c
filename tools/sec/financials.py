"""From a question about figures to its result: what to fetch, and which kind of answer to build."""

import asyncio

from msgspec.structs import replace

from tools.cache import Cached
from tools.errors import BadArgument, NotFound, ToolError
from tools.results import Source
from tools.sec.books import Books
from tools.sec.client import PROVIDER
from tools.sec.edgar import Edgar
from tools.sec.figures import FinancialFigure, FinancialOverview, Financials, PriceToEarnings, Valuation
from tools.sec.filers import Filer
from tools.sec.filings import Filing, Submissions, index_url
from tools.sec.lookups import begin, unwrap
from tools.sec.metrics import EPS, PRICE_TO_EARNINGS, REVENUE, SHARES, Metric
from tools.sec.periods import Period, label
from tools.sec.shares import count_shares
from tools.sec.statements import Statements
from tools.sec.valuation import Withheld, price_shares, require_no_split, require_ordinary_shares
from tools.stocks.market import Market
from tools.stocks.quotes import Quote

# The figures never wait long for the filing list or, in an overview, for a price.
GRACE_SECONDS = 2.0


async def report_financials(
    edgar: Edgar, market: Market, filer: Filer, metric: Metric | None, period: Period
) -> Financials:
    current = period in (Period("latest"), Period("ttm"))
    if metric is PRICE_TO_EARNINGS and not current:
        raise BadArgument(
            "I work out P/E for today only. Leave out the period, or ask for that period's EPS."
        )
    listing = begin(edgar.submissions(filer.cik))
    wants_price = current and metric in (None, PRICE_TO_EARNINGS)
    pricing = begin(price_shares(edgar, market, filer)) if wants_price else None
    try:
        facts = await edgar.facts(filer)
        if not facts.value.calendar.ends:
            raise NotFound(f"{PROVIDER} has no financial statements for {filer.name} yet. Try its filings.")
        books = Books(facts.value)
        await asyncio.wait([listing], timeout=GRACE_SECONDS)
        listed = listing.result() if listing.done() else None
        profile = listed.value if isinstance(listed, Cached) else None
        result = await asyncio.to_thread(_answer, filer, books, metric, period)
        if metric is SHARES and current:
            # A report is downloaded for its cover only if the balance sheet has no total.
            has_total = isinstance(result, FinancialFigure) and result.value
            reports = profile.reports if profile and not has_total else []
            result = await _shares_now(edgar, filer, books, reports) or result
        if pricing and isinstance(result, FinancialOverview | PriceToEarnings):
            await asyncio.wait([pricing], timeout=None if metric else GRACE_SECONDS)
            quote = pricing.result() if pricing.done() else Withheld("No price came in time.")
            result = await _with_valuation(result, edgar, filer, books, profile, quote)
    finally:
        for task in filter(None, (listing, pricing)):
            task.cancel()
    sources = tuple(replace(s, stale=facts.stale) if s.provider == PROVIDER else s for s in result.sources)
    return replace(result, sources=sources, notes=result.notes + _lag(books, profile, period))


def _answer(filer: Filer, books: Books, metric: Metric | None, period: Period) -> Financials:
    statements = Statements(filer, books)
    if metric is PRICE_TO_EARNINGS:
        return PriceToEarnings(company=filer.name, ticker=filer.ticker, valuation=None, sources=())
    if period.is_series:
        return statements.series(metric or REVENUE, period)
    return statements.single(metric, period) if metric else statements.overview(period)


def _lag(books: Books, profile: Submissions | None, period: Period) -> tuple[str, ...]:
    report = profile.reports[0] if profile and profile.reports else None
    if report and report.period_end and not (period.last or period.ending):
        missing = books.calendar.locate(report.period_end) > books.calendar.latest
        return (f"The {report.form} filed on {report.filed} is not in these figures yet.",) * missing
    return ()


async def _shares_now(edgar: Edgar, filer: Filer, books: Books, reports: list[Filing]) -> Financials | None:
    count = await count_shares(edgar, filer.cik, books, reports)
    if not count:
        return None
    classes = "; ".join(f"{name}: {shares:,}" for name, shares in count.by_class.items())
    return FinancialFigure(
        company=filer.name,
        ticker=filer.ticker,
        metric=SHARES.name,
        period=count.basis,
        value=count.total,
        unit="shares",
        end=count.as_of,
        derived=bool(classes),
        tag=count.tag,
        url=count.url,
        sources=(Source(provider=PROVIDER, as_of=count.as_of, url=count.url),),
        notes=(f"{classes}.",) if classes else (),
    )


async def _with_valuation(
    result: FinancialOverview | PriceToEarnings,
    edgar: Edgar,
    filer: Filer,
    books: Books,
    profile: Submissions | None,
    priced: Quote | ToolError,
) -> Financials:
    latest, currency = books.calendar.latest, books.facts.currency
    eps = await asyncio.to_thread(books.entry, EPS, latest, 4)
    sources = result.sources
    if eps:
        url = index_url(filer.cik, eps.accession)
        sources += (Source(provider=PROVIDER, period=label(latest, 4), as_of=eps.filed, url=url),)
    try:
        await require_ordinary_shares(edgar, books, profile)
        if not eps:
            raise Withheld("Diluted EPS for the last twelve months is not reported.")
        if eps.value <= 0:
            raise Withheld("It made no profit over the last twelve months.")
        quote = unwrap(priced)
        if quote.currency != currency:
            raise Withheld(f"Its price is in {quote.currency} and its earnings are in {currency}.")
        require_no_split(quote, eps.filed)
    except ToolError as reason:
        return replace(result, sources=result.sources or sources, notes=(*result.notes, f"No P/E. {reason}"))
    valuation = Valuation(
        price_to_earnings=quote.price / eps.value,
        price=quote.price,
        price_of=quote.symbol,
        eps_ttm=eps.value,
        eps_to=eps.end,
        currency=currency,
    )
    return replace(result, valuation=valuation, sources=tuple(dict.fromkeys(sources + quote.sources)))

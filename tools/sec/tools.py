"""The SEC tools."""

from collections.abc import Callable

from tools.errors import BadArgument, NotFound
from tools.sec.company import Company, describe_company
from tools.sec.edgar import Edgar
from tools.sec.figures import Financials
from tools.sec.filers import Filer
from tools.sec.financials import report_financials
from tools.sec.forms import EARNINGS, Form, parse_form, split_form, split_year, unknown_form
from tools.sec.insiders import InsiderActivity, insider_activity
from tools.sec.listing import FilingList, recent_filings
from tools.sec.metrics import SUMMARY, known_metric, unknown_metric
from tools.sec.periods import parse_period
from tools.sec.reading import FilingExcerpts, read_filing
from tools.stocks.market import Market

MAX_QUESTION_CHARS = 2000


async def get_company(edgar: Edgar, market: Market, company: str) -> Company:
    """Company profile, shares outstanding and market cap.

    Args:
        company: Ticker or name.
    """
    return await describe_company(edgar, market, company)


async def get_financials(
    edgar: Edgar, market: Market, company: str, metric: str | None = None, period: str | None = None
) -> Financials:
    """Figures from SEC reports, with growth and margins.

    Args:
        company: Ticker or name.
        metric: Such as revenue, EPS, debt, P/E. Null for an overview.
        period: Such as FY2024, Q3 2025, TTM, by quarter, last 5 years. Null for the latest.
    """
    metric = (metric or "").strip() or SUMMARY.name
    if not (chosen := known_metric(metric)):
        raise unknown_metric(metric)
    when = parse_period(period or "")
    typed = "" if chosen is SUMMARY else metric
    filer = await _find(edgar, company, lambda extra: unknown_metric(f"{extra} {typed}".strip()))
    return await report_financials(edgar, market, filer, None if chosen is SUMMARY else chosen, when)


async def list_filings(edgar: Edgar, company: str, form: str | None = None) -> FilingList:
    """Recent SEC filings and their dates.

    Args:
        company: Ticker or name.
        form: Such as 8-K. Null for all.
    """
    chosen, year = _form_and_year(form)
    return await recent_filings(edgar, await _find(edgar, company, unknown_form), chosen, year)


async def search_filing(edgar: Edgar, company: str, question: str, form: str | None = None) -> FilingExcerpts:
    """Quote passages from the latest SEC filing.

    Args:
        company: Ticker or name.
        question: Words to look for, or "summary".
        form: 10-K (default), 10-Q, 8-K or earnings release; a year may follow.
    """
    if len(question) > MAX_QUESTION_CHARS:
        raise BadArgument(f"That question is too long. Keep it under {MAX_QUESTION_CHARS:,} characters.")
    chosen, year = _form_and_year(form)
    question, named, named_year = split_form(question)
    if named is EARNINGS and chosen and chosen.label == "8-K":
        chosen = named
    return await read_filing(edgar, await edgar.find(company), question, chosen or named, year or named_year)


async def get_insider_trades(edgar: Edgar, company: str) -> InsiderActivity:
    """Recent insider purchases and sales.

    Args:
        company: Ticker or name.
    """
    return await insider_activity(edgar, await edgar.find(company))


def _form_and_year(typed: str | None) -> tuple[Form | None, int | None]:
    name, year = split_year((typed or "").strip())
    return None if name.lower() in ("", "all", "any", "latest", "recent") else parse_form(name), year


async def _find(edgar: Edgar, company: str, complain: Callable[[str], BadArgument]) -> Filer:
    """In "AAPL ebitda", the company is known: it is the words after it that are not."""
    try:
        return await edgar.find(company)
    except NotFound:
        words, directory = company.split(), await edgar.directory()
        for cut in range(len(words) - 1, 0, -1):
            if filer := directory.find(" ".join(words[:cut])):
                problem = complain(" ".join(words[cut:]))
                raise BadArgument(
                    f"No SEC filer is called {company!r}. If you mean {filer.name}: {problem}"
                ) from None
        raise

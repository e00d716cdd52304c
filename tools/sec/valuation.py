"""A price to set against figures from filings, and the reasons why the two might not fit."""

import asyncio
import re
from datetime import date

from tools.errors import ToolError
from tools.sec.books import Books
from tools.sec.edgar import Edgar
from tools.sec.filers import Filer
from tools.sec.filings import Submissions
from tools.sec.shares import read_cover
from tools.stocks.market import Market
from tools.stocks.quotes import Quote

FOREIGN_FORMS = ("20-F", "40-F")
CLASS_TICKER = re.compile(r"[A-Z]+-[ABC]")
UNEQUAL_CLASSES = "Its share classes may not be of equal worth."
DEPOSITARY = (
    "It is a foreign company, whose US listing may be a receipt (ADR) for some other number of shares."
)


class Withheld(ToolError):
    """A market value or P/E would be wrong."""


async def price_shares(edgar: Edgar, market: Market, filer: Filer) -> Quote:
    """The price of the common stock, even if a preferred share's ticker was typed."""
    tickers = (await edgar.directory()).tickers(filer.cik)
    if not tickers or "-P" in tickers[0]:
        raise Withheld("It has no listed common stock.")
    classes = [ticker for ticker in tickers[1:] if CLASS_TICKER.fullmatch(ticker)]
    quote, *others = await asyncio.gather(*map(market.quote, [tickers[0], *classes]))
    if any(not 0.75 < other.price / quote.price < 1.33 for other in others):
        raise Withheld(UNEQUAL_CLASSES)
    return quote


async def require_ordinary_shares(edgar: Edgar, books: Books | None, submissions: Submissions | None) -> None:
    report = submissions.reports[0] if submissions and submissions.reports else None
    newest = report or (books.facts.newest if books else None)
    if newest and newest.form.startswith(FOREIGN_FORMS):
        raise Withheld(DEPOSITARY)
    # A few foreign companies file a 10-K, yet list receipts. Only the cover says so.
    if report and submissions and submissions.incorporated_abroad:
        cover = await read_cover(edgar, report)
        if not cover or cover.depositary:
            raise Withheld(DEPOSITARY)


def require_no_split(quote: Quote, since: date) -> None:
    if days := [split.date for split in quote.splits if split.date > since]:
        raise Withheld(f"The stock split on {max(days)}, after the filed figure of {since}.")

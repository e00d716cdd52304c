"""Headlines, dividends and splits."""

from datetime import UTC, date, datetime
from math import fsum

from tools.results import Result, Source
from tools.stocks.bars import Dividend, Split
from tools.stocks.market import Market
from tools.stocks.periods import Period
from tools.stocks.provider import Article
from tools.stocks.quotes import Priced
from tools.stocks.sessions import today
from tools.stocks.symbols import name_of

MAX_ARTICLES = 5
MAX_DIVIDENDS = 24


class News(Result, frozen=True, kw_only=True):
    symbol: str
    name: str | None
    articles: tuple[Article, ...]


class Dividends(Priced, frozen=True, kw_only=True):
    period: str
    payments: int
    total_per_share: float
    dividends: tuple[Dividend, ...]  # newest first
    upcoming: tuple[Dividend, ...]
    splits: tuple[Split, ...]


async def news(market: Market, symbol: str) -> News:
    (provider, articles), fetched_at, stale = await market.news(symbol)
    newest = sorted({each.title: each for each in articles}.values(), key=lambda each: each.published)
    return News(
        symbol=symbol,
        name=name_of(symbol),
        articles=tuple(reversed(newest[-MAX_ARTICLES:])),
        sources=(Source(provider=provider, as_of=_moment(fetched_at), stale=stale),),
        notes=() if articles else (f"{provider} has no recent news for {symbol}.",),
    )


async def dividends(market: Market, symbol: str, period: Period) -> Dividends:
    now = today()
    start, end = period.start(now), period.last or now
    actions, fetched_at, stale = await market.actions(symbol, start)

    def is_inside(day: date) -> bool:
        # A named first day belongs to the period. The base of "1y" or "2024" is the day before it.
        return start < day <= end or (day == period.first and not period.whole)

    known = sorted(actions.dividends, key=lambda each: each.ex_date, reverse=True)
    paid = [each for each in known if is_inside(each.ex_date)]
    splits = sorted(actions.splits, key=lambda each: each.date, reverse=True)
    notes = ["Amounts are for each of today's shares, adjusted for splits."] if paid else []
    if len(paid) > MAX_DIVIDENDS:
        notes.append(f"The newest {MAX_DIVIDENDS} of {len(paid)} are listed; the total counts them all.")
    return Dividends(
        symbol=symbol,
        name=name_of(symbol),
        currency=actions.currency,
        period=period.label,
        payments=len(paid),
        total_per_share=round(fsum(each.amount for each in paid), 10),
        dividends=tuple(paid[:MAX_DIVIDENDS]),
        upcoming=() if period.last else tuple(each for each in known if each.ex_date > now),
        splits=tuple(each for each in splits if is_inside(each.date)),
        sources=(Source(provider=actions.provider, as_of=_moment(fetched_at), stale=stale),),
        notes=tuple(notes),
    )


def _moment(stamp: float) -> datetime:
    return datetime.fromtimestamp(int(stamp), UTC)

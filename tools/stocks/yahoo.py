"""Yahoo Finance's chart and search routes, which need no key."""

import asyncio
import time
from datetime import UTC, date, datetime
from urllib.parse import quote

from msgspec import Struct

from tools.http import Http, Provider
from tools.limits import Rate
from tools.stocks.bars import EPOCH, History
from tools.stocks.provider import PATIENCE, Actions, Article, Match, PriceProvider
from tools.stocks.sessions import today
from tools.stocks.yahoo_chart import ChartReply, read_chart

LARGE_REPLY = 200_000  # bytes; about eight years of bars


class _Listing(Struct, rename={"type": "quoteType"}):
    symbol: str | None = None
    longname: str | None = None
    shortname: str | None = None
    type: str | None = None


class _Story(Struct, rename="camel"):
    title: str | None = None
    publisher: str | None = None
    link: str | None = None
    provider_publish_time: int | None = None
    related_tickers: list[str] | None = None


class _Found(Struct):
    quotes: list[_Listing] = []
    news: list[_Story] = []


class Yahoo(PriceProvider):
    name = "Yahoo Finance"
    days_with_quote = 365
    reach = 100_000

    def __init__(self, http: Http, url: str) -> None:
        # A full browser string without cookies draws a 429; this short one does not.
        headers = {"User-Agent": "Mozilla/5.0"}
        super().__init__(http, Provider(self.name, url, (Rate(100, 1), Rate(1800, 60)), headers, PATIENCE))

    def covers(self, symbol: str) -> bool:
        return True

    async def latest(self, symbol: str) -> History:
        since = date.fromordinal(today().toordinal() - self.days_with_quote)
        return await self._chart(symbol, since, {"range": "1y"})

    async def month(self, symbol: str) -> History:
        return await self._chart(symbol, date.fromordinal(today().toordinal() - 28), {"range": "1mo"})

    async def history(self, symbol: str, since: date) -> History:
        # range=max would come back in quarterly bars.
        start, end = (since.toordinal() - EPOCH - 1) * 86400, int(time.time()) + 86400
        return await self._chart(symbol, since, {"period1": str(start), "period2": str(end)})

    async def actions(self, symbol: str, since: date) -> Actions:
        history = await self.history(symbol, since)
        return Actions(self.name, history.currency, history.dividends, history.splits or ())

    async def search(self, words: str) -> list[Match]:
        found = await self._search(words, quotes=10, news=0)
        return [
            Match(row.symbol, row.longname or row.shortname or row.symbol)
            for row in found.quotes
            if row.symbol and row.type != "OPTION"
        ]

    async def news(self, symbol: str) -> list[Article]:
        found = await self._search(symbol, quotes=6, news=10)
        # A search for an unknown ticker still brings general headlines.
        listed = any(row.symbol == symbol for row in found.quotes)
        about = [row for row in found.news if symbol in (row.related_tickers or ())]
        stories = about or (found.news if listed else [])
        if not stories and not listed:
            raise self.no_news(symbol)
        return [
            Article(
                row.title, row.publisher, datetime.fromtimestamp(row.provider_publish_time, UTC), row.link
            )
            for row in stories
            if row.title and row.provider_publish_time
        ]

    async def _search(self, words: str, quotes: int, news: int) -> _Found:
        params = {"q": words, "quotesCount": str(quotes), "newsCount": str(news)}
        return self._checked(await self._http.get(self._host, "/v1/finance/search", params)).json(_Found)

    async def _chart(self, symbol: str, since: date, window: dict[str, str]) -> History:
        params = window | {"interval": "1d", "events": "div,splits"}
        response = await self._http.get(self._host, f"/v8/finance/chart/{quote(symbol, safe='=')}", params)

        def read() -> History:
            if response.status not in (400, 404):
                self._checked(response)
            results = response.json(ChartReply).chart.result
            if not results or not (history := read_chart(results[0], self.name, symbol, since)):
                raise self.unknown(symbol)
            return history

        return await asyncio.to_thread(read) if len(response.body) > LARGE_REPLY else read()

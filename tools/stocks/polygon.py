"""Polygon, now called Massive. Its free plan gives two years of closes, at five requests a minute."""

import asyncio
from datetime import date, datetime, timedelta
from typing import Generic, TypeVar
from urllib.parse import parse_qsl, quote, urlsplit

from msgspec import Struct, field
from msgspec.structs import replace

from tools.cache import Cache
from tools.errors import NotConfigured, NotFound
from tools.http import Http, Provider, over_limit
from tools.limits import MemoryLimiter, Rate
from tools.stocks.bars import EPOCH, Dividend, History, Split, from_rows, shares_since
from tools.stocks.provider import PATIENCE, Actions, Article, Match, OutsidePlan, PriceProvider
from tools.stocks.sessions import NEW_YORK, is_unfinished, today
from tools.stocks.symbols import canonical, kind, pair_of

T = TypeVar("T")

FREE_PER_MINUTE = 5
INDICES = {
    "^GSPC": "I:SPX",
    "^DJI": "I:DJI",
    "^IXIC": "I:COMP",
    "^NDX": "I:NDX",
    "^RUT": "I:RUT",
    "^VIX": "I:VIX",
}


class TickerDetails(Struct, frozen=True, kw_only=True):
    """Field names are Polygon's own."""

    ticker: str
    name: str | None = None
    cik: str | None = None
    description: str | None = None
    primary_exchange: str | None = None
    sic_description: str | None = None
    total_employees: int | None = None
    list_date: date | None = None
    homepage_url: str | None = None
    market_cap: float | None = None
    currency_name: str | None = None
    share_class_shares_outstanding: float | None = None
    weighted_shares_outstanding: float | None = None
    address: dict[str, str] | None = None
    type: str | None = None


class Session(Struct, frozen=True, rename="camel"):
    close: float
    day: date = field(name="from")
    open: float | None = None
    high: float | None = None
    low: float | None = None
    volume: float | None = None
    pre_market: float | None = None
    after_hours: float | None = None


class _Reply(Struct, Generic[T]):
    results: T | None = None
    next_url: str | None = None


class _Bar(Struct, gc=False):
    t: int
    o: float | None = None
    h: float | None = None
    l: float | None = None  # noqa: E741
    c: float | None = None
    v: float | None = None


class _Publisher(Struct):
    name: str | None = None


class _Story(Struct):
    title: str
    published_utc: datetime
    article_url: str | None = None
    publisher: _Publisher | None = None


class _Split(Struct):
    execution_date: date
    split_from: float
    split_to: float


class _Dividend(Struct):
    ex_dividend_date: date
    cash_amount: float
    split_adjusted_cash_amount: float | None = None
    pay_date: date | None = None
    currency: str | None = None


class Polygon(PriceProvider):
    name = "Polygon"
    days_with_quote = 728

    def __init__(self, http: Http, url: str, key: str, per_minute: int = FREE_PER_MINUTE) -> None:
        rates = (Rate(per_minute, 60),) if per_minute else ()
        headers = {"Authorization": f"Bearer {key.strip()}"}
        super().__init__(http, Provider(self.name, url, rates, headers, PATIENCE, back_off=60, strict=True))
        self.is_free = free = 0 < per_minute <= FREE_PER_MINUTE
        self.reach = self.days_with_quote if free else 100_000
        self._max_age = 600 if free else 15
        self._recent: Cache[History] = Cache(256)
        self._splits: Cache[tuple[Split, ...]] = Cache(2000)
        self.poll_rates = (Rate(max(1, per_minute * 2 // 5), 60),) if per_minute else ()
        self._polls = MemoryLimiter()
        # What the plan refuses is not asked for again, since a refusal costs a request too.
        self._refused_since = date.min
        self._refused_indices: set[str] = set()

    def covers(self, symbol: str) -> bool:
        if kind(symbol) == "index":
            return symbol in INDICES and symbol not in self._refused_indices
        return kind(symbol) in ("us", "crypto", "fx")

    async def latest(self, symbol: str) -> History:
        return (await self._recent.get(symbol, self._max_age, lambda: self._two_years(symbol))).value

    async def history(self, symbol: str, since: date) -> History:
        if self._refused_since < since < today() - timedelta(self.days_with_quote):
            try:
                return await self._range(symbol, since, today())
            except OutsidePlan:
                self._refused_since = since
        return await self.latest(symbol)

    async def poll(self, symbol: str) -> History:
        """The latest bars with their splits, leaving most of each minute's requests to people."""

        async def bars() -> History:
            await self._take_spare()
            return await self._two_years(symbol)

        async def splits() -> tuple[Split, ...]:
            await self._take_spare()
            try:
                return await self._all_splits(symbol)
            except (NotFound, OutsidePlan):
                return ()

        history = (await self._recent.get(symbol, self._max_age, bars)).value
        # A split restates old bars, so splits are asked for again only when the bars change.
        key = (symbol, history.day, history.bars.close[0])
        known = (await self._splits.get(key, 86400, splits)).value if kind(symbol) == "us" else ()
        return replace(history, splits=tuple(split for split in known if split.date <= today()))

    async def session(self, symbol: str, day: date) -> Session:
        return await self._get(f"/v1/open-close/{_spell(symbol)}/{day}", Session, symbol, adjusted="true")

    async def details(self, symbol: str) -> TickerDetails:
        reply = await self._get(f"/v3/reference/tickers/{_spell(symbol)}", _Reply[TickerDetails], symbol)
        if not reply.results:
            raise self.unknown(symbol)
        return reply.results

    async def search(self, words: str) -> list[Match]:
        params = {"search": words, "market": "stocks", "active": "true", "limit": "200"}
        reply = await self._get("/v3/reference/tickers", _Reply[list[TickerDetails]], words, **params)
        # They come sorted by ticker. A company's own shares have a shorter name than funds that track it.
        rows = sorted(reply.results or (), key=lambda r: (r.type not in ("CS", "ADRC"), len(r.name or "")))
        return [Match(canonical(row.ticker), row.name or row.ticker) for row in rows]

    async def news(self, symbol: str) -> list[Article]:
        params = {"ticker": _ticker(symbol), "sort": "published_utc", "order": "desc", "limit": "10"}
        reply = await self._get("/v2/reference/news", _Reply[list[_Story]], symbol, **params)
        if not reply.results:
            raise self.no_news(symbol)
        return [
            Article(
                row.title, row.publisher.name if row.publisher else None, row.published_utc, row.article_url
            )
            for row in reply.results
        ]

    async def actions(self, symbol: str, since: date) -> Actions:
        params = {"ticker": _ticker(symbol), "sort": "ex_dividend_date.desc", "limit": "5000"}
        rows = (
            await self._get("/stocks/v1/dividends", _Reply[list[_Dividend]], symbol, **params)
        ).results or []
        splits = await self._all_splits(symbol)
        if not rows and not splits:
            await self.latest(symbol)  # an unknown ticker has empty lists too
        currency = (rows[0].currency or "USD").upper() if rows else "USD"
        dividends = tuple(
            Dividend(
                row.ex_dividend_date,
                row.split_adjusted_cash_amount
                or row.cash_amount / shares_since(row.ex_dividend_date, splits, today()),
                row.pay_date,
            )
            for row in rows
            if (row.currency or currency).upper() == currency
        )
        return Actions(self.name, currency, dividends, splits)

    async def _take_spare(self) -> None:
        if wait := await self._polls.take(self.name, self.poll_rates):
            raise over_limit(self._host, wait)

    async def _all_splits(self, symbol: str) -> tuple[Split, ...]:
        params = {"ticker": _ticker(symbol), "sort": "execution_date.desc", "limit": "100"}
        reply = await self._get("/stocks/v1/splits", _Reply[list[_Split]], symbol, **params)
        rows = [row for row in reply.results or () if row.split_from and row.split_to]
        return tuple(Split(row.execution_date, row.split_to / row.split_from) for row in rows)

    async def _two_years(self, symbol: str) -> History:
        end = today(_zone(symbol))
        since = today() - timedelta(self.days_with_quote)
        try:
            return await self._range(symbol, since, end)
        except OutsidePlan:
            if kind(symbol) == "index":
                self._refused_indices.add(symbol)
                raise
        try:
            return await self._range(symbol, since, end - timedelta(1))  # an unfinished day can be refused
        except OutsidePlan:
            return await self._bars(symbol, "prev", end)

    async def _range(self, symbol: str, since: date, end: date) -> History:
        since_epoch = max(since, date(1970, 1, 2))
        return await self._bars(symbol, f"range/1/day/{since_epoch}/{end}", since, sort="asc", limit="50000")

    async def _bars(self, symbol: str, route: str, since: date, **params: str) -> History:
        path = f"/v2/aggs/ticker/{_spell(symbol)}/{route}"
        reply = await self._get(path, _Reply[list[_Bar]], symbol, adjusted="true", **params)
        found = reply.results or []
        while reply.next_url and reply.results:
            # Only the path and query are followed, so the key never goes to a host that a reply names.
            page = urlsplit(reply.next_url)
            reply = await self._get(page.path, _Reply[list[_Bar]], symbol, **dict(parse_qsl(page.query)))
            found += reply.results or ()
        # Stamps are midnight or 16:00 in New York, or midnight UTC: all on their own day in UTC.
        rows = [(b.t // 86_400_000 + EPOCH, b.o or 0, b.h or 0, b.l or 0, b.c or 0, b.v or 0) for b in found]
        bars = await asyncio.to_thread(from_rows, rows) if len(rows) > 2000 else from_rows(rows)
        if not bars.days:
            raise self.unknown(symbol)
        first, last, sort = bars.day(0), bars.day(-1), kind(symbol)
        return History(
            symbol=symbol,
            currency="points" if sort == "index" else "USD" if sort == "us" else pair_of(symbol)[1],
            zone=_zone(symbol),
            provider=self.name,
            bars=bars,
            start=min(first, since) if first - since < timedelta(7) else first,
            as_of=last,
            live=is_unfinished(_zone(symbol), last),
            decimals=4 if sort == "fx" else 2,
        )

    async def _get(self, path: str, shape: type[T], subject: str, /, **params: str) -> T:
        response = await self._http.get(self._host, path, params)
        if response.status == 401:
            raise NotConfigured(f"{self.name} rejected the key. Check POLYGON_API_KEY.")
        if response.status == 403:
            raise self.outside_plan()
        if response.status == 404:
            raise self.unknown(subject)
        return self._checked(response).json(shape)


def _zone(symbol: str) -> str:
    return "UTC" if kind(symbol) in ("crypto", "fx") else NEW_YORK


def _ticker(symbol: str) -> str:
    if kind(symbol) in ("crypto", "fx"):
        return ("X:" if kind(symbol) == "crypto" else "C:") + "".join(pair_of(symbol))
    return INDICES.get(symbol) or symbol.replace("-P", "p").replace("-", ".")


def _spell(symbol: str) -> str:
    return quote(_ticker(symbol), safe=":")

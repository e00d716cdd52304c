"""All price providers as one: names resolved, replies shared and cached, failures passed to the next."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from datetime import date, timedelta
from functools import partial
from typing import TypeVar

from msgspec.structs import replace

from tools.cache import Cache, Cached
from tools.errors import NotConfigured, NotFound, ProviderDown
from tools.http import first_answer
from tools.stocks.bars import History
from tools.stocks.polygon import Polygon, Session, TickerDetails
from tools.stocks.provider import Actions, Article, Match, PriceProvider
from tools.stocks.quotes import Quote, quote_from
from tools.stocks.sessions import today
from tools.stocks.symbols import best_match, kind, read
from tools.stocks.yahoo import Yahoo

T = TypeVar("T")
HOUR, DAY = 3600, 86400
SESSION_SECONDS = 2  # the rest of the deadline is left for the bars, which can answer too
POLLS_A_SECOND = 10  # Yahoo publishes no limit

log = logging.getLogger(__name__)


class Market:
    """`quote`, `details` and `find` take whatever was typed. The rest take a symbol from `find`."""

    def __init__(self, providers: Sequence[PriceProvider], fresh_for: float = 15) -> None:
        self._providers = providers
        self._polygon = next((each for each in providers if isinstance(each, Polygon)), None)
        self._yahoo = next((each for each in providers if isinstance(each, Yahoo)), None)
        self._fresh_for = fresh_for
        self._latest: Cache[History] = Cache(2000, keep_stale=4 * DAY)
        self._longer: Cache[History] = Cache(32, keep_stale=4 * DAY)
        self._glances: Cache[History] = Cache(256, keep_stale=4 * DAY)
        self._sessions: Cache[Session] = Cache(500)
        self._names: Cache[Match] = Cache(2000, keep_stale=30 * DAY)
        self._details: Cache[TickerDetails] = Cache(200, keep_stale=DAY)
        self._news: Cache[tuple[str, list[Article]]] = Cache(200, keep_stale=DAY)
        self._actions: Cache[Actions] = Cache(200, keep_stale=4 * DAY)
        self._logged: set[str] = set()
        if providers:
            providers[-1].be_patient()

    async def find(self, typed: str, fetch: Callable[[str], Awaitable[T]]) -> T:
        """Call `fetch` with the symbol that was meant. A likely ticker is tried before any search."""
        symbol, words = read(typed)
        named = words and self._names.peek(words.casefold())
        if symbol and not named:
            try:
                return await fetch(symbol)
            except NotFound:
                if not words:
                    raise
        assert words
        try:
            match = (await self._names.get(words.casefold(), DAY, partial(self._search, words))).value
        except ProviderDown:
            if symbol:
                raise _no_listing(words, ()) from None
            raise
        return await fetch(match.symbol)

    async def quote(self, symbol: str) -> Quote:
        return await quote_from(await self.find(symbol, self.latest))

    async def poll(self, symbol: str, lately: bool = False, asked: bool = False) -> Quote:
        """A new quote for an alert, from a provider with requests to spare. It is never a stale one.

        If it was polled `lately`, old splits are left out. One that a person `asked` for is not rationed.
        """

        def fetch(provider: PriceProvider) -> Awaitable[History]:
            if isinstance(provider, Polygon) and not asked:
                return provider.poll(symbol)
            return (
                provider.month(symbol) if isinstance(provider, Yahoo) and lately else provider.latest(symbol)
            )

        return await quote_from(await self._ask(self._with_spare(symbol), fetch))

    async def glance(self, symbol: str, unasked: bool = False) -> Quote:
        """A quote for one row of many, so Yahoo comes first. An `unasked` one spends no daily quota."""
        able = self._with_spare(symbol) if unasked else self._yahoo_first(self._covering(symbol))
        ask = partial(self._ask, able, lambda each: each.latest(symbol))
        return await quote_from(_marked(await self._glances.get(symbol, self._fresh_for, ask)))

    @property
    def polls_closes(self) -> bool:
        """Polling brings nothing newer than the last close."""
        return not self._yahoo and bool(self._polygon and self._polygon.is_free)

    @property
    def polls_a_second(self) -> float:
        rates = self._polygon.poll_rates if self._polygon and not self._yahoo else ()
        return min([POLLS_A_SECOND, *(rate.requests / rate.seconds for rate in rates)])

    async def details(self, symbol: str) -> TickerDetails | None:
        """Polygon's facts about a listing: None without Polygon, or outside the US."""
        if not (polygon := self._polygon):
            return None

        async def fetch(symbol: str) -> TickerDetails | None:
            if kind(symbol) != "us":
                return None
            ask = partial(self._ask, [polygon], lambda _: polygon.details(symbol))
            return (await self._details.get(symbol, 6 * HOUR, ask)).value

        return await self.find(symbol, fetch)

    async def latest(self, symbol: str) -> History:
        ask = partial(self._ask, self._covering(symbol), lambda each: each.latest(symbol))
        return _marked(await self._latest.get(symbol, self._fresh_for, ask))

    async def history(self, symbol: str, since: date) -> History:
        """Daily bars from `since` if any provider goes back that far, or else the longest on offer."""
        if (today() - since).days <= self._covering(symbol)[0].days_with_quote:
            latest = await self.latest(symbol)
            if latest.start <= since or latest.stale:
                return latest
        fetch = partial(self._longest, symbol, since)
        try:
            return _marked(await self._longer.get((symbol, since), self._fresh_for, fetch))
        except ProviderDown:
            known = self._latest.peek(symbol)
            if not known or known.value.start > since:
                raise
            return replace(known.value, stale=True)

    async def fresher(self, history: History) -> History:
        """The same listing with today's session, which end-of-day providers lack."""
        if self._yahoo and history.provider != self._yahoo.name:
            ask = partial(self._ask, [self._yahoo], lambda each: each.latest(history.symbol))
            with suppress(NotFound, ProviderDown):
                return _marked(await self._longer.get(history.symbol, self._fresh_for, ask))
        return history

    def has_extended_hours(self, symbol: str) -> bool:
        return kind(symbol) == "us" and self._covering(symbol)[0] is self._polygon

    async def session(self, symbol: str, day: date) -> Session | None:
        """A day with its pre-market and after-hours prices, or None where the bars must answer."""
        polygon = self._polygon
        assert polygon
        ask = partial(self._ask, [polygon], lambda _: polygon.session(symbol, day))
        try:
            async with asyncio.timeout(SESSION_SECONDS):
                session = (await self._sessions.get((symbol, day), 600, ask)).value
        except (NotFound, ProviderDown, TimeoutError):
            return None
        return session if session.close and session.day == day else None

    async def news(self, symbol: str) -> Cached[tuple[str, list[Article]]]:
        async def fetch(provider: PriceProvider) -> tuple[str, list[Article]]:
            return provider.name, await provider.news(symbol)

        return await self._news.get(symbol, 300, partial(self._ask, self._covering(symbol), fetch))

    async def actions(self, symbol: str, since: date) -> Cached[Actions]:
        ask = partial(self._ask, self._covering(symbol), lambda each: each.actions(symbol, since))
        return await self._actions.get((symbol, since), 600, ask)

    def _covering(self, symbol: str) -> list[PriceProvider]:
        if not (able := [each for each in self._providers if each.covers(symbol)]):
            raise NotConfigured(
                f"No price provider here covers {symbol}. Add yahoo to BELLWETHER_PRICE_PROVIDERS."
            )
        return able

    def _with_spare(self, symbol: str) -> list[PriceProvider]:
        able: list[PriceProvider] = [self._yahoo] if self._yahoo else []
        # Yesterday's close is no stand-in for a live price, so a free plan is not spent on it.
        if self._polygon and self._polygon.covers(symbol) and not (able and self._polygon.is_free):
            able.append(self._polygon)
        if not able:
            raise NotConfigured(
                f"Watching {symbol} needs Yahoo: the other providers here lack it, or allow too few requests "
                "a day. Add yahoo to BELLWETHER_PRICE_PROVIDERS."
            )
        return able

    def _yahoo_first(self, providers: Sequence[PriceProvider]) -> list[PriceProvider]:
        return sorted(providers, key=lambda each: each is not self._yahoo)

    async def _longest(self, symbol: str, since: date) -> History:
        short: list[History] = []

        async def fetch(provider: PriceProvider) -> History:
            history = await provider.history(symbol, since)
            if history.start > since:
                short.append(history)
                raise ProviderDown(f"{provider.name} does not go back that far.")
            return history

        span = today() - since
        able = sorted(self._covering(symbol), key=lambda each: timedelta(each.reach) < span)
        try:
            return await self._ask(able, fetch)
        except (NotFound, ProviderDown):
            if not short:
                raise
            return min(short, key=lambda history: history.start)

    async def _search(self, words: str) -> Match:
        async def fetch(provider: PriceProvider) -> Match:
            matches = await provider.search(words)
            if not (match := best_match(words, matches)):
                raise _no_listing(words, matches)
            return match

        # Yahoo ranks by relevance, knows every market and has no quota to spend.
        return await self._ask(self._yahoo_first(self._providers), fetch)

    async def _ask(
        self, providers: Sequence[PriceProvider], fetch: Callable[[PriceProvider], Awaitable[T]]
    ) -> T:
        async def attempt(provider: PriceProvider) -> T:
            try:
                return await fetch(provider)
            except NotConfigured as error:
                if provider.name not in self._logged:
                    self._logged.add(provider.name)
                    log.warning("%s", error)
                raise

        return await first_answer({each.name: partial(attempt, each) for each in providers})


def _marked(cached: Cached[History]) -> History:
    return replace(cached.value, stale=True) if cached.stale else cached.value


def _no_listing(words: str, near: Sequence[Match]) -> NotFound:
    offers = " or ".join(f"{match.symbol} ({match.name})" for match in near[:3])
    advice = (
        f"Did you mean {offers}?"
        if offers
        else "Check the spelling, or give the ticker, such as AAPL or RY.TO."
    )
    return NotFound(f'I found no listing for "{words}". {advice}')

"""Scheduled briefs: the watchlist's moves, new filings and the weather, or a saved question."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from datetime import datetime
from functools import partial
from typing import Any, TypeVar, cast
from zoneinfo import ZoneInfo

from msgspec.json import decode
from msgspec.structs import replace

from adapters.messages import Answer, Card, Link
from bot.cards import render
from bot.cards.figures import credit, moment
from bot.cards.watch import remove_button
from bot.store import preferences, watches, watchlists
from bot.store.database import Database
from bot.store.feeds import Feed, Pace
from bot.store.watches import Watch
from bot.watch import filings
from bot.watch.rules import BriefRule, BriefState, Seen
from bot.watch.schedule import next_run
from bot.watch.watcher import Change, Polled
from bot.watch.watchlist import table
from tools.cache import Cache
from tools.errors import ProviderDown, ToolError
from tools.results import Asker, Source, Units
from tools.sec.edgar import Edgar
from tools.sec.filings import Filing
from tools.sec.lookups import outcome
from tools.stocks.market import Market
from tools.stocks.sessions import today
from tools.weather.service import Weather
from tools.weather.tools import get_weather

T = TypeVar("T")

GATHER_SECONDS = 60
LATE_SECONDS = 10 * 60
NEXT_IS_NEAR_SECONDS = 60 * 60
MAX_FILINGS = 15


class Unhurried:
    """Most briefs fall on the same minute. Their lookups are shared and spaced, to leave room for people."""

    def __init__(self, gap: float, max_age: float) -> None:
        self._gap, self._max_age = gap, max_age
        self._turn = asyncio.Lock()
        self._known: Cache[Any] = Cache(256)

    async def get(self, key: object, fetch: Callable[[], Awaitable[T]]) -> T:
        async def in_turn() -> T:
            async with self._turn:
                await asyncio.sleep(self._gap)
            return await fetch()

        return cast(T, (await self._known.get(key, self._max_age, in_turn)).value)


class BriefPoller:
    pace = Pace(per_second=5, at_once=5, lease_seconds=GATHER_SECONDS + 15)

    def __init__(
        self, database: Database, market: Market, edgar: Edgar, weather: Weather, poll_seconds: float
    ) -> None:
        self._database = database
        self._market = market
        self._edgar = edgar
        self._weather = weather
        self._quotes = Unhurried(min(0.1, poll_seconds), poll_seconds)
        self._lists = Unhurried(min(1 / filings.PER_SECOND, poll_seconds), poll_seconds)

    async def poll(self, feed: Feed) -> Polled:
        (watch,), now = feed.watches, time.time()
        rule, state = decode(watch.rule, type=BriefRule), decode(watch.state, type=BriefState)
        if now < state.next_at:
            return Polled(due_at=state.next_at)
        # Counting from now, not from the missed run, leaves one late brief after any downtime.
        upcoming = next_run(rule, now).timestamp()
        late = now - state.next_at > LATE_SECONDS
        posts: list[Answer | str] = []
        worth_sending = not late or upcoming - now > NEXT_IS_NEAR_SECONDS
        if worth_sending and rule.question:
            posts.append(rule.question)
        elif worth_sending:
            cards, state = await self._gather(watch, state)
            posts.append(Answer(cards=(_heading(watch, rule, late, empty=not cards), *cards)))
        return Polled([Change(watch, replace(state, next_at=upcoming), posts)], upcoming)

    async def _gather(self, watch: Watch, state: BriefState) -> tuple[list[Card], BriefState]:
        origin = await self._database.run(watches.origin_of, watch)
        if not origin:
            return [], state
        symbols = await self._database.run(watchlists.symbols, origin)
        chosen = await self._database.run(preferences.load, origin)
        moves, (news, state), weather = await asyncio.gather(
            self._moves(symbols), self._filings(symbols, state), self._forecast(chosen)
        )
        return [card for card in (moves, news, weather) if card], state

    async def _moves(self, symbols: Sequence[str]) -> Card | None:
        quotes = await asyncio.gather(
            *(_in_time(self._quotes.get(s, partial(self._market.glance, s, unasked=True))) for s in symbols)
        )
        return render(await table(dict(zip(symbols, quotes, strict=True))), False) if symbols else None

    async def _filings(self, symbols: Sequence[str], state: BriefState) -> tuple[Card | None, BriefState]:
        if not symbols:
            return None, state
        if isinstance(directory := await _in_time(self._edgar.directory(), 10), ToolError):
            return Card(title="New filings", notes=(f"Not checked. {directory}",)), state
        tickers = {filer.cik: symbol for symbol in symbols if (filer := directory.find(f"${symbol}"))}
        lists = await asyncio.gather(
            *(_in_time(self._lists.get(c, partial(self._recent, c))) for c in tickers)
        )
        seen = {cik: state.filings.get(cik) or Seen(state.since) for cik in tickers}
        new: list[Filing] = []
        notes, sources = {}, []
        for cik, listed in zip(tickers, lists, strict=True):
            if isinstance(listed, ToolError):
                notes[tickers[cik]] = str(listed)
            else:
                new += (fresh := filings.unseen(seen[cik], listed[0]))
                seen[cik] = filings.having_seen(seen[cik], fresh)
                sources = [credit(replace(listed[1], url=None))]
        new.sort(key=lambda filing: filing.filed, reverse=True)
        lines = [filings.filing_line(filing, tickers[filing.cik]) for filing in new[:MAX_FILINGS]]
        if over := new[MAX_FILINGS:]:
            lines.append(
                Link(f"And {len(over):,} more from {', '.join(sorted({tickers[f.cik] for f in over}))}.")
            )
        card = Card(
            title="New filings",
            lines=tuple(lines) or (Link("None since the last brief."),) * bool(sources),
            notes=(f"Not checked: {', '.join(notes)}. {next(iter(notes.values()))}",) if notes else (),
            sources=tuple(sources),
        )
        return card if tickers else None, replace(state, since=today(), filings=seen)

    async def _recent(self, cik: int) -> tuple[Sequence[Filing], Source]:
        listed, source = await filings.current_filings(self._edgar, cik, max_age=0)
        return listed[:500], source

    async def _forecast(self, chosen: dict[str, str]) -> Card | None:
        if "home" not in chosen:
            return None
        asker = Asker(cast(Units | None, chosen.get("units")), home=chosen["home"])

        async def with_warnings() -> object:
            report = await get_weather(self._weather, asker)
            return await asker.amendments[0] if asker.amendments else report

        if isinstance(report := await _in_time(with_warnings()), ToolError):
            return Card(title="Weather", notes=(f"Not available. {report}",))
        return render(report, False)


async def _in_time(lookup: Coroutine[Any, Any, T], seconds: float = GATHER_SECONDS) -> T | ToolError:
    try:
        return await asyncio.wait_for(outcome(lookup), seconds)
    except TimeoutError:
        return ProviderDown("The lookup took too long.")


def _heading(watch: Watch, rule: BriefRule, late: bool, empty: bool) -> Card:
    now = datetime.fromtimestamp(time.time(), ZoneInfo(rule.zone))
    notes = {
        f"This brief is late: it is set for {rule.when}, and I was away.": late,
        "Nothing to show yet. Try /watchlist add AAPL and /bellwether set home Boston.": empty,
    }
    return Card(
        title=f"Brief for {now:%a} {moment(now)}",
        notes=tuple(note for note, applies in notes.items() if applies),
        buttons=(remove_button("brief", watch.id),),
    )

"""A channel's watchlist, as one table."""

import asyncio
from collections.abc import Mapping

from msgspec.structs import replace

from adapters.messages import Incoming
from bot.store import watchlists
from bot.store.database import Database
from bot.watch.results import Mover, Watchlist
from bot.watch.splits import days_move
from tools.errors import BadArgument, ToolError
from tools.sec.lookups import outcome
from tools.stocks.arguments import split_symbols
from tools.stocks.market import Market
from tools.stocks.quotes import Quote
from tools.stocks.sessions import NEW_YORK, is_closed, today
from tools.stocks.symbols import kind, read

MAX_SYMBOLS = 50
TOO_MANY = f"A watchlist holds up to {MAX_SYMBOLS} symbols. Add fewer, or remove some first."


class Watchlists:
    def __init__(self, database: Database, market: Market) -> None:
        self._database = database
        self._market = market

    async def show(self, who: Incoming, *notes: str) -> Watchlist:
        symbols = await self._database.persist(watchlists.symbols, who)
        quotes = await asyncio.gather(*(outcome(self._market.glance(symbol)) for symbol in symbols))
        return await table(dict(zip(symbols, quotes, strict=True)), *notes)

    async def add(self, who: Incoming, text: str) -> Watchlist:
        names = _names(text, "add")
        found = await asyncio.gather(*(outcome(self._find(name)) for name in names))
        symbols = list(dict.fromkeys(each for each in found if isinstance(each, str)))
        failed = {name: each for name, each in zip(names, found, strict=True) if isinstance(each, ToolError)}
        if not symbols:
            raise failed[names[0]]
        if not await self._database.persist(watchlists.add, who, symbols, MAX_SYMBOLS):
            raise BadArgument(TOO_MANY)
        left_out = [f"Not added: {', '.join(failed)}. {next(iter(failed.values()))}"] if failed else []
        return await self.show(who, f"Added {', '.join(symbols)}.", *left_out)

    async def remove(self, who: Incoming, text: str) -> Watchlist:
        listed = await self._database.persist(watchlists.symbols, who)

        async def meant(name: str) -> str | ToolError:
            # A delisted symbol can no longer be looked up, but must still be removable.
            known = next((each for each in (read(name).symbol, name.upper()) if each in listed), None)
            return known or await outcome(self._find(name))

        names = listed if text.strip() == "all" else _names(text, "remove")
        found = dict(zip(names, await asyncio.gather(*map(meant, names)), strict=True))
        gone = [symbol for symbol in listed if symbol in found.values()]
        absent = [name for name, symbol in found.items() if symbol not in gone]
        await self._database.persist(watchlists.remove, who, gone)
        notes = {"Removed": gone, "Not on the list:": absent}
        return await self.show(who, *(f"{verb} {', '.join(each)}." for verb, each in notes.items() if each))

    async def _find(self, name: str) -> str:
        return (await self._market.find(name, self._market.glance)).symbol


def _names(text: str, verb: str) -> list[str]:
    if not (names := split_symbols(text)):
        raise BadArgument(f"Name what to {verb}, as in `/watchlist {verb} AAPL, MSFT`.")
    if len(names) > MAX_SYMBOLS:
        raise BadArgument(TOO_MANY)
    return names


async def table(found: Mapping[str, Quote | ToolError], *notes: str) -> Watchlist:
    quotes = [each for each in found.values() if isinstance(each, Quote)]
    failed = {symbol: each for symbol, each in found.items() if isinstance(each, ToolError)}
    movers = [Mover(q.symbol, q.price, q.currency, days_move(q), q.date) for q in quotes]
    movers.sort(key=lambda each: (each.change_percent is None, -(each.change_percent or 0)))
    stale = [quote.symbol for quote in quotes if quote.sources[0].stale]
    more = await _timing(quotes)
    more += [f"Last known prices, since the provider is failing: {', '.join(stale)}."] if stale else []
    more += [f"No price for {', '.join(failed)}. {next(iter(failed.values()))}"] if failed else []
    oldest_last = sorted(quotes, key=lambda quote: quote.date, reverse=True)
    return Watchlist(
        listings=tuple(movers),
        without_price=tuple(failed),
        sources=tuple({q.sources[0].provider: replace(q.sources[0], url=None) for q in oldest_last}.values()),
        notes=(*notes, *more),
    )


async def _timing(quotes: list[Quote]) -> list[str]:
    day = today()
    old = [quote for quote in quotes if quote.is_close and quote.date < day]
    if not old:
        return []
    notes = [
        f"{'These' if len(old) == len(quotes) else 'Some of these'} moves are not today's: see the session."
    ]
    american = [quote.symbol for quote in old if kind(quote.symbol) in ("us", "index")]
    if american and await is_closed(american[0], NEW_YORK, day):
        notes.insert(
            0, f"US markets are closed today for {'the weekend' if day.weekday() > 4 else 'a holiday'}."
        )
    return notes

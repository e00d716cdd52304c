"""Setting, listing and removing alerts and briefs."""

import time
from datetime import date
from functools import partial
from uuid import uuid4

from msgspec.structs import replace

from adapters.messages import Incoming
from bot.access import TERMINAL, Access
from bot.store import watchlists
from bot.store.database import Database
from bot.watch import filings, prices, shelf, splits
from bot.watch.results import Confirmation, Items, Noun, Removal
from bot.watch.rules import LATE_FILINGS, BriefState, FilingRule, PriceRule, PriceState, Seen
from bot.watch.schedule import next_run, parse_brief
from bot.watch.units import in_listing_unit
from bot.watch.words import Filings, Level, Move, parse_alert
from tools.errors import BadArgument, NotConfigured
from tools.results import Asker
from tools.sec.edgar import Edgar
from tools.sec.listing import for_filer
from tools.stocks.market import Market
from tools.stocks.sessions import today


class Desk:
    def __init__(
        self, database: Database, access: Access, market: Market, edgar: Edgar, has_model: bool
    ) -> None:
        self._database = database
        self._access = access
        self._market = market
        self._edgar = edgar
        self._has_model = has_model

    async def resume(self, who: Incoming) -> tuple[str, ...]:
        """Someone can reach the bot here, so what was paused is worth another try. Returns a note."""
        count = await self._database.persist(shelf.resume, who)
        return (f"Resumed {count} that had been paused because I could not post here.",) if count else ()

    async def list(self, who: Incoming, sort: Noun) -> Items:
        here = await self._database.persist(shelf.listed, who, sort)
        return Items(kind=sort, items=tuple(shelf.item(watch, who) for watch in here), sources=())

    async def remove(self, who: Incoming, sort: Noun, typed: str) -> Removal:
        gone = await self._database.persist(shelf.remove, who, sort, typed, self._access.is_admin(who))
        return Removal(kind=sort, removed=tuple(gone), sources=())

    async def set_alert(self, who: Incoming, text: str) -> Confirmation:
        subject, condition = parse_alert(text)
        if isinstance(condition, Filings):
            return _for_platform(who, await self._filing_alert(who, subject, condition))
        return _for_platform(who, await self._price_alert(who, subject, condition))

    async def set_brief(self, who: Incoming, asker: Asker, text: str) -> Confirmation:
        rule, assumed_zone = await parse_brief(text, asker.zone)
        if rule.question and not self._has_model:
            raise NotConfigured(
                f"I read “{rule.question[:60]}” as a saved question, which needs a model: "
                "set OPENAI_API_KEY or OPENAI_BASE_URL."
            )
        first = next_run(rule, time.time())
        state = BriefState(first.timestamp(), today())
        item = await self._database.persist(shelf.keep, who, "brief", uuid4().hex, rule, state)
        symbols = await self._database.persist(watchlists.symbols, who)
        notes = {
            f"You have set no time zone, so this is {rule.zone}. For another, name it after the time, "
            "or use /bellwether set timezone first.": assumed_zone,
            "The model answers it each time, which counts towards your daily tokens.": rule.question,
            "The watchlist here is empty: try /watchlist add AAPL.": not (rule.question or symbols),
            "For the weather, use /bellwether set home Boston.": not (rule.question or asker.home),
        }
        said = tuple(note for note, applies in notes.items() if applies)
        return _for_platform(
            who, Confirmation(kind="brief", set=item, next_run=first, sources=(), notes=said)
        )

    async def _price_alert(self, who: Incoming, subject: str, condition: Level | Move) -> Confirmation:
        quote = await self._market.find(subject, partial(self._market.poll, asked=True))
        if isinstance(condition, Level):
            threshold, notes = in_listing_unit(condition, quote)
            direction = condition.direction or ("above" if threshold > quote.price else "below")
        else:
            (direction, threshold), notes = condition, []
            if direction == "down" and threshold >= 100:
                raise BadArgument("A price can't fall by 100% or more. Give a smaller move.")
        rule, last = PriceRule(direction, quote.currency, quote.date, quote.price), splits.trusted(quote)
        met = prices.is_met(rule, threshold, quote.price, splits.days_move(quote))
        if met:
            wait = (
                "the price has come back and crosses again"
                if isinstance(condition, Level)
                else "a later session does it"
            )
            notes.append(f"That is already true, so it stays quiet until {wait}.")
        if prices.only_closes(self._market, quote):
            notes.append(
                "Only closing prices are on offer for it, so it can fire once a day, after the close."
            )
        elif not quote.market_open:
            notes.append("The market is closed, so it sleeps until trading starts.")
        state = PriceState(threshold, quote.date if met else None, last.splits)
        return Confirmation(
            kind="alert",
            set=await self._database.persist(shelf.keep, who, "price", quote.symbol, rule, state, last),
            name=quote.name,
            price_now=quote.price,
            currency=quote.currency,
            sources=quote.sources,
            notes=tuple(notes),
        )

    async def _filing_alert(self, who: Incoming, subject: str, condition: Filings) -> Confirmation:
        filer = await self._edgar.find(subject)
        listed, source = await filings.current_filings(self._edgar, filer.cik, max_age=0)
        form = condition.form and for_filer(condition.form, listed)
        rule = FilingRule(company=filer.name, ticker=filer.ticker, form=form, trades=condition.trades)
        newest: date = min(today(), max((filing.filed for filing in listed), default=today()))
        old = [filing for filing in listed if filings.wanted(rule, filing)]
        seen = filings.having_seen(Seen(newest - LATE_FILINGS), old)
        notes = ["Only what is filed from now on is announced."]
        notes += [] if old else ["None of its recent filings is of that kind."]
        item = await self._database.persist(shelf.keep, who, "filing", str(filer.cik), rule, seen)
        return Confirmation(kind="alert", set=item, name=filer.name, sources=(source,), notes=tuple(notes))


def _for_platform(who: Incoming, result: Confirmation) -> Confirmation:
    note = "In the terminal it runs only while bellwether chat is open."
    return replace(result, notes=(*result.notes, note)) if who.platform == TERMINAL else result

"""Price alerts: one quote decides for every alert on its symbol."""

import logging
import re
import time
from datetime import date, datetime, timedelta
from fractions import Fraction

from msgspec.json import Decoder
from msgspec.structs import replace

from adapters.messages import Answer, Button, Card
from bot.cards.figures import credit, percent
from bot.cards.watch import quoted, remove_button
from bot.store.feeds import Feed, Pace
from bot.store.keys import to_json
from bot.store.watches import Watch
from bot.watch import splits
from bot.watch.rules import LEVELS, PriceRule, PriceState, price_condition
from bot.watch.splits import Last
from bot.watch.watcher import Change, Polled
from tools.stocks.market import Market
from tools.stocks.quotes import Quote
from tools.stocks.sessions import today

log = logging.getLogger(__name__)

MARGIN = 0.0025  # how far the price must come back before a level can fire again
OLDEST_TRADE_SECONDS = 30 * 60  # many exchanges' quotes are delayed by 15 or 20 minutes
JUST_CLOSED_SECONDS = 5 * 60
ROUNDS_ASLEEP = 30
SHORT_GAP = timedelta(14)

_rule, _state, _last = Decoder(PriceRule).decode, Decoder(PriceState).decode, Decoder(Last).decode


def is_met(rule: PriceRule, threshold: float, price: float, move: float | None) -> bool:
    if rule.direction in LEVELS:
        return price > threshold if rule.direction == "above" else price < threshold
    if move is None:
        return False
    size = abs(move) if rule.direction == "moves" else move if rule.direction == "up" else -move
    return size >= threshold - 1e-9


def only_closes(market: Market, quote: Quote) -> bool:
    """A mutual fund is priced once a day, as is everything on an end-of-day plan."""
    return market.polls_closes or bool(re.fullmatch(r"[A-Z]{4}X", quote.symbol))


class PricePoller:
    def __init__(self, market: Market, poll_seconds: float) -> None:
        self.pace = Pace(market.polls_a_second, at_once=10, lease_seconds=15, round_seconds=poll_seconds)
        self._market = market
        self._poll_seconds = poll_seconds

    async def poll(self, feed: Feed) -> Polled:
        last = _last(feed.memo) if feed.memo else None
        if last and today() - last.day > SHORT_GAP:
            last = None
        quote = await self._market.poll(feed.subject, lately=bool(last))
        due_at = None if quote.market_open else self._waking_time(quote)
        if quote.price <= 0 or (last and (quote.date < last.day or splits.lags(last, quote))):
            return Polled((), due_at, feed.memo)
        last = last or Last(quote.previous_close or quote.price, quote.date, ())
        if splits.is_suspect(last, quote):
            notices = [] if last.held_since else [_held(watch, last, quote) for watch in feed.watches]
            return Polled(notices, due_at, to_json(replace(last, held_since=last.held_since or quote.date)))
        fresh, move = self._is_fresh(quote), splits.days_move(quote)
        changes = []
        for watch in feed.watches:
            try:
                changes.append(_check(watch, quote, move, fresh))
            except ValueError:
                log.exception("Alert %s could not be checked", watch.id)
        return Polled(list(filter(None, changes)), due_at, to_json(splits.trusted(quote)))

    def _waking_time(self, quote: Quote) -> float:
        latest = time.time() + ROUNDS_ASLEEP * self._poll_seconds
        return min(latest, quote.next_open.timestamp()) if quote.next_open else latest

    def _is_fresh(self, quote: Quote) -> bool:
        if only_closes(self._market, quote):
            return today() - quote.date <= timedelta(4)
        if not isinstance(as_of := quote.sources[0].as_of, datetime):
            return quote.market_open and not quote.is_close
        age = time.time() - as_of.timestamp()
        if not quote.is_close:
            return age < OLDEST_TRADE_SECONDS
        return age < JUST_CLOSED_SECONDS and not (quote.market_open or quote.next_open)


def _check(watch: Watch, quote: Quote, move: float | None, fresh: bool) -> Change | None:
    rule, before = _rule(watch.rule), _state(watch.state)
    if rule.currency and quote.currency not in (rule.currency, ""):
        return None
    state, ratio = splits.rescaled(rule, before, quote) if quote.splits else (before, 1)
    posts = [_split_notice(watch, rule, before, state, ratio, quote)] if ratio != 1 else []
    if fresh and quote.date >= rule.set_on:
        if _is_ready(rule, state, quote.date):
            if is_met(rule, state.threshold, quote.price, move):
                state = replace(state, fired_on=quote.date)
                posts.append(_firing(watch, rule, state, quote, move))
        elif _has_come_back(rule, state.threshold, quote.price):
            state = replace(state, fired_on=None)
    return None if state is before else Change(watch, state, posts)


def _is_ready(rule: PriceRule, state: PriceState, day: date) -> bool:
    return not state.fired_on or (rule.direction not in LEVELS and day > state.fired_on)


def _has_come_back(rule: PriceRule, threshold: float, price: float) -> bool:
    if rule.direction == "above":
        return price <= threshold * (1 - MARGIN)
    return rule.direction == "below" and price >= threshold * (1 + MARGIN)


def _card(watch: Watch, quote: Quote, title: str, headline: str, note: str) -> Card:
    return Card(
        title=title,
        headline=headline,
        notes=(note,),
        sources=(credit(quote.sources[0]),),
        buttons=(Button("Chart", f"/chart {quote.symbol} 1m"), remove_button("alert", watch.id)),
    )


def _firing(watch: Watch, rule: PriceRule, state: PriceState, quote: Quote, move: float | None) -> Answer:
    headline = quoted(quote.price, quote.currency) + ("" if move is None else f" ({percent(move)})")
    is_level = rule.direction in LEVELS
    card = _card(
        watch,
        quote,
        f"Alert {watch.id}: {quote.symbol} {price_condition(rule, state.threshold)}",
        headline + f" at the close of {quote.date}" * quote.is_close,
        "It fires again once the price has come back and crossed anew."
        if is_level
        else "It fires once a session.",
    )
    rose = rule.direction == "above" if is_level else (move or 0) > 0
    return Answer(cards=(replace(card, tone="up" if rose else "down"),), notify=watch.user)


def _split_notice(
    watch: Watch, rule: PriceRule, before: PriceState, after: PriceState, ratio: float, quote: Quote
) -> Answer:
    shares = Fraction(ratio).limit_denominator(1000)
    card = _card(
        watch,
        quote,
        f"{quote.symbol} split {shares.numerator}-for-{shares.denominator}",
        f"Alert {watch.id} is rescaled to {price_condition(rule, after.threshold)}",
        f"Before the split it was {price_condition(rule, before.threshold)}.",
    )
    return Answer(cards=(card,))


def _held(watch: Watch, last: Last, quote: Quote) -> Change:
    card = _card(
        watch,
        quote,
        f"{quote.symbol} may have split",
        f"Alert {watch.id} is paused until that is clear",
        f"The quote went from {quoted(last.price, quote.currency)} to {quoted(quote.price, quote.currency)}, "
        f"and no split is listed yet. If none is within {splits.HOLD.days} days, I take it for a real move.",
    )
    return Change(
        watch, _state(watch.state), [Answer(cards=(replace(card, tone="warning"),), notify=watch.user)]
    )

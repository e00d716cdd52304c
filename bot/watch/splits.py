"""Keeps a split from passing for a move, whichever the provider shows first: the price or the split."""

from datetime import date, timedelta
from math import log, prod

from msgspec import Struct
from msgspec.structs import replace

from bot.watch.rules import LEVELS, PriceRule, PriceState
from tools.stocks.bars import Split, percent_change
from tools.stocks.quotes import Quote
from tools.stocks.symbols import kind

HOLD = timedelta(5)  # the longest wait for a split to be listed
RECENT = timedelta(7)


class Last(Struct, frozen=True, array_like=True, gc=False):
    """The last quote of a symbol that was trusted."""

    price: float
    day: date
    splits: tuple[date, ...]
    held_since: date | None = None


def trusted(quote: Quote) -> Last:
    return Last(quote.price, quote.date, tuple(split.date for split in listed(quote)))


def listed(quote: Quote) -> list[Split]:
    return [split for split in quote.splits if split.date <= quote.date]


def shows(ratio: float, before: float, price: float) -> bool:
    """Whether a price is likelier to be for the shares after a split than for those before it."""
    return abs(log(price * ratio / before)) < abs(log(price / before))


def _new_ratio(last: Last, quote: Quote) -> float:
    return prod(s.ratio for s in listed(quote) if s.date not in last.splits and s.date > last.day - RECENT)


def lags(last: Last, quote: Quote) -> bool:
    """A split is listed for today, but the price is still for the old shares."""
    ratio = _new_ratio(last, quote)
    today = any(split.date == quote.date and split.date not in last.splits for split in quote.splits)
    return today and abs(log(ratio)) > 0.3 and not shows(ratio, last.price, quote.price)


def is_suspect(last: Last, quote: Quote) -> bool:
    """The price has jumped as it would in a split, and none is listed."""
    if kind(quote.symbol) not in ("us", "foreign") or quote.date - (last.held_since or quote.date) > HOLD:
        return False
    ratio = _new_ratio(last, quote)
    fall = (last.price / ratio if shows(ratio, last.price, quote.price) else last.price) / quote.price
    # Splits take effect between sessions, so then the smaller ones are likely too.
    usual = {2: 0.06} | ({1.5: 0.03, 1 / 2: 0.06, 1 / 3: 0.1} if quote.date > last.day else {})
    return not 1 / 3.6 < fall < 2.7 or any(abs(fall / size - 1) < slack for size, slack in usual.items())


def rescaled(rule: PriceRule, state: PriceState, quote: Quote) -> tuple[PriceState, float]:
    """The state for today's shares, and how many of them one old share has become."""
    if rule.direction not in LEVELS:
        return state, 1

    def applies(split: Split) -> bool:
        if split.date in state.splits or split.date > quote.date:
            return False
        # Around the day that the alert was set, only the price can tell which shares were meant.
        around = split.date > rule.set_on - RECENT and quote.date < rule.set_on + RECENT
        return split.date > rule.set_on or (around and shows(split.ratio, rule.set_at, quote.price))

    if not (new := list(filter(applies, quote.splits))):
        return state, 1
    ratio, dates = prod(split.ratio for split in new), tuple(split.date for split in new)
    return replace(state, threshold=state.threshold / ratio, splits=state.splits + dates), ratio


def days_move(quote: Quote) -> float | None:
    """In percent. On the day of a split, the previous close may not have been restated yet."""
    if not (before := quote.previous_close):
        return None
    ratio = prod(split.ratio for split in quote.splits if split.date == quote.date)
    return percent_change(before / ratio if shows(ratio, before, quote.price) else before, quote.price)

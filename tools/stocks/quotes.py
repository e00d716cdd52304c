"""The latest price, and what stands beside it."""

from datetime import date, datetime, timedelta
from typing import ClassVar

from tools.results import Result
from tools.stocks.bars import LONGEST_CLOSURE, History, Split, percent_change, tidy
from tools.stocks.names import ALSO_TICKERS
from tools.stocks.plots import Plot, plot
from tools.stocks.sessions import is_open, today
from tools.stocks.symbols import name_of, well_known

PLOTTED = timedelta(183)
HUNDREDTHS = {"GBp": "pence (100p = £1)", "ZAc": "South African cents", "ILA": "agorot", "USX": "US cents"}


class Priced(Result, frozen=True, kw_only=True):
    display_only: ClassVar[tuple[str, ...]] = ("decimals",)

    symbol: str
    name: str | None
    currency: str  # "GBp" is pence, and an index is in "points"
    decimals: int = 2


class Quote(Priced, frozen=True, kw_only=True):
    display_only: ClassVar[tuple[str, ...]] = ("decimals", "next_open", "splits", "plot")

    date: date
    price: float
    price_gbp: float | None = None
    is_close: bool
    market_open: bool
    previous_close: float | None
    change: float | None
    change_percent: float | None
    day_high: float | None = None
    day_low: float | None = None
    volume: float | None = None
    sma_50: float | None = None
    sma_200: float | None = None
    percent_from_sma_50: float | None = None
    percent_from_sma_200: float | None = None
    high_52_weeks: float | None = None
    low_52_weeks: float | None = None
    next_open: datetime | None = None
    splits: tuple[Split, ...] = ()
    plot: Plot | None = None


def change_from(before: float | None, price: float) -> tuple[float | None, float | None]:
    """The change and its percentage. Twelve places drop only the noise of the subtraction."""
    return (round(price - before, 12), percent_change(before, price)) if before else (None, None)


def percent_from(base: float | None, price: float) -> float | None:
    return change_from(base, price)[1]


def in_pounds(price: float, currency: str) -> float | None:
    return round(price / 100, 10) if currency == "GBp" else None


def shown_volume(volume: float | None) -> int | None:
    return round(volume) if volume else None


def standing_notes(history: History) -> tuple[str, ...]:
    """What any result about this listing must say."""
    notes = list(history.notes)
    if history.currency in HUNDREDTHS:
        notes.append(f"Prices are in {HUNDREDTHS[history.currency]}.")
    if history.symbol in ALSO_TICKERS and (other := well_known(history.symbol.lower())):
        notes.append(f"This is the ticker {history.symbol}. For {name_of(other)}, ask for {other}.")
    return tuple(notes)


async def quote_from(history: History) -> Quote:
    bars, day = history.bars, history.day
    price = history.price or tidy(bars.close[-1])
    previous = history.close_before(day) or history.previous_close
    change, change_percent = change_from(previous, price)
    market_open = history.market_open
    if market_open is None or history.stale:
        market_open = await is_open(history.symbol, history.zone)
    last = bars.index_on(day)
    current = history.daily and last >= 0 and bars.day(last) == day
    sma_50, sma_200 = (bars.average(length, last) if current else None for length in (50, 200))
    low, high = _year_range(history, price) if current else (None, None)
    return Quote(
        symbol=history.symbol,
        name=history.name or name_of(history.symbol),
        currency=history.currency,
        decimals=history.decimals,
        date=day,
        price=price,
        price_gbp=in_pounds(price, history.currency),
        is_close=not history.live,
        market_open=market_open,
        previous_close=previous,
        change=change,
        change_percent=change_percent,
        day_high=(current and tidy(bars.high[last])) or None,
        day_low=(current and tidy(bars.low[last])) or None,
        volume=shown_volume(bars.volume[last]) if current else None,
        sma_50=sma_50,
        sma_200=sma_200,
        percent_from_sma_50=percent_from(sma_50, price),
        percent_from_sma_200=percent_from(sma_200, price),
        high_52_weeks=high,
        low_52_weeks=low,
        next_open=history.next_open,
        splits=history.splits or (),
        plot=plot(history, max(0, bars.index_on(day - PLOTTED)), last) if current and last else None,
        sources=(history.source(),),
        notes=_timing(history, market_open) + standing_notes(history),
    )


def _year_range(history: History, price: float) -> tuple[float | None, float | None]:
    bars, year_ago = history.bars, history.day - timedelta(weeks=52)
    if bars.day(0) > year_ago + timedelta(7):
        return None, None
    first = bars.index_on(year_ago - timedelta(1)) + 1
    low = min(price, min(filter(None, bars.low[first:]), default=price))
    return tidy(low), tidy(max(price, max(bars.high[first:])))


def _timing(history: History, market_open: bool) -> tuple[str, ...]:
    if history.live:
        return (
            ()
            if history.market_open
            else (f"The session of {history.day} is not over; this may be delayed.",)
        )
    if (today(history.zone) - history.day).days > LONGEST_CLOSURE:
        state = "" if market_open else "The market is closed. "
        return (f"{state}This is the close of {history.day}; {history.provider} has nothing newer.",)
    if market_open:
        return (f"This is the close of {history.day}, not a live price.",)
    return (f"The market is closed. This is the close of {history.day}.",)

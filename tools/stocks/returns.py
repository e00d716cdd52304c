"""Prices over a period: one listing's chart, or several listings' returns side by side."""

import asyncio
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from datetime import date, timedelta
from functools import partial
from typing import ClassVar

from msgspec import Struct
from msgspec.structs import replace

from tools.errors import BadArgument, NotFound, ToolError
from tools.results import Result
from tools.stocks.bars import EARLIEST, LONGEST_CLOSURE, History, percent_change, tidy
from tools.stocks.market import Market
from tools.stocks.past import DAYS_FOR_200_SESSIONS
from tools.stocks.periods import Period, parse_period
from tools.stocks.plots import Plot, plot, thin
from tools.stocks.quotes import Priced, change_from, standing_notes
from tools.stocks.sessions import today
from tools.stocks.symbols import kind, name_of, well_known

MAX_COMPARED = 10


class PriceChart(Priced, frozen=True, kw_only=True):
    display_only: ClassVar[tuple[str, ...]] = ("decimals", "plot")

    period: str
    start_date: date
    end_date: date
    start_price: float
    end_price: float
    change: float | None
    change_percent: float | None
    highest_close: float
    lowest_close: float
    plot: Plot


class Return(Struct, frozen=True, kw_only=True):
    symbol: str
    name: str | None
    currency: str
    start_price: float
    end_price: float
    price_return_percent: float
    total_return_percent: float | None  # with dividends reinvested
    annualized_price_return_percent: float | None
    percent_points_behind_best: float


class Comparison(Result, frozen=True, kw_only=True):
    display_only: ClassVar[tuple[str, ...]] = ("days", "paths")

    period: str
    start_date: date
    end_date: date
    returns: tuple[Return, ...]
    days: tuple[date, ...]
    paths: tuple[tuple[float, ...], ...]  # each listing's price return so far, in step with days


def _since(period: Period, lead: int = 0) -> date:
    """Early enough even if the last session, which the period counts back from, was days ago."""
    return max(EARLIEST, period.start(today() - timedelta(5)) - timedelta(7 + lead))


def _window(days: Sequence[int], period: Period, subject: str) -> tuple[int, int, str, tuple[str, ...]]:
    """The positions of the base and the last session, a label, and how they differ from what was asked."""
    last = bisect_right(days, (period.last or date.max).toordinal()) - 1
    if last < 1:
        begins = f"start on {date.fromordinal(days[0])}" if days else "are missing"
        raise BadArgument(f"My prices for {subject} {begins}, so there are too few. Try another period.")
    end = date.fromordinal(days[last])
    start = period.start(end)
    first = last - period.sessions if period.sessions else bisect_right(days, start.toordinal()) - 1
    if first >= last:
        raise BadArgument(
            f"There is no session after {start} in that period for {subject}. Try a longer one."
        )
    notes = []
    if first < 0 and start != EARLIEST and days[0] - start.toordinal() > 4:
        notes.append(f"This starts on {date.fromordinal(days[0])}: I have nothing earlier for {subject}.")
    if period.calendar and start != period.start(today()):
        notes.append(
            f"There is no session yet this {period.calendar}, so this is the {period.calendar} to {end}."
        )
    elif ((period.last or today()) - end).days > LONGEST_CLOSURE:
        notes.append(f"This ends on {end}: I have nothing later for {subject}.")
    first = max(first, 0)
    label = f"{date.fromordinal(days[first])} to {end}" if notes or start == EARLIEST else period.label
    return first, last, label, tuple(notes)


async def price_chart(market: Market, symbol: str, period: Period) -> PriceChart:
    history = await market.history(symbol, _since(period, DAYS_FOR_200_SESSIONS))
    bars = history.bars
    first, last, label, notes = _window(bars.days, period, symbol)
    closes = bars.close[first : last + 1]
    start, end = tidy(closes[0]), tidy(closes[-1])
    change, change_percent = change_from(start, end)
    is_share = kind(symbol) in ("us", "foreign")
    basis = ("Adjusted for splits; dividends are not counted.",) if is_share and not history.notes else ()
    return PriceChart(
        symbol=symbol,
        name=history.name or name_of(symbol),
        currency=history.currency,
        decimals=history.decimals,
        period=label,
        start_date=bars.day(first),
        end_date=bars.day(last),
        start_price=start,
        end_price=end,
        change=change,
        change_percent=change_percent,
        highest_close=tidy(max(closes)),
        lowest_close=tidy(min(closes)),
        plot=plot(history, first, last),
        sources=(history.source(bars.day(last)),),
        notes=notes + basis + standing_notes(history),
    )


async def _histories(
    market: Market, symbols: Sequence[str], period: Period
) -> tuple[list[History], list[str]]:
    async def usable(symbol: str) -> History:
        history = await market.history(symbol, _since(period))
        _window(history.bars.days, period, symbol)
        return history

    async def fetch(typed: str) -> None:
        try:
            outcomes[typed] = await market.find(typed, usable)
        except ToolError as error:
            outcomes[typed] = error

    outcomes: dict[str, History | ToolError] = {}
    await asyncio.gather(*map(fetch, symbols))
    # "nvidia snowflake" reads like one name, until the search finds no such company.
    lists = {typed for typed, each in outcomes.items() if isinstance(each, NotFound) and _are_names(typed)}
    symbols = [name for typed in symbols for name in (typed.split() if typed in lists else [typed])]
    _check_count(symbols)
    await asyncio.gather(*(fetch(typed) for typed in symbols if typed not in outcomes))
    found = {each.symbol: each for typed in symbols if isinstance(each := outcomes[typed], History)}
    errors = {typed: error for typed in symbols if isinstance(error := outcomes[typed], ToolError)}
    if not found:
        raise next(iter(errors.values()))
    return list(found.values()), [f"{typed[:30]} is left out. {error}" for typed, error in errors.items()]


def _are_names(typed: str) -> bool:
    return all(len(word) > 5 or well_known(word) for word in typed.split())


def _check_count(symbols: Sequence[str]) -> None:
    if not 0 < len(symbols) <= MAX_COMPARED:
        raise BadArgument(f"Name up to {MAX_COMPARED} tickers to compare, such as AAPL MSFT.")


async def comparison(market: Market, symbols: Sequence[str], text: str) -> Comparison:
    _check_count(symbols)
    period = await parse_period(text, today())
    histories, failures = await _histories(market, symbols, period)
    return await asyncio.to_thread(_compared, histories, period, failures)


def _compared(histories: Sequence[History], period: Period, failures: Sequence[str]) -> Comparison:
    # Only days on which all of them traded, so that every return has the same two ends.
    days = sorted(set.intersection(*(set(history.bars.days) for history in histories)))
    subject = histories[0].symbol if len(histories) == 1 else "all of these together"
    first, last, label, notes = _window(days, period, subject)
    shown = [days[at] for at in thin(first, last)]
    places = [list(map(partial(bisect_left, history.bars.days), shown)) for history in histories]
    paths = [
        tuple(percent_change(history.bars.close[at[0]], history.bars.close[each]) for each in at)
        for history, at in zip(histories, places, strict=True)
    ]
    best, years = max(path[-1] for path in paths), (shown[-1] - shown[0]) / 365.25
    returns = tuple(
        Return(
            symbol=history.symbol,
            name=history.name or name_of(history.symbol),
            currency=history.currency,
            start_price=tidy(history.bars.close[at[0]]),
            end_price=tidy(history.bars.close[at[-1]]),
            price_return_percent=path[-1],
            total_return_percent=_total_return(history, at[0], at[-1]),
            annualized_price_return_percent=(max(0, 1 + path[-1] / 100) ** (1 / years) - 1) * 100
            if years > 1.5
            else None,
            percent_points_behind_best=best - path[-1],
        )
        for history, at, path in zip(histories, places, paths, strict=True)
    )
    start, end = date.fromordinal(shown[0]), date.fromordinal(shown[-1])
    own_notes = [f"{history.symbol}: {note}" for history in histories for note in standing_notes(history)]
    return Comparison(
        period=label,
        start_date=start,
        end_date=end,
        returns=returns,
        days=tuple(map(date.fromordinal, shown)),
        paths=tuple(paths),
        sources=tuple(
            {(each.provider, each.stale): replace(each.source(end), url=None) for each in histories}.values()
        ),
        notes=(*_basis(returns), *notes, *own_notes, *failures),
    )


def _total_return(history: History, first: int, last: int) -> float | None:
    # An index's adjusted close is its plain close, without the dividends of its members.
    adjusted = history.bars.with_dividends
    if not adjusted or min(adjusted[first], adjusted[last]) <= 0 or history.currency == "points":
        return None
    return percent_change(adjusted[first], adjusted[last])


def _basis(returns: Sequence[Return]) -> list[str]:
    notes = ["Price returns and the chart leave out dividends."]
    if any(each.total_return_percent is not None for each in returns):
        notes[0] += " Total returns reinvest them."
    currencies = sorted({each.currency.replace("GBp", "GBP") for each in returns} - {"points"})
    if len(currencies) > 1:
        notes.append(f"Each return is in its own currency ({', '.join(currencies)}), without exchange rates.")
    return notes

"""One day's prices, and the trend as of a day."""

from datetime import date, timedelta
from math import isclose

from tools.days import parse_day
from tools.errors import BadArgument, ProviderDown
from tools.results import Source
from tools.stocks.bars import LONGEST_CLOSURE, History, tidy
from tools.stocks.market import Market
from tools.stocks.polygon import Polygon
from tools.stocks.quotes import Priced, change_from, in_pounds, percent_from, shown_volume, standing_notes
from tools.stocks.sessions import NEW_YORK, is_closed, is_unfinished, last_us_session, today
from tools.stocks.symbols import kind, name_of

DAYS_FOR_200_SESSIONS = 320


class DayPrice(Priced, frozen=True, kw_only=True):
    requested_date: date
    traded: bool  # on the requested date; if not, the figures are those of the session before
    date: date
    open: float | None
    high: float | None
    low: float | None
    close: float
    close_gbp: float | None = None
    is_close: bool = True  # False while the session is still running
    volume: float | None
    pre_market: float | None = None
    after_hours: float | None = None
    previous_close: float | None = None
    change: float | None = None
    change_percent: float | None = None


class Trend(Priced, frozen=True, kw_only=True):
    date: date
    price: float
    change_percent: float | None
    sma_5: float | None
    sma_50: float | None
    sma_200: float | None
    percent_from_sma_5: float | None
    percent_from_sma_50: float | None
    percent_from_sma_200: float | None
    trend: str | None
    signals: tuple[str, ...]


async def _today_for(market: Market, symbol: str) -> date:
    return today(NEW_YORK if kind(symbol) == "us" else (await market.latest(symbol)).zone)


async def _past_day(market: Market, symbol: str, text: str) -> date:
    now = await _today_for(market, symbol)
    day = await parse_day(text, now)
    if day > now:
        raise BadArgument(f"{day} is in the future. Ask for a day up to {now}.")
    if day.year < 1900:
        raise BadArgument(f"There are no prices for {day}. Ask for a more recent day.")
    return day


async def _session_on(history: History, day: date) -> tuple[int, tuple[str, ...]]:
    """The last bar up to the day, and why it is not the day's own."""
    bars, symbol = history.bars, history.symbol
    if not history.daily or not bars.days:
        raise ProviderDown(f"{history.provider} sent no daily prices for {symbol}. Try again later.")
    if (index := bars.index_on(day)) < 0:
        start = f"{history.provider}'s prices for {symbol} start on {bars.day(0)}."
        raise BadArgument(" ".join([*history.notes, f"{start} Ask for a later day."]))
    found = bars.day(index)
    if found == day:
        running = history.live and day == history.day
        return index, ("The session is not over, so these are its figures so far.",) if running else ()
    if await is_closed(symbol, history.zone, day) and (day - found).days <= LONGEST_CLOSURE:
        return index, (_closed(day, found),)
    if index == len(bars.days) - 1:
        return index, (f"{history.provider} has no prices for {day} yet. This is its last session, {found}.",)
    cause = "" if history.zone == NEW_YORK else ": the market was closed, or the day is missing"
    return index, (
        f"{history.provider} shows no trading on {day}{cause}. This is the session before, {found}.",
    )


def _closed(day: date, before: date) -> str:
    return f"The market was closed on {day:%A} {day}. This is the session before, {before}."


def _split_note(history: History, day: date) -> tuple[str, ...]:
    later = sorted(split.date for split in history.splits or () if split.date > day)
    return (f"Prices are adjusted for later splits, the last on {later[-1]}.",) if later else ()


async def day_price(market: Market, symbol: str, text: str) -> DayPrice:
    day = await _past_day(market, symbol, text)
    if market.has_extended_hours(symbol) and (price := await _with_extended_hours(market, symbol, day)):
        return price
    history = await market.history(symbol, day - timedelta(LONGEST_CLOSURE))
    is_new = day > history.day and (today() - day).days < LONGEST_CLOSURE
    if is_new and not await is_closed(symbol, history.zone, day):
        history = await market.fresher(history)
    index, notes = await _session_on(history, day)
    bars, found = history.bars, history.bars.day(index)
    close, previous = tidy(bars.close[index]), history.close_before(found)
    change, change_percent = change_from(previous, close)
    return DayPrice(
        symbol=symbol,
        name=history.name or name_of(symbol),
        currency=history.currency,
        decimals=history.decimals,
        requested_date=day,
        traded=found == day,
        date=found,
        open=tidy(bars.open[index]) or None,
        high=tidy(bars.high[index]) or None,
        low=tidy(bars.low[index]) or None,
        close=close,
        close_gbp=in_pounds(close, history.currency),
        is_close=not (history.live and found == history.day),
        volume=shown_volume(bars.volume[index]),
        previous_close=previous,
        change=change,
        change_percent=change_percent,
        sources=(history.source(found),),
        notes=notes + _split_note(history, found) + standing_notes(history),
    )


async def _with_extended_hours(market: Market, symbol: str, day: date) -> DayPrice | None:
    found = await last_us_session(symbol, day)
    if is_unfinished(NEW_YORK, found) or not (session := await market.session(symbol, found)):
        return None
    return DayPrice(
        symbol=symbol,
        name=name_of(symbol),
        currency="USD",
        requested_date=day,
        traded=found == day,
        date=found,
        open=session.open or None,
        high=session.high or None,
        low=session.low or None,
        close=session.close,
        volume=shown_volume(session.volume),
        pre_market=session.pre_market or None,
        after_hours=session.after_hours or None,
        sources=(Source(provider=Polygon.name, as_of=found, period="end of day, adjusted for splits"),),
        notes=() if found == day else (_closed(day, found),),
    )


async def trend(market: Market, symbol: str, text: str | None) -> Trend:
    day = await _past_day(market, symbol, text) if text else None
    history = await market.history(symbol, (day or today()) - timedelta(DAYS_FOR_200_SESSIONS))
    index, notes = await _session_on(history, day or history.day)
    bars, found = history.bars, history.bars.day(index)
    price = tidy(bars.close[index])
    averages = {length: bars.average(length, index) for length in (5, 50, 200)}
    if missing := [f"{length}-day" for length, average in averages.items() if average is None]:
        notes += (
            f"{history.provider} has {index + 1} sessions: too few for a {' or '.join(missing)} average.",
        )
    return Trend(
        symbol=symbol,
        name=history.name or name_of(symbol),
        currency=history.currency,
        decimals=history.decimals,
        date=found,
        price=price,
        change_percent=percent_from(history.close_before(found), price),
        sma_5=averages[5],
        sma_50=averages[50],
        sma_200=averages[200],
        percent_from_sma_5=percent_from(averages[5], price),
        percent_from_sma_50=percent_from(averages[50], price),
        percent_from_sma_200=percent_from(averages[200], price),
        trend=_direction(price, averages[50], averages[200]),
        signals=_signals(price, averages),
        sources=(history.source(found),),
        notes=notes + _split_note(history, found) + standing_notes(history),
    )


def _side(value: float, base: float) -> int:
    return 0 if isclose(value, base, rel_tol=1e-6) else 1 if value > base else -1


def _direction(price: float, sma_50: float | None, sma_200: float | None) -> str | None:
    if not sma_50 or not sma_200:
        return None
    sides = _side(price, sma_50) + _side(sma_50, sma_200)
    return {2: "uptrend", -2: "downtrend"}.get(sides, "mixed")


def _signals(price: float, averages: dict[int, float | None]) -> tuple[str, ...]:
    pairs = (
        ("Short term", "the price", price, 5),
        ("Medium term", "the price", price, 50),
        ("Long term", "the 50-day average", averages[50], 200),
    )
    readings = {1: ("rising", "above"), 0: ("flat", "at"), -1: ("falling", "below")}
    signals = []
    for term, subject, value, length in pairs:
        if value and (average := averages[length]):
            verdict, side = readings[_side(value, average)]
            signals.append(f"{term} {verdict}: {subject} is {side} the {length}-day average.")
    return tuple(signals)

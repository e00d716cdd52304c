"""The points of a price chart."""

from datetime import date
from itertools import accumulate, pairwise
from statistics import fmean

from msgspec import Struct

from tools.stocks.bars import History

MAX_POINTS = 500


class Plot(Struct, frozen=True):
    days: tuple[date, ...]
    closes: tuple[float, ...]
    volume: tuple[float, ...]  # a daily mean where a point stands for several days
    averages: dict[int, tuple[float | None, ...]]  # by length in sessions


def thin(first: int, last: int) -> list[int]:
    """Evenly spaced positions, with both ends."""
    if last - first < MAX_POINTS:
        return list(range(first, last + 1))
    return [first + (last - first) * step // (MAX_POINTS - 1) for step in range(MAX_POINTS)]


def plot(history: History, first: int, last: int) -> Plot:
    bars, points = history.bars, thin(first, last)
    totals = [0.0, *accumulate(bars.close[: last + 1])]
    averages = {
        length: tuple(
            [
                (totals[at + 1] - totals[at + 1 - length]) / length if at + 1 >= length else None
                for at in points
            ]
        )
        for length in (50, 200)
        if history.daily and last >= length
    }
    volume = bars.volume[first : last + 1]
    if len(volume) > len(points):
        volume = [fmean(bars.volume[low + 1 : high + 1]) for low, high in pairwise([first - 1, *points])]
    return Plot(
        days=tuple(map(date.fromordinal, map(bars.days.__getitem__, points))),
        closes=tuple(map(bars.close.__getitem__, points)),
        volume=tuple(volume) if any(volume) else (),
        averages=averages,
    )

"""Labels for a chart's axes, the same in a picture and in the terminal."""

import math
from collections.abc import Sequence
from datetime import date
from operator import attrgetter


def value_label(value: float, unit: str, decimals: int | None = None) -> str:
    if decimals is None:
        # Exchange rates and penny stocks need more than cents.
        small = unit != "%" and 0 < abs(value) < 10 and round(value, 2) != round(value, 8)
        decimals = max(4, 3 - math.floor(math.log10(abs(value)))) if small else 2
    if unit == "%":
        return f"{value:{'+' if value else ''},.{decimals}f}%"
    return f"{value:,.{decimals}f}"


def date_ticks(days: Sequence[date], most: int) -> dict[int, str]:
    """Labels by index, on the first trading days of years or months where the range holds enough."""
    for period, layout in ((attrgetter("year"), "%Y"), (attrgetter("month"), "%b ’%y")):
        starts = [index for index in range(1, len(days)) if period(days[index]) != period(days[index - 1])]
        if len(starts) >= 3:
            return {index: f"{days[index]:{layout}}" for index in starts[:: math.ceil(len(starts) / most)]}
    step = math.ceil(len(days) / most) or 1
    return {index: f"{days[index]:%b} {days[index].day}" for index in range(len(days) - 1, -1, -step)}

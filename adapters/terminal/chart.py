"""A Chart in braille dots, two across and four down in each character."""

from itertools import pairwise

from rich.text import Text

from adapters.axes import date_ticks, value_label
from adapters.messages import Chart, Series

ROWS, MAX_WIDTH = 10, 96
DOTS = ((0x01, 0x02, 0x04, 0x40), (0x08, 0x10, 0x20, 0x80))
COLOURS = ("cyan", "yellow", "magenta", "green", "red", "blue", "white", "bright_black")
MARKS = "*o+x#@=~"  # tell lines apart where there is no colour

Cells = dict[tuple[int, int], int]


def text_chart(chart: Chart, width: int, colour: bool) -> list[Text]:
    series = [
        one
        for one in chart.lines + (chart.overlays if colour else ())
        if any(value is not None for value in one.values)
    ]
    values = [value for one in series for value in one.values if value is not None]
    if not values:
        return []
    low, high = min(values), max(values)
    labels = {0: high, ROWS - 1: low} if high > low else {ROWS - 1: low}
    margin = max(len(value_label(value, chart.unit)) for value in labels.values())
    columns = max(10, min(width, MAX_WIDTH) - margin - 3)
    marked = not colour and len(series) > 1

    grid = [[(" ", "")] * columns for _ in range(ROWS)]
    for index, one in reversed(list(enumerate(series))):
        for (row, column), dots in _trace(one, columns, low, high).items():
            glyph = MARKS[index % len(MARKS)] if marked else chr(0x2800 + dots)
            grid[row][column] = (glyph, COLOURS[index % len(COLOURS)])
    lines = []
    for row, cells in enumerate(grid):
        axis = f"{value_label(labels[row], chart.unit)} ┤" if row in labels else "│"
        lines.append(Text.assemble((axis.rjust(margin + 2), "dim"), *cells))
    lines.append(Text(" " * (margin + 2) + _dates(chart, columns), "dim"))
    legend = (
        (f"{MARKS[index % len(MARKS)] if marked else '─'} {one.label}  ", COLOURS[index % len(COLOURS)])
        for index, one in enumerate(series)
    )
    return [*lines, Text.assemble(" " * (margin + 2), *legend, (chart.unit, "dim"))]


def _trace(series: Series, columns: int, low: float, high: float) -> Cells:
    across = (columns * 2 - 1) / max(len(series.values) - 1, 1)
    points = [
        (index * across, (ROWS * 4 - 1) * ((high - value) / (high - low) if high > low else 1))
        for index, value in enumerate(series.values)
        if value is not None
    ]
    cells: Cells = {}
    for (x0, y0), (x1, y1) in pairwise([points[0], *points]):
        steps = int(max(x1 - x0, abs(y1 - y0))) + 1
        for step in range(1, steps + 1):
            x, y = round(x0 + (x1 - x0) * step / steps), round(y0 + (y1 - y0) * step / steps)
            cells[y // 4, x // 2] = cells.get((y // 4, x // 2), 0) | DOTS[x % 2][y % 4]
    return cells


def _dates(chart: Chart, columns: int) -> str:
    line = ""
    for index, label in sorted(date_ticks(chart.days, most=max(1, columns // 13)).items()):
        start = min(index * (columns - 1) // max(len(chart.days) - 1, 1), columns - len(label))
        if not line or start > len(line):
            line = line.ljust(start) + label
    return line

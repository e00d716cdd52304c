"""A Chart as a PNG, with type large enough for a phone."""

import asyncio
import io
import math
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import TYPE_CHECKING

from adapters.axes import date_ticks, value_label
from adapters.messages import Chart, Series

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Told apart with any common colour blindness.
LINE_COLOURS = ("#0b62c4", "#e07b00", "#00926b", "#c2408f", "#4a4a4a", "#56b4e9", "#8c564b", "#7a52cc")
OVERLAY_COLOURS = ("#e07b00", "#7a52cc", "#00926b")
INK, MUTED, GRID, BARS = "#1b1f24", "#57606a", "#e6e9ed", "#b4bfcc"
LEFT, RIGHT, BOTTOM = 0.03, 0.875, 0.085
LEGEND_CHARS, LEGEND_ROW = 62, 0.06

# matplotlib is not thread-safe.
_painter = ThreadPoolExecutor(1, "picture")


async def draw(chart: Chart) -> bytes:
    return await asyncio.get_running_loop().run_in_executor(_painter, _png, chart)


@lru_cache(16)
def _png(chart: Chart) -> bytes:
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure
    from PIL import Image

    warnings.filterwarnings("ignore", "Glyph .* missing from font")
    figure = Figure(figsize=(7.5, 4.5), dpi=160)
    top = 0.86 - LEGEND_ROW * math.ceil(len(chart.lines + chart.overlays) / _legend_columns(chart))
    axes = figure.add_axes((LEFT, BOTTOM, RIGHT - LEFT, top - BOTTOM))
    title = chart.title if len(chart.title) <= 60 else chart.title[:59] + "…"
    size = min(17, 700 / max(len(title), 1))
    figure.text(LEFT, 0.925, title, size=size, weight="bold", color=INK, parse_math=False)
    figure.text(LEFT, 0.865, _subtitle(chart), size=11.5, color=MUTED, parse_math=False)
    _plot(axes, chart)
    _scale(axes, chart)

    canvas = FigureCanvasAgg(figure)
    png = io.BytesIO()
    pixels, shape = canvas.print_to_buffer()  # type: ignore[no-untyped-call]
    Image.frombytes("RGBA", shape, pixels).convert("RGB").save(png, "PNG", compress_level=1)
    figure.clear()
    return png.getvalue()


def _subtitle(chart: Chart) -> str:
    span = f"{chart.days[0]} to {chart.days[-1]}" if chart.days else "No data"
    return " · ".join(filter(None, (span, "" if chart.unit == "%" else chart.unit)))


def _legend_label(series: Series, unit: str) -> str:
    last = series.values[-1] if series.values else None
    return series.label[:24] + ("" if last is None else f" {value_label(last, unit)}")


def _legend_columns(chart: Chart) -> int:
    widest = max((len(_legend_label(one, chart.unit)) for one in chart.lines + chart.overlays), default=0)
    return max(1, LEGEND_CHARS // (widest + 4))


def _plot(axes: "Axes", chart: Chart) -> None:
    drawn, labels = [], []
    for group, colours, width, layer in (
        (chart.lines, LINE_COLOURS, 2.0, 4),
        (chart.overlays, OVERLAY_COLOURS, 1.2, 3),
    ):
        for index, series in enumerate(group):
            # A day that one market was closed is bridged, not left as a gap.
            known = {day: value for day, value in enumerate(series.values) if value is not None}
            if known:
                drawn += axes.plot(
                    list(known),
                    list(known.values()),
                    color=colours[index % len(colours)],
                    linewidth=width if len(known) < 500 else width * 0.7,
                    zorder=layer,
                    marker="o" if group is chart.lines else "",
                    markersize=5,
                    markevery=1 if len(known) <= 10 else [-1],
                )
                labels.append(_legend_label(series, chart.unit))
    if drawn:
        legend = axes.legend(
            drawn,
            labels,
            loc="lower left",
            bbox_to_anchor=(0, 1),
            ncols=_legend_columns(chart),
            fontsize=12,
            labelcolor=INK,
            frameon=False,
            borderpad=0,
            borderaxespad=0.2,
            handlelength=1.1,
            handletextpad=0.4,
            columnspacing=1.2,
            labelspacing=0.3,
            markerscale=0,
        )
        for text in legend.get_texts():
            text.set_parse_math(False)


def _scale(axes: "Axes", chart: Chart) -> None:
    """Grid, labels and volume, as plain text and lines: ticks and further axes are slow to draw."""
    from matplotlib.ticker import MaxNLocator

    axes.set_axis_off()
    low, high = axes.get_ylim()
    floor = low - (high - low) * 0.24 if any(chart.volume) else low
    last = max(len(chart.days) - 1, 1)
    margin = max(0.012 * last, min(0.4, 0.04 * last))
    left, right = -margin, last + margin
    axes.set(xlim=(left, right), ylim=(floor, high))

    marks = list(MaxNLocator(7, steps=[1, 2, 5, 10]).tick_values(low, high))
    decimals = max(0, -math.floor(math.log10(marks[1] - marks[0]) + 1e-6))
    marks = [round(mark, decimals) + 0.0 for mark in marks if low <= mark <= high]
    colours = [MUTED if chart.unit == "%" and not mark else GRID for mark in marks]
    axes.hlines([*marks, floor], left, right, [*colours, BARS], linewidth=0.9, zorder=1, clip_on=False)
    labels = [value_label(mark, chart.unit, decimals) for mark in marks]
    size = min(12, 84 / max(map(len, labels)))
    for mark, label in zip(marks, labels, strict=True):
        axes.text(right + 0.012 * last, mark, label, size=size, color=MUTED, va="center")

    ticks = date_ticks(chart.days, most=6)
    axes.vlines(list(ticks), floor, high, GRID, linewidth=0.9, zorder=0)
    below = floor - (high - floor) * 0.025
    for index, label in ticks.items():
        align = "left" if index - left < 0.04 * last else "center"
        axes.text(index, below, label, size=11.5, color=MUTED, ha=align, va="top")

    if any(chart.volume):
        scale = (low - floor) * 0.95 / max(chart.volume)
        tops = [floor + volume * scale for volume in chart.volume]
        axes.vlines(range(len(tops)), floor, tops, BARS, linewidth=min(22, max(0.6, 330 / last)), zorder=2)
        axes.text(right + 0.012 * last, (floor + low) / 2, "Volume", size=11, color=MUTED, va="top")

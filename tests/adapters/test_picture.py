import io
from datetime import date, timedelta

import pytest
from PIL import Image

from adapters.axes import date_ticks, value_label
from adapters.messages import Chart, Series
from adapters.picture import LINE_COLOURS, draw

DAYS = tuple(day for n in range(365) if (day := date(2025, 1, 1) + timedelta(n)).weekday() < 5)


async def picture(*lines, title="Example", **more):
    days = DAYS[: len(lines[0].values)]
    return Image.open(io.BytesIO(await draw(Chart(title=title, unit="USD", days=days, lines=lines, **more))))


def columns_in(image, colour):
    wanted = tuple(bytes.fromhex(colour[1:]))
    pixels = image.load()
    return [x for x in range(0, image.width, 4) if any(pixels[x, y] == wanted for y in range(150, 660))]


async def test_each_line_crosses_the_picture_without_gaps():
    image = await picture(Series("A", (1, 2, None, 4, 5, 6)), Series("B", (9, 8, 9, 8, 9, 8)))
    for colour in LINE_COLOURS[:2]:
        columns = columns_in(image, colour)
        assert columns == list(range(columns[0], columns[-1] + 1, 4))
        assert columns[-1] - columns[0] > image.width * 0.75


async def test_dollar_signs_are_not_read_as_formulas():
    image = await picture(Series(r"$\nonsense{$", (1, 2)), title=r"$\frac{$ 東京")
    assert (image.format, image.size) == ("PNG", (1200, 720))


@pytest.mark.parametrize("values", [(5.0,), (5.0, 5.0, 5.0), (0.00001234, 0.00001301)])
async def test_one_day_a_flat_line_and_tiny_prices_are_drawn(values):
    image = await picture(Series("A", values), overlays=(Series("200-day", (None,) * len(values)),))
    assert columns_in(image, LINE_COLOURS[0])


def test_months_are_marked_on_their_first_trading_day():
    ticks = {DAYS[index]: label for index, label in date_ticks(DAYS, most=6).items()}
    assert len(ticks) == 6
    assert ticks[date(2025, 2, 3)] == "Feb ’25"


def test_small_values_keep_their_digits():
    assert [value_label(value, "USD") for value in (1.0845, 0.00001234, 1269.7)] == [
        "1.0845",
        "0.00001234",
        "1,269.70",
    ]

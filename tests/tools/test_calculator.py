import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.cards import render
from tools.calculator import calculate
from tools.errors import BadArgument


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("0.1+0.2", 0.3),
        ("2^10 = ?", 1024),
        ("-2^2", -4),
        ("$1,234.50 × 2", 2469),
        ("$1.5B / 3 million", 500),
        ("15% of 200", 30),
        ("1000 * (1 + 5%)^2", 1102.5),
        ("5% + 3%", 0.08),
        ("-10 % 3", 2),
        ("3 x 4", 12),
        ("round(1,234.565,2)", 1234.57),
        ("max(100,200)", 200),
        ("min(1,200, 3,400)", 1200),
        ("SQRT(16) + abs(-1) + log(8, 2) + log10(100)", 10),
        ("12345678901234567 + 1", 12345678901234568),
    ],
)
async def test_arithmetic_is_exact(expression, value):
    assert (await calculate(expression)).value == value


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("1/0", "zero"),
        ("9^9^9^9", "out of range"),
        ("1e999", "out of range"),
        ("sqrt(-1)", "no real answer"),
        ("ln(0)", "no real answer"),
        ("200 + 10%", "ambiguous"),
        ("max(1,200,300)", "commas"),
        ("1,5 + 2", "can't read"),
        ("'a' * 9", "can't read"),
        ("sqrt", "can't read"),
        ("pi.real", "can't read"),
        ("", "can't read"),
        ("-" * 999 + "1", "can't read"),
        ("1+" * 600, "up to 1,000"),
    ],
    ids=lambda text: text[:16],
)
async def test_what_has_no_sure_answer_is_refused_with_the_reason(expression, message):
    with pytest.raises(BadArgument, match=message):
        await calculate(expression)


async def test_the_card_shows_the_sum_and_its_value():
    card = render(await calculate("1.5M / 8 + 0.25"), False)
    assert (card.title, card.headline) == ("1.5M / 8 + 0.25", "= 187,500.25")


PIECES = [*"09+-*/^%(),eB", "1e300", ".5", "//", "round(", "log(", "max(", "exp("]


@given(st.lists(st.sampled_from(PIECES), max_size=9).map("".join))
async def test_any_expression_gives_a_finite_number_or_a_message(expression):
    try:
        result = await calculate(expression)
    except BadArgument:
        return
    assert math.isfinite(result.value)

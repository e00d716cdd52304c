from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tools.errors import BadArgument
from tools.weather.arguments import place_when_units
from tools.weather.periods import parse_period

WEDNESDAY = date(2025, 6, 11)


@pytest.mark.parametrize(
    ("text", "place", "when", "units"),
    [
        ("", None, None, None),
        ("Tokyo tomorrow in celsius", "Tokyo", "tomorrow", "celsius"),
        ("Boston 5 days F", "Boston", "5 days", "fahrenheit"),
        ("in Boston °C this weekend?", "Boston", "this weekend", "celsius"),
        ("Paris, TX for the next 3 days", "Paris, TX", "next 3 days", None),
        ("7-day forecast for Oslo", "Oslo", "7-day forecast", None),
        ("Rome from 2024-01-01 to 2024-01-09", "Rome", "2024-01-01 to 2024-01-09", None),
        ("Rome 2024-01-01..2024-01-09", "Rome", "2024-01-01 to 2024-01-09", None),
        ("Trinidad and Tobago today", "Trinidad and Tobago", "today", None),
        ("Washington D C", "Washington D C", None, None),
        ("El Centro, Imperial", "El Centro, Imperial", None, None),
        ("in fahrenheit", None, None, "fahrenheit"),
        ("now", None, "now", None),
    ],
)
def test_a_command_is_split_into_place_time_and_units(text, place, when, units):
    arguments = place_when_units(text)
    assert [arguments.get(name) for name in ("place", "when", "units")] == [place, when, units]


@pytest.mark.parametrize(
    ("when", "first", "last"),
    [
        ("this weekend", "06-14", "06-15"),
        ("last weekend", "06-07", "06-08"),
        ("Week", "06-11", "06-17"),
        ("10 days", "06-11", "06-17"),
        ("next week", "06-16", "06-18"),
        ("last week", "06-04", "06-10"),
        ("monday", "06-16", "06-16"),
        ("June 1", "06-01", "06-01"),
        ("friday to monday", "06-13", "06-16"),
        ("February 2025", "02-01", "02-28"),
        ("last month", "05-01", "05-31"),
    ],
)
async def test_a_period_is_read_as_typed(when, first, last):
    period = await parse_period(when, WEDNESDAY)
    assert (str(period.first), str(period.last)) == (f"2025-{first}", f"2025-{last}")


@pytest.mark.parametrize(
    ("when", "message"),
    [
        ("July 4", "Forecasts reach 2025-06-18"),
        ("1900-01-01", "start on 1940"),
        ("2020-01-01 to 2024-01-01", "up to 366 days"),
        ("tomorrow to yesterday", "before it starts"),
        ("03/04/2025", "ambiguous"),
    ],
)
async def test_a_period_that_cannot_be_given_says_why(when, message):
    with pytest.raises(BadArgument, match=message):
        await parse_period(when, WEDNESDAY)


WORDS = ["last", "next", "0", "3", "99999", "days", "weeks", "ago", "to", "weekend", "friday", "dec", "9999"]


@given(st.lists(st.sampled_from(WORDS), max_size=4).map(" ".join))
async def test_any_words_give_a_bounded_period_or_a_message(when):
    try:
        period = await parse_period(when, WEDNESDAY)
    except BadArgument:
        return
    assert 0 <= (period.last - period.first).days < 366
    assert (period.last - WEDNESDAY).days <= 7

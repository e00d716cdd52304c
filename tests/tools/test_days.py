from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tools.days import parse_day, split_day
from tools.errors import BadArgument

WEDNESDAY = date(2025, 6, 11)


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("2023-06-16", "2023-06-16"),
        ("2023-06-16T00:00:00Z", "2023-06-16"),
        (" Yesterday? ", "2025-06-10"),
        ("tomorrow night", "2025-06-12"),
        ("the day after tomorrow", "2025-06-13"),
        ("three days ago", "2025-06-08"),
        ("2 weeks ago", "2025-05-28"),
        ("in 3 days", "2025-06-14"),
        ("a year ago", "2024-06-11"),
        ("on Friday", "2025-06-06"),
        ("wednesday", "2025-06-11"),
        ("last Wednesday", "2025-06-04"),
        ("next Friday", "2025-06-13"),
        ("Aug 24, 2022", "2022-08-24"),
        ("24th of August 2022", "2022-08-24"),
        ("Aug 24 ’22", "2022-08-24"),
        ("24-Aug-22", "2022-08-24"),
        ("Aug 24", "2024-08-24"),
        ("June 11", "2025-06-11"),
        ("13/04/2025", "2025-04-13"),
        ("4/13/25", "2025-04-13"),
        ("04/04/2025", "2025-04-04"),
    ],
)
async def test_a_day_is_read_as_typed(text, day):
    assert str(await parse_day(text, WEDNESDAY)) == day


@pytest.mark.parametrize(("text", "day"), [("monday", "2025-06-16"), ("Jan 3", "2026-01-03")])
async def test_a_forecast_looks_ahead(text, day):
    assert str(await parse_day(text, WEDNESDAY, "future")) == day


async def test_an_ambiguous_date_names_both_readings():
    with pytest.raises(BadArgument, match=r"ambiguous.*March 4, 2025.*April 3, 2025"):
        await parse_day("03/04/2025", WEDNESDAY)


@pytest.mark.parametrize(
    "text",
    ["", "March", "March 2024", "2024", "last month", "5 days", "2025-02-30", "Feb 30", "13/13/2025", "soon"],
)
async def test_what_is_not_one_day_is_refused(text):
    with pytest.raises(BadArgument, match="as one day"):
        await parse_day(text, WEDNESDAY)


@pytest.mark.parametrize(
    ("text", "subject", "day"),
    [
        ("AAPL 3 days ago", "AAPL", "3 days ago"),
        ("bank of america on Aug 24, 2022", "bank of america", "Aug 24, 2022"),
        ("Paris, TX  tomorrow?", "Paris, TX", "tomorrow"),
        ("AAPL 03/04/2025", "AAPL", "03/04/2025"),
        ("MAR 2023-06-16", "MAR", "2023-06-16"),
        ("S&P 500 last friday", "S&P 500", "last friday"),
        ("Cape May May 5", "Cape May", "May 5"),
        ("tomorrow in Paris", "Paris", "tomorrow"),
        ("tomorrow", "", "tomorrow"),
    ],
)
def test_day_words_are_split_from_the_subject(text, subject, day):
    assert split_day(text) == (subject, day)


@pytest.mark.parametrize(
    "text", ["Sun Valley", "Rising Sun", "March, UK", "MAR", "SAT", "NOW", "10001", "Friday Harbor", "7203.T"]
)
def test_names_that_look_like_days_stay_subjects(text):
    assert split_day(text) == (text, None)


@given(st.dates(date(1950, 1, 1), date(2030, 1, 1)), st.sampled_from(["%Y-%m-%d", "%b %d, %Y", "%d %B %Y"]))
async def test_a_written_date_survives_splitting_and_reading(day, layout):
    subject, words = split_day(f"Dow 30 on {day:{layout}}")
    assert (subject, await parse_day(words, WEDNESDAY)) == ("Dow 30", day)

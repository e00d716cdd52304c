from contextlib import suppress
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.watch.rules import BriefRule
from bot.watch.schedule import next_run, parse_brief
from bot.watch.words import Filings, Level, Move, parse_alert
from tools.errors import BadArgument

ALERTS = {
    "NVDA above 200": ("NVDA", Level("above", 200, None)),
    "nvda>$200?": ("nvda", Level("above", 200, "$")),
    "Bank of America below 1,250.50": ("Bank of America", Level("below", 1250.5, None)),
    "Under Armour under 5": ("Under Armour", Level("below", 5, None)),
    "BARC.L under 300p": ("BARC.L", Level("below", 300, "p")),
    "S&P 500 drops below 6,000": ("S&P 500", Level("below", 6000, None)),
    "me when bitcoin hits 100k": ("bitcoin", Level(None, 100_000, None)),
    "NVDA falls to 180": ("NVDA", Level("below", 180, None)),
    "NVDA 250.5": ("NVDA", Level(None, 250.5, None)),
    "US above 3": ("US", Level("above", 3, None)),
    "NVDA 5%": ("NVDA", Move("moves", 5)),
    "nasdaq 100 moves 2.5 %": ("nasdaq 100", Move("moves", 2.5)),
    "NVDA DOWN 5%": ("NVDA", Move("down", 5)),
    "NVDA -5%": ("NVDA", Move("down", 5)),
    "NVDA drops more than 5% in a day": ("NVDA", Move("down", 5)),
    "AAPL any": ("AAPL", Filings()),
    "AAPL filings": ("AAPL", Filings()),
    "AAPL any form": ("AAPL", Filings()),
    "Home Depot insider buys": ("Home Depot", Filings(trades=("purchase",))),
    "AAPL insiders": ("AAPL", Filings(trades=("purchase", "sale"))),
}


@pytest.mark.parametrize("text", ALERTS)
def test_alerts_are_read_as_people_type_them(text):
    assert parse_alert(text) == ALERTS[text]


@pytest.mark.parametrize(
    ("text", "types"),
    [
        ("AAPL 8‑K", ("8-K",)),
        ("AAPL files a 10k", ("10-K",)),
        ("AAPL form 4", ("4",)),
        ("AAPL 10-K, 10-Q", ("10-K", "10-Q")),
    ],
)
def test_forms_are_not_taken_for_prices(text, types):
    subject, condition = parse_alert(text)
    assert (subject, condition.form.types) == ("AAPL", types)


@pytest.mark.parametrize(
    "text",
    [
        "NVDA",
        "above 200",
        "nasdaq 100",
        "NVDA down 5",
        "NVDA drops 5",
        "NVDA above 0",
        "NVDA above -5",
        "NVDA above 3,5",
        "AAPL 144",
        "NVDA above 200 or below 100",
        "NVDA above 1 250",
    ],
)
def test_an_unclear_alert_is_questioned(text):
    with pytest.raises(BadArgument):
        parse_alert(text)


@given(st.integers(1, 10**9), st.sampled_from(["{:.2f}", "{:,.2f}", "${:,.2f}"]))
def test_a_threshold_is_read_exactly(cents, spelling):
    assert parse_alert(f"NVDA below {spelling.format(cents / 100)}")[1].value == cents / 100


@given(
    st.lists(st.sampled_from([*"$%<>,.-+k5 ", "NVDA ", "above ", "8-K", "or ", "files ", "²", "when "])).map(
        "".join
    )
)
def test_no_text_breaks_the_alert_parser(text):
    with suppress(BadArgument):
        assert parse_alert(text)[0] is not None


BRIEFS = {
    "weekdays 08:30": ("Weekdays at 08:30", "Asia/Tokyo", None),
    "daily 8am": ("Daily at 08:00", "Asia/Tokyo", None),
    "mon,wed 17:00 Europe/London": ("Mon, Wed at 17:00", "Europe/London", None),
    "Every weekday at 8:30.": ("Weekdays at 08:30", "Asia/Tokyo", None),
    "5:15 p.m. on Fridays, London time": ("Fri at 17:15", "Europe/London", None),
    "mon-fri 12am PT": ("Weekdays at 00:00", "America/Los_Angeles", None),
    "sat and sun noon new york": ("Weekends at 12:00", "America/New_York", None),
    "daily 9 UTC “How is $AAPL?”": ("Daily at 09:00", "UTC", "How is $AAPL?"),
    "daily 9:00 London weather today?": ("Daily at 09:00", "Asia/Tokyo", "London weather today?"),
}


@pytest.mark.parametrize("text", BRIEFS)
async def test_schedules_are_read_as_people_type_them(text):
    rule, _ = await parse_brief(text, "Asia/Tokyo")
    assert (rule.when, rule.zone, rule.question) == BRIEFS[text]


@pytest.mark.parametrize(
    "text",
    [
        "weekdays",
        "08:30",
        "daily 25:00",
        "daily 13pm",
        "daily 8:3",
        "daily 8am and 5pm",
        "daily 8:30 Europe/Lundon",
    ],
)
async def test_an_unclear_schedule_is_questioned(text):
    with pytest.raises(BadArgument):
        await parse_brief(text, None)


@pytest.mark.parametrize(("cron", "start"), [("30 2 * * *", (2027, 3, 13)), ("30 1 * * *", (2027, 11, 6))])
def test_an_hour_that_is_skipped_or_repeated_still_has_one_brief(cron, start):
    rule, start = BriefRule(cron, "", "America/New_York", None), datetime(*start, tzinfo=UTC).timestamp()
    runs = {next_run(rule, start + quarter * 900).timestamp() for quarter in range(4 * 48)}
    assert len(runs) == 3

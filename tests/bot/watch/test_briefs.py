from datetime import UTC, date, datetime, timedelta
from types import SimpleNamespace

import pytest

from tests.bots import NO_MODEL
from tests.world.model import says


@pytest.fixture
def clock(monkeypatch):
    """Moves the clock that briefs go by."""

    def set_to(moment):
        stopped = SimpleNamespace(time=moment.timestamp)
        for module in ("briefs", "desk"):
            monkeypatch.setattr(f"bot.watch.{module}.time", stopped)

    return set_to


@pytest.mark.parametrize("interface", ["slack", "discord", "terminal"])
async def test_a_brief_has_moves_filings_and_weather(enter, world, clock, interface, database_url):
    world.yahoo.set_price("AAPL", 102, previous_close=100)
    room = await enter(interface, DATABASE_URL=database_url)
    clock(datetime(2040, 1, 2, 7, tzinfo=UTC))
    for text in ("/watchlist add AAPL VTI", "/bellwether set home Boston", "/bellwether set timezone London"):
        await room.ask(text)
    seen = await room.ask("/brief every weekday at 8:30")
    assert "Weekdays at 08:30 Europe/London" in seen and "Mon 2040-01-02 08:30 GMT" in seen
    world.sec.file("AAPL", "8-K", "5.07")
    clock(datetime(2040, 1, 2, 8, 30, tzinfo=UTC))
    seen = await room.news()
    assert all(words in seen for words in ("+2.00%", "Shareholder vote", "Boston, Massachusetts")), seen
    clock(datetime(2040, 1, 3, 8, 30, tzinfo=UTC))
    assert "None since the last brief" in await room.news()


@pytest.mark.parametrize("saturday", [date(2040, 3, 10), date(2040, 11, 3)])
async def test_it_comes_once_a_day_at_local_time_across_a_clock_change(enter, clock, saturday):
    room, start = await enter(), datetime(saturday.year, saturday.month, saturday.day, tzinfo=UTC)
    clock(start)
    assert "no time zone, so this is America/New_York" in await room.ask("/brief daily 08:30")
    seen = ""
    for day in range(3):
        for hour in (11.5, 12.5, 13.5, 14.5):
            clock(start + timedelta(day, hours=hour))
            seen += await room.news()
    assert seen.count("Brief for") == seen.count(" 08:30 E") == 3
    assert "EST" in seen and "EDT" in seen


async def test_after_downtime_there_is_one_late_brief(enter, clock):
    room = await enter()
    clock(datetime(2040, 1, 2, tzinfo=UTC))
    await room.ask("/brief daily 8am UTC")
    clock(datetime(2040, 1, 9, 12, tzinfo=UTC))
    seen = await room.news() + await room.news()
    assert seen.count("Brief for") == 1 and "late" in seen


async def test_on_a_holiday_old_moves_are_not_passed_off_as_todays(enter, world, clock, monkeypatch):
    world.yahoo.set_price("AAPL", 102, previous_close=100, market_open=False)
    room = await enter()
    await room.ask("/watchlist add AAPL")
    await room.ask("/brief daily 08:30")
    monkeypatch.setattr("bot.watch.watchlist.today", lambda: date(2040, 7, 4))
    clock(datetime(2040, 7, 4, 12, 30, tzinfo=UTC))
    seen = await room.news()
    assert "closed today for a holiday" in seen and "not today's" in seen and "session of" in seen


async def test_a_saved_question_is_charged_to_its_owner_and_changes_nothing(enter, world, clock):
    room = await enter("slack")
    assert "can't run a command" in await room.ask("/brief daily 8am /alert remove 1")
    await room.ask("/brief daily 8am help")
    world.model.will(says("Quiet today, <!channel>."))
    clock(datetime(2040, 1, 2, 13, tzinfo=UTC))
    assert "Quiet today" in await room.news()
    offered = {tool["function"]["name"] for tool in world.model.bodies[0]["tools"]}
    assert "get_price" in offered and not offered & {"alerts", "briefs", "watchlist"}
    assert await room.rows("SELECT user_id FROM usage") == [(room.chat.sent.user,)]
    assert not world.slack.pings


async def test_a_saved_question_is_refused_without_a_model(enter):
    assert "OPENAI_API_KEY" in await (await enter(**NO_MODEL)).ask("/brief daily 8am how is Apple?")


async def test_a_watchlist_takes_a_pasted_list_and_sorts_by_the_days_move(enter, world, database_url):
    for symbol, price in (("AAPL", 99), ("MSFT", 105), ("BRK-B", 101)):
        world.yahoo.set_price(symbol, price, previous_close=100)
    room = await enter("slack", DATABASE_URL=database_url)
    assert "Not added: ZZQ" in await room.ask("/watchlist add $aapl; Microsoft\nbrk.b, ZZQ AAPL")
    seen = await room.ask("/watchlist")
    assert seen.index("+5.00%") < seen.index("+1.00%") < seen.index("-1.00%")
    assert "empty" in await room.ask("/watchlist show", channel="C0OTHER")
    seen = await room.ask("/watchlist remove apple, TSLA")
    assert "Removed AAPL." in seen and "Not on the list: TSLA." in seen and "-1.00%" not in seen
    assert "up to 50" in await room.ask(
        "/watchlist add " + " ".join(f"Q{a}{b}" for a in "ABCDEFG" for b in "ABCDEFG")
    )

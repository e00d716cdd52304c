import asyncio
import json
import time
from datetime import timedelta

import pytest

from bot.store import inbox
from bot.store.database import sql
from tests.world import discord, slack
from tests.world.model import calls, says
from tests.world.prices import today

USERS = {"slack": slack.USER, "discord": discord.USER}


def chart(world, symbol, **meta):
    result = world.yahoo._result(symbol, today() - timedelta(30), today() + timedelta(1))
    result["meta"] |= meta
    return {"chart": {"result": [result]}}


async def at(room, world, price, **more):
    world.yahoo.set_price("NVDA", price, **{"previous_close": 195} | more)
    return await room.news()


@pytest.mark.parametrize("interface", ["slack", "discord", "terminal"])
async def test_a_crossing_is_posted_once_and_pings_only_its_owner(enter, world, interface, database_url):
    world.yahoo.set_price("NVDA", 195)
    room = await enter(interface, DATABASE_URL=database_url)
    assert "NVDA above $200.00" in await room.ask("/alert nvidia > $200")
    world.yahoo.set_price("NVDA", 201.5, previous_close=195)
    await room.hears("$201.50 (+3.33%)")
    assert (await room.news()).count("Alert 1: NVDA above $200.00") == 1
    if interface in USERS:
        assert [USERS[interface] in str(ping) for ping in room.chat.service.pings] == [True]
        assert "Alert removed" in await room.press("Remove")
    assert not world.model.bodies


async def test_it_fires_again_only_after_the_price_has_really_come_back(enter, world):
    world.yahoo.set_price("NVDA", 195)
    room = await enter()
    await room.ask("/alert NVDA above 200")
    fired = [bool(await at(room, world, price)) for price in (200.1, 199.9, 200.2, 199, 201)]
    assert fired == [True, False, False, False, True]


async def test_a_condition_that_is_already_true_says_so_and_stays_quiet(enter, world):
    world.yahoo.set_price("NVDA", 210, previous_close=195)
    room = await enter()
    for text in ("/alert NVDA above 200", "/alert NVDA 5%"):
        assert "already true" in await room.ask(text)
    assert not await room.news()


async def test_a_days_move_fires_once_a_session_and_only_in_its_direction(enter, world):
    world.yahoo.set_price("NVDA", 195)
    room = await enter()
    await room.ask("/alert NVDA down 5%")
    assert [bool(await at(room, world, price)) for price in (210, 185, 195, 180)] == [
        False,
        True,
        False,
        False,
    ]
    tomorrow = int(time.time()) + 86_400
    body = chart(world, "NVDA", regularMarketTime=tomorrow, regularMarketPrice=162)
    world.yahoo.serve("chart/NVDA", body)
    assert "$162.00 (-10.00%)" in await room.news()


async def test_it_sleeps_while_the_market_is_closed_and_ignores_an_old_quote(enter, world):
    world.yahoo.set_price("NVDA", 195)
    room = await enter()
    await room.ask("/alert NVDA above 200")
    assert not await at(room, world, 205, market_open=False)
    ((due_at,),) = await room.rows("SELECT due_at FROM feeds")
    assert due_at > time.time() + 0.2

    world.yahoo.serve("chart/NVDA", status=404)
    world.yahoo.set_price("NVDA", 205, previous_close=195)
    assert not await room.news()
    world.yahoo.serve("chart/NVDA", chart(world, "NVDA", regularMarketTime=int(time.time()) - 3000))
    assert not await room.news()
    world.yahoo.recover()
    assert "$205.00" in await room.news()


async def test_pence_stay_pence_and_pounds_are_converted(enter, world):
    world.yahoo.set_price("BARC.L", 337.05, currency="GBp")
    room = await enter()
    for typed in ("under 300p", "below £3", "< 3.00", "below 300"):
        assert "Alert 1 is set\nBARC.L below 300.00p" in await room.ask(f"/alert BARC.L {typed}")
    assert "quoted in pence" in await room.ask("/alert BARC.L below $3")
    world.yahoo.set_price("BARC.L", 299.5, previous_close=337.05, currency="GBp")
    assert "299.50p" in await room.news()


async def test_a_split_rescales_the_threshold_instead_of_firing(enter, world):
    world.yahoo.set_price("NVDA", 1000)
    room = await enter()
    await room.ask("/alert NVDA below 900")
    await room.ask("/alert NVDA 5%")
    world.yahoo.split("NVDA", 10)
    seen = await at(room, world, 101, previous_close=100)
    assert "split 10-for-1" in seen and "rescaled to below $90.00" in seen and "Alert 1:" not in seen
    assert not await at(room, world, 101, previous_close=1000)
    assert "Alert 1: NVDA below $90.00" in await at(room, world, 89, previous_close=90)


@pytest.mark.parametrize("previous_close", [1000, 100])
async def test_a_split_that_is_not_listed_yet_holds_the_alert(enter, world, previous_close):
    world.yahoo.set_price("NVDA", 1000)
    room = await enter()
    await room.ask("/alert NVDA below 900")
    seen = await at(room, world, 101, previous_close=previous_close)
    assert "may have split" in seen and "Alert 1:" not in seen
    assert not await room.news()
    world.yahoo.split("NVDA", 10)
    seen = await at(room, world, 101, previous_close=100)
    assert "rescaled to below $90.00" in seen and "Alert 1:" not in seen


async def test_a_split_that_is_listed_before_the_price_shows_it_fires_nothing(enter, world):
    world.yahoo.set_price("NVDA", 1000)
    room = await enter()
    await room.ask("/alert NVDA above 1100")
    world.yahoo.split("NVDA", 10)
    assert not await at(room, world, 1000, previous_close=100)
    assert "rescaled to above $110.00" in await at(room, world, 101, previous_close=100)


async def test_a_daily_quota_is_never_spent_on_alerts(enter, world):
    keys = {"ALPHA_VANTAGE_API_KEY": world.alpha_vantage.key, "BELLWETHER_PRICE_PROVIDERS": "alphavantage"}
    assert "too few requests a day" in await (await enter(**keys)).ask("/alert NVDA above 200")
    assert not world.alpha_vantage.requests


async def test_only_the_owner_or_an_admin_removes_one_and_only_in_its_channel(enter):
    room = await enter("slack", BELLWETHER_ADMINS="U0ADMIN")
    await room.ask("/alert NVDA above 9000")
    assert "None yet" in await room.ask("/alert", channel="C0OTHER")
    assert "no alert 1 here" in await room.ask("/alert remove 1", channel="C0OTHER")
    assert "someone else" in await room.ask("/alert list", user="U0EVE")
    assert "Only its owner" in await room.press("Remove 1", user="U0EVE")
    assert "number" in await room.ask("/alert remove all", user="U0EVE")
    assert "Alert removed" in await room.ask("/alert remove #1", user="U0ADMIN")


@pytest.mark.parametrize("interface", ["slack", "discord"])
async def test_a_lost_channel_pauses_its_alerts_until_it_is_used_again(enter, world, interface):
    world.yahoo.set_price("NVDA", 195)
    room = await enter(interface)
    await room.ask("/alert NVDA above 200")
    world.slack.closed[slack.CHANNEL] = "channel_not_found"
    world.discord.gone.add(discord.CHANNEL)
    assert not await at(room, world, 205)
    await at(room, world, 195)
    assert not await room.rows("SELECT 1 FROM feeds")
    world.slack.closed.clear()
    world.discord.gone.clear()
    seen = await room.ask("/alert list")
    assert "(paused)" in seen and "Resumed 1" in seen
    await room.news()
    assert "$206.00" in await at(room, world, 206)


async def test_an_alert_survives_a_restart_but_not_its_owners_loss_of_access(enter, world):
    world.yahoo.set_price("NVDA", 195)
    room = await enter("slack")
    await room.ask("/alert NVDA above 200")
    await room.ask("/alert NVDA above 201", user="U0EVE")
    await room.chat.stop()
    room = await enter("slack", BELLWETHER_DENIED_USERS="U0EVE")
    seen = await at(room, world, 205)
    assert "Alert 1:" in seen and "Alert 2:" not in seen


async def test_a_turn_that_is_run_again_changes_nothing_more(enter):
    room = await enter()
    for text, reply in (
        ("/alert NVDA above 9000", "Alert 1 is set"),
        ("/alert remove nvda", "Alert removed"),
    ):
        assert reply in await room.ask(text)
        incoming = room.chat.turn.incoming
        for table in ("inbox", "turns"):
            await room.rows(f"DELETE FROM {table} RETURNING 1")
        entry, _ = await room.chat.terminal._intake.admit(incoming)
        turn = await room.chat.terminal.runner.tasks[entry.id]
        assert turn.answer.cards[0].title == reply


async def test_limits_are_stated_and_forgetting_deletes_everything(enter, monkeypatch):
    monkeypatch.setattr("bot.watch.shelf.LIMITS", {"alert": (1, 2), "brief": (1, 1)})
    room = await enter("slack")
    await room.ask("/alert NVDA above 9000")
    assert "limit of 1 alerts" in await room.ask("/alert NVDA above 9001", channel="C0OTHER")
    await room.ask("/alert NVDA above 9001", user="U0BOB")
    assert "limit of 2 alerts" in await room.ask("/alert NVDA above 9002", user="U0EVE")
    await room.ask("/watchlist add AAPL")
    await room.ask("/bellwether forget")
    assert await room.rows("SELECT user_id FROM watches UNION ALL SELECT user_id FROM watchlists") == [
        ("U0BOB",)
    ]


async def test_a_flood_of_alerts_turns_nobody_away_and_loses_none(enter, world, monkeypatch):
    monkeypatch.setattr("bot.watch.watcher.MAX_BACKLOG", 2)
    monkeypatch.setattr("bot.inbox.intake.MAX_WAITING", 3)
    world.yahoo.set_price("NVDA", 195)
    room = await enter("slack", BELLWETHER_USER_RATE_LIMIT=7)
    for level in range(200, 206):
        await room.ask(f"/alert NVDA above {level}")
    world.yahoo.set_price("NVDA", 210)
    async with asyncio.timeout(20):
        while len(world.slack.pings) < 6:
            assert (await room.chat.database.run(inbox.backlog))[0] <= 2
    assert "limit" not in await room.ask("/alert list")
    assert len(world.slack.pings) == 6


async def test_a_broken_alert_stops_no_other(enter, world, database_url):
    world.yahoo.set_price("NVDA", 195)
    room = await enter(DATABASE_URL=database_url)
    for text in ("/alert NVDA above 300", "/alert NVDA above 200"):
        await room.ask(text)
    await room.chat.database.run(sql, "UPDATE watches SET rule = 'x' WHERE id = 1")
    assert "Alert 2:" in await at(room, world, 205)


async def test_the_model_sets_one_and_all_that_it_is_sent_fits_in_7000_bytes(enter, world):
    world.model.will(calls(("alerts", {"request": "Tesla files an 8-K"})), says("Done."))
    assert "TSLA new 8-K filings" in await (await enter()).ask("tell us when that car maker files one")
    tools, instructions = world.model.bodies[0]["tools"], world.model.bodies[0]["messages"][0]["content"]
    assert {"alerts", "watchlist", "briefs"} < {tool["function"]["name"] for tool in tools}
    assert len(json.dumps(tools, separators=(",", ":")).encode()) + len(instructions.encode()) < 7000

import asyncio

import pytest

from tests.world.model import calls, says, transcript
from tests.world.service import until


def last_request(world):
    return str(transcript(world.model.bodies[-1])[1:])


async def test_nothing_crosses_threads_channels_dms_or_workspaces(bots, world, database_url):
    chat = await bots.on("slack", DATABASE_URL=database_url)
    await chat.ask("the code word is plum", thread="100.1")
    for elsewhere in (
        {"thread": "100.2"},
        {},
        {"channel": "C0OTHER", "thread": "100.1"},
        {"team": "T0OTHER", "thread": "100.1"},
    ):
        await chat.ask("what is the code word?", **elsewhere)
        assert "plum" not in last_request(world)
    await chat.do(world.slack.dm("what is the code word?", user="U0OTHER"))
    assert "plum" not in last_request(world)
    await chat.ask("what is the code word?", thread="100.1")
    assert "plum" in last_request(world)


async def test_a_slack_thread_starts_from_its_own_exchange_and_needs_no_mention(bots, world, database_url):
    chat = await bots.on("slack", DATABASE_URL=database_url)
    await chat.ask("about pears")
    await chat.ask("about plums")
    assert "pears" in last_request(world)
    assert "You said: and more?" in await chat.do(world.slack.say("and more?", thread=chat.sent.ts))
    assert "plums" in last_request(world) and "pears" not in last_request(world)


async def test_a_thread_on_a_commands_card_knows_that_card(bots, world):
    chat = await bots.on("slack")
    await chat.ask("/stock NVDA")
    card = world.slack.replies(chat.sent)[0]
    await chat.ask("is that high?", thread=card.ts)
    assert "NVDA" in last_request(world)


async def test_other_peoples_threads_are_left_alone(bots, world):
    chat = await bots.on("slack")
    await chat.ask("settle this for us", thread="100.1", user="U0ONE")
    aside = await world.slack.say("lunch?", thread="100.1", user="U0TWO")
    await until(lambda: aside.acked)
    await chat.idle()
    assert len(world.model.bodies) == 1


@pytest.mark.parametrize("api", ["chat", "responses"])
@pytest.mark.parametrize("budget", [0, 600, 3000])
async def test_trimming_keeps_each_call_with_its_results(bots, world, api, budget):
    three = [("get_price", {"symbol": symbol, "day": None}) for symbol in ("AAPL", "MSFT", "NVDA")]
    chat = await bots.terminal(BELLWETHER_HISTORY_CHARS=budget, BELLWETHER_MODEL_API=api)
    for _ in range(10):
        world.model.will(calls(*three), says("Compared."))
        assert "Compared." in await chat.ask("put the big three side by side")
    assert not world.model.refusals
    assert world.model.sizes[-2] <= world.model.sizes[0] + budget * 1.5


async def test_reset_starts_afresh_here_only(bots, world, database_url):
    chat = await bots.on("slack", DATABASE_URL=database_url)
    await chat.ask("about plums")
    await chat.ask("about pears", channel="C0OTHER")
    assert "afresh" in await chat.ask("/bellwether reset")
    await chat.ask("hello")
    assert "plums" not in last_request(world)
    await chat.ask("hello", channel="C0OTHER")
    assert "pears" in last_request(world)


async def test_a_private_reply_stays_out_of_the_shared_history(bots, world):
    chat = await bots.on("slack")
    await chat.ask("/bellwether set home Paris, TX")
    assert all(reply.ephemeral for reply in world.slack.replies(chat.sent))
    await chat.ask("hello", user="U0OTHER")
    assert "Paris" not in last_request(world)


@pytest.mark.parametrize("platform", ["slack", "discord"])
async def test_a_dm_is_answered_in_order_but_a_command_does_not_wait(bots, world, platform):
    gate = asyncio.Event()
    world.model.will(says("First answer. ", gate=gate))
    chat = await bots.on(platform)
    await chat.service.dm("one")
    await chat.service.dm("two")
    await chat.service.answered(await chat.service.dm("/stock AAPL"), "AAPL")
    await until(lambda: world.model.bodies)
    assert len(world.model.bodies) == 1
    gate.set()
    await chat.idle()
    assert "First answer." in last_request(world)


async def test_an_old_figure_can_be_repeated_and_keeps_its_source(bots, world):
    world.yahoo.set_price("AAPL", 217.2)
    chat = await bots.terminal()
    await chat.ask("/stock AAPL")
    world.model.will(says("It was $217.20, not $300.00."))
    assert "$217.20, not $300.00 (unverified)." in await chat.ask("remind me")
    assert "Yahoo Finance" in await chat.press("Sources")

import asyncio
import json

import pytest

from tests.world.model import Reply, calls, says, transcript
from tests.world.service import until

both_apis = pytest.mark.parametrize("api", ["chat", "responses"])


def price(symbol):
    return "get_price", {"symbol": symbol, "day": None}


def results(body):
    return [text for role, text in transcript(body) if role == "tool"]


@both_apis
async def test_calls_of_one_round_run_at_the_same_time(bots, world, api):
    world.yahoo.delay = 0.5
    world.model.will(calls(price("AAPL"), price("MSFT")), says("Both are there."))
    chat = await bots.terminal(BELLWETHER_MODEL_API=api)
    asking = asyncio.create_task(chat.ask("the two giants, please"))
    await until(lambda: world.yahoo.count())
    await asyncio.sleep(0.2)
    assert world.yahoo.count() == 2
    seen = await asking
    assert "(AAPL)" in seen and "(MSFT)" in seen and "Both are there." in seen
    assert not world.model.refusals


@pytest.mark.parametrize(
    "bad",
    [("get_price", {"ticker": "AAPL"}), ("get_price", '{"symbol": "AA'), ("no_such_tool", {}), price("ZZZZ")],
)
async def test_a_bad_call_goes_back_to_the_model_to_correct(bots, world, bad):
    world.model.will(calls(bad), calls(price("AAPL")), says("There."))
    seen = await (await bots.terminal()).ask("the fruit company")
    assert "error" in json.loads(results(world.model.bodies[1])[0])
    assert all(
        json.loads(call[2]) is not None for role, call in transcript(world.model.bodies[1]) if role == "call"
    )
    assert "(AAPL)" in seen and "⚠" not in seen


async def test_a_model_that_never_stops_calling_is_stopped(bots, world):
    world.model.otherwise = lambda body: calls(price("AAPL"))
    chat = await bots.terminal()
    assert "rounds" in await chat.ask("go on")
    assert world.model.bodies[-1]["tool_choice"] == "none" and len(world.model.bodies) == 9
    world.model.will(says("Hello."))
    assert "Hello." in await chat.ask("hello")


async def test_words_that_come_with_a_call_are_dropped(bots, world):
    world.model.will(Reply(["It is ", "surely ", "sunny. "], [price("AAPL")]), says("Done."))
    assert "sunny" not in await (await bots.on("slack")).ask("anything?")


@both_apis
async def test_a_cut_stream_is_asked_again_without_repeating_text(bots, world, api):
    world.model.will(says("Markets are closed for", cut=True, gap=0.02), says("Markets are shut today."))
    seen = await (await bots.on("slack", BELLWETHER_MODEL_API=api)).ask("hello")
    assert seen.count("Markets") == 1 and "Markets are shut today." in seen


@pytest.mark.parametrize("status", [429, 500, 503])
async def test_a_busy_model_is_asked_again(bots, world, status):
    world.model.serve("/v1/", {"error": {"code": "slow_down"}}, status, times=1)
    assert "You said: hello" in await (await bots.terminal()).ask("hello")


async def test_a_dropped_connection_is_asked_again(bots, world):
    world.model.will(Reply(drop=True))
    assert "You said: hello" in await (await bots.terminal()).ask("hello")


async def test_a_model_that_repeats_a_failed_call_is_made_to_answer(bots, world):
    world.yahoo.serve("", status=500)
    world.model.otherwise = lambda body: says("No luck.") if "tool_choice" in body else calls(price("AAPL"))
    assert "No luck." in await (await bots.terminal()).ask("the fruit company")
    assert len(world.model.bodies) == 3


async def test_a_spent_quota_is_told_apart_and_the_card_still_shows(bots, world):
    world.model.serve("/v1/", {"error": {"type": "insufficient_quota"}}, 429)
    chat = await bots.terminal()
    seen = await chat.ask("how is $AAPL doing?")
    assert "quota is spent" in seen and "(AAPL)" in seen and chat.turn.failed
    assert world.model.count() == 1


async def test_a_silent_model_gets_a_notice(bots, world):
    world.model.hang()
    assert "did not answer in time" in await (await bots.terminal(BELLWETHER_MODEL_TIMEOUT=0.2)).ask("hello")


async def test_a_wrong_key_is_named_and_not_shown(bots, world):
    seen = await (await bots.terminal(OPENAI_API_KEY="wrong-key-12345")).ask("hello")
    assert "OPENAI_API_KEY" in seen and "wrong-key" not in seen


async def test_an_empty_reply_never_enters_history(bots, world):
    world.model.will(Reply(), Reply(), Reply())
    chat = await bots.terminal()
    assert "empty reply" in await chat.ask("first")
    assert "You said: hello" in await chat.ask("hello")
    assert [role for role, _ in transcript(world.model.bodies[-1])] == ["system", "user"]


@pytest.mark.parametrize("platform", ["slack", "discord"])
async def test_reasoning_is_never_visible_even_in_a_draft(bots, world, platform):
    world.model.will(says(["<thi", "nk>draft words here ", "</think>", "Hello ", "there ", "you"], gap=0.05))
    chat = await bots.on(platform)
    assert "Hello there you" in await chat.ask("hi")
    ever = str([reply.revisions for reply in chat.service.replies(chat.sent)])
    assert "Hello" in ever and "draft" not in ever and "thi" not in ever


async def test_a_calls_signature_goes_back_also_after_a_restart(bots, world):
    world.model.signature = {"extra_content": {"google": {"thought_signature": "c2ln"}}}
    world.model.will(calls(price("AAPL"), extra=world.model.signature), says("There."))
    assert "There." in await (await bots.terminal()).ask("the fruit company")
    assert "You said: thanks" in await (await bots.terminal()).ask("thanks")
    assert "c2ln" in str(world.model.bodies[-1]) and not world.model.refusals


async def test_a_server_that_wants_signatures_gets_our_own_lookups_as_text(bots, world):
    world.model.signature = {"extra_content": {"google": {"thought_signature": "c2ln"}}}
    world.yahoo.set_price("AAPL", 217.2)
    chat = await bots.terminal()
    for question in ("price of AAPL", "price of MSFT"):
        assert f"You said: {question}" in await chat.ask(question)
    assert "217.2" in str(world.model.bodies[0]) and len(world.model.refusals) == 1


async def test_a_request_over_the_models_context_is_sent_again_with_less_history(bots, world):
    chat = await bots.terminal()
    await chat.ask("an old remark")
    world.model.serve("/v1/", {"error": {"code": "context_length_exceeded"}}, 400, times=1)
    assert "You said: hello" in await chat.ask("hello")
    assert "old remark" not in str(world.model.bodies[-1])


async def test_a_slow_lookup_does_not_hold_the_model_back_and_still_gets_its_card(bots, world, monkeypatch):
    monkeypatch.setattr("bot.engine.engine.LOOKUP_SECONDS", 0.01)
    world.yahoo.delay = 0.3
    assert "(AAPL)" in await (await bots.terminal()).ask("how is $AAPL doing?")
    assert not results(world.model.bodies[0])


async def test_bare_cashtags_skip_the_model_and_a_wrong_guess_shows_nothing(bots, world):
    chat = await bots.terminal()
    seen = await chat.ask("$aapl, $MSFT?")
    assert "(AAPL)" in seen and "(MSFT)" in seen and not world.model.bodies
    assert (await chat.ask("is $ZZTOP worth it")).strip() == "You said: is $ZZTOP worth it"


async def test_the_start_of_every_request_is_the_same(bots, world):
    chat = await bots.on("slack")
    await chat.ask("hello", user="U0ONE")
    await chat.ask("weather in Boston", user="U0TWO", channel="C0OTHER")
    first, second = world.model.bodies
    assert (first["tools"], first["messages"][0]) == (second["tools"], second["messages"][0])

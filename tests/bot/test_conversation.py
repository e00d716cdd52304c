"""What a person sees, on each interface."""

import pytest

from tests.bots import NO_MODEL
from tests.world.model import calls, says, transcript

everywhere = pytest.mark.parametrize("interface", ["slack", "discord", "terminal"])

ONE_CONVERSATION = [
    ("tell me apple volume 3 days ago", ["AAPL", "Volume"]),
    ("how many outstanding google shares are there", ["12,000,000,000"]),
    ("What's the trend of VTI stock?", ["VTI", "200-day"]),
    ("What's the weather like in Boston?", ["Boston, Massachusetts", "°F"]),
    ("and in celsius?", ["Boston, Massachusetts", "°C"]),
    ("weather in New York and London", ["New York", "London, England"]),
]


@everywhere
async def test_plain_questions_get_their_cards_for_one_model_call_each(bots, world, interface):
    chat = await bots.on(interface)
    for number, (question, expected) in enumerate(ONE_CONVERSATION, 1):
        seen = await chat.ask(question)
        assert all(words in seen for words in expected), seen
        assert f"You said: {question}" in seen
        assert len(world.model.bodies) == number
        assert transcript(world.model.bodies[-1])[-1][0] == "tool"
    assert not world.model.refusals


@everywhere
async def test_without_a_model_they_still_get_their_cards(bots, interface):
    chat = await bots.on(interface, **NO_MODEL)
    for question, expected in ONE_CONVERSATION:
        seen = await chat.ask(question)
        assert all(words in seen for words in expected), seen
    assert "OPENAI_API_KEY" in await chat.ask("what do you think of poetry?")


@everywhere
async def test_a_command_needs_no_model_and_its_result_enters_history(bots, world, interface):
    world.yahoo.set_price("AAPL", 217.2, previous_close=215)
    chat = await bots.on(interface)
    assert "$217.20" in await chat.ask("/stock aapl")
    assert not world.model.bodies

    world.model.will(says("Yes, $217.20 is above it."))
    assert "Yes, $217.20 is above it." in await chat.ask("is that above its average?")
    assert "sma_50" in str(world.model.bodies[0]["messages"])


@everywhere
async def test_the_models_own_calls_show_cards_and_sources(bots, world, interface):
    world.yahoo.set_price("MSFT", 410.5, previous_close=400)
    world.model.will(calls(("get_price", {"symbol": "MSFT", "day": None})), says("It is at $410.50."))
    chat = await bots.on(interface)
    seen = await chat.ask("anything from Redmond?")
    assert "+2.6" in seen and "It is at $410.50." in seen
    assert "Yahoo Finance" in await chat.press("Sources")
    assert "Yahoo Finance" in await chat.ask("/bellwether sources")


@everywhere
async def test_a_figure_given_after_a_failed_lookup_does_not_stand(bots, world, interface):
    world.yahoo.serve("", status=500)
    world.model.will(says("AAPL is at $123.45 today."))
    seen = await (await bots.on(interface)).ask("price of AAPL")
    assert "unavailable" in seen and "$123.45 (unverified)" in seen

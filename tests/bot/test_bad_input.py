import logging

import pytest

from bot.store.database import sql
from tests.world.model import says


@pytest.mark.parametrize("interface", ["slack", "discord", "terminal"])
async def test_each_mistake_gets_its_cause_and_leaves_history_valid(bots, world, interface):
    chat = await bots.on(interface)
    for text, expected in [
        ("/stock ZZZZ", "ZZZZ"),
        ("$ZZZZ", "ZZZZ"),
        ("/weather zzville", "zzville"),
        ("/price AAPL 2099-01-05", "future"),
        ("/price AAPL 03/04/2025", "ambiguous"),
        (" /stock", "/stock AAPL"),
        (" /stok AAPL", "`/stock`" if interface != "terminal" else "/stock"),
        ("/bellwether dance", "reset"),
        ("", "no text"),
        ("word " * 2000, "8,000"),
    ]:
        assert expected in await chat.ask(text), text
    assert "You said: hello" in await chat.ask("hello")
    assert len(world.model.bodies) == 1 and len(world.model.bodies[0]["messages"]) == 2


async def test_no_secret_reaches_chat_history_the_model_or_the_log(bots, world, caplog):
    key = "AV-SECRET-KEY-123"
    caplog.set_level(logging.INFO)
    world.alpha_vantage.serve("", {"Information": f"We have detected your API key as {key}: rate limit"})
    chat = await bots.terminal(ALPHA_VANTAGE_API_KEY=key, BELLWETHER_PRICE_PROVIDERS="alphavantage")
    world.model.will(says("No data."), says(f"It is {key} indeed"))
    seen = (
        await chat.ask("/stock AAPL") + await chat.ask("price of AAPL") + await chat.ask(f"my key is {key}")
    )
    stored = await chat.database.run(lambda connection: sql(connection, "SELECT * FROM turns").all())
    assert "Alpha Vantage" in seen and len(stored) == 2
    assert key not in seen + str(stored) + str(world.model.bodies) + caplog.text


@pytest.mark.parametrize("platform", ["slack", "discord"])
async def test_a_long_answer_with_code_tables_and_mentions_arrives_whole_and_pings_nobody(
    bots, world, platform
):
    lines = [f"line_{number} = fetch()" for number in range(450)]
    table = "| Name | Note |\n|---|---|\n| AAPL | fruit |\n"
    text = (
        f"@everyone <!channel> <@&12345> <@U0ADA>\n\n{table}\nthen\n\n{table}\n```python\n"
        + "\n".join(lines)
        + "\n```\nEnd."
    )
    world.model.will(says(text))
    chat = await bots.on(platform)
    seen = await chat.ask("tell all")
    assert [line for line in seen.splitlines() if line.startswith("line_")] == lines
    assert "End." in seen and not chat.service.pings
    assert all(reply.text.count("```") % 2 == 0 for reply in chat.service.replies(chat.sent))

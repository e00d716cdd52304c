"""Each file in released/ is a dump of what that release stored, from made-up data. None is ever edited."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    "dump", sorted(Path(__file__).with_name("released").glob("*.sql")), ids=lambda p: p.stem
)
async def test_what_an_earlier_release_stored_opens_whole(dump, bots, world, tmp_path):
    with closing(sqlite3.connect(tmp_path / "bot.db")) as database:
        database.executescript(dump.read_text("utf-8"))
    chat = await bots.terminal()

    await chat.ask("what was the word?")
    assert "The code word is plum" in str(world.model.bodies[0])
    alerts, watchlist = await chat.ask("/alert list"), await chat.ask("/watchlist show")
    assert "NVDA above $9,000.00" in alerts and "AAPL new 8-K filings" in alerts
    assert "AAPL" in watchlist and "MSFT" in watchlist
    assert "Weekdays at 08:30 Europe/London" in await chat.ask("/brief list")
    assert "celsius" in await chat.ask("/bellwether set")

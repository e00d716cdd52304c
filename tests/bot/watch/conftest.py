import asyncio
from contextlib import AsyncExitStack

import pytest

from bot.store import inbox
from bot.store.database import sql
from tests.world import discord, slack
from tests.world.service import until
from tools.limits import Rate


class Room:
    """One channel on any interface, with the watcher running."""

    def __init__(self, chat, interface):
        self.chat, self.interface, self.press = chat, interface, chat.press
        self._read = len(self._shown())

    def _shown(self):
        if self.interface == "terminal":
            return self.chat._screen.getvalue()
        return "".join(f"{post.text}\n" for post in self.posts())

    def posts(self):
        return self.chat.service.posts((slack if self.interface == "slack" else discord).CHANNEL)

    async def ask(self, text, **where):
        seen = await self.chat.ask(text, **where)
        self._read = len(self._shown())
        return seen

    async def rows(self, statement):
        return await self.chat.database.run(lambda connection: sql(connection, statement).all())

    async def news(self):
        """What the bot says by itself in one whole round that starts from now."""
        async with asyncio.timeout(20):
            while await self.rows("SELECT 1 FROM feeds WHERE lease IS NOT NULL"):
                await asyncio.sleep(0.005)
            await self.rows("UPDATE feeds SET due_at = 0 RETURNING 1")
            while await self.rows("SELECT 1 FROM feeds WHERE lease IS NOT NULL OR due_at = 0"):
                await self.rows("DELETE FROM pauses RETURNING 1")
                await asyncio.sleep(0.005)
            while await self.chat.database.run(inbox.waiting, [self.interface]):
                await asyncio.sleep(0.005)
        start, self._read = self._read, len(self._shown())
        return self._shown()[start:]

    async def hears(self, words):
        await until(lambda: words in self._shown()[self._read :])


@pytest.fixture
async def enter(bots, world, monkeypatch):
    monkeypatch.setattr("bot.watch.watcher.IDLE_SECONDS", 0.01)
    monkeypatch.setattr("bot.watch.filings.PER_SECOND", 1000)
    monkeypatch.setattr("bot.store.feeds.SLOWEST_PACE", 1000)
    world.sec.per_second = None
    monkeypatch.setattr("tools.sec.client.RATE", Rate(1000, 1))

    async def enter(interface="terminal", **settings):
        chat = await bots.on(interface, **{"BELLWETHER_POLL_SECONDS": 0.05} | settings)
        if interface == "terminal":
            await stack.enter_async_context(chat.terminal.watching())
        return Room(chat, interface)

    async with AsyncExitStack() as stack:
        yield enter

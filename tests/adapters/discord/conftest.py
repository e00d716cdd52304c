import asyncio
from contextlib import asynccontextmanager

import pytest

from adapters.discord.connection import Connection, DiscordConfig
from adapters.discord.gateway import Gateway
from adapters.discord.listener import DiscordListener
from adapters.discord.sender import DiscordReply, DiscordSender
from adapters.messages import CommandSpec, Option
from tests.adapters.fakes import FakeInbox
from tests.world.discord import Discord
from tests.world.service import until

COMMANDS = (
    CommandSpec(
        "price", "A day's prices", (Option("symbol", "Ticker", True, True), Option("day", "Day")), ""
    ),
)


@pytest.fixture(autouse=True)
def no_long_waits(monkeypatch):
    monkeypatch.setattr(Gateway, "identify_interval", 0)
    monkeypatch.setattr(Gateway, "first_pause", 0.01)
    monkeypatch.setattr(DiscordListener, "retry_pause", 0.01)
    monkeypatch.setattr(DiscordReply, "interval", 0.01)


@pytest.fixture
async def discord():
    async with Discord() as service:
        service.window = 0.2
        service.interaction_deadline = 30
        yield service


@pytest.fixture
def config(discord):
    return DiscordConfig(*discord.env().values())


@pytest.fixture
def inbox():
    return FakeInbox()


@pytest.fixture
def listening(config, inbox):
    @asynccontextmanager
    async def start(commands=COMMANDS):
        async with Connection(config) as connection:
            listener = DiscordListener(connection, inbox, commands)
            task = asyncio.create_task(listener.run())
            try:
                await until(lambda: listener.healthy or (task.done() and task.result()))
                yield listener
            finally:
                task.cancel()
                await asyncio.gather(task, return_exceptions=True)

    return start


@pytest.fixture
async def listener(listening, discord):
    async with listening() as listener:
        await discord.connected()
        yield listener


@pytest.fixture
def heard(listener, inbox):
    """What the inbox was given for something sent."""
    return lambda sent: until(lambda: next((each for each in inbox.accepted if each.key == sent.id), None))


@pytest.fixture
async def sender(config):
    """On a connection of its own, as in a worker."""
    async with Connection(config) as connection:
        yield DiscordSender(connection)

import asyncio
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

import pytest

from adapters.slack.listener import SlackListener
from adapters.slack.sender import SlackReply, SlackSender
from adapters.slack.workspaces import SlackConfig, Workspaces
from tests.adapters.fakes import FakeInbox
from tests.world.service import until
from tests.world.slack import APP_TOKEN, BOT_TOKEN, Slack


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    for name in ("interval", "edit_interval", "status_delay"):
        monkeypatch.setattr(SlackReply, name, 0.01)
    monkeypatch.setattr(SlackReply, "picture_waits", (0, 0))


@pytest.fixture
async def slack():
    async with Slack() as slack:
        yield slack


@pytest.fixture
def config(slack):
    return SlackConfig(bot_token=BOT_TOKEN, app_token=APP_TOKEN, api_url=f"{slack.url}/api/")


@pytest.fixture
def inbox():
    return FakeInbox()


@pytest.fixture
def listening(config, session, inbox):
    @asynccontextmanager
    async def listening(installs=None, **settings):
        listener = SlackListener(Workspaces(replace(config, **settings), session, installs), inbox)
        running = asyncio.create_task(listener.run())
        try:
            await until(lambda: listener.healthy or running.done())
            yield listener
        finally:
            running.cancel()
            with suppress(asyncio.CancelledError):
                await running

    return listening


@pytest.fixture
async def listener(slack, listening):
    async with listening() as listener:
        await slack.connected()
        yield listener


@pytest.fixture
def sender(config, session):
    return SlackSender(Workspaces(config, session))


@pytest.fixture
def heard(listener, inbox):
    """Send something, and get it back with the Incoming that it became."""

    async def heard(sending):
        sent = await sending
        await until(lambda: sent.acked)
        return sent, inbox.accepted[-1]

    return heard

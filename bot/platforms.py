"""The chat platforms whose tokens are set. An SDK is imported only if its platform is used."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field

from aiohttp import web

from adapters.ports import Inbox, Listener, Sender
from bot.app import App
from bot.commands.table import SPECS
from bot.errors import SetupError
from bot.settings import Settings


@dataclass
class Platforms:
    senders: dict[str, Sender] = field(default_factory=dict)
    listeners: dict[str, Callable[[Inbox], tuple[Listener, list[web.RouteDef]]]] = field(default_factory=dict)
    sign_ins: list[Callable[[], Awaitable[None]]] = field(default_factory=list)


async def check_token(sign_in: Callable[[], Awaitable[None]]) -> None:
    """A job for a process without listeners. It ends only if the token is wrong."""
    await sign_in()
    await asyncio.Event().wait()


def uses_slack(settings: Settings) -> bool:
    return bool(settings.slack_bot_token or settings.slack_app_token or settings.slack_client_id)


def check_platforms(settings: Settings, listens: bool = True) -> None:
    if not (uses_slack(settings) or settings.discord_token):
        raise SetupError(
            "No platform is set up. Run `bellwether init`, or set SLACK_BOT_TOKEN and SLACK_APP_TOKEN, "
            "or DISCORD_TOKEN. `bellwether chat` needs neither."
        )
    over_http = settings.slack_signing_secret and settings.port
    if listens and uses_slack(settings) and not (settings.slack_app_token or over_http):
        raise SetupError(
            "Slack needs SLACK_APP_TOKEN for Socket Mode, or SLACK_SIGNING_SECRET and PORT for HTTP."
        )


@asynccontextmanager
async def open_platforms(app: App) -> AsyncIterator[Platforms]:
    platforms = Platforms()
    async with AsyncExitStack() as stack:
        if uses_slack(app.settings):
            _add_slack(app, platforms, stack)
        if token := app.settings.discord_token:
            await _add_discord(app.settings, token, platforms, stack)
        yield platforms


def _add_slack(app: App, platforms: Platforms, stack: AsyncExitStack) -> None:
    from adapters.slack.listener import SlackListener, sign_in
    from adapters.slack.sender import SlackSender
    from adapters.slack.workspaces import SlackConfig, Workspaces

    settings, installs = app.settings, None
    if settings.slack_client_id and settings.slack_client_secret:
        from adapters.slack.installs import Installs

        installs = Installs(settings.slack_client_id, app.database.url)
        stack.push_async_callback(installs.engine.dispose)
    config = SlackConfig(
        bot_token=settings.slack_bot_token or "",
        app_token=settings.slack_app_token or "",
        signing_secret=settings.slack_signing_secret or "",
        client_id=settings.slack_client_id or "",
        client_secret=settings.slack_client_secret or "",
        api_url=f"{settings.slack_api_url}/",
        command_prefix=settings.slack_command_prefix,
    )
    workspaces = Workspaces(config, app.session, installs)

    def listen(inbox: Inbox) -> tuple[Listener, list[web.RouteDef]]:
        listener = SlackListener(workspaces, inbox)
        return listener, listener.routes()

    platforms.senders["slack"], platforms.listeners["slack"] = SlackSender(workspaces), listen
    platforms.sign_ins.append(lambda: sign_in(workspaces))


async def _add_discord(settings: Settings, token: str, platforms: Platforms, stack: AsyncExitStack) -> None:
    from adapters.discord.connection import Connection, DiscordConfig
    from adapters.discord.gateway import log_in
    from adapters.discord.listener import DiscordListener
    from adapters.discord.sender import DiscordSender

    config = DiscordConfig(token, settings.discord_api_url, settings.discord_gateway_url)
    connection = await stack.enter_async_context(Connection(config))
    platforms.senders["discord"] = DiscordSender(connection)
    platforms.listeners["discord"] = lambda inbox: (DiscordListener(connection, inbox, SPECS), [])
    platforms.sign_ins.append(lambda: log_in(connection))

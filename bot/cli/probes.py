"""Live checks that `init` and `doctor` share. Each returns what it saw, or raises with the fix."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Literal, NamedTuple

import msgspec
from aiohttp import ClientSession

from adapters.discord.invite import check_token
from adapters.ports import PlatformSetupError
from adapters.slack.checks import check_app_token, check_bot_token
from bot.app import open_model
from bot.engine.prompt import INSTRUCTIONS
from bot.errors import SetupError
from bot.llm.messages import Exchange, ModelError, Rejected, Request, TooLong
from bot.platforms import uses_slack
from bot.settings import Settings
from bot.toolbox.box import schema_of
from bot.toolbox.builtin import lookup_tools

Probe = Callable[[Settings, ClientSession], Awaitable[str]]
NEEDS_TOOLS = "Set OPENAI_MODEL to one that supports tools, and turn tool calling on in its server."


class NotSetUp(Exception):
    """An optional part is off. The message says how to turn it on."""


class Outcome(NamedTuple):
    state: Literal["ok", "off", "FAIL"]
    words: str


async def outcome_of(check: Awaitable[str]) -> Outcome:
    try:
        return Outcome("ok", await check)
    except NotSetUp as how:
        return Outcome("off", f"Not set up. {how}")
    except (SetupError, PlatformSetupError, ModelError) as error:
        return Outcome("FAIL", str(error))
    except Exception as error:  # its own words could hold a key
        return Outcome("FAIL", f"Unexpected {type(error).__name__}. Check its settings, and report this.")


async def slack_bot(settings: Settings, session: ClientSession) -> str:
    if token := settings.slack_bot_token:
        identity = await check_bot_token(session, f"{settings.slack_api_url}/", token)
        return f"The bot is {identity}, with every scope."
    if not uses_slack(settings):
        raise NotSetUp("Run `bellwether init`, or set SLACK_BOT_TOKEN and SLACK_APP_TOKEN.")
    if not settings.slack_client_id:
        raise SetupError("SLACK_BOT_TOKEN is missing. Copy it (xoxb-...) from the app's OAuth & Permissions.")
    if not (settings.slack_client_secret and settings.port):
        raise SetupError("SLACK_CLIENT_ID needs SLACK_CLIENT_SECRET and PORT. Set both.")
    return "Workspaces can install the app. The client secret is first tried when one does."


async def slack_events(settings: Settings, session: ClientSession) -> str:
    if token := settings.slack_app_token:
        return f"{await check_app_token(session, f'{settings.slack_api_url}/', token)}."
    if not (settings.slack_signing_secret and settings.port):
        raise SetupError("Set SLACK_APP_TOKEN for Socket Mode, or SLACK_SIGNING_SECRET and PORT for HTTP.")
    return f"Events come over HTTP, on port {settings.port}. Only Slack can try the signing secret."


async def discord(settings: Settings, session: ClientSession) -> str:
    if not settings.discord_token:
        raise NotSetUp("Run `bellwether init`, or set DISCORD_TOKEN.")
    return await check_token(session, settings.discord_api_url, settings.discord_token)


class _Unseen:
    def write(self, delta: str) -> None: ...

    def clear(self) -> None: ...


async def model(settings: Settings, session: ClientSession) -> str:
    """It gets the bot's own instructions and tools, so a server that can't take those fails here."""
    async with open_model(settings) as opened:
        if not opened:
            raise NotSetUp("Commands work without one. For questions, set OPENAI_API_KEY or OPENAI_BASE_URL.")
        name, tools = opened.settings.openai_model, lookup_tools()
        question = Exchange("What is the price of AAPL?")
        request = Request(name, INSTRUCTIONS, list(map(schema_of, tools)), [question])
        try:
            async with asyncio.timeout(4 * opened.settings.model_timeout):
                calls = (await opened.complete(request, _Unseen())).step.calls
        except TimeoutError:
            raise SetupError(
                f"{name} did not finish. Use a faster model, or raise BELLWETHER_MODEL_TIMEOUT."
            ) from None
        except TooLong:
            raise SetupError(
                f"The tools do not fit {name}'s context. Raise its size in the server."
            ) from None
        except Rejected:
            raise SetupError(
                f"The server refused a request with tools. {NEEDS_TOOLS} "
                "If that is done, try BELLWETHER_MODEL_API and BELLWETHER_REASONING_EFFORT."
            ) from None
    if not calls:
        raise SetupError(f"{name} answered without making a tool call. {NEEDS_TOOLS}")
    if calls[0].name not in {tool.name for tool in tools} or not _has_arguments(calls[0].arguments):
        raise SetupError(f"{name} made a tool call that can't be run. {NEEDS_TOOLS}")
    return f"{name} made a tool call: {calls[0].name} {calls[0].arguments[:80]}"


def _has_arguments(text: str) -> bool:
    try:
        return bool(msgspec.json.decode(text, type=dict))
    except msgspec.DecodeError:
        return False

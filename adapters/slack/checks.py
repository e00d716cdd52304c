"""Is each token the right one? For `init`, `doctor` and the start of a listener."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

import aiohttp

from adapters.ports import PlatformSetupError
from adapters.slack.api import BAD_TOKEN, Refused, SlackError, sorted_errors, web_client
from adapters.slack.manifest import SCOPES

_FIXES = {
    "SLACK_BOT_TOKEN": "Copy the Bot User OAuth Token (xoxb-...) from OAuth & Permissions",
    "SLACK_APP_TOKEN": "Make an App-Level Token (xapp-...) with connections:write under Basic Information",
}


def wrong_token(setting: str, reason: str) -> PlatformSetupError:
    return PlatformSetupError(
        f"Slack refused {setting} ({reason}). {_FIXES[setting]} at https://api.slack.com/apps."
    )


@contextmanager
def blaming(setting: str, token: str) -> Iterator[None]:
    """Turn Slack's refusal of a token into advice on the setting that holds it."""
    if not (token.isascii() and token.strip().isprintable()):
        raise wrong_token(setting, "it holds a stray character")
    try:
        yield
    except Refused as error:
        if error.code in BAD_TOKEN or error.code == "missing_scope":
            raise wrong_token(setting, error.code) from None
        raise


async def check_bot_token(session: aiohttp.ClientSession, api_url: str, token: str) -> str:
    with _reaching_slack(), blaming("SLACK_BOT_TOKEN", token), sorted_errors():
        async with asyncio.timeout(8):
            identity = await web_client(session, api_url, token).auth_test()
    if token.startswith(("xapp-", "xoxp-")):
        raise wrong_token("SLACK_BOT_TOKEN", "not a bot token")
    granted = identity.headers.get("x-oauth-scopes", ",".join(SCOPES)).replace(" ", "").split(",")
    if missing := [scope for scope in SCOPES if scope not in granted]:
        raise PlatformSetupError(
            f"SLACK_BOT_TOKEN lacks the scopes {', '.join(missing)}. Paste the output of "
            "`bellwether manifest` into the app's App Manifest page, then reinstall the app."
        )
    return f"signed in as @{identity.get('user', 'the bot')} in {identity.get('team', 'the workspace')}"


async def check_app_token(session: aiohttp.ClientSession, api_url: str, token: str) -> str:
    with _reaching_slack(), blaming("SLACK_APP_TOKEN", token), sorted_errors():
        async with asyncio.timeout(8):
            await web_client(session, api_url, token).api_call("apps.connections.open")
    return "Socket Mode is ready"


@contextmanager
def _reaching_slack() -> Iterator[None]:
    try:
        yield
    except SlackError as error:
        raise PlatformSetupError(
            f"Slack could not check the token ({error}). Check the network and SLACK_API_URL, then try again."
        ) from None

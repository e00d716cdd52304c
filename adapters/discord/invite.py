"""Set-up that needs no SDK: the invite link, and a check of the token."""

import base64
import re

import aiohttp

from adapters.ports import PlatformSetupError

API_URL = "https://discord.com/api/v10"
WRONG_TOKEN = (
    "Discord refused DISCORD_TOKEN. At https://discord.com/developers/applications open your app, "
    "choose Bot, then Reset Token, and set DISCORD_TOKEN to the new token."
)
_PERMISSION_BITS = {
    "View Channels": 10,
    "Send Messages": 11,
    "Embed Links": 14,
    "Attach Files": 15,
    "Read Message History": 16,
    "Send Messages in Threads": 38,
}


def invite_link(application_id: str) -> str:
    permissions = sum(1 << bit for bit in _PERMISSION_BITS.values())
    return (
        f"https://discord.com/oauth2/authorize?client_id={application_id}"
        f"&scope=bot+applications.commands&permissions={permissions}"
    )


def application_id(token: str) -> str | None:
    """A token starts with the bot's id in base64, and a bot has the id of its application."""
    try:
        decoded = base64.urlsafe_b64decode(token.strip().partition(".")[0] + "==").decode()
    except ValueError:
        return None
    return decoded if re.fullmatch(r"[0-9]{15,20}", decoded) else None


async def check_token(session: aiohttp.ClientSession, api_url: str | None, token: str) -> str:
    """A line that says whose token it is. Raises PlatformSetupError."""
    url = f"{(api_url or API_URL).rstrip('/')}/oauth2/applications/@me"
    if not token.strip().isprintable():
        raise PlatformSetupError(WRONG_TOKEN)
    headers = {"Authorization": f"Bot {token.strip()}", "User-Agent": "DiscordBot (bellwether, 1)"}
    try:
        async with session.get(url, headers=headers, timeout=aiohttp.ClientTimeout(total=10)) as response:
            if response.status == 401:
                raise PlatformSetupError(WRONG_TOKEN)
            response.raise_for_status()
            application = await response.json()
    except (aiohttp.ClientError, TimeoutError, ValueError) as error:
        cause = f"HTTP {error.status}" if isinstance(error, aiohttp.ClientResponseError) else "no answer"
        raise PlatformSetupError(
            f"Discord could not check the token ({cause}). "
            "Check the network, and DISCORD_API_URL if it is set."
        ) from None
    line = f"Signed in to Discord as {application['name']}."
    if application.get("interactions_endpoint_url"):
        line += (
            " Warning: commands and buttons will not reach the bot until you clear"
            " Interactions Endpoint URL under General Information in the developer portal."
        )
    return line

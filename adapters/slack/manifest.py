"""The Slack app's manifest, from the table of commands."""

import json
import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from adapters.messages import CommandSpec
from adapters.ports import PlatformSetupError

EVENTS_PATH = "/slack/events"
INSTALL_PATH = "/slack/install"
REDIRECT_PATH = "/slack/oauth_redirect"

SCOPES = (
    "app_mentions:read",
    "channels:history",
    "chat:write",
    "commands",
    "files:write",
    "groups:history",
    "im:history",
    "mpim:history",
)
EVENTS = (
    "app_mention",
    "app_uninstalled",
    "message.channels",
    "message.groups",
    "message.im",
    "message.mpim",
    "tokens_revoked",
)


def manifest(
    commands: Sequence[CommandSpec], prefix: str = "", public_url: str | None = None
) -> dict[str, Any]:
    """For Socket Mode, or with `public_url` for HTTP and OAuth installs."""
    base = (public_url or "").strip().rstrip("/")
    if base and not base.startswith("https://"):
        raise PlatformSetupError("Slack needs a public address that starts with https://.")

    def address(key: str) -> dict[str, str]:
        return {key: base + EVENTS_PATH} if base else {}

    return {
        "display_information": {
            "name": "Bellwether",
            "description": "Answers with live stock, SEC and weather data.",
        },
        "features": {
            "bot_user": {"display_name": "Bellwether", "always_online": True},
            "app_home": {"messages_tab_enabled": True, "messages_tab_read_only_enabled": False},
            "slash_commands": [_slash_command(command, prefix) | address("url") for command in commands],
        },
        "oauth_config": {"scopes": {"bot": list(SCOPES)}}
        | ({"redirect_urls": [base + REDIRECT_PATH]} if base else {}),
        "settings": {
            "socket_mode_enabled": not base,
            "interactivity": {"is_enabled": True} | address("request_url"),
            "event_subscriptions": {"bot_events": list(EVENTS)} | address("request_url"),
        },
    }


def create_app_link(manifest: dict[str, Any]) -> str:
    """Opens Slack's "create an app" page with the manifest filled in."""
    encoded = quote(json.dumps(manifest, separators=(",", ":")), safe="")
    return f"https://api.slack.com/apps?new_app=1&manifest_json={encoded}"


def _slash_command(command: CommandSpec, prefix: str) -> dict[str, Any]:
    name = f"/{prefix}{command.name}"
    if not re.fullmatch(r"/[a-z0-9_-]{1,31}", name):
        raise PlatformSetupError(
            f"Slack refuses the command {name}. Choose a shorter command prefix, "
            "of lower-case letters, digits, - and _."
        )
    hint = " ".join(option.name if option.required else f"[{option.name}]" for option in command.options)
    return {"command": name, "description": command.description} | ({"usage_hint": hint} if hint else {})

"""`bellwether manifest`."""

import json
import sys
from typing import Any

from adapters.discord.invite import application_id, invite_link
from adapters.ports import PlatformSetupError
from adapters.slack.manifest import create_app_link, manifest
from bot.commands.table import SPECS
from bot.errors import SetupError
from bot.settings import Settings


def slack_manifest(settings: Settings) -> dict[str, Any]:
    try:
        return manifest(SPECS, settings.slack_command_prefix, settings.public_url)
    except PlatformSetupError as error:
        raise SetupError(f"{error} See BELLWETHER_SLACK_COMMAND_PREFIX and BELLWETHER_PUBLIC_URL.") from None


def discord_invite(settings: Settings) -> str:
    return invite_link(application_id(settings.discord_token or "") or "APPLICATION_ID")


def show_manifest(settings: Settings) -> None:
    """The links go to standard error, so that the manifest can be piped to a file."""
    slack = slack_manifest(settings)
    print(json.dumps(slack, indent=2), flush=True)
    print(f"\nCreate the Slack app from this manifest:\n{create_app_link(slack)}", file=sys.stderr)
    hint = "" if settings.discord_token else " (set DISCORD_TOKEN to have the id filled in)"
    print(f"\nInvite the Discord bot{hint}:\n{discord_invite(settings)}", file=sys.stderr)

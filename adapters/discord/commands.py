"""Register the slash commands."""

import asyncio
import logging
from collections.abc import Sequence

from discord import AppCommandOptionType, HTTPException
from discord.http import Route

from adapters.discord.connection import FAILURES, Connection, Payload, describe
from adapters.markdown import clip
from adapters.messages import CommandSpec

log = logging.getLogger(__name__)

_SERVERS_AND_BOT_DMS = [0, 1]


async def register(connection: Connection, specs: Sequence[CommandSpec]) -> None:
    """Write them only if they changed, since Discord limits how many may be created in a day."""
    wanted = [_definition(spec) for spec in specs]
    path = f"/applications/{connection.client.application_id}/commands"
    for pause in (5, 60, 600, 0):
        try:
            if _essence(await _registered(connection, path)) != _essence(wanted):
                await connection.call(Route("PUT", path), wanted)
            return
        except FAILURES as error:
            log.warning("Discord's commands were not registered (%s). Mentions still work.", describe(error))
            if isinstance(error, HTTPException) and error.status < 429:
                return
            await asyncio.sleep(pause)


async def _registered(connection: Connection, path: str) -> list[Payload]:
    try:
        return list(await connection.call(Route("GET", path)))
    except HTTPException as error:
        if error.status in (404, 405):
            return []
        raise


def _definition(spec: CommandSpec) -> Payload:
    options = [
        {
            "type": AppCommandOptionType.string.value,
            "name": option.name,
            "description": clip(option.description, 100),
            "required": option.required,
            "autocomplete": option.suggest,
        }
        for option in sorted(spec.options, key=lambda option: not option.required)
    ]
    return {
        "type": 1,
        "name": spec.name,
        "description": clip(spec.description, 100),
        "options": options,
        "contexts": _SERVERS_AND_BOT_DMS,
    }


def _essence(commands: list[Payload]) -> Payload:
    """Discord adds fields of its own, and leaves out those that are false."""
    fields = ("type", "name", "description", "required", "autocomplete")
    return {
        command["name"]: (
            command.get("description"),
            [[option.get(name) or None for name in fields] for option in command.get("options") or ()],
        )
        for command in commands
    }

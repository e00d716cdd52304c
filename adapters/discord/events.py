"""Read Discord's events as Incoming values."""

import asyncio
import logging
import re
from collections.abc import Sequence
from typing import Any

from cachetools import LRUCache
from discord import InteractionType, MessageType
from discord.http import Route

from adapters.discord.connection import FAILURES, Connection, Payload, describe
from adapters.messages import CommandSpec, Incoming

log = logging.getLogger(__name__)

_THREAD_TYPES = (10, 11, 12)
_SPOKEN = (MessageType.default.value, MessageType.reply.value)
_MENTION = re.compile(r"<@[!&]?(\d+)>( ?)")


class Events:
    """Remembers only what that takes: the bot's role in each server, and the parents of threads."""

    def __init__(self, connection: Connection, commands: Sequence[CommandSpec]) -> None:
        self._connection = connection
        self._options = {spec.name: [option.name for option in spec.options] for spec in commands}
        self._bot_roles: dict[str, str] = {}
        self._parents: LRUCache[str, str] = LRUCache(20_000)  # "" for a channel that is no thread

    def note_guild(self, guild: Payload) -> None:
        for role in guild.get("roles", ()):
            self.note_role({"guild_id": guild["id"], "role": role})
        for channel in (*guild.get("channels", ()), *guild.get("threads", ())):
            self.note_channel(channel)

    def note_role(self, event: Payload) -> None:
        if (event["role"].get("tags") or {}).get("bot_id") == self._connection.bot_id:
            self._bot_roles[event["guild_id"]] = event["role"]["id"]

    def note_channel(self, channel: Payload) -> None:
        if channel.get("type") not in _THREAD_TYPES:
            self._parents[channel["id"]] = ""
        elif channel.get("parent_id"):
            self._parents[channel["id"]] = channel["parent_id"]

    def may_concern_us(self, message: Payload) -> bool:
        if message["author"].get("bot") or message["author"].get("system") or message.get("webhook_id"):
            return False
        if message["author"]["id"] == self._connection.bot_id or message.get("type", 0) not in _SPOKEN:
            return False
        if self.is_addressed(message):
            return True
        said = message.get("content", "").strip()
        return bool(said) and not _mentions_anyone(message) and self._known_parent(message) != ""

    async def from_message(self, message: Payload) -> Incoming | None:
        addressed = self.is_addressed(message)
        place = await self._place(message)
        if not addressed and not place["thread"]:
            return None
        text = self._without_mentions(message)
        return Incoming(
            key=message["id"],
            kind="message",
            message_id=message["id"],
            text=text,
            addressed=addressed,
            **place,
        )

    async def from_interaction(self, interaction: Payload) -> Incoming:
        if "type" in (channel := interaction.get("channel") or {}):
            self.note_channel(channel)
        data = interaction["data"]
        clicked = interaction["type"] == InteractionType.component.value
        return Incoming(
            key=interaction["id"],
            kind="button" if clicked else "command",
            text=data["custom_id"] if clicked else self._command_text(data),
            route=route_of(interaction),
            **await self._place({"channel_id": channel.get("id")} | interaction),
        )

    def _command_text(self, data: Payload) -> str:
        values = dict.fromkeys(self._options.get(data["name"], ()), "")
        values |= {option["name"]: str(option.get("value", "")).strip() for option in data.get("options", ())}
        return " ".join(filter(None, [f"/{data['name']}", *values.values()]))

    def is_addressed(self, message: Payload) -> bool:
        if not (guild := message.get("guild_id")):
            return True
        bot = self._connection.bot_id
        if any(user["id"] == bot for user in message.get("mentions", ())):
            return True
        if self._bot_roles.get(guild) in message.get("mention_roles", ()):
            return True
        replied_to = (message.get("referenced_message") or {}).get("author", {})
        return replied_to.get("id") == bot and not _mentions_anyone(message)

    def _without_mentions(self, message: Payload) -> str:
        ours = (self._connection.bot_id, self._bot_roles.get(message.get("guild_id", "")))
        names = {user["id"]: _name(user) for user in message.get("mentions", ())}

        def plain(found: re.Match[str]) -> str:
            return "" if found[1] in ours else f"@{names.get(found[1]) or 'someone'}{found[2]}"

        return _MENTION.sub(plain, message.get("content", "")).strip().lstrip(",:").strip()

    async def _place(self, event: Payload) -> dict[str, Any]:
        member = event.get("member") or {}
        user = event.get("author") or member.get("user") or event["user"]
        here, guild = event["channel_id"], event.get("guild_id") or ""
        parent = self._known_parent(event)
        if parent is None:
            parent = await self._fetch_parent(event)
        return {
            "platform": "discord",
            "workspace": guild,
            "channel": parent or here,
            "thread": here if parent else None,
            "user": user["id"],
            "user_name": member.get("nick") or _name(user),
            "roles": tuple(member.get("roles", ())),
            "lane": f"discord:{here}" if parent or not guild else f"discord:{here}:{user['id']}",
            "direct": not guild,
        }

    def _known_parent(self, event: Payload) -> str | None:
        if not event.get("guild_id") or event.get("channel_type", _THREAD_TYPES[0]) not in _THREAD_TYPES:
            return ""
        return self._parents.get(event["channel_id"])

    async def _fetch_parent(self, event: Payload) -> str:
        here: str = event["channel_id"]
        try:
            async with asyncio.timeout(1.5):
                route = Route("GET", "/channels/{channel_id}", channel_id=here)
                self.note_channel(await self._connection.call(route))
        except FAILURES as error:
            log.warning("A Discord channel could not be looked up (%s).", describe(error))
        # Taken for its own parent, a thread is still answered in the right place.
        return self._parents.get(here, here if "channel_type" in event else "")


def route_of(interaction: Payload) -> dict[str, str]:
    return {name: interaction[name] for name in ("id", "application_id", "token")}


def _mentions_anyone(message: Payload) -> bool:
    listed = message.get("mentions") or message.get("mention_roles") or message.get("mention_everyone")
    return bool(listed or re.search(r"@(everyone|here)\b", message.get("content", "")))


def _name(user: Payload) -> str:
    return user.get("global_name") or user.get("username") or ""

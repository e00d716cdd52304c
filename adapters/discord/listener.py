"""Pass what people say, type and click on Discord to the inbox."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable, Coroutine, Sequence
from contextlib import suppress
from typing import Any

from cachetools import TTLCache
from discord import HTTPException, InteractionResponseType, InteractionType
from discord.http import Route

from adapters.discord.commands import register
from adapters.discord.connection import EPHEMERAL, Connection, Payload, describe
from adapters.discord.events import Events, route_of
from adapters.discord.gateway import Gateway
from adapters.discord.render import NO_PINGS
from adapters.markdown import clip, utf16_length
from adapters.messages import CommandSpec, Incoming
from adapters.ports import Inbox

log = logging.getLogger(__name__)

_ANSWERED = (InteractionType.application_command.value, InteractionType.component.value)
_ALREADY_ACKNOWLEDGED = 40060
_TRY_AGAIN = "I can't reach my database just now. Please try again in a minute."
_TOO_MANY = "I have too many messages waiting. Please send that again in a minute."


class DiscordListener:
    backlog_limit = 5000
    retry_pause = 0.5
    store_deadline = 2.2  # of the 3 s that an interaction lives unanswered

    def __init__(self, connection: Connection, inbox: Inbox, commands: Sequence[CommandSpec]) -> None:
        self._connection = connection
        self._inbox = inbox
        self._commands = commands
        self._events = Events(connection, commands)
        self._backlog: deque[Payload] = deque()
        self._turned_away: TTLCache[tuple[str, str], None] = TTLCache(500, ttl=30)
        self._storing: asyncio.Task[None] | None = None
        self._registering: asyncio.Task[None] | None = None
        self._tasks: set[asyncio.Task[None]] = set()
        handlers = {
            "READY": self._on_ready,
            "GUILD_CREATE": self._events.note_guild,
            "GUILD_ROLE_CREATE": self._events.note_role,
            "CHANNEL_CREATE": self._events.note_channel,
            "THREAD_CREATE": self._events.note_channel,
            "THREAD_UPDATE": self._events.note_channel,
            "MESSAGE_CREATE": self._on_message,
            "INTERACTION_CREATE": self._on_interaction,
        }
        self._gateway = Gateway(connection, {name: _guarded(name, each) for name, each in handlers.items()})

    @property
    def healthy(self) -> bool:
        return self._gateway.healthy

    async def run(self) -> None:
        try:
            await self._gateway.run()
        finally:
            if self._registering:
                self._registering.cancel()
            if self._tasks:
                # Discord will not send these again.
                await asyncio.wait(self._tasks, timeout=self.store_deadline)
            for task in self._tasks:
                task.cancel()

    def _start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._ended)
        return task

    def _ended(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        error = None if task.cancelled() else task.exception()
        if error and not (isinstance(error, HTTPException) and error.code == _ALREADY_ACKNOWLEDGED):
            log.warning("A Discord event was not handled (%s).", describe(error))

    def _on_ready(self, _: Payload) -> None:
        self._registering = self._registering or self._start(register(self._connection, self._commands))

    def _on_message(self, message: Payload) -> None:
        if not self._events.may_concern_us(message):
            return
        if len(self._backlog) >= self.backlog_limit:
            self._turn_away(message)
            return
        self._backlog.append(message)
        if not self._storing or self._storing.done():
            self._storing = self._start(self._store_backlog())

    def _turn_away(self, message: Payload) -> None:
        """One notice for a person in a channel, and few in all, so that one flood does not start another."""
        log.error("A Discord message was dropped: %d are waiting for the database.", len(self._backlog))
        who, told = (message["channel_id"], message["author"]["id"]), self._turned_away
        if self._events.is_addressed(message) and who not in told and len(told) < told.maxsize:
            told[who] = None
            route = Route("POST", "/channels/{channel_id}/messages", channel_id=message["channel_id"])
            question = {"message_id": message["id"], "fail_if_not_exists": False}
            notice = {"content": _TOO_MANY, "allowed_mentions": NO_PINGS, "message_reference": question}
            once = {"nonce": message["id"], "enforce_nonce": True}
            self._start(self._connection.call(route, notice | once))

    async def _store_backlog(self) -> None:
        """Store side by side, but never two of one lane: the second could overtake a failed first."""
        batch: dict[str, Incoming] = {}
        while self._backlog:
            if incoming := await self._read(self._backlog.popleft()):
                if incoming.lane in batch:
                    await self._store(list(batch.values()))
                    batch = {}
                batch[incoming.lane] = incoming
            if len(batch) == 100 or not self._backlog:
                await self._store(list(batch.values()))
                batch = {}

    async def _read(self, message: Payload) -> Incoming | None:
        try:
            return await self._events.from_message(message)
        except Exception as error:
            log.warning("A Discord message was not understood (%s).", describe(error))
            return None

    async def _store(self, batch: list[Incoming]) -> None:
        tries = 0
        while batch:
            outcomes = await asyncio.gather(*map(self._inbox.accept, batch), return_exceptions=True)
            errors = [outcome for outcome in outcomes if isinstance(outcome, BaseException)]
            batch = [each for each, outcome in zip(batch, outcomes, strict=True) if outcome in errors]
            if batch:
                if tries % 60 == 0:
                    log.warning("Discord messages are waiting for the database (%s).", describe(errors[0]))
                tries += 1
                await asyncio.sleep(self.retry_pause)

    def _on_interaction(self, interaction: Payload) -> None:
        kind = interaction["type"]
        if kind == InteractionType.autocomplete.value:
            self._start(self._suggest(interaction))
        elif kind in _ANSWERED and interaction["id"] not in self._connection.deferring:
            self._connection.deferring[interaction["id"]] = asyncio.Event()
            self._start(self._store_and_defer(interaction))

    async def _store_and_defer(self, interaction: Payload) -> None:
        route = route_of(interaction)
        try:
            try:
                async with asyncio.timeout(self.store_deadline):
                    private = await self._inbox.accept(await self._events.from_interaction(interaction))
            except Exception as error:
                log.warning("A Discord command was not stored (%s).", describe(error))
                notice = {"content": _TRY_AGAIN, "flags": EPHEMERAL, "allowed_mentions": NO_PINGS}
                await self._connection.respond(route, InteractionResponseType.channel_message.value, notice)
            else:
                await self._connection.defer(route, private)
        finally:
            self._connection.deferring.pop(interaction["id"]).set()

    async def _suggest(self, interaction: Payload) -> None:
        data = interaction["data"]
        choices = [
            {"name": clip(label, 100), "value": value}
            for option in data.get("options", ())
            if option.get("focused")
            for label, value in self._inbox.suggest(
                data["name"], option["name"], str(option.get("value", ""))
            )
            if label and 0 < utf16_length(value) <= 100
        ]
        kind = InteractionResponseType.autocomplete_result.value
        with suppress(HTTPException):  # the person has typed on
            await self._connection.respond(route_of(interaction), kind, {"choices": choices[:25]})


def _guarded(name: str, handler: Callable[[Payload], None]) -> Callable[[Payload], None]:
    """One odd event must not take the socket down."""

    def handle(event: Payload) -> None:
        try:
            handler(event)
        except Exception as error:
            log.warning("A Discord %s event was not understood (%s).", name, describe(error))

    return handle

"""The way in: check who is asking, store the message, and hand it to a runner."""

import asyncio
import math
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Protocol
from weakref import WeakValueDictionary

from msgspec.structs import replace
from sqlalchemy import Connection

from adapters.messages import Answer, Incoming
from bot.access import TERMINAL, Access
from bot.commands.table import ACTIONS, COMMANDS, PRIVATE_ACTIONS, action_of, parse
from bot.engine.guesses import only_cashtags
from bot.logs import Redactor
from bot.store import history, inbox, retention
from bot.store.database import Database, DatabaseDown
from bot.store.inbox import Entry
from tools.errors import ToolError
from tools.sec.edgar import Edgar
from tools.stocks.symbols import suggest

MAX_MESSAGE_CHARS = 8_000
MAX_IN_LANE = 100
MAX_WAITING = 5_000


class InboxFull(Exception):
    """Even the refusals have piled up, so nothing more is stored or acknowledged."""


class Runner(Protocol):
    def enqueue(self, connection: Connection, entry: Entry) -> None:
        """Called in the transaction that stores the message, in a database thread."""

    def start(self, entry: Entry) -> None:
        """Called once that transaction is committed."""

    def look_again(self) -> None:
        """A commit was cut off, so a message may be stored that `start` never heard of."""


class Intake:
    def __init__(
        self,
        database: Database,
        runner: Runner,
        access: Access,
        rate_limit: int,
        redact: Redactor,
        edgar: Edgar,
    ) -> None:
        self._database = database
        self._runner = runner
        self._access = access
        self._rate_limit = rate_limit
        self._redact = redact
        self._edgar = edgar
        self._lanes: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._loading: asyncio.Task[None] | None = None

    async def accept(self, incoming: Incoming) -> bool:
        return (await self.admit(incoming))[1]

    async def admit(self, incoming: Incoming) -> tuple[Entry | None, bool]:
        """The stored entry (None for a copy, or if it is not for us), and whether its reply is private."""
        # A caller that gives up can't stop the commit, and a stored message must still be started.
        return await asyncio.shield(self._admit(incoming))

    async def _admit(self, incoming: Incoming) -> tuple[Entry | None, bool]:
        # Postgres has several threads, which could store one lane's messages out of order.
        async with self._lanes.setdefault(incoming.lane, asyncio.Lock()):
            try:
                entry, private = await self._database.run(self._store, incoming)
            except DatabaseDown:
                self._runner.look_again()
                raise
            if entry:
                self._runner.start(entry)
        return entry, private

    def suggest(self, command: str, option: str, typed: str) -> Sequence[tuple[str, str]]:
        if command == "bellwether":
            return [(action, action) for action in ACTIONS if action.startswith(typed.strip().lower())]
        if not self._loading or self._loading.done():
            self._loading = asyncio.create_task(self._load_companies())
        labels = {symbol: label for label, symbol in [*self._edgar.suggest(typed), *suggest(typed)]}
        order = dict.fromkeys(symbol for _, symbol in [*suggest(typed), *self._edgar.suggest(typed)])
        return [(labels[symbol], symbol) for symbol in order][:25]

    async def _load_companies(self) -> None:
        with suppress(ToolError):
            await self._edgar.directory()
        await asyncio.sleep(60)  # no sooner is the SEC asked again

    async def forget_workspace(self, platform: str, workspace: str) -> None:
        await self._database.run(retention.forget_workspace, platform, workspace)

    def _store(self, connection: Connection, incoming: Incoming) -> tuple[Entry | None, bool]:
        allowed = self._access.allows(incoming)
        if not incoming.addressed and not (allowed and history.expects(connection, incoming)):
            return None, False
        refusal = None
        if not allowed:
            refusal = "I'm not allowed to answer you here. Ask whoever runs this bot for access."
        elif len(incoming.text) > MAX_MESSAGE_CHARS:
            refusal = f"That message is too long. Keep it under {MAX_MESSAGE_CHARS:,} characters."
        text = "" if refusal else self._redact(_storable(incoming.text))
        ordered, private = _handling(text)
        refusal = refusal or self._over_limit(connection, incoming, ordered)
        # On Slack a command or a click can come from a DM between two people, where the other sees it too.
        alone = incoming.direct and (incoming.kind == "message" or incoming.platform == TERMINAL)
        private = (private or bool(refusal)) and not alone
        name = _storable(incoming.user_name)
        incoming = replace(incoming, text="" if refusal else text, user_name=name, private=private)
        if refusal:
            entry = inbox.add(connection, incoming, False, Answer(text=refusal), refused=True)
        else:
            entry = inbox.add(connection, incoming, ordered)
        if entry:
            self._runner.enqueue(connection, entry)
        return entry, private

    def _over_limit(self, connection: Connection, incoming: Incoming, ordered: bool) -> str | None:
        if incoming.platform == TERMINAL:
            return None
        load = inbox.load(connection, incoming, ordered)
        if load.in_all >= 2 * MAX_WAITING:
            raise InboxFull
        if load.in_lane >= MAX_IN_LANE or load.in_all >= MAX_WAITING:
            return "I have too many messages waiting. Please send that again in a minute."
        if load.first_of_minute and 0 < self._rate_limit <= load.last_minute:
            wait = math.ceil(load.first_of_minute + 60 - time.time())
            return (
                f"You have reached the limit of {self._rate_limit} messages a minute. Try again in {wait} s."
            )
        return None


def _storable(text: str) -> str:
    """JSON can carry a NUL or half a surrogate pair, which the databases can't store."""
    return text.replace("\0", "").encode(errors="replace").decode()


def _handling(text: str) -> tuple[bool, bool]:
    """Whether a message must wait its turn, and whether its reply is for the asker alone."""
    if not (command := parse(text)):
        return not only_cashtags(text), False
    name, rest = command
    if name == "bellwether":
        action = action_of(rest)[0]
        return action not in ("help", "usage"), action in PRIVATE_ACTIONS
    return name in COMMANDS and not COMMANDS[name].read_only, False

"""Polls whatever is due, and hands what it has to say to the inbox, exactly once."""

import asyncio
import logging
import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from msgspec.structs import replace
from sqlalchemy import Connection

from adapters.messages import Answer
from bot.access import TERMINAL, Access
from bot.inbox.intake import Runner
from bot.store import feeds, inbox, watches
from bot.store.database import Database, DatabaseDown, sql
from bot.store.feeds import Feed, Lease, Pace
from bot.store.inbox import Entry
from bot.store.watches import Kind, Watch
from tools.errors import ToolError

log = logging.getLogger(__name__)

MAX_BACKLOG = 1_000  # well under the number of waiting messages at which people are turned away
IDLE_SECONDS = 1.0


class Change(NamedTuple):
    watch: Watch
    state: object
    posts: Sequence[Answer | str] = ()  # a string is a question for the model


class Polled(NamedTuple):
    changes: Sequence[Change] = ()
    due_at: float | None = None  # by default, in the next round
    memo: str | None = None


class Poller(Protocol):
    @property
    def pace(self) -> Pace: ...

    async def poll(self, feed: Feed) -> Polled:
        """It changes nothing itself, so any process may do it again."""


class Watcher:
    def __init__(
        self,
        database: Database,
        runner: Runner,
        access: Access,
        platforms: Sequence[str],
        pollers: Mapping[Kind, Poller],
        poll_seconds: float,
    ) -> None:
        self._database = database
        self._runner = runner
        self._access = access
        self._platforms = platforms
        self._pollers = pollers
        self._poll_seconds = poll_seconds
        self._failing: dict[Kind, float] = {}

    async def run(self) -> None:
        """Until cancelled. Each kind has a task of its own, so that a slow provider delays no other."""
        busy: dict[Kind, asyncio.Task[None]] = {}
        async with asyncio.TaskGroup() as tasks:
            while True:
                wait = min(IDLE_SECONDS, self._poll_seconds)
                ahead = await self._database.persist(feeds.outlook, self._platforms)
                for kind, (total, ready_at) in ahead.items():
                    if ready_at > time.time():
                        wait = min(wait, ready_at - time.time())
                    elif kind not in busy or busy[kind].done():
                        busy[kind] = tasks.create_task(self._work(kind, total))
                await asyncio.sleep(wait)

    async def _work(self, kind: Kind, total: int) -> None:
        pace = self._pollers[kind].pace
        try:
            while True:
                lease = await self._database.run(feeds.claim, kind, self._platforms, pace, total)
                if not lease.feeds:
                    return
                polled = await asyncio.gather(*(self._poll(kind, feed) for feed in lease.feeds))
                for entry in await self._database.run(self._settle, lease, polled):
                    self._runner.start(entry)
                await asyncio.sleep(lease.next_at - time.time())
        except DatabaseDown:
            self._runner.look_again()
        except Exception:
            log.exception("A round of %s checks failed", kind)

    async def _poll(self, kind: Kind, feed: Feed) -> Polled:
        poller = self._pollers[kind]
        try:
            async with asyncio.timeout(poller.pace.lease_seconds):
                return await poller.poll(feed)
        except (ToolError, TimeoutError, DatabaseDown) as error:
            if time.time() - self._failing.get(kind, 0) > 60:
                self._failing[kind] = time.time()
                log.warning("A %s check failed, and will be repeated: %r", kind, error)
        except Exception:
            log.exception("A %s check failed", kind)
        return Polled(memo=feed.memo)

    def _settle(self, connection: Connection, lease: Lease, polled: Sequence[Polled]) -> list[Entry]:
        results = {feed.subject: result for feed, result in zip(lease.feeds, polled, strict=True)}
        next_round = lease.taken_at + self._poll_seconds
        held = feeds.release(
            connection, lease, [(name, one.due_at or next_round, one.memo) for name, one in results.items()]
        )
        changes = [change for subject in held for change in results[subject].changes]
        room = MAX_BACKLOG - inbox.backlog(connection)[0] if changes else 0
        entries: list[Entry] = []
        for change in changes:
            if change.posts and len(entries) >= room:
                feeds.put_off(connection, change.watch, next_round)
            else:
                entries += self._apply(connection, change)
        return entries

    def _apply(self, connection: Connection, change: Change) -> list[Entry]:
        watch, entries = change.watch, []
        if not (origin := watches.advance(connection, watch, change.state)):
            return []
        if change.posts and not self._access.allows(origin):
            watches.pause(connection, watch)
            return []
        for number, post in enumerate(change.posts):
            key = f"watch:{watch.id}:{watch.version}:{number}:{origin.key}"
            # One lane paces a channel's posts. A question is slow, and a closed chat must block no other.
            alone = isinstance(post, str) or origin.platform == TERMINAL
            incoming = replace(origin, key=key, lane=key if alone else f"watch:{watches.place_of(origin)}")
            if isinstance(post, str):
                # After /ask, no text can be taken for a command.
                entry = inbox.add(connection, replace(incoming, text=f"/ask {post}"), True)
            else:
                entry = inbox.add(connection, incoming, True, post)
            if entry:
                # The owner did not send this, so it must not count towards their messages a minute.
                sql(connection, "UPDATE inbox SET user_id = '' WHERE id = :id", id=entry.id)
                self._runner.enqueue(connection, entry)
                entries.append(entry)
        return entries

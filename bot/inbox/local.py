"""The runner for one process: a task for each message, which waits for those before it in its lane."""

import asyncio
from collections import defaultdict
from typing import Any

from sqlalchemy import Connection

from bot.engine.turn import Turn
from bot.inbox.handler import Handler
from bot.store import inbox
from bot.store.database import Database
from bot.store.inbox import Entry


class LocalRunner:
    def __init__(self, database: Database, handler: Handler, concurrency: int, recovers: list[str]) -> None:
        """`recovers` names the platforms whose unanswered messages belong to this process."""
        self.tasks: dict[int, asyncio.Task[Turn | None]] = {}
        self._lanes: dict[str, dict[int, asyncio.Task[Any]]] = defaultdict(dict)
        self._database = database
        self._handler = handler
        self._slots = asyncio.Semaphore(concurrency)
        self._recovers = recovers
        self._looking: asyncio.Task[None] | None = None

    def enqueue(self, connection: Connection, entry: Entry) -> None:
        """The inbox row is all the queue that one process needs."""

    def start(self, entry: Entry) -> None:
        if entry.id not in self.tasks:
            earlier = [task for row_id, task in self._lanes[entry.lane].items() if row_id < entry.id]
            task = asyncio.create_task(self._run(entry, earlier))
            self.tasks[entry.id] = self._lanes[entry.lane][entry.id] = task
            task.add_done_callback(lambda _: self._forget(entry))

    def look_again(self) -> None:
        if self._looking:
            self._looking.cancel()
        self._looking = asyncio.create_task(self._look_twice())

    async def _look_twice(self) -> None:
        await self.recover()
        await asyncio.sleep(15)  # the server may have been still at work on that commit
        await self.recover()

    async def recover(self) -> None:
        for entry in await self._database.persist(inbox.waiting, self._recovers):
            self.start(entry)

    async def drain(self, seconds: float) -> None:
        """What is unfinished after this long stays in the inbox for the next start."""
        if self.tasks:
            await asyncio.wait(self.tasks.values(), timeout=seconds)
        unfinished = [*self.tasks.values(), *filter(None, [self._looking])]
        for task in unfinished:
            task.cancel()
        await asyncio.gather(*unfinished, return_exceptions=True)

    async def _run(self, entry: Entry, earlier: list[asyncio.Task[Any]]) -> Turn | None:
        if not entry.ordered:
            return await self._handler.handle(entry.id)
        if earlier:
            await asyncio.wait(earlier)
        async with self._slots:
            return await self._handler.handle(entry.id)

    def _forget(self, entry: Entry) -> None:
        del self.tasks[entry.id], self._lanes[entry.lane][entry.id]
        if not self._lanes[entry.lane]:
            del self._lanes[entry.lane]

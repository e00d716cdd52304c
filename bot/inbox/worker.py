"""Takes jobs from the queue and answers them.

Procrastinate's own worker stops when Postgres restarts, and stops its heartbeat before it drains, which
hands its turns to others while it still answers them. So this loop drives its job manager instead.
"""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from typing import Any

from procrastinate import PsycopgConnector
from procrastinate.exceptions import ConnectorException
from procrastinate.jobs import Job
from procrastinate.manager import JobManager
from psycopg import AsyncConnection
from psycopg_pool import AsyncConnectionPool

from bot.inbox.handler import Handler
from bot.inbox.queue import queue_name
from bot.store.database import POSTGRES_TIMEOUTS, Database

log = logging.getLogger(__name__)

BEAT_SECONDS = 1
DEAD_SECONDS = 5  # a worker that is silent for this long loses its turns
RETRY_SECONDS = 0.5

# A worker that was given up for dead comes back under its old id.
BEAT = """INSERT INTO procrastinate_workers (id) OVERRIDING SYSTEM VALUE VALUES (%(worker)s)
    ON CONFLICT (id) DO UPDATE SET last_heartbeat = now()"""
# One statement, where Procrastinate's two would let a second worker free a job that was just taken over.
FREE = "UPDATE procrastinate_jobs SET status = 'todo' WHERE status = 'doing' AND "
FREE_ORPHANS = FREE + "worker_id IS NULL"
FREE_STRAYS = FREE + "worker_id = %(worker)s AND id <> ALL(%(running)s::bigint[])"
# The worker that took a job over may have deleted it already.
DELETE = "DELETE FROM procrastinate_jobs WHERE id = %(job)s"
# The queue is usually empty, and a plan made for that compares every job with every other in a burst.
BY_INDEX = "SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_sort = off; SET jit = off"


class Worker:
    def __init__(
        self, jobs: JobManager, worker_id: int, handler: Handler, platforms: Iterable[str], concurrency: int
    ) -> None:
        self._jobs = jobs
        self._execute = jobs.connector.execute_query_async
        self._id = worker_id
        self._handler = handler
        self._platforms = list(platforms)
        self._concurrency = concurrency
        self._running: dict[asyncio.Task[None], Job] = {}
        self._wake = asyncio.Event()
        self._last_beat = time.monotonic()

    @property
    def healthy(self) -> bool:
        return time.monotonic() - self._last_beat < DEAD_SECONDS

    async def run(self) -> None:
        """Take jobs until cancelled."""
        async with asyncio.TaskGroup() as group:
            group.create_task(self._listen())
            group.create_task(self._fetch())

    async def drain(self, seconds: float) -> None:
        """What is unfinished after this long goes to another worker."""
        if self._running:
            await asyncio.wait(self._running, timeout=seconds)
        for task in self._running:
            task.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)

    async def beat(self) -> None:
        """Show that this worker lives, and free the jobs of those that do not."""
        judge_from = 0.0
        while True:
            with suppress(ConnectorException):
                await self._execute(BEAT, worker=self._id)
                silence, self._last_beat = time.monotonic() - self._last_beat, time.monotonic()
                if silence > DEAD_SECONDS / 2:
                    # What kept this worker from the database may have kept the others too.
                    judge_from = self._last_beat + DEAD_SECONDS
                if self._last_beat > judge_from:
                    await self._jobs.prune_stalled_workers(DEAD_SECONDS)
                await self._execute(FREE_ORPHANS)
            # Nothing announces a freed job, nor one whose lane another worker has left.
            self._wake.set()
            await asyncio.sleep(BEAT_SECONDS)

    async def _listen(self) -> None:
        async def wake(**_: Any) -> None:
            self._wake.set()

        while True:
            with suppress(ConnectorException):
                await self._jobs.listen_for_jobs(on_notification=wake)
            await asyncio.sleep(RETRY_SECONDS)

    async def _fetch(self) -> None:
        cut_off = False
        while True:
            self._wake.clear()
            try:
                if cut_off:  # that fetch may have taken a job all the same
                    running = [job.id for job in self._running.values()]
                    await self._execute(FREE_STRAYS, worker=self._id, running=running)
                job, cut_off = await self._jobs.fetch_job(self._open_queues(), self._id), False
            except ConnectorException:
                log.warning("The queue can't be read. Trying again.")
                cut_off = True
                await asyncio.sleep(RETRY_SECONDS)
                continue
            if job:
                task = asyncio.create_task(self._answer(job))
                self._running[task] = job
                task.add_done_callback(self._forget)
            else:
                await self._wake.wait()

    def _open_queues(self) -> list[str]:
        questions = sum(job.lock is not None for job in self._running.values())
        sorts = (False, True) if questions < self._concurrency else (False,)
        return [queue_name(platform, ordered) for platform in self._platforms for ordered in sorts]

    async def _answer(self, job: Job) -> None:
        await self._handler.handle(int(str(job.task_kwargs["row_id"])))
        while True:
            with suppress(ConnectorException):
                return await self._execute(DELETE, job=job.id)
            await asyncio.sleep(RETRY_SECONDS)

    def _forget(self, task: asyncio.Task[None]) -> None:
        if self._running.pop(task).lock:
            self._wake.set()


@asynccontextmanager
async def open_worker(
    database: Database, handler: Handler, platforms: Iterable[str], concurrency: int
) -> AsyncIterator[Worker]:
    """The queue has connections of its own, so that busy turns can't delay the heartbeat."""
    _, address = database.engine.dialect.create_connect_args(database.url)
    pool: AsyncConnectionPool = AsyncConnectionPool(
        kwargs=POSTGRES_TIMEOUTS | dict(address),
        configure=_configure,
        min_size=2,
        timeout=3,
        reconnect_timeout=1,  # or its pauses would double all through an outage
        open=False,
    )
    async with pool:
        connector = PsycopgConnector()
        await connector.open_async(pool)
        jobs = JobManager(connector)
        worker_id = await _register(jobs)
        worker = Worker(jobs, worker_id, handler, platforms, concurrency)
        beating = asyncio.create_task(worker.beat())
        try:
            yield worker
        finally:
            beating.cancel()
            await asyncio.wait([beating])
            with suppress(ConnectorException, TimeoutError):
                await asyncio.wait_for(jobs.unregister_worker(worker_id), 1)


async def _register(jobs: JobManager) -> int:
    while True:
        with suppress(ConnectorException):
            return await jobs.register_worker()
        await asyncio.sleep(RETRY_SECONDS)


async def _configure(connection: AsyncConnection[Any]) -> None:
    await connection.set_autocommit(True)  # a frozen worker then holds no lock on the queue
    await connection.execute(BY_INDEX)

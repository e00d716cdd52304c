"""`bellwether run` answers every waiting message, so it can't share a database with another, or with workers.

Both kinds of lock die with the process, so a crash leaves nothing to clean up.
"""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager, suppress
from pathlib import Path
from typing import Any

import filelock
import sqlalchemy as sa
from sqlalchemy import Connection

from bot.errors import SetupError
from bot.store.database import Database, DatabaseDown, outages, sql

TAKEN = (
    "Another `bellwether run`, or a gateway or worker, is already using this database. Stop it first, or "
    "change DATABASE_URL. For several processes, use only `bellwether gateway` and `worker`, on Postgres."
)
TAKEN_BY_RUN = "`bellwether run` is using this database. Stop it before you start a gateway or a worker."
NAME_CHARS = 63  # all that Postgres keeps


@asynccontextmanager
async def sole_runner(database: Database) -> AsyncIterator[None]:
    if database.is_postgres:
        async with _holding(_SessionLock(database, "bellwether run", shared=False)):
            yield
    else:
        with _file_lock(str(database.url.database)):
            yield


def cluster_member(database: Database, name: str) -> AbstractAsyncContextManager[None]:
    return _holding(_SessionLock(database, name, shared=True))


def is_present(connection: Connection, name: str) -> bool:
    """Whether a cluster member of this name is connected."""
    named = "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND application_name = :name"
    return bool(sql(connection, named, name=name[:NAME_CHARS]).first())


@contextmanager
def _file_lock(database: str) -> Iterator[None]:
    file_lock = filelock.FileLock(f"{Path(database).resolve()}-lock", blocking=False)
    try:
        if database != ":memory:":
            file_lock.acquire()
    except filelock.Timeout:
        raise SetupError(TAKEN) from None
    try:
        yield
    finally:
        file_lock.release()


class _SessionLock:
    def __init__(self, database: Database, name: str, shared: bool) -> None:
        self._engine = database.engine.execution_options(isolation_level="AUTOCOMMIT")
        self._name = name[:NAME_CHARS]
        self._shared = shared
        self._connection: Connection | None = None
        self._session: dict[str, Any] = {}

    def hold(self) -> None:
        """Take the lock, or take it again if its connection has been lost."""
        with suppress(sa.exc.DBAPIError):
            if self._connection:
                sql(self._connection, "SELECT 1")
                return
        self.release()
        try:
            with outages():
                self._connection = self._engine.connect()
                self._connection.detach()
                self._take(self._connection)
        except BaseException:
            self.release()
            raise

    def release(self) -> None:
        if connection := self._connection:
            self._connection = None
            connection.invalidate()

    def _take(self, connection: Connection) -> None:
        if self._session:  # after a network fault the server may still keep it, and its lock
            ours = "FROM pg_stat_activity WHERE pid = :pid AND backend_start = :backend_start"
            sql(connection, f"SELECT pg_terminate_backend(pid, 2000) {ours}", **self._session)
        session = "SELECT pid, backend_start FROM pg_stat_activity WHERE pid = pg_backend_pid()"
        self._session = sql(connection, session).one()._asdict()
        take = f"SELECT pg_try_advisory_lock{'_shared' if self._shared else ''}(hashtextextended('run', 0))"
        if not sql(connection, take).scalar():
            raise SetupError(TAKEN_BY_RUN if self._shared else TAKEN)
        sql(connection, "SELECT set_config('application_name', :name, false)", name=self._name)


@asynccontextmanager
async def _holding(lock: _SessionLock) -> AsyncIterator[None]:
    """A restart of Postgres drops the lock. If another process gets it first, this one stops."""
    leaving = asyncio.Event()

    async def keep() -> None:
        while not leaving.is_set():
            with suppress(DatabaseDown):
                await asyncio.to_thread(lock.hold)
            with suppress(TimeoutError):
                await asyncio.wait_for(leaving.wait(), 1)

    await asyncio.to_thread(lock.hold)
    try:
        async with asyncio.TaskGroup() as group:
            group.create_task(keep())
            yield
            leaving.set()
    except BaseExceptionGroup as errors:
        raise errors.exceptions[0] from None
    finally:
        lock.release()

"""`bellwether run` answers every waiting message, so two of them on one database would answer each twice."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import filelock

from bot.errors import SetupError
from bot.store.database import Database, sql

TAKEN = (
    "Another `bellwether run` is already using this database. Stop it first, or change DATABASE_URL. "
    "For several processes, use `bellwether gateway` and `bellwether worker` on Postgres."
)


@asynccontextmanager
async def sole_runner(database: Database) -> AsyncIterator[None]:
    """Both kinds of lock die with the process, so a crash leaves nothing to clean up."""
    if database.is_postgres:
        connection = await asyncio.to_thread(
            database.engine.execution_options(isolation_level="AUTOCOMMIT").connect
        )
        connection.detach()
        try:
            take = "SELECT pg_try_advisory_lock(hashtextextended('run', 0))"
            if not (await asyncio.to_thread(sql, connection, take)).scalar():
                raise SetupError(TAKEN)
            yield
        finally:
            connection.invalidate()
    elif database.url.database == ":memory:":
        yield
    else:
        file_lock = filelock.FileLock(f"{Path(str(database.url.database)).resolve()}-lock", blocking=False)  # noqa: ASYNC240
        try:
            file_lock.acquire()
        except filelock.Timeout:
            raise SetupError(TAKEN) from None
        try:
            yield
        finally:
            file_lock.release()

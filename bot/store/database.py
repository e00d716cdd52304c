"""SQLite or Postgres. A query is a plain function of a connection, run as one transaction in a thread."""

import asyncio
import logging
import sqlite3
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, partial
from importlib.resources import files
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

import platformdirs
import sqlalchemy as sa
import stamina
from sqlalchemy import Connection

from bot.errors import SetupError
from migrations import HEAD

log = logging.getLogger(__name__)

P = ParamSpec("P")
T = TypeVar("T")
Query = Callable[Concatenate[Connection, P], T]

POSTGRES_CONNECTIONS = 4
# Without these a server that vanishes would hold a thread for minutes.
POSTGRES_TIMEOUTS = {
    "connect_timeout": 3,
    "tcp_user_timeout": 10_000,
    "keepalives_idle": 10,
    "keepalives_interval": 3,
}
# The server ends a session that is frozen in a transaction, or whose host is gone, and so frees its locks.
POSTGRES_SESSION = """SET idle_in_transaction_session_timeout = '5s';
    SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 3; SET tcp_keepalives_count = 3"""
_text = cache(sa.text)


class DatabaseDown(Exception):
    """It can't be reached just now. The transaction may still have been committed."""


@contextmanager
def outages() -> Iterator[None]:
    """Raise DatabaseDown for the errors that may pass."""
    try:
        yield
    except sa.exc.DBAPIError as error:
        if error.connection_invalidated or isinstance(error, sa.exc.OperationalError | sa.exc.InterfaceError):
            raise DatabaseDown(str(error.orig).partition("\n")[0]) from None
        raise


def sql(connection: Connection, statement: str, **values: object) -> sa.CursorResult[*tuple[Any, ...]]:
    """Run a statement that both databases understand."""
    return connection.execute(_text(statement), values)


def lock(connection: Connection, name: str) -> None:
    """Keep out others who lock this name until the transaction ends. SQLite has one writer anyway."""
    if connection.dialect.name == "postgresql":
        sql(connection, "SELECT pg_advisory_xact_lock(hashtextextended(:name, 0))", name=name)


def lock_schema(connection: Connection) -> None:
    lock(connection, "migrations")
    if connection.dialect.name == "postgresql":
        sql(connection, "SET LOCAL idle_in_transaction_session_timeout = '2min'")  # imports can be slow


def data_folder() -> Path:
    folder = platformdirs.user_data_path("bellwether", appauthor=False)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def parse_url(url: str | None) -> sa.URL:
    try:
        parsed = (
            sa.make_url(url)
            if url
            else sa.URL.create("sqlite", database=str(data_folder() / "bellwether.db"))
        )
    except (sa.exc.ArgumentError, ValueError):
        parsed = sa.URL.create("unknown")
    if parsed.get_backend_name() == "sqlite":
        return parsed.set(drivername="sqlite", database=str(Path(parsed.database or ":memory:").expanduser()))
    if parsed.get_backend_name() in ("postgres", "postgresql"):
        return parsed.set(drivername="postgresql+psycopg")
    raise SetupError(
        "DATABASE_URL must look like sqlite:///bellwether.db or postgresql://user:password@host/name."
    )


class Database:
    def __init__(self, url: str | None) -> None:
        self.url = parse_url(url)
        self.is_postgres = self.url.get_backend_name() == "postgresql"
        self.engine = _postgres(self.url) if self.is_postgres else _sqlite(self.url)
        self._threads = ThreadPoolExecutor(POSTGRES_CONNECTIONS if self.is_postgres else 1, "database")

    async def run(self, query: Query[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Raises DatabaseDown."""
        work = partial(self._transact, query, *args, **kwargs)
        return await asyncio.get_running_loop().run_in_executor(self._threads, work)

    async def persist(self, query: Query[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Run a query that is safe to repeat, for as long as the database is down."""
        wait = 0.1
        while True:
            try:
                return await self.run(query, *args, **kwargs)
            except DatabaseDown as error:
                log.warning("The database is down (%s). Trying again.", error)
                await asyncio.sleep(wait)
                wait = min(wait * 2, 3)

    def _transact(self, query: Query[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        with outages(), self.engine.begin() as connection:
            return query(connection, *args, **kwargs)

    async def migrate(self, schema: Query[[], None] | None = None) -> None:
        """Bring the bot's tables, or another schema, up to date."""
        try:
            await self.run(schema or _migrate)
        except (DatabaseDown, sa.exc.DatabaseError, OSError) as error:
            cause = str(getattr(error, "orig", error)).partition("\n")[0]
            raise SetupError(f"I can't open the database ({cause}). Check DATABASE_URL.") from None

    async def close(self) -> None:
        await asyncio.get_running_loop().run_in_executor(self._threads, self.engine.dispose)
        self._threads.shutdown(wait=False)


def _postgres(url: sa.URL) -> sa.Engine:
    def configure(connection: Any, _: object) -> None:
        connection.execute(POSTGRES_SESSION)
        connection.commit()

    engine = sa.create_engine(
        url,
        pool_size=POSTGRES_CONNECTIONS,
        pool_pre_ping=True,
        hide_parameters=True,
        connect_args=POSTGRES_TIMEOUTS,
    )
    sa.event.listen(engine, "connect", configure)
    return engine


def _sqlite(url: sa.URL) -> sa.Engine:
    def connect() -> sqlite3.Connection:
        if url.database != ":memory:":
            file = Path(str(url.database))
            file.parent.mkdir(parents=True, exist_ok=True)
            file.touch(mode=0o600)
        connection = sqlite3.connect(
            str(url.database), timeout=10, isolation_level=None, check_same_thread=False
        )
        # If two processes open a new file at once, SQLite refuses one of them without waiting.
        retry = stamina.RetryingCaller(attempts=6, wait_initial=0.02, wait_jitter=0.05)
        retry(sqlite3.OperationalError, connection.execute, "PRAGMA journal_mode=WAL")
        for pragma in ("synchronous=NORMAL", "foreign_keys=ON", "secure_delete=ON"):
            connection.execute(f"PRAGMA {pragma}")
        return connection

    engine = sa.create_engine(url, creator=connect, poolclass=sa.StaticPool, hide_parameters=True)
    # A transaction that starts by reading can't wait for the write lock that another process holds.
    sa.event.listen(engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN IMMEDIATE"))
    return engine


def _migrate(connection: Connection) -> None:
    lock_schema(connection)
    if sa.inspect(connection).has_table("alembic_version"):
        version = sql(connection, "SELECT version_num FROM alembic_version").scalar() or ""
        if version == HEAD:
            return
        if version > HEAD:
            raise SetupError("This database belongs to a newer Bellwether. Upgrade, or change DATABASE_URL.")
    # Alembic is slow to import and seldom needed.
    from alembic import command, config

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", str(files("migrations")).replace("%", "%%"))
    command.upgrade(settings, "head")

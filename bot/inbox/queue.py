"""The way from a gateway to the workers: a Procrastinate job for each message, holding only its row's id."""

from pathlib import Path

from procrastinate import SyncPsycopgConnector
from procrastinate.jobs import Job
from procrastinate.manager import JobManager
from procrastinate.schema import SchemaManager
from sqlalchemy import Connection

from bot.errors import SetupError
from bot.store import inbox
from bot.store.database import lock, lock_schema, sql
from bot.store.inbox import Entry


def queue_name(platform: str, ordered: bool) -> str:
    """Lookups have their own queue, which a worker reads even with every question slot full."""
    return f"{platform}-{'questions' if ordered else 'lookups'}"


class QueueRunner:
    def __init__(self) -> None:
        # It is never opened, since each job is written through the caller's connection.
        self._jobs = JobManager(SyncPsycopgConnector())

    def enqueue(self, connection: Connection, entry: Entry) -> None:
        job = Job(
            task_name="answer",
            task_kwargs={"row_id": entry.id},
            queue=queue_name(entry.platform, entry.ordered),
            lock=entry.lane if entry.ordered else None,
            queueing_lock=None,
        )
        self._jobs.defer_job(job, connection.connection.driver_connection)

    def start(self, entry: Entry) -> None:
        """Postgres tells the workers at the commit."""

    def look_again(self) -> None:
        """A message and its job are committed together, so neither can be missed."""

    def adopt(self, connection: Connection) -> None:
        """Give a job to each message that `bellwether run` left waiting."""
        lock(connection, "adopt")
        waiting = inbox.waiting(connection, ["slack", "discord"])
        queued = set(sql(connection, "SELECT (args->>'row_id')::bigint FROM procrastinate_jobs").scalars())
        for entry in waiting:
            if entry.id not in queued:
                self.enqueue(connection, entry)


def install_schema(connection: Connection) -> None:
    """Create or upgrade Procrastinate's tables. A comment on them names the last of its migrations."""
    lock_schema(connection)
    steps = sorted(Path(SchemaManager.get_migrations_path()).glob("*.sql"))
    table, installed = sql(
        connection,
        "SELECT oid, obj_description(oid, 'pg_class') FROM to_regclass('procrastinate_jobs') AS oid",
    ).one()
    if installed == steps[-1].stem:
        return
    if not table:
        scripts = [SchemaManager.get_schema()]
    elif installed in (step.stem for step in steps):
        scripts = [step.read_text("utf-8") for step in steps if step.stem > installed]
    else:
        raise SetupError(
            "This database's queue belongs to a newer Bellwether or to another program. "
            "Upgrade, or change DATABASE_URL."
        )
    scripts.append("CREATE INDEX IF NOT EXISTS bellwether_jobs_lock ON procrastinate_jobs (lock)")
    for script in (*scripts, f"COMMENT ON TABLE procrastinate_jobs IS '{steps[-1].stem}'"):
        connection.exec_driver_sql(script, execution_options={"no_parameters": True})

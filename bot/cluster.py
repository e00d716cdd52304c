"""`bellwether gateway`, `worker` and `migrate`: the bot as separate processes on Postgres."""

import asyncio
import logging
import socket
from contextlib import suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING

from adapters.ports import Listener
from bot.app import App, open_app
from bot.errors import SetupError
from bot.logs import Redactor
from bot.platforms import check_platforms, check_token, open_platforms
from bot.serve import DRAIN_SECONDS, expire_hourly, listening, until_stopped
from bot.settings import Settings
from bot.store.database import Database, parse_url
from bot.store.sole import cluster_member, is_present
from bot.web import PortTaken, serve_port

if TYPE_CHECKING:
    from bot.inbox.queue import QueueRunner

log = logging.getLogger(__name__)


async def gateway(settings: Settings, redact: Redactor, stop: asyncio.Event) -> None:
    _check_queue(settings)
    check_platforms(settings)
    async with (
        open_app(settings, redact, answers_questions=False, shares_limits=True) as app,
        cluster_member(app.database, _gateway_name(settings)),
        open_platforms(app) as platforms,
        listening(app, platforms, app.intake(await _open_queue(app.database))) as listeners,
    ):
        await until_stopped(stop, listeners)


async def worker(settings: Settings, redact: Redactor, stop: asyncio.Event) -> None:
    _check_queue(settings)
    check_platforms(settings, listens=False)
    from bot.inbox.worker import open_worker

    async with (
        open_app(settings, redact, shares_limits=True) as app,
        cluster_member(app.database, "bellwether worker"),
        open_platforms(app) as platforms,
    ):
        runner = await _open_queue(app.database)
        handler, names = app.handler(platforms.senders, fenced=True), list(platforms.senders)
        async with open_worker(app.database, handler, names, settings.concurrency) as working:
            log.info("Working for %s", " and ".join(names))
            try:
                chores = [app.watcher(runner, names).run(), expire_hourly(app), _borrow_port(app, working)]
                await until_stopped(stop, [working.run(), *map(check_token, platforms.sign_ins), *chores])
            finally:
                await working.drain(DRAIN_SECONDS if stop.is_set() else 0)


async def migrate(settings: Settings, redact: Redactor) -> None:
    database = Database(settings.database_url)
    try:
        await database.migrate()
        if database.is_postgres and find_spec("procrastinate"):
            from bot.inbox.queue import install_schema

            await database.migrate(install_schema)
    finally:
        await database.close()
    print("The database is up to date.")


def _check_queue(settings: Settings) -> None:
    if parse_url(settings.database_url).get_backend_name() != "postgresql":
        raise SetupError(
            "The gateway and workers need Postgres. Set DATABASE_URL to a postgresql:// address, "
            "or use `bellwether run`, which works on SQLite."
        )
    if not find_spec("procrastinate"):
        raise SetupError(
            "The gateway and workers need the `postgres` extra. Install with `pip install '.[postgres]'` "
            "in Bellwether's folder, or use `bellwether run`."
        )


async def _open_queue(database: Database) -> "QueueRunner":
    from bot.inbox.queue import QueueRunner, install_schema

    await database.migrate(install_schema)
    runner = QueueRunner()
    await database.persist(runner.adopt)
    return runner


def _gateway_name(settings: Settings) -> str:
    return f"bellwether gateway {settings.port or '-'} {socket.gethostname()}"


async def _borrow_port(app: App, working: Listener) -> None:
    """Serve health and metrics on PORT, unless a gateway or another worker on this machine wants it too."""
    if app.settings.port:
        name = _gateway_name(app.settings)
        with suppress(PortTaken):
            if not await app.database.persist(is_present, name):
                async with serve_port(app, {"queue": working}, []):
                    while not await app.database.persist(is_present, name):  # noqa: ASYNC110
                        await asyncio.sleep(1)
        log.info("PORT is another process's, so this worker serves no health or metrics. Give it its own.")
    await asyncio.Event().wait()

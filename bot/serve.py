"""`bellwether run`: every platform, the turns and the schedules in one process."""

import asyncio
import logging
from collections.abc import AsyncIterator, Coroutine, Iterable
from contextlib import asynccontextmanager
from typing import Any

from adapters.ports import Inbox, Listener
from bot.app import App, open_app
from bot.inbox.local import LocalRunner
from bot.logs import Redactor
from bot.platforms import Platforms, check_platforms, open_platforms
from bot.settings import Settings
from bot.store import retention
from bot.store.sole import sole_runner
from bot.web import serve_port

log = logging.getLogger(__name__)

DRAIN_SECONDS = 22  # hosts usually allow 30
Job = Coroutine[Any, Any, None]


async def run(settings: Settings, redact: Redactor, stop: asyncio.Event) -> None:
    check_platforms(settings)
    async with open_app(settings, redact) as app, sole_runner(app.database), open_platforms(app) as platforms:
        handler = app.handler(platforms.senders)
        runner = LocalRunner(app.database, handler, settings.concurrency, recovers=list(platforms.senders))
        try:
            await runner.recover()
            async with listening(app, platforms, app.intake(runner)) as listeners:
                watcher = app.watcher(runner, list(platforms.senders))
                await until_stopped(stop, [*listeners, watcher.run(), expire_hourly(app)])
        finally:
            await runner.drain(DRAIN_SECONDS if stop.is_set() else 0)


@asynccontextmanager
async def listening(app: App, platforms: Platforms, inbox: Inbox) -> AsyncIterator[list[Job]]:
    """Serves PORT, and gives the listeners' loops for the caller to run."""
    listeners: dict[str, Listener] = {}
    routes = []
    for name, listen in platforms.listeners.items():
        listeners[name], more = listen(inbox)
        routes += more
    async with serve_port(app, listeners, routes):
        log.info("Starting on %s", " and ".join(listeners))
        yield [listener.run() for listener in listeners.values()]


async def until_stopped(stop: asyncio.Event, jobs: Iterable[Job]) -> None:
    """Run the jobs until `stop` is set or one of them ends, and raise that one's error."""
    tasks = [asyncio.create_task(job) for job in (*jobs, stop.wait())]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in done:
            task.result()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def expire_hourly(app: App) -> None:
    while True:
        await retention.expire(app.database, app.settings.retention_days)
        await asyncio.sleep(3600)

"""What PORT serves: health, metrics and Slack's HTTP routes."""

import asyncio
import errno
import hmac
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager

import prometheus_client
from aiohttp import web

from adapters.ports import Listener
from bot import metrics
from bot.app import App
from bot.errors import SetupError
from bot.inbox.intake import MAX_WAITING
from bot.store import inbox
from bot.store.database import DatabaseDown

STUCK_SECONDS = 15 * 60
PORT_WAIT_SECONDS = 4  # a worker that borrowed the port needs a moment to give it up


class PortTaken(SetupError):
    pass


class Monitor:
    def __init__(self, app: App, listeners: Mapping[str, Listener]) -> None:
        self._app = app
        self._listeners = listeners

    async def health(self, request: web.Request) -> web.Response:
        parts, waiting = await self._check()
        healthy = all(parts.values())
        return web.json_response({"ok": healthy, **parts, "waiting": waiting}, status=200 if healthy else 503)

    async def metrics(self, request: web.Request) -> web.Response:
        token, given = self._app.settings.metrics_token, request.headers.get("Authorization", "")
        if not token or not hmac.compare_digest(given.encode(errors="replace"), f"Bearer {token}".encode()):
            raise web.HTTPUnauthorized(text="Set BELLWETHER_METRICS_TOKEN, and send it as a bearer token.")
        await self._check()
        kind = {"Content-Type": prometheus_client.CONTENT_TYPE_LATEST}
        return web.Response(body=prometheus_client.generate_latest(), headers=kind)

    async def _check(self) -> tuple[dict[str, bool], int | None]:
        parts, waiting = {name: listener.healthy for name, listener in self._listeners.items()}, None
        try:
            waiting, oldest = await asyncio.wait_for(self._app.database.run(inbox.backlog), 3)
            parts |= {"database": True, "backlog": waiting < MAX_WAITING and oldest < STUCK_SECONDS}
            metrics.BACKLOG.set(waiting)
            metrics.BACKLOG_SECONDS.set(oldest)
        except (DatabaseDown, TimeoutError):
            parts["database"] = False
        for name, healthy in parts.items():
            metrics.UP.labels(name).set(healthy)
        return parts, waiting


@asynccontextmanager
async def serve_port(
    app: App, listeners: Mapping[str, Listener], routes: list[web.RouteDef]
) -> AsyncIterator[None]:
    if not (port := app.settings.port):
        yield
        return
    monitor, site = Monitor(app, listeners), web.Application()
    site.add_routes([web.get("/healthz", monitor.health), web.get("/metrics", monitor.metrics), *routes])
    runner = web.AppRunner(site, access_log=None, shutdown_timeout=2)
    await runner.setup()
    try:
        await _bind(runner, app.settings.host, port)
        yield
    finally:
        await runner.cleanup()


async def _bind(runner: web.AppRunner, host: str, port: int) -> None:
    give_up = time.monotonic() + PORT_WAIT_SECONDS
    while True:
        site = web.TCPSite(runner, host, port, backlog=1024)
        try:
            return await site.start()
        except OSError as error:
            if error.errno != errno.EADDRINUSE or time.monotonic() > give_up:
                raise PortTaken(
                    f"I can't listen on PORT {port} ({error.strerror}). Choose another."
                ) from None
        await site.stop()
        await asyncio.sleep(0.2)

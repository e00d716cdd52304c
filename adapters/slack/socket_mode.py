"""A Socket Mode connection that hands each envelope to Bolt.

The SDK's own client retries a revoked token forever, logs payloads, and closes a socket before it opens
the next one, which can lose events.
"""

import asyncio
import json
import logging
from contextlib import suppress

import aiohttp
from slack_bolt.async_app import AsyncApp
from slack_bolt.request.async_request import AsyncBoltRequest

from adapters.slack.api import TIMEOUT, Json, RateLimited, SlackError, call, sorted_errors
from adapters.slack.checks import blaming
from adapters.slack.workspaces import Workspaces

log = logging.getLogger(__name__)

ACK_SECONDS = 3


async def back_off(error: SlackError, failures: int) -> None:
    log.warning("Could not reach Slack (%s); trying again", error)
    await asyncio.sleep(error.seconds if isinstance(error, RateLimited) else min(0.25 * 2**failures, 8))


class SocketMode:
    def __init__(self, workspaces: Workspaces, app: AsyncApp) -> None:
        self._workspaces = workspaces
        self._app = app
        self._sockets: set[aiohttp.ClientWebSocketResponse] = set()

    @property
    def connected(self) -> bool:
        return any(not socket.closed for socket in self._sockets)

    async def run(self) -> None:
        readers: set[asyncio.Task[None]] = set()
        clock, failures = asyncio.get_running_loop().time, 0
        try:
            while True:
                try:
                    socket = await self._open()
                except SlackError as error:
                    await back_off(error, failures := min(failures + 1, 5))
                    continue
                for reader in readers:
                    asyncio.get_running_loop().call_later(ACK_SECONDS, reader.cancel)
                ending, opened_at = asyncio.Event(), clock()
                readers.add(reader := asyncio.create_task(self._read(socket, ending)))
                reader.add_done_callback(readers.discard)
                await ending.wait()
                # Sockets that close as soon as they open must not become a busy loop.
                failures = min(failures + 1, 5) if clock() - opened_at < 1 else 0
                await asyncio.sleep(max(failures - 1, 0))
        finally:
            for reader in readers:
                reader.cancel()
            await asyncio.gather(*readers, return_exceptions=True)

    async def _open(self) -> aiohttp.ClientWebSocketResponse:
        config = self._workspaces.config
        with blaming("SLACK_APP_TOKEN", config.app_token):
            ticket = await call(self._workspaces.client_with(config.app_token), "apps.connections.open")
        with sorted_errors():
            async with asyncio.timeout(TIMEOUT):
                return await self._workspaces.session.ws_connect(
                    ticket["url"], heartbeat=config.ping_seconds, timeout=aiohttp.ClientWSTimeout(ws_close=1)
                )

    async def _read(self, socket: aiohttp.ClientWebSocketResponse, ending: asyncio.Event) -> None:
        handling: set[asyncio.Task[None]] = set()
        self._sockets.add(socket)
        log.info("Connected to Slack")
        try:
            async for frame in socket:
                if frame.type is not aiohttp.WSMsgType.TEXT or not frame.data.startswith("{"):
                    continue
                envelope = json.loads(frame.data)
                if envelope.get("type") == "disconnect":
                    ending.set()
                elif "envelope_id" in envelope:
                    handling.add(task := asyncio.create_task(self._handle(socket, envelope)))
                    task.add_done_callback(handling.discard)
                    await asyncio.sleep(0)  # or a burst would all be handled in one step of the loop
            if not ending.is_set():
                log.warning("The Slack socket closed or stopped answering pings; reconnecting")
        finally:
            ending.set()
            self._sockets.discard(socket)
            if handling:
                await asyncio.wait(handling, timeout=ACK_SECONDS)
            await socket.close()

    async def _handle(self, socket: aiohttp.ClientWebSocketResponse, envelope: Json) -> None:
        request = AsyncBoltRequest(mode="socket_mode", body=envelope.get("payload") or {})
        if (await self._app.async_dispatch(request)).status < 500:
            # If the socket is gone Slack sends the event again, and the inbox drops the copy.
            with suppress(aiohttp.ClientError, ConnectionError):
                await socket.send_json({"envelope_id": envelope["envelope_id"]})

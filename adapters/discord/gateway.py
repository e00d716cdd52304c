"""Keep discord.py's sockets connected, one for each shard, and hand on their events as they came.

`Client.connect` is not used: it builds objects for every message in every server, fails if its first
attempt does, and on a fatal close also closes the HTTP session that the sender needs.
"""

import asyncio
import logging
import random
from collections.abc import Callable, Mapping
from contextlib import suppress
from time import monotonic
from typing import Any

import aiohttp
import discord
from discord.gateway import DiscordWebSocket, ReconnectWebSocket
from discord.http import Route
from yarl import URL

from adapters.discord.connection import FAILURES, Connection, Payload, describe
from adapters.discord.invite import WRONG_TOKEN
from adapters.ports import PlatformSetupError

log = logging.getLogger(__name__)

Handlers = Mapping[str, Callable[[Payload], None]]
_WRONG_TOKEN, _BAD_SHARD, _NEEDS_SHARDS = 4004, 4010, 4011
_SESSION_OVER = (4007, 4009)
_SOCKET_FAILURES = (*FAILURES, aiohttp.ClientError, ReconnectWebSocket)


class Gateway:
    identify_interval = 5.0  # Discord allows one new session in this time
    first_pause = 0.5
    heartbeat_grace = 3.0

    def __init__(self, connection: Connection, handlers: Handlers) -> None:
        self._connection = connection
        self._shards = 1
        self._up: set[int] = set()
        self._next_identify = 0.0
        self._url = DiscordWebSocket.DEFAULT_GATEWAY
        self._state = connection.client._connection
        self._state.parsers = dict(handlers)

    @property
    def healthy(self) -> bool:
        return len(self._up) == self._shards

    async def run(self) -> None:
        await log_in(self._connection, self.first_pause)
        at_least = 1
        while True:
            await self._plan(at_least)
            code = await self._run_shards()
            if code == _WRONG_TOKEN:
                raise PlatformSetupError(WRONG_TOKEN)
            if code not in (_BAD_SHARD, _NEEDS_SHARDS):
                raise PlatformSetupError(
                    f"Discord's gateway refused the bot (code {code}). "
                    "Check DISCORD_GATEWAY_URL if it is set, and otherwise upgrade Bellwether."
                )
            at_least = self._shards + 1 if code == _NEEDS_SHARDS else 1

    async def _plan(self, at_least: int) -> None:
        advice: Payload = {}
        with suppress(*FAILURES):
            async with asyncio.timeout(3):
                advice = await self._connection.call(Route("GET", "/gateway/bot"))
        self._url = URL(self._connection.config.gateway_url or advice.get("url") or self._url)
        self._shards = self._state.shard_count = max(at_least, advice.get("shards", 1))

    async def _run_shards(self) -> int:
        tasks = [asyncio.create_task(self._run_shard(shard)) for shard in range(self._shards)]
        try:
            return await next(asyncio.as_completed(tasks))
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _run_shard(self, shard: int) -> int:
        """Reconnect until Discord closes the socket for good, and return the code that it gave."""
        session: dict[str, Any] = {}
        failures = 0
        while True:
            socket, started = None, monotonic()
            try:
                socket = await self._open(shard, session)
                await self._read(shard, socket)
            except _SOCKET_FAILURES as error:
                if isinstance(error, discord.ConnectionClosed) and error.code >= _WRONG_TOKEN:
                    return error.code
                log.warning("Discord's socket %d is down (%s). Reconnecting.", shard, describe(error))
            finally:
                self._up.discard(shard)
                await _close(socket)
            if not socket:
                session.pop("gateway", None)
            elif socket.session_id and socket.socket.close_code not in _SESSION_OVER:
                session = {
                    "session": socket.session_id,
                    "sequence": socket.sequence,
                    "gateway": socket.gateway,
                }
            else:
                session = {}
            failures = 0 if monotonic() - started > 60 * self.first_pause else failures + 1
            await _back_off(failures - 1, self.first_pause)

    async def _open(self, shard: int, session: dict[str, Any]) -> DiscordWebSocket:
        if not session:
            turn = max(self._next_identify, monotonic())
            self._next_identify = turn + self.identify_interval
            await asyncio.sleep(turn - monotonic())
        async with asyncio.timeout(15):
            return await DiscordWebSocket.from_client(
                self._connection.client,
                initial=True,
                shard_id=shard if self._shards > 1 else None,
                resume=bool(session),
                gateway=session.get("gateway", self._url),
                session=session.get("session"),
                sequence=session.get("sequence"),
            )

    async def _read(self, shard: int, socket: DiscordWebSocket) -> None:
        if socket._keep_alive and socket._keep_alive.interval:
            # Every heartbeat is answered, so a longer silence means that the socket is dead.
            socket._max_heartbeat_timeout = socket._keep_alive.interval + self.heartbeat_grace
        for event in ("READY", "RESUMED"):
            socket.wait_for(event, lambda _: True, lambda _: self._up.add(shard))
        while True:
            await socket.poll_event()


async def log_in(connection: Connection, first_pause: float = Gateway.first_pause) -> None:
    """Try until Discord answers. Raises PlatformSetupError."""
    failures = 0
    while True:
        try:
            return await connection.log_in()
        except ConnectionError as error:
            log.warning("%s. Trying again.", error)
            failures += 1
            await _back_off(failures, first_pause)


async def _back_off(failures: int, first_pause: float) -> None:
    # The longest pause keeps the bot under 1,000 sessions a day, past which Discord resets its token.
    if failures > 0:
        longest = 120 if failures > 20 else 10
        await asyncio.sleep(min(longest, first_pause * 2 ** min(failures - 1, 9)) * random.uniform(0.8, 1))


async def _close(socket: DiscordWebSocket | None) -> None:
    if socket:
        with suppress(TimeoutError):
            async with asyncio.timeout(1):
                await socket.close()

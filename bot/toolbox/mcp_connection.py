"""One MCP server, kept connected. This module imports `mcp`, so it is loaded on demand."""

import asyncio
import collections
import contextlib
import logging
import os
import threading
import time
from collections.abc import AsyncIterator, Iterator, Sequence
from pathlib import Path
from typing import Any, TextIO

import anyio
import httpx2
import mcp_types
from mcp import Client, StdioServerParameters, stdio_client
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import ConnectionClosedError, MCPError, SessionNotFoundError

from bot.toolbox.mcp_config import ServerConfig
from bot.toolbox.tool import Arguments
from tools.errors import BadArgument, ProviderDown, ToolError, UnknownOutcome

log = logging.getLogger(__name__)

MAX_PAUSE = 60
HEARTBEAT = 30
RESTART_WAIT = 5  # how long a new call waits for a server that is down

_REFUSALS = {mcp_types.INVALID_PARAMS, mcp_types.INVALID_REQUEST, mcp_types.METHOD_NOT_FOUND}


class Connection:
    def __init__(self, name: str, config: ServerConfig, secrets: Sequence[str]) -> None:
        self.name = name
        self.config = config
        self.listed: list[mcp_types.Tool] = []
        self.tried = asyncio.Event()
        self._secrets = secrets
        self._client: Client | None = None
        # The package shields its shutdown of a child from anyio's cancellation, and not from asyncio's.
        self._running = anyio.CancelScope()
        self._up = asyncio.Event()
        self._ended = asyncio.Event()
        self._stderr: collections.deque[str] = collections.deque(maxlen=3)

    @property
    def is_up(self) -> bool:
        return self._up.is_set()

    async def run(self, start_timeout: float, first_pause: float) -> None:
        """Runs until `stop`. A server that never started is not retried, as its tools are unknown."""
        with self._running:
            await self._keep_connected(start_timeout, first_pause)

    def stop(self) -> None:
        self._running.cancel()

    async def _keep_connected(self, start_timeout: float, first_pause: float) -> None:
        pause = first_pause
        while True:
            began = time.monotonic()
            try:
                await self._serve(start_timeout)
                cause = "it closed the connection"
            except Exception as error:
                cause = _cause(error)
            cause = self._redact(" | ".join([cause, *self._stderr.copy()]))[:600]
            if not self.tried.is_set():
                log.error(
                    "MCP server %r did not start: %s. Correct it and restart the bot.", self.name, cause
                )
                self.tried.set()
                return
            if time.monotonic() - began > MAX_PAUSE:
                pause = first_pause
            log.warning("MCP server %r stopped: %s. Trying again in %g s.", self.name, cause, pause)
            await asyncio.sleep(pause)
            pause = min(pause * 2, MAX_PAUSE)

    async def call(self, tool: str, arguments: Arguments) -> object:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._up.wait(), RESTART_WAIT)
        client, ended = self._client, self._ended
        down = ProviderDown(f"The MCP server {self.name!r} is down, so nothing was run. Try again shortly.")
        if not client or not self.is_up:
            raise down
        try:
            result = await client.call_tool(tool, arguments)
        except MCPError as error:
            if isinstance(error, ConnectionClosedError | SessionNotFoundError):
                self._end(ended)
            if isinstance(error, SessionNotFoundError) or isinstance(error.__cause__, httpx2.ConnectError):
                raise down from None
            if error.code in _REFUSALS:
                raise BadArgument(f"The MCP server {self.name!r} refused the call: {error}") from None
            raise UnknownOutcome(
                f"The MCP server {self.name!r} failed during the call ({error}), which may or may not have "
                "taken effect. Check before repeating it."
            ) from None
        text = "\n".join(map(_text, result.content))
        if result.is_error:
            raise ToolError(text or f"{tool} failed, and the MCP server {self.name!r} gave no reason.")
        return text or result.structured_content or ""

    async def _serve(self, start_timeout: float) -> None:
        ended = self._ended = asyncio.Event()
        self._stderr.clear()
        client = Client(self._watched(ended), cache=None, validate_tool_results=False)
        with anyio.fail_after(start_timeout) as starting:
            async with client:
                self.listed = await _list_tools(client)
                starting.deadline = float("inf")
                self._client = client
                self._up.set()
                self.tried.set()
                try:
                    await self._until(ended, client)
                finally:
                    self._end(ended)

    async def _until(self, ended: asyncio.Event, client: Client) -> None:
        while not ended.is_set():
            with anyio.move_on_after(HEARTBEAT):
                await ended.wait()
                return
            if self.config.url:  # HTTP has no pipe whose closing would tell
                with anyio.move_on_after(HEARTBEAT):
                    await client.list_tools()

    def _end(self, ended: asyncio.Event) -> None:
        ended.set()
        if ended is self._ended:
            self._up.clear()

    @contextlib.asynccontextmanager
    async def _watched(self, ended: asyncio.Event) -> AsyncIterator[Any]:
        """The transport, with its end made known: the client would notice only at its next call."""
        sender, receiver = anyio.create_memory_object_stream[Any]()
        async with self._transport() as (incoming, outgoing), anyio.create_task_group() as group:

            async def forward() -> None:
                with sender, contextlib.suppress(anyio.BrokenResourceError, anyio.ClosedResourceError):
                    async for message in incoming:
                        await sender.send(message)
                self._end(ended)

            group.start_soon(forward)
            with receiver:
                yield receiver, outgoing
            group.cancel_scope.cancel()

    @contextlib.asynccontextmanager
    async def _transport(self) -> AsyncIterator[Any]:
        config = self.config
        async with contextlib.AsyncExitStack() as stack:
            if config.command:
                # The package adds only PATH, HOME and the like, so the bot's own secrets stay here.
                child = StdioServerParameters(
                    command=_home(config.command),
                    args=[_home(argument) for argument in config.args],
                    env=config.env,
                    cwd=config.cwd and _home(config.cwd),
                )
                transport = stdio_client(child, stack.enter_context(self._error_pipe()))
            elif config.type == "sse":
                transport = sse_client(config.url, config.headers)
            else:
                timeout = httpx2.Timeout(10, read=300)
                http = await asyncio.to_thread(httpx2.AsyncClient, headers=config.headers, timeout=timeout)
                await stack.enter_async_context(http)
                transport = streamable_http_client(
                    config.url, http_client=http, keep_open_on_network_error=True
                )
            yield await stack.enter_async_context(transport)

    @contextlib.contextmanager
    def _error_pipe(self) -> Iterator[TextIO]:
        """Standard error may hold secrets, so only its last lines are kept, to explain a failure."""
        reading, writing = os.pipe()

        def keep_last_lines() -> None:
            with os.fdopen(reading, errors="replace") as lines:
                self._stderr.extend(filter(None, map(str.strip, lines)))

        threading.Thread(target=keep_last_lines, daemon=True).start()
        with os.fdopen(writing, "w") as pipe:
            yield pipe

    def _redact(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[secret]")
        return text


async def _list_tools(client: Client) -> list[mcp_types.Tool]:
    page = await client.list_tools()
    tools = list(page.tools)
    while page.next_cursor:
        page = await client.list_tools(cursor=page.next_cursor)
        tools += page.tools
    return tools


def _text(block: mcp_types.ContentBlock) -> str:
    if isinstance(block, mcp_types.ResourceLink):
        return f"{block.name}: {block.uri}"
    holder = block.resource if isinstance(block, mcp_types.EmbeddedResource) else block
    return getattr(holder, "text", f"[{block.type} left out]")


def _cause(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return "it did not answer in time" if isinstance(error, TimeoutError) else str(error) or repr(error)


def _home(path: str) -> str:
    return str(Path.home()) + path[1:] if path.startswith("~/") else path

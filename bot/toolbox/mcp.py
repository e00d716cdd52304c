"""The tools of the operator's MCP servers."""

import asyncio
import collections
import hashlib
import importlib
import logging
import os
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from bot.errors import SetupError
from bot.toolbox.functions import is_read_only, show_call
from bot.toolbox.mcp_config import read_config
from bot.toolbox.schema import Parameters
from bot.toolbox.tool import Arguments, Injected, Tool
from tools.errors import BadArgument

if TYPE_CHECKING:
    import mcp_types

    from bot.toolbox.mcp_connection import Connection

log = logging.getLogger(__name__)


class McpServers:
    """`secrets` is known at once, and `tools` after entering."""

    def __init__(
        self,
        config_path: Path,
        read_only: Collection[str],
        environ: Mapping[str, str] = os.environ,
        *,
        start_timeout: float = 60,
        first_pause: float = 0.5,
    ) -> None:
        self._configs, self.secrets = read_config(config_path, environ)
        self.tools: list[Tool] = []
        self._read_only = read_only
        self._timing = start_timeout, first_pause
        self._connections: list[Connection] = []
        self._tasks: list[asyncio.Task[None]] = []

    async def __aenter__(self) -> Self:
        try:
            await asyncio.to_thread(_import_packages)
        except ImportError as error:
            raise SetupError(
                f"BELLWETHER_MCP_CONFIG needs the mcp extra ({error}). Install it with `uv sync --extra mcp`."
            ) from None
        from bot.toolbox.mcp_connection import Connection

        self._connections = [Connection(name, config, self.secrets) for name, config in self._configs.items()]
        self._tasks = [asyncio.create_task(server.run(*self._timing)) for server in self._connections]
        try:
            for server in self._connections:
                await server.tried.wait()
            self.tools = await asyncio.to_thread(self._tools)
        except BaseException:
            await self.__aexit__()
            raise
        return self

    async def __aexit__(self, *exception: object) -> None:
        for server in self._connections:
            server.stop()
        await asyncio.shield(asyncio.gather(*self._tasks))

    def status(self) -> dict[str, bool]:
        return {server.name: server.is_up for server in self._connections}

    def _tools(self) -> list[Tool]:
        offered = [(server, listed) for server in self._connections for listed in server.listed]
        uses = collections.Counter(_valid(server.config.prefix + listed.name) for server, listed in offered)
        tools: dict[str, Tool] = {}
        for server, listed in offered:
            name = _valid(server.config.prefix + listed.name)
            if uses[name] > 1:
                name = _valid(f"{server.name}_{listed.name}")
                if name in tools or name in uses:
                    name = _marked(name, f"{server.name}/{listed.name}")
            try:
                tools[name] = _tool(server, listed, name, not is_read_only(name, self._read_only))
            except Exception as error:
                log.error(
                    "MCP server %r: %r is left out, as its schema is not valid (%s).",
                    server.name,
                    listed.name,
                    type(error).__name__,
                )
        return list(tools.values())


def _import_packages() -> None:
    for name in ("bot.toolbox.mcp_connection", "jsonschema"):
        importlib.import_module(name)


def _tool(server: "Connection", listed: "mcp_types.Tool", name: str, needs_approval: bool) -> Tool:
    parameters = Parameters(listed.input_schema)
    validator = _validator(listed.input_schema)

    def check(arguments: Arguments) -> Arguments:
        values = parameters.read(arguments)
        if errors := list(validator.iter_errors(values))[:5]:
            raise BadArgument(
                " ".join(f"{e.json_path.removeprefix('$.')}: {e.message[:200]}." for e in errors)
            )
        return values

    async def run(arguments: Arguments, injected: Injected) -> object:
        return await server.call(listed.name, check(arguments))

    async def preview(arguments: Arguments, injected: Injected) -> str:
        return show_call(name, check(arguments))

    return Tool(
        name=name,
        description=" ".join((listed.description or listed.title or listed.name).split()),
        parameters=parameters.schema,
        strict=parameters.strict,
        run=run,
        preview=preview,
        origin=f"MCP server {server.name}",
        restricted=True,
        needs_approval=needs_approval,
    )


def _validator(schema: dict[str, Any]) -> Any:
    import referencing
    from jsonschema import validators  # type: ignore[import-untyped]

    kind = validators.validator_for(schema, default=validators.Draft202012Validator)
    kind.check_schema(schema)
    return kind(schema, registry=referencing.Registry())  # an empty registry fetches no remote reference


def _valid(name: str) -> str:
    valid = re.sub(r"[^A-Za-z0-9_-]", "_", name)
    return valid if 0 < len(valid) <= 64 else _marked(valid, name)


def _marked(name: str, identity: str) -> str:
    return f"{name[:57]}_{hashlib.sha256(identity.encode()).hexdigest()[:6]}"

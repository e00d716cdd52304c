"""Every tool, behind one gate: permission, a time limit, and failures that harm nothing else."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, TypeVar

import msgspec

from adapters.messages import Incoming
from bot.access import Access
from bot.errors import SetupError
from bot.llm.messages import Call
from bot.logs import Redactor
from bot.toolbox.tool import Arguments, Injected, Tool
from tools.errors import BadArgument, ProviderDown, ToolError, UnknownOutcome
from tools.results import Asker

log = logging.getLogger(__name__)

T = TypeVar("T")
MAX_TOOLS = 128  # OpenAI's limit for one request


def schema_of(tool: Tool) -> dict[str, Any]:
    return {
        "name": tool.name,
        "description": tool.description,
        "parameters": tool.parameters,
        "strict": tool.strict,
    }


class Toolbox:
    def __init__(self, tools: Sequence[Tool], services: Injected, access: Access, redact: Redactor) -> None:
        self.tools: dict[str, Tool] = {}
        for tool in tools:
            if (first := self.tools.setdefault(tool.name, tool)) is not tool:
                raise SetupError(
                    f"{tool.origin}: {tool.name}() has the name of another tool ({first.origin}). "
                    'Rename it, or give its MCP server a "prefix".'
                )
        if len(tools) > MAX_TOOLS:
            raise SetupError(f"That makes {len(tools)} tools, and a model takes {MAX_TOOLS}. Load fewer.")
        self._services = services
        self._access = access
        self._redact = redact

    def offered(self, who: Incoming) -> list[Tool]:
        """Nobody is there to approve what a scheduled question does, so it only reads."""
        return [
            tool
            for tool in self.tools.values()
            if self._access.may_use(who, tool)
            and not (who.kind == "scheduled" and (tool.needs_approval or tool.writes))
        ]

    def find(self, name: str, who: Incoming) -> Tool:
        if name not in self.tools:
            raise BadArgument(f"There is no tool called {name[:64]}.")
        if self.tools[name] not in self.offered(who):
            raise ToolError(f"You are not allowed to use {name} here. Ask whoever runs this bot.")
        return self.tools[name]

    async def run(self, call: Call, who: Incoming, asker: Asker) -> object:
        """Raises ToolError. Getting approval first is the caller's duty."""
        tool = self.find(call.name, who)
        return await self._guarded(tool, tool.run, call, {Incoming: who, Asker: asker})

    async def preview(self, call: Call, who: Incoming) -> str:
        tool = self.find(call.name, who)
        return self._redact(await self._guarded(tool, tool.preview, call, {}))

    async def _guarded(
        self, tool: Tool, action: Callable[[Arguments, Injected], Awaitable[T]], call: Call, given: Injected
    ) -> T:
        try:
            arguments = msgspec.json.decode(call.arguments.strip() or "{}", type=Arguments | None) or {}
        except msgspec.DecodeError:
            call.arguments = "{}"  # some servers refuse a history that holds broken JSON
            raise BadArgument("The arguments must be one JSON object.") from None
        call.arguments = call.arguments.strip() if arguments else "{}"
        try:
            async with asyncio.timeout(tool.timeout):
                return await action(arguments, {**self._services, **given})
        except TimeoutError:
            if tool.needs_approval:
                raise UnknownOutcome(
                    f"{tool.name} did not finish in time, so its outcome is unknown."
                ) from None
            raise ProviderDown(f"{tool.name} did not finish in time. Try again.") from None
        except ToolError as error:
            raise type(error)(self._redact(str(error))) from None
        except Exception as error:
            log.exception("The tool %s failed", tool.name)
            if tool.restricted:
                raise ToolError(f"{tool.name} failed: {self._redact(repr(error))[:500]}") from None
            raise ProviderDown(
                "That lookup failed unexpectedly. Try again, or tell whoever runs this bot."
            ) from None

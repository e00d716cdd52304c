"""One shape for built-in tools, the operator's functions and MCP tools."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

Arguments = dict[str, Any]
Injected = Mapping[type, object]


@dataclass(frozen=True, kw_only=True, eq=False)
class Tool:
    name: str
    description: str
    parameters: dict[str, Any]  # JSON schema
    strict: bool = True
    # Checks the arguments, then runs. Raises ToolError, and BadArgument where the call can be corrected.
    run: Callable[[Arguments, Injected], Awaitable[object]]
    # Checks the arguments without running, and returns what the approver is shown: the call or a diff.
    preview: Callable[[Arguments, Injected], Awaitable[str]]
    origin: str = "built-in"  # or the file or MCP server that it came from
    restricted: bool = False  # by default only for admins and the terminal
    needs_approval: bool = False
    writes: bool = False  # a built-in tool that changes what the bot stores
    timeout: float = 30
    max_result_chars: int = 8_000

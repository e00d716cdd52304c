"""A real MCP server: stdio, or HTTP on the listening socket whose descriptor is its argument."""

import os
import socket
import sys
from pathlib import Path

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp_types import ToolAnnotations

server = MCPServer("desk", log_level="ERROR")


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def add(a: int, b: int = 10) -> int:
    """Add two numbers."""
    return a + b


@server.tool(name="weights.total")
def total(weights: dict[str, float]) -> float:
    return sum(weights.values())


@server.tool()
def variable(name: str) -> str:
    return os.environ.get(name, "unset")


@server.tool()
def header(name: str, context: Context) -> str:
    return context.request_context.request.headers[name]


@server.tool()
def pid() -> int:
    return os.getpid()


@server.tool()
def refuse() -> str:
    raise ToolError("The desk is closed.")


@server.tool()
def act_and_die(path: str) -> str:
    with Path(path).open("a") as file:
        file.write("acted\n")
    os._exit(1)


if sys.argv[1:]:
    import uvicorn

    config = uvicorn.Config(server.streamable_http_app(), log_level="error")
    uvicorn.Server(config).run([socket.socket(fileno=int(sys.argv[1]))])
else:
    server.run()

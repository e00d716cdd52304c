import asyncio
import json
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from bot.errors import SetupError
from bot.toolbox.mcp import McpServers
from tools.errors import BadArgument, ToolError, UnknownOutcome

SERVER = str(Path(__file__).with_name("mcp_server.py"))
STDIO = {"command": sys.executable, "args": [SERVER]}


@pytest.fixture
def configured(tmp_path):
    def configured(read_only=(), start_timeout=60, **servers):
        (tmp_path / "mcp.json").write_text(json.dumps({"mcpServers": servers}))
        return McpServers(tmp_path / "mcp.json", read_only, start_timeout=start_timeout, first_pause=0.01)

    return configured


@pytest.fixture
def http_server():
    children = []
    with socket.create_server(("127.0.0.1", 0)) as listener:

        def start():
            descriptor = listener.fileno()
            children.append(
                subprocess.Popen([sys.executable, SERVER, str(descriptor)], pass_fds=[descriptor])
            )
            return f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"

        yield start
    for child in children:
        child.kill()
        child.wait()


async def call(servers, tool, /, **arguments):
    return await next(t for t in servers.tools if t.name == tool).run(arguments, {})


async def until(condition):
    while not condition():
        await asyncio.sleep(0.005)


async def test_a_stdio_servers_tools_work_and_it_gets_only_its_own_secrets(configured, monkeypatch, caplog):
    monkeypatch.setenv("SLACK_BOT_TOKEN", "xoxb-the-bots-own")
    monkeypatch.setenv("DESK_KEY", "key-for-the-desk")
    env = {"KEY": "${DESK_KEY}"}
    crash = "import os, sys; sys.exit('bad key ' + os.environ['KEY'])"
    async with configured(
        read_only=["var*"],
        desk=STDIO | {"env": env},
        absent={"command": "no-such-program"},
        crashing={"command": sys.executable, "args": ["-c", crash], "env": env},
        off=STDIO | {"disabled": True},
    ) as servers:
        tools = {tool.name: tool for tool in servers.tools}

        assert servers.status() == {"desk": True, "absent": False, "crashing": False}
        assert "no-such-program" in caplog.text
        assert "bad key [secret]" in caplog.text
        assert [name for name, tool in tools.items() if not tool.needs_approval] == ["variable"]
        assert [name for name, tool in tools.items() if not tool.strict] == ["weights_total"]
        assert await tools["add"].preview({"a": 1, "b": None}, {}) == "add(a=1)"
        assert await call(servers, "add", a=1, b=None) == "11"
        assert await call(servers, "weights_total", weights={"A": 1, "B": 2.5}) == "3.5"
        assert await call(servers, "variable", name="KEY") == "key-for-the-desk"
        assert await call(servers, "variable", name="SLACK_BOT_TOKEN") == "unset"
        with pytest.raises(BadArgument, match="a: 'one' is not of type"):
            await call(servers, "add", a="one")
        with pytest.raises(ToolError, match="The desk is closed"):
            await call(servers, "refuse")
        child = int(await call(servers, "pid"))

    with pytest.raises(ProcessLookupError):
        os.kill(child, 0)


async def test_a_server_that_dies_is_restarted_and_its_call_not_repeated(configured, tmp_path, caplog):
    async with configured(desk=STDIO) as servers:
        with pytest.raises(UnknownOutcome, match="'desk'"):
            await call(servers, "act_and_die", path=str(tmp_path / "acts"))
        await until(lambda: servers.status()["desk"])

        assert (tmp_path / "acts").read_text() == "acted\n"
        assert "'desk' stopped" in caplog.text

        os.kill(int(await call(servers, "pid")), signal.SIGKILL)
        await until(lambda: not servers.status()["desk"])


async def test_an_http_server_gets_its_headers_and_is_reconnected(configured, http_server, tmp_path):
    desk = {"url": http_server(), "headers": {"Authorization": "Bearer token-of-the-desk"}}
    async with configured(a=desk, b=desk, c=desk | {"prefix": "my_"}) as servers:
        assert {"a_add", "b_add", "my_add"} <= {tool.name for tool in servers.tools}
        assert await call(servers, "a_header", name="authorization") == "Bearer token-of-the-desk"
        assert "token-of-the-desk" in servers.secrets

        with pytest.raises(UnknownOutcome):
            await call(servers, "a_act_and_die", path=str(tmp_path / "acts"))
        http_server()
        await until(lambda: servers.status()["a"])

        assert await call(servers, "a_add", a=1, b=2) == "3"
        assert (tmp_path / "acts").read_text() == "acted\n"


async def test_a_server_that_never_answers_is_given_up(configured, caplog):
    silent = {"command": sys.executable, "args": ["-c", "import sys; sys.stdin.read()"]}

    async with configured(start_timeout=0.1, silent=silent) as servers:
        assert servers.status() == {"silent": False}
    assert "did not answer in time" in caplog.text


async def test_without_the_extra_the_error_says_how_to_install_it(configured, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    monkeypatch.delitem(sys.modules, "bot.toolbox.mcp_connection", raising=False)

    with pytest.raises(SetupError, match="--extra mcp"):
        await configured(desk=STDIO).__aenter__()


def test_every_fault_in_the_file_is_reported_at_once(configured):
    with pytest.raises(SetupError, match=r"""(?s)'a': give it either.*'b': set NOT_SET.*'c': "args":"""):
        configured(a={}, b={"command": "${NOT_SET}"}, c={"command": "x", "args": "one two"})


def test_a_header_pasted_with_a_no_break_space_is_named(configured):
    with pytest.raises(SetupError, match="header Authorization holds an invisible"):
        configured(desk={"url": "http://127.0.0.1/mcp", "headers": {"Authorization": "Bearer\u00a0token"}})


def test_short_values_are_not_secrets(configured):
    servers = configured(desk=STDIO | {"env": {"DEBUG": True, "PORT": 80, "KEY": "${NOT_SET:-a-long-key}"}})

    assert servers.secrets == ["a-long-key"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_read(tmp_path, encoding):
    text = '{"mcpServers":\r\n{"a": {"command": "x", "env": {"KEY": "a-long-key"}}}}\r\n'
    (tmp_path / "mcp.json").write_bytes(text.encode(encoding))

    assert McpServers(tmp_path / "mcp.json", ()).secrets == ["a-long-key"]


def test_broken_json_is_reported_with_its_line(tmp_path):
    (tmp_path / "mcp.json").write_text('{"mcpServers":\n{"a": 1,}}')

    with pytest.raises(SetupError, match=r"line 2: .*trailing commas"):
        McpServers(tmp_path / "mcp.json", ())

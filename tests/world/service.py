"""What every loopback service shares: a port, a request log, and faults on demand."""

import asyncio
import gzip
import json
import time
from pathlib import Path

import pytest
from aiohttp import web

SHARED = Path(__file__).parents[3] / "shared"


def shared_bytes(path):
    """A file under ../shared, read in place. The test skips without it."""
    file = SHARED / path
    if not file.exists():
        pytest.skip(f"needs ../shared/{path}")
    return gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()


def shared_json(path):
    return json.loads(shared_bytes(path))


async def until(condition, seconds=10):
    """Wait until `condition()` is true, and return its value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        await asyncio.sleep(0.01)
    return value


class Service:
    def __init__(self):
        self.requests = []  # "GET /path?query", in order
        self.delay = 0.0
        self._canned = []

    def routes(self):
        raise NotImplementedError

    def env(self):
        """The settings that point the bot here."""
        raise NotImplementedError

    def serve(self, match, body=b"", status=200, headers=None, times=None, delay=0.0):
        """Answer requests whose path and query contain `match` with this instead. The newest rule wins."""
        body = body if isinstance(body, bytes | str) else json.dumps(body)
        rule = {"match": match, "times": times, "delay": delay}
        self._canned.insert(0, rule | {"reply": {"body": body, "status": status, "headers": headers}})

    def hang(self, match=""):
        self.serve(match, delay=3600)

    def recover(self):
        self._canned.clear()

    def count(self, match=""):
        return sum(match in request for request in self.requests)

    @web.middleware
    async def _faults(self, request, handler):
        target = f"{request.path}?{request.query_string}".rstrip("?")
        self.requests.append(f"{request.method} {target}")
        if self.delay:
            await asyncio.sleep(self.delay)
        for rule in self._canned:
            if rule["match"] in target and rule["times"] != 0:
                if rule["times"]:
                    rule["times"] -= 1
                await asyncio.sleep(rule["delay"])
                return web.Response(**rule["reply"])
        return await handler(request)

    async def __aenter__(self):
        app = web.Application(middlewares=[self._faults], client_max_size=30_000_000)
        app.add_routes(self.routes())
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.05)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=2048).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *error):
        await self._runner.cleanup()

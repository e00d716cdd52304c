"""Throwaway Postgres databases and servers, for tests and benchmarks."""

import asyncio
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

import psycopg
import sqlalchemy as sa


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def new_database(server):
    """The URL of an empty database on this server."""
    name = f"test_{uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        try:
            yield f"{server.rpartition('/')[0]}/{name}"
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


class Cable:
    """A way to a Postgres server that can be cut."""

    def __init__(self, url):
        self._target = sa.make_url(url)
        self._writers = set()
        self._whole = True

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._connect, "127.0.0.1", 0)
        near_end = self._target.set(host="127.0.0.1", port=self._server.sockets[0].getsockname()[1])
        self.url = near_end.render_as_string(hide_password=False)
        return self

    async def __aexit__(self, *error):
        self.cut()
        self._server.close()

    def cut(self):
        self._whole = False
        while self._writers:
            self._writers.pop().transport.abort()

    def mend(self):
        self._whole = True

    async def _connect(self, reader, writer):
        far_reader, far_writer = await asyncio.open_connection(self._target.host, self._target.port or 5432)
        self._writers |= {writer, far_writer}
        await asyncio.gather(self._carry(reader, far_writer), self._carry(far_reader, writer))

    async def _carry(self, reader, writer):
        with suppress(ConnectionError):
            while (data := await reader.read(65536)) and self._whole:
                writer.write(data)
        writer.close()


def postgres_programs():
    found = shutil.which("pg_ctl") or max(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=None)
    return found and Path(found).parent


class OwnPostgres:
    """A throwaway server, which can be restarted."""

    async def __aenter__(self):
        self._folder, port = Path(tempfile.mkdtemp(prefix="bellwether-postgres-")), free_port()
        self._user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        if self._user:
            shutil.chown(self._folder, self._user)
        self.url = f"postgresql://postgres@127.0.0.1:{port}/postgres"
        await self._control("initdb", "-o", "--no-sync -A trust -U postgres -E UTF8 --no-locale")
        await self._control("start", "-o", f"-p {port} -h 127.0.0.1 -k {self._folder}")
        return self

    async def __aexit__(self, *error):
        await self._control("stop", "-m", "immediate")
        shutil.rmtree(self._folder)

    async def restart(self):
        """With no clean shutdown, as after a crash."""
        await self._control("restart", "-m", "immediate")

    async def _control(self, *arguments):
        command = [postgres_programs() / "pg_ctl", "-D", "data", "-l", "log", "-s", *arguments]
        await asyncio.to_thread(subprocess.run, command, cwd=self._folder, user=self._user, check=True)

"""The bot as `run` or as a gateway with workers."""

import asyncio
import json
from contextlib import suppress

import sqlalchemy as sa

from bot import cluster, serve
from bot.logs import Redactor
from bot.settings import Settings
from bot.store.database import Database, DatabaseDown, sql
from tests.bots import kill
from tests.world.discord import Discord
from tests.world.model import calls, echo, question, says
from tests.world.service import until

ONLY_SLACK = {"DISCORD_TOKEN": ""}
MAINS = {"run": serve.run, "gateway": cluster.gateway, "worker": cluster.worker}


async def eventually(check, seconds=30):
    """`until`, for a condition that must be awaited."""
    async with asyncio.timeout(seconds):
        while not (value := await check()):
            await asyncio.sleep(0.02)
    return value


class Deployment:
    """`mode` is "run" or "workers". Other keyword arguments are settings."""

    def __init__(self, bots, mode, database_url):
        self.bots, self.world, self.mode = bots, bots.world, mode
        self.database = Database(database_url)
        self.env = {"DATABASE_URL": database_url}
        self.answering = "run" if mode == "run" else "worker"
        self.processes = []
        self._stop = asyncio.Event()
        self._tasks = []

    async def __aenter__(self):
        return self

    async def __aexit__(self, *error):
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        for process in self.processes:
            await kill(process)
        await self.database.close()

    def commands(self, workers=1):
        return ["run"] if self.mode == "run" else ["gateway", *["worker"] * workers]

    async def spawn(self, command):
        self.processes.append(await self.bots.spawn(command, **self.env))
        return self.processes[-1]

    async def start(self, workers=1, **settings):
        """As real processes. Returns those that answer."""
        self.env |= settings
        started = [await self.spawn(command) for command in self.commands(workers)]
        for process in started:
            await ready(process)
        await self.connected()
        return started[-workers:]

    def embed(self, command, **settings):
        """In this process, which is far quicker where no signal is needed."""
        read = Settings.read(self.bots.env(**self.env | settings))
        self._tasks.append(asyncio.create_task(MAINS[command](read, Redactor(read.secrets), self._stop)))
        return self._tasks[-1]

    async def start_embedded(self, workers=1, **settings):
        self.env |= settings
        for command in self.commands(workers):
            self.embed(command)
        await self.connected()
        if self.mode == "workers":
            await self.count_is(workers, "procrastinate_workers")

    async def connected(self):
        if self.env.get("SLACK_APP_TOKEN") != "":
            await self.world.slack.connected()
        if self.env.get("DISCORD_TOKEN") != "":
            await self.world.discord.connected()

    async def rows(self, statement):
        def run(connection):
            result = sql(connection, statement)
            return result.all() if result.returns_rows else []

        return await self.database.persist(run)

    async def count_is(self, expected, rows, seconds=30):
        async def matches():
            with suppress(sa.exc.ProgrammingError, DatabaseDown):  # the table is still being made
                return (await self.rows(f"SELECT count(*) FROM {rows}"))[0][0] == expected

        await eventually(matches, seconds)

    async def settled(self, messages):
        """Wait until this many messages are stored, and all are answered."""
        await self.count_is(messages, "inbox")
        await self.count_is(0, "inbox WHERE incoming IS NOT NULL")

    async def crash(self, process):
        """kill -9, without the seconds that other workers wait before they believe it."""
        await kill(process)
        if self.mode == "workers":
            await self.rows("UPDATE procrastinate_workers SET last_heartbeat = now() - interval '1 minute'")


async def ready(process):
    def started():
        log = process.log.read_text()
        assert process.returncode is None, log
        return "Starting on" in log or "Working for" in log

    await until(started, 60)


def events(process):
    return [json.loads(line) for line in process.log.read_text().splitlines()]


class Thinker:
    """A model that echoes each question. Until `resume`, it stops where a question's first word says."""

    def __init__(self, model, ending="Stale words."):
        self._model, self._ending, self._gate = model, ending, asyncio.Event()
        model.otherwise = self._think

    def resume(self):
        self._gate.set()

    def requests(self, asked):
        return [body for body in self._model.bodies if question(body) == asked]

    def _think(self, body):
        asked = question(body)
        if self._gate.is_set():
            return echo(body)
        if asked.startswith("mid-tool"):
            return calls(("get_price", {"symbol": "MSFT", "day": None}))
        if asked.startswith("mid-stream"):
            return says(f"You said: {asked}\n\n{self._ending} ", gate=self._gate)
        return says([], gate=self._gate, cut=True) if asked.startswith("silent") else echo(body)


async def say(platform, text, talk):
    """In the thread that has this number."""
    return await platform.mention(
        text, thread=f"{22 * 10**16 + talk}" if isinstance(platform, Discord) else f"17.{talk}"
    )


def texts(platform, sent):
    return [reply.text.strip() for reply in platform.replies(sent)]

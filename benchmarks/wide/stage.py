"""Bellwether's processes in one set-up, and what their probes report."""

import asyncio
import json
import os
import pty
import re
import sys
import termios
import time
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from types import SimpleNamespace

from platformdirs import user_cache_path

from benchmarks.speed.harness import Asked, Person, running, settings
from tests.postgres import new_database
from tests.world.service import until

PROBE = [sys.executable, "-P", Path(__file__).with_name("probe.py")]
SETUPS = {
    "sqlite": ["run"],
    "postgres": ["run"],
    "1-worker": ["gateway", "worker"],
    "2-workers": ["gateway", "worker", "worker"],
}
PROMPT_IS_OPEN = "\x1b[?2004h"  # it turns bracketed paste on
SETTLE_SECONDS = 1.0  # start-up goes on for a moment after the connection is made


class Stage:
    def __init__(self, world, folder, database_url, events):
        self.world, self.folder, self.database_url = world, folder, database_url
        self.person = None  # makes a new one
        self.outcomes, self.stalls = [], []
        self._events, self._unread = events, ""

    def turns(self):
        """How many have ended so far."""
        *lines, self._unread = (self._unread + self._events.read()).split("\n")
        for event in map(json.loads, lines):
            (self.outcomes if "outcome" in event else self.stalls).append(event)
        return len(self.outcomes)

    def longest_stall(self, since):
        """Milliseconds, and the CPU that its process used meanwhile."""
        self.turns()
        return max(
            ((each["stall"], each["cpu"]) for each in self.stalls if each["at"] > since), default=(0, 0)
        )


class Terminal:
    """A person at `bellwether chat`, on a pseudo-terminal. Each piece of output is a revision."""

    def __init__(self, keyboard):
        self._keyboard, self._output = keyboard, ""
        self.reply = SimpleNamespace(text="", revisions=[])

    def read(self):
        self._output += os.read(self._keyboard, 1 << 16).decode(errors="replace")
        self.reply.text = re.sub(r"\x1b\[[0-9;?]*[a-zA-Z]", "", self._output)
        self.reply.revisions.append((time.monotonic(), self.reply.text))

    def replies(self, sent):
        return [sent.reply]

    async def send(self, text):
        await until(lambda: PROMPT_IS_OPEN in self._output)
        os.write(self._keyboard, text.encode())
        await asyncio.sleep(0.05)  # for the echo, which is no part of the reply
        self.reply, self._output = SimpleNamespace(text="", revisions=[]), ""
        sent = SimpleNamespace(at=time.monotonic(), reply=self.reply)
        os.write(self._keyboard, b"\r")
        return Asked(self, sent, text)


@asynccontextmanager
async def staged(world, folder, setup, interface):
    async with AsyncExitStack() as stack:
        url = f"sqlite:///{folder}/bot.db"
        if setup != "sqlite":
            url = stack.enter_context(new_database(os.environ["TEST_POSTGRES_URL"]))
        events = Path(folder, "events")
        stage = Stage(world, folder, url, stack.enter_context(events.open("w+")))
        env = settings(world, [interface], DATABASE_URL=url, TERM="xterm", PROMPT_TOOLKIT_NO_CPR=1)
        # Matplotlib builds its font list once for each installation, not at each start.
        env["MPLCONFIGDIR"] = str(user_cache_path("bellwether-benchmarks") / "matplotlib")
        if interface == "terminal":
            keyboard, screen = pty.openpty()
            stack.callback(os.close, keyboard)
            stack.callback(os.close, screen)
            termios.tcsetwinsize(screen, (50, 200))
            terminal, loop = Terminal(keyboard), asyncio.get_running_loop()
            loop.add_reader(keyboard, terminal.read)
            stack.callback(loop.remove_reader, keyboard)
            await stack.enter_async_context(
                running([*PROBE, "chat"], env, folder, stdin=screen, stdout=screen)
            )
            await until(lambda: "›" in terminal.reply.text, 60)
            stage.person = lambda: terminal
        else:
            for command in SETUPS[setup]:
                await stack.enter_async_context(running([*PROBE, command], env, folder))
            await getattr(world, interface).connected(seconds=60)
            workers = SETUPS[setup].count("worker")
            await until(lambda: Path(folder, "log").read_text().count("Working for") == workers, 60)
            stage.person = lambda: Person(world, interface)
        await asyncio.sleep(SETTLE_SECONDS)
        yield stage

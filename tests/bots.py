"""Runs the whole bot against the loopback world, and talks to it as a person would."""

import asyncio
import io
import os
import shutil
import sys
from contextlib import AsyncExitStack
from pathlib import Path

from rich.console import Console

from bot import serve
from bot.app import open_app
from bot.logs import Redactor
from bot.settings import Settings
from bot.store import inbox
from bot.store.database import Database, sql
from bot.terminal import Terminal

SCRIPT = shutil.which("bellwether", path=Path(sys.executable).parent)
NO_MODEL = {"OPENAI_API_KEY": "", "OPENAI_BASE_URL": ""}


class Bots:
    """Keyword arguments are settings. Everything started here is stopped at the end."""

    def __init__(self, world, folder):
        self.world = world
        self.folder = folder
        self._stack = AsyncExitStack()

    async def __aenter__(self):
        return self

    async def __aexit__(self, *error):
        await self._stack.aclose()

    def env(self, **changes):
        return self.world.env(**{"DATABASE_URL": f"sqlite:///{self.folder}/bot.db"} | changes)

    async def terminal(self, **changes):
        settings = Settings.read(self.env(**changes))
        app = await self._stack.enter_async_context(open_app(settings, Redactor(settings.secrets)))
        return TerminalChat(app)

    async def run(self, platform, **changes):
        """`bellwether run`, in this process, on one platform."""
        off = ["DISCORD_TOKEN"] if platform == "slack" else ["SLACK_BOT_TOKEN", "SLACK_APP_TOKEN"]
        settings, stop = Settings.read(self.env(**dict.fromkeys(off, "") | changes)), asyncio.Event()
        task = asyncio.create_task(serve.run(settings, Redactor(settings.secrets), stop))
        chat = PlatformChat(getattr(self.world, platform), Database(settings.database_url), stop, task)
        self._stack.push_async_callback(chat.stop)
        connected = asyncio.create_task(chat.service.connected())
        await asyncio.wait([task, connected], return_when=asyncio.FIRST_COMPLETED)
        connected.cancel()
        if task.done():
            task.result()
        return chat

    async def on(self, interface, **changes):
        return await (self.terminal(**changes) if interface == "terminal" else self.run(interface, **changes))

    async def spawn(self, *arguments, **changes):
        """The real console script, as a process of its own. Its standard error goes to `process.log`."""
        env = {"PATH": os.environ["PATH"], "HOME": str(self.folder)} | self.env(**changes)
        log = self.folder / f"{len(list(self.folder.glob('*.log')))}.log"
        with log.open("wb") as errors:
            pipes = {"stdin": asyncio.subprocess.PIPE, "stdout": asyncio.subprocess.PIPE, "stderr": errors}
            process = await asyncio.create_subprocess_exec(
                SCRIPT, *arguments, env=env, cwd=self.folder, **pipes
            )
        process.log = log
        self._stack.push_async_callback(kill, process)
        return process

    async def command_line(self, *arguments, typed="", **changes):
        """Exit status, standard output and standard error."""
        process = await self.spawn(*arguments, **changes)
        output, _ = await process.communicate(typed.encode())
        return process.returncode, output.decode(), process.log.read_text()


async def kill(process):
    if process.returncode is None:
        process.kill()
    await process.wait()


class TerminalChat:
    def __init__(self, app):
        self.database = app.database
        self._screen = io.StringIO()
        self.terminal = Terminal(app, Console(file=self._screen, width=120))

    async def ask(self, text):
        """All that the person sees in reply."""
        start = self._screen.tell()
        self.turn = await self.terminal.say(text)
        return self._screen.getvalue()[start:]

    async def press(self, label):
        answer = self.terminal.sender.last
        buttons = [*answer.buttons, *(button for card in answer.cards for button in card.buttons)]
        return await self.ask(next(button.command for button in buttons if button.label == label))


class PlatformChat:
    def __init__(self, service, database, stop, task):
        self.service = service
        self.database = database
        self._stop = stop
        self._task = task

    async def ask(self, text, **where):
        """Send a slash command or a mention, and return all that the person sees in reply."""
        return await self.do(
            (self.service.command if text.startswith("/") else self.service.mention)(text, **where)
        )

    async def press(self, label, **who):
        return await self.do(self.service.click(label, **who))

    async def do(self, sending):
        """Await something that a person does, and return the finished reply."""
        before = await self.stored()
        self.sent = await sending
        async with asyncio.timeout(20):
            while await self.stored() == before:
                await asyncio.sleep(0.01)
        await self.idle()
        return "\n".join(reply.text for reply in self.service.replies(self.sent))

    async def stored(self):
        return await self.database.run(
            lambda connection: sql(connection, "SELECT count(*) FROM inbox").scalar()
        )

    async def idle(self):
        async with asyncio.timeout(30):
            while (await self.database.run(inbox.backlog))[0]:
                await asyncio.sleep(0.01)

    async def stop(self):
        if not self._stop.is_set():
            self._stop.set()
            await asyncio.wait([self._task])
            await self.database.close()

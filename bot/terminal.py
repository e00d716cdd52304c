"""`bellwether chat` and `ask`: the terminal as one more platform, through the same inbox and engine."""

import asyncio
import io
import json
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, redirect_stdout
from uuid import uuid4

from rich.console import Console

from adapters.messages import Answer, Incoming
from adapters.terminal import TerminalSender
from adapters.terminal.render import render
from bot.access import TERMINAL
from bot.app import App, open_app
from bot.commands.table import COMMANDS, SPECS, parse
from bot.engine.turn import Turn
from bot.inbox.local import LocalRunner
from bot.logs import Redactor
from bot.settings import Settings
from bot.signals import on_signals
from bot.store import inbox, retention
from bot.toolbox.encoding import as_data

GREETING = (
    "Ask in your own words, or try /stock AAPL or /weather Boston. /help lists the commands; Ctrl-D leaves."
)
DRAIN_SECONDS = 2


class Terminal:
    def __init__(self, app: App, console: Console) -> None:
        self.sender = TerminalSender(console)
        self.runner = LocalRunner(app.database, app.handler({TERMINAL: self.sender}), 10, recovers=[])
        self._app = app
        self._intake = app.intake(self.runner)

    async def say(self, text: str) -> Turn | None:
        """None if Ctrl-C stopped the turn."""
        key = uuid4().hex
        # A lane of its own: turns here come one at a time anyway, and a killed one must block no other.
        incoming = Incoming(
            platform=TERMINAL, key=key, lane=key, kind="message", workspace="local", channel="terminal",
            user="operator", direct=True, text=text,
        )  # fmt: skip
        entry, _ = await self._intake.admit(incoming)
        assert entry
        task = self.runner.tasks[entry.id]
        with on_signals(task.cancel):
            await asyncio.wait([task])
        if task.cancelled():
            await self._app.database.run(inbox.close, entry.id)
            return None
        return task.result()

    @asynccontextmanager
    async def watching(self) -> AsyncIterator[None]:
        """Alerts and briefs that were set in the terminal appear for as long as this lasts."""
        task = asyncio.create_task(self._app.watcher(self.runner, [TERMINAL]).run())
        try:
            yield
        finally:
            task.cancel()
            await asyncio.wait([task])
            await self.runner.drain(DRAIN_SECONDS)

    def approval(self) -> tuple[str, str] | None:
        """The commands that approve and deny what the last answer asked for."""
        cards = self.sender.last.cards if self.sender.last else ()
        commands = {button.label: button.command for card in cards for button in card.buttons}
        return (commands["Approve"], commands["Deny"]) if "Approve" in commands else None


async def chat(settings: Settings, redact: Redactor) -> None:
    from adapters.terminal.prompt import Prompt

    console = Console()
    async with open_app(settings, redact) as app, AsyncExitStack() as stack:
        await retention.expire(app.database, settings.retention_days)
        terminal, prompt = Terminal(app, console), Prompt(SPECS)
        await stack.enter_async_context(terminal.watching())
        if console.is_terminal:
            console.print(GREETING, style="dim", highlight=False)
        while (line := await prompt.read_line("› ")) is not None:
            if line.strip().lower().lstrip("/") in ("exit", "quit"):
                break
            while line and line.strip() and await terminal.say(line):
                console.print()
                line = await _ask_approval(terminal, prompt.read_line)


async def _ask_approval(terminal: Terminal, read_line: Callable[[str], Awaitable[str | None]]) -> str | None:
    if not (commands := terminal.approval()):
        return None
    if (typed := await read_line("Approve? [y/N] ")) is None:
        return None
    if typed.strip().lower() in ("y", "yes", "approve"):
        return commands[0]
    # Anything longer than a no is the next message, and the request stays open.
    return commands[1] if typed.strip().lower() in ("", "n", "no", "deny") else typed


async def ask(settings: Settings, redact: Redactor, text: str, as_json: bool) -> bool:
    """False on failure."""
    name, _ = parse(text) or ("ask", "")
    needs_model = name in COMMANDS and not COMMANDS[name].call
    console = Console(quiet=as_json)
    async with AsyncExitStack() as stack:
        if as_json:
            stack.enter_context(redirect_stdout(sys.stderr))  # the operator's tools may print
        app = await stack.enter_async_context(open_app(settings, redact, answers_questions=needs_model))
        terminal = Terminal(app, console)
        turn = await terminal.say(text)
        while turn and terminal.approval() and console.is_terminal and not as_json:
            from adapters.terminal.prompt import Prompt

            if not (line := await _ask_approval(terminal, Prompt(SPECS).read_line)):
                break
            turn = await terminal.say(line)
    if not (turn and terminal.sender.last):
        return False
    if as_json:
        results = [{"tool": tool, "data": as_data(result)} for tool, result in turn.results]
        print(redact(json.dumps({"text": _plain(terminal.sender.last), "results": results})))
    return not turn.failed


def _plain(answer: Answer) -> str:
    """The words, or where cards are the whole answer, those as text."""
    return answer.text or "\n".join(line.plain for line in render(answer, Console(file=io.StringIO())))

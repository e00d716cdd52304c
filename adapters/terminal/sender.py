"""Replies in a terminal, or plainly into a pipe."""

import asyncio

from rich.console import Console, Group
from rich.live import Live
from rich.text import Text

from adapters.messages import Answer, Incoming
from adapters.pacing import PacedReply
from adapters.ports import Receipts, Reply
from adapters.terminal.render import render


class TerminalSender:
    def __init__(self, console: Console) -> None:
        self.console = console
        self.last: Answer | None = None  # the last finished answer that somebody asked for

    def reply(self, incoming: Incoming, receipts: Receipts) -> Reply:
        return _TerminalReply(self, asked=incoming.kind != "scheduled")


class _TerminalReply(PacedReply):
    """Drafts stay within one screen, since what has scrolled off cannot be erased or replaced."""

    interval = 0.08

    def __init__(self, sender: TerminalSender, asked: bool) -> None:
        super().__init__()
        self._sender = sender
        self._console = sender.console
        self._asked = asked
        self._live = Live(console=self._console, auto_refresh=False, transient=True)

    def show(self, draft: Answer) -> None:
        if self._asked and self._console.is_terminal and not self._console.is_dumb_terminal:
            super().show(draft)

    async def send_draft(self, draft: Answer) -> None:
        self._live.update(await asyncio.to_thread(self._last_screen, draft))
        self._live.start()
        self._live.refresh()

    async def send_final(self, answer: Answer) -> None:
        try:
            lines = await asyncio.to_thread(render, answer, self._console)
        except BaseException:
            self._live.stop()
            raise
        with self._console:  # one write, so that the draft gives way without a blink
            self._live.stop()
            for line in lines:
                # A link that the terminal wraps by itself can still be clicked and copied.
                self._console.print(line, soft_wrap=not self._console.is_terminal or "://" in line.plain)
        if self._asked:
            self._sender.last = answer

    def abandon(self) -> None:
        super().abandon()
        self._live.stop()

    def _last_screen(self, draft: Answer) -> Group:
        width, height = self._console.size
        room = max(1, height - 2)
        lines = render(draft, self._console)[-room:]
        rows: list[Text] = [row for line in lines for row in line.wrap(self._console, width)]
        return Group(*rows[-room:])

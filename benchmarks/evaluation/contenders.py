"""The two ways of answering that are compared, on the same tools and model."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from io import StringIO

from rich.console import Console

from bot.app import open_model
from bot.engine.prompt import INSTRUCTIONS
from bot.llm.messages import Exchange, ModelError, Request
from bot.terminal import Terminal
from bot.toolbox.box import schema_of
from bot.toolbox.encoding import failure_for_model, for_model
from tools.errors import ToolError
from tools.results import Asker

ROUNDS = 4  # a small model that has not answered by then is going in circles


@dataclass
class Seen:
    words: str
    exchange: Exchange
    cards: list[str] = field(default_factory=list)


def _text_of(card):
    """Degrees move from a table's header to its cells, where the scorer looks for them."""
    table = [
        [
            re.sub(r"\d+", r"\g<0>°", cell) if "°" in title else cell
            for title, cell in zip(card.table[0], row, strict=True)
        ]
        for row in card.table
    ]
    rows = [card.title, card.headline, *(line.text for line in card.lines), *card.notes]
    return "\n".join(filter(None, rows + [" | ".join(row) for row in (*card.fields, *table)]))


class Bellwether:
    def __init__(self, app):
        self._terminal = Terminal(app, Console(file=StringIO()))

    async def say(self, text):
        self.turn = await self._terminal.say(text)
        answer = self._terminal.sender.last
        return Seen(answer.text, self.turn.exchange, list(map(_text_of, answer.cards)))


class PlainLoop:
    """No look-up-first, cards or figure check. The bot runs commands, whose results join the history."""

    def __init__(self, app):
        self._app, self._commands, self._history = app, Bellwether(app), []

    async def say(self, text):
        if text.startswith("/"):
            seen = await self._commands.say(text)
            self._history += [seen.exchange] if seen.exchange.steps else []
            return seen
        self._history.append(exchange := Exchange(f"{text}\n[{datetime.now(UTC):%a %Y-%m-%d %H:%M %Z}]"))
        await self._commands.say("/help")  # its turn knows who is asking, and their home
        turn = self._commands.turn
        tools = [schema_of(tool) for tool in self._app.toolbox.offered(turn.who)]
        instructions = INSTRUCTIONS.replace("The user sees each result as a card. ", "")
        request = Request(self._app.settings.openai_model, instructions, tools, self._history)
        async with open_model(self._app.settings) as model:
            with suppress(ModelError):
                for _ in range(ROUNDS):
                    exchange.steps.append(step := (await model.complete(request, self)).step)
                    if not step.calls:
                        return Seen(step.text, exchange)
                    for call in step.calls:
                        call.result = await self._run(call, turn)
        return Seen("", exchange)

    async def _run(self, call, turn):
        try:
            asker = Asker(None, None, turn.preferences.get("home"))
            return for_model(await self._app.toolbox.run(call, turn.who, asker), 8000)
        except ToolError as error:
            return failure_for_model(str(error))

    def write(self, delta):
        """Nothing is shown until the answer is whole."""

    def clear(self):
        pass

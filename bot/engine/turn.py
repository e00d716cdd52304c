"""One answer in the making: its cards, its words, and what to store with it. It knows no platform."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from typing import Any, cast
from uuid import uuid4

from sqlalchemy import Connection

from adapters.messages import Answer, Button, Card, Incoming, Link
from bot.cards import render
from bot.llm.messages import Call, Exchange
from bot.logs import Redactor
from bot.store.history import Remembered
from bot.store.keys import to_json
from bot.toolbox.box import Toolbox
from bot.toolbox.encoding import failure_for_model, for_model
from tools.errors import ToolError
from tools.results import Asker, Units

AMENDMENT_SECONDS = 2


def new_call(name: str, arguments: Mapping[str, Any]) -> Call:
    # Mistral takes only ids of nine letters and digits.
    return Call(uuid4().hex[:9], name, to_json(arguments))


class Turn:
    def __init__(
        self,
        incoming: Incoming,
        history: Sequence[Remembered],
        preferences: Mapping[str, str],
        toolbox: Toolbox,
        redact: Redactor,
        show: Callable[[Answer], None],
    ) -> None:
        self.incoming = incoming
        self.who = incoming  # whose permissions apply: after an approval, the person who asked
        self.history = history
        self.preferences = preferences
        self.exchange = Exchange(incoming.text)  # enters history if it has steps
        self.results: list[tuple[str, object]] = []
        self.sources: list[Link] = []
        self.buttons: tuple[Button, ...] = ()
        self.effects: list[Callable[[Connection], object]] = []  # committed together with the answer
        self.failed = False
        self._cards: list[Card] = []
        self._notices: list[str] = []
        self._words = self._closing = self._status = ""
        self._amendments: list[asyncio.Task[None]] = []
        self._toolbox = toolbox
        self.redact = redact
        self._show = show

    @property
    def answer(self) -> Answer:
        text = "\n\n".join(filter(None, (*self._notices, self._words.strip(), self._closing)))
        return Answer(
            cards=tuple(self._cards), text=self.redact(text), status=self._status, buttons=self.buttons
        )

    def say(self, words: str) -> None:
        self._words = words

    def stream(self, words: str, status: str = "") -> None:
        self._words, self._status = words, status
        self._show(self.answer)

    def notice(self, text: str) -> None:
        """A line above the words, such as why some data is missing."""
        if (line := f"⚠️ {text}") not in self._notices:
            self._notices.append(line)

    def fail(self, message: str) -> None:
        self._closing, self.failed = message, True

    def add_card(self, card: Card) -> None:
        if card not in self._cards:
            self._cards.append(card)

    async def _fetch(self, call: Call) -> tuple[object, Asker]:
        """Run a call without showing anything. On a ToolError, the call's result says why."""
        units = cast(Units | None, self.preferences.get("units"))
        asker = Asker(units, self.preferences.get("timezone"), self.preferences.get("home"))
        try:
            result = await self._toolbox.run(call, self.who, asker)
        except ToolError as error:
            call.result = failure_for_model(str(error))
            raise
        self._record(call, result)
        return result, asker

    async def run(
        self, call: Call, pictures: bool = False, accept: Callable[[object], bool] | None = None
    ) -> bool:
        """Run a call and show its card, unless `accept` says that it was a wrong guess. Raises ToolError."""
        result, asker = await self._fetch(call)
        if accept and not accept(result):
            return False
        card = render(result, pictures)
        if card in self._cards:
            return True
        self.results.append((call.name, result))
        self.sources += card.sources if card else [Link(f"The tool {call.name}")]
        if card:
            self._cards.append(card)
            self._show(self.answer)
            places = len(self.results) - 1, len(self._cards) - 1
            if asker.amendments:
                self._amendments.append(asyncio.create_task(self._amend(call, asker, pictures, *places)))
        return True

    async def settle(self) -> None:
        """Give late additions to cards, such as weather warnings, a moment to arrive."""
        if self._amendments:
            _, late = await asyncio.wait(self._amendments, timeout=AMENDMENT_SECONDS)
            for task in late:
                task.cancel()
        self._status = ""

    async def _amend(self, call: Call, asker: Asker, pictures: bool, result_at: int, card_at: int) -> None:
        for amendment in asker.amendments:
            result = await amendment
            self._record(call, result)
            self.results[result_at] = call.name, result
            if card := render(result, pictures):
                self._cards[card_at] = card
                self.sources += card.sources
                # Only a change that matters is worth an edit before the final one.
                if card.tone == "warning":
                    self._show(self.answer)

    def _record(self, call: Call, result: object) -> None:
        call.result = self.redact(for_model(result, self._toolbox.tools[call.name].max_result_chars))

"""Send drafts in the background, newest only, so that a platform's pace never holds up the turn."""

import asyncio
import logging
from abc import ABC, abstractmethod

from adapters.messages import Answer
from adapters.ports import Superseded, Undeliverable

log = logging.getLogger(__name__)


class PacedReply(ABC):
    """A Reply whose subclass only says how to send."""

    interval = 1.0  # seconds between drafts that only add text

    def __init__(self) -> None:
        self._draft = self._sent = Answer()
        self._sending: asyncio.Task[None] | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._closed = False

    @abstractmethod
    async def send_draft(self, draft: Answer) -> None:
        """Show the draft if the platform's budget allows it now; never wait for a budget."""

    @abstractmethod
    async def send_final(self, answer: Answer) -> None: ...

    def show(self, draft: Answer) -> None:
        self._draft = draft
        self._send_if_due()

    async def finish(self, answer: Answer) -> None:
        self._close()
        if self._sending:
            # A post in flight is not cancelled, since its id would be lost and the reply doubled.
            await self._sending
        await self.send_final(answer)

    def abandon(self) -> None:
        self._close()
        if self._sending:
            self._sending.cancel()

    def _close(self) -> None:
        self._closed = True
        if self._timer:
            self._timer.cancel()

    def _send_if_due(self) -> None:
        if self._closed or self._sending or self._draft is self._sent:
            return
        # Figures and the first words go out at once.
        urgent = self._draft.cards != self._sent.cards or (self._draft.text and not self._sent.text)
        if urgent or not self._timer:
            self._sending = asyncio.create_task(self._send())

    async def _send(self) -> None:
        if self._timer:
            self._timer.cancel()
        try:
            if not self._closed:
                self._sent = self._draft
                await self.send_draft(self._sent)
        except (Superseded, Undeliverable):
            self._closed = True
        except Exception as error:
            log.warning("A draft was not shown: %s", type(error).__name__)
        self._sending = None
        if not self._closed:
            self._timer = asyncio.get_running_loop().call_later(self.interval, self._rested)
            self._send_if_due()

    def _rested(self) -> None:
        self._timer = None
        self._send_if_due()

"""The "is working" line under a thread. It runs beside the reply, so it never holds up a figure."""

import asyncio
import warnings
from contextlib import suppress

from adapters.slack.api import Refused
from adapters.slack.blocks import shorten
from adapters.slack.channel import Channel
from adapters.slack.escaping import defuse

_METHOD = "assistant.threads.setStatus"
# The SDK's suggested successor is only for apps declared as agents, which guests cannot use.
warnings.filterwarnings("ignore", f"{_METHOD} is deprecated")


class Status:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._text = ""
        self._setting: asyncio.Task[None] | None = None

    def show(self, text: str) -> None:
        idle = not self._setting or self._setting.done()
        if idle and text != self._text and self._channel.budget.allows(_METHOD):
            self._text = text
            self._setting = asyncio.create_task(self._set(shorten(defuse(text), 50)))

    async def clear(self) -> None:
        """A post clears the status too, but may have reached Slack before it."""
        if self._setting:
            with suppress(TimeoutError):
                async with asyncio.timeout(1):
                    await self._setting
                    await self._set("")

    def abandon(self) -> None:
        if self._setting:
            self._setting.cancel()

    async def _set(self, text: str) -> None:
        with suppress(Exception):  # no answer is worth failing for the sake of its status
            try:
                await self._channel.call(_METHOD, thread_ts=self._channel.thread, status=text)
            except Refused as error:
                if error.code in ("missing_scope", "feature_disabled", "not_agent_app", "unknown_method"):
                    self._channel.budget.pause(_METHOD, 3600)

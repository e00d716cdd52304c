"""What a platform and the bot ask of each other."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from adapters.messages import Answer, Incoming


class PlatformSetupError(Exception):
    """The operator must act; the message names the setting to change."""


class Undeliverable(Exception):
    """The channel is gone or closed to the bot, so trying again will not help."""


class Superseded(Exception):
    """Another worker has taken over this message: send nothing more."""


class Inbox(Protocol):
    async def accept(self, incoming: Incoming) -> bool:
        """Store the message (a copy is dropped), start its turn, and say whether the reply will be private.

        It raises if nothing was stored: then acknowledge nothing. Calls are stored in the order made.
        """

    def suggest(self, command: str, option: str, typed: str) -> Sequence[tuple[str, str]]:
        """Completions as (label, value), from memory."""

    async def forget_workspace(self, platform: str, workspace: str) -> None: ...


class Receipts(Protocol):
    """What has been posted for one message, so that a later attempt finishes it in place."""

    @property
    def token(self) -> str:
        """The same on every attempt, unique, at most 16 characters: for nonces and markers."""

    @property
    def retried(self) -> bool:
        """An earlier attempt may have posted something that it did not live to record."""

    @property
    def posted(self) -> Mapping[str, str]:
        """Message ids by a slot name of the sender's choosing."""

    async def save(self, slot: str, message_id: str) -> None:
        """Record a post. A thread started from it will continue this exchange."""

    async def confirm(self) -> None:
        """Call before each write to the platform. Raises Superseded."""


class Reply(Protocol):
    def show(self, draft: Answer) -> None:
        """Offer the newest draft. It never waits, and may be skipped."""

    async def finish(self, answer: Answer) -> None:
        """Make the chat show exactly this, once, whatever drafts and earlier attempts left there.

        Raises Undeliverable or Superseded; after any other error the inbox tries again with a new Reply.
        """

    def abandon(self) -> None:
        """Stop sending drafts."""


class Sender(Protocol):
    def reply(self, incoming: Incoming, receipts: Receipts) -> Reply: ...


class Listener(Protocol):
    @property
    def healthy(self) -> bool: ...

    async def run(self) -> None:
        """Connect, and reconnect, until cancelled. Raises PlatformSetupError."""

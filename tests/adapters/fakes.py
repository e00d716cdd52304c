"""Stand-ins for the bot's side of adapters/ports.py."""

import uuid
from dataclasses import dataclass, field

from adapters.ports import Superseded


@dataclass
class FakeReceipts:
    token: str = field(default_factory=lambda: uuid.uuid4().hex[:16])
    retried: bool = False
    posted: dict = field(default_factory=dict)
    superseded: bool = False

    async def save(self, slot, message_id):
        self.posted[slot] = message_id

    async def confirm(self):
        if self.superseded:
            raise Superseded


@dataclass
class FakeInbox:
    accepted: list = field(default_factory=list)
    forgotten: list = field(default_factory=list)
    private: bool = False
    down: bool = False

    async def accept(self, incoming):
        if self.down:
            raise ConnectionError("the database is down")
        self.accepted.append(incoming)
        return self.private

    def suggest(self, command, option, typed):
        return [(f"{typed.upper()} · Example Inc.", typed.upper())]

    async def forget_workspace(self, platform, workspace):
        self.forgotten.append((platform, workspace))

"""The ids of what was posted for a message, kept beside its inbox row."""

import time

from sqlalchemy import Connection

from bot.store import inbox
from bot.store.database import Database
from bot.store.inbox import Claim
from bot.store.keys import token_of

FRESH_SECONDS = 3  # an older confirmation may date from before a freeze and a takeover


class StoredReceipts:
    def __init__(self, database: Database, claim: Claim, fenced: bool) -> None:
        self.token = token_of(claim.incoming)
        self.retried = claim.attempt > 1
        self.posted = dict(claim.posted)
        self._database = database
        self._claim = claim
        self._fenced = fenced

    async def save(self, slot: str, message_id: str) -> None:
        self.posted[slot] = message_id
        await self._database.persist(self._save, slot, message_id)

    async def confirm(self) -> None:
        while self._fenced:
            asked = time.monotonic()
            await self._database.persist(inbox.confirm, self._claim)
            if time.monotonic() - asked < FRESH_SECONDS:
                return

    def _save(self, connection: Connection, slot: str, message_id: str) -> None:
        if self._fenced:
            inbox.confirm(connection, self._claim)
        inbox.save_post(connection, self.token, slot, message_id)

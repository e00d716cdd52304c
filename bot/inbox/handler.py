"""Answers one stored message, once: claim it, work out the answer, store it, post it, close it."""

import asyncio
import logging
import time
from collections.abc import Mapping
from contextlib import AsyncExitStack, suppress

from msgspec.structs import replace
from sqlalchemy import Connection

from adapters.messages import Answer
from adapters.ports import Reply, Sender, Superseded, Undeliverable
from bot import metrics
from bot.engine.engine import Engine
from bot.engine.turn import Turn
from bot.inbox.receipts import StoredReceipts
from bot.logs import Redactor, turn_id
from bot.store import history, inbox, preferences, watches
from bot.store.database import Database, DatabaseDown
from bot.store.inbox import Claim
from bot.store.keys import token_of
from bot.toolbox.box import Toolbox

log = logging.getLogger(__name__)

# After this many crashes a message runs alone, so that one which kills the bot takes no other with it.
SUSPECT_AFTER = 3
MAX_ATTEMPTS = 5
TOO_OLD_SECONDS = 30 * 60
DELIVERY_SECONDS = 60 * 60
SET_ASIDE = "I failed several times on that message, so I have set it aside. Try putting it another way."
TOO_OLD = "Sorry, I was away when you asked, and an answer now could mislead. Please ask again."
BROKEN = "Something went wrong on my side. Try again, or tell whoever runs this bot."

Context = tuple[list[history.Remembered], dict[str, str]]


class Handler:
    def __init__(
        self,
        database: Database,
        engine: Engine,
        toolbox: Toolbox,
        senders: Mapping[str, Sender],
        redact: Redactor,
        fenced: bool,
    ) -> None:
        """`fenced` is for workers, where another process can take a message over."""
        self._database = database
        self._engine = engine
        self._toolbox = toolbox
        self._senders = senders
        self._redact = redact
        self._fenced = fenced
        self._alone = asyncio.Lock()

    async def handle(self, row_id: int) -> Turn | None:
        """Returns only once the message is closed, since the runner then starts the next of its lane."""
        while True:
            try:
                return await self._handle(row_id)
            except Exception:
                # Each try counts as an attempt, so the message is set aside in the end.
                log.exception("A message could not be handled. Trying again.")
                await asyncio.sleep(1)

    async def _handle(self, row_id: int) -> Turn | None:
        async with AsyncExitStack() as solitude:
            below: int | None = SUSPECT_AFTER
            while not (claimed := await self._database.persist(_claim, row_id, below)):
                if (crashes := await self._database.persist(inbox.tries, row_id)) is None:
                    return None
                if below and crashes >= below:
                    below = None
                    if crashes < MAX_ATTEMPTS:
                        await asyncio.sleep(
                            0.2 * (crashes - SUSPECT_AFTER)
                        )  # the likeliest culprit goes last
                        await solitude.enter_async_context(self._alone)
                else:  # a lookup before it in its lane is unfinished
                    await asyncio.sleep(0.05)
            try:
                return await self._attempt(*claimed, solitude)
            except Superseded:
                log.warning("Another worker has taken this message over")
            except asyncio.CancelledError:
                with suppress(DatabaseDown, TimeoutError):
                    await asyncio.wait_for(self._database.run(inbox.pardon, claimed[0]), 2)
                raise
        while await self._database.persist(inbox.tries, row_id) is not None:  # noqa: ASYNC110
            await asyncio.sleep(0.2)
        return None

    async def _attempt(self, claim: Claim, context: Context, solitude: AsyncExitStack) -> Turn:
        incoming, started = claim.incoming, time.monotonic()
        turn_id.set(token_of(incoming))
        receipts = StoredReceipts(self._database, claim, self._fenced)
        reply = self._senders[incoming.platform].reply(incoming, receipts)
        turn = Turn(incoming, *context, self._toolbox, self._redact, reply.show)
        try:
            if claim.answer:
                answer, turn.failed = _safer(claim.answer, claim.tries), claim.refused
            else:
                await self._work_out(turn, claim)
                answer = turn.answer
                await self._database.persist(_store, claim, turn, answer)
            await solitude.aclose()
            delivered = await self._deliver(reply, receipts, claim, answer)
        finally:
            reply.abandon()
        await self._database.persist(_close, claim, delivered)
        outcome = "undelivered" if not delivered else "failed" if turn.failed else "answered"
        seconds = time.monotonic() - started
        metrics.count_turn(incoming.platform, outcome, seconds)
        fields = {"platform": incoming.platform, "kind": incoming.kind, "attempt": claim.tries}
        log.info(outcome, extra={"fields": fields | {"ms": round(seconds * 1000)}})
        return turn

    async def _work_out(self, turn: Turn, claim: Claim) -> None:
        if claim.tries > MAX_ATTEMPTS:
            turn.fail(SET_ASIDE)
        elif time.time() - claim.received_at > TOO_OLD_SECONDS and claim.incoming.kind != "scheduled":
            turn.fail(TOO_OLD)
        else:
            try:
                await self._engine.answer(turn)
            except Exception:
                log.exception("The turn failed")
                turn.exchange.steps.clear()
                turn.stream("")
                turn.fail(BROKEN)

    async def _deliver(self, reply: Reply, receipts: StoredReceipts, claim: Claim, answer: Answer) -> bool:
        give_up, wait = time.monotonic() + DELIVERY_SECONDS, 0.25
        while time.monotonic() < give_up:
            try:
                await reply.finish(answer)
                return True
            except Superseded:
                raise
            except Undeliverable as error:
                log.warning("The reply can't be delivered: %s", error)
                return False
            except Exception:
                log.warning("The reply was not posted. Trying again.", exc_info=True)
            await asyncio.sleep(wait)
            wait = min(wait * 2, 30)
            receipts.retried = True
            reply = self._senders[claim.incoming.platform].reply(claim.incoming, receipts)
        return False


def _safer(stored: Answer, tries: int) -> Answer:
    """If it is the posting that crashes, give up its heavy part, the charts, and in the end all of it."""
    if tries > 3 * MAX_ATTEMPTS:
        return Answer(text=SET_ASIDE)
    if tries > SUSPECT_AFTER:
        return replace(stored, cards=tuple(replace(card, chart=None) for card in stored.cards))
    return stored


def _claim(connection: Connection, row_id: int, below_attempt: int | None) -> tuple[Claim, Context] | None:
    if not (claim := inbox.claim(connection, row_id, below_attempt)):
        return None
    if claim.answer or claim.tries > MAX_ATTEMPTS:
        return claim, ([], {})
    return claim, (history.recent(connection, claim.incoming), preferences.load(connection, claim.incoming))


def _close(connection: Connection, claim: Claim, delivered: bool) -> None:
    if not delivered and claim.incoming.kind == "scheduled":
        watches.pause_place(connection, claim.incoming)
    if not inbox.close(connection, claim.id, claim.attempt):
        raise Superseded


def _store(connection: Connection, claim: Claim, turn: Turn, answer: Answer) -> None:
    """The answer, its place in history and what it changes are committed together or not at all."""
    if inbox.save_answer(connection, claim, answer):
        for effect in turn.effects:
            effect(connection)
        if turn.exchange.steps and not claim.incoming.private:
            history.add(connection, claim.incoming, turn.exchange, tuple(dict.fromkeys(turn.sources)))

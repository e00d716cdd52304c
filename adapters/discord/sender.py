"""Show answers on Discord, over REST alone."""

import asyncio
import copy
import logging
from contextlib import suppress

from cachetools import LRUCache
from discord import HTTPException
from discord.http import Route

from adapters import picture
from adapters.discord.connection import FAILURES, Connection, Payload, describe
from adapters.discord.limits import USUAL_LIMIT, Budget, Window
from adapters.discord.outlets import MESSAGE_GONE, ORIGINAL, PLACEHOLDER, Channel, Interaction, TokenSpent
from adapters.discord.render import NO_PINGS, Page, pages, picture_name
from adapters.messages import Answer, Incoming
from adapters.pacing import PacedReply
from adapters.ports import Receipts, Superseded, Undeliverable

log = logging.getLogger(__name__)

_NOT_EDITABLE = (MESSAGE_GONE, 50005, 50083)  # gone, not ours, in an archived thread
_MAYBE_NO_EMBEDS = (50013, 50006)  # no permission; nothing left once the embeds were removed
_FILTERED = (200000, 240000)
_CLOSED = (10003, 50007, 50008, 50083, 50278, 160005, 40058)
_FILTERED_NOTICE = Answer(text="This server's filter blocked my answer. Ask me in a direct message instead.")
_BEING_POSTED = ""  # a slot's receipt until its message's id is known


class DiscordSender:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._budgets: LRUCache[str, Budget] = LRUCache(1024)
        self._overall = Window(30, 1.0)  # of the bot's 50 calls a second, the rest are kept for final answers

    def reply(self, incoming: Incoming, receipts: Receipts) -> "DiscordReply":
        if incoming.route:
            budget = Budget()  # an interaction's token has limits of its own
        else:
            here = incoming.thread or incoming.channel
            budget = self._budgets.get(here) or self._budgets.setdefault(here, Budget())
        return DiscordReply(self._connection, incoming, receipts, budget, self._overall)


class _NoEmbeds(Exception):
    """The bot lacks Embed Links here."""


class DiscordReply(PacedReply):
    """Page n of the answer is the message in slot n of the receipts."""

    interval = 1.25  # four drafts in five seconds leave room for the final edit
    typing_delay = 0.3
    picture_deadline = 20.0

    def __init__(
        self, connection: Connection, incoming: Incoming, receipts: Receipts, budget: Budget, overall: Window
    ) -> None:
        super().__init__()
        self._connection, self._incoming, self._receipts = connection, incoming, receipts
        self._budget, self._overall = budget, overall
        self._channel = Channel(
            connection, receipts, incoming.thread or incoming.channel, incoming.message_id
        )
        self._outlet: Channel | Interaction = self._channel
        if incoming.route:
            self._outlet = Interaction(connection, receipts, incoming.route, incoming.private)
        self._ids = {int(slot): message_id for slot, message_id in receipts.posted.items()}
        self._shown: dict[int, Page] = {}
        self._with_embeds = True
        self._typing: asyncio.Task[None] | None = None

    def show(self, draft: Answer) -> None:
        if draft.status and not (self._typing or self._closed or self._incoming.route):
            self._typing = asyncio.create_task(self._keep_typing())
        super().show(draft)

    def abandon(self) -> None:
        super().abandon()
        self._budget.unfinished.discard(self._receipts.token)

    def _close(self) -> None:
        super()._close()
        if self._typing:
            self._typing.cancel()

    async def _keep_typing(self) -> None:
        await asyncio.sleep(self.typing_delay)
        if self._draft.cards or self._draft.text:
            await asyncio.sleep(3)
        with suppress(Superseded, *FAILURES):
            while self._draft.status and not self._closed:
                if self._overall.spare > 0:
                    self._overall.spend()
                    await self._channel.show_typing()
                await asyncio.sleep(8)
            self._typing = None

    async def send_draft(self, draft: Answer) -> None:
        if not (draft.cards or draft.text):
            return
        try:
            for slot, page in enumerate(pages(draft, with_embeds=self._with_embeds)):
                if self._shown.get(slot) == page:
                    continue
                if self._closed or not self._can_afford(slot):
                    self._sent = copy.copy(draft)  # no longer the newest draft itself, so it is offered again
                    return
                self._budget.unfinished.add(self._receipts.token)
                await self._put(slot, page, draft.notify)
        except _NoEmbeds:
            self._with_embeds = False
            await self.send_draft(draft)
        except (TokenSpent, HTTPException) as error:
            if isinstance(error, TokenSpent) or error.status < 429:
                raise Undeliverable from None  # no more drafts; the final answer looks for another way
            raise

    def _can_afford(self, slot: int) -> bool:
        owed = len(self._budget.unfinished | {self._receipts.token})
        if self._outlet is self._channel and self._overall.spare <= 0:
            return False
        if message_id := self._id_of(slot):
            announced = self._connection.spare(self._outlet.route("PATCH", message_id))
            return min(self._budget.writes.spare, announced) > owed
        announced = self._connection.spare(self._outlet.route("POST"))
        return owed < USUAL_LIMIT and min(self._budget.posts.spare, announced) > 1

    async def send_final(self, answer: Answer) -> None:
        try:
            await self._deliver(answer)
        except HTTPException as error:
            if error.status in (403, 404) or error.code in _CLOSED:
                raise Undeliverable(f"Discord refused the reply ({describe(error)})") from None
            raise
        finally:
            self._budget.unfinished.discard(self._receipts.token)

    async def _deliver(self, answer: Answer) -> None:
        """Each refusal gives up one nicety, until the answer is shown or nothing is left to give up."""
        while True:
            laid_out = pages(answer, with_embeds=self._with_embeds)
            try:
                for slot, page in enumerate(laid_out):
                    if self._shown.get(slot) != page:
                        await self._put(slot, page, answer.notify)
                await self._delete_from(len(laid_out))
                break
            except _NoEmbeds:
                self._with_embeds = False
            except TokenSpent:
                await self._leave_interaction()
            except HTTPException as error:
                if error.code in _FILTERED and answer is not _FILTERED_NOTICE:
                    answer = _FILTERED_NOTICE
                elif error.code in _MAYBE_NO_EMBEDS and self._channel.question:
                    self._channel.question, self._with_embeds = None, True
                else:
                    raise
        for slot, page in enumerate(laid_out):
            if page.charts:
                await self._attach_pictures(slot, page)

    async def _leave_interaction(self) -> None:
        if self._incoming.private and not self._incoming.direct:
            opening = Route("POST", "/users/@me/channels")
            direct = await self._connection.call(opening, {"recipient_id": self._incoming.user})
            self._channel = Channel(self._connection, self._receipts, direct["id"], None)
        self._outlet = self._channel

    def _id_of(self, slot: int) -> str | None:
        return ORIGINAL if slot == 0 and self._outlet is not self._channel else self._ids.get(slot)

    async def _put(self, slot: int, page: Page, notify: str | None) -> None:
        self._shown.pop(slot, None)  # a call that fails may still have landed
        try:
            message = await self._edit_or_post(slot, page.body(), notify)
        except HTTPException as error:
            if page.embeds and error.code in _MAYBE_NO_EMBEDS:
                raise _NoEmbeds from None
            raise
        await self._record(slot, message["id"])
        if page.embeds and message.get("embeds") == []:
            raise _NoEmbeds  # beside text, Discord drops them without a word
        self._shown[slot] = page

    async def _edit_or_post(self, slot: int, body: Payload, notify: str | None) -> Payload:
        if slot == 0 and self._receipts.retried and not self._id_of(0) and self._incoming.kind != "scheduled":
            # Discord forgets a nonce after a few minutes.
            self._ids[0] = min(await self._channel.find_replies(self._incoming.key), default=_BEING_POSTED)
        if message_id := self._id_of(slot):
            try:
                return await self._edit(message_id, body)
            except HTTPException as error:
                if error.code not in _NOT_EDITABLE:
                    raise
        maybe_posted = self._receipts.retried or slot in self._ids
        if isinstance(self._outlet, Interaction):
            message = await self._outlet.follow_up()
        else:
            pings = NO_PINGS | {"users": [notify]} if notify and slot == 0 else NO_PINGS
            message = await self._post(slot, body | {"allowed_mentions": pings}, message_id or "")
            if not maybe_posted:
                return message
        await self._record(slot, message["id"])
        return await self._edit(message["id"], body)

    async def _post(self, slot: int, body: Payload, replacing: str) -> Payload:
        if slot and slot not in self._ids:
            # Should the process die now, a shorter second answer has to know that there is a part to remove.
            await self._receipts.save(str(slot), _BEING_POSTED)
        self._ids.setdefault(slot, _BEING_POSTED)
        for window in (self._budget.posts, self._budget.writes, self._overall):
            window.spend()
        return await self._channel.post(slot, body, replacing)

    async def _edit(self, message_id: str, body: Payload, files: dict[str, bytes] | None = None) -> Payload:
        self._budget.writes.spend()
        if self._outlet is self._channel:
            self._overall.spend()
        return await self._outlet.edit(message_id, body, files)

    async def _record(self, slot: int, message_id: str) -> None:
        self._ids[slot] = message_id
        if self._receipts.posted.get(str(slot)) != message_id:
            await self._receipts.save(str(slot), message_id)

    async def _delete_from(self, first: int) -> None:
        for slot in sorted({0, *self._ids}):
            message_id = self._id_of(slot)
            if slot < first or message_id is None:
                continue
            if message_id == _BEING_POSTED:
                message_id = (await self._channel.post(slot, PLACEHOLDER))["id"]
            await self._outlet.delete(message_id)
            self._ids.pop(slot, None)
        if self._receipts.retried and self._outlet is not self._channel and not self._incoming.private:
            # A follow-up that was posted but not recorded can only be found by looking.
            for message_id in await self._channel.find_replies(self._incoming.key):
                if message_id not in self._ids.values():
                    await self._outlet.delete(message_id)

    async def _attach_pictures(self, slot: int, page: Page) -> None:
        try:
            async with asyncio.timeout(self.picture_deadline):
                files = {picture_name(at): await picture.draw(chart) for at, chart in page.charts.items()}
            await self._edit(self._id_of(slot) or ORIGINAL, page.body(page.charts), files)
        except Superseded:
            raise
        except Exception as error:
            log.warning("A chart was left out (%s).", describe(error))

"""Answers in Slack: streamed in a thread, edited in place, or posted once, as the budget allows."""

import asyncio
import logging
from contextlib import suppress

from cachetools import LRUCache
from msgspec.structs import replace

from adapters.messages import Answer, Incoming
from adapters.pacing import PacedReply
from adapters.ports import Receipts, Superseded, Undeliverable
from adapters.slack import one_way
from adapters.slack.api import RateLimited, Refused, SlackError
from adapters.slack.budget import Budget
from adapters.slack.channel import CLOSED, Channel, patiently
from adapters.slack.charts import upload_charts
from adapters.slack.pages import MARKER_PREFIX, Layout, Page, settled
from adapters.slack.posts import Posts
from adapters.slack.status import Status
from adapters.slack.workspaces import Workspaces

log = logging.getLogger(__name__)

_TOO_MUCH = ("msg_too_long", "msg_blocks_too_long", "msg_blocks_too_many", "invalid_blocks")


class SlackSender:
    def __init__(self, workspaces: Workspaces) -> None:
        self._workspaces = workspaces
        self._budgets: LRUCache[str, Budget] = LRUCache(2000)

    def reply(self, incoming: Incoming, receipts: Receipts) -> "SlackReply":
        budget = self._budgets.get(incoming.workspace)
        if not budget:
            budget = self._budgets[incoming.workspace] = Budget()
        return SlackReply(Channel(self._workspaces, budget, incoming, receipts))


class SlackReply(PacedReply):
    edit_interval = 3.0  # Slack's advice
    status_delay = 0.3
    picture_waits = (0.3, 0.7, 1.5, 3.0)  # Slack refuses an image until it has processed the upload
    picture_timeout = 20.0

    def __init__(self, channel: Channel) -> None:
        super().__init__()
        self._channel = channel
        self._incoming = incoming = channel.incoming
        marker = MARKER_PREFIX + channel.receipts.token
        self._layout = Layout(incoming, marker)
        self._posts = Posts(channel, marker)
        self._status = Status(channel)
        self._status_timer: asyncio.TimerHandle | None = None
        self._placeholder: Page | None = None
        self._pictures: dict[int, str] = {}
        self._newest = self._drafted = Answer()
        self._one_way = incoming.private or f"{one_way.SLOT}0" in channel.receipts.posted
        self._figures_only = False  # a budget is spent, so words wait for the final answer

    def show(self, draft: Answer) -> None:
        self._newest = draft
        if self._incoming.kind == "scheduled":
            return
        if draft.cards or draft.text:
            super().show(draft)
        elif draft.status and not self._status_timer:
            self._status_timer = asyncio.get_running_loop().call_later(self.status_delay, self._show_status)

    def abandon(self) -> None:
        super().abandon()
        self._status.abandon()

    def _show_status(self) -> None:
        self._status_timer = None
        draft = self._newest
        if self._closed or self._one_way or self._posts.live or draft.cards or draft.text or not draft.status:
            return
        if self._channel.thread:
            self._status.show(draft.status)
        elif self._channel.budget.allows("chat.update"):
            super().show(draft)

    async def send_draft(self, draft: Answer) -> None:
        if self._one_way:
            return
        try:
            await self._posts.recover()
            await self._send_draft(replace(draft, text=settled(draft.text).strip(), notify=None))
        except RateLimited:
            pass
        except Refused as error:
            if not self._answers_from_outside(error):
                raise

    async def _send_draft(self, draft: Answer) -> None:
        posts = self._posts
        if not (draft.cards or draft.text):
            if draft.status and not posts.live and not self._channel.thread:
                self._placeholder = self._layout.waiting(draft.status)
                await posts.show(0, self._placeholder, final=False)
            return
        if not posts.live and posts.may_stream and (draft.text or draft.status):
            await self._start_stream(draft)
        elif draft.cards != self._drafted.cards or self._has_budget_for_words():
            await self._show_pages(replace(draft, text="") if self._figures_only else draft, final=False)
        else:
            return
        self._drafted = draft
        if posts.live and not posts.live[0].streaming:
            self.interval = self.edit_interval

    def _has_budget_for_words(self) -> bool:
        streaming = any(post.streaming for post in self._posts.live)
        method = "chat.appendStream" if streaming else "chat.update"
        return not self._figures_only and self._channel.budget.allows(method)

    async def _start_stream(self, draft: Answer) -> None:
        first = (await self._pages(draft))[0]
        if not self._figures_only and self._channel.budget.allows("chat.startStream"):
            with suppress(Refused, RateLimited):
                await self._posts.start_stream(first)
                return
        self._figures_only = True
        await self._show_pages(replace(draft, text=""), final=False)

    async def send_final(self, answer: Answer) -> None:
        try:
            await patiently(lambda: self._deliver(answer))
        except Refused as error:
            if error.code in CLOSED:
                raise Undeliverable(error.code) from None
            raise
        finally:
            await self._status.clear()
        if not self._one_way and any(card.chart for card in answer.cards):
            await self._add_pictures(answer)

    async def _deliver(self, answer: Answer) -> None:
        try:
            if self._one_way:
                await one_way.send_one_way(self._channel, await self._pages(answer))
            else:
                await self._posts.recover()
                await self._show_pages(answer, final=True)
        except Refused as error:
            simpler = error.code in _TOO_MUCH and self._layout.simplify()
            if not simpler and not self._answers_from_outside(error):
                raise
            await self._deliver(answer)

    def _answers_from_outside(self, error: Refused) -> bool:
        """Where the bot may not post, a command can still be answered through its response_url."""
        if self._one_way or error.code not in CLOSED or not self._incoming.route.get("response_url"):
            return False
        self._one_way = True
        return True

    async def _pages(self, answer: Answer) -> list[Page]:
        if "|" in answer.text or len(answer.text) > 50_000:  # tables take a Markdown parser
            return await asyncio.to_thread(self._layout.pages, answer, self._pictures)
        return self._layout.pages(answer, self._pictures)

    async def _show_pages(self, answer: Answer, *, final: bool) -> None:
        pages = await self._pages(answer)
        try:
            for index, page in enumerate(pages if final else pages[:1]):
                await self._posts.show(index, page, final=final)
        except RateLimited:
            if not self._channel.budget.pause_left("chat.update") or not self._move_on(answer, final):
                raise
            self._figures_only = True
            await self._show_pages(answer if final else replace(answer, text=""), final=final)
            return
        if final:
            self._posts.discard_from(len(pages))
            await self._posts.delete_discarded()

    def _move_on(self, answer: Answer, final: bool) -> bool:
        """With edits rate limited, carry on in a new post if the first holds nothing that is wrong."""
        live, cards = self._posts.live, self._drafted.cards
        if len(live) != 1 or live[0].streaming or not (shown := live[0].shown) or shown.text:
            return False
        if shown is self._placeholder and (final or answer.cards):
            self._posts.discard_from(0)
            return True
        if final and cards and answer.cards[: len(cards)] == cards and not self._layout.break_after:
            self._layout.break_after = len(cards)
            return True
        return False

    async def _add_pictures(self, answer: Answer) -> None:
        try:
            async with asyncio.timeout(self.picture_timeout):
                self._pictures = await upload_charts(self._channel, answer.cards)
                for wait in self.picture_waits:
                    with suppress(Refused):
                        return await patiently(lambda: self._show_pages(answer, final=True))
                    await asyncio.sleep(wait)
                await self._show_pages(answer, final=True)
        except Superseded:
            raise
        except Exception as error:
            reason = error if isinstance(error, SlackError) else type(error).__name__
            log.warning("A chart was left out of a Slack reply: %s", reason)

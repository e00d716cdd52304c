"""Answers in Slack: streamed in a thread, edited in place, or posted once, as the budget allows."""

import asyncio
import logging
from contextlib import suppress

from cachetools import LRUCache
from msgspec.structs import replace

from adapters import picture
from adapters.messages import Answer, Chart, Incoming
from adapters.pacing import PacedReply
from adapters.ports import Receipts, Superseded, Undeliverable
from adapters.slack import one_way
from adapters.slack.api import RateLimited, Refused, SlackError, sorted_errors
from adapters.slack.budget import Budget
from adapters.slack.channel import CLOSED, Channel, patiently
from adapters.slack.pages import MARKER_PREFIX, TIGHT, Layout, Page, settled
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
        self._newest = self._drafted = Answer()
        self._one_way = incoming.private or f"{one_way.SLOT}0" in channel.receipts.posted
        self._figures_only = False  # no stream was to be had, so words wait for the final answer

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
            await self._send_draft(replace(draft, text=settled(draft.text), notify=None))
        except RateLimited:
            pass
        except Refused as error:
            if not self._answers_from_outside(error):
                raise

    async def _send_draft(self, draft: Answer) -> None:
        live, budget = self._posts.live, self._channel.budget
        new_figures = draft.cards != self._drafted.cards
        if not (draft.cards or draft.text):
            if draft.status and not live and not self._channel.thread:
                await self._posts.show(0, self._layout.waiting(draft.status), final=False)
            return
        more_to_come = draft.text or draft.status
        if not live and self._incoming.kind == "message" and more_to_come and await self._start_stream(draft):
            self._drafted = draft
            return
        streaming = bool(live) and live[0].streaming
        if self._figures_only:
            draft = replace(draft, text="")
        if new_figures or (
            not self._figures_only and budget.allows("chat.appendStream" if streaming else "chat.update")
        ):
            await self._show_pages(draft, final=False)
            self._drafted = draft
        if live and not live[0].streaming:
            self.interval = self.edit_interval

    async def _start_stream(self, draft: Answer) -> bool:
        if not self._figures_only and self._channel.budget.allows("chat.startStream"):
            with suppress(Refused, RateLimited):
                for page in self._layout.pages(draft)[:1]:
                    await self._posts.start_stream(page)
                return True
        self._figures_only = True
        return False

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
                await one_way.send_one_way(self._channel, self._layout.pages(answer))
            else:
                await self._posts.recover()
                await self._show_pages(answer, final=True)
        except Refused as error:
            if error.code in _TOO_MUCH and self._layout.size != TIGHT:
                self._layout.size = TIGHT
            elif not self._answers_from_outside(error):
                raise
            await self._deliver(answer)

    def _answers_from_outside(self, error: Refused) -> bool:
        """Where the bot may not post, a command can still be answered through its response_url."""
        if self._one_way or error.code not in CLOSED or not self._incoming.route.get("response_url"):
            return False
        self._one_way = True
        return True

    async def _show_pages(
        self, answer: Answer, *, final: bool, pictures: dict[int, str] | None = None
    ) -> None:
        pages = self._layout.pages(answer, pictures)
        try:
            await self._fill(pages if final else pages[:1], final)
        except RateLimited:
            if pictures or not self._leave_first_post(answer, final):
                raise
            await self._fill(self._layout.pages(answer), final)
        if final:
            self._posts.discard_from(
                len(self._layout.pages(answer)) if self._layout.break_after else len(pages)
            )
            await self._posts.delete_discarded()

    async def _fill(self, pages: list[Page], final: bool) -> None:
        for index, page in enumerate(pages):
            await self._posts.show(index, page, final=final)

    def _leave_first_post(self, answer: Answer, final: bool) -> bool:
        """With edits rate limited, carry on in a new post if the first holds nothing that is wrong."""
        live, cards = self._posts.live, self._drafted.cards
        if len(live) != 1 or live[0].streaming or not live[0].shown or live[0].shown.text:
            return False
        if not cards:
            self._posts.discard_from(0)
        elif final and answer.cards[: len(cards)] == cards:
            self._layout.break_after = len(cards)
        else:
            return False
        return True

    async def _add_pictures(self, answer: Answer) -> None:
        try:
            async with asyncio.timeout(self.picture_timeout):
                pictures = {
                    index: await self._upload(card.chart)
                    for index, card in enumerate(answer.cards)
                    if card.chart
                }
                for wait in self.picture_waits:
                    with suppress(Refused):
                        return await patiently(
                            lambda: self._show_pages(answer, final=True, pictures=pictures)
                        )
                    await asyncio.sleep(wait)
                await self._show_pages(answer, final=True, pictures=pictures)
        except Superseded:
            raise
        except Exception as error:
            reason = error if isinstance(error, SlackError) else type(error).__name__
            log.warning("A chart was left out of a Slack reply: %s", reason)

    async def _upload(self, chart: Chart) -> str:
        png = await picture.draw(chart)
        client = await self._channel.client()
        with sorted_errors():
            uploaded = await client.files_upload_v2(file=png, filename="chart.png")
        return str(uploaded["files"][0]["id"])

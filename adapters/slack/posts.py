"""The messages of one reply, and the fewest calls that make each show a page.

Every step can be repeated after an error: what is not known to have happened is looked up or rewritten.
"""

import re
from contextlib import suppress
from dataclasses import dataclass

from adapters.slack.api import Json, NoAnswer, RateLimited, Refused
from adapters.slack.channel import Channel
from adapters.slack.pages import Page
from adapters.slack.recovery import find_posts, metadata

SLOT = "message-"
# These may be answered beside a question in the same thread, whose stream they must not take for their own.
_LOOKUP = re.compile(r"/(?!ask\b).*|\$\S+(?:\s+\$\S+)*", re.DOTALL | re.IGNORECASE)
_STREAM_ENDED = ("message_not_in_streaming_state", "stopped_by_user", "message_not_found")


@dataclass
class Post:
    ts: str
    shown: Page | None  # None: unknown
    streaming: bool = False


class Posts:
    def __init__(self, channel: Channel, marker: str) -> None:
        self.live: list[Post] = []
        self.unsure = channel.receipts.retried  # there may be a post that is not in `live`
        self.may_stream = channel.incoming.kind == "message" and not _LOOKUP.fullmatch(channel.incoming.text)
        self._stopped_by_user = False
        self._channel = channel
        self._marker = marker
        self._discarded: list[Post] = []

    async def recover(self) -> None:
        if not self.unsure:
            return
        saved = {ts for slot, ts in self._channel.receipts.posted.items() if slot.startswith(SLOT)}
        known = {post.ts for post in self.live + self._discarded}
        may_have_streamed = self.may_stream and not saved and not known
        found = await find_posts(self._channel, self._marker, saved, may_have_streamed)
        for ts in sorted(found - known, key=float):
            self.live.append(Post(ts, None))
            if ts not in saved:
                await self._save(ts)
        self.unsure = False

    async def start_stream(self, page: Page) -> None:
        incoming = self._channel.incoming
        team = incoming.route.get("user_team", incoming.workspace)
        stream = {"chunks": page.chunks_after(Page()), "recipient_user_id": incoming.user}
        await self._create("chat.startStream", page, stream | {"recipient_team_id": team})

    async def show(self, index: int, page: Page, *, final: bool) -> None:
        while index < len(self.live):
            try:
                return await self._change(self.live[index], page, final)
            except Refused as error:
                if error.code != "message_not_found":
                    raise
                del self.live[index]
        quiet = {"unfurl_links": False, "unfurl_media": False, "metadata": metadata(self._marker)}
        return await self._create("chat.postMessage", page, page.content() | quiet)

    def discard_from(self, index: int) -> None:
        self._discarded += self.live[index:]
        del self.live[index:]

    async def delete_discarded(self) -> None:
        while self._discarded:
            post = self._discarded[-1]
            if post.streaming or not post.shown:
                with suppress(Refused):
                    await self._stream(post, "chat.stopStream", None)
            try:
                await self._channel.call("chat.delete", ts=post.ts)
            except Refused as error:
                if error.code != "message_not_found":
                    raise
            self._discarded.pop()

    async def _create(self, method: str, page: Page, arguments: Json) -> None:
        try:
            ts = (await self._channel.call(method, thread_ts=self._channel.thread, **arguments))["ts"]
        except NoAnswer:
            self.unsure = True
            raise
        self.live.append(Post(ts, page, streaming=method == "chat.startStream"))
        await self._save(ts)

    async def _save(self, ts: str) -> None:
        receipts = self._channel.receipts
        await receipts.save(f"{SLOT}{len(receipts.posted)}", ts)

    async def _change(self, post: Post, page: Page, final: bool) -> None:
        if post.streaming:
            await self._continue_stream(post, page, final)
        if post.streaming or post.shown == page or (self._stopped_by_user and not final):
            return
        try:
            await self._update(post, page)
        except Refused as error:
            if error.code != "streaming_state_conflict":
                raise
            await self._stream(post, "chat.stopStream", None)
            await self._update(post, page)

    async def _continue_stream(self, post: Post, page: Page, final: bool) -> None:
        chunks = page.chunks_after(post.shown) if post.shown else None
        if chunks is None:
            await self._stream(post, "chat.stopStream", None)
        elif final:
            try:
                await self._stream(post, "chat.stopStream", page, chunks=chunks, blocks=page.tail)
            except RateLimited:
                if chunks:  # the words need not wait with the rest
                    with suppress(RateLimited):
                        await self._stream(post, "chat.appendStream", page, chunks=chunks)
                raise
        elif chunks:
            await self._stream(post, "chat.appendStream", page, chunks=chunks)

    async def _stream(self, post: Post, method: str, result: Page | None, **parts: list[Json]) -> None:
        stopping = method == "chat.stopStream"
        arguments: Json = {name: part for name, part in parts.items() if part}
        if stopping:
            arguments["metadata"] = metadata(self._marker)
        try:
            await self._write(post, method, result, arguments)
        except Refused as error:
            post.shown = None
            if error.code in _STREAM_ENDED:
                post.streaming = False
                self._stopped_by_user = error.code == "stopped_by_user"
            elif not parts:
                raise
            else:  # Slack will not take this in a stream, but may in an edit
                await self._stream(post, "chat.stopStream", None)
        else:
            post.streaming = not stopping

    async def _update(self, post: Post, page: Page) -> None:
        await self._write(post, "chat.update", page, page.content() | {"metadata": metadata(self._marker)})

    async def _write(self, post: Post, method: str, result: Page | None, arguments: Json) -> None:
        try:
            await self._channel.call(method, ts=post.ts, **arguments)
        except NoAnswer:
            post.shown = None
            raise
        post.shown = result

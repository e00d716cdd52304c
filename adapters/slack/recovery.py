"""Find what was posted for a reply when a crash or a dropped connection kept its id from us."""

import logging
import time

from adapters.slack.api import Json, Refused
from adapters.slack.channel import CLOSED, Channel
from adapters.slack.pages import MARKER_PREFIX

log = logging.getLogger(__name__)

_MOST_PAGES = 10


def metadata(marker: str) -> Json:
    return {"event_type": "bellwether_reply", "event_payload": {"marker": marker}}


async def find_posts(channel: Channel, marker: str, saved: set[str], may_have_streamed: bool) -> set[str]:
    bot_user = await channel.workspaces.bot_user(channel.incoming.workspace)
    markers = {
        message["ts"]: _marker(message)
        for message in await _since_the_question(channel)
        if message.get("user", bot_user) == bot_user and (message.get("bot_id") or message.get("user"))
    }
    found = {ts for ts in markers if markers[ts] == marker}
    found |= {ts for ts in saved if not markers.get(ts)}
    if found or not may_have_streamed:
        return found
    # A stream of text has no marker until it is stopped, but a thread's questions take turns.
    return set([ts for ts in markers if not markers[ts]][-1:])


async def _since_the_question(channel: Channel) -> list[Json]:
    incoming = channel.incoming
    received_at = float(incoming.route.get("received_at") or time.time() - 86_400)
    oldest = incoming.message_id or f"{received_at - 300:.6f}"  # allowing for our clock being fast
    method = "conversations.replies" if channel.thread else "conversations.history"
    messages, cursor = [], None
    try:
        for _ in range(_MOST_PAGES):
            page = await channel.call(
                method, ts=channel.thread, oldest=oldest, limit=200, include_all_metadata=True, cursor=cursor
            )
            messages += page.get("messages", [])
            if not (cursor := page.get("response_metadata", {}).get("next_cursor")):
                break
    except Refused as error:
        if error.code not in CLOSED:
            log.warning("Could not look in Slack for an unrecorded reply: %s", error.code)
    # A thread's root is returned whatever its age.
    return [m for m in messages if m["ts"] != channel.thread and float(m["ts"]) > float(oldest)]


def _marker(message: Json) -> str | None:
    markers = [block.get("block_id") for block in message.get("blocks") or []]
    markers.append((message.get("metadata") or {}).get("event_payload", {}).get("marker"))
    return next((marker for marker in markers if str(marker).startswith(MARKER_PREFIX)), None)

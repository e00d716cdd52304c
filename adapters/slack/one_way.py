"""Replies that can be neither read back nor edited: ephemeral ones, and those through a response_url."""

from adapters.slack.api import respond
from adapters.slack.channel import Channel
from adapters.slack.pages import Page

SLOT = "one-way-"


async def send_one_way(channel: Channel, pages: list[Page]) -> None:
    incoming, receipts = channel.incoming, channel.receipts
    response_url = incoming.route.get("response_url")
    for index, page in enumerate(pages):
        slot = f"{SLOT}{index}"
        if slot in receipts.posted:
            continue
        if response_url:
            message = page.content() | {
                "response_type": "ephemeral" if incoming.private else "in_channel",
                # For a command this replaces an unrecorded earlier reply; for a click, the clicked message.
                "replace_original": receipts.retried and incoming.kind == "command" and index == 0,
            }
            thread = {"thread_ts": incoming.thread} if incoming.thread else {}
            await receipts.confirm()
            await respond(channel.workspaces.session, response_url, message | thread)
        else:
            # Under a message that has no replies yet, an ephemeral reply cannot be seen.
            await channel.call(
                "chat.postEphemeral", user=incoming.user, thread_ts=incoming.thread, **page.content()
            )
        await receipts.save(slot, f"{receipts.token}-{index}")

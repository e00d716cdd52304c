"""A reply's server-sent events as plain dicts. The SDK's own reader hides the closing line."""

from collections.abc import AsyncIterator
from typing import Any

import httpx2
import msgspec

from bot.llm.errors import explain

Event = dict[str, Any]
_decode = msgspec.json.Decoder(Event).decode


async def batches(response: httpx2.Response) -> AsyncIterator[list[Event | None]]:
    """The events that arrived together, with None for the closing line."""
    rest = b""
    async for piece in response.aiter_bytes():
        *lines, rest = (rest + piece).split(b"\n")
        yield _events(lines)
    yield _events([rest])


def _events(lines: list[bytes]) -> list[Event | None]:
    data = (line[5:].strip() for line in lines if line.startswith(b"data:"))
    events = [None if each == b"[DONE]" else _decode(each) for each in data if each]
    for event in events:
        if event and event.get("error"):
            raise explain(None, event["error"])
    return events

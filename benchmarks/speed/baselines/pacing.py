import time

FIRST_CHARS = 32  # enough for the opening figure, which would otherwise wait for the next update
INTERVAL = 1.0


async def paced(deltas):
    """(new text, whether it is the last): the opening words at once, then an update a second."""
    pending, shown_at = "", None
    async for delta in deltas:
        pending += delta
        if time.monotonic() - shown_at >= INTERVAL if shown_at else len(pending) >= FIRST_CHARS:
            yield pending, False
            pending, shown_at = "", time.monotonic()
    yield pending, True

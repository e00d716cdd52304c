"""Discord's rate limits: what it announces for each route, and what a channel's answers have used."""

import asyncio
from collections import deque
from time import monotonic

from aiohttp import ClientResponse

USUAL_LIMIT = 5


class Bucket:
    """Stands in for discord.py's bucket, which sleeps out the window before it returns the last reply in it.

    That would keep a posted message's id unrecorded, and its turn unfinished, for up to five seconds.
    """

    def __init__(self) -> None:
        self._limit = self.remaining = USUAL_LIMIT
        self._resets_at = 0.0
        self._outgoing = 0
        self._queue = asyncio.Lock()
        self._landed = asyncio.Event()

    @property
    def spare(self) -> int:
        return (self.remaining if monotonic() < self._resets_at else self._limit) - self._outgoing

    def update(self, response: ClientResponse, *, use_clock: bool) -> None:
        headers = response.headers
        remaining = int(headers["X-RateLimit-Remaining"])
        # Replies can overtake each other, so within a window the lowest count is the true one.
        self.remaining = min(remaining, self.remaining) if monotonic() < self._resets_at else remaining
        self._limit = max(1, int(headers.get("X-RateLimit-Limit", self._limit)))
        self._resets_at = monotonic() + float(headers.get("X-RateLimit-Reset-After", 0))

    async def __aenter__(self) -> None:
        async with self._queue:
            while self.spare <= 0:
                if self._outgoing:
                    self._landed.clear()
                    await self._landed.wait()
                else:
                    await asyncio.sleep(self._resets_at - monotonic())
            self._outgoing += 1

    async def __aexit__(self, *error: object) -> None:
        self._outgoing -= 1
        self._landed.set()


class Pace:
    """Spaces the bot's calls for a while once it has met its overall limit, as many refusals earn a ban.

    Until then nothing waits: the limit is usually 50 a second, but Discord raises it for some bots.
    """

    def __init__(self) -> None:
        self._until = self._next = 0.0

    async def wait(self, limited: bool) -> None:
        now = monotonic()
        if limited:
            self._until = now + 600
        if now < self._until:
            turn = max(self._next, now)
            self._next = turn + 1 / 45
            await asyncio.sleep(turn - now)


class Window:
    """How many of `limit` calls are left in the last `seconds`."""

    def __init__(self, limit: int = USUAL_LIMIT, seconds: float = 5.0) -> None:
        self._limit, self._seconds = limit, seconds
        self._calls: deque[float] = deque(maxlen=limit)

    def spend(self) -> None:
        self._calls.append(monotonic())

    @property
    def spare(self) -> int:
        since = monotonic() - self._seconds
        return self._limit - sum(call > since for call in self._calls)


class Budget:
    """One channel's writes, shared by all the answers in it."""

    def __init__(self) -> None:
        self.posts = Window()
        self.writes = Window()
        self.unfinished: set[str] = set()  # answers with a draft showing, each owed a final edit

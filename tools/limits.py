"""Each provider's rate limit, as a sliding window over the requests made."""

import time
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol


class Rate(NamedTuple):
    requests: int
    seconds: float


def wait_for_permit(rates: Sequence[Rate], nth_newest: Callable[[int], float | None], now: float) -> float:
    """Seconds until a request fits every rate, given the time of the nth newest request."""
    return max([0.0, *(at + rate.seconds - now for rate in rates if (at := nth_newest(rate.requests)))])


class Limiter(Protocol):
    async def take(self, provider: str, rates: Sequence[Rate]) -> float:
        """Take a permit and return 0, or take none and return the seconds until one is free."""

    async def pause(self, provider: str, seconds: float) -> None:
        """Give out no permit for this long."""


class MemoryLimiter:
    def __init__(self) -> None:
        self._taken: dict[str, deque[float]] = defaultdict(deque)
        self._paused_until: dict[str, float] = defaultdict(float)

    async def take(self, provider: str, rates: Sequence[Rate]) -> float:
        now, taken = time.monotonic(), self._taken[provider]
        wait = wait_for_permit(rates, lambda n: taken[-n] if len(taken) >= n else None, now)
        wait = max(wait, self._paused_until[provider] - now)
        if not wait:
            taken.append(now)
            if len(taken) > max((rate.requests for rate in rates), default=0):
                taken.popleft()
        return wait

    async def pause(self, provider: str, seconds: float) -> None:
        self._paused_until[provider] = max(self._paused_until[provider], time.monotonic() + seconds)

"""What is left of a workspace's rate limits, as far as this process knows."""

import time
from collections import defaultdict, deque

# Calls a minute that drafts may use. Edits stop short of Slack's 50, which leaves some for final answers.
_PER_MINUTE = {
    "chat.startStream": 20,
    "chat.appendStream": 90,
    "chat.update": 35,
    "assistant.threads.setStatus": 120,
}


class Budget:
    def __init__(self) -> None:
        self._calls = {method: deque[float](maxlen=most) for method, most in _PER_MINUTE.items()}
        self._paused_until: dict[str, float] = defaultdict(float)

    def allows(self, method: str) -> bool:
        calls = self._calls[method]
        spent = len(calls) == calls.maxlen and time.monotonic() - calls[0] < 60
        return not spent and not self.pause_left(method)

    def spend(self, method: str) -> None:
        if method in self._calls:
            self._calls[method].append(time.monotonic())

    def pause(self, method: str, seconds: float) -> None:
        # The limit on posts is for one channel, and must not hold up the others.
        if method != "chat.postMessage":
            self._paused_until[method] = time.monotonic() + seconds

    def pause_left(self, method: str) -> float:
        return max(self._paused_until[method] - time.monotonic(), 0)

import asyncio
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def on_signals(action: Callable[[], object], *numbers: signal.Signals) -> Iterator[None]:
    """Run `action` on the loop at Ctrl-C or these signals. Unlike the loop's own handlers, it nests."""
    loop = asyncio.get_running_loop()
    before = {
        n: signal.signal(n, lambda *_: loop.call_soon_threadsafe(action)) for n in (signal.SIGINT, *numbers)
    }
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)

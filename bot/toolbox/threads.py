"""Runs the operator's code where it cannot stall the bot, and where a hung call cannot delay exit."""

import asyncio
import contextlib
import functools
import queue
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future

from tools.errors import ToolError

MAX_THREADS = 32


class Pool:
    """Daemon threads for one tool. The standard executors join theirs at exit, however long that takes."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._jobs: queue.SimpleQueue[tuple[Callable[[], object], Future[object]]] = queue.SimpleQueue()
        self._idle = threading.Semaphore(0)
        self._threads = 0

    async def run(self, call: Callable[[], object]) -> object:
        future: Future[object] = Future()
        self._jobs.put((call, future))
        if not self._idle.acquire(blocking=False) and self._threads < MAX_THREADS:
            self._threads += 1
            threading.Thread(target=self._work, name=f"tool {self._name}", daemon=True).start()
        return await asyncio.wrap_future(future)

    def _work(self) -> None:
        while True:
            call, future = self._jobs.get()
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(call())
                except BaseException as error:
                    future.set_exception(_ordinary(error))
            self._idle.release()


async def run_on_own_loop(loop_name: str, start: Callable[[], Awaitable[object]]) -> object:
    """Await on a loop that lasts, so that a file's clients work between calls."""

    async def guarded() -> object:
        try:
            return await start()
        except BaseException as error:
            task = asyncio.current_task()
            if task and task.cancelling():
                raise
            raise _ordinary(error) from None

    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(guarded(), _loop_of(loop_name)))


@functools.cache
def _loop_of(loop_name: str) -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()

    def serve() -> None:
        while True:
            with contextlib.suppress(SystemExit, KeyboardInterrupt):  # from a task that a tool left behind
                loop.run_forever()

    threading.Thread(target=serve, name=f"tools of {loop_name}", daemon=True).start()
    return loop


def _ordinary(error: BaseException) -> Exception:
    """Exits and cancellations would end the bot or the turn, and a future cannot carry StopIteration."""
    if isinstance(error, Exception) and not isinstance(error, StopIteration):
        return error
    return ToolError(f"The tool stopped with {error!r}.")

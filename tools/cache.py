"""A bounded cache in which simultaneous askers share one fetch."""

import asyncio
import time
from collections.abc import Callable, Coroutine, Hashable
from typing import Any, Generic, NamedTuple, TypeVar

from cachetools import LRUCache

from tools.errors import ProviderDown

T = TypeVar("T")


class Cached(NamedTuple, Generic[T]):
    value: T
    fetched_at: float
    stale: bool = False


class Cache(Generic[T]):
    def __init__(self, size: int, keep_stale: float = 0) -> None:
        """Hold `size` values. While the provider is down, serve those up to `keep_stale` seconds old."""
        self._values: LRUCache[Hashable, Cached[T]] = LRUCache(size)
        self._fetches: dict[Hashable, asyncio.Task[Cached[T]]] = {}
        self._keep_stale = keep_stale

    def peek(self, key: Hashable) -> Cached[T] | None:
        return self._values.get(key)

    async def get(
        self, key: Hashable, max_age: float, fetch: Callable[[], Coroutine[Any, Any, T]]
    ) -> Cached[T]:
        known = self._values.get(key)
        if known and time.time() - known.fetched_at < max_age:
            return known
        if key not in self._fetches:
            task = self._fetches[key] = asyncio.create_task(self._fetch(key, fetch))
            # Reading the error stops asyncio from logging it when every asker has left.
            task.add_done_callback(lambda done: done.cancelled() or done.exception())
        try:
            return await asyncio.shield(self._fetches[key])
        except ProviderDown:
            if known and time.time() - known.fetched_at < self._keep_stale:
                return known._replace(stale=True)
            raise

    async def _fetch(self, key: Hashable, fetch: Callable[[], Coroutine[Any, Any, T]]) -> Cached[T]:
        try:
            fresh = self._values[key] = Cached(await fetch(), time.time())
            return fresh
        finally:
            del self._fetches[key]

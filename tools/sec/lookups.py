"""Lookups that run side by side, where one failing leaves the others' facts."""

import asyncio
from collections.abc import Coroutine
from datetime import UTC, datetime
from typing import Any, TypeVar

from tools.cache import Cached
from tools.errors import ToolError
from tools.results import Source
from tools.sec.client import PROVIDER
from tools.sec.filings import company_url

T = TypeVar("T")


async def outcome(lookup: Coroutine[Any, Any, T]) -> T | ToolError:
    try:
        return await lookup
    except ToolError as error:
        return error


def begin(lookup: Coroutine[Any, Any, T]) -> asyncio.Task[T | ToolError]:
    task = asyncio.create_task(outcome(lookup))
    task.add_done_callback(lambda _: lookup.close())  # if it is cancelled before it starts
    return task


def unwrap(result: T | ToolError) -> T:
    if isinstance(result, ToolError):
        raise result
    return result


def list_source(cik: int, fetched: Cached[Any]) -> Source:
    as_of = datetime.fromtimestamp(int(fetched.fetched_at), UTC)
    return Source(provider=PROVIDER, as_of=as_of, url=company_url(cik), stale=fetched.stale)

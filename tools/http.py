"""The one way out to data providers: timeouts, short retries, rate limits and fall-through."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

import aiohttp
import msgspec
import stamina

from tools.errors import NotFound, ProviderDown, ToolError
from tools.limits import Limiter, MemoryLimiter, Rate

T = TypeVar("T")

TIMEOUT = aiohttp.ClientTimeout(total=25, sock_connect=4, sock_read=6)
FALL_THROUGH_SECONDS = 9.0


@dataclass(frozen=True)
class Provider:
    name: str  # shown to people; hosts with one name share one rate limit
    url: str
    rates: tuple[Rate, ...] = ()
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    patience: float = 3  # the longest wait for a permit
    back_off: float = 10  # the pause after a 429 without Retry-After
    max_bytes: int = 8_000_000
    strict: bool = False  # count its requests in the database, across restarts and processes


class Response(NamedTuple):
    provider: Provider
    status: int
    body: bytes
    retry_after: float | None = None

    def json(self, shape: type[T]) -> T:
        try:
            return msgspec.json.decode(self.body, type=shape, strict=False)
        except msgspec.DecodeError:
            raise ProviderDown(
                f"{self.provider.name} sent a reply that I can't read (HTTP {self.status}). Try again later."
            ) from None


class _Hiccup(ProviderDown):
    """Worth one more try."""


class Http:
    """Errors never repeat a URL or a provider's own words, since both can hold the key."""

    def __init__(
        self, session: aiohttp.ClientSession, limiter: Limiter | None = None, strict: Limiter | None = None
    ) -> None:
        self._session = session
        self._limiter = limiter or MemoryLimiter()
        self._strict = strict or self._limiter

    async def get(self, provider: Provider, path: str, params: Mapping[str, str] | None = None) -> Response:
        """Return any reply but a 429 or a 5xx. The caller quotes what it puts into `path`."""
        try:
            return await self._once(provider, path, params)
        except _Hiccup:
            retry = stamina.AsyncRetryingCaller(attempts=2, timeout=2, wait_initial=0.2, wait_jitter=0.2)
            return await retry(_Hiccup, self._once, provider, path, params)

    async def pause(self, provider: Provider, seconds: float) -> None:
        await self._limiter_of(provider).pause(provider.name, seconds)

    def _limiter_of(self, provider: Provider) -> Limiter:
        return self._strict if provider.strict else self._limiter

    async def _once(self, provider: Provider, path: str, params: Mapping[str, str] | None) -> Response:
        give_up = time.monotonic() + provider.patience
        while wait := await self._limiter_of(provider).take(provider.name, provider.rates):
            if time.monotonic() + wait > give_up:
                raise over_limit(provider, wait)
            await asyncio.sleep(wait)
        try:
            response = await self._download(provider, path, params)
        except TimeoutError:
            raise ProviderDown(f"{provider.name} did not answer in time. Try again in a minute.") from None
        except aiohttp.ClientError:
            raise _Hiccup(f"I can't reach {provider.name}. Try again in a minute.") from None
        if response.status == 429:
            pause = response.retry_after or provider.back_off
            await self.pause(provider, pause)
            raise over_limit(provider, pause)
        if response.status >= 500:
            raise _Hiccup(f"{provider.name} is failing (HTTP {response.status}). Try again in a minute.")
        return response

    async def _download(self, provider: Provider, path: str, params: Mapping[str, str] | None) -> Response:
        url = provider.url.rstrip("/") + path
        async with self._session.get(url, params=params, headers=provider.headers, timeout=TIMEOUT) as reply:
            pieces, size = [], 0
            async for piece in reply.content.iter_any():
                pieces.append(piece)
                size += len(piece)
                if size > provider.max_bytes:
                    raise ToolError(
                        f"{provider.name}'s reply is over my {provider.max_bytes // 10**6} MB limit. "
                        "Read it on their site."
                    )
            wait = reply.headers.get("Retry-After", "")
            return Response(provider, reply.status, b"".join(pieces), float(wait) if wait.isdigit() else None)


def over_limit(provider: Provider, wait: float) -> ProviderDown:
    size, unit = (3600, "h") if wait > 5400 else (60, "min") if wait > 90 else (1, "s")
    return ProviderDown(
        f"{provider.name}'s rate limit is reached. Try again in {math.ceil(wait / size)} {unit}."
    )


async def first_answer(attempts: Mapping[str, Callable[[], Awaitable[T]]]) -> T:
    """Try providers, by name, in order. They share a deadline, so one that hangs leaves time for the rest."""
    deadline = time.monotonic() + FALL_THROUGH_SECONDS
    errors: list[ToolError] = []
    for index, (name, attempt) in enumerate(attempts.items()):
        try:
            async with asyncio.timeout((deadline - time.monotonic()) / (len(attempts) - index)):
                return await attempt()
        except TimeoutError:
            errors.append(ProviderDown(f"{name} did not answer in time. Try again in a minute."))
        except (NotFound, ProviderDown) as error:
            errors.append(error)
    raise _most_telling(errors)


def _most_telling(errors: Sequence[ToolError]) -> ToolError:
    # The last provider has the widest coverage, so only its "not found" means that there is no such thing.
    if isinstance(errors[-1], NotFound):
        return errors[-1]
    down = [error for error in errors if isinstance(error, ProviderDown)]
    return down[0] if len(down) == 1 else ProviderDown(" ".join(map(str, down)))

import asyncio

import pytest
from aiohttp import web

from tests.world.service import Service
from tools import http as layer
from tools.cache import Cache
from tools.errors import NotFound, ProviderDown, ToolError
from tools.http import Provider, first_answer
from tools.limits import Rate


class Source(Service):
    def routes(self):
        async def hello(request):
            return web.Response(text="hello")

        return [web.get("/data", hello)]


@pytest.fixture
async def source():
    async with Source() as source:
        yield source


async def test_one_failure_is_retried(http, source):
    source.serve("", status=503, times=1)
    assert (await http.get(Provider("P", source.url), "/data")).body == b"hello"


async def test_a_429_stops_requests_for_as_long_as_it_asks(http, source):
    source.serve("", status=429, headers={"Retry-After": "600"})
    for _ in range(3):
        with pytest.raises(ProviderDown, match="10 min"):
            await http.get(Provider("P", source.url), "/data", {"apikey": "secret"})
    assert source.count() == 1


async def test_requests_past_the_rate_are_refused_at_once(http, source):
    provider = Provider("P", source.url, (Rate(3, 60),))
    outcomes = await asyncio.gather(*(http.get(provider, "/data") for _ in range(5)), return_exceptions=True)
    assert sum(isinstance(outcome, ProviderDown) for outcome in outcomes) == 2 and source.count() == 3


async def test_a_download_over_the_limit_is_refused(http, source):
    source.serve("", b"x" * 2_000_000)
    with pytest.raises(ToolError, match="1 MB"):
        await http.get(Provider("P", source.url, max_bytes=1_000_000), "/data")


async def test_a_provider_that_hangs_leaves_time_for_the_next(monkeypatch):
    monkeypatch.setattr(layer, "FALL_THROUGH_SECONDS", 1)
    assert await first_answer({"A": asyncio.Event().wait, "B": lambda: asyncio.sleep(0, "b")}) == "b"


async def test_not_found_at_one_provider_is_not_claimed_while_the_last_is_down():
    async def fail(error):
        raise error

    with pytest.raises(ProviderDown):
        await first_answer({"A": lambda: fail(NotFound("no")), "B": lambda: fail(ProviderDown("down"))})


async def test_askers_share_one_fetch_even_if_one_of_them_leaves():
    cache, fetches = Cache(10), []

    async def fetch():
        fetches.append(1)
        return await asyncio.sleep(0.01, "value")

    leaver, *stayers = (asyncio.create_task(cache.get("key", 60, fetch)) for _ in range(100))
    await asyncio.sleep(0)
    leaver.cancel()
    assert {cached.value for cached in await asyncio.gather(*stayers)} == {"value"} and len(fetches) == 1


async def test_the_last_value_is_served_as_stale_while_the_provider_is_down():
    async def down():
        raise ProviderDown

    cache = Cache(10, keep_stale=60)
    await cache.get("key", 0, lambda: asyncio.sleep(0, "old"))
    cached = await cache.get("key", 0, down)
    assert (cached.value, cached.stale) == ("old", True)

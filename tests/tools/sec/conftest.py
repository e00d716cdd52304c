import pytest

from tests.world.sec import USER_AGENT, Sec
from tests.world.sec_data import company_facts
from tests.world.yahoo import Yahoo as YahooService
from tools.http import Http
from tools.limits import MemoryLimiter
from tools.sec.edgar import Edgar
from tools.sec.tools import get_financials
from tools.stocks.market import Market
from tools.stocks.yahoo import Yahoo


class Unhurried(MemoryLimiter):
    """Keeps pauses but not rates, so that only the tests of pacing wait."""

    async def take(self, provider, rates):
        return await super().take(provider, ())


@pytest.fixture
async def sec():
    async with Sec() as service:
        service.per_second = None
        yield service


@pytest.fixture
def recorded(sec):
    sec.use_recorded()
    return sec


@pytest.fixture
def edgar(session, sec):
    return Edgar(Http(session, Unhurried()), sec.url, sec.url, USER_AGENT)


@pytest.fixture
async def yahoo():
    async with YahooService() as service:
        yield service


@pytest.fixture
def market(http, yahoo):
    return Market([Yahoo(http, yahoo.url)])


@pytest.fixture
def ask(sec, edgar, market):
    """Ask about a company that has these facts and nothing else, not even a filing list."""

    async def ask(tags, metric, period=None, **kind):
        sec.add(77, "Stub Corp", ["STUB"], company_facts(tags, **kind))
        del sec.files["/submissions/CIK0000000077.json"]
        return await get_financials(edgar, market, "STUB", metric, period)

    return ask

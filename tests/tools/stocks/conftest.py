import pytest

from tests import world
from tools.stocks.alphavantage import AlphaVantage
from tools.stocks.market import Market
from tools.stocks.polygon import Polygon
from tools.stocks.yahoo import Yahoo


@pytest.fixture
async def yahoo():
    async with world.Yahoo() as service:
        yield service


@pytest.fixture
async def polygon():
    async with world.Polygon() as service:
        yield service


@pytest.fixture
async def alpha():
    async with world.AlphaVantage() as service:
        yield service


@pytest.fixture
def market_on(http):
    """A market on these services, in this order."""

    def provider(service, per_day):
        if isinstance(service, world.Polygon):
            return Polygon(http, service.url, service.key)
        if isinstance(service, world.AlphaVantage):
            return AlphaVantage(http, service.url, service.key, per_day)
        return Yahoo(http, service.url)

    return lambda *services, per_day=0, **options: Market(
        [provider(each, per_day) for each in services], **options
    )


@pytest.fixture
def market(market_on, yahoo):
    return market_on(yahoo)

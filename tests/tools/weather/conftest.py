import pytest

from tests.world import weather as world
from tools.weather.nws import Nws
from tools.weather.open_meteo import OpenMeteo
from tools.weather.open_weather import OpenWeather
from tools.weather.service import Weather


@pytest.fixture
async def meteo():
    async with world.OpenMeteo() as service:
        yield service


@pytest.fixture
async def nws():
    async with world.Nws() as service:
        yield service


@pytest.fixture
async def owm():
    async with world.OpenWeather() as service:
        yield service


@pytest.fixture
def open_meteo(http, meteo):
    return OpenMeteo(http, meteo.url, meteo.url, meteo.url, None)


@pytest.fixture
def weather(http, open_meteo, nws):
    return Weather(open_meteo, [open_meteo], Nws(http, nws.url))


@pytest.fixture
def keyed(http, open_meteo, owm, nws):
    return Weather(open_meteo, [OpenWeather(http, owm.url, owm.key), open_meteo], Nws(http, nws.url))

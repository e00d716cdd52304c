"""Every outside service, on loopback, with made-up data. `python -m tests.world` opens a chat on it."""

from contextlib import AsyncExitStack

from tests.world.alpha_vantage import AlphaVantage
from tests.world.discord import Discord
from tests.world.model import Model
from tests.world.polygon import Polygon
from tests.world.sec import Sec
from tests.world.slack import Slack
from tests.world.weather import Nws, OpenMeteo, OpenWeather
from tests.world.yahoo import Yahoo


class World:
    def __init__(self, rate_limits=True):
        self.slack, self.discord, self.model = Slack(rate_limits), Discord(rate_limits=rate_limits), Model()
        self.yahoo, self.polygon, self.alpha_vantage = Yahoo(), Polygon(), AlphaVantage()
        self.sec, self.meteo, self.open_weather, self.nws = Sec(), OpenMeteo(), OpenWeather(), Nws()
        self._services = list(vars(self).values())
        self._stack = AsyncExitStack()

    def env(self, **changes):
        """Every address points here. The keyed data providers stay off until their keys are given."""
        env = {name: value for service in self._services for name, value in service.env().items()}
        env |= {"OPENWEATHER_API_KEY": "", "BELLWETHER_HOST": "127.0.0.1"}
        return env | {name: str(value) for name, value in changes.items()}

    async def __aenter__(self):
        for service in self._services:
            await self._stack.enter_async_context(service)
        return self

    async def __aexit__(self, *error):
        await self._stack.aclose()

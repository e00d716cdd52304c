"""Reads a real reply from each data provider, through the parser that answers use."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from bot.cards.figures import amount, moment, price
from bot.cli.probes import NotSetUp
from bot.errors import SetupError
from bot.settings import Settings
from bot.toolbox import builtin
from tools.errors import NotConfigured, NotFound, ToolError
from tools.http import Http
from tools.sec.figures import FinancialFigure
from tools.sec.tools import get_financials
from tools.stocks.bars import tidy
from tools.stocks.market import Market
from tools.stocks.yahoo import Yahoo
from tools.weather.nws import Nws
from tools.weather.open_meteo import OpenMeteo
from tools.weather.open_weather import OpenWeather
from tools.weather.places import locate
from tools.weather.results import Forecast, Place

SYMBOL = "AAPL"
NEW_YORK = Place(
    name="New York", country_code="US", latitude=40.71427, longitude=-74.00597, timezone="America/New_York"
)
PRICE_SETTINGS = {"polygon": "POLYGON", "alphavantage": "ALPHA_VANTAGE", "yahoo": "YAHOO"}


@contextmanager
def _reaching(setting: str) -> Iterator[None]:
    """A provider's errors are worded for chat, so add what the operator can do."""
    try:
        yield
    except NotConfigured as error:
        raise SetupError(str(error)) from None
    except NotFound:
        raise SetupError(f"Its reply holds no data. Check {setting}, or try again later.") from None
    except ToolError as error:
        raise SetupError(f"{error} If it lasts, check the network and {setting}.") from None


async def prices(settings: Settings, http: Http, name: str) -> str:
    keys = {"polygon": settings.polygon_api_key, "alphavantage": settings.alpha_vantage_api_key}
    if name not in settings.price_providers:
        if name in keys and not keys[name]:
            raise NotSetUp(f"It is optional: set {PRICE_SETTINGS[name]}_API_KEY.")
        if settings.price_providers:
            raise NotSetUp("BELLWETHER_PRICE_PROVIDERS leaves it out.")
    [provider] = builtin.price_providers(settings.model_copy(update={"price_providers": (name,)}), http)
    with _reaching(f"{PRICE_SETTINGS[name]}_URL"):
        history = await provider.latest(SYMBOL)
    last = history.price or tidy(history.bars.close[-1])
    return f"{SYMBOL} {price(last, history.currency, history.decimals)} as of {moment(history.as_of)}."


async def sec(settings: Settings, http: Http) -> str:
    edgar = builtin.edgar_service(settings, http)
    with _reaching("SEC_WWW_URL" if settings.sec_user_agent else "SEC_USER_AGENT, which is not set"):
        filer = await edgar.find(SYMBOL)
    with _reaching("SEC_DATA_URL"):
        filings = await edgar.filings(filer.cik)
        unused = Market([Yahoo(http, settings.yahoo_url)])  # revenue needs no price
        revenue = await get_financials(edgar, unused, SYMBOL, "revenue")
        if not (filings and isinstance(revenue, FinancialFigure) and revenue.value):
            raise NotFound
    advice = "" if settings.sec_user_agent else " Set SEC_USER_AGENT to a contact, or the SEC may block you."
    return (
        f"{SYMBOL} revenue {amount(revenue.value, revenue.unit)} in {revenue.period}; "
        f"last filed {filings[0].form} on {filings[0].filed}.{advice}"
    )


async def open_meteo(settings: Settings, http: Http) -> str:
    urls = (settings.open_meteo_url, settings.open_meteo_geocoding_url, settings.open_meteo_archive_url)
    meteo = OpenMeteo(http, *urls, settings.open_meteo_api_key)
    with _reaching("OPEN_METEO_URL"):
        now = _temperature(await meteo.forecast(NEW_YORK))
    with _reaching("OPEN_METEO_GEOCODING_URL"):
        await locate(meteo, "Paris")
    with _reaching("OPEN_METEO_ARCHIVE_URL"):
        past = datetime.now(UTC).date() - timedelta(30)
        if not await meteo.past_days(NEW_YORK, past, past):
            raise NotFound
    return f"{now} Place search and past days work too."


async def open_weather(settings: Settings, http: Http) -> str:
    if not (key := settings.openweather_api_key):
        raise NotSetUp("It is optional: set OPENWEATHER_API_KEY.")
    with _reaching("OPENWEATHER_URL"):
        return _temperature(await OpenWeather(http, settings.openweather_url, key).forecast(NEW_YORK))


async def nws(settings: Settings, http: Http) -> str:
    with _reaching("NWS_URL"):
        warnings = await Nws(http, settings.nws_url).active(NEW_YORK)
    events = "".join(f", {warning.event}" for warning in warnings[:1])
    return f"Active warnings for {NEW_YORK.name}: {len(warnings)}{events}."


def _temperature(forecast: Forecast) -> str:
    if not (now := forecast.now):
        raise NotFound
    return f"{NEW_YORK.name} {now.temperature.celsius:.1f} °C at {moment(now.local_time)}."

"""The tools that ship with the bot, and the services behind them."""

from bot.errors import SetupError
from bot.settings import Settings
from bot.toolbox.functions import tool_from
from bot.toolbox.tool import Tool
from tools.calculator import calculate
from tools.http import Http
from tools.results import Asker
from tools.sec import tools as sec
from tools.sec.edgar import Edgar
from tools.stocks import tools as stocks
from tools.stocks.alphavantage import AlphaVantage
from tools.stocks.market import Market
from tools.stocks.polygon import Polygon
from tools.stocks.provider import PriceProvider
from tools.stocks.yahoo import Yahoo
from tools.weather.nws import Nws
from tools.weather.open_meteo import OpenMeteo
from tools.weather.open_weather import OpenWeather
from tools.weather.service import Weather
from tools.weather.tools import get_weather


def lookup_tools() -> list[Tool]:
    functions = (
        stocks.get_price,
        stocks.get_trend,
        stocks.get_chart,
        stocks.compare_returns,
        stocks.get_news,
        stocks.get_dividends,
        sec.get_company,
        sec.get_financials,
        sec.list_filings,
        sec.search_filing,
        sec.get_insider_trades,
        get_weather,
        calculate,
    )
    return [tool_from(function, (Market, Edgar, Weather, Asker)) for function in functions]


def price_providers(settings: Settings, http: Http) -> list[PriceProvider]:
    ready: dict[str, PriceProvider] = {}
    if key := settings.polygon_api_key:
        ready["polygon"] = Polygon(http, settings.polygon_url, key, settings.polygon_per_minute)
    if key := settings.alpha_vantage_api_key:
        ready["alphavantage"] = AlphaVantage(
            http, settings.alpha_vantage_url, key, settings.alpha_vantage_per_day
        )
    ready["yahoo"] = Yahoo(http, settings.yahoo_url)
    for name, key in (("polygon", "POLYGON_API_KEY"), ("alphavantage", "ALPHA_VANTAGE_API_KEY")):
        if name in settings.price_providers and name not in ready:
            raise SetupError(f"BELLWETHER_PRICE_PROVIDERS names {name}. Set {key}, or take it off the list.")
    return [ready[name] for name in dict.fromkeys(settings.price_providers or ready)]


def edgar_service(settings: Settings, http: Http) -> Edgar:
    return Edgar(http, settings.sec_www_url, settings.sec_data_url, settings.sec_user_agent)


def weather_service(settings: Settings, http: Http) -> Weather:
    urls = (settings.open_meteo_url, settings.open_meteo_geocoding_url, settings.open_meteo_archive_url)
    meteo = OpenMeteo(http, *urls, settings.open_meteo_api_key)
    key = settings.openweather_api_key
    keyed = [OpenWeather(http, settings.openweather_url, key)] if key else []
    return Weather(meteo, [*keyed, meteo], Nws(http, settings.nws_url))

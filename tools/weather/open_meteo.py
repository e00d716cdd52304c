"""Open-Meteo: places, forecasts and past days, with no key needed."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta, timezone
from typing import Any, TypeVar

from msgspec import Struct

from tools.errors import NotConfigured, ProviderDown
from tools.http import Http, Provider
from tools.limits import Rate
from tools.weather.clock import zone_of
from tools.weather.periods import FORECAST_DAYS
from tools.weather.places import Match
from tools.weather.results import Conditions, Day, Forecast, Place, compass, depth, speed, temperature

T = TypeVar("T")

FREE_RATES = (Rate(600, 60), Rate(5_000, 3_600), Rate(10_000, 86_400))
RECENT_DAYS = 6  # the archive lags five days
CURRENT = (
    "temperature_2m,apparent_temperature,relative_humidity_2m,weather_code,wind_speed_10m,wind_direction_10m"
)
DAILY = (
    "weather_code,temperature_2m_max,temperature_2m_min,precipitation_sum,wind_speed_10m_max,sunrise,sunset"
)
TO_METRIC = {
    "°F": (-32, 1 / 1.8),
    "mp/h": (0, 1.609344),
    "m/s": (0, 3.6),
    "kn": (0, 1.852),
    "inch": (0, 25.4),
}
SKIES = {
    0: "clear",
    1: "mostly clear",
    2: "partly cloudy",
    3: "overcast",
    45: "fog",
    48: "rime fog",
    51: "light drizzle",
    53: "drizzle",
    55: "dense drizzle",
    56: "light freezing drizzle",
    57: "freezing drizzle",
    61: "light rain",
    63: "rain",
    65: "heavy rain",
    66: "light freezing rain",
    67: "heavy freezing rain",
    71: "light snow",
    73: "snow",
    75: "heavy snow",
    77: "snow grains",
    80: "light showers",
    81: "showers",
    82: "violent showers",
    85: "light snow showers",
    86: "heavy snow showers",
    95: "thunderstorm",
    96: "thunderstorm with hail",
    99: "thunderstorm with heavy hail",
}


class _Matches(Struct):
    results: list[Match] = []


class _Current(Struct):
    time: str
    temperature_2m: float | None = None
    apparent_temperature: float | None = None
    relative_humidity_2m: float | None = None
    weather_code: int | None = None
    wind_speed_10m: float | None = None
    wind_direction_10m: float | None = None


class _Daily(Struct):
    time: list[date]
    weather_code: list[int | None] = []
    temperature_2m_max: list[float | None] = []
    temperature_2m_min: list[float | None] = []
    precipitation_sum: list[float | None] = []
    precipitation_probability_max: list[float | None] = []
    wind_speed_10m_max: list[float | None] = []
    sunrise: list[str | None] = []
    sunset: list[str | None] = []


class _Reply(Struct):
    utc_offset_seconds: int
    timezone: str = ""
    current: _Current | None = None
    current_units: dict[str, str] = {}
    daily: _Daily | None = None
    daily_units: dict[str, str] = {}

    def local(self, written: str) -> datetime:
        # One offset serves the whole reply, even across a clock change.
        offset = timezone(timedelta(seconds=self.utc_offset_seconds))
        return (
            datetime.fromisoformat(written).replace(tzinfo=offset).astimezone(zone_of(self.timezone, offset))
        )


class OpenMeteo:
    name = "Open-Meteo"
    site = "https://open-meteo.com/"
    reach = range(-RECENT_DAYS, FORECAST_DAYS + 1)

    def __init__(
        self,
        http: Http,
        forecast_url: str | None = None,
        geocoding_url: str | None = None,
        archive_url: str | None = None,
        key: str | None = None,
    ) -> None:
        def host(url: str | None, default: str) -> Provider:
            url = url or f"https://{'customer-' if key else ''}{default}.open-meteo.com"
            return Provider(self.name, url, () if key else FREE_RATES, back_off=60)

        self._http = http
        self._key = {"apikey": key} if key else {}
        self._forecast = host(forecast_url, "api")
        self._geocoding = host(geocoding_url, "geocoding-api")
        self._archive = host(archive_url, "archive-api")

    async def search(self, name: str, count: int) -> Sequence[Match]:
        query = {"name": name, "count": str(count)}
        return (await self._get(self._geocoding, "/v1/search", query, _Matches)).results

    async def forecast(self, place: Place) -> Forecast:
        query = _at(place) | {
            "current": CURRENT,
            "daily": f"{DAILY},precipitation_probability_max",
            "past_days": str(RECENT_DAYS),
            "forecast_days": str(FORECAST_DAYS + 1),
        }
        reply = await self._get(self._forecast, "/v1/forecast", query, _Reply)
        issued = reply.local(reply.current.time) if reply.current else datetime.now(zone_of(place.timezone))
        return Forecast(issued=issued, now=_conditions(reply), days=_days(reply))

    async def past_days(self, place: Place, first: date, last: date) -> tuple[Day, ...]:
        query = _at(place) | {"daily": DAILY, "start_date": str(first), "end_date": str(last)}
        return _days(await self._get(self._archive, "/v1/archive", query, _Reply))

    async def _get(self, host: Provider, path: str, query: dict[str, str], shape: type[T]) -> T:
        response = await self._http.get(host, path, query | self._key)
        if response.status == 200:
            return response.json(shape)
        if self._key and (response.status in (401, 403) or b"api key" in response.body.lower()):
            raise NotConfigured("Open-Meteo rejected its key. Check OPEN_METEO_API_KEY, or unset it.")
        raise ProviderDown(f"Open-Meteo refused the request (HTTP {response.status}). Try again later.")


def _at(place: Place) -> dict[str, str]:
    return {"latitude": str(place.latitude), "longitude": str(place.longitude), "timezone": "auto"}


def _metric(value: float | None, unit: str | None) -> float | None:
    shift, factor = TO_METRIC.get(unit or "", (0, 1))
    return None if value is None else (value + shift) * factor


def _sky(code: int | None) -> str | None:
    return None if code is None else SKIES.get(code)


def _conditions(reply: _Reply) -> Conditions | None:
    def read(name: str) -> float | None:
        return _metric(getattr(reply.current, name), reply.current_units.get(name))

    if not reply.current or not (reading := temperature(read("temperature_2m"))):
        return None
    return Conditions(
        local_time=reply.local(reply.current.time),
        temperature=reading,
        feels_like=temperature(read("apparent_temperature")),
        sky=_sky(reply.current.weather_code),
        humidity_percent=reply.current.relative_humidity_2m,
        wind=speed(read("wind_speed_10m")),
        wind_from=compass(reply.current.wind_direction_10m),
    )


def _days(reply: _Reply) -> tuple[Day, ...]:
    days = (_day(reply, index, day) for index, day in enumerate(reply.daily.time if reply.daily else ()))
    return tuple(day for day in days if day.high or day.low)


def _day(reply: _Reply, index: int, day: date) -> Day:
    def cell(name: str) -> Any:
        column = getattr(reply.daily, name)
        return column[index] if index < len(column) else None

    def read(name: str) -> float | None:
        return _metric(cell(name), reply.daily_units.get(name))

    rise, fall = cell("sunrise"), cell("sunset")
    # In polar day and night both are given as midnight.
    sun = rise and fall and rise[-5:] != fall[-5:]
    return Day(
        date=day,
        weekday=f"{day:%a}",
        sky=_sky(cell("weather_code")),
        high=temperature(read("temperature_2m_max")),
        low=temperature(read("temperature_2m_min")),
        precipitation=depth(read("precipitation_sum")),
        precipitation_chance_percent=cell("precipitation_probability_max"),
        max_wind=speed(read("wind_speed_10m_max")),
        sunrise=reply.local(rise).time().isoformat("minutes") if sun else None,
        sunset=reply.local(fall).time().isoformat("minutes") if sun else None,
    )

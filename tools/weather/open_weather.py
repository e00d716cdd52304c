"""OpenWeather's free plan: now, and the whole days within its five-day forecast."""

import asyncio
from collections import Counter
from datetime import date, datetime, timedelta, timezone
from itertools import groupby
from typing import TypeVar

from msgspec import Struct, field

from tools.errors import NotConfigured, ProviderDown
from tools.http import Http, Provider
from tools.limits import Rate
from tools.weather.clock import zone_of
from tools.weather.results import Conditions, Day, Forecast, Place, compass, depth, speed, temperature

T = TypeVar("T")

STEPS_IN_A_DAY = 8
KELVIN = 273.15


class _Main(Struct):
    temp: float
    feels_like: float | None = None
    humidity: float | None = None


class _Sky(Struct):
    description: str


class _Wind(Struct):
    speed: float | None = None  # m/s
    deg: float | None = None


class _Reading(Struct):
    dt: int
    main: _Main
    weather: list[_Sky] = []
    wind: _Wind = field(default_factory=_Wind)
    rain: dict[str, float] | None = None
    snow: dict[str, float] | None = None
    pop: float | None = None
    timezone: int | None = None


class _City(Struct):
    timezone: int | None = None


class _Steps(Struct):
    steps: list[_Reading] = field(name="list")
    city: _City = field(default_factory=_City)


class OpenWeather:
    name = "OpenWeather"
    site = "https://openweathermap.org/"
    reach = range(1, 5)

    def __init__(self, http: Http, url: str | None, key: str) -> None:
        self._http = http
        self._key = key
        self._host = Provider(self.name, url or "https://api.openweathermap.org", (Rate(60, 60),), patience=0)

    async def forecast(self, place: Place) -> Forecast:
        current, ahead = await asyncio.gather(
            self._get("weather", place, _Reading),
            self._get("forecast", place, _Steps),
            return_exceptions=True,
        )
        now = None if isinstance(current, BaseException) else _conditions(current, place)
        if isinstance(ahead, _Steps) and ahead.steps:
            times = {step.dt: _local(step.dt, ahead.city.timezone, place) for step in ahead.steps}
            by_day = [(day, list(steps)) for day, steps in groupby(ahead.steps, lambda s: times[s.dt].date())]
            # The first and last days are partial, so their highs and lows would mislead.
            days = tuple(_day(day, steps) for day, steps in by_day if len(steps) >= STEPS_IN_A_DAY)
            # The first step is the next one to come.
            first = min(times.values())
            return Forecast(issued=min(first, datetime.now(first.tzinfo)), now=now, days=days)
        if isinstance(current, BaseException):
            raise current
        return Forecast(issued=_local(current.dt, current.timezone, place), now=now, days=())

    async def _get(self, route: str, place: Place, shape: type[T]) -> T:
        # A reply never names its units. With none asked for, they are kelvins and m/s.
        query = {"lat": str(place.latitude), "lon": str(place.longitude), "appid": self._key}
        response = await self._http.get(self._host, f"/data/2.5/{route}", query)
        if response.status == 401:
            raise NotConfigured(
                "OpenWeather rejected its key. Check OPENWEATHER_API_KEY; a new one can take two hours."
            )
        if response.status != 200:
            raise ProviderDown(f"OpenWeather refused the request (HTTP {response.status}). Try again later.")
        return response.json(shape)


def _local(seconds: int, offset: int | None, place: Place) -> datetime:
    named = datetime.fromtimestamp(seconds, zone_of(place.timezone))
    if offset is None or named.utcoffset() == timedelta(seconds=offset):
        return named
    return named.astimezone(timezone(timedelta(seconds=offset)))


def _conditions(reading: _Reading, place: Place) -> Conditions:
    main, wind = reading.main, reading.wind
    return Conditions(
        local_time=_local(reading.dt, reading.timezone, place),
        temperature=temperature(main.temp - KELVIN),
        feels_like=temperature(main.feels_like and main.feels_like - KELVIN),
        sky=reading.weather[0].description if reading.weather else None,
        humidity_percent=main.humidity,
        wind=speed(wind.speed and wind.speed * 3.6),
        wind_from=compass(wind.deg),
    )


def _day(day: date, steps: list[_Reading]) -> Day:
    wet = [step for step in steps if step.rain or step.snow]
    skies = Counter(sky.description for step in wet or steps for sky in step.weather[:1])
    return Day(
        date=day,
        weekday=f"{day:%a}",
        sky=skies.most_common(1)[0][0] if skies else None,
        high=temperature(max(step.main.temp for step in steps) - KELVIN),
        low=temperature(min(step.main.temp for step in steps) - KELVIN),
        precipitation=depth(
            sum(fall.get("3h", 0) for step in wet for fall in (step.rain, step.snow) if fall)
        ),
        precipitation_chance_percent=max(
            (round(s.pop * 100) for s in steps if s.pop is not None), default=None
        ),
        max_wind=speed(max((s.wind.speed * 3.6 for s in steps if s.wind.speed is not None), default=None)),
    )

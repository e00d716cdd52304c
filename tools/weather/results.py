"""Weather as it is reported. Each measure carries both scales, so nobody has to convert."""

from datetime import date, datetime
from typing import Literal, overload

from msgspec import Struct

from tools.results import Result, Units


class Temperature(Struct, frozen=True):
    celsius: float
    fahrenheit: float


class Speed(Struct, frozen=True):
    kmh: float
    mph: float


class Depth(Struct, frozen=True):
    mm: float
    inches: float


@overload
def temperature(celsius: float) -> Temperature: ...
@overload
def temperature(celsius: None) -> None: ...
def temperature(celsius: float | None) -> Temperature | None:
    return None if celsius is None else Temperature(round(celsius, 2), round(celsius * 1.8 + 32, 2))


def speed(kmh: float | None) -> Speed | None:
    return None if kmh is None else Speed(round(kmh, 2), round(kmh / 1.609344, 2))


def depth(mm: float | None) -> Depth | None:
    return None if mm is None else Depth(round(mm, 2), round(mm / 25.4, 3))


def compass(degrees: float | None) -> str | None:
    return None if degrees is None else ("N", "NE", "E", "SE", "S", "SW", "W", "NW")[round(degrees / 45) % 8]


class Place(Struct, frozen=True, kw_only=True):
    name: str  # in full: "Paris, Texas, United States"
    country_code: str
    latitude: float
    longitude: float
    timezone: str


class Conditions(Struct, frozen=True, kw_only=True, omit_defaults=True):
    local_time: datetime
    temperature: Temperature
    feels_like: Temperature | None = None
    sky: str | None = None
    humidity_percent: float | None = None
    wind: Speed | None = None
    wind_from: str | None = None


class Day(Struct, frozen=True, kw_only=True, omit_defaults=True):
    date: date
    weekday: str
    sky: str | None = None
    high: Temperature | None = None
    low: Temperature | None = None
    precipitation: Depth | None = None
    precipitation_chance_percent: float | None = None
    max_wind: Speed | None = None
    sunrise: str | None = None  # by the local clock
    sunset: str | None = None


class Forecast(Struct, frozen=True, kw_only=True):
    """All that one provider knows of the days around now."""

    issued: datetime  # in the place's zone
    now: Conditions | None
    days: tuple[Day, ...]  # whole days only


class Summary(Struct, frozen=True, kw_only=True, omit_defaults=True):
    first_day: date
    last_day: date
    highest: Temperature | None = None
    hottest_day: date | None = None
    lowest: Temperature | None = None
    coldest_day: date | None = None
    mean_high: Temperature | None = None
    mean_low: Temperature | None = None
    total_precipitation: Depth | None = None


class WeatherWarning(Struct, frozen=True, kw_only=True, omit_defaults=True):
    event: str
    severity: str | None = None
    starts: datetime | None = None
    ends: datetime | None = None


class WeatherReport(Result, frozen=True, kw_only=True, omit_defaults=True):
    display_only = ("when",)

    place: Place
    preferred_units: Units
    today: date
    when: str | None = None  # as asked, for the buttons to other places
    now: Conditions | None = None
    days: tuple[Day, ...] = ()
    summary: Summary | None = None
    us_warnings: tuple[WeatherWarning, ...] | Literal["none active", "unknown"] | None = None
    other_matches: tuple[str, ...] = ()

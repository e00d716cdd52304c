"""Loopback Open-Meteo, OpenWeather and National Weather Service, with made-up weather for the real today."""

import math
import time
import unicodedata
import zlib
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

from aiohttp import web

from tests.world.service import Service

COUNTRIES = {"US": "United States", "GB": "United Kingdom", "FR": "France", "CA": "Canada", "JP": "Japan"}
COUNTRIES |= {"DE": "Germany", "AU": "Australia", "IN": "India", "BR": "Brazil"}
NEW_YORK, CHICAGO, PACIFIC = "America/New_York", "America/Chicago", "America/Los_Angeles"
CITIES = [
    ("Boston", "Massachusetts", "MA", "US", 42.35843, -71.05977, NEW_YORK),
    ("Boston", "England", "ENG", "GB", 52.97633, -0.02664, "Europe/London"),
    ("New York", "New York", "NY", "US", 40.71427, -74.00597, NEW_YORK),
    ("London", "England", "ENG", "GB", 51.50853, -0.12574, "Europe/London"),
    ("London", "Ontario", "ON", "CA", 42.98339, -81.23304, "America/Toronto"),
    ("London", "Kentucky", "KY", "US", 37.12898, -84.08326, NEW_YORK),
    ("Paris", "Île-de-France", "IDF", "FR", 48.85341, 2.3488, "Europe/Paris"),
    ("Paris", "Texas", "TX", "US", 33.66094, -95.55551, CHICAGO),
    ("Paris", "Tennessee", "TN", "US", 36.302, -88.32671, CHICAGO),
    ("Tokyo", "Tokyo", "13", "JP", 35.6895, 139.69171, "Asia/Tokyo"),
    ("Springfield", "Missouri", "MO", "US", 37.21533, -93.29824, CHICAGO),
    ("Springfield", "Illinois", "IL", "US", 39.80172, -89.64371, CHICAGO),
    ("Springfield", "Massachusetts", "MA", "US", 42.10148, -72.58981, NEW_YORK),
    ("Springfield", "Nova Scotia", "NS", "CA", 44.63, -64.87, "America/Halifax"),
    ("Springfield", "California", "CA", "US", 38.02, -120.41, PACIFIC),
    ("Seattle", "Washington", "WA", "US", 47.60621, -122.33207, PACIFIC),
    ("San Francisco", "California", "CA", "US", 37.77493, -122.41942, PACIFIC),
    ("Los Angeles", "California", "CA", "US", 34.05223, -118.24368, PACIFIC),
    ("Chicago", "Illinois", "IL", "US", 41.85003, -87.65005, CHICAGO),
    ("Miami", "Florida", "FL", "US", 25.77427, -80.19366, NEW_YORK),
    ("Washington", "District of Columbia", "DC", "US", 38.89511, -77.03637, NEW_YORK),
    ("Toronto", "Ontario", "ON", "CA", 43.70011, -79.4163, "America/Toronto"),
    ("Berlin", "Land Berlin", "BE", "DE", 52.52437, 13.41053, "Europe/Berlin"),
    ("Sydney", "New South Wales", "NSW", "AU", -33.86785, 151.20732, "Australia/Sydney"),
    ("Mumbai", "Maharashtra", "MH", "IN", 19.07283, 72.88261, "Asia/Kolkata"),
    ("São Paulo", "São Paulo", "SP", "BR", -23.5475, -46.63611, "America/Sao_Paulo"),
]
COMMON_WORDS = {
    "general",
    "the",
    "a",
    "my",
    "your",
    "this",
    "that",
    "here",
    "there",
    "it",
    "today",
    "tomorrow",
}
COMMON_WORDS |= {"celsius", "fahrenheit", "winter", "summer", "town", "space", "detail", "particular"}
ZONES = {(city[4], city[5]): city[6] for city in CITIES}


def plain(text):
    return unicodedata.normalize("NFKD", text.strip().lower()).encode("ascii", "ignore").decode()


CITIES_BY_NAME = [(plain(city[0]), city) for city in CITIES]


def chance(*seed):
    """A number from 0 to 1 that depends on the seed alone."""
    return zlib.crc32(repr(seed).encode()) % 9973 / 9973


def cities_called(name):
    wanted = plain(name)
    known = [city for key, city in CITIES_BY_NAME if key == wanted or (wanted[2:] and key.startswith(wanted))]
    if known or len(wanted) < 3 or wanted.startswith("zz") or wanted.split()[0] in COMMON_WORDS:
        return known
    if any(wanted.startswith(f"{key} ") for key, _ in CITIES_BY_NAME):
        return []  # like the real one, it does not read "Paris France"
    latitude, longitude = round(44 + 5 * chance(wanted), 5), round(6 * chance(wanted, "east"), 5)
    return [(name.strip().title(), "Centre", "CVL", "FR", latitude, longitude, "Europe/Paris")]


def zone_at(latitude, longitude):
    return ZoneInfo(ZONES.get((latitude, longitude), "Europe/Paris"))


@lru_cache(4096)
def weather_on(latitude, day):
    """A day's made-up weather, by Open-Meteo's names and in metric units."""
    season = -math.cos((day.timetuple().tm_yday - 20) / 58.1) * latitude / 4
    high = round(36 - abs(latitude) / 2.2 + season + 6 * chance(latitude, day), 1)
    wet = chance(day, latitude, "wet")
    return {
        "time": str(day),
        "weather_code": (0, 1, 2, 3, 3, 61 if high > 2 else 71, 63 if high > 2 else 73)[int(wet * 7)],
        "temperature_2m_max": high,
        "temperature_2m_min": round(high - 5 - 4 * wet, 1),
        "precipitation_sum": round(max(0, wet - 5 / 7) * 40, 1),
        "precipitation_probability_max": round(wet**2 * 100),
        "wind_speed_10m_max": round(12 + 20 * wet, 1),
        "sunrise": f"{day}T06:45",
        "sunset": f"{day}T18:10",
    }


def weather_at(latitude, moment):
    day = weather_on(latitude, moment.date())
    warmth = (1 + math.cos((moment.hour - 15) * math.pi / 12)) / 2
    degrees = day["temperature_2m_min"] * (1 - warmth) + day["temperature_2m_max"] * warmth
    return {
        "time": f"{moment:%Y-%m-%dT%H}:{moment.minute // 15 * 15:02}",
        "temperature_2m": round(degrees, 1),
        "apparent_temperature": round(degrees - 2, 1),
        "relative_humidity_2m": 50 + day["precipitation_probability_max"] // 3,
        "weather_code": day["weather_code"],
        "wind_speed_10m": round(day["wind_speed_10m_max"] * 0.6, 1),
        "wind_direction_10m": 250,
    }


class OpenMeteo(Service):
    """`key`, if set, is required. Metric units only."""

    key = None

    def env(self):
        return dict.fromkeys(
            ("OPEN_METEO_URL", "OPEN_METEO_GEOCODING_URL", "OPEN_METEO_ARCHIVE_URL"), self.url
        )

    def routes(self):
        answers = {"search": self._search, "forecast": self._forecast, "archive": self._archive}
        return [web.get(f"/v1/{route}", self._handler(answer)) for route, answer in answers.items()]

    def _handler(self, answer):
        async def handle(request):
            try:
                if self.key and request.query.get("apikey") != self.key:
                    raise ValueError("The supplied API key is invalid.")
                return web.json_response(answer(request.query))
            except (KeyError, ValueError) as error:
                return web.json_response({"error": True, "reason": str(error)}, status=400)

        return handle

    def _search(self, query):
        if not 1 <= (count := int(query.get("count", 10))) <= 100:
            raise ValueError("Parameter count must be between 1 and 100.")
        name, area, *_ = [*query["name"].split(","), ""]
        cities = cities_called(name)
        if area := plain(area):
            in_state = [city for city in cities if area in (plain(city[1]), plain(city[2]))]
            cities = in_state or [
                city for city in cities if area in (plain(city[3]), plain(COUNTRIES[city[3]]))
            ]
        results = [
            {"name": name, "admin1": state, "country_code": code, "country": COUNTRIES[code]}
            | {"latitude": latitude, "longitude": longitude, "timezone": zone}
            for name, state, _, code, latitude, longitude, zone in cities[:count]
        ]
        return {"results": results} if results else {"generationtime_ms": 0.5}

    def _forecast(self, query):
        past, ahead = int(query.get("past_days", 0)), int(query.get("forecast_days", 7))
        if past > 92 or ahead > 16:
            raise ValueError("Too many days.")
        now = self._now(query)
        reply = self._daily(query, now.date() - timedelta(past), past + ahead)
        if "current" in query:
            current = weather_at(float(query["latitude"]), now)
            reply["current"] = {name: current[name] for name in ("time", *query["current"].split(","))}
        return reply

    def _archive(self, query):
        first, last = date.fromisoformat(query["start_date"]), date.fromisoformat(query["end_date"])
        if (
            not date(1940, 1, 1) <= first <= last <= self._now(query).date()
            or "probability" in query["daily"]
        ):
            raise ValueError("A date or variable is out of the allowed range.")
        return self._daily(query, first, (last - first).days + 1)

    def _now(self, query):
        here = zone_at(float(query["latitude"]), float(query["longitude"]))
        asked = query.get("timezone", "GMT")
        return datetime.now(here if asked == "auto" else ZoneInfo(asked))

    def _daily(self, query, first, length):
        now = self._now(query)
        days = [weather_on(float(query["latitude"]), first + timedelta(n)) for n in range(length)]
        return {
            "utc_offset_seconds": int(now.utcoffset().total_seconds()),
            "timezone": str(now.tzinfo),
            "daily": {name: [day[name] for day in days] for name in ("time", *query["daily"].split(","))},
        }


class OpenWeather(Service):
    """Kelvins and m/s only."""

    key = "made-up-openweather-key"

    def env(self):
        return {"OPENWEATHER_URL": self.url, "OPENWEATHER_API_KEY": self.key}

    def routes(self):
        return [web.get("/data/2.5/{route:weather|forecast}", self._answer)]

    async def _answer(self, request):
        if request.query.get("appid") != self.key:
            return web.json_response({"cod": 401, "message": "Invalid API key."}, status=401)
        if not {"lat", "lon"} <= set(request.query):
            return web.json_response({"cod": "400", "message": "Nothing to geocode"}, status=400)
        latitude, now = float(request.query["lat"]), int(time.time())
        zone = zone_at(latitude, float(request.query["lon"]))
        offset = {"timezone": int(datetime.now(zone).utcoffset().total_seconds())}
        if request.match_info["route"] == "weather":
            return web.json_response(self._reading(latitude, now, zone) | offset | {"cod": 200})
        steps = [self._reading(latitude, (now // 10800 + n) * 10800, zone) for n in range(1, 41)]
        return web.json_response({"cod": "200", "list": steps, "city": offset})

    def _reading(self, latitude, seconds, zone):
        values = weather_at(latitude, datetime.fromtimestamp(seconds, zone))
        wet = values["weather_code"] > 3
        return {
            "dt": seconds,
            "main": {"temp": round(values["temperature_2m"] + 273.15, 2), "humidity": 60},
            "weather": [{"description": "light rain" if wet else "scattered clouds"}],
            "wind": {"speed": round(values["wind_speed_10m"] / 3.6, 2)},
            "pop": 0.8 if wet else 0,
        } | ({"rain": {"3h": 0.5}} if wet else {})


class Nws(Service):
    """Miami always has a warning. `warn` adds one everywhere."""

    def __init__(self):
        super().__init__()
        self._alerts = []

    def env(self):
        return {"NWS_URL": self.url}

    def routes(self):
        return [web.get("/alerts/active", self._active)]

    def warn(self, event, **properties):
        self._alerts.append(self._alert(event) | properties)

    def _alert(self, event):
        ends = datetime.now(UTC).replace(minute=0, second=0, microsecond=0) + timedelta(hours=6)
        return {"event": event, "status": "Actual", "severity": "Moderate", "ends": ends.isoformat()}

    async def _active(self, request):
        if not request.headers.get("User-Agent"):
            raise web.HTTPForbidden
        latitude, longitude = request.query["point"].split(",")
        if float(longitude) > -60 or any(len(part.partition(".")[2]) > 4 for part in (latitude, longitude)):
            raise web.HTTPBadRequest
        alerts = self._alerts + ([self._alert("Rip Current Statement")] if latitude == "25.7743" else [])
        return web.json_response({"features": [{"properties": alert} for alert in alerts]})

"""Active warnings from the US National Weather Service."""

from datetime import datetime

from msgspec import Struct

from tools.errors import ProviderDown
from tools.http import Http, Provider
from tools.weather.clock import zone_of
from tools.weather.results import Place, WeatherWarning

SEVERITIES = {"Extreme": 0, "Severe": 1, "Moderate": 2, "Minor": 3}
HEADERS = {"User-Agent": "bellwether-bot", "Accept": "application/geo+json"}


class _Alert(Struct, rename="camel"):
    event: str
    status: str = "Actual"
    message_type: str | None = None
    severity: str | None = None
    onset: datetime | None = None
    ends: datetime | None = None  # not `expires`, which is when the bulletin is due to be renewed


class _Feature(Struct):
    properties: _Alert


class _Feed(Struct):
    features: list[_Feature]


class Nws:
    name = "National Weather Service"
    site = "https://www.weather.gov/"

    def __init__(self, http: Http, url: str | None = None) -> None:
        self._http = http
        self._host = Provider(self.name, url or "https://api.weather.gov", headers=HEADERS, patience=0)

    async def active(self, place: Place) -> tuple[WeatherWarning, ...]:
        """The most severe first."""
        point = f"{round(place.latitude, 4)},{round(place.longitude, 4)}"
        response = await self._http.get(self._host, "/alerts/active", {"point": point})
        if response.status != 200:
            raise ProviderDown(f"The {self.name} refused the request (HTTP {response.status}).")
        zone = zone_of(place.timezone)
        warnings = dict.fromkeys(
            WeatherWarning(
                event=alert.event,
                severity=alert.severity,
                starts=alert.onset and alert.onset.astimezone(zone),
                ends=alert.ends and alert.ends.astimezone(zone),
            )
            for alert in (feature.properties for feature in response.json(_Feed).features)
            if alert.status == "Actual" and alert.message_type != "Cancel"
        )
        return tuple(sorted(warnings, key=lambda warning: SEVERITIES.get(warning.severity or "", 4)))

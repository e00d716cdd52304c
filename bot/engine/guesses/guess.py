from typing import Any, NamedTuple

from tools.weather.places import fold
from tools.weather.regions import NICKNAMES
from tools.weather.results import WeatherReport


class Guess(NamedTuple):
    tool: str
    arguments: dict[str, Any]

    @property
    def subjects(self) -> list[str]:
        named = self.arguments.get("symbols") or self.arguments.get("symbol") or self.arguments.get("company")
        return [named] if isinstance(named, str) else named or []

    def is_confirmed_by(self, result: object) -> bool:
        """The geocoder finds a place for nearly any word, so one in lower case must be its very name."""
        typed = self.arguments.get("place", "")
        if not isinstance(result, WeatherReport) or not typed.islower() or fold(typed) in NICKNAMES:
            return True
        return f"{fold(typed)} ".startswith(f"{fold(result.place.name.partition(',')[0])} ")

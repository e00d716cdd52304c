"""/bellwether set: a person's units, time zone and home; a channel's instructions, model and cap."""

import asyncio
import re
import zoneinfo
from functools import partial

from adapters.messages import Card
from bot.engine.turn import Turn
from bot.store import preferences
from tools.errors import BadArgument
from tools.weather.service import Weather

PERSONAL = ("units", "timezone", "home")
FOR_CHANNEL = ("instructions", "model", "daily-tokens")
SPELLINGS = {
    "units": r"units?",
    "timezone": r"time[ _-]?zone|zone|tz",
    "home": r"home(?: place)?|place|location",
    "instructions": r"instructions?",
    "model": r"model",
    "daily-tokens": r"daily[ _-]?tokens|tokens|cap",
}
HOW = (
    "Try `/bellwether set units celsius`, `set timezone Europe/London` or `set home Boston`. "
    "Admins can set a channel's `instructions`, `model` and `daily-tokens`. The value `default` clears one."
)
MAX_INSTRUCTIONS = 2_000
ZONES = {
    "America/New_York": ("et", "est", "edt", "eastern"),
    "America/Chicago": ("ct", "cst", "cdt", "central"),
    "America/Denver": ("mt", "mst", "mdt", "mountain"),
    "America/Los_Angeles": ("pt", "pst", "pdt", "pacific"),
}


async def set_preference(turn: Turn, text: str, is_admin: bool, weather: Weather) -> None:
    if not text:
        fields = tuple((name, turn.preferences.get(name, "default")) for name in PERSONAL + FOR_CHANNEL)
        turn.add_card(Card(title="Settings", fields=fields))
        turn.say(HOW)
        return
    name, typed = _split(text)
    if name in FOR_CHANNEL and not is_admin:
        raise BadArgument(f"Only an admin can set a channel's {name}. Admins are named in BELLWETHER_ADMINS.")
    clears = typed.lower() in ("default", "none", "clear", "reset")
    value = None if clears else await _checked(name, typed, weather)
    save = partial(
        preferences.save, incoming=turn.incoming, name=name, value=value, for_channel=name in FOR_CHANNEL
    )
    turn.effects.append(save)
    whose = "This channel's" if name in FOR_CHANNEL else "Your"
    turn.say(f"{whose} {name}: {value or 'the default'}.")


def _split(text: str) -> tuple[str, str]:
    for name, spelling in SPELLINGS.items():
        if found := re.fullmatch(
            rf"(?:{spelling})(?:\s*[=:]\s*|\s+to\s+|\s+)(.+)", text, re.IGNORECASE | re.DOTALL
        ):
            return name, found[1].strip("\"'“” ")
    raise BadArgument(f"Give a setting and its value. {HOW}")


async def _checked(name: str, typed: str, weather: Weather) -> str:
    match name:
        case "units" if re.fullmatch(r"°?c|cel[sc]ius|centigrade|metric", typed.lower()):
            return "celsius"
        case "units" if re.fullmatch(r"°?f|fah?renheit|imperial", typed.lower()):
            return "fahrenheit"
        case "units":
            raise BadArgument("Units are celsius or fahrenheit.")
        case "timezone":
            return await find_zone(typed)
        case "home":
            return (await weather.locate(typed))[0].name
        case "daily-tokens" if re.fullmatch(r"\d{1,12}", digits := re.sub(r"[, _]", "", typed)):
            return str(int(digits))
        case "daily-tokens":
            raise BadArgument("Give a whole number of tokens, such as 500000, or 0 for no cap.")
        case "model" if not re.fullmatch(r"\S{1,200}", typed):
            raise BadArgument("Give the model's name as its server spells it, without spaces.")
    if len(typed) > MAX_INSTRUCTIONS:
        raise BadArgument(f"Keep a channel's instructions under {MAX_INSTRUCTIONS:,} characters.")
    return typed


async def find_zone(typed: str) -> str:
    """The IANA name for "europe/london", "New York" or "ET"."""
    wanted = "_".join(typed.lower().split())
    for zone, short_names in ZONES.items():
        if wanted in short_names:
            return zone
    # Etc/GMT+5 is five hours behind GMT, which nobody who types "GMT+5" means.
    zones = sorted(
        zone
        for zone in await asyncio.to_thread(zoneinfo.available_timezones)
        if "GMT+" not in zone and "GMT-" not in zone
    )
    for names in (str.lower, lambda zone: zone.lower().rpartition("/")[2]):
        if found := [zone for zone in zones if names(zone) == wanted]:
            return found[0]
    raise BadArgument(
        f"I don't know the time zone {typed[:40]!r}. Use a name such as America/New_York or London."
    )

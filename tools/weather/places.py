"""From a place as typed to the place meant, and its namesakes."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple, Protocol

from msgspec import Struct

from tools.days import tidy
from tools.errors import BadArgument, NotFound
from tools.weather.regions import COUNTRY_CODES, NICKNAMES, OTHER_REGIONS, US_STATES
from tools.weather.results import Place

MAX_CHARS = 100
MAX_OTHERS = 4


class Match(Struct, frozen=True, kw_only=True):
    name: str
    latitude: float
    longitude: float
    timezone: str = "UTC"
    country_code: str = ""
    country: str = ""
    admin1: str = ""  # the state
    admin2: str = ""  # the county


class Geocoder(Protocol):
    name: str
    site: str

    async def search(self, name: str, count: int) -> Sequence[Match]: ...


class Located(NamedTuple):
    place: Place
    others: tuple[str, ...]  # each, typed back, finds that namesake


@lru_cache(2048)
def fold(text: str) -> str:
    """Without case, accents or punctuation."""
    letters = re.sub(r"[\u0300-\u036f.'’]", "", unicodedata.normalize("NFKD", text.casefold()))
    return " ".join(re.findall(r"\w+", letters))


async def locate(geocoder: Geocoder, text: str) -> Located:
    text = tidy(text).replace("’", "'")
    if len(text) > MAX_CHARS:
        raise BadArgument(f"A place's name can have up to {MAX_CHARS} characters. Try just the city.")
    namesakes: Sequence[Match] = ()
    for name, *areas in _readings(NICKNAMES.get(fold(text), text)):
        matches = await geocoder.search(name, 100 if areas else 10)
        if chosen := await _choose(geocoder, name, areas, matches):
            place = Place(
                name=_label(chosen, chosen.country or chosen.country_code),
                country_code=chosen.country_code,
                latitude=chosen.latitude,
                longitude=chosen.longitude,
                timezone=chosen.timezone,
            )
            return Located(place, _others(matches, chosen.name, but=_short_label(chosen)))
        namesakes = namesakes or matches
    if namesakes:
        offers = " or ".join(f'"{other}"' for other in _others(namesakes, namesakes[0].name))
        raise NotFound(f'I can\'t find "{text}". Did you mean {offers}?')
    raise NotFound(f'I can\'t find a place called "{text}". Check the spelling, or try a nearby city.')


def _readings(text: str) -> Iterator[list[str]]:
    """Ways to read the text as a name and the areas that it lies in, likeliest first."""
    text = re.sub(r"(?<=[A-Za-z,]) \d{5}(?:-\d{4})?$", "", text)  # the ZIP code that ends an address
    name, *areas = [part.strip() for part in text.split(",") if fold(part)] or [""]
    if not name:
        return
    if areas:
        yield [NICKNAMES.get(fold(name), name).partition(",")[0], *areas]
        return
    words = name.split()
    splits = [[" ".join(words[:-n]), " ".join(words[-n:])] for n in (1, 2) if len(words) > n]
    last = fold(words[-1])
    if splits and (last in US_STATES or last in OTHER_REGIONS or last in ("uk", "us", "usa")):
        yield splits.pop(0)
    yield [name]
    yield from splits


async def _choose(geocoder: Geocoder, name: str, areas: list[str], matches: Sequence[Match]) -> Match | None:
    if not areas or not matches:
        return matches[0] if matches else None
    folded = [fold(area) for area in areas]
    fits = [match for match in matches if all(_lies_in(match, area) for area in folded)]
    # A small town may be beyond the first hundred matches, and "CA" means California before Canada.
    if not fits or (folded[0] in US_STATES and not any(_in_state(match, folded[0]) for match in fits)):
        narrowed = await geocoder.search(f"{name}, {areas[0]}", 10)
        fits += [match for match in narrowed if all(_lies_in(match, area) for area in folded)]

    def rank(match: Match) -> tuple[bool, bool]:
        in_state = folded[0] in US_STATES and _in_state(match, folded[0])
        return fold(match.name) != fold(name), not in_state

    return min(fits, key=rank, default=None)


def _in_state(match: Match, area: str) -> bool:
    return fold(match.admin1) in (area, US_STATES.get(area), OTHER_REGIONS.get(area))


def _lies_in(match: Match, area: str) -> bool:
    return (
        _in_state(match, area)
        or match.country_code.lower() == COUNTRY_CODES.get(area, area)
        or area in (fold(match.country), fold(match.admin2))
    )


def _label(match: Match, country: str) -> str:
    state = "" if match.admin1 == match.name and country else match.admin1
    return ", ".join(part.replace(",", "") for part in (match.name, state, country) if part)


def _short_label(match: Match) -> str:
    return _label(match, "" if match.country_code == "US" else match.country or match.country_code)


def _others(matches: Sequence[Match], name: str, but: str = "") -> tuple[str, ...]:
    labels = dict.fromkeys(_short_label(match) for match in matches if fold(match.name) == fold(name))
    return tuple(label for label in labels if label != but)[:MAX_OTHERS]

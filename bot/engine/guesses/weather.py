"""Questions about the weather: words that ask for it, then places and at most one time."""

import re
from itertools import islice

from bot.engine.guesses.guess import Guess
from bot.engine.guesses.subjects import subject_at
from bot.engine.guesses.wording import CITIES, FILLER, word_set
from tools.days import MONTH, split_day
from tools.weather.arguments import place_when_units
from tools.weather.places import fold
from tools.weather.regions import US_STATES

WEATHER = word_set("weather rain raining snow snowing umbrella humidity humid sunny windy outside rainy")
# These are also said of ovens and sales, so they need a place that is clearly one.
LOOSE = word_set(
    """forecast temperature temperatures temp temps degrees high low hot cold warm chilly freezing wet wind
    hotter colder warmer cooler jacket coat pack wear conditions rained"""
)
SMALL_WORDS = FILLER | WEATHER | LOOSE
SMALL_WORDS |= word_set(
    """and bring chance chances expect expected go gonna here i it'll it's likely many need odds
    out outlook over report should supposed take there to we where will"""
)
NOT_A_PLACE = re.compile(
    rf"(?:general|particular|an?|my|our|your|their|this|that|these|here|there|what\w*|how\w*|is|are"
    rf"|was|do|i|we|it|all|any|some|home|work|me|you|fact|town|winter|spring|summer|autumn|fall|space|detail"
    rf"|{MONTH}$|q\d|(?-i:nice)|the(?! (?-i:[A-Z])))(?![\w,-])(?!(?-i: [A-Z]))"
    r"|.* (?:in|on|at|when|during|for|is|was|if|so|but) |.*\$",
    re.I,
)
OPINION = re.compile(
    r"nice|good|bad|great|lovely|crazy|awful|terrible|beautiful|perfect|weird|wild|\w+ing$", re.I
)
QUESTION = re.compile(
    r"(?:(?:hey|hi|so|ok),? )?(?:wh|how|is|will|do|can|could|tell|show|give|check|weather)", re.I
)
PREPOSITION = re.compile(r"(?:^| )(in|for|at) ", re.I)
# Not the "and" of Trinidad and Tobago.
AND = re.compile(
    r",? (?:and|&|or|vs\.?) (?:in )?"
    r"(?!tobago|herzegovina|barbuda|nevis|caicos|pr[ií]ncipe|labrador|hove"
    r"|the grenadines|kashmir|futuna|miquelon)",
    re.I,
)


def weather_guesses(sentence: str, last: Guess | None, continues: bool, bold: bool) -> list[Guess]:
    before = last.arguments if last and last.tool == "get_weather" else None
    said = set(re.findall(r"\w+", sentence.lower()))
    if not said & (WEATHER | LOOSE):
        continues |= sentence.lower() in ("tomorrow", "yesterday", "this weekend")
        return _follow_up(sentence, before, bold) if continues and before is not None else []
    is_sure = bool(said & WEATHER)
    for found in islice(PREPOSITION.finditer(sentence), 3):
        when = place_when_units(_rest(sentence[: found.start()]))
        asked = place_when_units(_trimmed(sentence[found.end() :]))
        if "place" not in when and "place" in asked and not when.keys() & asked.keys():
            is_in, is_capitalised = found[1].lower() == "in", asked["place"][0].isupper()
            trusted = (is_sure and is_in) or ((is_sure or is_in) and (is_capitalised or bold))
            if guesses := _at_places(when | asked, trusted):
                return guesses
    asked = place_when_units(_rest(sentence))
    if place := asked.get("place"):  # "Boston weather"
        is_named = re.search(rf"(?i){re.escape(place)}(?:'s)? weather|^weather {re.escape(place)}", sentence)
        is_clear = "," in place or (bold and not OPINION.match(place))
        return _at_places(asked, trusted=bool(is_named) and is_clear)
    if before is not None and (continues or "there" in said or not said & {"weather", "outside", "here"}):
        return [Guess("get_weather", before | asked)] if continues or QUESTION.match(sentence) else []
    at_home = (is_sure or "temperature" in said) and "there" not in said and QUESTION.match(sentence)
    return [Guess("get_weather", asked)] if at_home else []


def _follow_up(sentence: str, before: dict[str, str], bold: bool) -> list[Guess]:
    if area := re.fullmatch(r"the one in (.+)", sentence, re.I):
        city = str(before.get("place", "")).partition(",")[0]
        return [Guess("get_weather", before | {"place": f"{city}, {area[1]}"})] if city else []
    asked = place_when_units(re.sub(r"(?i),? (?:please|pls|then|instead)$", "", sentence))
    if "place" not in asked:
        return [Guess("get_weather", before | asked)] if asked else []
    return _at_places(before | asked, trusted=sentence.lower().startswith("in ") or sentence.istitle())


def _rest(text: str) -> str:
    """All but the small words. Those inside a name or a time stay."""
    words = re.sub(r"(?i)(?:'s)? \b(?:weather|forecast|temperature|temp)\b(?: like)?", "", f" {text}").split()
    while words and words[0].lower().strip(",") in SMALL_WORDS:
        words.pop(0)
    return _trimmed(" ".join(words))


def _trimmed(text: str) -> str:
    words = text.split()
    while words and words[-1].lower() in SMALL_WORDS and not (words[-1].isupper() and len(words[-1]) == 2):
        if " ".join(words[-2:]).lower() == "from now":
            break
        words.pop()
    return " ".join(words).rstrip(",")


def _at_places(asked: dict[str, str], trusted: bool) -> list[Guess]:
    """Unless the wording makes them `trusted`, only well-known cities count."""
    places = [place for part in AND.split(asked.get("place", "")) for place in _listed(part)]
    if all(_is_city(place) or (trusted and _could_be_place(place)) for place in places):
        return [Guess("get_weather", asked | {"place": place}) for place in places]
    return []


def _listed(text: str) -> list[str]:
    """Splits "Boston, Chicago", but not "Paris, TX" or "Albany, New York"."""
    parts = [part.strip() for part in text.split(",")]
    states = US_STATES.keys() | US_STATES.values() | {"dc"}
    return parts if all(fold(part) in CITIES and fold(part) not in states for part in parts[1:]) else [text]


def _is_city(text: str) -> bool:
    city, _, area = text.partition(",")
    return fold(city) in CITIES and (not area or _could_be_place(text))


def _could_be_place(text: str) -> bool:
    words = text.split()
    is_listing = bool(words) and subject_at(words, 0) == len(words)
    has_time = re.search(r"\b\d{4}\b", text) or split_day(text)[1]
    return 0 < len(words) <= 5 and not (NOT_A_PLACE.match(text) or is_listing or has_time)

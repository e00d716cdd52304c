"""A chatty question, boiled down to its subjects, what is wanted and its time, as a plain sentence."""

import re
from collections.abc import Iterator

from bot.engine.guesses import market, weather
from bot.engine.guesses.subjects import EVERYDAY
from bot.engine.guesses.wording import CITIES, OTHER_TIME, word_set
from tools.days import split_day
from tools.sec.periods import known_period
from tools.stocks.periods import PERIOD
from tools.weather.periods import SPAN
from tools.weather.places import fold

MOST_WORDS = 40
LONGEST_TIME = 9
ASKING = re.compile(
    r"\b(?:wh(?:at|ere|ich|o)|how|need|show|tell|give|get|check|please|pls|prices|curious|any|current)", re.I
)
YES_OR_NO = re.compile(r"(?:^|, )(?:is|are|was|were|did|does|do|has|have|will|should)\b", re.I)
STATEMENT = re.compile(r"\b(?:is|was|are|were|it|i|we|my|our)\b", re.I)
# Orders, advice, predictions, and figures that no lookup holds.
NOT_A_LOOKUP = re.compile(
    r"\b(?:alert|notif\w+|remind|schedule|every|add|remove|delete|set|(?:me|us) (?:know )?(?:when|if)|why"
    r"|explain|means?|difference between|all[ -]time|ever|record high|average|options?|calls|puts|segments?"
    r"|pre-?market|after[ -]hours|(?:before|after) the (?:split|ipo)|estimates?|guidance|predict\w*"
    r"|(?:price|analyst) targets?|target price|say|says|said|in general|\d ?[ap]m)\b",
    re.I,
)
OPINION = re.compile(r"\b(?:will|should|next|expect\w*|forecast|good|cheap|buy|sell)\b", re.I)
NOW = re.compile(r"\b(?:now|today|current(?:ly)?|rn|atm)\b", re.I)
PRESENT = re.compile(r"\b(?:latest|(?:what|how|where)(?:'?s| is| are))\b", re.I)
TIME_WORD = re.compile(r"\d|day\b|\b(?:tomorrow|tmrw|ago|ytd|ttm|weekend|week|month|quarter|year)", re.I)
ABOUT_PRICE = re.compile(
    r"\b(?:doing|looking|latest on|go(?:es|ing?) for|get to|holding up|up or down|sitting at|at(?: now)?$)",
    re.I,
)
NAMED_PLACE = re.compile(r"\b(?:in|for) ((?:[A-Z][\w.]+ ?){1,3}(?:, (?:[A-Z]\w+ ?){1,2})?)(?![\w'])")
# These may stand beside a name or a metric without changing what it means.
NEUTRAL = market.SMALL_WORDS | word_set(
    """actual annual but by during exact full her his if into last my net our over put quarterly since
    than that then this to us we yearly"""
)
_PREPOSITIONS = word_set("from in for of per by on")
_NARROWING = word_set("from in for")
_OWN_MEANING = word_set("quarterly annual yearly net")


def gist(question: str, remarks: str) -> str:
    """Empty unless it is clearly a lookup. The `remarks` before it may name the subject or the time."""
    words = question.split()
    is_terse = len(words) <= 12 and not STATEMENT.search(question)
    is_asked = ASKING.search(question) or YES_OR_NO.search(question) or is_terse
    if not is_asked or len(words) > MOST_WORDS or NOT_A_LOOKUP.search(question):
        return ""
    (times, rest), (earlier, context) = _split_times(question), _split_times(remarks)
    if len(times) > 1 or OTHER_TIME.search(re.sub(r"(?i)\b(?:was|were)\b", "", rest)):
        return ""
    said = set(re.findall(r"\w+", rest.lower()))
    places = _places(rest) or _places(context)
    is_weather = bool(places and said & (weather.WEATHER | weather.LOOSE) and not market.subjects_in(rest))
    is_present = PRESENT.search(question) and not (is_weather or said & market.ASKS_FOR["compare_returns"])
    if not (times or NOW.search(question) or is_present):
        if len(earlier) > 1 or OTHER_TIME.search(context):
            return ""
        times = earlier
    times = [time for time in times if not NOW.search(time)]
    if (
        not times
        and not NOW.search(question)
        and said & {"was", "were", "then"}
        and not said & {"latest", "recent", "newest"}
    ):
        return ""
    if is_weather:
        units = [f"in {unit}" for unit in said & {"celsius", "fahrenheit"}]
        return " ".join(["weather in", " and ".join(places), *times, *units])
    is_other = OPINION.search(rest) or market.SOMETHING_ELSE.search(rest)
    return "" if is_other else _about_listings(rest, context, times)


def _about_listings(question: str, context: str, times: list[str]) -> str:
    words = _words(question)
    reading = market.read(words)
    has_other_name = any(at and re.match(r"[A-Z][^']", words[at]) for at in reading.others)
    if has_other_name or (reading.metric and not _stands_alone(reading)):
        return ""
    subjects = _subjects(words)
    if subjects == []:
        subjects = _subjects(_words(context))
    wanted = sorted(market.CUES & {word.lower() for word in words})
    if subjects and (reading.metric or wanted or ABOUT_PRICE.search(question)):
        moved = ["doing"] * (not wanted or bool(market.MOVED.search(question)))
        return " ".join(["how is", " and ".join(subjects), *moved, reading.metric, *wanted, *times])
    return ""


def _words(text: str) -> list[str]:
    return re.sub(r"[,:()]| [-–—] |\. ", " , ", text).split()


def _subjects(words: list[str]) -> list[str] | None:
    """None if a name seems to be part of another, as in "Apple Hospitality" and "apple juice"."""
    reading, names = market.read(words), []
    for span in reading.subjects:
        name, before = reading.text(span), words[span.start - 1].lower() if span.start else ""
        is_open = span.stop in reading.others and not words[span.stop - 1].endswith("'s")
        after = words[span.stop] if is_open else "is"
        if before in ("a", "an") or (after.lower() not in NEUTRAL and (after[0].isupper() or before == "of")):
            return None
        if name.lower() not in EVERYDAY or (name.istitle() and len(reading.subjects) > 1):
            names.append(name)
    return list(dict.fromkeys(names))


def _stands_alone(reading: market.Reading) -> bool:
    """False for "iPhone revenue" and "revenue in China", which are only parts of that metric."""
    words, metric = [word.lower() for word in reading.words], reading.metric.lower().split()
    start = next(at for at in range(len(words)) if words[at : at + len(metric)] == metric)
    end = start + len(metric)
    while end < len(words) and words[end] in _PREPOSITIONS | {"the", "its", "their"}:
        end += 1
    beside = start - 1, end
    narrowed = [
        at + 1 + (words[at + 1 : at + 2] == ["the"]) for at, word in enumerate(words) if word in _NARROWING
    ]
    return all(words[at] in NEUTRAL - _OWN_MEANING for at in (*beside, *narrowed) if at in reading.others)


def _places(text: str) -> list[str]:
    if named := [found.strip() for found in NAMED_PLACE.findall(text) if "," in found]:
        return named
    words = [word.removesuffix("'s") for word in _words(text)]
    runs = (" ".join(words[at : at + size]) for at in range(len(words)) for size in (2, 1))
    known = [
        run for run in runs if fold(run) in CITIES and "," not in run and (len(run) > 2 or run.isupper())
    ]
    named = [found.strip() for found in re.findall(r"\bin ((?:[A-Z]\w+ ?){1,3})", text)]
    # "New London" is not London.
    return list(dict.fromkeys(named + [run for run in known if not any(run in name for name in named)]))


def _split_times(text: str) -> tuple[list[str], str]:
    words, times, rest, at = re.sub(r"(?<=day|row)'s", "", text).split(), [], [], 0
    while at < len(words):
        if size := next(_time_sizes(words[at : at + LONGEST_TIME]), 0):
            times.append(" ".join(words[at : at + size]).rstrip(","))
        rest.append("," if size else words[at])
        at += size or 1
    return times, " ".join(rest)


def _time_sizes(words: list[str]) -> Iterator[int]:
    """The lengths of the times that start here, longest first."""
    for size in range(len(words), 0, -1):
        text = " ".join(words[:size]).rstrip(",")
        if not TIME_WORD.search(words[size - 1]) or (text.isdigit() and len(text) != 4):
            continue
        is_open = re.match(r"(?i)(?:since|from|between) (?!\w+ \d|\d|last )", text)
        before, day = split_day(text)
        is_period = PERIOD.fullmatch(text) or re.fullmatch(SPAN, text, re.I)
        is_fiscal = re.search(r"(?i)\d{4}|fy|\bq\d|ttm|(?:last|latest|recent) (?:fiscal )?(?:qu|year)", text)
        if (day and not before) or (is_period and not is_open) or (is_fiscal and known_period(text)):
            yield size

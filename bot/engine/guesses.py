"""Which lookups a message obviously asks for. Where there is doubt, there is no guess: the model decides."""

import re
import unicodedata
from typing import Any, NamedTuple

import msgspec

from bot.llm.messages import Call
from tools.days import split_day, tidy
from tools.errors import BadArgument
from tools.sec.arguments import company_metric_period
from tools.stocks.symbols import name_of, well_known
from tools.weather.arguments import place_when_units
from tools.weather.results import WeatherReport

MAX_GUESSES = 10
LONGEST_PLAIN_QUESTION = 200

CASHTAG = re.compile(
    r"(?<![\w$])\$(\^?[A-Za-z][A-Za-z0-9]{0,9}(?:[.=-][A-Za-z]{1,4}){0,2}|\d{4,6}\.[A-Za-z]{1,2})(?![\w{(])"
)
TICKER = re.compile(
    r"(?!(?:I|A|AI|IT|US|UK|OK|CEO|ETF|IPO|EPS|GDP|CPI|SEC|USD)$)[A-Z]{1,6}(?:[.-][A-Z]{1,3})?"
)
AND = re.compile(r"\s*(?:,\s*and\b|,|;|\band\b|\s&\s|\bvs\b\.?|\bversus\b)\s*", re.I)
# The tool, the name of its subject, and the words that ask for it. The first that matches wins.
INTENTS = [
    (tool, subject, re.compile(rf"\b(?:{words})\b", re.I))
    for tool, subject, words in (
        ("get_company", "company", "outstanding|market (?:cap|value|capitalization)|how many.*shares"),
        ("get_trend", "symbol", "trend(?:ing)?|moving averages?"),
        ("get_news", "symbol", "news|headlines"),
        ("get_insider_trades", "company", "insiders?"),
        ("list_filings", "company", "filings"),
        ("get_dividends", "symbol", "dividends?|splits?"),
        ("get_chart", "symbol", "chart|graph"),
        (
            "get_price",
            "symbol",
            "prices?|quotes?|stocks?|trading|volume|closed?|closing|open(?:ed|ing)?"
            "|how much|how['’]?s|how (?:is|are|did|was)|(?:what|where).* at",
        ),
    )
]
FILLER = frozenset(
    """
    a about an any are at average averages can cap capitalization chart check close closed closing could
    current currently did dividend dividends do does doing filings for get give going graph has have
    headlines hello hey hi how how's hows i in insider insiders is it its latest like look looking many
    market me moving much news now of on one open opened opening outstanding please pls price prices quote
    quotes recent recently right s share shares show split splits stock stocks tell the there today trades
    trading trend trending u us value volume was were what what's whats where where's worth you
    """.split()  # noqa: SIM905
)
WEATHER_IN = re.compile(
    r"(?:\b(?:weather|wether|temperature|temp|rain(?:ing)?|snow(?:ing)?)"
    r"|\bhow (?:hot|cold|warm) (?:is|was|will) it|^(?:what['’]?s the |what is the )?forecast)"
    r"(?: (?:like|be|going to be|forecast|looking|report))*(?P<rest>(?: \w+){0,2}? (?:in|for|at) [^?!;]+)",
    re.I,
)
PLACES_WEATHER = re.compile(
    r"(?P<place>[\w .,'-]{2,40}?)(?:'s)? weather(?: forecast)?(?P<when>(?: \w+){0,3})", re.I
)
NOT_A_PLACE = re.compile(
    r"(?:general|a|an|my|our|your|their|this|that|these|here|there|what\w*|how\w*|is|are|was|should|will"
    r"|do|does|can|i|we|it|all|any|some"
    r"|nice|good|bad|great|lovely|cold|hot|home|work|tell|me|you|fact|the(?! (?-i:[A-Z])))\b",
    re.I,
)
FOLLOW_UP = re.compile(
    r"(?:(?:and|ok|okay),? )?(?:and|what about|how about|(?=in \w+$)) ?(?P<rest>(?<!\w).+)", re.I
)


class Guess(NamedTuple):
    tool: str
    arguments: dict[str, Any]

    def is_confirmed_by(self, result: object) -> bool:
        """The geocoder finds a place for nearly any word, so one in lower case must be its very name."""
        typed = self.arguments.get("place", "")
        if not isinstance(result, WeatherReport) or not typed.islower() or len(typed) <= 3:
            return True
        return f"{_folded(typed)} ".startswith(f"{_folded(result.place.name.partition(',')[0])} ")


def _folded(name: str) -> str:
    return " ".join(
        re.findall(r"\w+", unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower())
    )


def only_cashtags(text: str) -> list[str]:
    return [] if re.search(r"\w", CASHTAG.sub("", text)) else _cashtags(text)


def guess(text: str, last: Call | None, bold: bool = False) -> list[Guess]:
    """`last` is the previous turn's call. With no model to fall back on, `bold` tries unknown names too."""
    text = tidy(re.sub(r"(?s)```.*?```|`[^`]*`", "", text))
    found = []
    if len(text) <= LONGEST_PLAIN_QUESTION:
        found = _follow_up(text, last) or _weather(text) or _market(text, bold)
    named = {str(value).upper().lstrip("$") for found_one in found for value in found_one.arguments.values()}
    found += [Guess("get_price", {"symbol": f"${tag}"}) for tag in _cashtags(text) if tag not in named]
    return found[:MAX_GUESSES]


def _cashtags(text: str) -> list[str]:
    return list(dict.fromkeys(tag.upper() for tag in CASHTAG.findall(text)))


def _weather(text: str) -> list[Guess]:
    if found := WEATHER_IN.search(text):
        asked = place_when_units(found["rest"])
    elif found := PLACES_WEATHER.fullmatch(text):
        asked = place_when_units(_without_filler(found["place"], at_end=False) + found["when"])
    else:
        return []
    places = re.split(r",? (?:and|&|vs\.?) (?:in )?", asked.pop("place", ""), flags=re.I)
    return [Guess("get_weather", {"place": place, **asked}) for place in places if _is_place(place)]


def _is_place(text: str) -> bool:
    return (
        0 < len(text.split()) <= 5 and not NOT_A_PLACE.match(text) and "$" not in text and not _is_known(text)
    )


def _market(text: str, bold: bool) -> list[Guess]:
    rest, day = split_day(text)
    tool, subject = next(
        ((tool, subject) for tool, subject, words in INTENTS if words.search(rest)), ("", "")
    )
    day = None if day and day.lower() in ("today", "now", "right now") else day
    if tool and (not day or tool in ("get_price", "get_trend")) and (subjects := _subjects(rest, bold)):
        return [Guess(tool, {subject: name} | ({"day": day} if day else {})) for name in subjects]
    try:
        asked = company_metric_period(_without_filler(text, at_end=False))
    except BadArgument:
        return []
    companies = _subjects(asked["company"], bold) if "metric" in asked else []
    return [Guess("get_financials", asked | {"company": company}) for company in companies]


def _follow_up(text: str, last: Call | None) -> list[Guess]:
    if not last or last.failed or not (found := FOLLOW_UP.fullmatch(text)):
        return []
    before = {name: value for name, value in msgspec.json.decode(last.arguments).items() if value}
    if last.name == "get_weather":
        asked = place_when_units(found["rest"])
        if asked and ("place" not in asked or _is_place(asked["place"])):
            return [Guess(last.name, before | asked)]
    elif last.name in ("get_financials", *(tool for tool, _, _ in INTENTS)):
        rest, day = split_day(found["rest"])
        if day and last.name not in ("get_price", "get_trend"):
            return []
        before |= {"day": day} if day else {}
        subject = "symbol" if "symbol" in before else "company"
        if not rest:
            return [Guess(last.name, before)]
        if not any(words.search(rest) for _, _, words in INTENTS):
            return [Guess(last.name, before | {subject: name}) for name in _subjects(rest, bold=False)]
    return []


def _subjects(text: str, bold: bool) -> list[str]:
    """The tickers and names in a plain question: all that is left once its small words are gone."""
    whole = _without_filler(text)
    if _is_known(whole):
        return [whole]
    names = [name for part in AND.split(whole) for name in _spaced_tickers(_without_filler(part))]
    plausible = bold and all(0 < len(name.split()) <= 3 for name in names)
    return (
        list(dict.fromkeys(names))
        if plausible or all(_is_known(n) or TICKER.fullmatch(n) for n in names)
        else []
    )


def _spaced_tickers(text: str) -> list[str]:
    words = text.split()
    return (
        words
        if words and all(CASHTAG.fullmatch(word) or TICKER.fullmatch(word) for word in words)
        else [text]
    )


def _is_known(name: str) -> bool:
    return bool(CASHTAG.fullmatch(name) or well_known(name) or (len(name) > 3 and name_of(name.upper())))


def _without_filler(text: str, at_end: bool = True) -> str:
    def is_filler(word: str) -> bool:
        is_ticker = word.isupper() and len(word) > 1 and not text.isupper()
        return word.lower().strip(",:") in FILLER and not is_ticker

    words = text.replace("’", "'").split()
    while words and is_filler(words[0]):
        words.pop(0)
    while at_end and words and is_filler(words[-1]):
        words.pop()
    return " ".join(words).removesuffix("'s")

"""What questions about any subject share: small words, slips of the keyboard, and sentences."""

import re
from collections.abc import Iterator

from bot.engine.guesses.phrases import plainly
from tools.days import MONTH, tidy
from tools.stocks.names import KNOWN
from tools.weather.regions import NICKNAMES


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


CITIES = NICKNAMES.keys() | {
    city.replace("_", " ")
    for city in word_set(
        """amsterdam athens atlanta auckland austin baltimore bangalore bangkok barcelona beijing berlin
        bogota boston brisbane brussels budapest buenos_aires cairo calgary cape_town chicago cleveland
        copenhagen dallas delhi denver detroit dubai dublin edinburgh frankfurt geneva glasgow hamburg
        helsinki hong_kong honolulu houston istanbul jakarta johannesburg kyiv lagos las_vegas lisbon london
        los_angeles madrid manchester manila melbourne mexico_city miami milan minneapolis montreal moscow
        mumbai munich nairobi nashville new_delhi new_orleans new_york orlando osaka oslo ottawa paris perth
        philadelphia phoenix pittsburgh portland prague rome san_diego san_francisco san_jose sao_paulo
        seattle seoul shanghai singapore stockholm sydney taipei tampa tel_aviv tokyo toronto vancouver
        vienna warsaw washington zurich"""
    )
}
CASHTAG = re.compile(
    r"\$(?<![\w$]\$)(\^?[A-Za-z][A-Za-z0-9]{0,9}(?:[.=-][A-Za-z]{1,4}){0,2}|\d{4,6}\.[A-Za-z]{1,2})(?![\w{(])"
)
OTHER_TIME = re.compile(
    rf"\b(?:(?:19|20)\d\d|ago|back (?:in|then)|yesterday|since|last|\d\d?/\d\d?|(?:in|on) {MONTH}"
    rf"|{MONTH} \d\d?|(?:mon|tues|wednes|thurs|fri)day"
    r"|(?:what|where|how|much|high|low) (?:was|were)|during|ipo)\b",
    re.I,
)
FILLER = word_set(
    """a about actually again an any anyway approximately are at atm be been bellwether both bot btw can
    check cheers could current currently did do does doing exactly for fwiw get give going had has have
    hello hey hi how how'd how's hows in is it its just kindly latest like look looking me much now of oh ok
    okay on please pls plz quick quickly right rn roughly s see show so sorry still tell thanks the thx today
    today's todays ty u up us was were what what'd what's whats which would yo you"""
)
SENTENCE_END = re.compile(
    r"[?!;\n]+|(?:(?<=\w{4})|(?<=\b[a-z]{3})(?<!inc)|(?<=\bup|\bit|\bdc|\d\d))(?<!corp|sept)\.+ (?!\d)"
    r"|, (?=(?:i|i'm|im|we|we're|my|our|just|thinking|trying|need|should|thanks|please|pls|if you)\b)"
    r"| (?:because|cuz|bc) "
    r"|,? (?:and|also|plus) (?=(?:what|how|where)\b|(?:the|a) (?:weather|price|quote)\b)",
    re.I,
)


_ALIKE = ("aeiou", "mn", "cs", "ck", "sz", "rt", "er", "op", "as")  # by sound or on the keyboard


def _slips(word: str) -> Iterator[str]:
    """A letter dropped, doubled or swapped. In a short word, a changed one too often makes another word."""
    for at in range(1, len(word)):
        if len(word) > 5 and word not in CITIES:  # Genova is not Geneva
            alike = "".join(keys for keys in _ALIKE if word[at] in keys)
            yield from (word[:at] + letter + word[at + 1 :] for letter in alike)
        yield word[:at] + word[at + 1 :]
        yield word[:at] + word[at] + word[at:]
        yield word[:at] + word[at + 1 : at + 2] + word[at] + word[at + 2 :]


_OFTEN_TYPED = word_set(
    """apple tesla price stock quote revenue dividend earnings volume outstanding quarter profit closing close
    income degrees
    weather temperature forecast celsius fahrenheit tomorrow yesterday current"""
)
_NAMES = CITIES | {name.lower() for names in KNOWN.values() for name in names}
_RIGHT = _OFTEN_TYPED | {name for name in _NAMES if name.isalpha() and len(name) > 5}
_AS_TYPED = _RIGHT | word_set(
    """being booing boring degree quartet divided earning edinburg huston mania manilla munch nikki
    papal pittsburg russel sense settle sliver sock solver"""
)
SPELLINGS = {slip: word for word in sorted(_RIGHT) for slip in _slips(word) if slip not in _AS_TYPED} | {
    "waht": "what",
    "wat": "what",
    "wut": "what",
    "wats": "whats",
    "teh": "the",
    "prise": "price",
}
SPELLINGS |= {"tommorrow": "tomorrow", "tommorow": "tomorrow", "wheather": "weather", "divident": "dividend"}
SPELLINGS |= {"degress": "degrees"} | {f"{name}s": f"{name}'s" for name in _RIGHT - _OFTEN_TYPED - CITIES}


def respelled(text: str) -> str:
    """In a shouted message, capitals do not mark tickers."""
    text = text.lower() if text.isupper() and text.count(" ") > 2 else text
    return re.sub(r"(?<![$\w])[A-Za-z][a-z]+\b(?!, [A-Z])", _respell, text)


def _respell(word: re.Match[str]) -> str:
    right = SPELLINGS.get(word[0].lower(), word[0])
    return word[0] if right.lower() == word[0].lower() else right.title() if word[0].istitle() else right


def sentences(text: str) -> list[str]:
    return [sentence for part in SENTENCE_END.split(text) if (sentence := plainly(tidy(part)))]

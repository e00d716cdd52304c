"""What questions about any subject share: small words, slips of the keyboard, and sentences."""

import re
from collections.abc import Iterator

from tools.days import MONTH, tidy
from tools.stocks.names import KNOWN


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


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
    """a about again an any are at atm be bot can check could current currently did do does doing for get
    give going has have hello hey hi how how's hows in is it its latest like look looking me now of ok on
    please pls plz quick right rn s see show so tell thanks the thx today today's todays u up us was were
    what what's whats would yo you"""
)
PADDING = re.compile(
    r"\b(?:at the moment|(?:can|could|may) i (?:get|have|see)|i (?:want|need) to know)\b ?", re.I
)
SENTENCE_END = re.compile(
    r"[?!;\n]+|(?<=\w{4})\. |, (?=(?:i|i'm|im|we|just|thinking|should|thanks|please|pls)\b)"
    r"|,? (?:and|also|plus) (?=(?:what|how|where)(?:'?s| is| are)\b|the (?:weather|price)\b)",
    re.I,
)


def _slips(word: str) -> Iterator[str]:
    """A letter dropped, doubled or swapped with the next. A changed letter too often makes another word."""
    for at in range(1, len(word)):
        yield word[:at] + word[at + 1 :]
        yield word[:at] + word[at] + word[at:]
        yield word[:at] + word[at + 1 : at + 2] + word[at] + word[at + 2 :]


_OFTEN_TYPED = word_set("price stock quote revenue dividend weather temperature forecast tomorrow yesterday")
_LONG_NAMES = {name.lower() for names in KNOWN.values() for name in names if name.isalpha() and len(name) > 5}
SPELLINGS = {
    slip: word
    for word in sorted(_OFTEN_TYPED | _LONG_NAMES)
    for slip in _slips(word)
    if slip not in _LONG_NAMES and slip not in ("sock", "sliver", "russel")
} | {"waht": "what", "wat": "what", "teh": "the", "appl": "apple", "tommorrow": "tomorrow"}


def respelled(text: str) -> str:
    """In a shouted message, capitals do not mark tickers."""
    text = text.lower() if text.isupper() and text.count(" ") > 2 else text
    return PADDING.sub("", re.sub(r"(?<![$\w])[A-Za-z][a-z]+\b", _respell, text))


def _respell(word: re.Match[str]) -> str:
    right = SPELLINGS.get(word[0].lower(), word[0])
    return word[0] if right.lower() == word[0].lower() else right


def sentences(text: str) -> list[str]:
    return [sentence for part in SENTENCE_END.split(text) if (sentence := tidy(part))]

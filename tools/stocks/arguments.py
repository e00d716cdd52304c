"""A command's text as a price tool's keyword arguments."""

import re
from itertools import groupby
from typing import Any

from tools.days import split_day
from tools.stocks.periods import PERIOD
from tools.stocks.symbols import is_one_symbol, well_known

SEPARATOR = re.compile(
    r",(?! ?(?:inc|ltd|corp)\b)|[;|\n\r\t，、•]|\s(?:vs\.?|versus|against|\+|/)\s", re.IGNORECASE
)
LONGEST_NAME = 5  # words
LONGEST_PERIOD = 12
NAME_WORDS = {
    "of",
    "bank",
    "group",
    "inc",
    "inc.",
    "corp",
    "corp.",
    "mills",
    "foods",
    "steel",
    "motor",
    "air",
}


def symbol_and_day(text: str) -> dict[str, Any]:
    symbol, day = split_day(text)
    if not symbol:
        return {"symbol": text.strip()}
    if not day:
        symbol, day = _after_ticker(symbol)
    return {"symbol": symbol} | ({"day": day} if day else {})


def symbol_and_period(text: str) -> dict[str, Any]:
    symbol, period = _split_period(text)
    if not period:
        symbol, period = _after_ticker(re.sub(r"\sall$", " max", symbol, flags=re.IGNORECASE))
    return {"symbol": symbol} | ({"period": period} if period else {})


def symbols_and_period(text: str) -> dict[str, Any]:
    symbols, period = _split_period(text)
    return {"symbols": split_symbols(symbols)} | ({"period": period} if period else {})


def split_symbols(text: str) -> list[str]:
    """The tickers and names in a list, each once, however they are separated."""
    parts = (re.sub(r"^(?:[-*]|\d+[.)])\s+", "", part.strip()) for part in SEPARATOR.split(text))
    found = [name for part in parts for name in _names(part.split())]
    return list({name.casefold(): name for name in found if any(map(str.isalnum, name))}.values())


def _split_period(text: str) -> tuple[str, str | None]:
    text = text.strip().rstrip("?!. ")
    for gap in list(re.finditer(r"[\s,]+", text))[-LONGEST_PERIOD:]:
        rest = " ".join(text[gap.end() :].split())
        if (
            gap.start()
            and PERIOD.fullmatch(rest)
            and not well_known(" ".join(text[: gap.start()].split()[-1:]) + f" {rest}")
        ):
            return text[: gap.start()], rest
    return text, None


def _after_ticker(text: str) -> tuple[str, str | None]:
    """In "AAPL 13/13/2025" the rest is a bad day, and the error should say so rather than "no listing"."""
    first, _, rest = " ".join(text.split()).partition(" ")
    in_name = rest.isdigit() and len(rest) < 4  # FTSE 250
    if re.search(r"\d|^max$", rest) and not in_name and is_one_symbol(first) and not is_one_symbol(text):
        return first, rest
    return text, None


def _names(words: list[str]) -> list[str]:
    """Known names stay whole. The words between them are tickers, or one name if they read like one."""
    names: list[str] = []
    loose: list[str] = []
    at = 0
    while at < len(words):
        size = _known_length(words[at : at + LONGEST_NAME])
        if size or words[at] in ("and", "&", "or", "with", "to"):
            names += _tickers_or_name(loose) + ([" ".join(words[at : at + size])] if size else [])
            loose = []
        else:
            loose.append(words[at])
        at += size or 1
    return names + _tickers_or_name(loose)


def _known_length(words: list[str]) -> int:
    """How many of the first words are one thing."""
    for size in range(len(words), 1, -1):
        run = words[:size]
        # Without this, "and apple" or "A MD" could be read as one name.
        if {run[0].lower(), run[-1].lower()} & {"and", "&"} or (size == 2 and len(run[1]) == 1):
            continue
        if well_known(" ".join(run)):
            return size
    # "Apple Hospitality" is not Apple, but "Apple Microsoft" and "Apple MSFT" are two.
    follows = words[1] if len(words) > 1 else ""
    goes_on = _is_word(follows) and not any(well_known(" ".join(words[1:end])) for end in range(2, 6))
    return int(bool(well_known(words[0])) and not goes_on)


def _is_word(word: str) -> bool:
    """Part of a name rather than a ticker."""
    is_long = word.isalpha() and len(word) > 5 and not is_one_symbol(word)
    return (word.lower() in NAME_WORDS and not word.isupper()) or is_long


def _tickers_or_name(words: list[str]) -> list[str]:
    if not words:
        return []
    names = []
    for is_ticker, run in groupby(words, key=lambda word: word.isupper() or word.startswith(("$", "^"))):
        group = list(run)
        if is_ticker or not any(_is_word(word) for word in group):
            names += [name for word in group for name in ([word] if is_one_symbol(word) else word.split("/"))]
        else:
            names.append(" ".join(group))
    return names

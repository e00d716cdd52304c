"""From what people type to one spelling, which is Yahoo's: BRK-B, RY.TO, ^GSPC, BTC-USD, EURUSD=X."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Literal, NamedTuple

from tools.errors import BadArgument
from tools.stocks.names import ALSO_TICKERS, COINS_AND_COMMODITIES, COMPANIES, CURRENCIES, KNOWN
from tools.stocks.provider import Match

MAX_LENGTH = 80
FILLER = re.compile(r"^the\s+|(?:['’]s)?(?:[\s,]+(?:stocks?|shares?|price|index|quote))+$", re.I)
LEGAL_WORDS = {"the", "and", "inc", "incorporated", "corp", "corporation", "co", "company", "ltd", "plc"}
US_TICKER = re.compile(r"[A-Z]{1,5}(-[A-Z]{1,2}|-P[A-Z]?)?")
OTHER_TICKER = re.compile(r"\^[A-Z0-9.-]{1,12}|[A-Z0-9]{1,8}=[XF]|[A-Z0-9][A-Z0-9&-]{0,14}\.[A-Z]{1,3}")
# One letter after a dot is a share class, but for London, Tokyo, Frankfurt and Toronto's venture exchange.
SHARE_CLASS = re.compile(r"([A-Z]{1,5})(?:[./ -]([A-EG-KM-SUW-Z])|[/-]([FLTV]))(\.[A-Z]{1,3})?")
PAIR = re.compile(r"([A-Z0-9]{2,10}?)(\s*/\s*|-| TO | IN | |)([A-Z]{3})")
COINS = {symbol.removesuffix("-USD") for symbol in COINS_AND_COMMODITIES if symbol.endswith("-USD")}
# Alpha Vantage's exchange suffixes, which people also type, with ours and the exchange's zone.
EXCHANGES = {
    "LON": ("L", "Europe/London"),
    "TRT": ("TO", "America/Toronto"),
    "TRV": ("V", "America/Toronto"),
    "DEX": ("DE", "Europe/Berlin"),
    "FRK": ("F", "Europe/Berlin"),
    "BSE": ("BO", "Asia/Kolkata"),
    "SHH": ("SS", "Asia/Shanghai"),
    "SHZ": ("SZ", "Asia/Shanghai"),
}

Kind = Literal["us", "foreign", "index", "crypto", "fx", "future"]


class Reading(NamedTuple):
    symbol: str | None  # the ticker to try first
    words: str | None  # the name to search for if there is no such ticker


def _words(name: str) -> list[str]:
    plain = re.sub(r"['’\u0300-\u036f]", "", unicodedata.normalize("NFKD", name.casefold()))
    return [word for word in re.findall(r"[^\W_]+", plain) if word not in LEGAL_WORDS]


def _key(name: str) -> str:
    # "P&G" is a name, while "PG" and "JJ" are tickers.
    return "".join(_words(re.sub(r"(?<=\b\w)&(?=\w\b)| and (?=p\b)", "and", name, flags=re.I)))


def _clean(typed: str) -> str:
    text = " ".join(unicodedata.normalize("NFKC", typed).split()).strip(" \"'‘’“”`*_?!.,;:()<>")
    return FILLER.sub("", text) or text


_ALIASES = {_key(_clean(name)): symbol for symbol, names in KNOWN.items() for name in names}


def well_known(name: str) -> str | None:
    """The symbol of an index, coin or household company, by any of its usual names."""
    text = _clean(name)
    bare = text.removeprefix("$")
    if bare.upper() in ALSO_TICKERS and (bare.isupper() or bare != text):
        return None
    if OTHER_TICKER.fullmatch(bare.upper()) and bare.lower() != "amazon.com":
        return {"^SPX": "^GSPC", "^DJIA": "^DJI"}.get(bare.upper())
    symbol = _ALIASES.get(_key(bare)) or _ALIASES.get(_key(re.sub(r"['’]s$", "", bare)))
    is_company = bare.lower().rpartition(" ")[2] in LEGAL_WORDS  # "Dow Inc" is not the Dow
    return None if is_company and symbol not in COMPANIES else symbol


def name_of(symbol: str) -> str | None:
    return KNOWN[symbol][0] if symbol in KNOWN else None


def suggest(typed: str) -> list[tuple[str, str]]:
    """Labels and symbols for autocomplete, with exact matches first."""
    key, ticker, exact = _key(typed), typed.strip(" $^").upper().replace(".", "-"), well_known(typed)
    found = [symbol for symbol in KNOWN if symbol.lstrip("^").startswith(ticker)]
    found += [symbol for alias, symbol in _ALIASES.items() if key and alias.startswith(key)]
    ranked = sorted(dict.fromkeys(found), key=lambda symbol: symbol not in (ticker, exact))
    return [(f"{name_of(symbol)} ({symbol})", symbol) for symbol in ranked[:25]]


def read(typed: str) -> Reading:
    if len(typed) > MAX_LENGTH:
        raise BadArgument(f"That is too long for a ticker or a name (at most {MAX_LENGTH} characters).")
    if symbol := well_known(typed):
        return Reading(symbol, None)
    text = _clean(typed)
    bare = re.sub(r"^(\$|(nasdaq|nyse|amex|nysearca) ?:) ?", "", text, flags=re.I)
    if not any(letter.isalnum() for letter in bare):
        raise BadArgument("Name a ticker or a company, such as AAPL or Apple.")
    symbol = _ticker(bare)
    return Reading(symbol, bare if not symbol or (bare == text and symbol.isalpha()) else None)


def _ticker(text: str) -> str | None:
    if preferred := re.fullmatch(r"([A-Z]{3,5})p([A-Z])", text):  # as Polygon spells preferred shares
        return f"{preferred[1]}-P{preferred[2]}"
    upper = text.upper()
    if (pair := PAIR.fullmatch(upper)) and pair[3] in CURRENCIES:
        if pair[1] in CURRENCIES:
            return f"{pair[1]}{pair[3]}=X"
        if pair[1] in COINS or pair[2] == "-" or (pair[2] == "/" and pair[3] == "USD"):
            return f"{pair[1]}-{pair[3]}"
    if share := SHARE_CLASS.fullmatch(upper):
        return f"{share[1]}-{share[2] or share[3]}{share[4] or ''}"
    if OTHER_TICKER.fullmatch(upper) and not upper.endswith(".COM"):
        root, _, suffix = upper.rpartition(".")
        return f"{root}.{EXCHANGES[suffix][0]}" if suffix in EXCHANGES else upper
    return upper if US_TICKER.fullmatch(upper) else None


def is_one_symbol(text: str) -> bool:
    return bool(well_known(text) or _ticker(_clean(text).removeprefix("$")))


def canonical(ticker: str) -> str:
    """A provider's spelling as ours."""
    return _ticker(ticker) or ticker


def kind(symbol: str) -> Kind:
    if symbol.startswith("^"):
        return "index"
    if "=" in symbol:
        return "fx" if symbol.endswith("=X") else "future"
    if "." in symbol:
        return "foreign"
    return "crypto" if len(symbol.partition("-")[2]) >= 3 else "us"


def pair_of(symbol: str) -> tuple[str, str]:
    """What is priced and in which currency. INR=X is the dollar in rupees."""
    letters = symbol.removesuffix("=X").replace("-", "")
    return letters[:-3] or "USD", letters[-3:]


def best_match(words: str, matches: Sequence[Match]) -> Match | None:
    """Searches are fuzzy, so only a listing whose name has the words counts. A main US listing wins."""
    wanted = _words(words)

    def is_named(match: Match) -> bool:
        have = _words(match.name)
        starts = {"".join(have[:end]) for end in range(1, len(have) + 1)}
        return set(wanted) <= set(have) or "".join(wanted) in starts or match.symbol == words.upper()

    def rank(match: Match) -> tuple[bool, bool]:
        over_the_counter = len(match.symbol) == 5 and match.symbol[-1] in "FY"
        is_main = kind(match.symbol) == "us" and not over_the_counter
        leads = _words(match.name)[:1] == wanted[:1]
        return not (is_main and leads), not (is_main and _words(match.name) == wanted)

    return min(filter(is_named, matches), key=rank, default=None) if wanted else None

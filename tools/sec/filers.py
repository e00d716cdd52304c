"""From what people call a company to its SEC number (CIK)."""

import re
import unicodedata
from itertools import islice

from msgspec import Struct

from tools.http import Response
from tools.stocks.symbols import well_known

FILLER = frozenset(
    [
        "the",
        "and",
        "inc",
        "incorporated",
        "corp",
        "corporation",
        "co",
        "company",
        "companies",
        "ltd",
        "limited",
        "plc",
        "llc",
        "lp",
        "sa",
        "nv",
        "se",
        "ag",
        "aktiengesellschaft",
        "holding",
        "holdings",
        "group",
        "com",
        "stock",
    ]
)
MAX_SUGGESTIONS = 25


class Filer(Struct, frozen=True):
    cik: int
    name: str
    ticker: str | None = None


class _Row(Struct):
    cik_str: int
    ticker: str
    title: str


def name_words(name: str) -> list[str]:
    """The telling words of a name: "BANK OF AMERICA CORP /DE/" gives bank, of, america."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    words = re.findall(r"[a-z0-9]+", re.sub(r"\.com\b|[.']|[/\\]\s?\w{2,3}[/\\]?$", "", plain))
    return [word for word in words if word not in FILLER]


class Directory:
    """The SEC's ticker file, in which big companies and each company's main ticker come first."""

    def __init__(self, response: Response) -> None:
        self._by_ticker: dict[str, Filer] = {}
        self._tickers: dict[int, list[str]] = {}
        self._names: list[tuple[str, str, Filer]] = []
        for row in response.json(dict[str, _Row]).values():
            filer = self._by_ticker[row.ticker] = Filer(row.cik_str, row.title, row.ticker)
            if filer.cik not in self._tickers:
                words = name_words(filer.name)
                self._names.append(("".join(words), f" {' '.join(words)} ", filer))
            self._tickers.setdefault(filer.cik, []).append(row.ticker)

    def tickers(self, cik: int) -> list[str]:
        return self._tickers.get(cik, [])

    def find(self, typed: str) -> Filer | None:
        typed = typed.strip(" ?!.,\"'“”‘’")
        owner = re.sub(r"['’]s$", "", typed, flags=re.I)
        return self._find(typed) or (self._find(owner) if owner != typed else None)

    def _find(self, typed: str) -> Filer | None:
        household = None if typed.startswith("$") else well_known(typed)
        for symbol in filter(None, (household, typed)):
            if filer := self._by_ticker.get(re.sub(r"[./ ]", "-", symbol.lstrip("$").upper())):
                return filer
        if typed.startswith("$") or not (words := name_words(typed)):
            return None
        joined, spaced = "".join(words), f" {' '.join(words)} "
        # A few letters are more likely a ticker that the SEC lacks (a fund's) than part of a name.
        long = len(joined) > 4
        matches = (
            (filer for whole, _, filer in self._names if whole == joined),
            (filer for _, name, filer in self._names if len(joined) > 3 and name.startswith(spaced)),
            (filer for whole, _, filer in self._names if long and whole.startswith(joined)),
            (filer for _, name, filer in self._names if long and spaced in name),
        )
        return next((filer for match in matches for filer in match), None)

    def suggest(self, typed: str) -> list[tuple[str, str]]:
        symbol, start = typed.strip(" $").upper().replace(".", "-"), "".join(name_words(typed))
        exact = [self._by_ticker[symbol]] if symbol in self._by_ticker else []
        others = (
            filer
            for whole, _, filer in self._names
            if str(filer.ticker).startswith(symbol) or (start and whole.startswith(start))
        )
        filers = list(dict.fromkeys([*exact, *islice(others, MAX_SUGGESTIONS)]))[:MAX_SUGGESTIONS]
        return [(f"{filer.ticker} · {filer.name}"[:100], str(filer.ticker)) for filer in filers]

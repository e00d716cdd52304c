"""The tickers and well-known names in a sentence."""

import re

from bot.engine.guesses.wording import CASHTAG, FILLER, word_set
from tools.stocks.names import CURRENCIES, KNOWN
from tools.stocks.symbols import well_known

LONGEST_NAME = 4
TICKER = re.compile(r"[A-Z]{1,5}(?:[.-][A-Z]{1,3})?|[A-Z]{3}USD|USD[A-Z]{3}|[A-Z]{3}/[A-Z]{3}")
NOT_TICKERS = CURRENCIES | word_set(
    """A I AI AM API ASAP ATH BTW CEO CFO CI CPI CTO DC DM EOD EPS ESG ETA ETF EU EV FAQ FED FOMC FX FY FYI
    GDP GPU HR IMO IPO IRA IT LA LOL MVP NYC NYSE OK OMG PE PM PR QA RAM ROI SEC SF TTM TV UI UK US USA UX
    YOY YTD"""
)
# Tickers that people type in lower case, and that are not words.
LOWER_CASE = (
    {symbol.lower() for symbol in KNOWN if symbol.isalpha() and len(symbol) > 2}
    | word_set("spy qqq voo vti vt vxus iwm schd tlt gld bnd arkk ibm goog brk.b brk.a")
) - word_set("cost coin hood low pep dis shop spot mmm")
# Names that are as often a thing or a person.
EVERYDAY = word_set("target shell visa delta zoom coke ada sol brent russell lilly nifty ripple intel oracle")
_STARTS = {re.split(r"\W", name.lower())[0] for names in KNOWN.values() for name in names} | {
    "cocacola",
    "jp",
}


def subject_at(words: list[str], at: int) -> int:
    """How many words from `at` name a listing: 0 if none do."""
    word = words[at].removesuffix("'s")
    if CASHTAG.fullmatch(word):
        return 1
    start = re.split(r"\W", word.lower())[0]
    if start in _STARTS or start.removesuffix("s") in _STARTS:
        for size in range(min(LONGEST_NAME, len(words) - at), 0, -1):
            run = words[at : at + size]
            if run[-1].lower() not in (*FILLER, "and", "&", ",") and _is_name(" ".join(run)):
                return size
    is_ticker = TICKER.fullmatch(word) and word not in NOT_TICKERS
    return int(bool(is_ticker or word.lower() in LOWER_CASE))


def _is_name(text: str) -> bool:
    # The tools would drop these words, but here they say what is asked.
    return not re.search(r"(?i) (?:stocks?|shares?|price|quote)$", text) and bool(well_known(text))

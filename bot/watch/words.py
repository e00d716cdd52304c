"""What people type after /alert, /watchlist and /brief."""

import re
import unicodedata
from typing import Literal, NamedTuple

from bot.watch.rules import Direction
from tools.errors import BadArgument
from tools.sec.forms import Form, known_form
from tools.stocks.symbols import well_known

MAX_ALERT_CHARS = 200
HOW = "Try `/alert NVDA above 200`, `/alert NVDA down 5%`, `/alert AAPL 8-K` or `/alert AAPL insiders`."

_LEAD = ("set", "create", "alert", "tell", "notify", "me", "us", "when", "whenever", "if")
_NOT_IN_A_NAME = re.compile(r"above|below|over|under|[<>]=?|or|between|up|down|moves|drops|falls")
_VERB = r"(?:(?:is|it|price|goes|go|gets|trades|closes|breaks|crosses|moves?|rises?|climbs?|falls?|drops?) )*"
_NUMBER = r"(?P<number>(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?|\.\d+)"
_UP = r"above|over|>=?|≥|exceeds|(?:higher|more|greater) than|(?:rises?|climbs?|up) to"
_DOWN = r"below|under|<=?|≤|(?:lower|less) than|(?:falls?|drops?|down) to"
_LEVEL = re.compile(
    rf"{_VERB}?(?:(?P<above>{_UP})|(?P<below>{_DOWN})|(?P<at>at|hits|reaches|crosses|=))? ?"
    rf"(?P<sign>[$£€¥]|usd|gbp|eur)? ?{_NUMBER}(?P<thousands>k)? ?"
    r"(?P<unit>[$£€¥p]|pence|pounds?|dollars?|euros?|points?|usd|gb[px]|eur|cad|aud|chf|jpy|hkd|inr)?"
)
_MOVE = re.compile(
    r"(?:(?:is|it|goes|price) )*(?:(?P<up>(?:moves? )?up|rises?|gains?|jumps?|climbs?|above|\+)"
    r"|(?P<down>(?:moves? )?down|falls?|drops?|loses|below|-)|moves?|changes?|swings?|up or down|±|\+/?-)? ?"
    rf"(?:by )?(?:(?:more than|over|at least|>=?) )?{_NUMBER} ?(?:%|percent|pct)"
    r"(?: or more)?(?: (?P<noun>move|change|drop|fall|rise|gain))?"
    r"(?: (?:in (?:a|one)|a|per) day| today| daily)?"
)
_INSIDERS = re.compile(
    r"(?:an? |any )?insiders?(?: (?:(?P<buys>buy(?:s|ing)?|purchases?)|(?P<sells>sell(?:s|ing)?|sales?)"
    r"|trad(?:es?|ing)|transactions?|(?:buys|purchases) (?:and|or) (?:sells|sales)))?"
)
_ANY_FILING = re.compile(
    r"(?:any|all)(?: (?:new |sec )?(?:forms?|filings?))?|anything|(?:sec )?filings?|sec|files"
)


class Request(NamedTuple):
    action: Literal["add", "list", "remove"]
    rest: str


class Level(NamedTuple):
    direction: Direction | None  # None: whichever way the price has to go
    value: float
    unit: str | None


class Move(NamedTuple):
    direction: Direction
    percent: float


class Filings(NamedTuple):
    form: Form | None = None
    trades: tuple[str, ...] = ()


Condition = Level | Move | Filings


def request(text: str) -> Request:
    text = text.strip().strip("\"'“”‘’`")
    first, rest = [*text.split(maxsplit=1), "", ""][:2]
    verb = first.lower().strip("?!.:,")
    if verb in ("", "list", "show", "ls") and re.fullmatch(
        r"(?i)(all|alerts|briefs|watchlist|mine|\W)*", rest
    ):
        return Request("list", "")
    if verb in ("remove", "delete", "cancel", "rm", "stop", "off"):
        return Request("remove", rest)
    if verb == "clear":
        return Request("remove", rest or "all")
    return Request("add", rest if verb == "add" else text)


def parse_alert(text: str) -> tuple[str, Condition]:
    """The ticker or name, and the condition that follows it."""
    if len(text) > MAX_ALERT_CHARS:
        raise BadArgument(f"Keep an alert under {MAX_ALERT_CHARS} characters. {HOW}")
    plain = re.sub("[‐-―−]", "-", unicodedata.normalize("NFKC", text))
    plain = " ".join(re.sub(r"[<>]=?|[≤≥]", r" \g<0> ", plain).split()).rstrip(" ?!.")
    words = plain.split()
    # In capitals, these could be tickers.
    while len(words) > 2 and words[0].lower() in _LEAD and not words[0].isupper():
        del words[0]
    for at in range(1, 0 if well_known(" ".join(words)) else len(words)):
        if condition := _condition(" ".join(words[at:]).lower()):
            return _subject(words[:at]), condition
    raise BadArgument(f"I need a ticker or a name, then what to watch for. {HOW}")


def _subject(words: list[str]) -> str:
    if any(map(_NOT_IN_A_NAME.fullmatch, words[1:] or words)):
        raise BadArgument(f"Give a ticker or a name and one condition; a move needs its % sign. {HOW}")
    return " ".join(words).rstrip(",:")


def _condition(text: str) -> Condition | None:
    if filings := _filings(re.sub(r"^(?:files |filings? (?=\w))?(?:an? )?(?:new )?", "", text)):
        if text in ("3", "5", "25", "144", "425"):
            raise BadArgument(f"{text} could be a price or a form. Say `above {text}` or `form {text}`.")
        return filings
    if move := _MOVE.fullmatch(text):
        up, down = (
            move["up"] or move["noun"] in ("rise", "gain"),
            move["down"] or move["noun"] in ("drop", "fall"),
        )
        return Move("up" if up else "down" if down else "moves", _number(move))
    if level := _LEVEL.fullmatch(text):
        direction: Direction | None = "above" if level["above"] else "below" if level["below"] else None
        if not (direction or level["at"]) and re.match(r"[a-z]+ ", text):
            raise BadArgument(f"Is that a price or a move? Say `below`, `above`, or add a % sign. {HOW}")
        value = _number(level) * (1000 if level["thousands"] else 1)
        return Level(direction, value, level["sign"] or level["unit"])
    return None


def _number(found: re.Match[str]) -> float:
    if not 1e-9 <= (value := float(found["number"].replace(",", ""))) < 1e12:
        raise BadArgument("Give a figure above zero and under a trillion.")
    return value


def _filings(text: str) -> Filings | None:
    if insiders := _INSIDERS.fullmatch(text):
        both = ("purchase", "sale")
        return Filings(trades=both[:1] if insiders["buys"] else both[1:] if insiders["sells"] else both)
    if _ANY_FILING.fullmatch(text):
        return Filings()
    named = [known_form(part) for part in re.split(r", (?:or |and )?|,(?!\d{3}\b)| or | and ", text)]
    forms = list(dict.fromkeys(filter(None, named)))
    if None in named or (len(forms) > 1 and any(form.item for form in forms)):
        return None
    types = tuple(kind for form in forms for kind in form.types)
    return Filings(Form(" or ".join(form.label for form in forms), types, forms[0].item))

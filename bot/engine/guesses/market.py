"""Questions about prices and companies: subjects, words that say what is wanted, and at most one time."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from bot.engine.guesses.guess import Guess
from bot.engine.guesses.subjects import EVERYDAY, LOWER_CASE, subject_at
from bot.engine.guesses.wording import FILLER, word_set
from tools.days import split_day
from tools.sec.metrics import SUMMARY, known_metric
from tools.sec.periods import known_period
from tools.stocks.periods import PERIOD

MOST_WORDS = 24
# The first tool with one of its words in the sentence is the one asked for.
ASKS_FOR = {
    "get_insider_trades": word_set("insider insiders"),
    "get_company": word_set("outstanding cap caps capitalization marketcap"),
    "get_trend": word_set("trend trending moving sma"),
    "get_news": word_set("news headlines"),
    "list_filings": word_set("filing filings 10-k 10-q 8-k 10k 10q 8k"),
    "get_dividends": word_set("dividend dividends split splits"),
    "get_chart": word_set("chart graph"),
    "compare_returns": word_set("gain gained gains return returns returned perform performed performance"),
    "get_price": word_set(
        "price prices quote quotes stock stocks trading traded volume close closed closing worth"
    ),
}
BY_COMPANY = ("get_insider_trades", "get_company", "list_filings", "get_financials")
TIME_ARGUMENT = dict.fromkeys(("get_price", "get_trend"), "day") | dict.fromkeys(
    ("get_chart", "compare_returns", "get_dividends", "get_financials"), "period"
)
JOINS = word_set(", and & or vs vs. versus")
PRONOUNS = word_set("it its it's their they them")
OF_A_LISTING = word_set("stock stocks share shares ticker quote quotes trading")
CUES = frozenset[str]().union(*ASKS_FOR.values())
SMALL_WORDS = (
    FILLER
    | JOINS
    | PRONOUNS
    | OF_A_LISTING
    | CUES
    | word_set(
        """as average averages big bigger biggest bring brought buying carry carrying company compare
        compared date day done down each figure figures file filed from generate generated got green high
        higher hold holding its larger lately level low made make many market money more most new newest
        number numbers one open opened opening paid pay paying pays per post posted pull range recent
        recently red report reported respectively rough sec selling sit sitting spend spent stand
        standing submit submitted there total trade trades value valued when where where's wheres who
        who's with yet"""
    )
)
# With no word from ASKS_FOR, these still ask for a price.
HOW_IS = re.compile(
    r"\b(?:how|where)(?:'?s|'d| much| is| are| did| has| was)\b|\bwh(?:at|ere).* (?:at|doing)\b"
    r"|\bup or down\b|^(?:is|are) .* (?:up|down)\b|\b(?:opened|level|value)\b|^check\b",
    re.I,
)
SOMETHING_ELSE = re.compile(
    r"\bworth (?:it|the|\w+ing)\b|\bin stock\b|^when .*\bearnings|(?<!moving )\baverage (?:price|volume)"
    r"|^(?!.*insider).*\b(?:buying|selling|who)\b(?!.*(?:performance|more|higher|bigger))",
    re.I,
)
MOVED = re.compile(r"\b(?:do|doing|done|up|down|compare)\b", re.I)
LAST_FORM = re.compile(r"\b(?:last|most recent) (?=(?:10-?[kq]|8-?k|filing)\b)", re.I)
UNKNOWN_NAME = re.compile(
    r"(?!(?:my|our|your|this|that|good|best|i|we|to|buy|sell|explain|penny|meme|tech)\b)"
    r"[^\W\d][\w&.'-]*(?: [\w&.'-]+){0,2}",
    re.I,
)


@dataclass
class Reading:
    words: list[str]
    subjects: list[range] = field(default_factory=list)
    metric: str = ""
    others: list[int] = field(default_factory=list)  # the words that only a time can explain

    def text(self, span: range) -> str:
        return re.sub(
            r"(?i)(?<!mcdonald)(?<!lowe)(?<!macy)'s$", "", " ".join(self.words[span.start : span.stop])
        )


def market_guesses(sentence: str, last: Guess | None, continues: bool, bold: bool) -> list[Guess]:
    """A sentence that `continues` the `last` one takes from it whatever it leaves out."""
    words = LAST_FORM.sub("", sentence).replace(",", " , ").split()
    if len(words) > MOST_WORDS or SOMETHING_ELSE.search(sentence):
        return []
    said = {word.lower() for word in words}
    reading = read(words)
    if bold and not continues:
        _take_unknown_name(reading, said)
    last = last if last and (last.tool in ASKS_FOR or last.tool == "get_financials") else None
    refers_back = (
        continues or said & PRONOUNS or re.search(r"(?i)\b(?:the stock(?! market)|shares price)\b", sentence)
    )
    if not (reading.subjects or (last and refers_back)) or not _is_list(reading, said):
        return []
    tool = _tool(reading, said, sentence)
    if (when := _time(reading, tool or (last.tool if last else ""))) is None:
        return []
    subjects = [reading.text(span) for span in reading.subjects]
    if last and not subjects:
        # "How is it going" is not about the last subject.
        names_something = reading.metric or said & CUES or "at" in said
        subjects = last.subjects if when or names_something else []
    kept = {}
    if last and (continues or not (reading.subjects or tool)) and tool in ("", last.tool):
        tool, kept = (
            last.tool,
            {k: v for k, v in last.arguments.items() if k in ("metric", "form", "day", "period")},
        )
    if not tool and len(words) == 1 and words[0].lower() in LOWER_CASE:
        tool = "get_price"
    if not tool and when and (MOVED.search(sentence) or split_day(when)[1]):
        tool = "get_price"
    if tool == "get_price" and PERIOD.fullmatch(when) and MOVED.search(sentence):
        tool, kept = "compare_returns", {}
    arguments = _arguments(tool, reading, said, when)
    return [] if arguments is None else _guesses(tool, list(dict.fromkeys(subjects)), kept | arguments)


def subjects_in(remark: str) -> list[str]:
    reading = read(remark.replace(",", " , ").split())
    return [reading.text(span) for span in reading.subjects]


def read(words: list[str]) -> Reading:
    reading, at = Reading(words), 0
    while at < len(words):
        if (size := _metric_at(words, at)) > len(reading.metric.split()):
            reading.others += [at] * bool(reading.metric)  # two metrics are for the model
            reading.metric = " ".join(words[at : at + size])
        elif size := subject_at(words, at):
            reading.subjects.append(range(at, at + size))
        elif words[at].lower().rstrip(":") not in SMALL_WORDS:
            reading.others.append(at)
        at += size or 1
    return reading


def _metric_at(words: list[str], at: int) -> int:
    if words[at].lower() in SMALL_WORDS:
        return 0
    for end in range(min(at + 4, len(words)), at, -1):
        ends_well = words[end - 1].lower() not in FILLER | JOINS
        if ends_well and known_metric(" ".join(words[at:end])) not in (None, SUMMARY):
            return end - at
    return 0


def _take_unknown_name(reading: Reading, said: set[str]) -> None:
    """Takes "Crocs price" and "crocs stock", but not "price of eggs", though EGGS is a ticker."""
    if reading.subjects or not reading.others:
        return
    first = reading.others[0]
    before_day = len(split_day(" ".join(reading.words))[0].split())
    end = next(at for at in range(first, first + MOST_WORDS) if at not in reading.others or at >= before_day)
    name = reading.text(range(first, end))
    is_capitalised = (
        not " ".join(reading.words).istitle()
        and first > 0
        and name[:1].isupper()
        and said & {"price", "prices"}
    )
    if (
        UNKNOWN_NAME.fullmatch(name)
        and (said & OF_A_LISTING or is_capitalised)
        and not said & {"market", "stocks"}
    ):
        reading.subjects.append(range(first, end))
        reading.others = [at for at in reading.others if at >= end]


def _is_list(reading: Reading, said: set[str]) -> bool:
    """False for "price target for NVDA", "a Tesla" and "how's Brent", whose names may not be listings."""
    words, spans = [word.lower() for word in reading.words], reading.subjects
    names = [reading.text(span) for span in spans]
    if any(span.start and words[span.start - 1] in ("a", "an") for span in spans) and not (
        said & (OF_A_LISTING | {"chart", "graph", "price"})
    ):
        return False
    if len(spans) == 1 and names[0].lower() in EVERYDAY:
        before = words[spans[0].start - 1] if spans[0].start else ""
        is_named = not names[0].islower() and said & CUES
        return before not in ("price", "a") and bool(said & OF_A_LISTING or reading.metric or is_named)
    gaps = [words[one.stop : other.start] for one, other in pairwise(spans)]
    return all(set(gap) & JOINS if gap else "target" not in words for gap in gaps)


def _tool(reading: Reading, said: set[str], sentence: str) -> str:
    if reading.metric:
        return "get_financials"
    if {"worth", "company"} <= said:
        return "get_company"
    tool = next((tool for tool, cues in ASKS_FOR.items() if said & cues), "")
    if not tool and ({"many", "shares"} <= said or {"market", "value"} <= said):
        return "get_company"
    return tool or ("get_price" if HOW_IS.search(sentence) else "")


def _time(reading: Reading, tool: str) -> str | None:
    """The words that are left, if they are a time: None if they are anything else."""
    if not reading.others:
        return ""
    first, end = reading.others[0], reading.others[-1] + 1
    if any(first < span.start < end for span in reading.subjects):
        return None
    if first and reading.words[first - 1].lower() in ("a", "one") and not reading.words[first][0].isdigit():
        first -= 1
    text = reading.text(range(first, end)).replace(" ,", ",")
    if tool == "get_financials":
        return text if known_period(text) else None
    rest, day = split_day(text)
    return day if day and not rest else text if PERIOD.fullmatch(text) and len(text.split()) < 8 else None


def _arguments(tool: str, reading: Reading, said: set[str], when: str) -> dict[str, str] | None:
    """None if the tool cannot answer for that time."""
    arguments = {"metric": reading.metric} if reading.metric else {}
    if tool == "list_filings" and (forms := [word for word in said & ASKS_FOR[tool] if word[0].isdigit()]):
        arguments = {"form": forms[0]} if len(forms) == 1 else {}
    if not when:
        return arguments if tool and tool != "compare_returns" else None
    name = TIME_ARGUMENT.get(tool)
    if name == "day":
        fits = split_day(when)[1] == when
    else:
        fits = tool == "get_financials" or bool(PERIOD.fullmatch(when))
    return arguments | {name: when} if name and fits else None


def _guesses(tool: str, subjects: list[str], arguments: dict[str, str]) -> list[Guess]:
    if tool == "compare_returns":
        return [Guess(tool, {"symbols": subjects, **arguments})] if subjects else []
    return [
        Guess(tool, {"company" if tool in BY_COMPANY else "symbol": name, **arguments}) for name in subjects
    ]

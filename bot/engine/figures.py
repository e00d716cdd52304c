"""Finds the figures in the model's words, and marks those that nothing supports."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol

MARK = " (unverified)"

SCALES = {"k": 1e3, "thousand": 1e3, "m": 1e6, "mn": 1e6, "million": 1e6, "b": 1e9, "bn": 1e9, "billion": 1e9}
SCALES |= {"t": 1e12, "tn": 1e12, "trillion": 1e12}
CODES = "USD|EUR|GBP|JPY|TWD|CAD|CHF|CNY|INR|HKD|AUD|KRW|SEK"
UNITS = {
    "%": r"%|percent(?:age points?)?|per cent|pct",
    "celsius": r"°\s?C|℃|(?:degrees )?[Cc]elsius|(?:degrees |(?<=\d))C",
    "fahrenheit": r"°\s?F|℉|(?:degrees )?[Ff]ahrenheit|(?:degrees |(?<=\d))F",
    "degrees": r"°|degrees?",
    "GBp": r"(?<=\d)p|pence|GBp|GBX",
    "TWD": r"NT\$|(?:New )?Taiwan dollars",
    "USD": r"US\$|dollars?",
    "$": r"(?:CA?|A|HK)?\$",
    "EUR": r"€|euros?",
    "GBP": r"£|pounds?",
    "JPY": r"¥|yen",
    "INR": r"₹|rupees?",
    "cents": r"cents?",
    "count": r"shares|points|pts",
}
FIGURE = re.compile(
    rf"(?<![\w.,/:])(?P<sign>(?<![%°])[-−+])?(?P<before>(?:US|NT|CA?|A|HK)?\$|[€£¥₹]|(?:{CODES}) ?)?"
    r"(?P<inner>[-−])?(?P<digits>\d{1,3}(?:,\d{3}){1,8}(?:\.\d{1,20})?|\d{1,24}(?:\.\d{1,20})?)"
    r"(?P<scale>[kKMBT]n?\b|(?:m|b|mn|bn|tn)\b|[ -](?i:thousand|million|billion|trillion|bn|[MBT])\b(?!-))?"
    rf"(?:[ \u00a0\u202f]?(?P<after>{'|'.join(UNITS.values())}|{CODES})(?![A-Za-z]))?(?![\w:/]|[.,]\d)"
)
_UNIT_NAMES = [(name, re.compile(pattern.replace(r"(?<=\d)", ""))) for name, pattern in UNITS.items()]
NOT_PROSE = re.compile(
    r"https?://\S+|\b\d{4}-\d\d-\d\d\b|\b(?:Items?|Exhibit|EX|Python|version|GPT)[ -]\d[\d.]*", re.I
)
HEDGE = re.compile(
    r"(?:about|around|roughly|approx\w*|nearly|almost|over|under|above|below|than|near|some|~|≈)\W*$", re.I
)
LEVEL = re.compile(
    r"\b(?:(?:closed?|opened|trad\w+|ended|finished|now|is|was) at"
    r"|(?:price|volume|high|low) (?:is|was|of))\W*$",
    re.I,
)
_LINK = r"(?:\s+(?:by|of|about|roughly|nearly|just|almost|around|another|some))*[\s*(]*$"
FALL = re.compile(
    rf"(?:\b(?:down|fell|fall\w*|drop\w*|lost|los[es]\w*|declin\w+|slip\w+|slid|minus|shed|decreas\w+)|▼){_LINK}",
    re.I,
)
RISE = re.compile(
    rf"(?:\b(?:up|rose|ris\w+|gain\w*|grew|grow\w*|climb\w+|jump\w+|increas\w+|added|positive)|▲){_LINK}",
    re.I,
)
TRAILING = re.compile(
    r"[\s*]*(?:(lower|below|decline|drop|loss|decrease|fall)|(higher|above|gain|rise|increase))\b", re.I
)
LOSS = re.compile(r"\b(?:loss|lost|los[ei]|negative|deficit|burn|outflow|in the red)|\($", re.I)
# In "between $358 and $403 billion" the scale is written once.
SHARED_SCALE = re.compile(r"\s?(?:and|to|[-–])\s?\D?[\d.]+ ?(?P<scale>[mb]illion|trillion|[MBT]\b)")
CONTEXT = 40


class Figure(NamedTuple):
    value: float  # without its sign
    step: float  # what its last digit is worth
    unit: str | None
    direction: int  # -1, 1, or 0 where the words give none
    hedged: bool
    near_loss: bool  # words such as "net loss" stand close by
    plain: bool  # a bare whole number, such as a year or a count, which is not checked
    end: int


class Support(Protocol):
    def supports(self, figure: Figure) -> bool: ...


def figures_in(text: str, start: int = 0) -> Iterator[Figure]:
    text = NOT_PROSE.sub(lambda found: "_" * len(found[0]), text)
    for found in FIGURE.finditer(text, start):
        digits, before = found["digits"], text[max(0, found.start() - CONTEXT) : found.start()]
        shared = None if found["scale"] or found["after"] else SHARED_SCALE.match(text, found.end())
        scaled = shared if shared and not 1900 <= float(digits.replace(",", "")) <= 2100 else found
        scale = SCALES.get((scaled["scale"] or "").strip(" -").lower(), 1)
        unit = _unit(found["after"] or found["before"])
        value, step = float(digits.replace(",", "")) * scale, scale / 10 ** len(digits.partition(".")[2])
        if unit == "cents":
            value, step, unit = value / 100, step / 100, "$"
        is_level = bool(LEVEL.search(before)) and value > 12 and not 1900 <= value <= 2100
        plain = digits.isdigit() and not (found["scale"] or unit or is_level)
        if found[0] != "401k":
            direction = _direction(found, before, text)
            near_loss = bool(LOSS.search(before) or LOSS.search(text, found.end(), found.end() + CONTEXT))
            yield Figure(
                value, step, unit, direction, bool(HEDGE.search(before)), near_loss, plain, found.end()
            )


def _unit(written: str | None) -> str | None:
    written = (written or "").strip()
    return next((name for name, pattern in _UNIT_NAMES if pattern.fullmatch(written)), written or None)


def _direction(found: re.Match[str], before: str, text: str) -> int:
    if sign := found["sign"] or found["inner"]:
        return 1 if sign == "+" else -1
    if FALL.search(before):
        return -1
    if RISE.search(before):
        return 1
    after = TRAILING.match(text, found.end())
    return (-1 if after[1] else 1) if after else 0


def mark(text: str, evidence: Support, start: int = 0, fences: int = 0) -> str:
    """`text` from `start` on, with a mark after each unsupported figure. `fences` came before `start`."""
    pieces, seen = [], start
    for figure in figures_in(text, start):
        fences, seen = fences + text.count("```", seen, figure.end), figure.end
        is_code = fences % 2 and not figure.unit
        if not (figure.plain or is_code or evidence.supports(figure) or text.startswith(MARK, figure.end)):
            pieces += [text[start : figure.end], MARK]
            start = figure.end
    return "".join([*pieces, text[start:]])


class Marker:
    """Marks a stream. A figure is held back until the next words are known, so none is shown unmarked."""

    # The last word, which may be unfinished, and any number within the three words before it.
    _UNSETTLED = re.compile(
        r"(?<!\S)(?:(?:[A-Z]{3} )?(?:[^\s\d]*\d\S*[^\S\n]+(?:[^\s\d]+[^\S\n]+){0,2})+)?\S*\Z"
    )
    _LONGEST_HOLD = 200

    def __init__(self, evidence: Support, show: Callable[[str], None]) -> None:
        self._evidence = evidence
        self._show = show
        self._before = self._held = self._marked = ""
        self._fences = 0

    def write(self, delta: str) -> None:
        self._held += delta
        unsettled = self._UNSETTLED.search(self._held, max(0, len(self._held) - self._LONGEST_HOLD))
        if unsettled and unsettled.start():
            self._release(unsettled.start())
            self._show(self._marked)

    def clear(self) -> None:
        shown, self._before, self._held, self._marked = self._marked, "", "", ""
        self._fences = 0
        if shown:
            self._show("")

    def finish(self) -> str:
        self._release(len(self._held))
        return self._marked

    def _release(self, length: int) -> None:
        ready, self._held = self._held[:length], self._held[length:]
        text = self._before + ready
        self._marked += (
            mark(text, self._evidence, len(self._before), self._fences) if re.search(r"\d", ready) else ready
        )
        self._before, self._fences = text[-CONTEXT:], self._fences + ready.count("```")

"""The numbers that an answer may state: those in tool results and in people's own words."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import msgspec

from adapters.messages import Link
from bot.engine.figures import Figure, figures_in
from bot.llm.messages import Call, Exchange
from bot.store.history import Remembered

NOT_FIGURES = re.compile(r"sources|url|latitude|longitude|cik|expression|tag|symbol|.*date|.*time|start|end")
NOT_MONEY = re.compile(
    r"volume|shares.*|employees|transactions|filings.*|kmh|mph|mm|inches|price_to_earnings"
)
SIGNED = re.compile(r"change|return|growth|year_on_year|from_|celsius|fahrenheit")
DOLLARS = {"USD", "CAD", "AUD", "HKD", "TWD", "SGD", "NZD"}
TEMPERATURES = {"celsius", "fahrenheit"}
HEDGE_TOLERANCE = 0.03


class Fact(NamedTuple):
    value: float
    unit: str | None = None  # None: not known, so it fits any
    signed: bool = False  # its sign is a direction


class Evidence:
    def __init__(self, current: Exchange, history: Sequence[Remembered]) -> None:
        self._current = current
        # After a failed lookup, an old figure or the asker's own guess would pass for the missing one.
        self._failed = bool(current.steps) and any(call.failed for call in current.steps[-1].calls)
        self._history = [] if self._failed else history[::-1]
        self._earlier: list[list[Fact]] = []
        self.earlier_sources: list[Link] = []  # of the earlier turns that supported a figure

    def supports(self, figure: Figure) -> bool:
        return any(_fits(figure, fact) for fact in self._facts) or self._was_known(figure)

    def _was_known(self, figure: Figure) -> bool:
        for age, kept in enumerate(self._history):
            if age == len(self._earlier):
                self._earlier.append([*_in_text(kept.exchange.question), *_in_calls(kept.exchange.calls)])
            if any(_fits(figure, fact) for fact in self._earlier[age]):
                self.earlier_sources += kept.sources
                return True
        return False

    @cached_property
    def _facts(self) -> list[Fact]:
        sums = [call for call in self._current.calls if call.name == "calculate"]
        facts = list(_in_calls([call for call in self._current.calls if call not in sums]))
        facts += [] if self._failed else _in_text(self._current.question)
        for call in sums:
            # A sum is only as good as what went into it. Whole numbers and short decimals are constants.
            operands = (
                f
                for f in figures_in(re.sub(r"[-+*/^()]", " ", call.arguments))
                if f.value > 10 and f.step < 1
            )
            if all(any(_fits(f, fact) for fact in facts) or self._was_known(f) for f in operands):
                facts += _in_calls([call])
        return facts


def _in_calls(calls: Sequence[Call]) -> Iterator[Fact]:
    for call in calls:
        if not call.failed:
            try:
                yield from _in_data(msgspec.json.decode(call.result), "", None)
            except msgspec.DecodeError:  # it was cut
                yield from _in_text(call.result.replace(":", " "))


def _in_data(data: Any, key: str, currency: str | None) -> Iterator[Fact]:
    if isinstance(data, dict):
        currency = str(data.get("currency") or data.get("unit") or currency or "").partition("/")[0] or None
        for name, value in data.items():
            if not NOT_FIGURES.fullmatch(name):
                yield from _in_data(value, key if key.startswith("shares_") else name, currency)
    elif isinstance(data, list):
        for item in data:
            yield from _in_data(item, key, currency)
    elif isinstance(data, str):
        yield from _in_text(data, in_table=key == "quote")
    elif isinstance(data, int | float) and not isinstance(data, bool):
        unit, signed = _unit_of(key, currency), bool(SIGNED.search(key))
        yield Fact(data, unit, signed)
        if unit == "GBp":
            yield Fact(data / 100, "GBP", signed)
        elif key in ("result", "value") and not unit:
            yield Fact(data * 100, "%")  # a ratio that was worked out


def _unit_of(key: str, currency: str | None) -> str | None:
    if "percent" in key:
        return "%"
    if key in TEMPERATURES:
        return key
    if NOT_MONEY.fullmatch(key) or currency in ("points", "shares"):
        return "count"
    return key[-3:].upper() if key.endswith(("_usd", "_gbp")) else currency


def _in_text(text: str, in_table: bool = False) -> Iterator[Fact]:
    # A filing's tables leave the scale to their heading.
    scales = [
        size
        for word, size in (("thousands", 1e3), ("millions", 1e6), ("billions", 1e9))
        if in_table and word in text.lower()
    ]
    for figure in figures_in(text):
        if not (figure.plain and 1900 <= figure.value <= 2100 and in_table):
            for scale in (1, *scales):
                yield Fact(figure.value * scale, figure.unit)


def _fits(figure: Figure, fact: Fact) -> bool:
    gap = abs(abs(fact.value) - figure.value)
    if gap > figure.step * 0.5001:
        if not figure.hedged:
            return False
        # "About $380B" rounds to its last digit that is not zero, and "over $383B" drops the rest.
        digits = str(round(figure.value / figure.step))
        step = figure.step * 10 ** (len(digits) - len(digits.rstrip("0")))
        if gap >= step or gap > abs(fact.value) * HEDGE_TOLERANCE:
            return False
    if fact.signed and fact.value * figure.direction < 0:
        return False
    # A change may be named without its sign; a frost or a loss may not.
    is_level = fact.unit in TEMPERATURES or not fact.signed
    if is_level and fact.value <= -figure.step / 2 and figure.direction >= 0 and not figure.near_loss:
        return False
    return _same_unit(figure.unit, fact.unit)


def _same_unit(written: str | None, known: str | None) -> bool:
    if not written or not known or written == known:
        return True
    pair = {written, known}
    return bool(("$" in pair and pair & DOLLARS) or ("degrees" in pair and pair & TEMPERATURES))

"""The text of /weather as arguments for get_weather."""

import re
from typing import Any

from tools.days import split_day, tidy
from tools.weather.periods import NOW, SPAN, THROUGH

MAX_CHARS = 300
_UNITS = re.compile(
    r"(?:^|(?<!\bd)(?:,? |,))(?:in )?(?:degrees |° ?)?"
    r"(?:(?P<celsius>c|cel[sc]ius|centigrade|metric)|f|fah?renheit|imperial(?<=in imperial))$",
    re.IGNORECASE,
)
_SPAN = rf"(?:(?:for|over|during|in|on|at) )?(?:the )?(?P<when>{SPAN}|{NOW})"
_SPAN_LAST = re.compile(rf"(?:^|(?:,? |,)){_SPAN}$", re.IGNORECASE)
_SPAN_FIRST = re.compile(rf"{_SPAN} (?:in|for|at) (?P<place>.+)", re.IGNORECASE)


def place_when_units(text: str) -> dict[str, Any]:
    if len(text) > MAX_CHARS:
        return {"place": text}  # refused as too long when it is looked up
    text, units = _split_units(tidy(text))
    text, when = _split_when(text)
    if not units:
        text, units = _split_units(text)
    place = re.sub(r"^(?:in|for|at) ", "", text, flags=re.IGNORECASE)
    return {name: value for name, value in (("place", place), ("when", when), ("units", units)) if value}


def _split_units(text: str) -> tuple[str, str | None]:
    if found := _UNITS.search(text):
        return text[: found.start()], "celsius" if found["celsius"] else "fahrenheit"
    return text, None


def _split_when(text: str) -> tuple[str, str | None]:
    place, day = split_day(text.replace("..", " to "))
    if day and (joined := re.fullmatch(rf"(.+)(?:{THROUGH})", place + " ", re.IGNORECASE)):
        before, start = split_day(joined[1])
        if start:
            return re.sub(r"(?:^| )(?:from|between)$", "", before, flags=re.IGNORECASE), f"{start} to {day}"
    if day:
        return re.sub(r" forecast$", "", place, flags=re.IGNORECASE), day
    if found := _SPAN_LAST.search(text):
        return re.sub(r" forecast$", "", text[: found.start()], flags=re.IGNORECASE), found["when"]
    if found := _SPAN_FIRST.fullmatch(text):
        return found["place"], found["when"]
    return text, None

"""A command's text as a tool's arguments. The company comes first, and can be several words."""

import re

from tools.errors import BadArgument
from tools.sec.forms import known_form, split_year
from tools.sec.metrics import known_metric
from tools.sec.periods import known_period, parse_period

MAX_WORDS = 60
LONGEST_METRIC, LONGEST_PERIOD, LONGEST_FORM = 6, 9, 6
# These end names as often as they start periods: "Prudential Financial", "Service Now".
_NAME_ENDS = {"now", "trend", "time", "history", "q", "financial", "full"}


def _words(text: str, example: str) -> list[str]:
    words = text.strip(" ?!").replace(",", " ").split()
    if not words or len(words) > MAX_WORDS:
        raise BadArgument(f"Start with a company and keep it under {MAX_WORDS} words, as in {example}.")
    return words


def _is_period(words: list[str]) -> bool:
    text = " ".join(words)
    bare_number = text.isdigit() and len(text) == 2
    return (
        len(words) <= LONGEST_PERIOD
        and not bare_number
        and text.lower() not in _NAME_ENDS
        and bool(known_period(text))
    )


def company_metric_period(text: str) -> dict[str, str]:
    """Split "bank of america net income q3 25". The period can also precede the metric.

    Telling "AAPL ebitda" from "CVS health" takes the ticker file, so that is left to the tool.
    """
    words = _words(text, "AAPL revenue FY2024")
    # The earliest and longest metric after which only a period is left.
    spans = [
        (start, end)
        for start in range(1, len(words))
        for end in range(min(len(words), start + LONGEST_METRIC), start, -1)
        if known_metric(" ".join(words[start:end]))
    ]
    for start, end in spans:
        if end == len(words) or known_period(" ".join(words[end:])):
            company, before = _split_period(words[:start])
            after = words[end:]
            if before and after and not known_period(" ".join(before + after)):
                company, before = words[:start], []
            return _named(company=company, metric=words[start:end], period=before + after)
    if spans and any(char.isdigit() for char in "".join(words[spans[0][1] :])):
        parse_period(" ".join(words[spans[0][1] :]))
    company, period = _split_period(words)
    return _named(company=company, period=period)


def _split_period(words: list[str]) -> tuple[list[str], list[str]]:
    cuts = (cut for cut in range(1, len(words)) if words[cut].lower() not in _NAME_ENDS)
    cut = next((cut for cut in cuts if _is_period(words[cut:])), len(words))
    return words[:cut], words[cut:]


def company_form_question(text: str) -> dict[str, str]:
    """Split "TSLA 8-K" or "apple 10-K 2023 tariffs". Words after the form are a question about its text."""
    words = _words(text, "TSLA 8-K")
    is_ticker = re.fullmatch(r"\$\S+|[A-Z]{1,5}([.-][A-Z])?", words[0])
    asks = is_ticker and len(words) > 1 and words[1].islower()
    for start in range(1, len(words)):
        for end in range(min(len(words), start + LONGEST_FORM), start, -1):
            form = split_year(" ".join(words[start:end]))[0]
            if not known_form(form):
                continue
            if asks and start > 2:
                return _named(company=words[:1], form=words[start:end], question=words[1:start] + words[end:])
            return _named(company=words[:start], form=words[start:end], question=words[end:])
    if len(words) > 1 and not split_year(words[-1])[0]:
        return _named(company=words[:-1], form=words[-1:])
    return _named(company=words[:1], question=words[1:]) if asks else _named(company=words)


def _named(**arguments: list[str]) -> dict[str, str]:
    return {name: " ".join(words) for name, words in arguments.items() if words}

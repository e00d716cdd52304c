"""Rewrites the many ways of asking into the few that the guesses know."""

import re

_MONEY = {"euro": "EUR", "dollar": "USD", "pound": "GBP", "sterling": "GBP", "yen": "JPY", "yuan": "CNY"}
_MONEY |= {"franc": "CHF", "rupee": "INR"}
_CURRENCY = rf"({'|'.join(_MONEY)}|{'|'.join(_MONEY.values())})s?"
_ASKER = r"(?:you|u|someone|somebody|anyone|anybody)"
_OCCASION = r"(?:meeting|call|newsletter|minutes|club|group|report|notes|slides?|deck|spreadsheet|sheet|vote)"

PADDING = "|".join(
    (
        rf"(?:(?:can|could|would|will|does|did) )?{_ASKER} (?:(?:please|pls|kindly|happen to) )?"
        r"(?:know|have|got|remember|find|fetch|grab|confirm|post|share|(?:pull|look|bring) up|let \w+ know)",
        rf"(?:can|could|would) {_ASKER}",
        r"(?:can|could|may) (?:i|we) (?:please )?(?:get|have|see)",
        r"(?:i|we)(?:'d| would)? (?:just )?(?:want|need|like|love) to (?:know|see|check)",
        r"(?:i|we) (?:just )?(?:need|want)(?! an? (?:umbrella|coat|jacket))",
        r"(?:i'm |i am |i was )?(?:just )?(?:curious|wondering)",
        r"(?:pull|look|bring) up|remind (?:me|us)|any idea|gimme|lemme see|let me (?:see|know)|do we know",
        r"quick (?:question|one|q|check)|real quick|by the way|out of (?:curiosity|interest)|thank you",
        r"good (?:morning|afternoon|evening)|when you (?:get|have) a (?:sec|second|minute|moment|chance)",
        rf"(?:for|before|ahead of) (?:the|our|my|tonight's|today's) (?:club )?{_OCCASION}",
        r"at the moment|these days|so far|side by side|in total|off the top of your head",
        r"(?:according to|per|from|in|on) (?:the sec|(?:its|their|the) (?:latest |last )?balance sheet)",
        r"last(?= (?:close|closed|price|trade|traded|dividend|paid|reported|filed?)\b)",
    )
)
_REWRITES = (
    (rf"\b(?:{PADDING})\b(?!-)[,:]? ?", ""),
    (r"\b(?:going|selling|trading) for\b|\bchanging hands\b|\b52[ -]week (?:high|low|range)\b", "price"),
    (
        r"\b(?:finish(?:ed)?|settled?|end(?:ed)?(?= (?:up|at|on|the day|yesterday|last)))(?: the day)?\b",
        "close",
    ),
    (r"\b(?:a|one|\d+) shares?(?: of)? (.*?)\b(?:cost|set me back)(?: (?:me|us))?\b", r"\1shares price"),
    (
        r"\b(?:(?:5|50|200)(?:[ -]?days?|d)?(?: and | vs | ?/ ?)?)+ ?(?:moving )?(?:averages?|avg|[sd]?ma)\b",
        "trend",
    ),
    (r"\b(?:above|below|over|under) (?:its|the|their) (?:trend|(?:5|50|200)[ -]?day)\b", "trend"),
    (
        r"\b(?:did|done|doing|performed) (?:better|best|worse|worst)\b|\b(?:fared?|outperformed)\b",
        "performance",
    ),
    (r"\bsince (?:the )?(?:start|beginning) of (?:the|this) year\b", "ytd"),
    (r"\b(?:earn(?:ed)?|ma[kd]e) per share\b", "eps"),
    (r"\b(spen[dt]) on (?=r&d|research|buyback|capex|capital)", r"\1 "),
    (r"^(how much (?:money )?(?:did|does|has) .+?) (?:earn(?:ed)?|ma[kd]e)(?! in [a-z]{5}\b)", r"\1 profit"),
    (r"^(how much (?:money )?(?:did|does|has) .+?) (?:bring|take) in\b(?! revenue| sales)", r"\1 revenue"),
    (r"^how (?:does|did|do) (.+) compare$|^(?:ok(?:ay)?,? )?now do (.+)", r"and \1\2"),
    (r"^(?:what(?:'?s| is) )?that (in [a-z]+)$", r"and \1"),
    (r"(?:%|\bpercent(?:age)?) (?:change|move|gain)\b", "performance"),
    (r"\b(?:at )?(?:the )?(?:end|close) of (\d{4})\b|\bat year[ -]end (\d{4})\b", r"on \1\2-12-31"),
    (r"\bannual report\b", "10-K"),
    (r"\bquarterly report\b", "10-Q"),
)
_COMPILED = [(re.compile(pattern, re.IGNORECASE), plain) for pattern, plain in _REWRITES]
_PAIR = re.compile(
    rf"\b{_CURRENCY}(?: (?:to|vs\.?|versus|against|in) (?:the )?|[ /-]){_CURRENCY}(?: exchange)?(?: rate)?\b",
    re.IGNORECASE,
)


def plainly(sentence: str) -> str:
    for pattern, plain in _COMPILED:
        sentence = pattern.sub(plain, sentence)
    return _PAIR.sub(_as_symbol, sentence).strip(" ,")


def _as_symbol(pair: re.Match[str]) -> str:
    base, quote = (_MONEY.get(name.lower(), name.upper()) for name in pair.groups())
    return f"{base}/{quote} price"

"""Which lookups a message obviously asks for.

A sentence is guessed if every word of it is understood, or of its gist. In doubt, the model decides.
"""

import re

import msgspec

from bot.engine.guesses.gist import NOW, PRESENT, gist
from bot.engine.guesses.guess import Guess
from bot.engine.guesses.market import market_guesses
from bot.engine.guesses.weather import weather_guesses
from bot.engine.guesses.wording import CASHTAG, OTHER_TIME, respelled, sentences
from bot.llm.messages import Call

__all__ = ["MAX_GUESSES", "Guess", "guess", "only_cashtags"]

MAX_GUESSES = 10
LONGEST_PLAIN_QUESTION = 300
MOST_SENTENCES = 4
CODE = re.compile(r"(?s)```.*?```|`[^`]*`")
CONTINUES = re.compile(
    r"(?:(?:ok(?:ay)?|so|no|thanks|cool),? )?(?:and )?"
    r"(?:and|(?:what|how) about|same (?:thing )?(?:for|in)|i meant?|(?=in \w+$)) ?\b",
    re.I,
)
GREETING = re.compile(
    r"(?:(?:hi|hey|hello|morning|afternoon|evening|all|team|folks|guys|everyone|there|also|ok(?:ay)?|so|sorry"
    r"|thanks|great|cool|nice|perfect|got it|one more|last one|hmm+)[ ,]*)+",
    re.I,
)
TIMES = {"day", "period", "when"}


def only_cashtags(text: str) -> list[str]:
    return [] if re.search(r"\w", CASHTAG.sub("", text)) else _cashtags(text)


def guess(text: str, last: Call | None, bold: bool = False) -> list[Guess]:
    """`last` is the previous turn's call. With no model to fall back on, `bold` tries unknown names too."""
    text = CODE.sub("", text).replace("’", "'")
    found = _understood(text, _as_guess(last), bold) if len(text) <= LONGEST_PLAIN_QUESTION else []
    named = {name.upper().lstrip("$") for one in found for name in one.subjects}
    tags = [tag for tag in _cashtags(text) if tag not in named]
    # Today's quote is no answer to a question about another time.
    if tags and not OTHER_TIME.search(text):
        found += [Guess("get_price", {"symbol": f"${tag}"}) for tag in tags[:MAX_GUESSES]]
    return found[:MAX_GUESSES]


def _understood(text: str, last: Guess | None, bold: bool) -> list[Guess]:
    found: list[Guess] = []
    parts, remarks, is_dated = sentences(respelled(text)), "", False
    for sentence in parts if len(parts) <= MOST_SENTENCES else ():
        if GREETING.fullmatch(sentence):
            continue
        # After a remark, "it" and "there" may no longer be the last subject.
        guesses = [] if remarks else _asked(sentence, last, bold)
        guesses = guesses or _asked(gist(sentence, remarks), None, False)
        if guesses:
            found += [one for one in guesses if one not in found]
            last = guesses[-1]
            is_dated = bool(NOW.search(sentence) or PRESENT.search(sentence) or last.arguments.keys() & TIMES)
        elif found and not is_dated and OTHER_TIME.search(sentence):
            return []  # "Apple's price? Back in 2019, I mean."
        else:
            remarks += f"{sentence} , "
    return found


def _asked(sentence: str, last: Guess | None, bold: bool) -> list[Guess]:
    lead = CONTINUES.match(sentence)
    asked = sentence[lead.end() :] if lead else sentence, last, bool(lead), bold
    return (weather_guesses(*asked) or market_guesses(*asked)) if sentence else []


def _as_guess(call: Call | None) -> Guess | None:
    if not call or call.failed:
        return None
    try:
        arguments = msgspec.json.decode(call.arguments, type=dict[str, str | list[str] | None])
    except msgspec.DecodeError:
        return None
    return Guess(call.name, {name: value for name, value in arguments.items() if value})


def _cashtags(text: str) -> list[str]:
    return list(dict.fromkeys(tag.upper() for tag in CASHTAG.findall(text))) if "$" in text else []

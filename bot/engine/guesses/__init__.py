"""Which lookups a message obviously asks for.

A sentence is guessed only if every word of it is understood. Where there is doubt, the model decides.
"""

import re

import msgspec

from bot.engine.guesses.guess import Guess
from bot.engine.guesses.market import market_guesses, subjects_in
from bot.engine.guesses.weather import trip_in, weather_guesses
from bot.engine.guesses.wording import CASHTAG, CLAUSE_END, OTHER_TIME, respelled, sentences
from bot.llm.messages import Call
from tools.days import tidy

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
ASIDE = re.compile(r"\b(?:i|im|we|my|our|me|us|someone|somebody|\w+ing)\b", re.I)
# These change what the question after them means.
QUALIFIES = re.compile(
    r"(?:for|in|on|at|as|back|after|before|during|if|when|once|without|excluding|assuming|adjust\w+)\b", re.I
)
PRESENT = re.compile(r"\b(?:now|today|current(?:ly)?|latest|rn|(?:what|how|where)(?:'?s| is| are))\b", re.I)
AND = re.compile(r",? (?:and|plus|&|\+) |, ", re.I)
TIMES, WEATHER = {"day", "period", "when"}, "get_weather"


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
    parts, remarks = sentences(respelled(text)), ""
    for sentence in parts if len(parts) <= MOST_SENTENCES else ():
        remark, guesses = _question_in(sentence, remarks, last, bold)
        if found and not guesses and OTHER_TIME.search(sentence) and not _says_when(parts[0], found):
            return []  # "Apple's price? Back in 2019, I mean."
        found += [one for one in guesses if one not in found]
        last, remarks = (guesses[-1], "") if guesses else (last, remark)
    return found


def _question_in(sentence: str, earlier: str, last: Guess | None, bold: bool) -> tuple[str, list[Guess]]:
    """The remark that leads up to the question, as in "We own Costco, what's it at?", and its lookups."""
    for start in (0, *(found.end() for found in CLAUSE_END.finditer(sentence))):
        lead, question = tidy(sentence[:start].rstrip(" :-–—")), sentence[start:]
        if QUALIFIES.match(lead):
            break
        remark = lead if ASIDE.search(lead) else earlier if not lead else ""
        if lead and not (remark or sentence[start - 2] == ":" or GREETING.fullmatch(lead)):
            continue
        if guesses := _after_remark(remark or lead, question, last, bold):
            return "", guesses
    for found in AND.finditer(sentence):  # two questions in one
        halves = [_asked(half, last, bold) for half in (sentence[: found.start()], sentence[found.end() :])]
        if all(halves) and not earlier and (halves[0][0].tool == WEATHER) != (halves[1][0].tool == WEATHER):
            return "", halves[0] + halves[1]
    return earlier if GREETING.fullmatch(sentence) else sentence, []


def _after_remark(remark: str, question: str, last: Guess | None, bold: bool) -> list[Guess]:
    """A remark can name the subject, so that "it" is no longer the last one, and it can name the time."""
    if not remark or GREETING.fullmatch(remark):
        return _asked(question, last, bold)
    if (trip := trip_in(remark)) and (guesses := weather_guesses(question, trip, True, bold)):
        return [Guess(one.tool, trip.arguments | one.arguments) for one in guesses]
    named = subjects_in(remark)
    guesses = _asked(question, Guess("get_price", {"symbols": named}) if named else None, bold)
    if any(one.tool == WEATHER and "place" not in one.arguments for one in guesses):
        return []
    return [] if OTHER_TIME.search(remark) and not _says_when(question, guesses) else guesses


def _asked(sentence: str, last: Guess | None, bold: bool) -> list[Guess]:
    lead = CONTINUES.match(sentence)
    asked = sentence[lead.end() :] if lead else sentence, last, bool(lead), bold
    return weather_guesses(*asked) or market_guesses(*asked)


def _says_when(question: str, guesses: list[Guess]) -> bool:
    return bool(PRESENT.search(question)) or all(one.arguments.keys() & TIMES for one in guesses)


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

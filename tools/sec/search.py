"""Ranking a filing's passages against a question, with SQLite's full-text search."""

import math
import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import closing
from itertools import pairwise

from tools.sec.documents import Passage
from tools.sec.glossary import ALIKE

MAX_TERMS = 30
STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a about all an and any anything are as at be been big by can company could describe did do does
        doing during fast few filing for from get give going had has have how i if in is it its large last
        latest list many me mention mentioned mentions most much of on or please recent regarding report s
        said say says should show so talk tell than that the their them there they this to up us was we were
        what whats when where which who why will with would you
        came come comes happen happened make makes now put still take takes took""",
    )
)
SUMMARY_WORDS = re.compile(
    r"summar\w*|overview|highlights?|tl|dr|tldr|recap|key|main|points?|takeaways?|gist|happened|announced?"
)
SYNONYM_WEIGHT, PHRASE_WEIGHT, CUE_WEIGHT, FILLER_WEIGHT = 0.9, 0.4, 1.5, 0.5
BOILERPLATE = re.compile(
    r"[Ff]orward-[Ll]ooking|read in conjunction|check mark|Pursuant to |/[sS]/|Exhibit (Index|Number)"
)
TABLE_FIGURE = re.compile(r"(?<=\|) [$(]*\d[\d,.]*")
SUMMARY_HEADING, SUMMARY_WEIGHT = re.compile(r"highlights|summary$|executive overview", re.I), 1.2
# What a kind of question leads us to expect in its answer.
CUES = (
    (
        r"\bhow (much|many|big|large|fast|did|is|are)\b|\bwhat( was|.s| is| were) ",
        r"\$ ?\d|\d ?%|\d,\d{3}|\d [mb]illion",
    ),
    (r"\bhow (did|is|are|was|has) .* (do|doing|done|perform)", r"increased|decreased|grew|(up|down) \d"),
    (r"\bwhy\b", r"due (primarily )?to|driven|because|result of"),
    (r"\bhow many\b", r"(?<![$\d,.])\d+(,\d{3}|(\.\d)? [mb]illion) [a-z]"),
    (r"\bhow (much|big|large)\b|\b(revenue|sales) (from|of|in)\b", r"\$ ?\d|\d ?%|\| \(?\d"),
    (r"\bwhere\b", r"located|based in"),
    (r"\bwho\b", r"such as|includ|Inc\b|LLP|Officer"),
    (r"\b(say|said)\b", r",” said"),
)


def is_filler(passage: Passage) -> bool:
    return len(passage.text) < 70 or bool(BOILERPLATE.search(f"{passage.heading} {passage.text}"))


def terms(question: str) -> list[str]:
    """The question's telling words and phrases, in letters and digits, which can't act as query syntax."""
    words, found = re.findall(r"[^\W_]+", question.lower()), []
    while words:
        length = next((n for n in (3, 2) if " ".join(words[:n]) in ALIKE), 1)
        found.append(" ".join(words[:length]))
        del words[:length]
    return [term for term in dict.fromkeys(found) if term not in STOP_WORDS][:MAX_TERMS]


def _words_of(passage: Passage) -> str:
    """A table's figures would make it seem long, and so a weak match."""
    return TABLE_FIGURE.sub("", passage.text) if passage.is_table else passage.text


class _Index:
    def __init__(self, database: sqlite3.Connection, passages: Sequence[Passage]) -> None:
        self._database, self._size = database, len(passages)
        database.execute(
            "CREATE VIRTUAL TABLE passages USING fts5(item, heading, text, tokenize=porter, content='')"
        )
        database.executemany(
            "INSERT INTO passages (rowid, item, heading, text) VALUES (?, ?, ?, ?)",
            ((position, each.item, each.heading, _words_of(each)) for position, each in enumerate(passages)),
        )

    def _odds(self, matches: int) -> float:
        return (self._size - matches + 0.5) / (matches + 0.5)

    def _strengths(self, phrase: str) -> dict[int, float]:
        """Each match's BM25 score, with the phrase's own rarity divided out."""
        query = "SELECT rowid, -bm25(passages, 0.5, 2, 1) FROM passages WHERE passages MATCH ?"
        rows = self._database.execute(query, (f'"{phrase}"',)).fetchall()
        rarity = max(math.log(self._odds(len(rows))), 1e-6)
        return {position: score / rarity for position, score in rows}

    def scores(self, term: str, synonyms: Sequence[str] = ()) -> dict[int, float]:
        """A term and its synonyms count as one word, so that a rare synonym can't outweigh the question."""
        best = self._strengths(term)
        for synonym in synonyms:
            for position, strength in self._strengths(synonym).items():
                best[position] = max(best.get(position, 0), SYNONYM_WEIGHT * strength)
        rarity = math.log(1 + self._odds(len(best)))
        return {position: strength * rarity for position, strength in best.items()}


def _synonyms(term: str) -> Sequence[str]:
    forms = (term, f"{term}s", *(term.removesuffix(ending) for ending in ("s", "es", "ing", "ed", "d")))
    return next((ALIKE[form] for form in forms if form in ALIKE), ())


def rank(passages: Sequence[Passage], words: Sequence[str], question: str) -> list[int]:
    """The positions of the passages that match, best first."""
    scores: dict[int, float] = defaultdict(float)
    matched: Counter[int] = Counter()
    with closing(sqlite3.connect(":memory:")) as database:
        index = _Index(database, passages)
        for word in words:
            for position, score in index.scores(word, _synonyms(word)).items():
                scores[position] += score
                matched[position] += 1
        for pair in pairwise(words):
            for position, score in index.scores(" ".join(pair)).items():
                scores[position] += PHRASE_WEIGHT * score
    cues = [re.compile(answer) for asked, answer in CUES if re.search(asked, question, re.I)]

    def merit(position: int) -> float:
        passage = passages[position]
        weight = CUE_WEIGHT ** sum(bool(cue.search(passage.text)) for cue in cues)
        weight *= SUMMARY_WEIGHT if SUMMARY_HEADING.search(passage.heading) else 1
        weight *= FILLER_WEIGHT if is_filler(passage) else 1
        return scores[position] * math.sqrt(matched[position]) * weight

    return sorted(scores, key=merit, reverse=True)

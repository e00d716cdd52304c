"""Ranking a filing's passages against a question, with SQLite's full-text search."""

import re
import sqlite3
from collections.abc import Collection, Sequence
from contextlib import closing

from tools.sec.documents import Passage

MAX_TERMS = 30
STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a about all an and any anything are as at be been big by can company could did do does during
        filing for from get give had has have how i if in is it its last latest list many me mention
        mentioned mentions most much of on or please recent regarding report s said say says should show
        so talk tell than that the their them there they this to up us was we were what whats when where
        which who why will with would you""",
    )
)
SUMMARY_WORDS = re.compile(
    r"summar\w*|overview|highlights?|tl|dr|tldr|recap|key|main|points?|takeaways?|gist|happened|announced?"
)


def terms(question: str, ignore: Collection[str] = ()) -> list[str]:
    """The question's telling words. Only letters and digits are kept, so none can act as query syntax."""
    words = re.findall(r"[^\W_]+", question.lower())
    return [word for word in dict.fromkeys(words) if word not in STOP_WORDS and word not in ignore][
        :MAX_TERMS
    ]


def rank(passages: Sequence[Passage], words: Sequence[str], limit: int) -> list[int]:
    """The positions of the best passages, best first."""
    with closing(sqlite3.connect(":memory:")) as index:
        index.execute(
            "CREATE VIRTUAL TABLE passages USING fts5(item, heading, text, tokenize=porter, content='')"
        )
        index.executemany(
            "INSERT INTO passages (rowid, item, heading, text) VALUES (?, ?, ?, ?)",
            ((position, each.item, each.heading, each.text) for position, each in enumerate(passages)),
        )
        query = " OR ".join(f'"{word}"' for word in words)
        best = "SELECT rowid FROM passages WHERE passages MATCH ? ORDER BY bm25(passages, 1, 2, 1) LIMIT ?"
        return [position for (position,) in index.execute(best, (query, limit))]

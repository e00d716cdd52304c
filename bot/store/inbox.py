"""The inbox row is the truth about a message. It is waiting for as long as it holds `incoming`."""

import time
from typing import NamedTuple

import msgspec
from sqlalchemy import Connection

from adapters.messages import Answer, Incoming
from adapters.ports import Superseded
from bot.store.database import lock, sql
from bot.store.keys import lane_of, owner, to_json, token_of

ASKED = "asked"  # the slot, among the posts, of the person's own message
# `attempt` must only rise, since it fences. A clean stop adds PARDON - 1, so the remainder counts the others.
PARDON = 1_000


class Entry(NamedTuple):
    id: int
    lane: str
    ordered: bool  # it waits for everything before it in its lane
    platform: str


class Claim(NamedTuple):
    id: int
    attempt: int
    incoming: Incoming
    answer: Answer | None
    posted: dict[str, str]
    received_at: float
    refused: bool

    @property
    def tries(self) -> int:
        """This attempt, and those before it that crashed."""
        return self.attempt % PARDON


def add(
    connection: Connection,
    incoming: Incoming,
    ordered: bool,
    answer: Answer | None = None,
    refused: bool = False,
) -> Entry | None:
    """None for a copy of a stored message. With an `answer`, all that is left to do is to post it."""
    lane = lane_of(incoming)
    if ordered:
        lock(connection, lane)  # so that two gateways give a lane's rows and jobs the same order
    row_id = sql(
        connection,
        """INSERT INTO inbox (platform, workspace, user_id, created_at, token, lane, ordered, refused,
                              incoming, answer)
        VALUES (:platform, :workspace, :user_id, :created_at, :token, :lane, :ordered, :refused,
                :incoming, :answer)
        ON CONFLICT (token) DO NOTHING RETURNING id""",
        **owner(incoming),
        token=token_of(incoming),
        lane=lane,
        ordered=ordered,
        refused=refused,
        incoming=to_json(incoming),
        answer=answer and to_json(answer),
    ).scalar()
    return None if row_id is None else Entry(row_id, lane, ordered, incoming.platform)


class Load(NamedTuple):
    in_lane: int
    in_all: int
    last_minute: int  # this person's messages of the same sort
    first_of_minute: float | None


def load(connection: Connection, incoming: Incoming, ordered: bool) -> Load:
    row = sql(
        connection,
        """SELECT (SELECT count(*) FROM inbox WHERE incoming IS NOT NULL AND lane = :lane),
                  (SELECT count(*) FROM inbox WHERE incoming IS NOT NULL), count(*), min(created_at)
        FROM inbox WHERE user_id = :user AND created_at > :since AND platform = :platform
                     AND ordered = :ordered AND NOT refused""",
        lane=lane_of(incoming),
        user=incoming.user,
        platform=incoming.platform,
        ordered=ordered,
        since=time.time() - 60,
    ).one()
    return Load(*row)


def backlog(connection: Connection) -> tuple[int, float]:
    """How many chat messages wait, and for how many seconds the oldest has."""
    count, oldest = sql(
        connection,
        "SELECT count(*), min(created_at) FROM inbox WHERE incoming IS NOT NULL AND platform <> 'terminal'",
    ).one()
    return count, time.time() - oldest if oldest else 0.0


def waiting(connection: Connection, platforms: list[str]) -> list[Entry]:
    rows = sql(connection, "SELECT id, lane, ordered, platform FROM inbox WHERE incoming IS NOT NULL")
    return sorted(
        Entry(row.id, row.lane, bool(row.ordered), row.platform) for row in rows if row.platform in platforms
    )


def tries(connection: Connection, row_id: int) -> int | None:
    """Attempts so far, without those that were stopped cleanly. None if the message is closed."""
    waiting = "SELECT attempt % :pardon FROM inbox WHERE id = :id AND incoming IS NOT NULL"
    return sql(connection, waiting, id=row_id, pardon=PARDON).scalar()


def claim(connection: Connection, row_id: int, below_attempt: int | None = None) -> Claim | None:
    """Start the next attempt, which fences out any earlier one.

    None if the message is answered, or it is not its turn yet, or it has had `below_attempt` attempts.
    """
    row = sql(
        connection,
        """UPDATE inbox SET attempt = attempt + 1
        WHERE id = :id AND incoming IS NOT NULL AND (attempt % :pardon < :below OR answer IS NOT NULL)
          AND NOT (ordered AND EXISTS (
            SELECT 1 FROM inbox AS earlier
            WHERE earlier.incoming IS NOT NULL AND earlier.lane = inbox.lane AND earlier.id < inbox.id
              AND NOT earlier.refused))
        RETURNING attempt, incoming, answer, token, created_at, refused""",
        id=row_id,
        pardon=PARDON,
        below=below_attempt or PARDON,
    ).first()
    if not row:
        return None
    posted = {}
    if row.attempt > 1:
        posts = sql(connection, "SELECT slot, message_id FROM posts WHERE token = :token", token=row.token)
        posted = {post.slot: post.message_id for post in posts if post.slot != ASKED}
    incoming = msgspec.json.decode(row.incoming, type=Incoming)
    answer = msgspec.json.decode(row.answer, type=Answer) if row.answer else None
    return Claim(row_id, row.attempt, incoming, answer, posted, row.created_at, bool(row.refused))


def confirm(connection: Connection, claim: Claim) -> None:
    current = "SELECT 1 FROM inbox WHERE id = :id AND attempt = :attempt AND incoming IS NOT NULL"
    if not sql(connection, current, id=claim.id, attempt=claim.attempt).scalar():
        raise Superseded


def save_post(connection: Connection, token: str, slot: str, message_id: str) -> None:
    sql(
        connection,
        """INSERT INTO posts (token, slot, message_id)
        SELECT token, :slot, :message_id FROM inbox WHERE token = :token
        ON CONFLICT (token, slot) DO UPDATE SET message_id = excluded.message_id""",
        token=token,
        slot=slot,
        message_id=message_id,
    )


def save_answer(connection: Connection, claim: Claim, answer: Answer) -> bool:
    """False if this attempt has saved it already."""
    saved = sql(
        connection,
        """UPDATE inbox SET answer = :answer
        WHERE id = :id AND attempt = :attempt AND incoming IS NOT NULL AND answer IS NULL""",
        id=claim.id,
        attempt=claim.attempt,
        answer=to_json(answer),
    ).rowcount
    if not saved:
        confirm(connection, claim)
    return bool(saved)


def pardon(connection: Connection, claim: Claim) -> None:
    """This attempt was cut off by a clean stop, so it does not count as a crash."""
    lift = "UPDATE inbox SET attempt = attempt + :step WHERE id = :id AND attempt = :attempt"
    sql(connection, lift, id=claim.id, attempt=claim.attempt, step=PARDON - 1)


def close(connection: Connection, row_id: int, attempt: int | None = None) -> bool:
    """Erase the text and the reply tokens; what is left drops late copies. False if `attempt` is over."""
    erase = """UPDATE inbox SET incoming = NULL, answer = NULL
        WHERE id = :id AND attempt = coalesce(:attempt, attempt)"""
    return bool(sql(connection, erase, id=row_id, attempt=attempt).rowcount)

"""Turns by conversation. A thread starts from the exchange that it hangs from."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any

import msgspec
from sqlalchemy import Connection, Row

from adapters.messages import Incoming, Link
from bot.llm.messages import Exchange
from bot.store.database import sql
from bot.store.inbox import ASKED, save_post
from bot.store.keys import channel_of, conversation_of, lane_of, owner, to_json, token_of

WINDOW = 20


class Remembered(msgspec.Struct, frozen=True):
    exchange: Exchange
    sources: tuple[Link, ...]


def add(
    connection: Connection, incoming: Incoming, exchange: Exchange | None, sources: Sequence[Link] = ()
) -> None:
    """No exchange marks a reset: nothing before it is read again."""
    sql(
        connection,
        """INSERT INTO turns (platform, workspace, user_id, created_at, token, conversation,
                              exchange, sources)
        VALUES (:platform, :workspace, :user_id, :created_at, :token, :conversation, :exchange, :sources)""",
        **owner(incoming),
        token=token_of(incoming),
        conversation=conversation_of(incoming),
        exchange=exchange and to_json(exchange),
        sources=to_json(sources),
    )
    if incoming.message_id and not incoming.thread:
        save_post(connection, token_of(incoming), ASKED, incoming.message_id)


def recent(connection: Connection, incoming: Incoming) -> list[Remembered]:
    """Oldest first."""
    rows = list(
        sql(
            connection,
            """SELECT exchange, sources FROM turns WHERE conversation = :conversation
            ORDER BY id DESC LIMIT :window""",
            conversation=conversation_of(incoming),
            window=WINDOW,
        )
    )
    if incoming.thread and len(rows) < WINDOW:
        rows += _root(connection, incoming)
    return [_remembered(row) for row in takewhile(lambda row: row.exchange, rows)][::-1]


def by_token(connection: Connection, incoming: Incoming, token: str) -> Remembered | None:
    """One turn, if it was said in the asker's channel."""
    row = sql(
        connection, "SELECT exchange, sources, conversation FROM turns WHERE token = :token", token=token
    ).first()
    here = row and row.exchange and f"{row.conversation}:".startswith(f"{channel_of(incoming)}:")
    return _remembered(row) if row and here else None


def expects(connection: Connection, incoming: Incoming) -> bool:
    """Whether an unaddressed message is for us: the thread is ours, or this person has asked in it."""
    asked_here = sql(
        connection,
        """SELECT 1 FROM turns WHERE conversation = :conversation AND user_id = :user
        UNION ALL
        SELECT 1 FROM inbox WHERE incoming IS NOT NULL AND lane = :lane AND user_id = :user LIMIT 1""",
        conversation=conversation_of(incoming),
        lane=lane_of(incoming),
        user=incoming.user,
    )
    return bool(asked_here.scalar() or _root(connection, incoming))


def _root(connection: Connection, incoming: Incoming) -> list[Row[*tuple[Any, ...]]]:
    rows = sql(
        connection,
        """SELECT exchange, sources, conversation FROM posts JOIN turns ON turns.token = posts.token
        WHERE message_id = :root""",
        root=incoming.thread,
    )
    return [row for row in rows if row.conversation == channel_of(incoming)][:1]


def _remembered(row: Row[*tuple[Any, ...]]) -> Remembered:
    exchange = msgspec.json.decode(row.exchange, type=Exchange)
    return Remembered(exchange, msgspec.json.decode(row.sources, type=tuple[Link, ...]))

"""Alerts and briefs. Each has a rule, which never changes, and a state, which changes by compare-and-set."""

from typing import Literal, NamedTuple

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection

from adapters.messages import Incoming
from bot.store.database import lock, sql
from bot.store.keys import channel_of, conversation_of, owner, to_json, token_of

Kind = Literal["price", "filing", "brief"]
LIVE = "status IN ('active', 'paused')"  # a removed one holds the token of the message that removed it
COLUMNS = "id, kind, subject, rule, state, version, user_id, status"


class Watch(NamedTuple):
    id: int
    kind: Kind
    subject: str  # what is polled for it: a symbol, a CIK, or for a brief a name of its own
    rule: str
    state: str
    version: int
    user: str
    status: str


def place_of(incoming: Incoming) -> str:
    """A Discord thread is a channel of its own: it can be private, or deleted alone."""
    return conversation_of(incoming) if incoming.platform == "discord" else channel_of(incoming)


def hold_feeds(connection: Connection) -> None:
    """Taken first by whatever changes both watches and feeds, so that no two can deadlock."""
    lock(connection, "feeds")


def add(
    connection: Connection, incoming: Incoming, kind: Kind, subject: str, rule: object, state: object
) -> Watch:
    origin = replace(incoming, kind="scheduled", text="", message_id=None, private=False, route={})
    row = sql(
        connection,
        f"""INSERT INTO watches (platform, workspace, user_id, created_at, place, kind, subject, rule, state,
                                 origin, status, version)
        VALUES (:platform, :workspace, :user_id, :created_at, :place, :kind, :subject, :rule, :state,
                :origin, 'active', 0) RETURNING {COLUMNS}""",
        **owner(incoming),
        place=place_of(incoming),
        kind=kind,
        subject=subject,
        rule=to_json(rule),
        state=to_json(state),
        origin=to_json(origin),
    ).one()
    return Watch(*row)


def in_place(connection: Connection, incoming: Incoming) -> list[Watch]:
    here = f"SELECT {COLUMNS} FROM watches WHERE place = :place AND {LIVE} ORDER BY id"
    return [Watch(*row) for row in sql(connection, here, place=place_of(incoming))]


def kinds_of_person(connection: Connection, incoming: Incoming) -> list[Kind]:
    theirs = f"SELECT kind FROM watches WHERE user_id = :user AND platform = :platform AND {LIVE}"
    return list(sql(connection, theirs, user=incoming.user, platform=incoming.platform).scalars())


def remove(connection: Connection, incoming: Incoming, watch: Watch) -> None:
    gone = "UPDATE watches SET status = :token, origin = '' WHERE id = :id"
    sql(connection, gone, token=token_of(incoming), id=watch.id)


def removed_by(connection: Connection, incoming: Incoming) -> list[Watch]:
    """What an earlier attempt at this message removed."""
    gone = f"SELECT {COLUMNS} FROM watches WHERE place = :place AND status = :token"
    return [Watch(*row) for row in sql(connection, gone, place=place_of(incoming), token=token_of(incoming))]


def advance(connection: Connection, watch: Watch, state: object) -> Incoming | None:
    """Store the next state, and say who owns it and where. None if it has changed or gone meanwhile."""
    origin = sql(
        connection,
        """UPDATE watches SET state = :state, version = version + 1
        WHERE id = :id AND version = :version AND status = 'active' RETURNING origin""",
        id=watch.id,
        version=watch.version,
        state=to_json(state),
    ).scalar()
    return _origin(origin)


def origin_of(connection: Connection, watch: Watch) -> Incoming | None:
    return _origin(sql(connection, "SELECT origin FROM watches WHERE id = :id", id=watch.id).scalar())


def _origin(stored: str | None) -> Incoming | None:
    return msgspec.json.decode(stored, type=Incoming) if stored else None


def pause(connection: Connection, watch: Watch) -> None:
    sql(connection, "UPDATE watches SET status = 'paused' WHERE id = :id", id=watch.id)


def pause_place(connection: Connection, incoming: Incoming) -> None:
    """The bot can't post where this message was bound, so nothing is watched for that place."""
    hold_feeds(connection)
    stop = "UPDATE watches SET status = 'paused' WHERE place = :place AND status = 'active'"
    sql(connection, stop, place=place_of(incoming))


def resume_place(connection: Connection, incoming: Incoming) -> list[Watch]:
    rows = sql(
        connection,
        f"""UPDATE watches SET status = 'active' WHERE place = :place AND status = 'paused'
        RETURNING {COLUMNS}""",
        place=place_of(incoming),
    )
    return [Watch(*row) for row in rows]

"""What `/bellwether set` keeps, for a person or for a channel."""

from sqlalchemy import Connection

from adapters.messages import Incoming
from bot.store.database import sql
from bot.store.keys import channel_of, owner, person_of


def load(connection: Connection, incoming: Incoming) -> dict[str, str]:
    rows = sql(
        connection,
        "SELECT name, value FROM preferences WHERE scope IN (:person, :channel)",
        person=person_of(incoming),
        channel=channel_of(incoming),
    )
    return {row.name: row.value for row in rows}


def save(connection: Connection, incoming: Incoming, name: str, value: str | None, for_channel: bool) -> None:
    scope = channel_of(incoming) if for_channel else person_of(incoming)
    sql(connection, "DELETE FROM preferences WHERE scope = :scope AND name = :name", scope=scope, name=name)
    if value is not None:
        sql(
            connection,
            """INSERT INTO preferences (platform, workspace, user_id, created_at, scope, name, value)
            VALUES (:platform, :workspace, :user_id, :created_at, :scope, :name, :value)
            ON CONFLICT (scope, name) DO UPDATE SET value = excluded.value""",
            # A channel's settings stay when the admin who made them is forgotten.
            **owner(incoming) | ({"user_id": ""} if for_channel else {}),
            scope=scope,
            name=name,
            value=value,
        )

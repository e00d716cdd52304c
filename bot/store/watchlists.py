"""Each channel's or DM's list of symbols."""

from collections.abc import Sequence

from sqlalchemy import Connection

from adapters.messages import Incoming
from bot.store.database import lock, sql
from bot.store.keys import channel_of, owner


def symbols(connection: Connection, incoming: Incoming) -> list[str]:
    listed = "SELECT symbol FROM watchlists WHERE place = :place ORDER BY symbol"
    return list(sql(connection, listed, place=channel_of(incoming)).scalars())


def add(connection: Connection, incoming: Incoming, wanted: Sequence[str], limit: int) -> bool:
    """False, and nothing is added, if the list would pass the limit."""
    lock(connection, f"watchlist:{channel_of(incoming)}")
    if len({*symbols(connection, incoming), *wanted}) > limit:
        return False
    for symbol in wanted:
        sql(
            connection,
            """INSERT INTO watchlists (platform, workspace, user_id, created_at, place, symbol)
            VALUES (:platform, :workspace, :user_id, :created_at, :place, :symbol) ON CONFLICT DO NOTHING""",
            **owner(incoming),
            place=channel_of(incoming),
            symbol=symbol,
        )
    return True


def remove(connection: Connection, incoming: Incoming, unwanted: Sequence[str]) -> None:
    for symbol in unwanted:
        gone = "DELETE FROM watchlists WHERE place = :place AND symbol = :symbol"
        sql(connection, gone, place=channel_of(incoming), symbol=symbol)

"""Deleting: by age, by person and by workspace."""

import time
from datetime import UTC, datetime

from sqlalchemy import Connection

from adapters.messages import Incoming
from bot.store.database import Database, sql
from bot.store.watches import LIVE

DAY = 86_400
SLACK_RETRY_DAYS = 2  # an inbox row must outlive every redelivery of its message
BATCH = 1_000
# Each has the columns platform, workspace and user_id.
PERSONAL_TABLES = ("turns", "preferences", "approvals", "watches", "watchlists")


def forget_person(connection: Connection, incoming: Incoming) -> None:
    who = {"platform": incoming.platform, "user": incoming.user}
    theirs = "platform = :platform AND user_id = :user"
    for table in PERSONAL_TABLES:
        sql(connection, f"DELETE FROM {table} WHERE {theirs}", **who)
    # Today's counts stay, or forgetting would lift the caps.
    sql(connection, f"DELETE FROM usage WHERE {theirs} AND day < :today", **who, today=_day(time.time()))
    anonymise = f"UPDATE inbox SET user_id = '' WHERE {theirs} AND created_at < :before"
    sql(connection, anonymise, **who, before=time.time() - 60)


def forget_workspace(connection: Connection, platform: str, workspace: str) -> None:
    for table in (*PERSONAL_TABLES, "usage", "inbox"):
        theirs = f"DELETE FROM {table} WHERE platform = :platform AND workspace = :workspace"
        sql(connection, theirs, platform=platform, workspace=workspace)


async def expire(database: Database, days: int) -> None:
    """In small batches, so that turns are not held up."""
    await database.persist(_expire_bookkeeping, days)
    if days:
        for table, kept in (("turns", days), ("inbox", max(days, SLACK_RETRY_DAYS))):
            while await database.persist(_expire_batch, table, time.time() - kept * DAY):
                pass


def _expire_bookkeeping(connection: Connection, days: int) -> None:
    for table, column in (("permits", "taken_at"), ("approvals", "created_at")):
        sql(connection, f"DELETE FROM {table} WHERE {column} < :before", before=time.time() - DAY)
    sql(connection, f"DELETE FROM watches WHERE NOT {LIVE}")
    if days:
        sql(connection, "DELETE FROM usage WHERE day < :first", first=_day(time.time() - days * DAY))


def _expire_batch(connection: Connection, table: str, before: float) -> int:
    # Ids rise with time, so the oldest rows are found without an index on the time.
    oldest = f"SELECT id FROM {table} ORDER BY id LIMIT {BATCH}"
    return sql(
        connection, f"DELETE FROM {table} WHERE id IN ({oldest}) AND created_at < :before", before=before
    ).rowcount


def _day(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).date().isoformat()

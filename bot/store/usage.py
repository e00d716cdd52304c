"""Model tokens by UTC day. A call is charged an estimate first, so caps hold for simultaneous turns."""

from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import Connection

from adapters.messages import Incoming
from bot.llm.messages import Usage
from bot.store.database import lock, sql

SCOPES = {
    "user": "user_id = :user_id",
    "channel": "workspace = :workspace AND channel = :channel",
    "workspace": "workspace = :workspace",
}


class Account(NamedTuple):
    day: str
    platform: str
    workspace: str
    channel: str
    user_id: str
    model: str


class Spent(NamedTuple):
    model: str
    usage: Usage
    schemas: int


def account(incoming: Incoming, model: str = "") -> Account:
    today = datetime.now(UTC).date().isoformat()
    return Account(today, incoming.platform, incoming.workspace, incoming.channel, incoming.user, model)


def spent(connection: Connection, account: Account, scope: str) -> list[Spent]:
    rows = sql(
        connection,
        f"""SELECT model, sum(input), sum(cached), sum(output), sum(schemas) FROM usage
        WHERE day = :day AND platform = :platform AND {SCOPES[scope]} GROUP BY model""",
        **account._asdict(),
    )
    return [Spent(model, Usage(*map(int, counts)), int(schemas)) for model, *counts, schemas in rows]


def reserve(connection: Connection, account: Account, caps: dict[str, int], estimate: int) -> str | None:
    """Charge the estimate, or name the scope whose cap is reached."""
    if any(caps.values()):
        lock(connection, f"usage:{account.platform}:{account.workspace}")
        lock(connection, f"usage:{account.platform}:@{account.user_id}")
    for scope, cap in caps.items():
        if (
            cap
            and sum(row.usage.input + row.usage.output for row in spent(connection, account, scope)) >= cap
        ):
            return scope
    charge(connection, account, Usage(input=estimate))
    return None


def charge(connection: Connection, account: Account, usage: Usage, schemas: int = 0) -> None:
    sql(
        connection,
        """INSERT INTO usage (day, platform, workspace, channel, user_id, model,
                              input, cached, output, schemas)
        VALUES (:day, :platform, :workspace, :channel, :user_id, :model, :input, :cached, :output, :schemas)
        ON CONFLICT (day, platform, workspace, channel, user_id, model) DO UPDATE SET
            input = usage.input + excluded.input, cached = usage.cached + excluded.cached,
            output = usage.output + excluded.output, schemas = usage.schemas + excluded.schemas""",
        **account._asdict(),
        input=usage.input,
        cached=usage.cached,
        output=usage.output,
        schemas=schemas,
    )

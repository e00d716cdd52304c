"""Calls that wait for a person's yes or no."""

import msgspec
from sqlalchemy import Connection

from adapters.messages import Incoming
from bot.llm.messages import Call
from bot.store.database import sql
from bot.store.keys import owner, to_json


class Approval(msgspec.Struct):
    token: str
    asker: Incoming
    calls: list[Call]
    previews: list[str]
    expires_at: float


def add(connection: Connection, approval: Approval) -> None:
    sql(
        connection,
        """INSERT INTO approvals (platform, workspace, user_id, created_at, token, request)
        VALUES (:platform, :workspace, :user_id, :created_at, :token, :request)""",
        **owner(approval.asker),
        token=approval.token,
        request=to_json(approval),
    )


def find(connection: Connection, token: str) -> tuple[Approval, str | None] | None:
    """The approval, and the token of the click that answered it."""
    row = sql(
        connection, "SELECT request, answered_by FROM approvals WHERE token = :token", token=token
    ).first()
    return (msgspec.json.decode(row.request, type=Approval), row.answered_by) if row else None


def answer(connection: Connection, token: str, click: str) -> bool:
    """True exactly once, for whoever may then run the calls."""
    first = "UPDATE approvals SET answered_by = :click WHERE token = :token AND answered_by IS NULL"
    return bool(sql(connection, first, token=token, click=click).rowcount)


def save_progress(connection: Connection, approval: Approval) -> None:
    progress = "UPDATE approvals SET request = :request WHERE token = :token"
    sql(connection, progress, token=approval.token, request=to_json(approval))

"""The inbox, history, preferences, usage, approvals and provider permits. Times are Unix seconds."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def text(*names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, sa.Text, nullable=False) for name in names]


def count(*names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, sa.BigInteger, nullable=False, server_default="0") for name in names]


def serial() -> sa.Column[Any]:
    return sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True)


def owned() -> list[sa.Column[Any]]:
    return [*text("platform", "workspace", "user_id"), sa.Column("created_at", sa.Double, nullable=False)]


def upgrade() -> None:
    waiting = sa.text("incoming IS NOT NULL")
    op.create_table(
        "inbox",
        serial(),
        *owned(),
        *text("token", "lane"),
        *count("attempt"),
        sa.Column("ordered", sa.Boolean, nullable=False),
        sa.Column("refused", sa.Boolean, nullable=False),
        sa.Column("incoming", sa.Text),  # erased once answered
        sa.Column("answer", sa.Text),
        sa.UniqueConstraint("token"),
        sqlite_autoincrement=True,
    )
    op.create_index("inbox_waiting", "inbox", ["lane", "id"], sqlite_where=waiting, postgresql_where=waiting)
    op.create_index("inbox_user", "inbox", ["user_id", "created_at"])

    op.create_table(
        "posts",
        *text("token", "slot", "message_id"),
        sa.ForeignKeyConstraint(["token"], ["inbox.token"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("token", "slot"),
    )
    op.create_index("posts_message", "posts", ["message_id"])

    op.create_table(
        "turns",
        serial(),
        *owned(),
        *text("token", "conversation", "sources"),
        sa.Column("exchange", sa.Text),  # null marks a reset
        sa.UniqueConstraint("token"),
    )
    op.create_index("turns_conversation", "turns", ["conversation", "id"])
    op.create_index("turns_user", "turns", ["user_id"])

    op.create_table(
        "preferences", *owned(), *text("scope", "name", "value"), sa.PrimaryKeyConstraint("scope", "name")
    )

    op.create_table(
        "usage",
        *text("day", "platform", "workspace", "channel", "user_id", "model"),
        *count("input", "cached", "output", "schemas"),
        sa.PrimaryKeyConstraint("day", "platform", "workspace", "channel", "user_id", "model"),
    )
    op.create_index("usage_user", "usage", ["user_id", "day"])

    op.create_table(
        "approvals",
        *owned(),
        *text("token", "request"),
        sa.Column("answered_by", sa.Text),  # the token of the click that won
        sa.PrimaryKeyConstraint("token"),
    )

    op.create_table("permits", *text("provider"), sa.Column("taken_at", sa.Double, nullable=False))
    op.create_index("permits_provider", "permits", ["provider", "taken_at"])
    op.create_table(
        "pauses",
        *text("provider"),
        sa.Column("until", sa.Double, nullable=False),
        sa.PrimaryKeyConstraint("provider"),
    )

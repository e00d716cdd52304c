"""The tables of slack-sdk's OAuth stores, written out so that this revision never changes with the SDK."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def optional(*names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, sa.Text) for name in names]


def bot() -> list[sa.Column[Any]]:
    return [
        sa.Column("id", sa.Integer, primary_key=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("client_id", "app_id")),
        *optional("enterprise_id", "enterprise_name", "team_id", "team_name"),
        *optional("bot_token", "bot_id", "bot_user_id", "bot_scopes", "bot_refresh_token"),
        sa.Column("bot_token_expires_at", sa.DateTime),
        sa.Column("is_enterprise_install", sa.Boolean, nullable=False),
        sa.Column("installed_at", sa.DateTime, nullable=False),
    ]


def upgrade() -> None:
    op.create_table("slack_bots", *bot())
    op.create_table(
        "slack_installations",
        *bot(),
        sa.Column("user_id", sa.Text, nullable=False),
        *optional("enterprise_url", "token_type", "user_token", "user_scopes", "user_refresh_token"),
        sa.Column("user_token_expires_at", sa.DateTime),
        *optional(*(f"incoming_webhook_{x}" for x in ("url", "channel", "channel_id", "configuration_url"))),
    )
    for table in ("slack_bots", "slack_installations"):
        op.create_index(f"{table}_team", table, ["team_id", "client_id"])
    op.create_table(
        "slack_oauth_states",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("expire_at", sa.DateTime, nullable=False),
    )

"""Alerts, briefs and watchlists, and the feeds that are polled for them."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    owned = ("platform", "workspace", "user_id", "place")
    op.create_table(
        "watches",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        *(
            sa.Column(name, sa.Text, nullable=False)
            for name in (*owned, "kind", "subject", "rule", "state", "origin", "status")
        ),
        sa.Column("version", sa.BigInteger, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
        sqlite_autoincrement=True,  # an old Remove button must never name a new alert
    )
    op.create_index("watches_subject", "watches", ["subject"])
    op.create_index("watches_place", "watches", ["place"])
    op.create_index("watches_user", "watches", ["user_id"])

    op.create_table(
        "watchlists",
        *(sa.Column(name, sa.Text, nullable=False) for name in (*owned, "symbol")),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.PrimaryKeyConstraint("place", "symbol"),
    )

    op.create_table(
        "feeds",
        *(sa.Column(name, sa.Text, nullable=False) for name in ("kind", "subject", "platform")),
        sa.Column("due_at", sa.Double, nullable=False),
        sa.Column("lease", sa.Text),
        sa.Column("memo", sa.Text),
        sa.PrimaryKeyConstraint("subject", "kind", "platform"),
    )

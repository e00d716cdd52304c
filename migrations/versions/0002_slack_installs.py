"""The tables of slack-sdk's OAuth stores."""

import sqlalchemy as sa
from alembic import op
from slack_sdk.oauth.installation_store.sqlalchemy import SQLAlchemyInstallationStore as Installs
from slack_sdk.oauth.state_store.sqlalchemy import SQLAlchemyOAuthStateStore as States

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    tables = sa.MetaData()
    Installs.build_bots_table(tables, "slack_bots")
    Installs.build_installations_table(tables, "slack_installations")
    States.build_oauth_states_table(tables, "slack_oauth_states")
    tables.create_all(op.get_bind())

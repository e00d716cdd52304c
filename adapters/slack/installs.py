"""OAuth installs, in slack-sdk's own tables. Imported only if used, since it loads SQLAlchemy's ORM."""

from datetime import UTC, datetime
from typing import Any

from slack_sdk.oauth.installation_store.sqlalchemy import AsyncSQLAlchemyInstallationStore
from slack_sdk.oauth.state_store.sqlalchemy import AsyncSQLAlchemyOAuthStateStore
from sqlalchemy import URL, Row
from sqlalchemy.ext.asyncio import create_async_engine

STATE_SECONDS = 600


class Installs:
    def __init__(self, client_id: str, url: URL) -> None:
        # slack-sdk's stores want an async engine of their own.
        if url.get_backend_name() == "sqlite":
            url = url.set(drivername="sqlite+aiosqlite")
        self.engine = create_async_engine(url, pool_pre_ping=True, hide_parameters=True)
        self.store = AsyncSQLAlchemyInstallationStore(client_id, self.engine)
        self.states = AsyncSQLAlchemyOAuthStateStore(STATE_SECONDS, self.engine)

    async def newest_bot(self, team: str) -> Row[Any] | None:
        # The store's own lookup also wants the enterprise id, which a scheduled post does not have.
        bots = self.store.bots
        query = bots.select().where(bots.c.client_id == self.store.client_id, bots.c.team_id == team)
        async with self.engine.connect() as connection:
            return (await connection.execute(query.order_by(bots.c.id.desc()).limit(1))).first()

    async def delete(self, team: str) -> None:
        while bot := await self.newest_bot(team):
            await self.store.async_delete_installation(enterprise_id=bot.enterprise_id, team_id=team)
            await self.store.async_delete_bot(enterprise_id=bot.enterprise_id, team_id=team)

    async def drop_expired_states(self) -> None:
        """The SDK keeps the state of every install that was begun and never finished."""
        table, now = self.states.oauth_states, datetime.now(UTC).replace(tzinfo=None)
        async with self.engine.begin() as connection:
            await connection.execute(table.delete().where(table.c.expire_at < now))

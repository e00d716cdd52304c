"""The web client for each workspace: from the one bot token, or from its OAuth install."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, NamedTuple

import aiohttp
from cachetools import TTLCache
from slack_sdk.oauth.installation_store.sqlalchemy import AsyncSQLAlchemyInstallationStore
from slack_sdk.oauth.state_store.sqlalchemy import AsyncSQLAlchemyOAuthStateStore
from slack_sdk.web.async_client import AsyncWebClient
from sqlalchemy import Row
from sqlalchemy.ext.asyncio import AsyncEngine

from adapters.ports import PlatformSetupError
from adapters.slack.api import call, web_client


@dataclass(frozen=True)
class SlackConfig:
    bot_token: str = field(default="", repr=False)
    app_token: str = field(default="", repr=False)
    signing_secret: str = field(default="", repr=False)
    client_id: str = ""
    client_secret: str = field(default="", repr=False)
    api_url: str = "https://slack.com/api/"
    command_prefix: str = ""
    ping_seconds: float = 8  # a socket is dead once a ping goes unanswered for half of this


class _Install(NamedTuple):
    client: AsyncWebClient
    bot_user: str


class Workspaces:
    def __init__(
        self, config: SlackConfig, session: aiohttp.ClientSession, engine: AsyncEngine | None = None
    ) -> None:
        self.config = config
        self.session = session
        self.installs: AsyncSQLAlchemyInstallationStore | None = None
        self.states: AsyncSQLAlchemyOAuthStateStore | None = None
        if config.client_id and config.client_secret and engine:
            self.installs = AsyncSQLAlchemyInstallationStore(config.client_id, engine)
            self.states = AsyncSQLAlchemyOAuthStateStore(600, engine)
        elif not config.bot_token:
            raise PlatformSetupError(
                "Set SLACK_BOT_TOKEN, or both SLACK_CLIENT_ID and SLACK_CLIENT_SECRET for OAuth installs."
            )
        self._own = self.client_with(config.bot_token) if config.bot_token else None
        self._own_user = ""
        # Short-lived, since another process may handle the uninstall.
        self._known: TTLCache[str, _Install] = TTLCache(2000, ttl=60)

    def client_with(self, token: str | None) -> AsyncWebClient:
        return web_client(self.session, self.config.api_url, token)

    async def client(self, team: str) -> AsyncWebClient | None:
        """None if the app is not installed there."""
        install = await self._install(team)
        return install.client if install else self._own

    async def bot_user(self, team: str) -> str | None:
        install = await self._install(team)
        return install.bot_user if install else await self.sign_in()

    async def sign_in(self) -> str | None:
        """The user id behind the configured bot token, if there is one."""
        if self._own and not self._own_user:
            self._own_user = (await call(self._own, "auth.test"))["user_id"]
        return self._own_user or None

    def refresh(self, team: str) -> None:
        self._known.pop(team, None)

    async def uninstall(self, team: str) -> None:
        while self.installs and (bot := await self._newest_bot(team)):
            await self.installs.async_delete_installation(enterprise_id=bot.enterprise_id, team_id=team)
            await self.installs.async_delete_bot(enterprise_id=bot.enterprise_id, team_id=team)
        self.refresh(team)

    async def drop_expired_states(self) -> None:
        """The SDK keeps the state of every install that was begun and never finished."""
        assert self.states
        table, now = self.states.oauth_states, datetime.now(UTC).replace(tzinfo=None)
        async with self.states.engine.begin() as connection:
            await connection.execute(table.delete().where(table.c.expire_at < now))

    async def _install(self, team: str) -> _Install | None:
        install = self._known.get(team)
        if not install and (bot := await self._newest_bot(team)):
            install = self._known[team] = _Install(self.client_with(bot.bot_token), bot.bot_user_id)
        return install

    async def _newest_bot(self, team: str) -> Row[Any] | None:
        # The store's own lookup also wants the enterprise id, which a scheduled post does not have.
        if not self.installs:
            return None
        bots = self.installs.bots
        query = bots.select().where(bots.c.client_id == self.config.client_id, bots.c.team_id == team)
        async with self.installs.engine.connect() as connection:
            return (await connection.execute(query.order_by(bots.c.id.desc()).limit(1))).first()

"""The web client for each workspace: from the one bot token, or from its OAuth install."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import aiohttp
from cachetools import TTLCache
from slack_sdk.web.async_client import AsyncWebClient

from adapters.ports import PlatformSetupError
from adapters.slack.api import call, web_client

if TYPE_CHECKING:
    from adapters.slack.installs import Installs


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
        self, config: SlackConfig, session: aiohttp.ClientSession, installs: "Installs | None" = None
    ) -> None:
        self.config = config
        self.session = session
        self.installs = installs
        if not installs and not config.bot_token:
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
        if self.installs:
            await self.installs.delete(team)
        self.refresh(team)

    async def _install(self, team: str) -> _Install | None:
        install = self._known.get(team)
        if not install and self.installs and (bot := await self.installs.newest_bot(team)):
            install = self._known[team] = _Install(self.client_with(bot.bot_token), bot.bot_user_id)
        return install

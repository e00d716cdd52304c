"""The discord.py client that the listener and the sender share."""

import asyncio
import logging
from collections.abc import Mapping
from dataclasses import dataclass, field
from io import BytesIO
from typing import Any, Self

import aiohttp
import discord
import msgspec
from cachetools import LRUCache
from discord.http import Route

from adapters.discord.invite import API_URL, WRONG_TOKEN
from adapters.discord.limits import Bucket, Pace
from adapters.ports import PlatformSetupError

Payload = dict[str, Any]
FAILURES = (discord.DiscordException, OSError)  # what a call raises when Discord refuses it or is away

EPHEMERAL = 1 << 6

_TIMEOUT = aiohttp.ClientTimeout(total=10)


@dataclass(frozen=True)
class DiscordConfig:
    token: str = field(repr=False)
    api_url: str | None = None
    gateway_url: str | None = None


class Connection:
    """Logs in at first use, so that an outage at Discord does not stop the process from starting."""

    def __init__(self, config: DiscordConfig) -> None:
        self.config = config
        self.deferring: dict[str, asyncio.Event] = {}  # interactions that this process is acknowledging
        self._login: asyncio.Task[None] | None = None
        self._buckets: LRUCache[str, Bucket] = LRUCache(1024)
        self._pace = Pace()
        # Below these levels discord.py logs message text, and addresses that hold interaction tokens.
        logging.getLogger("discord").setLevel(logging.WARNING)
        logging.getLogger("discord.http").setLevel(logging.ERROR)
        discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
        self.client = discord.Client(
            intents=discord.Intents(guilds=True, guild_messages=True, dm_messages=True),
            max_messages=None,
            max_ratelimit_timeout=30,
        )
        vars(self.client.http).update(_buckets=self._buckets, get_ratelimit=self._bucket)

    async def __aenter__(self) -> Self:
        Route.BASE = (self.config.api_url or API_URL).rstrip("/")
        await self.client.__aenter__()
        return self

    async def __aexit__(self, *error: object) -> None:
        if self._login:
            self._login.cancel()
            await asyncio.gather(self._login, return_exceptions=True)
        await self.client.close()

    @property
    def bot_id(self) -> str:
        return str(self.client.user.id) if self.client.user else ""

    async def log_in(self) -> None:
        """Callers share one attempt. After a failure the next tries again, unless the token is wrong."""
        self._login = self._login or asyncio.create_task(self._log_in())
        await asyncio.shield(self._login)

    async def _log_in(self) -> None:
        try:
            async with asyncio.timeout(_TIMEOUT.total):
                await self.client.login(self.config.token)
        except (discord.LoginFailure, ValueError):
            raise PlatformSetupError(WRONG_TOKEN) from None
        except Exception as error:
            await self.client.http.close()
            self.client.http.connector = discord.utils.MISSING
            self._login = None
            raise ConnectionError(f"Discord's login failed: {describe(error)}") from None

    async def call(
        self, route: Route, body: Any = None, files: Mapping[str, bytes] | None = None, **query: str
    ) -> Any:
        await self.log_in()
        if not route.webhook_token:
            await self._pace.wait(limited=not self.client.http._global_over.is_set())
        options: dict[str, Any] = {} if body is None else {"json": body}
        if files:
            uploads = [discord.File(BytesIO(data), name) for name, data in files.items()]
            form: list[Payload] = [{"name": "payload_json", "value": msgspec.json.encode(body).decode()}]
            form += [
                {
                    "name": f"files[{n}]",
                    "value": file.fp,
                    "filename": file.filename,
                    "content_type": "image/png",
                }
                for n, file in enumerate(uploads)
            ]
            options = {"files": uploads, "form": form}
        try:
            return await self.client.http.request(route, params=query, timeout=_TIMEOUT, **options)
        except aiohttp.ClientError as error:
            # Its text can hold the address, and so an interaction's token.
            raise ConnectionError(f"Discord did not answer: {describe(error)}") from None
        except asyncio.CancelledError:
            # Cancelled during a global limit, discord.py would hold back every later call for ever.
            self.client.http._global_over.set()
            raise

    async def respond(self, interaction: Mapping[str, str], kind: int, data: Payload) -> None:
        """Give an interaction its first response. `interaction` is the route of its Incoming."""
        path = "/interactions/{webhook_id}/{webhook_token}/callback"
        route = Route("POST", path, webhook_id=interaction["id"], webhook_token=interaction["token"])
        await self.call(route, {"type": kind, "data": data})

    async def defer(self, interaction: Mapping[str, str], private: bool) -> None:
        kind = discord.InteractionResponseType.deferred_channel_message.value
        await self.respond(interaction, kind, {"flags": EPHEMERAL} if private else {})

    def spare(self, route: Route) -> int:
        """How many calls the route has left, by Discord's last word on it."""
        name = self.client.http._bucket_hashes.get(route.key, route.key)
        return self._bucket(f"{name}:{route.major_parameters}").spare

    def _bucket(self, key: str) -> Bucket:
        return self._buckets.get(key) or self._buckets.setdefault(key, Bucket())


def describe(error: BaseException) -> str:
    """What is safe to log of an error."""
    if isinstance(error, discord.HTTPException):
        return f"HTTP {error.status}, code {error.code}"
    return type(error).__name__

"""The Web API as one reply uses it: in its channel, within its workspace's budget, while it is still ours."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from slack_sdk.web.async_client import AsyncWebClient

from adapters.messages import Incoming
from adapters.ports import Receipts, Undeliverable
from adapters.slack.api import BAD_TOKEN, Json, RateLimited, Refused, call
from adapters.slack.budget import Budget
from adapters.slack.workspaces import Workspaces

T = TypeVar("T")

CLOSED = {
    "access_denied",
    "app_access_restricted",
    "cannot_reply_to_message",
    "channel_not_found",
    "ekm_access_denied",
    "expired_url",
    "is_archived",
    "is_inactive",
    "messages_tab_disabled",
    "not_in_channel",
    "posting_to_channel_denied",
    "restricted_action",
    "restricted_action_non_threadable_channel",
    "restricted_action_read_only_channel",
    "restricted_action_thread_locked",
    "restricted_action_thread_only_channel",
    "thread_not_found",
    "user_not_in_channel",
}


class Channel:
    def __init__(
        self, workspaces: Workspaces, budget: Budget, incoming: Incoming, receipts: Receipts
    ) -> None:
        self.workspaces = workspaces
        self.budget = budget
        self.incoming = incoming
        self.receipts = receipts
        self.thread = incoming.thread or incoming.message_id

    async def client(self) -> AsyncWebClient:
        if client := await self.workspaces.client(self.incoming.workspace):
            return client
        raise Undeliverable("the app is not installed in that workspace")

    async def call(self, method: str, **arguments: Any) -> Json:
        if seconds := self.budget.pause_left(method):
            raise RateLimited(seconds)
        self.budget.spend(method)
        client = await self.client()
        await self.receipts.confirm()
        channel = {"channel_id" if method.startswith("assistant.") else "channel": self.incoming.channel}
        try:
            return await call(client, method, **channel, **arguments)
        except RateLimited as limit:
            self.budget.pause(method, limit.seconds)
            raise
        except Refused as error:
            if error.code in BAD_TOKEN:
                self.workspaces.refresh(self.incoming.workspace)
            raise


async def patiently(attempt: Callable[[], Awaitable[T]]) -> T:
    """Wait out every rate limit."""
    while True:
        try:
            return await attempt()
        except RateLimited as limit:
            await asyncio.sleep(max(limit.seconds, 0.05))

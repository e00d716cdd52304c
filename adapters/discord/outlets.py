"""The two ways to write a reply: in a channel, and through an interaction's token."""

import asyncio
from collections.abc import Mapping
from typing import Any

from discord import HTTPException
from discord.http import Route

from adapters.discord.connection import EPHEMERAL, Connection, Payload
from adapters.discord.render import NO_PINGS
from adapters.ports import Receipts

MESSAGE_GONE = 10008
ORIGINAL = "@original"
PLACEHOLDER: Payload = {"content": "…", "allowed_mentions": NO_PINGS}

_UNKNOWN_WEBHOOK, _UNKNOWN_INTERACTION, _TOO_MANY_FOLLOW_UPS = 10015, 10062, 40094
_NEEDS_HISTORY, _INVALID_BODY = 160002, 50035

Files = Mapping[str, bytes] | None


class TokenSpent(Exception):
    """The interaction takes no more messages."""


class Outlet:
    def __init__(self, connection: Connection, receipts: Receipts) -> None:
        self._connection = connection
        self._receipts = receipts

    def route(self, method: str, message_id: str | None = None) -> Route:
        raise NotImplementedError

    async def edit(self, message_id: str, body: Payload, files: Files = None) -> Payload:
        edited: Payload = await self._write(self.route("PATCH", message_id), body, files)
        return edited

    async def delete(self, message_id: str) -> None:
        try:
            await self._write(self.route("DELETE", message_id))
        except HTTPException as error:
            if error.status != 404:
                raise

    async def _write(
        self, route: Route, body: Payload | None = None, files: Files = None, **query: str
    ) -> Any:
        await self._receipts.confirm()
        return await self._connection.call(route, body, files, **query)


class Channel(Outlet):
    def __init__(
        self, connection: Connection, receipts: Receipts, channel: str, question: str | None
    ) -> None:
        super().__init__(connection, receipts)
        self.id = channel
        self.question = question

    def route(self, method: str, message_id: str | None = None) -> Route:
        path = "/channels/{channel_id}/messages" + ("/{message_id}" if message_id else "")
        return Route(method, path, channel_id=self.id, message_id=message_id)

    async def post(self, slot: int, body: Payload, replacing: str = "") -> Payload:
        """A repeated post returns the first one, as it was then."""
        nonce = f"{self._receipts.token}{slot}-{replacing[-5:]}"
        sent = {name: value for name, value in body.items() if value} | {
            "nonce": nonce,
            "enforce_nonce": True,
        }
        if self.question and slot == 0:
            sent["message_reference"] = {"message_id": self.question, "fail_if_not_exists": False}
        try:
            posted: Payload = await self._write(self.route("POST"), sent)
        except HTTPException as error:
            if "message_reference" in sent and error.code in (_NEEDS_HISTORY, _INVALID_BODY):
                self.question = None
                return await self.post(slot, body, replacing)
            if error.code == MESSAGE_GONE and replacing != "again":
                return await self.post(slot, body, "again")  # the nonce belongs to a deleted message
            raise
        return posted

    async def find_replies(self, asked: str) -> list[str]:
        """The bot's replies to a message or an interaction, if it may read them."""
        try:
            history = await self._connection.call(self.route("GET"), after=asked, limit="100")
        except HTTPException as error:
            if error.status >= 429:  # to post without looking could double the reply
                raise
            return []
        ours = [message for message in history if message["author"]["id"] == self._connection.bot_id]
        return [message["id"] for message in ours if _cause(message) == asked]

    async def show_typing(self) -> None:
        await self._write(Route("POST", "/channels/{channel_id}/typing", channel_id=self.id))


class Interaction(Outlet):
    def __init__(self, connection: Connection, receipts: Receipts, route: Mapping[str, str], private: bool):
        super().__init__(connection, receipts)
        self._interaction = route
        self._private = private

    def route(self, method: str, message_id: str | None = None) -> Route:
        path = "/webhooks/{webhook_id}/{webhook_token}" + (f"/messages/{message_id}" if message_id else "")
        application, token = self._interaction["application_id"], self._interaction["token"]
        route = Route(method, path, webhook_id=application, webhook_token=token)
        route.path = (
            "/webhooks/{webhook_id}/{webhook_token}"  # discord.py keeps an entry for every path it sees
        )
        return route

    async def follow_up(self) -> Payload:
        """Follow-ups have no nonce, so each starts as an ellipsis, which is all that a crash can repeat."""
        body = PLACEHOLDER | ({"flags": EPHEMERAL} if self._private else {})
        posted: Payload = await self._write(self.route("POST"), body, wait="true")
        return posted

    async def _write(
        self, route: Route, body: Payload | None = None, files: Files = None, **query: str
    ) -> Any:
        if deferring := self._connection.deferring.get(self._interaction["id"]):
            await deferring.wait()
        alive = True
        for pause in (0, 0.1, 0.4, None):
            try:
                return await super()._write(route, body, files, **query)
            except HTTPException as error:
                if error.status == 401 or error.code == _TOO_MANY_FOLLOW_UPS:
                    break
                if error.status != 404 or not (
                    error.code == _UNKNOWN_WEBHOOK or route.url.endswith(ORIGINAL)
                ):
                    raise
            if pause is None or not alive:
                break
            alive = await self._defer() if pause == 0 else alive
            await asyncio.sleep(pause)
        raise TokenSpent

    async def _defer(self) -> bool:
        """The listener's process has not acknowledged it yet, and may have died. False if it is too late."""
        try:
            await self._connection.defer(self._interaction, self._private)
        except HTTPException as error:
            return error.code != _UNKNOWN_INTERACTION
        return True


def _cause(message: Payload) -> str | None:
    interaction = message.get("interaction_metadata") or {}
    return interaction.get("id") or (message.get("message_reference") or {}).get("message_id")

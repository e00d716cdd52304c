"""A loopback Slack: people say things over Socket Mode, and the bot's messages can be read back."""

import asyncio
import html
import json
import time
from bisect import bisect
from contextlib import suppress
from dataclasses import dataclass

from aiohttp import WSMsgType, web

from tests.world.service import until
from tests.world.slack.web_api import APP_TOKEN, BOT_TOKEN, BOT_USER, TEAM, WebApi

CHANNEL, USER = "C0GENERAL", "U0ADA"


@dataclass(eq=False)
class Sent:
    type: str
    payload: dict
    channel: str
    user: str
    ts: str
    thread: str | None = None
    sent_at: float = 0.0  # time.monotonic()
    acked_at: float | None = None
    acks: int = 0
    deliveries: int = 0

    @property
    def acked(self):
        return self.acks > 0


class Slack(WebApi):
    def __init__(self, rate_limits=True, redeliver_after=None):
        """With `redeliver_after`, an event is sent again that many seconds apart until it is acknowledged."""
        super().__init__(rate_limits)
        self.redeliver_after = redeliver_after
        self.sockets = []
        self.connections = 0
        self._frozen = set()
        self._unacked = {}  # by envelope id
        self._retries = set()

    def routes(self):
        return [*super().routes(), web.get("/socket", self._socket)]

    def env(self):
        return {
            "SLACK_BOT_TOKEN": BOT_TOKEN,
            "SLACK_APP_TOKEN": APP_TOKEN,
            "SLACK_API_URL": f"{self.url}/api/",
        }

    async def connected(self, sockets=1, seconds=30):
        await until(lambda: len(self.sockets) >= sockets, seconds)

    async def mention(self, text, channel=CHANNEL, user=USER, thread=None, team=TEAM):
        """As in Slack, it arrives twice: as `app_mention` and as `message`."""
        event = self._message(f"<@{BOT_USER}> {html.escape(text, quote=False)}", channel, user, thread)
        sent = await self.event(event | {"type": "app_mention"}, team)
        await self.event(event | {"channel_type": "channel"}, team)
        return sent

    async def dm(self, text, channel=None, user=USER, thread=None, team=TEAM):
        event = self._message(html.escape(text, quote=False), channel or f"D{user[1:]}", user, thread)
        return await self.event(event | {"channel_type": "im"}, team)

    async def say(self, text, channel=CHANNEL, user=USER, thread=None, team=TEAM):
        """Without mentioning the bot."""
        event = self._message(html.escape(text, quote=False), channel, user, thread)
        return await self.event(event | {"channel_type": "channel"}, team)

    async def command(self, text, channel=CHANNEL, user=USER, team=TEAM):
        name, _, arguments = text.partition(" ")
        payload = {"command": name, "text": html.escape(arguments, quote=False), "team_id": team}
        payload |= {"channel_id": channel, "user_id": user, "user_name": user[2:].lower()}
        payload |= {"trigger_id": self.next_ts(), "response_url": self.response_url(channel, user)}
        return await self._send(Sent("slash_commands", payload, channel, user, self.next_ts()))

    async def click(self, label, user=USER, message=None, team=TEAM):
        """Press the button with this label, on the newest message that has one."""
        message = message or next(m for m in reversed(self.messages.values()) if label in m.buttons)
        container = {"type": "message", "message_ts": message.ts, "channel_id": message.channel}
        action = {"type": "button", "block_id": "b", "action_id": "a", "value": message.buttons[label]}
        payload = {
            "type": "block_actions",
            "team": {"id": team},
            "user": {"id": user, "username": user[2:].lower(), "team_id": team},
            "channel": {"id": message.channel},
            "container": container | ({"thread_ts": message.thread} if message.thread else {}),
            "actions": [action | {"action_ts": self.next_ts()}],
            "trigger_id": self.next_ts(),
            "response_url": self.response_url(message.channel, user, message),
        }
        return await self._send(
            Sent("interactive", payload, message.channel, user, self.next_ts(), message.thread)
        )

    async def event(self, event, team=TEAM):
        installed = {"team_id": team, "user_id": BOT_USER, "is_bot": True}
        payload = {"type": "event_callback", "team_id": team, "event_id": f"Ev{next(self._ids)}"}
        payload |= {"event": event, "authorizations": [installed]}
        where = event.get("channel"), event.get("user"), event.get("ts"), event.get("thread_ts")
        return await self._send(Sent("events_api", payload, *where))

    async def redeliver(self, sent):
        """Each payload goes to one socket, and is lost if none is open."""
        sent.deliveries += 1
        if self.sockets:
            number = next(self._ids)
            self._unacked[str(number)] = sent
            envelope = {"type": sent.type, "envelope_id": str(number), "payload": sent.payload}
            socket = self.sockets[0]
            self.sockets.append(self.sockets.pop(0))
            with suppress(ConnectionError):
                await socket.send_str(json.dumps(envelope | {"retry_attempt": sent.deliveries - 1}))

    def replies(self, sent):
        """What the bot has since posted where the answer belongs, answers to later questions included."""
        thread = sent.thread or (sent.ts if sent.type == "events_api" else None)
        messages = self._since(sent, thread)
        if thread and not sent.thread:
            messages += [message for message in self._since(sent, None) if message.only_for == sent.user]
        return messages

    async def answered(self, sent, containing="", seconds=10):
        """Wait for replies that hold this text and are no longer streaming, and return their text."""

        def finished():
            replies = self.replies(sent)
            text = "\n".join(reply.text for reply in replies)
            return containing in text and not any(reply.streaming for reply in replies) and text

        return await until(finished, seconds)

    def freeze(self):
        """Keep the open sockets open, but send nothing more on them, not even pongs."""
        self._frozen.update(self.sockets)
        self.sockets.clear()

    async def refresh_sockets(self):
        """Ask the bot to reconnect, as Slack does every few hours."""
        for socket in list(self.sockets):
            await socket.send_json({"type": "disconnect", "reason": "refresh_requested"})

    async def __aexit__(self, *error):
        for task in self._retries:
            task.cancel()
        await super().__aexit__(*error)

    def _since(self, sent, thread):
        messages = self._places[sent.channel, thread]
        return messages[bisect(messages, sent.ts, key=lambda message: message.ts) :]

    def _message(self, text, channel, user, thread):
        event = {"type": "message", "text": text, "channel": channel, "user": user, "ts": self.next_ts()}
        return event | ({"thread_ts": thread} if thread else {})

    async def _send(self, sent):
        sent.sent_at = time.monotonic()
        await self.redeliver(sent)
        if self.redeliver_after and sent.type == "events_api":
            self._retries.add(task := asyncio.create_task(self._retry(sent)))
            task.add_done_callback(self._retries.discard)
        return sent

    async def _retry(self, sent):
        await asyncio.sleep(self.redeliver_after)
        while not sent.acked:
            await self.redeliver(sent)
            await asyncio.sleep(self.redeliver_after)

    def _apps_connections_open(self, a):
        return {"url": self.url.replace("http", "ws") + "/socket"}

    async def _socket(self, request):
        socket = web.WebSocketResponse(autoping=False)
        await socket.prepare(request)
        await socket.send_json({"type": "hello"})
        self.sockets.append(socket)
        self.connections += 1
        try:
            async for frame in socket:
                if socket in self._frozen:
                    continue
                if frame.type is WSMsgType.PING:
                    await socket.pong(frame.data)
                elif frame.type is WSMsgType.TEXT:
                    sent = self._unacked.pop(frame.json()["envelope_id"])
                    sent.acks += 1
                    sent.acked_at = sent.acked_at or time.monotonic()
        finally:
            with suppress(ValueError):
                self.sockets.remove(socket)
        return socket

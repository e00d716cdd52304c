"""Discord's gateway: sessions, heartbeats, shards and resuming."""

import json
import uuid
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field

from aiohttp import WSMsgType, web

PRIVILEGED = 1 << 1 | 1 << 8 | 1 << 15


@dataclass
class Session:
    socket: web.WebSocketResponse
    shard: list
    sequence: int = 0
    sent: deque = field(default_factory=lambda: deque(maxlen=5000))

    async def dispatch(self, name, data, silent=False):
        self.sequence += 1
        frame = json.dumps({"op": 0, "t": name, "s": self.sequence, "d": data})
        self.sent.append((self.sequence, frame))
        if not silent:
            with suppress(ConnectionError):
                await self.socket.send_str(frame)

    def serves(self, guild):
        return (int(guild or 0) >> 22) % self.shard[1] == self.shard[0]


class Gateway:
    def __init__(self, token, greeting):
        self.shards = 1  # fewer are refused
        self.heartbeat_ms = 41250
        self.identifies = []
        self.resumes = 0
        self.sessions = {}
        self._token = token
        self._greeting = greeting
        self._frozen = set()

    @property
    def live(self):
        return [s for s in self.sessions.values() if not s.socket.closed and s.socket not in self._frozen]

    async def dispatch(self, name, data):
        """As on Discord, an event is lost unless a session is there to get it or to be resumed."""
        for session in list(self.sessions.values()):
            if session.serves(data.get("guild_id")):
                await session.dispatch(name, data, silent=session.socket in self._frozen)

    def freeze(self):
        """Keep the sockets open, but send nothing more on them."""
        self._frozen |= {session.socket for session in self.sessions.values()}

    async def drop(self, code=4000, resumable=True):
        sockets = [session.socket for session in self.live]
        if not resumable:
            self.sessions.clear()
        for socket in sockets:
            await socket.close(code=code)

    async def handle(self, request):
        socket = web.WebSocketResponse(timeout=0.2)
        await socket.prepare(request)
        with suppress(ConnectionError):
            await socket.send_json({"op": 10, "d": {"heartbeat_interval": self.heartbeat_ms}})
            async for frame in socket:
                if frame.type is not WSMsgType.TEXT or socket in self._frozen:
                    continue
                message = frame.json()
                if message["op"] == 1:
                    await socket.send_json({"op": 11})
                elif message["op"] == 2:
                    await self._identify(socket, message["d"])
                elif message["op"] == 6:
                    await self._resume(socket, message["d"])
        return socket

    async def _identify(self, socket, data):
        self.identifies.append(data)
        shard = data.get("shard", [0, 1])
        if data["token"] != self._token:
            await socket.close(code=4004)
        elif data["intents"] & PRIVILEGED:
            await socket.close(code=4014)
        elif shard[1] < self.shards:
            await socket.close(code=4011)
        else:
            session, name = Session(socket, shard), uuid.uuid4().hex
            ready, guild = self._greeting()
            await session.dispatch("READY", ready | {"session_id": name, "shard": shard})
            if session.serves(guild["id"]):
                await session.dispatch("GUILD_CREATE", guild)
            self.sessions = {key: s for key, s in self.sessions.items() if not s.socket.closed} | {
                name: session
            }

    async def _resume(self, socket, data):
        if not (session := self.sessions.get(data["session_id"])):
            await socket.send_json({"op": 9, "d": False})
            return
        self.resumes += 1
        seen = data["seq"] or 0
        while missed := [(number, frame) for number, frame in session.sent if number > seen]:
            for seen, frame in missed:  # noqa: B007
                await socket.send_str(frame)
        session.socket = socket
        await session.dispatch("RESUMED", {})

"""Slack's Web API, response URLs and uploads, with their sizes, stream states and rate tiers."""

import itertools
import json
import math
import time
from base64 import b64encode
from collections import defaultdict, deque

from aiohttp import web

from adapters.slack.manifest import SCOPES
from tests.world.service import Service
from tests.world.slack.messages import Message, Refusal, check_blocks, require

TEAM, BOT_USER = "T0WORLD", "U0BOT"
BOT_TOKEN, APP_TOKEN = "xoxb-world", "xapp-world"
CLIENT_ID, CLIENT_SECRET = "111.222", "world-client-secret"
PER_MINUTE = {
    **dict.fromkeys(["chat.startStream", "chat.stopStream"], 20),
    **dict.fromkeys(["chat.update", "chat.delete", "conversations.replies", "conversations.history"], 50),
    **dict.fromkeys(["chat.appendStream", "chat.postEphemeral"], 100),
    **dict.fromkeys(["files.getUploadURLExternal", "files.completeUploadExternal"], 100),
}


class WebApi(Service):
    def __init__(self, rate_limits):
        super().__init__()
        self.rate_limits = rate_limits
        self.scopes = list(SCOPES)
        self.teams = {BOT_TOKEN: TEAM}  # by bot token
        self.closed = {}  # channel: the error for any call there, such as "not_in_channel"
        self.keeps_metadata = True
        self.image_refusals = 0  # how often an upload is refused as still being processed
        self.calls = []  # (method, arguments)
        self.refusals = []  # (method, error)
        self.pings = []
        self.statuses = {}  # by (channel, thread)
        self.files = {}
        self.messages = {}  # the bot's, by ts
        self._places = defaultdict(list)  # the same, by (channel, thread)
        self._responses = {}
        self._recent = defaultdict(deque)
        self._cuts = []
        self._ids = itertools.count(1)
        self._last_ts = 0

    def routes(self):
        return [
            web.route("*", "/api/{method}", self._api),
            web.post("/respond/{id}", self._respond),
            web.post("/upload/{id}", self._upload),
        ]

    def cut_after(self, method):
        """Carry out the next such call, then drop the connection instead of answering."""
        self._cuts.append(method)

    def end_streams(self, error="message_not_in_streaming_state"):
        """As Slack does after five minutes or, with "stopped_by_user", when Stop is pressed."""
        for message in self.open_streams:
            message.streaming, message.stream_error = False, error

    def delete(self, message):
        del self.messages[message.ts]
        self._places[message.channel, message.thread].remove(message)

    @property
    def open_streams(self):
        return [message for message in self.messages.values() if message.streaming]

    def posts(self, channel, thread=None):
        """The bot's messages at the top of a channel, or in one of its threads."""
        return list(self._places[channel, thread])

    def next_ts(self):
        self._last_ts = max(self._last_ts + 1, time.time_ns() // 1000)
        return f"{self._last_ts // 10**6}.{self._last_ts % 10**6:06}"

    async def _api(self, request):
        method = request.match_info["method"]
        body = await request.json() if request.content_type == "application/json" else await request.post()
        arguments = {**request.query, **body}
        self.calls.append((method, arguments))
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if wait := self._wait(method, token, arguments.get("channel")):
            self.refusals.append((method, "ratelimited"))
            limited = {"ok": False, "error": "ratelimited"}
            return web.json_response(limited, status=429, headers={"Retry-After": str(wait)})
        try:
            self._authorize(method, token, request)
            require(arguments.get("channel") not in self.closed, self.closed.get(arguments.get("channel")))
            handler = getattr(self, "_" + method.replace(".", "_"), None)
            require(handler, "unknown_method")
            result = {"ok": True, **(handler(arguments | {"team": self.teams.get(token)}) or {})}
        except Refusal as error:
            self.refusals.append((method, str(error)))
            result = {"ok": False, "error": str(error)}
        if method in self._cuts:
            self._cuts.remove(method)
            request.transport.abort()
        return web.json_response(result, headers={"x-oauth-scopes": ",".join(self.scopes)})

    def _authorize(self, method, token, request):
        if method == "oauth.v2.access":
            expected = "Basic " + b64encode(f"{CLIENT_ID}:{CLIENT_SECRET}".encode()).decode()
            require(request.headers.get("Authorization") == expected, "bad_client_secret")
        else:
            require(token == APP_TOKEN or token in self.teams, "invalid_auth")
            require((token == APP_TOKEN) == (method == "apps.connections.open"), "not_allowed_token_type")

    def _wait(self, method, token, channel):
        # Posts are limited to about one a second in a channel, with short bursts allowed.
        posting = method == "chat.postMessage"
        most, seconds = (5, 5) if posting else (PER_MINUTE.get(method), 60)
        if not self.rate_limits or not most:
            return 0
        recent, now = self._recent[token, method, posting and channel], time.monotonic()
        while recent and recent[0] <= now - seconds:
            recent.popleft()
        if len(recent) >= most:
            return math.ceil(recent[0] + seconds - now)
        recent.append(now)
        return 0

    def _auth_test(self, a):
        return {
            "team": "World",
            "team_id": a["team"],
            "user": "bellwether",
            "user_id": BOT_USER,
            "bot_id": "B0BOT",
        }

    def _oauth_v2_access(self, a):
        """The code is the id of the installing team."""
        team, token = a["code"], f"xoxb-{a['code']}-{next(self._ids)}"
        self.teams[token] = team
        bot = {"access_token": token, "token_type": "bot", "bot_user_id": BOT_USER, "scope": ",".join(SCOPES)}
        return bot | {"app_id": "A0WORLD", "team": {"id": team, "name": team}, "authed_user": {"id": "U0ADA"}}

    def _chat_postMessage(self, a):
        return {"channel": a["channel"], "ts": self._post(a["channel"], a).ts}

    def _chat_postEphemeral(self, a):
        return {"message_ts": self._post(a["channel"], a, only_for=a["user"]).ts}

    def _chat_update(self, a):
        message = self._find(a)
        require(not message.streaming, "streaming_state_conflict")
        require(len(a.get("text", "")) <= 4000, "msg_too_long")
        self._fill(message, a)
        return {"channel": message.channel, "ts": message.ts}

    def _chat_delete(self, a):
        self.delete(self._find(a))

    def _chat_startStream(self, a):
        require(a.get("thread_ts"), "invalid_thread_ts")
        for name in ("recipient_user_id", "recipient_team_id"):
            require(a.get(name) or a["channel"].startswith("D"), f"missing_{name}")
        message = Message(a["channel"], self.next_ts(), a["thread_ts"], BOT_USER, streaming=True)
        self._append(message, a)
        self._keep(message)
        return {"channel": message.channel, "ts": message.ts}

    def _chat_appendStream(self, a):
        require(a.get("chunks") or a.get("markdown_text"), "no_text")
        self._append(self._find(a), a)

    def _chat_stopStream(self, a):
        message = self._find(a)
        self._append(message, a, bottom=a.get("blocks", []))
        message.streaming, message.metadata = False, a.get("metadata")

    def _assistant_threads_setStatus(self, a):
        self.statuses[a["channel_id"], a["thread_ts"]] = a["status"]

    def _conversations_replies(self, a):
        return self._history(a, self._places[a["channel"], a["ts"]])

    def _conversations_history(self, a):
        return self._history(a, self._places[a["channel"], None][::-1])

    def _files_getUploadURLExternal(self, a):
        file = f"F{next(self._ids):010}"
        return {"file_id": file, "upload_url": f"{self.url}/upload/{file}"}

    def _files_completeUploadExternal(self, a):
        files = json.loads(a["files"])
        require(all(file["id"] in self.files for file in files), "file_not_found")
        return {"files": files}

    async def _upload(self, request):
        self.files[request.match_info["id"]] = await request.read()
        return web.Response(text="OK")

    def response_url(self, channel, user, clicked=None):
        key = str(next(self._ids))
        self._responses[key] = {"channel": channel, "user": user, "uses": 0, "original": clicked}
        return f"{self.url}/respond/{key}"

    async def _respond(self, request):
        state, a = self._responses[request.match_info["id"]], await request.json()
        state["uses"] += 1
        if state["uses"] > 5:
            return web.Response(status=404, text="used_url")
        try:
            if a.get("replace_original") and state["original"]:
                self._fill(state["original"], a)
            else:
                only_for = None if a.get("response_type") == "in_channel" else state["user"]
                message = self._post(state["channel"], a, only_for)
                state["original"] = state["original"] or message
        except Refusal as error:
            return web.Response(status=400, text=str(error))
        return web.Response(text="ok")

    def _find(self, a):
        message = self.messages.get(a["ts"])
        require(message and message.channel == a["channel"] and not message.ephemeral, "message_not_found")
        return message

    def _post(self, channel, a, only_for=None):
        message = Message(channel, self.next_ts(), a.get("thread_ts"), BOT_USER, only_for=only_for)
        self._fill(message, a)
        self._keep(message)
        return message

    def _keep(self, message):
        self.messages[message.ts] = message
        self._places[message.channel, message.thread].append(message)

    def _fill(self, message, a):
        require(a.get("text") or a.get("blocks"), "no_text")
        check_blocks(a.get("blocks", []), self._file_is_ready)
        message.blocks, message.fallback = a.get("blocks", []), a.get("text", "")
        message.metadata = a.get("metadata", message.metadata)
        self.pings += message.revise()

    def _append(self, message, a, bottom=()):
        require(message.streaming, message.stream_error)
        modes = {mode for mode in ("chunks", "markdown_text") if mode in a} | {message.stream_mode} - {None}
        require(len(modes) <= 1, "streaming_mode_mismatch")
        chunks = [{"type": "markdown_text", "text": a["markdown_text"]}] if "markdown_text" in a else []
        blocks = list(message.blocks)
        for chunk in a.get("chunks", chunks):
            require(chunk["type"] in ("blocks", "markdown_text"), "invalid_chunks")
            if chunk["type"] == "blocks":
                blocks += chunk["blocks"]
            else:
                before = blocks.pop()["text"] if blocks and blocks[-1]["type"] == "markdown" else ""
                blocks.append({"type": "markdown", "text": before + chunk["text"]})
        check_blocks([*blocks, *bottom], self._file_is_ready)
        message.blocks, message.stream_mode = [*blocks, *bottom], next(iter(modes), None)
        self.pings += message.revise()

    def _file_is_ready(self, file):
        self.image_refusals -= 1
        return file in self.files and self.image_refusals < 0

    def _history(self, a, messages):
        recent = [m for m in messages if not m.ephemeral and float(m.ts) > float(a.get("oldest", 0))]
        start = int(a.get("cursor", 0))
        end = start + int(a.get("limit", 100))
        with_metadata = self.keeps_metadata and a.get("include_all_metadata") in ("1", "true")
        listed = [
            {"type": "message", "ts": m.ts, "user": m.user, "bot_id": "B0BOT", "text": m.fallback}
            | {"blocks": [{"type": "rich_text"} if b["type"] == "markdown" else b for b in m.blocks]}
            | ({"metadata": m.metadata} if with_metadata and m.metadata else {})
            for m in recent[start:end]
        ]
        return {
            "messages": listed,
            "response_metadata": {"next_cursor": str(end) if end < len(recent) else ""},
        }

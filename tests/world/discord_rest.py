"""Discord's REST API, as far as a bot that replies needs it."""

import itertools
import json
import time
from collections import defaultdict
from dataclasses import dataclass, field

from aiohttp import web

from tests.world import discord_rules as rules
from tests.world.discord_rules import Refused, reply, require
from tests.world.service import Service

BOT = "900000000000000001"
TOKEN = "OTAwMDAwMDAwMDAwMDAwMDAx.made-up.token"
BOT_USER = {"id": BOT, "username": "Bellwether", "discriminator": "0", "avatar": None, "bot": True}
EMPTY = {"content": "", "embeds": [], "components": [], "attachments": []}
EPHEMERAL = 64


@dataclass
class Sent:
    """Something that a person said, typed or clicked."""

    id: str
    channel: str
    event: str
    data: dict
    at: float = field(default_factory=time.monotonic)
    acknowledged_at: float | None = None  # the rest is for interactions
    original: "Message | None" = None
    choices: list | None = None
    expired: bool = False


@dataclass
class Message:
    """Something that the bot posted. Times are from time.monotonic()."""

    id: str
    channel: str
    cause: str | None  # the id of what it answers
    ephemeral: bool = False
    deleted: bool = False
    links: dict = field(default_factory=dict)
    body: dict = field(default_factory=lambda: dict(EMPTY))
    files: dict = field(default_factory=dict)
    revisions: list = field(default_factory=list)  # (time, visible text)

    content = property(lambda self: self.body["content"])
    embeds = property(lambda self: self.body["embeds"])
    attachments = property(
        lambda self: {a["filename"]: self.files[a["filename"]] for a in self.body["attachments"]}
    )

    @property
    def text(self):
        texts = [text for embed in self.embeds for text, _ in rules.embed_texts(embed)]
        return "\n".join(filter(None, [self.content, *texts]))

    @property
    def buttons(self):
        """Each button's custom_id, by label."""
        return {b["label"]: b["custom_id"] for row in self.body["components"] for b in row["components"]}

    def wire(self):
        own = {
            "id": self.id,
            "channel_id": self.channel,
            "author": BOT_USER,
            "flags": EPHEMERAL * self.ephemeral,
        }
        return self.body | self.links | own


class DiscordRest(Service):
    def __init__(self, rate_limits=True):
        super().__init__()
        self.rate_limits = rate_limits
        self.window = 5.0  # seconds in which a channel takes five posts and five edits
        self.interaction_deadline = 3.0
        self.interactions_endpoint_url = None
        self.denied = set()  # of "send", "embed", "attach", "history" and "dm"
        self.gone = set()  # deleted channels
        self.commands = []
        self.messages = {}
        self.pings = []
        self.typing = []  # channels
        self.refusals = []  # (status, code)
        self.bodies = None  # set it to a list to collect (method, route, body)
        self.nonces = {}
        self.threads = {}  # their parents, by id
        self.sent = {}
        self._by_cause = defaultdict(list)
        self._latest = {}  # by channel: what the bot last answered there
        self._limiter = rules.Limiter()
        self._ids = itertools.count()

    def new_id(self):
        return str(((int(time.time() * 1000) - 1420070400000) << 22) + next(self._ids) % (1 << 22))

    def routes(self):
        messages, hook = "/channels/{channel_id}/messages", "/webhooks/{webhook_id}/{webhook_token}"
        table = [
            ("GET", "/users/@me", lambda *_: BOT_USER),
            ("GET", "/oauth2/applications/@me", self._application),
            ("GET", "/gateway/bot", self._gateway_advice),
            ("GET", "/applications/{application_id}/commands", lambda *_: self.commands),
            ("PUT", "/applications/{application_id}/commands", self._set_commands),
            ("POST", "/users/@me/channels", self._open_dm),
            (
                "GET",
                "/channels/{channel_id}",
                lambda request, _: self.channel(request.match_info["channel_id"]),
            ),
            ("POST", "/channels/{channel_id}/typing", self._typing),
            ("GET", messages, self._history),
            ("POST", messages, self._post),
            ("PATCH", messages + "/{message_id}", self._edit),
            ("DELETE", messages + "/{message_id}", self._delete),
            ("POST", "/interactions/{interaction_id}/{interaction_token}/callback", self._callback),
            ("POST", hook, self._follow_up),
            ("PATCH", hook + "/messages/{message_id}", self._edit),
            ("DELETE", hook + "/messages/{message_id}", self._delete),
        ]
        return [
            web.route(method, f"/api/v10{path}", self._endpoint(path, act)) for method, path, act in table
        ]

    def channel(self, channel_id):
        parent = self.threads.get(channel_id)
        return {"id": channel_id, "type": 11 if parent else 0, "parent_id": parent}

    def _gateway_advice(self, request, body):
        raise NotImplementedError

    def _endpoint(self, path, act):
        async def handle(request):
            body = await _read(request)
            if self.bodies is not None and body is not None:
                self.bodies.append((request.method, path, body.json))
            headers, wait = self._limit(request, path)
            try:
                if wait:
                    raise Refused(429, 0, "You are being rate limited.")
                if "_token}" not in path and request.headers.get("Authorization") != f"Bot {TOKEN}":
                    raise Refused(401, 0, "401: Unauthorized")
                if request.match_info.get("channel_id") in self.gone:
                    raise Refused(404, 10003, "Unknown Channel")
                result = act(request, body)
                response = web.Response(status=204) if result is None else reply(result)
            except Refused as refusal:
                self.refusals.append((refusal.status, refusal.code))
                response = reply({"code": refusal.code, "message": refusal.message} | wait, refusal.status)
            response.headers.update(headers | {"Via": "1.1 google"})
            return response

        return handle

    def _limit(self, request, path):
        if not self.rate_limits:
            return {}, {}
        if "_token}" not in path:
            remaining, seconds = self._limiter.take("global", 50, 1)
            if remaining < 0:
                return {}, {"retry_after": seconds, "global": True}
        if not (major := request.match_info.get("channel_id") or request.match_info.get("webhook_token")):
            return {}, {}
        bucket = f"{request.method}-{path.count('/')}-{path[1:8]}-{path[-6:-1]}"
        remaining, seconds = self._limiter.take((bucket, major), 5, self.window)
        said = {"Bucket": bucket, "Limit": 5, "Remaining": max(remaining, 0), "Reset-After": seconds}
        headers = {f"X-RateLimit-{name}": str(value) for name, value in said.items()}
        return headers, {"retry_after": seconds, "global": False} if remaining < 0 else {}

    def _application(self, request, body):
        flags = {"bot_public": False, "bot_require_code_grant": False, "flags": 0}
        names = {"id": BOT, "name": "Bellwether", "description": "", "icon": None, "verify_key": "0"}
        return (
            flags | names | {"owner": BOT_USER, "interactions_endpoint_url": self.interactions_endpoint_url}
        )

    def _set_commands(self, request, body):
        rules.check_commands(body.json)
        self.commands = [
            command
            | {
                "id": self.new_id(),
                "options": [{k: v for k, v in o.items() if v} for o in command["options"]],
            }
            for command in body.json
        ]
        return self.commands

    def _open_dm(self, request, body):
        if "dm" in self.denied:
            raise Refused(403, 50007, "Cannot send messages to this user")
        return {"id": dm_channel(body.json["recipient_id"]), "type": 1}

    def _typing(self, request, body):
        self.typing.append(request.match_info["channel_id"])

    def _history(self, request, body):
        channel, after = request.match_info["channel_id"], int(request.query.get("after", 0))
        found = [m for m in self.posts(channel) if int(m.id) > after and not m.ephemeral]
        return [] if "history" in self.denied else [message.wire() for message in reversed(found[:100])]

    def posts(self, channel=None):
        """The bot's messages as they stand, oldest first."""
        return [
            m
            for m in self.messages.values()
            if m.revisions and not m.deleted and channel in (None, m.channel)
        ]

    def _post(self, request, body):
        channel, nonce = request.match_info["channel_id"], body.json.get("nonce")
        question = body.json.get("message_reference", {}).get("message_id")
        if "send" in self.denied:
            raise Refused(403, 50013, "Missing Permissions")
        if question and "history" in self.denied:
            raise Refused(400, 160002, "Cannot reply without permission to read message history")
        require(len(str(nonce)) <= 25, "nonce")
        if body.json.get("enforce_nonce") and (earlier := self.nonces.get(nonce)):
            return _existing(earlier).wire()
        asked = self.sent.get(question)
        if question and not asked:
            require(body.json["message_reference"].get("fail_if_not_exists") is False, "message_reference")
        # Later parts name no question. They are told by a nonce that starts as the first part's did.
        family = (channel, str(nonce)[:16])
        cause = question or self._latest.get(family) or self._latest.get(channel)
        message = Message(self.new_id(), channel, cause)
        message.links = {"message_reference": {"message_id": question}} if asked else {}
        self._revise(message, body, True, asked.data["author"]["id"] if asked else None)
        self.nonces[nonce], self._latest[family] = message, cause
        return self._keep(message).wire()

    def _keep(self, message):
        self.messages[message.id] = message
        self._by_cause[message.cause].append(message)
        return message

    def _revise(self, message, body, in_channel, replied_to=None):
        revised = message.body | {name: body.json[name] or EMPTY[name] for name in EMPTY if name in body.json}
        if in_channel and "embed" in self.denied and revised["embeds"]:
            if not revised["content"]:
                raise Refused(403, 50013, "Missing Permissions")
            revised["embeds"] = []
        if in_channel and "attach" in self.denied and body.files:
            raise Refused(403, 50013, "Missing Permissions")
        rules.check_message(revised)
        require(
            all(a["filename"] in message.files | body.files for a in revised["attachments"]), "attachments"
        )
        message.body = revised
        message.files |= body.files
        message.revisions.append((time.monotonic(), message.text))
        self.pings += rules.pinged(body.json, revised["content"], replied_to)

    def _target(self, request):
        wanted = request.match_info["message_id"]
        if "webhook_token" in request.match_info:
            interaction = self._interaction(request)
            message = interaction.original if wanted == "@original" else self.messages.get(wanted)
            return _existing(message if message and message.cause == interaction.id else None)
        message = _existing(self.messages.get(wanted))
        return _existing(
            None if message.ephemeral or message.channel != request.match_info["channel_id"] else message
        )

    def _edit(self, request, body):
        message = self._target(request)
        self._revise(message, body, "channel_id" in request.match_info)
        return message.wire()

    def _delete(self, request, body):
        self._target(request).deleted = True

    def _interaction(self, request):
        interaction = self.sent.get(request.match_info["webhook_token"].removeprefix("secret-"))
        if not interaction or not interaction.acknowledged_at:
            raise Refused(404, 10015, "Unknown Webhook")
        if interaction.expired or time.monotonic() - interaction.at > 900:
            raise Refused(401, 50027, "Invalid Webhook Token")
        return interaction

    def _callback(self, request, body):
        interaction = self.sent.get(request.match_info["interaction_id"])
        if interaction and interaction.acknowledged_at:
            raise Refused(400, 40060, "Interaction has already been acknowledged.")
        if not interaction or time.monotonic() - interaction.at > self.interaction_deadline:
            raise Refused(404, 10062, "Unknown interaction")
        kind, data = body.json["type"], body.json.get("data", {})
        require(kind == 8 if interaction.data["type"] == 4 else kind in (4, 5), "type")
        if kind == 8:
            require(
                len(data["choices"]) <= 25 and all(len(c["name"]) <= 100 for c in data["choices"]), "choices"
            )
            interaction.choices = data["choices"]
        else:
            interaction.original = self._respond(interaction, Body(data), deferred=kind == 5)
        interaction.acknowledged_at = time.monotonic()

    def _follow_up(self, request, body):
        return self._respond(self._interaction(request), body).wire()

    def _respond(self, interaction, body, deferred=False):
        ephemeral = bool(body.json.get("flags", 0) & EPHEMERAL)
        message = Message(self.new_id(), interaction.channel, interaction.id, ephemeral)
        message.links = {"interaction_metadata": {"id": interaction.id}}
        if not deferred:
            self._revise(message, body, in_channel=False)
        return self._keep(message)


@dataclass
class Body:
    json: dict
    files: dict = field(default_factory=dict)


def dm_channel(user):
    return f"7{user}"[:19]


async def _read(request):
    if request.content_type == "multipart/form-data":
        form = await request.post()
        files = {part.filename: part.file.read() for name, part in form.items() if name.startswith("files[")}
        return Body(json.loads(form["payload_json"]), files)
    return Body(await request.json()) if request.can_read_body else None


def _existing(message):
    if not message or message.deleted:
        raise Refused(404, 10008, "Unknown Message")
    return message

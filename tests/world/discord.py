"""A loopback Discord, and the people in it. Ids are strings of digits, as Discord's are."""

import re

from aiohttp import web

from tests.world.discord_gateway import Gateway
from tests.world.discord_rest import BOT, BOT_USER, TOKEN, DiscordRest, Sent, dm_channel
from tests.world.service import until

GUILD = "100000000000000001"
CHANNEL = "200000000000000001"
USER = "300000000000000001"
BOT_ROLE = "400000000000000001"


class Discord(DiscordRest):
    def __init__(self, rate_limits=True):
        super().__init__(rate_limits)
        self.gateway = Gateway(TOKEN, self._greeting)
        self.roles = {}  # by user

    def routes(self):
        return [*super().routes(), web.get("/gateway", self.gateway.handle)]

    def env(self):
        return {
            "DISCORD_TOKEN": TOKEN,
            "DISCORD_API_URL": f"{self.url}/api/v10",
            "DISCORD_GATEWAY_URL": self.url.replace("http", "ws") + "/gateway",
        }

    async def connected(self, seconds=30):
        await until(lambda: len(self.gateway.live) >= self.gateway.shards, seconds)

    async def mention(self, text, **where):
        return await self.say(f"<@{BOT}> {text}", **where)

    async def dm(self, text, user=USER):
        return await self.say(text, channel=dm_channel(user), user=user, guild=None)

    async def say(self, text, channel=CHANNEL, user=USER, thread=None, guild=GUILD, reply_to=None, **fields):
        """`reply_to` is the bot's message, and `ping=False` turns its ping off. Other fields override."""
        mentioned = re.findall(r"<@!?(\d+)>", text) + ([BOT] if reply_to and fields.pop("ping", True) else [])
        data = {
            "id": self.new_id(),
            "type": 19 if reply_to else 0,
            "channel_id": self._enter(channel, thread),
            "channel_type": 11 if thread else 0 if guild else 1,
            "author": _person(user),
            "content": text if BOT in mentioned or not guild else "",
            "mentions": [_person(each) for each in dict.fromkeys(mentioned)],
            "mention_roles": re.findall(r"<@&(\d+)>", text),
            "mention_everyone": bool(re.search("@everyone|@here", text)),
        }
        if guild:
            data |= {"guild_id": guild, "member": {"roles": self.roles.get(user, [])}}
        if reply_to:
            data["referenced_message"] = reply_to.wire()
        return await self._deliver("MESSAGE_CREATE", data | fields)

    async def command(self, text, **where):
        """Words fill the registered options in order, and the last option takes the rest."""
        name, _, rest = text.removeprefix("/").partition(" ")
        options = (await self._registered(name))["options"]
        words = rest.split(maxsplit=len(options) - 1)
        assert sum("required" in o for o in options) <= len(words) <= len(options), (
            "Discord would not send this"
        )
        given = [
            {"type": 3, "name": o["name"], "value": word} for o, word in zip(options, words, strict=False)
        ]
        return await self._interact(2, {"type": 1, "name": name, "options": given}, **where)

    async def autocomplete(self, name, option, typed):
        assert any(
            o["name"] == option and o.get("autocomplete") for o in (await self._registered(name))["options"]
        )
        focused = {"type": 3, "name": option, "value": typed, "focused": True}
        sent = await self._interact(4, {"type": 1, "name": name, "options": [focused]})
        await until(lambda: sent.acknowledged_at)
        return sent.choices

    async def click(self, label, user=USER):
        """Press the newest button with this label."""
        message = await until(lambda: next((m for m in reversed(self.posts()) if label in m.buttons), None))
        parent = self.threads.get(message.channel)
        return await self._interact(
            3,
            {"component_type": 2, "custom_id": message.buttons[label]},
            channel=parent or message.channel,
            thread=parent and message.channel,
            user=user,
            guild=None if message.channel == dm_channel(user) else GUILD,
        )

    async def redeliver(self, sent):
        await self.gateway.dispatch(sent.event, sent.data)

    def replies(self, sent):
        """The messages that answer it, as they stand."""
        return [
            message
            for message in self._by_cause.get(sent.id, ())
            if message.revisions and not message.deleted
        ]

    def text(self, sent):
        return "\n".join(message.text for message in self.replies(sent))

    async def answered(self, sent, saying="", seconds=10):
        await until(lambda: self.replies(sent) and saying in self.text(sent), seconds)
        return self.replies(sent)

    async def _registered(self, name):
        return await until(lambda: next((each for each in self.commands if each["name"] == name), None))

    async def _interact(self, kind, data, channel=CHANNEL, user=USER, thread=None, guild=GUILD):
        here, number = self._enter(channel, thread), self.new_id()
        event = {"id": number, "application_id": BOT, "type": kind, "token": f"secret-{number}", "data": data}
        if guild:
            member = {"user": _person(user), "roles": self.roles.get(user, [])}
            event |= {"guild_id": guild, "member": member, "channel": self.channel(here)}
        else:
            event |= {"user": _person(user), "channel": {"id": here, "type": 1}}
        return await self._deliver("INTERACTION_CREATE", event | {"channel_id": here})

    def _enter(self, channel, thread):
        if thread:
            self.threads[thread] = channel
        return thread or channel

    async def _deliver(self, event, data):
        sent = self.sent[data["id"]] = Sent(data["id"], data["channel_id"], event, data)
        self._latest[sent.channel] = sent.id
        await self.redeliver(sent)
        return sent

    def _gateway_advice(self, request, body):
        limit = {"total": 1000, "remaining": 1000, "reset_after": 0, "max_concurrency": 1}
        return {
            "url": self.env()["DISCORD_GATEWAY_URL"],
            "shards": self.gateway.shards,
            "session_start_limit": limit,
        }

    def _greeting(self):
        ready = {
            "user": BOT_USER,
            "guilds": [{"id": GUILD, "unavailable": True}],
            "application": {"id": BOT, "flags": 0},
            "resume_gateway_url": self.env()["DISCORD_GATEWAY_URL"],
        }
        role = {"id": BOT_ROLE, "name": "Bellwether", "managed": True, "tags": {"bot_id": BOT}}
        return ready, {"id": GUILD, "roles": [role], "channels": [self.channel(CHANNEL)], "threads": []}


def _person(user):
    return BOT_USER if user == BOT else {"id": user, "username": f"user{user[-4:]}"}

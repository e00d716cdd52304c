"""The loopback world at the benchmark's pace, with questions whose true answers are known."""

import asyncio
import json
import re
import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import pairwise, product
from string import ascii_lowercase, ascii_uppercase

from aiohttp import web

from tests.world import World
from tests.world.discord import Discord
from tests.world.discord_rest import BOT
from tests.world.model import Model, question, transcript
from tests.world.prices import bars, today
from tests.world.weather import OpenMeteo, chance, cities_called

FIRST_TOKEN, TOKENS_A_SECOND, ANSWER_TOKENS, CALL_TOKENS = 0.6, 80, 60, 20
PROVIDER_SECONDS = 0.2
FILLER = "That is the most recent word that I have on it and it may well move as the day goes on so do ask me"
ENDING = "Goodbye."

_symbols = ("Q" + "".join(letters) for letters in product(ascii_uppercase, repeat=3))
_places = ("Bar" + "".join(letters) + "ton" for letters in product(ascii_lowercase, repeat=3))


def fresh_symbol():
    return next(_symbols)


def fresh_place():
    return next(_places)


def celsius_at(latitude):
    return round(10 + 20 * chance(latitude), 1)


def holds(text, figure):
    return figure in map(float, re.findall(r"\d+(?:\.\d+)?", text))


@dataclass(frozen=True)
class Fact:
    subject: str
    figure: float
    tool: str  # a pattern for the name of the tool that finds it
    sentence: str


def facts_asked(text):
    facts = []
    for symbol in re.findall(r"(?:\$|/stock )([A-Z]+)", text):
        price = bars(symbol, today() - timedelta(9), today())[-1].close
        facts.append(Fact(symbol, price, "price|quote", f"{symbol} is at ${price:.2f} now."))
    for place in re.findall(r"weather in (\w+)", text):
        degrees = celsius_at(cities_called(place)[0][4])
        facts.append(Fact(place, degrees, "weather", f"It is {degrees}°C in {place}."))
    return facts


def answer_to(text):
    """The right answer, a word to a token."""
    words = " ".join([*(fact.sentence for fact in facts_asked(text)), *[FILLER] * 3]).split()
    return " ".join([*words[: ANSWER_TOKENS - 1], ENDING])


def stock():
    return f"how is ${fresh_symbol()} doing?"


def three_stocks():
    return f"how are ${fresh_symbol()}, ${fresh_symbol()} and ${fresh_symbol()} doing?"


def weather():
    return f"what's the weather in {fresh_place()}?"


def small_talk():
    return "thanks, that helps. What else can you do?"


def stock_command():
    return f"/stock {fresh_symbol()}"


class PacedModel(Model):
    """It knows no bot: it calls for each figure that the request lacks, and otherwise answers."""

    paced = True

    async def _complete(self, request):
        start, body = time.monotonic(), await request.json()
        if problem := self._problem(request, body):
            return web.json_response({"error": {"message": problem}}, status=400)
        self.sizes.append(request.content_length)
        deltas, reason = self._decide(body)
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        for n, delta in enumerate(deltas):
            if self.paced:
                await asyncio.sleep(start + FIRST_TOKEN + n / TOKENS_A_SECOND - time.monotonic())
            if n == 0:
                await response.prepare(request)
                delta["role"] = "assistant"
            await response.write(_event([{"index": 0, "delta": delta, "finish_reason": None}]))
        read = request.content_length // 4
        usage = {"prompt_tokens": read, "completion_tokens": len(deltas), "total_tokens": read + len(deltas)}
        ending = _event([{"index": 0, "delta": {}, "finish_reason": reason}]) + _event([], usage=usage)
        await response.write_eof(ending + b"data: [DONE]\n\n")
        return response

    def _decide(self, body):
        asked, lines = question(body), transcript(body)
        texts = [text for role, text in lines if role != "call"]
        missing = [
            fact
            for fact in facts_asked(asked)
            if not any(fact.subject in text and holds(text, fact.figure) for text in texts)
        ]
        if missing and lines[-1][0] == "user":
            deltas = [
                delta for n, fact in enumerate(missing) for delta in self._look_up(n, fact, body["tools"])
            ]
            return deltas, "tool_calls"
        text = "The lookup did not give the true figure." if missing else answer_to(asked)
        return [{"content": token} for token in re.findall(r"\s*\S+", text)], "stop"

    def _look_up(self, index, fact, tools):
        tool = next(tool["function"] for tool in tools if re.search(fact.tool, tool["function"]["name"]))
        first_argument = next(iter(tool["parameters"]["properties"]))
        return self.call(index, tool["name"], json.dumps({first_argument: fact.subject}))

    def call(self, index, name, text):
        cuts = [len(text) * n // (CALL_TOKENS - 1) for n in range(CALL_TOKENS)]
        function = {"name": name, "arguments": ""}
        parts = [{"id": f"call_{next(self._ids):024}", "type": "function", "function": function}]
        parts += [{"function": {"arguments": text[a:b]}} for a, b in pairwise(cuts)]
        return [{"tool_calls": [{"index": index} | part]} for part in parts]


def _event(choices, **more):
    chunk = {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "m", "choices": choices}
    return f"data: {json.dumps(chunk | more)}\n\n".encode()


class SteadyMeteo(OpenMeteo):
    """The temperature does not move with the clock, so that an answer can be checked."""

    def _forecast(self, query):
        reply = super()._forecast(query)
        reply["current"]["temperature_2m"] = celsius_at(float(query["latitude"]))
        return reply


class FullDiscord(Discord):
    """Adds the fields that Discord always sends and discord.py's own models insist on."""

    async def _deliver(self, event, data):
        for holder in (data, data["member"]):
            for person in filter(None, [holder.get("author"), holder.get("user")]):
                person.update(discriminator="0", avatar=None)
        data["member"] |= {"flags": 0, "joined_at": None}
        if event == "MESSAGE_CREATE":
            return await super()._deliver(event, _message(data))
        data["data"]["id"] = self.commands[0]["id"]
        more = {"version": 1, "attachment_size_limit": 10**7, "authorizing_integration_owners": {}}
        return await super()._deliver(event, data | more)

    def channel(self, channel_id):
        return super().channel(channel_id) | {"name": "general", "position": 0}

    def _post(self, request, body):
        reference = body.json.get("message_reference", {})
        reference["message_id"] = str(reference.get("message_id"))  # Discord takes a number too
        return _message(super()._post(request, body))

    def _edit(self, request, body):
        return _message(super()._edit(request, body))

    def _callback(self, request, body):
        super()._callback(request, body)
        if request.query.get("with_response"):
            return {"interaction": {"id": request.match_info["interaction_id"], "type": 2}}
        return None

    def _set_commands(self, request, body):
        return [command | {"application_id": BOT} for command in super()._set_commands(request, body)]


def _message(data):
    usual = {"type": 0, "timestamp": datetime.now(UTC).isoformat(), "edited_timestamp": None}
    usual |= {"tts": False, "pinned": False, "mention_everyone": False, "embeds": [], "attachments": []}
    links = ("message_reference", "interaction_metadata")
    return usual | {name: value for name, value in data.items() if name not in links}


def paced_world(model, provider_seconds=PROVIDER_SECONDS):
    world = World(rate_limits=False)
    for name, service in {
        "model": model,
        "meteo": SteadyMeteo(),
        "discord": FullDiscord(False),
    }.items():
        world._services[world._services.index(getattr(world, name))] = service
        setattr(world, name, service)
    world.yahoo.delay = world.meteo.delay = world.nws.delay = provider_seconds
    return world

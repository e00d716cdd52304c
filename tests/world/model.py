"""A loopback model server for both APIs. It follows a script, and refuses what OpenAI refuses."""

import asyncio
import json
import re
from collections import deque
from dataclasses import dataclass, field
from itertools import count

from aiohttp import web

from tests.world.service import Service

KEY = "sk-loopback-0123456789"


@dataclass
class Reply:
    pieces: list = field(default_factory=list)
    calls: list = field(default_factory=list)  # (name, arguments)
    wait: float = 0.0  # before the first token
    gap: float = 0.0  # between tokens
    cut: bool = False  # the stream stops without its ending
    drop: bool = False  # the connection closes, as a server closes an idle one
    extra: dict = field(default_factory=dict)  # sent with each call
    gate: asyncio.Event | None = None  # holds the stream open after its pieces


def says(text, **how):
    return Reply(re.findall(r"\s*\S+\s*", text) if isinstance(text, str) else text, **how)


def calls(*pairs, **how):
    return Reply(calls=list(pairs), **how)


def transcript(body):
    """A request of either API as (role, content) pairs. A call's content is (id, name, arguments)."""
    lines = []
    for item in body.get("messages") or body["input"]:
        if item.get("type") == "function_call":
            lines.append(("call", (item["call_id"], item["name"], item["arguments"])))
        elif item.get("type") == "function_call_output" or item.get("role") == "tool":
            lines.append(("tool", item.get("output", item.get("content"))))
        elif item.get("content"):
            lines.append((item.get("role"), item["content"]))
        for call in item.get("tool_calls", ()):
            lines.append(("call", (call["id"], call["function"]["name"], call["function"]["arguments"])))
    return lines


def question(body):
    """The newest user message, without what the bot adds to it."""
    return next(text for role, text in reversed(transcript(body)) if role == "user").split("\n[")[0]


def echo(body):
    return says(f"You said: {question(body)}")


class Model(Service):
    def __init__(self):
        super().__init__()
        self.bodies = []
        self.sizes = []
        self.refusals = []
        self.script = deque()
        self.otherwise = echo  # a function from the request's body to a Reply
        self.signature = None  # if set, every call in a request must carry these fields
        self._ids = count(1)

    def routes(self):
        return [web.post("/v1/chat/completions", self._complete), web.post("/v1/responses", self._complete)]

    def env(self):
        return {"OPENAI_BASE_URL": f"{self.url}/v1", "OPENAI_API_KEY": KEY}

    def will(self, *replies):
        self.script.extend(replies)

    async def _complete(self, request):
        if request.headers.get("Authorization") != f"Bearer {KEY}":
            message = f"Incorrect API key provided: {request.headers.get('Authorization')}"
            return web.json_response({"error": {"message": message, "code": "invalid_api_key"}}, status=401)
        body = await request.json()
        if problem := self._problem(request, body):
            self.refusals.append(problem)
            return web.json_response(
                {"error": {"message": problem, "type": "invalid_request_error"}}, status=400
            )
        self.bodies.append(body)
        self.sizes.append(request.content_length)
        reply = self.script.popleft() if self.script else self.otherwise(body)
        await asyncio.sleep(reply.wait)
        if reply.drop:
            request.transport.abort()
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        made = [
            (f"call_{next(self._ids)}", name, a if isinstance(a, str) else json.dumps(a))
            for name, a in reply.calls
        ]
        events = _chat_events if "messages" in body else _responses_events
        stream, ending = events(reply, made, request.content_length // 4)
        try:
            await response.prepare(request)
            for event in stream:
                await response.write(f"data: {json.dumps(event)}\n\n".encode())
                await asyncio.sleep(reply.gap)
            if reply.gate:
                await reply.gate.wait()
            if not reply.cut:
                await response.write("".join(f"data: {event}\n\n" for event in ending).encode())
        except ConnectionError:
            pass
        return response

    def _problem(self, request, body):
        if request.content_type != "application/json":
            return "the body must be JSON"
        unanswered = set()
        for item in body.get("messages") or body["input"]:
            if answered := item.get("tool_call_id") or ("output" in item and item["call_id"]):
                if answered not in unanswered:
                    return "a tool result has no matching call"
                unanswered.remove(answered)
            elif item.get("type") == "function_call":
                unanswered.add(item["call_id"])
            elif unanswered:
                return "a tool call has no result"
            elif item.get("role") and not (item.get("content") or item.get("tool_calls")):
                return "a message has no content"
            for call in item.get("tool_calls", ()):
                unanswered.add(call["id"])
                if self.signature and not self.signature.items() <= call.items():
                    return "a call lacks its signature"
        return "a tool call has no result" if unanswered else None


def _chat_events(reply, made, tokens):
    def chunk(delta, finish=None):
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        return {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "m", "choices": [choice]}

    stream = [chunk({"role": "assistant", "content": piece}) for piece in reply.pieces]
    for index, (call_id, name, arguments) in enumerate(made):
        start = {
            "index": index,
            "id": call_id,
            "type": "function",
            "function": {"name": name, "arguments": ""},
        }
        stream.append(chunk({"tool_calls": [start | reply.extra]}))
        stream.append(chunk({"tool_calls": [{"index": index, "function": {"arguments": arguments}}]}))
    usage = {"prompt_tokens": tokens, "completion_tokens": len(stream), "total_tokens": tokens + len(stream)}
    ending = chunk({}, "tool_calls" if made else "stop"), chunk({}) | {"choices": [], "usage": usage}
    return stream, [*map(json.dumps, ending), "[DONE]"]


def _responses_events(reply, made, tokens):
    stream = [{"type": "response.output_text.delta", "delta": piece} for piece in reply.pieces]
    items = [{"type": "function_call", "call_id": id_, "name": name, "arguments": a} for id_, name, a in made]
    if reply.pieces:
        content = [{"type": "output_text", "text": "".join(reply.pieces), "annotations": []}]
        items.insert(
            0,
            {
                "type": "message",
                "id": "msg_1",
                "status": "completed",
                "role": "assistant",
                "content": content,
            },
        )
    stream += [{"type": "response.output_item.done", "item": item} for item in items]
    usage = {"input_tokens": tokens, "output_tokens": len(stream)}
    return stream, [json.dumps({"type": "response.completed", "response": {"output": items, "usage": usage}})]

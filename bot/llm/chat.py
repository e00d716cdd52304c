"""The Chat Completions API, as OpenAI and the many compatible servers speak it."""

from collections.abc import Iterator
from typing import Any
from uuid import uuid4

from bot.llm.messages import Call, Completion, Request, Step, Usage


def _messages(request: Request, origin: str) -> Iterator[dict[str, Any]]:
    yield {"role": "system", "content": request.instructions}
    for exchange in request.exchanges:
        yield {"role": "user", "content": exchange.question}
        for step in exchange.steps:
            own = step.origin == origin
            message: dict[str, Any] = {"role": "assistant", "content": step.text or None}
            if step.calls:
                message |= step.extra if own else {}
                message["tool_calls"] = [
                    {
                        "id": call.id,
                        "type": "function",
                        "function": {"name": call.name, "arguments": call.arguments},
                    }
                    | (call.extra if own else {})
                    for call in step.calls
                ]
            yield message
            for call in step.calls:
                yield {"role": "tool", "tool_call_id": call.id, "content": call.result}


class ChatApi:
    """Builds one request, then reads its stream."""

    path = "/chat/completions"

    def __init__(self) -> None:
        self._calls: dict[object, Call] = {}
        self._current: object = None
        self._extra: dict[str, Any] = {}
        self._usage: Usage | None = None
        self._finish: str | None = None

    @staticmethod
    def body(request: Request, origin: str, effort: str | None) -> dict[str, Any]:
        return {
            "tools": [{"type": "function", "function": tool} for tool in request.tools],
            "messages": list(_messages(request, origin)),
            "stream_options": {"include_usage": True},
            "reasoning_effort": effort,
        }

    def read(self, chunk: dict[str, Any]) -> str:
        """Take in one chunk and return its visible text."""
        if usage := chunk.get("usage"):
            cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens")
            self._usage = Usage(
                usage.get("prompt_tokens") or 0, cached or 0, usage.get("completion_tokens") or 0
            )
        if not chunk.get("choices"):
            return ""
        choice = chunk["choices"][0]
        self._finish = choice.get("finish_reason") or self._finish
        delta = choice.get("delta") or {}
        for piece in delta.get("tool_calls") or ():
            self._read_call(piece)
        for name in ("reasoning_content", "reasoning_details"):
            if value := delta.get(name):
                self._extra[name] = self._extra[name] + value if name in self._extra else value
        text = delta.get("content") or delta.get("refusal")
        return text if isinstance(text, str) else ""

    def _read_call(self, piece: dict[str, Any]) -> None:
        # Some servers send no index, so there a new id starts a new call.
        index = piece.get("index")
        self._current = index if index is not None else piece.get("id") or self._current
        call = self._calls.setdefault(self._current, Call("", "", ""))
        function = piece.get("function") or {}
        call.id = call.id or piece.get("id") or ""
        call.name = call.name or function.get("name") or ""
        call.arguments += function.get("arguments") or ""
        call.extra |= {k: v for k, v in piece.items() if v and k not in ("index", "id", "type", "function")}

    def completion(self, text: str, done: bool) -> Completion | None:
        """None if the stream ended early. Some servers give no finish reason, only the closing line."""
        if not (self._finish or done):
            return None
        cut_short = self._finish in ("length", "content_filter")
        calls = [] if cut_short else list(self._calls.values())
        for call in calls:
            call.id = call.id or uuid4().hex[:9]
        return Completion(Step(text, calls, self._extra if calls else {}), self._usage, cut_short)

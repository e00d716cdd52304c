"""The Responses API, with nothing stored on the server."""

from collections.abc import Iterator
from typing import Any

from bot.llm.errors import explain
from bot.llm.messages import Call, Completion, Request, Step, Usage


def _items(request: Request, origin: str) -> Iterator[dict[str, Any]]:
    for exchange in request.exchanges:
        yield {"role": "user", "content": exchange.question}
        for step in exchange.steps:
            own = step.extra if step.origin == origin else {}
            if "items" in own:
                yield from own["items"]
            else:
                if step.text:
                    yield {"role": "assistant", "content": step.text} | own
                for call in step.calls:
                    yield {
                        "type": "function_call",
                        "call_id": call.id,
                        "name": call.name,
                        "arguments": call.arguments,
                    }
            for call in step.calls:
                yield {"type": "function_call_output", "call_id": call.id, "output": call.result}


class ResponsesApi:
    """Builds one request, then reads its stream."""

    path = "/responses"

    def __init__(self) -> None:
        self._items: list[dict[str, Any]] = []
        self._ending: dict[str, Any] | None = None

    @staticmethod
    def body(request: Request, origin: str, effort: str | None) -> dict[str, Any]:
        return {
            "tools": [{"type": "function", **tool} for tool in request.tools],
            "instructions": request.instructions,
            "input": list(_items(request, origin)),
            "store": False,
            "reasoning": effort and {"effort": effort},
        }

    def read(self, event: dict[str, Any]) -> str:
        """Take in one event and return its visible text."""
        match event.get("type"):
            case "response.output_text.delta" | "response.refusal.delta":
                return str(event["delta"])
            case "response.output_item.done":
                self._items.append(event["item"])
            case "response.completed" | "response.incomplete":
                self._ending = event
            case "response.failed":
                raise explain(None, event["response"].get("error"))
            case "error":
                raise explain(None, event)
        return ""

    def completion(self, text: str, done: bool) -> Completion | None:
        """None if the stream ended early."""
        if not self._ending:
            return None
        cut_short = self._ending["type"] == "response.incomplete"
        calls = [
            Call(item["call_id"], item["name"], item.get("arguments") or "")
            for item in self._items
            if item["type"] == "function_call" and not cut_short
        ]
        # Reasoning must go back with the calls that it led to. An answer needs only its phase.
        phase = next(({"phase": item["phase"]} for item in self._items[::-1] if item.get("phase")), {})
        usage = None
        if counts := self._ending["response"].get("usage"):
            cached = (counts.get("input_tokens_details") or {}).get("cached_tokens")
            usage = Usage(counts["input_tokens"], cached or 0, counts["output_tokens"])
        return Completion(Step(text, calls, {"items": self._items} if calls else phase), usage, cut_short)

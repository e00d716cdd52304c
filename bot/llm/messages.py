"""A conversation, in a form that suits both model APIs. History stores Exchange as JSON: add fields only."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from msgspec import Struct


class Call(Struct, omit_defaults=True):
    """A call holds its own result, so no trimming can part them."""

    id: str
    name: str
    arguments: str
    result: str = ""
    extra: dict[str, Any] = {}  # fields that the provider wants back, such as a signature

    @property
    def failed(self) -> bool:
        return self.result.startswith('{"error":')


class Step(Struct, omit_defaults=True):
    """One reply of the model, or lookups made on its behalf."""

    text: str = ""
    calls: list[Call] = []
    extra: dict[str, Any] = {}  # reasoning: sent back, never shown
    origin: str = ""  # which model wrote it; only that one is sent the extras


class Exchange(Struct, omit_defaults=True):
    question: str
    steps: list[Step] = []

    @property
    def calls(self) -> list[Call]:
        return [call for step in self.steps for call in step.calls]


class Usage(Struct, frozen=True):
    input: int = 0
    cached: int = 0
    output: int = 0


@dataclass(frozen=True)
class Request:
    model: str
    instructions: str
    tools: Sequence[dict[str, Any]]  # name, description, parameters, strict
    exchanges: Sequence[Exchange]
    must_answer: bool = False  # no more tool calls


@dataclass(frozen=True)
class Completion:
    step: Step
    usage: Usage | None
    cut_short: bool = False  # by the output limit or a content filter


class TextSink(Protocol):
    def write(self, delta: str) -> None: ...

    def clear(self) -> None:
        """Take back what was written: the reply starts again."""


class ModelError(Exception):
    """The message is shown as it is, and never repeats the provider's words."""


class ModelBusy(ModelError):
    """Worth another try."""

    retry_after: float | None = None


class TooLong(ModelError):
    """The request does not fit the model's context."""


class Rejected(ModelError):
    """The server refused the request as malformed."""

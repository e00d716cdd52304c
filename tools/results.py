"""What every tool is given and what it returns."""

from collections.abc import Awaitable
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import ClassVar, Literal

from msgspec import Struct

Units = Literal["celsius", "fahrenheit"]


class Source(Struct, frozen=True, kw_only=True):
    provider: str
    as_of: datetime | date  # a time is in the exchange's or the place's own zone
    url: str | None = None  # a page for people, never a request with a key
    period: str | None = None
    stale: bool = False  # the provider failed, so this is the last known value


class Result(Struct, frozen=True, kw_only=True):
    """Figures are plain numbers in whole units. A field that holds a percentage has `percent` in its name."""

    # Fields that only cards need (bars for a chart): kept from the model and from history.
    display_only: ClassVar[tuple[str, ...]] = ()

    sources: tuple[Source, ...]
    notes: tuple[str, ...] = ()  # sentences that the reader must see, such as "The market was closed."


@dataclass(frozen=True)
class Asker:
    """The person behind a call. It is injected, never taken from the model."""

    units: Units | None = None
    zone: str | None = None
    home: str | None = None
    # A tool may return at once and leave a fuller result here; its card is then replaced in place.
    amendments: list[Awaitable[Result]] = field(default_factory=list)

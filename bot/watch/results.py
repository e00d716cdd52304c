"""What the tools for alerts, briefs and watchlists return."""

from datetime import date, datetime
from typing import Literal

from msgspec import Struct

from tools.results import Result

Noun = Literal["alert", "brief"]


class Item(Struct, frozen=True, omit_defaults=True):
    number: int
    description: str
    yours: bool = True
    paused: bool = False


class Confirmation(Result, frozen=True, kw_only=True):
    kind: Noun
    set: Item
    name: str | None = None
    price_now: float | None = None
    currency: str | None = None
    next_run: datetime | None = None


class Items(Result, frozen=True, kw_only=True):
    kind: Noun
    items: tuple[Item, ...]


class Removal(Result, frozen=True, kw_only=True):
    kind: Noun
    removed: tuple[Item, ...]


class Mover(Struct, frozen=True):
    symbol: str
    price: float
    currency: str
    change_percent: float | None
    date: date


class Watchlist(Result, frozen=True, kw_only=True):
    listings: tuple[Mover, ...]  # the biggest rise first
    without_price: tuple[str, ...] = ()

"""The values that pass between the platforms and the engine."""

from datetime import date
from typing import Literal

from msgspec import Struct


class Incoming(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Something to answer. It is stored before it is acknowledged, so it holds all that a reply needs."""

    platform: str
    key: str  # the same for every delivery of this message, and unique on its platform
    kind: Literal["message", "command", "button", "scheduled"]
    workspace: str  # team or guild; "" for a Discord DM
    channel: str  # for a Discord thread, its parent channel
    thread: str | None = None  # the id of the thread's root message, if it was said in a thread
    message_id: str | None = None  # the person's own message; commands and buttons have none
    user: str
    user_name: str = ""
    roles: tuple[str, ...] = ()
    text: str  # plain, without the mention; commands and buttons read "/stock AAPL"
    lane: str  # messages with one lane are answered in order
    direct: bool = False  # a DM with the bot
    addressed: bool = True  # False: said in a thread without a mention, so the inbox decides
    private: bool = False  # only the asker may see the reply; the inbox sets it
    route: dict[str, str] = {}  # the platform's own, such as a reply token: secret, and erased once answered


class Link(Struct, frozen=True):
    text: str
    url: str | None = None


class Button(Struct, frozen=True):
    """A click comes back as an Incoming with `command` as its text, so buttons outlive the process."""

    label: str
    command: str  # at most 100 characters
    style: Literal["plain", "primary", "danger"] = "plain"


class Series(Struct, frozen=True):
    label: str
    values: tuple[float | None, ...]  # in step with Chart.days


class Chart(Struct, frozen=True, kw_only=True):
    """Data for a picture or a text chart. Days are evenly spaced: closed ones leave no gap."""

    title: str
    unit: str  # "USD", "GBp", "points", "%"
    days: tuple[date, ...]
    lines: tuple[Series, ...]
    overlays: tuple[Series, ...] = ()  # thinner lines, such as moving averages
    volume: tuple[float, ...] = ()
    caption: str = ""


class Card(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Every string is plain text that the sender escapes, never markup."""

    title: str
    url: str | None = None
    headline: str = ""  # the main figure, shown large or bold
    lines: tuple[Link, ...] = ()  # a line each, linked where there is a URL
    fields: tuple[tuple[str, str], ...] = ()
    table: tuple[tuple[str, ...], ...] = ()  # the first row is the header
    code: str = ""  # shown whole and exactly, in monospace: a call to approve, a diff
    notes: tuple[str, ...] = ()
    sources: tuple[Link, ...] = ()  # the footer: provider and as-of time
    tone: Literal["neutral", "up", "down", "warning"] = "neutral"
    chart: Chart | None = None
    buttons: tuple[Button, ...] = ()


class Answer(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The whole reply as it stands: cards first, then text. A later one replaces it."""

    cards: tuple[Card, ...] = ()
    text: str = ""  # Markdown from anyone: it must never ping
    status: str = ""  # in drafts, what the bot is doing
    buttons: tuple[Button, ...] = ()
    notify: str | None = None  # the one person to ping: the owner of an alert


class Option(Struct, frozen=True):
    name: str
    description: str
    required: bool = False
    suggest: bool = False  # offer completions as it is typed


class CommandSpec(Struct, frozen=True):
    """What a platform registers. The options' values, joined in this order, are the command's text."""

    name: str
    description: str
    options: tuple[Option, ...]
    example: str

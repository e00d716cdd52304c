"""Keeping a place's alerts and briefs. Every change is safe to repeat, since a turn can be run again."""

import re

from sqlalchemy import Connection

from adapters.messages import Incoming
from bot.store import feeds, watches
from bot.store.keys import to_json
from bot.store.watches import Kind, Watch
from bot.watch.results import Item, Noun
from bot.watch.rules import describe
from tools.errors import BadArgument
from tools.stocks.symbols import read

LIMITS = {"alert": (50, 200), "brief": (5, 10)}  # for a person, and for a channel


def noun(kind: Kind) -> Noun:
    return "brief" if kind == "brief" else "alert"


def item(watch: Watch, who: Incoming) -> Item:
    return Item(watch.id, describe(watch), watch.user == who.user, watch.status == "paused")


def listed(connection: Connection, who: Incoming, sort: Noun) -> list[Watch]:
    return [watch for watch in watches.in_place(connection, who) if noun(watch.kind) == sort]


def keep(
    connection: Connection,
    who: Incoming,
    kind: Kind,
    subject: str,
    rule: object,
    state: object,
    memo: object = None,
) -> Item:
    watches.hold_feeds(connection)
    sort = noun(kind)
    here = listed(connection, who, sort)
    words = describe(Watch(0, kind, subject, to_json(rule), to_json(state), 0, who.user, ""))
    if same := [watch for watch in here if watch.user == who.user and describe(watch) == words]:
        return Item(same[0].id, words)
    each, in_all = LIMITS[sort]
    if list(map(noun, watches.kinds_of_person(connection, who))).count(sort) >= each:
        raise BadArgument(f"You have reached the limit of {each} {sort}s. Remove one: `/{sort} list`.")
    if len(here) >= in_all:
        raise BadArgument(
            f"This channel has reached the limit of {in_all} {sort}s. Remove one: `/{sort} list`."
        )
    watch = watches.add(connection, who, kind, subject, rule, state)
    feeds.wake(connection, who.platform, watch, memo)
    return Item(watch.id, words)


def remove(connection: Connection, who: Incoming, sort: Noun, typed: str, is_admin: bool) -> list[Item]:
    """By numbers, by a ticker, or "all". Without a number, it takes only the asker's own."""
    watches.hold_feeds(connection)
    here = listed(connection, who, sort) + [
        w for w in watches.removed_by(connection, who) if noun(w.kind) == sort
    ]
    text = re.sub(r"(?i)\b(?:alert|brief)s?\b|\bmy\b|\band\b|#", " ", typed).strip(" ?!.")
    if re.fullmatch(r"[0-9]{1,18}(?:[\s,]+[0-9]{1,18})*", text):
        numbers = set(map(int, re.findall(r"\d+", text)))
        if missing := numbers - {watch.id for watch in here}:
            raise BadArgument(f"There is no {sort} {min(missing)} here. See `/{sort} list`.")
        chosen = [watch for watch in here if watch.id in numbers]
        if not is_admin and any(watch.user != who.user for watch in chosen):
            raise BadArgument(f"Only its owner or an admin can remove that {sort}.")
    else:
        chosen = [watch for watch in here if watch.user == who.user]
        if text and text.lower() != "all":
            symbol = read(text).symbol
            chosen = [watch for watch in chosen if describe(watch).startswith(f"{symbol} ")]
        if not chosen or (not text and len(chosen) > 1):
            raise BadArgument(f"Give the {sort}'s number, as in `/{sort} remove 12`. See `/{sort} list`.")
    for watch in chosen:
        watches.remove(connection, who, watch)
    return [Item(watch.id, describe(watch)) for watch in chosen]


def resume(connection: Connection, who: Incoming) -> int:
    watches.hold_feeds(connection)
    resumed = watches.resume_place(connection, who)
    for watch in resumed:
        feeds.wake(connection, who.platform, watch)
    return len(resumed)

"""/bellwether: help, reset, sources, usage and forget."""

from functools import partial

from adapters.messages import Card, Link
from bot.commands.table import SPECS
from bot.engine.budget import Budget
from bot.engine.turn import Turn
from bot.llm.messages import Usage
from bot.llm.prices import cost
from bot.store import history, retention, usage
from bot.store.database import Database


def show_help(turn: Turn) -> None:
    turn.add_card(
        Card(
            title="Bellwether",
            headline="Ask in your own words, write $AAPL, or use a command.",
            lines=tuple(Link(f"{spec.example} — {spec.description}") for spec in SPECS),
            notes=("Commands also work after a mention and in a DM. None of this is investment advice.",),
        )
    )


def reset(turn: Turn) -> None:
    turn.effects.append(partial(history.add, incoming=turn.incoming, exchange=None))
    turn.say("Done. This conversation starts afresh.")


def forget(turn: Turn) -> None:
    turn.effects.append(partial(retention.forget_person, incoming=turn.incoming))
    turn.say(
        "I have deleted your messages and their answers, your settings, alerts and briefs. "
        "Today's token count stays until it expires, and posts in the chat itself stay where they are."
    )


async def show_sources(turn: Turn, database: Database, token: str) -> None:
    if token:
        last = await database.persist(history.by_token, turn.incoming, token)
    else:
        last = turn.history[-1] if turn.history else None
    if not last:
        turn.say("I have no earlier answer here. Ask something first.")
    elif not last.sources:
        turn.say("That answer used no data, so it has no sources.")
    else:
        turn.add_card(Card(title="Sources", lines=last.sources))


async def show_usage(turn: Turn, database: Database, budget: Budget) -> None:
    fields = []
    for scope, cap in budget.caps(turn).items():
        rows = await database.persist(usage.spent, usage.account(turn.incoming), scope)
        fields.append(({"user": "You"}.get(scope, f"This {scope}"), _spending(rows, cap)))
    turn.add_card(
        Card(
            title="Model tokens today",
            fields=tuple(fields),
            notes=(
                "Days end at 00:00 UTC. The share of tool schemas is an estimate; cost is at list prices.",
            ),
        )
    )


def _spending(rows: list[usage.Spent], cap: int) -> str:
    total = Usage(*(sum(getattr(row.usage, name) for row in rows) for name in ("input", "cached", "output")))
    parts = [
        f"{total.input + total.output:,} tokens" + (f" of {cap:,}" if cap else ""),
        f"{total.input:,} input ({total.cached:,} cached), {total.output:,} output",
    ]
    if total.input:
        parts.append(f"{sum(row.schemas for row in rows) / total.input:.0%} of input on tool schemas")
    costs = [cost(row.model, row.usage) for row in rows]
    if costs and None not in costs:
        parts.append(f"cost ${sum(filter(None, costs)):,.4f}")
    return "\n".join(parts)

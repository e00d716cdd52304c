from __future__ import annotations

import asyncio
import enum
import functools
import subprocess
import sys
import threading
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Annotated, Literal, NotRequired, TypedDict

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel, Field

from bot.errors import SetupError
from bot.toolbox.functions import show_call, tool_from
from bot.toolbox.threads import MAX_THREADS
from tools.errors import BadArgument, ToolError


class Broker:
    pass


class Side(enum.Enum):
    BUY = "buy"
    SELL = "sell"


class Note(TypedDict):
    text: str
    author: NotRequired[str]


@dataclass
class Leg:
    symbol: str
    shares: int = 10
    notes: list[Note] = field(default_factory=list)


class Group(BaseModel):
    title: str = "all"
    groups: list[Group] = []


def order(
    broker: Broker,
    leg: Leg,
    /,
    side: Side = Side.BUY,
    *,
    limit: Annotated[Decimal, Field(gt=0)] | None = None,
    day: date | None = None,
    until: Literal["close", "cancelled"] = "close",
    group: Group | None = None,
    json: int = Field(1, le=5),
):
    """Place an order."""
    return locals()


def nodes(schema):
    if isinstance(schema, dict):
        yield schema
    for child in schema.values() if isinstance(schema, dict) else schema if isinstance(schema, list) else ():
        yield from nodes(child)


async def place(**arguments):
    return await tool_from(order, [Broker]).run(arguments, {Broker: "the broker"})


def test_schema_is_strict_and_hides_what_is_injected():
    tool = tool_from(order, [Broker])

    jsonschema.Draft202012Validator.check_schema(tool.parameters)
    objects = [node for node in nodes(tool.parameters) if "properties" in node]
    assert tool.strict
    assert len(objects) == 4
    assert all(o["additionalProperties"] is False and o["required"] == list(o["properties"]) for o in objects)
    assert list(tool.parameters["properties"]) == ["leg", "side", "limit", "day", "until", "group", "json"]
    assert tool.parameters["properties"]["side"] == {
        "type": ["string", "null"],
        "enum": ["buy", "sell", None],
        "description": 'Default: "buy"',
    }


@pytest.mark.parametrize(
    "section",
    [
        "Args:\n    city: Which\n        city.",
        "Parameters\n----------\ncity : str\n    Which city.",
        ":param city: Which city.\n:returns: Text.",
    ],
)
def test_each_docstring_style_describes_the_arguments(section):
    def visit(city: str): ...

    visit.__doc__ = f"Visit a city.\n\n{section}"
    tool = tool_from(visit)

    assert tool.description == "Visit a city."
    assert tool.parameters["properties"] == {"city": {"type": "string", "description": "Which city."}}


async def test_arguments_arrive_as_the_types_that_were_asked_for():
    got = await place(leg={"symbol": 7203}, side=" SELL", limit=0.1, day="2026-03-04")

    assert (got["broker"], got["leg"], got["side"]) == ("the broker", Leg("7203"), Side.SELL)
    assert (got["limit"], got["day"]) == (Decimal("0.1"), date(2026, 3, 4))


async def test_null_means_the_default_at_every_depth():
    arguments = dict.fromkeys(["side", "limit", "day", "until", "json"]) | {
        "leg": {"symbol": "A", "shares": None, "notes": [{"text": "x", "author": None}]},
        "group": {"title": None, "groups": [{"title": "inner", "groups": None}]},
    }
    jsonschema.validate(arguments, tool_from(order, [Broker]).parameters)

    got = await place(**arguments)

    assert got["leg"] == Leg("A", 10, [{"text": "x"}])
    assert got["group"] == Group(groups=[Group(title="inner")])
    assert (got["side"], got["until"], got["json"]) == (Side.BUY, "close", 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"broker": "mine"}, "Unknown argument broker. Use only: leg, side"),
        ({"leg": {"symbol": "A", "qty": 1}}, "Unknown argument leg.qty"),
        ({"leg": {}}, "Missing argument leg.symbol"),
        ({"leg": {"symbol": "A", "shares": True}}, "leg.shares: give a number"),
        ({"leg": {"symbol": "A", "shares": 1.5}}, "leg.shares: .*integer"),
        ({"side": "hold"}, 'side: use one of "buy","sell"'),
        ({"limit": -1}, "limit: .*greater than 0"),
        ({"limit": "NaN"}, "limit: .*finite"),
        ({"day": "soon"}, "day: .*date"),
        ({"json": 6}, "json: .*5"),
    ],
)
async def test_a_bad_call_says_how_to_correct_it(arguments, message):
    with pytest.raises(BadArgument, match=message):
        await place(**{"leg": {"symbol": "A"}} | arguments)


async def test_a_mapping_works_without_strict_mode():
    def weigh(weights: dict[str, float], scale: int = 2):
        return {symbol: weight * scale for symbol, weight in weights.items()}

    tool = tool_from(weigh)

    assert not tool.strict
    assert await tool.run({"weights": {"A": 1.5}, "scale": None}, {}) == {"A": 3}


async def test_preview_shows_the_validated_call_and_runs_nothing():
    def sell(symbol: str, shares: int = 5):
        raise AssertionError

    assert await tool_from(sell).preview({"symbol": "A\u202e"}, {}) == 'sell(symbol="A\\u202e", shares=5)'


@given(st.text())
def test_a_shown_call_hides_no_character(text):
    assert show_call("send", {"text": text}).isprintable()


def test_every_unusable_parameter_is_named():
    def report(untyped, *rest: str): ...

    def connect(broker: Broker): ...

    with pytest.raises(SetupError, match=r"a.py: report\(\): `untyped` has no type.*`\*rest"):
        tool_from(report, origin="a.py")
    with pytest.raises(SetupError, match="`broker` is a Broker, which a model cannot send"):
        tool_from(connect)


async def test_an_async_function_under_a_plain_decorator_is_awaited():
    async def double(number: int):
        return number * 2

    @functools.wraps(double)
    def logged(*args, **kwargs):
        return double(*args, **kwargs)

    assert await tool_from(logged, origin="a.py").run({"number": 2}, {}) == 4


@pytest.mark.parametrize("error", [SystemExit(2), KeyboardInterrupt(), asyncio.CancelledError()])
async def test_exiting_is_an_ordinary_failure(error):
    def leave():
        raise error

    async def leave_later():
        raise error

    for function in (leave, leave_later):
        with pytest.raises(ToolError, match=type(error).__name__):
            await tool_from(function, origin="a.py").run({}, {})


async def test_a_hung_tool_holds_up_no_other_and_abandoned_calls_never_start():
    release, started = threading.Event(), []

    def hang():
        started.append(1)
        release.wait()

    def quick():
        return "here"

    tool = tool_from(hang)
    calls = [asyncio.ensure_future(tool.run({}, {})) for _ in range(MAX_THREADS + 5)]
    while len(started) < MAX_THREADS:
        await asyncio.sleep(0.005)

    assert await tool_from(quick).run({}, {}) == await asyncio.to_thread(quick)

    for call in calls:
        call.cancel()
    await asyncio.wait(calls)
    release.set()
    await tool.run({}, {})
    assert len(started) == MAX_THREADS + 1


async def test_a_blocking_async_tool_leaves_the_bot_running_and_keeps_its_loop():
    entered, release = threading.Event(), threading.Event()

    async def block():
        entered.set()
        assert release.wait(20)
        return asyncio.get_running_loop()

    tool = tool_from(block, origin="blocking.py")
    call = asyncio.ensure_future(tool.run({}, {}))
    await asyncio.to_thread(entered.wait)
    release.set()

    assert await call is await tool.run({}, {}) is not asyncio.get_running_loop()


def test_a_hung_tool_does_not_hold_up_exit():
    script = """
import asyncio, threading
from bot.toolbox.functions import tool_from
entered = threading.Event()
def hang():
    entered.set()
    threading.Event().wait()
async def main():
    call = asyncio.ensure_future(tool_from(hang).run({}, {}))
    await asyncio.to_thread(entered.wait)
asyncio.run(main())
"""
    assert subprocess.run([sys.executable, "-c", script], timeout=60).returncode == 0

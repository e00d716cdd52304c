import asyncio
import io
import os
import re
import sys
from datetime import date

from hypothesis import given
from hypothesis import strategies as st
from prompt_toolkit.application import create_app_session
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output import DummyOutput
from rich.console import Console

from adapters.messages import Answer, Button, Card, Chart, CommandSpec, Incoming, Link, Series
from adapters.terminal import TerminalSender
from adapters.terminal.prompt import Prompt
from adapters.terminal.render import render
from tests.adapters.fakes import FakeReceipts
from tests.world.service import until


def terminal(tty):
    return Console(file=io.StringIO(), force_terminal=tty, width=40, height=10, _environ={"TERM": "xterm"})


def start(sender, kind="message"):
    incoming = Incoming(
        platform="terminal", key="k", kind=kind, workspace="", channel="", user="", text="", lane=""
    )
    return sender.reply(incoming, FakeReceipts())


def screen(console):
    """What is left to read, scrollback included. The cursor cannot go above the screen's top."""
    rows, at = [""], 0
    for piece in re.findall(r"\x1b\[[\d;?]*[a-zA-Z]|[^\r]", console.file.getvalue()):
        if piece == "\n":
            at += 1
            rows += [""] * (at == len(rows))
        elif piece == "\x1b[1A":
            at = max(at - 1, len(rows) - console.height, 0)
        elif piece == "\x1b[2K":
            rows[at] = ""
        elif len(piece) == 1:
            rows[at] += piece
    return [row.rstrip() for row in rows if row.strip()]


async def test_a_pipe_gets_the_final_answer_alone_and_unwrapped():
    sender, url = TerminalSender(terminal(False)), "https://example.com/" + "a" * 80
    card = Card(
        title="Apple",
        table=(("Year", "Revenue"), ("FY2023", "$383.285B"), ("FY2003", "$6.207B")),
        sources=(Link("SEC", url),),
        buttons=(Button("Five years", "/chart AAPL 5y"),),
    )
    reply = start(sender)
    reply.show(Answer(text="A draft", status="Looking"))
    await asyncio.sleep(0)
    await reply.finish(Answer(cards=(card,), text="word " * 20 + "end"))
    assert sender.console.file.getvalue().splitlines() == [
        "Apple",
        "Year      Revenue",
        "FY2023  $383.285B",
        "FY2003    $6.207B",
        f"SEC {url}",
        "→ /chart AAPL 5y  Five years",
        "",
        "word " * 20 + "end",
    ]


async def test_a_draft_taller_than_the_screen_is_replaced_without_a_trace():
    sender = TerminalSender(terminal(True))
    reply = start(sender)
    reply.show(Answer(text="\n".join(f"draft {n}" for n in range(30)), status="Writing"))
    await until(lambda: "… Writing" in screen(sender.console))
    final = [f"final {n} <ticker>" for n in range(30)]
    await reply.finish(Answer(text="\n".join(final)))
    assert screen(sender.console) == final


async def test_an_abandoned_draft_is_erased():
    sender = TerminalSender(terminal(True))
    reply = start(sender)
    reply.show(Answer(text="draft"))
    await until(lambda: screen(sender.console))
    reply.abandon()
    assert not screen(sender.console)


async def test_an_alert_is_printed_but_is_not_the_last_answer():
    sender = TerminalSender(terminal(False))
    await start(sender).finish(Answer(text="asked"))
    await start(sender, "scheduled").finish(Answer(text="alert"))
    assert (screen(sender.console), sender.last.text) == (["asked", "alert"], "asked")


@given(st.lists(st.sampled_from(["\x1b[2J", "\x9b", "\r", "\x07", "&#27;", "&#13;", "[/b]", "`", "\u202e"])))
def test_control_characters_and_markup_stay_text(pieces):
    text = "[red]" + "".join(pieces)
    chart = Chart(title=text, unit=text, days=(date(2025, 1, 2),), lines=(Series(text, (1,)),), caption=text)
    card = Card(
        title=text,
        fields=((text, text),),
        table=((text,),),
        code=text,
        lines=(Link(text, text),),
        chart=chart,
    )
    lines = render(
        Answer(cards=(card,), text=text, status=text, buttons=(Button(text, text),)), terminal(True)
    )
    assert all(line.plain.isprintable() for line in lines)
    assert lines[0].plain.startswith("[red]")


def test_a_text_chart_fits_and_rises_with_the_price():
    days = tuple(date(2025, 1, day) for day in range(1, 21))
    chart = Chart(title="A", unit="USD", days=days, lines=(Series("Close", tuple(range(100, 120))),))
    lines = [line.plain for line in render(Answer(cards=(Card(title="A", chart=chart),)), terminal(False))]
    top, bottom = lines[1], lines[10]
    assert top.startswith("119.00") and bottom.startswith("100.00")
    assert len(bottom) < 15 < len(top) <= 40


async def test_lines_are_read_from_a_pipe_until_it_ends(monkeypatch):
    reading, writing = os.pipe()
    os.write(writing, "Zürich\r\n\nlast".encode())
    os.close(writing)
    with os.fdopen(reading, encoding="utf-8") as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        prompt = Prompt([])
        assert [await prompt.read_line("> ") for _ in range(4)] == ["Zürich", "", "last", None]


async def test_ctrl_c_clears_the_line_and_ctrl_d_ends(monkeypatch):
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    with create_pipe_input() as keys, create_app_session(keys, DummyOutput()):
        prompt = Prompt([CommandSpec("stock", "A quote", (), "/stock AAPL")])
        keys.send_text("mistake\x03/stock AAPL\r\x04")
        assert [await prompt.read_line("> ") for _ in range(2)] == ["/stock AAPL", None]

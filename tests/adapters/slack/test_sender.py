import asyncio

import pytest
from msgspec.structs import replace

from adapters.messages import Answer, Button, Card, Chart, Incoming, Link, Series
from adapters.ports import Superseded, Undeliverable
from tests.adapters.fakes import FakeReceipts
from tests.world.service import until
from tests.world.slack import CHANNEL, TEAM, USER

APPLE = Card(title="Apple (AAPL)", headline="$217.20", buttons=(Button("Chart", "/chart AAPL"),))
APPLE_TEXT = "Apple (AAPL)\n$217.20"


def writes(slack):
    return [method.removeprefix("chat.") for method, _ in slack.calls if method.startswith("chat.")]


def texts(slack, sent):
    return [reply.text for reply in slack.replies(sent)]


async def show(slack, sent, reply, draft, expected):
    reply.show(draft)
    await until(lambda: texts(slack, sent) == [expected])


async def test_a_card_and_then_words_stream_into_one_message_in_the_thread(slack, sender, heard):
    sent, incoming = await heard(slack.mention("price of AAPL"))
    reply = sender.reply(incoming, FakeReceipts())

    await show(slack, sent, reply, Answer(cards=(APPLE,), status="Thinking"), APPLE_TEXT)
    await show(slack, sent, reply, Answer(cards=(APPLE,), text="It is"), f"{APPLE_TEXT}\nIt is")
    await reply.finish(Answer(cards=(APPLE,), text="It is up.", buttons=(Button("News", "/news AAPL"),)))

    [message] = slack.replies(sent)
    assert (message.text, message.thread, message.streaming) == (f"{APPLE_TEXT}\nIt is up.", sent.ts, False)
    assert message.buttons == {"Chart": "/chart AAPL", "News": "/news AAPL"}
    assert writes(slack) == ["startStream", "appendStream", "stopStream"]

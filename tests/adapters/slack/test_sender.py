import asyncio
from datetime import date

import pytest
from msgspec.structs import replace

from adapters.messages import Answer, Button, Card, Chart, Link, Series
from adapters.ports import Undeliverable
from adapters.slack.sender import SlackReply
from tests.adapters.fakes import FakeReceipts
from tests.adapters.slack.helpers import APPLE, APPLE_TEXT, limit, refuse, scheduled, show, texts, writes
from tests.world.service import shared_json, until
from tests.world.slack import CHANNEL, USER

pytestmark = pytest.mark.filterwarnings("ignore:assistant.threads.setStatus is deprecated")

PINGS = "@everyone @here <!channel> <!here|here> <@U0BOB> <!subteam^S123>"
CHARTED = replace(
    APPLE, chart=Chart(title="AAPL", unit="USD", days=(date(2026, 1, 2),), lines=(Series("AAPL", (1.0,)),))
)


@pytest.fixture
def drawn(monkeypatch):
    async def draw(chart):
        return b"png"

    monkeypatch.setattr("adapters.picture.draw", draw)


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


async def test_an_answer_that_is_ready_at_once_is_one_call(slack, sender, heard):
    sent, incoming = await heard(slack.dm("$AAPL"))
    reply = sender.reply(incoming, FakeReceipts())

    reply.show(Answer(status="Looking up AAPL"))
    reply.show(Answer(cards=(APPLE,)))
    await reply.finish(Answer(cards=(APPLE,)))

    assert texts(slack, sent) == [APPLE_TEXT]
    assert (writes(slack), slack.statuses) == (["postMessage"], {})


async def test_words_before_a_tool_call_give_way_to_its_card(slack, sender, heard):
    sent, incoming = await heard(slack.mention("how is apple"))
    reply = sender.reply(incoming, FakeReceipts())

    await show(slack, sent, reply, Answer(text="Let me check."), "Let me check.")
    await show(slack, sent, reply, Answer(cards=(APPLE,)), APPLE_TEXT)
    await reply.finish(Answer(cards=(APPLE,), text="Up."))

    assert (texts(slack, sent), slack.open_streams) == ([f"{APPLE_TEXT}\nUp."], [])


@pytest.mark.parametrize("error", ["message_not_in_streaming_state", "stopped_by_user"])
async def test_a_stream_that_was_closed_on_us_is_finished_in_place(slack, sender, heard, error):
    sent, incoming = await heard(slack.mention("hi"))
    reply = sender.reply(incoming, FakeReceipts())
    await show(slack, sent, reply, Answer(text="One"), "One")

    slack.end_streams(error)
    reply.show(Answer(text="One two"))
    await until(lambda: slack.refusals)
    await reply.finish(Answer(text="One two three"))

    assert texts(slack, sent) == ["One two three"]


@pytest.mark.parametrize("size", [9_000, 120_000])
async def test_a_long_answer_arrives_whole_in_the_thread(slack, sender, heard, size):
    slack.rate_limits = False
    code = "```\n" + "\n".join(f"row{n:06}" for n in range(size // 20)) + "\n```"
    text = " ".join(f"word{n:05}" for n in range(size // 20)) + f"\n\n{code}"
    sent, incoming = await heard(slack.mention("tell me all"))
    reply = sender.reply(incoming, FakeReceipts())

    await show(slack, sent, reply, Answer(text=text[:99]), text[:99])
    await reply.finish(Answer(text=text))

    assert " ".join(texts(slack, sent)).replace("```", "").split() == text.replace("```", "").split()
    assert all(part.count("```") % 2 == 0 for part in texts(slack, sent))
    assert (slack.refusals, slack.open_streams) == ([], [])


@pytest.mark.parametrize("refusals", [1, 2])
async def test_an_answer_that_slack_refuses_is_sent_in_a_simpler_form(slack, sender, heard, refusals):
    sent, incoming = await heard(slack.mention("hi"))
    refuse(slack, "chat.postMessage", "invalid_blocks", times=refusals)

    await sender.reply(incoming, FakeReceipts()).finish(Answer(cards=(APPLE,), text="word " * 1800 + PINGS))

    assert texts(slack, sent)[0].startswith(APPLE_TEXT)
    assert " ".join(texts(slack, sent)).count("word") == 1800
    assert max(map(len, texts(slack, sent))) < 4000
    assert slack.pings == []


async def test_tables_stream_as_aligned_blocks(slack, sender, heard):
    table = "| Name | P/E |\n|---|---|\n| AAPL | 31.5 |\n| MSFT | 8.25 |\n"
    text = f"First:\n\n{table}\nSecond:\n\n{table}"
    sent, incoming = await heard(slack.mention("compare"))
    reply = sender.reply(incoming, FakeReceipts())

    for end in range(6, len(text), 7):
        reply.show(Answer(text=text[:end]))
        await asyncio.sleep(0.012)
    await reply.finish(Answer(text=text))

    [message] = slack.replies(sent)
    assert message.text.count("```\nName   P/E\nAAPL  31.5\nMSFT  8.25\n```") == 2
    assert not any("|" in seen for _, seen in message.revisions)
    assert "update" not in writes(slack)


async def test_a_mention_split_across_chunks_pings_nobody(slack, sender, heard):
    sent, incoming = await heard(slack.mention("hi"))
    reply = sender.reply(incoming, FakeReceipts())

    for text in ("Hi <", "Hi <!chan", "Hi <!channel> <"):
        await show(slack, sent, reply, Answer(text=text), text)
    await reply.finish(Answer(text="Hi <!channel> <@U0BOB>"))

    assert (texts(slack, sent), slack.pings) == (["Hi <!channel> <@U0BOB>"], [])


async def test_no_part_of_a_card_or_of_the_question_pings(slack, sender, heard):
    links = (Link(PINGS), Link(PINGS, "https://example.com/><!channel>"))
    card = Card(
        title=PINGS, headline=PINGS, lines=links, fields=((PINGS, PINGS),), notes=(PINGS,), sources=links
    )
    sent, incoming = await heard(slack.command(f"/ask {PINGS}"))

    await sender.reply(incoming, FakeReceipts()).finish(Answer(cards=(card,), text=PINGS))

    assert (texts(slack, sent)[0].count(PINGS), slack.pings) == (11, [])


async def test_an_alert_pings_its_owner_alone(slack, sender):
    await sender.reply(scheduled(thread="1.5"), FakeReceipts()).finish(Answer(text=PINGS, notify=USER))

    assert len(slack.posts(CHANNEL, "1.5")) == 1
    assert slack.pings == [f"<@{USER}>"]


@pytest.mark.parametrize("error", ["channel_not_found", "is_archived", "not_in_channel"])
async def test_an_alert_for_a_closed_channel_is_undeliverable(slack, sender, error):
    slack.closed[CHANNEL] = error

    with pytest.raises(Undeliverable):
        await sender.reply(scheduled(), FakeReceipts()).finish(Answer(text="NVDA is above 200"))


async def test_past_the_stream_budget_each_answer_is_one_plain_post(slack, sender, heard):
    _, incoming = await heard(slack.mention("hi"))

    async def answer(thread):
        reply = sender.reply(replace(incoming, channel=f"C{thread}", message_id=thread), FakeReceipts())
        reply.show(Answer(text="One"))
        await asyncio.sleep(0.02)
        await reply.finish(Answer(text="One two"))

    await asyncio.gather(*(answer(f"{n}.1") for n in range(30)))

    assert [message.text for message in slack.messages.values()] == ["One two"] * 30
    assert (writes(slack).count("startStream"), writes(slack).count("postMessage")) == (20, 10)
    assert slack.refusals == []


async def test_with_streams_and_edits_rate_limited_neither_figures_nor_words_wait(slack, sender, heard):
    sent, incoming = await heard(slack.mention("price of AAPL"))
    limit(slack, "chat.startStream")
    limit(slack, "chat.update")
    reply = sender.reply(incoming, FakeReceipts())

    await show(slack, sent, reply, Answer(cards=(APPLE,), status="Thinking"), APPLE_TEXT)
    await asyncio.wait_for(reply.finish(Answer(cards=(APPLE,), text="Up.")), 10)

    assert texts(slack, sent) == [APPLE_TEXT, "Up."]


async def test_the_final_answer_waits_out_a_rate_limit(slack, sender):
    limit(slack, "chat.postMessage", seconds=0.01, times=2)

    await sender.reply(scheduled(), FakeReceipts()).finish(Answer(text="Done"))

    assert [message.text for message in slack.posts(CHANNEL)] == ["Done"]


async def test_the_last_words_do_not_wait_for_a_rate_limited_stop(slack, sender, heard):
    sent, incoming = await heard(slack.mention("hi"))
    reply = sender.reply(incoming, FakeReceipts())
    await show(slack, sent, reply, Answer(text="One"), "One")
    limit(slack, "chat.stopStream", seconds=0.01, times=1)

    await reply.finish(Answer(text="One two"))

    assert writes(slack) == ["startStream", "appendStream", "stopStream"]
    assert (texts(slack, sent), slack.open_streams) == (["One two"], [])


async def test_a_slow_turn_shows_its_status_until_it_is_answered(slack, sender, heard):
    sent, incoming = await heard(slack.mention("hi"))
    reply = sender.reply(incoming, FakeReceipts())

    reply.show(Answer(status="Reading the 10-K"))
    await until(lambda: slack.statuses == {(CHANNEL, sent.ts): "Reading the 10-K"})
    await reply.finish(Answer(text="Done"))

    assert (slack.statuses, texts(slack, sent)) == ({(CHANNEL, sent.ts): ""}, ["Done"])


async def test_a_hanging_status_call_does_not_hold_up_figures(slack, sender, heard):
    sent, incoming = await heard(slack.mention("hi"))
    slack.hang("setStatus")
    reply = sender.reply(incoming, FakeReceipts())

    reply.show(Answer(status="Thinking"))
    await until(lambda: slack.count("setStatus"))
    await show(slack, sent, reply, Answer(cards=(APPLE,)), APPLE_TEXT)
    reply.abandon()


async def test_a_slow_command_shows_the_question_and_then_its_answer(slack, sender, heard):
    sent, incoming = await heard(slack.command("/ask is it up?"))
    reply = sender.reply(incoming, FakeReceipts())

    await show(slack, sent, reply, Answer(status="Thinking"), "ada asked: is it up?\nThinking")
    await show(slack, sent, reply, Answer(text="Yes"), "ada asked: is it up?\nYes")
    await reply.finish(Answer(text="Yes, by 1%."))

    assert texts(slack, sent) == ["ada asked: is it up?\nYes, by 1%."]


async def test_a_slow_command_is_answered_even_if_its_status_cannot_be_edited(slack, sender, heard):
    sent, incoming = await heard(slack.command("/ask is it up?"))
    reply = sender.reply(incoming, FakeReceipts())
    limit(slack, "chat.update")
    await show(slack, sent, reply, Answer(status="Thinking"), "ada asked: is it up?\nThinking")

    reply.show(Answer(cards=(APPLE,), text="Yes"))
    await until(lambda: APPLE_TEXT in texts(slack, sent)[-1])
    await asyncio.wait_for(reply.finish(Answer(cards=(APPLE,), text="Yes, by 1%.")), 10)

    assert texts(slack, sent) == [f"ada asked: is it up?\n{APPLE_TEXT}", "Yes, by 1%."]


async def test_a_command_is_answered_where_the_bot_is_not_a_member(slack, sender, heard):
    slack.closed[CHANNEL] = "not_in_channel"
    sent, incoming = await heard(slack.command("/stock AAPL"))
    reply = sender.reply(incoming, FakeReceipts())

    reply.show(Answer(cards=(APPLE,)))
    await until(lambda: slack.refusals)
    await reply.finish(Answer(cards=(APPLE,)))

    [message] = slack.replies(sent)
    assert (message.text, message.ephemeral) == (f"ada asked: /stock AAPL\n{APPLE_TEXT}", False)


@pytest.mark.parametrize("way", ["command", "mention"])
async def test_a_private_reply_is_seen_by_the_asker_alone(slack, sender, heard, way):
    sent, incoming = await heard(getattr(slack, way)("/bellwether usage"))
    reply = sender.reply(replace(incoming, private=True), FakeReceipts())

    reply.show(Answer(text="You have"))
    await asyncio.sleep(0.02)
    await reply.finish(Answer(text="You have used 5 tokens."))

    assert [(m.text, m.only_for) for m in slack.replies(sent)] == [("You have used 5 tokens.", USER)]


async def test_a_chart_follows_its_figures_once_slack_has_processed_it(slack, sender, drawn):
    slack.image_refusals = 2

    await sender.reply(scheduled(), FakeReceipts()).finish(Answer(cards=(CHARTED,)))

    [message] = slack.posts(CHANNEL)
    assert slack.calls[0][0] == "chat.postMessage"
    assert [slack.files[file] for file in message.images] == [b"png"]


@pytest.mark.parametrize("failing", ["upload", "processing"])
async def test_figures_stay_when_the_chart_fails(slack, sender, drawn, failing, caplog):
    if failing == "upload":
        refuse(slack, "files.getUploadURLExternal", "file_uploads_disabled")
    slack.image_refusals = len(SlackReply.picture_waits) + 1

    await sender.reply(scheduled(), FakeReceipts()).finish(Answer(cards=(CHARTED,)))

    assert [(message.text, message.images) for message in slack.posts(CHANNEL)] == [(APPLE_TEXT, [])]
    assert "A chart was left out" in caplog.text


async def test_every_call_has_the_arguments_that_slack_documents(slack, sender, heard, drawn):
    sent, incoming = await heard(slack.mention("hi"))
    receipts = FakeReceipts()
    reply = sender.reply(incoming, receipts)
    reply.show(Answer(status="Thinking"))
    await until(lambda: slack.statuses)
    await show(slack, sent, reply, Answer(text="One"), "One")
    await show(slack, sent, reply, Answer(text="One two"), "One two")
    await reply.finish(Answer(cards=(CHARTED,), text="word " * 3000))
    receipts.retried = True
    await sender.reply(incoming, receipts).finish(Answer(text="Short"))
    await sender.reply(replace(incoming, private=True), FakeReceipts()).finish(Answer(text="Psst"))
    await sender.reply(scheduled(), FakeReceipts(retried=True)).finish(Answer(text="Alert"))

    assert len({method for method, _ in slack.calls}) == 14
    for method, arguments in slack.calls:
        documented = shared_json(f"specs/slack/methods/{method}.json")["args"]
        required = {name for name, argument in documented.items() if argument.get("required")}
        # Chunks stand in for markdown_text, and tokens travel in a header.
        assert required - {"markdown_text", "token"} <= set(arguments) <= set(documented), method

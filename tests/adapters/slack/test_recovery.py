import asyncio

import pytest
from msgspec.structs import replace

from adapters.messages import Answer
from adapters.ports import Superseded
from adapters.slack.api import NoAnswer
from tests.adapters.fakes import FakeReceipts
from tests.adapters.slack.helpers import APPLE, APPLE_TEXT, scheduled, show, texts, writes
from tests.world.service import until
from tests.world.slack import CHANNEL


class Killed(BaseException):
    pass


class DyingReceipts(FakeReceipts):
    """Dies at its nth use: before a call to Slack, or after a post and before its id is saved."""

    lives = 0

    async def confirm(self):
        self.lives -= 1
        if self.lives < 0:
            raise Killed

    async def save(self, slot, message_id):
        await self.confirm()
        await super().save(slot, message_id)


def again(receipts, saved=True):
    return FakeReceipts(receipts.token, retried=True, posted=dict(receipts.posted) if saved else {})


@pytest.mark.parametrize("keeps_metadata", [True, False])
@pytest.mark.parametrize("way", ["mention", "command"])
@pytest.mark.parametrize("cards", [(), (APPLE,)])
async def test_a_kill_at_any_step_leaves_one_reply(slack, sender, heard, way, cards, keeps_metadata):
    slack.rate_limits, slack.keeps_metadata = False, keeps_metadata
    final = Answer(cards=cards, text="word " * 3000)
    outcomes, survived, lives = set(), False, 0
    while not survived:
        sent, incoming = await heard(getattr(slack, way)("/ask why", channel=f"C{lives}"))
        receipts = DyingReceipts()
        receipts.lives, lives = lives, lives + 1
        reply = sender.reply(incoming, receipts)
        try:
            for text in ("Let me", "Let me see", "word"):
                await reply.send_draft(replace(final, text=text))
            await reply.finish(final)
            survived = True
        except Killed:
            await sender.reply(incoming, again(receipts)).finish(final)
        outcomes.add(tuple(texts(slack, sent)))

    [outcome] = outcomes
    assert lives > 7
    assert (" ".join(outcome).count("word"), slack.open_streams) == (3000, [])


@pytest.mark.parametrize("method", ["chat.startStream", "chat.appendStream"])
async def test_a_connection_dropped_mid_stream_repeats_nothing(slack, sender, heard, method):
    sent, incoming = await heard(slack.mention("hi"))
    slack.cut_after(method)
    reply = sender.reply(incoming, FakeReceipts())

    await show(slack, sent, reply, Answer(text="One"), "One")
    await show(slack, sent, reply, Answer(text="One two"), "One two")
    await reply.finish(Answer(text="One two three"))

    assert (texts(slack, sent), slack.open_streams) == (["One two three"], [])


async def test_an_alert_whose_connection_dropped_is_not_posted_again(slack, sender):
    receipts = FakeReceipts()
    slack.cut_after("chat.postMessage")

    with pytest.raises(NoAnswer):
        await sender.reply(scheduled(), receipts).finish(Answer(text="Alert"))
    await sender.reply(scheduled(), retry := again(receipts)).finish(Answer(text="Alert"))

    assert [message.ts for message in slack.posts(CHANNEL)] == list(retry.posted.values())
    assert len(retry.posted) == 1


async def test_a_shorter_retry_deletes_the_leftovers(slack, sender, heard):
    sent, incoming = await heard(slack.mention("hi"))
    receipts = FakeReceipts()
    await sender.reply(incoming, receipts).finish(Answer(text="word " * 6000))

    await sender.reply(incoming, again(receipts, saved=False)).finish(Answer(text="Sorry"))

    assert texts(slack, sent) == ["Sorry"]


async def test_a_draft_that_someone_deleted_is_posted_anew(slack, sender, heard):
    sent, incoming = await heard(slack.mention("hi"))
    reply = sender.reply(incoming, FakeReceipts())
    await show(slack, sent, reply, Answer(text="One"), "One")

    slack.delete(slack.replies(sent)[0])
    await reply.finish(Answer(text="One two"))

    assert texts(slack, sent) == ["One two"]


async def test_a_retry_leaves_the_answer_to_an_earlier_question_alone(slack, sender, heard):
    slack.keeps_metadata = False
    sent, first = await heard(slack.mention("one"))
    _, second = await heard(slack.mention("two", thread=sent.ts))
    reply = sender.reply(first, FakeReceipts())
    await show(slack, sent, reply, Answer(text="First"), "First")
    await reply.finish(Answer(text="First"))

    await sender.reply(second, FakeReceipts(retried=True)).finish(Answer(text="Second"))

    assert texts(slack, sent) == ["First", "Second"]


@pytest.mark.parametrize("lookup", ["/stock AAPL", "$AAPL $MSFT"])
async def test_a_retried_lookup_leaves_the_stream_beside_it_alone(slack, sender, heard, lookup):
    sent, question = await heard(slack.mention("why"))
    _, beside = await heard(slack.mention(lookup, thread=sent.ts))
    reply = sender.reply(question, FakeReceipts())
    await show(slack, sent, reply, Answer(text="Because"), "Because")

    await sender.reply(beside, FakeReceipts(retried=True)).finish(Answer(cards=(APPLE,)))
    await reply.finish(Answer(text="Because so."))

    assert texts(slack, sent) == ["Because so.", APPLE_TEXT]


@pytest.mark.parametrize("saved", [True, False])
async def test_a_reply_through_the_response_url_is_not_repeated(slack, sender, heard, saved):
    slack.closed[CHANNEL] = "not_in_channel"
    sent, incoming = await heard(slack.command("/stock AAPL"))
    receipts = FakeReceipts()

    await sender.reply(incoming, receipts).finish(Answer(cards=(APPLE,)))
    await sender.reply(incoming, again(receipts, saved)).finish(Answer(cards=(APPLE,)))

    assert len(slack.replies(sent)) == 1


async def test_a_superseded_worker_writes_nothing(slack, sender, heard):
    _, incoming = await heard(slack.mention("hi"))
    receipts = FakeReceipts()
    reply = sender.reply(incoming, receipts)
    reply.show(Answer(text="One"))
    await until(lambda: receipts.posted)

    receipts.superseded = True
    reply.show(Answer(text="One two"))
    await asyncio.sleep(0.03)
    with pytest.raises(Superseded):
        await reply.finish(Answer(text="One two three"))

    assert writes(slack) == ["startStream"]

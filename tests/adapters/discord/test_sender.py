import asyncio
from datetime import date

import jsonschema
import pytest
from msgspec.structs import replace

from adapters import picture
from adapters.discord.sender import DiscordReply
from adapters.messages import Answer, Button, Card, Chart, Incoming, Link, Series
from adapters.ports import Superseded, Undeliverable
from tests.adapters.fakes import FakeReceipts
from tests.world.discord import CHANNEL, GUILD, USER, dm_channel
from tests.world.service import shared_json, until

CARD = Card(
    title="Apple (AAPL)",
    url="https://example.com/aapl",
    headline="$217.20",
    fields=(("Open", "$215.00"),),
    sources=(Link("Example · 16:00"),),
    buttons=(Button("Chart", "/chart AAPL"),),
)
CHART = Chart(
    title="AAPL", unit="USD", days=(date(2026, 1, 2), date(2026, 1, 5)), lines=(Series("AAPL", (1, 2)),)
)
LONG = "\n\n".join(f"Paragraph {n}. " + "word " * 80 + "end" for n in range(11))
ALERT = Incoming(
    platform="discord",
    key="a1",
    kind="scheduled",
    workspace=GUILD,
    channel=CHANNEL,
    user=USER,
    text="",
    lane="a",
)


class Killed(BaseException):
    pass


class Mortal(FakeReceipts):
    """Dies at its nth step: just before a write, or just after one."""

    steps = 0

    async def confirm(self):
        self.steps -= 1
        if self.steps == 0:
            raise Killed

    async def save(self, slot, message_id):
        await self.confirm()
        await super().save(slot, message_id)


@pytest.fixture(params=["mention", "command"])
def ask(request, discord):
    return lambda: discord.mention("hi") if request.param == "mention" else discord.command("/price AAPL")


@pytest.fixture
def answer(discord, heard, sender):
    async def finish(sent, final):
        await sender.reply(await heard(sent), FakeReceipts()).finish(final)
        return discord.replies(sent)

    return finish


@pytest.fixture
def drawn(monkeypatch):
    async def draw(chart):
        return b"PNG of " + chart.title.encode()

    monkeypatch.setattr(picture, "draw", draw)


async def test_a_card_and_its_text_take_one_call(discord, answer):
    [message] = await answer(await discord.mention("hi"), Answer(cards=(CARD,), text="Up today."))
    assert message.text == "Up today.\nApple (AAPL)\n**$217.20**\nOpen\n$215.00\nExample · 16:00"
    assert message.buttons == {"Chart": "/chart AAPL"}
    assert discord.count("/channels/") == 1


async def test_a_thread_is_answered_in_the_thread(discord, answer):
    [message] = await answer(await discord.mention("hi", thread="77"), Answer(text="Hello"))
    assert message.channel == "77"


async def test_figures_come_first_and_the_text_streams_in(discord, heard, sender, ask):
    sent = await ask()
    reply = sender.reply(await heard(sent), FakeReceipts())
    reply.show(Answer(cards=(CARD,), status="Thinking"))
    await discord.answered(sent, "$217.20")
    reply.show(Answer(cards=(CARD,), text="It rose"))
    await discord.answered(sent, "It rose")
    await reply.finish(Answer(cards=(CARD,), text="It rose today."))
    assert [message.content for message in discord.replies(sent)] == ["It rose today."]


async def test_a_long_answer_arrives_whole_with_its_code_fenced(answer, ask):
    code = [f"line_{n} = {n}" for n in range(200)]
    text = "word " * 350 + "\n```python\n" + "\n".join(code) + "\n```\nThe end."
    parts = [message.content for message in await answer(await ask(), Answer(text=text))]
    assert all(part.count("```") == 2 for part in parts[1:])
    assert [w for w in " ".join(parts).split() if "```" not in w] == [
        w for w in text.split() if "```" not in w
    ]


async def test_a_shorter_final_answer_leaves_nothing_of_the_draft(discord, heard, sender, ask):
    sent = await ask()
    reply = sender.reply(await heard(sent), FakeReceipts())
    reply.show(Answer(cards=(CARD,), text=LONG))
    await discord.answered(sent, "Paragraph 10")
    await reply.finish(Answer(text="Short."))
    assert [(message.text, message.buttons) for message in discord.replies(sent)] == [("Short.", {})]


async def test_nothing_pings(discord, heard, sender, ask):
    loud = f"@everyone @here <@&5> <@{USER}> <!channel>"
    sent = await ask()
    reply = sender.reply(await heard(sent), FakeReceipts())
    reply.show(Answer(text=loud))
    await discord.answered(sent)
    await reply.finish(Answer(text=f"{loud}\n{LONG}\n{loud}"))
    assert discord.text(sent).count("@everyone") == 2
    assert discord.pings == []


async def test_an_alert_pings_its_owner_alone_and_once(discord, sender):
    alert = Answer(cards=(CARD,), text="@everyone <@5>", notify=USER)
    await sender.reply(ALERT, FakeReceipts(token="same")).finish(alert)
    await sender.reply(ALERT, FakeReceipts(token="same", retried=True)).finish(alert)
    assert len(discord.posts()) == 1
    assert discord.pings == [USER]


@pytest.mark.parametrize("fault", ["gone", "denied"])
async def test_a_closed_channel_is_undeliverable(discord, sender, fault):
    getattr(discord, fault).update({CHANNEL, "send"})
    with pytest.raises(Undeliverable):
        await sender.reply(ALERT, FakeReceipts()).finish(Answer(cards=(CARD,)))


@pytest.mark.parametrize("second", [LONG.replace("word", "other"), "Short."], ids=["long", "short"])
async def test_a_kill_at_any_step_leaves_one_answer(discord, heard, sender, ask, second):
    discord.rate_limits, kills = False, 0
    for step in range(1, 10):
        sent, receipts = await ask(), Mortal()
        incoming, receipts.steps = await heard(sent), step
        try:
            await sender.reply(incoming, receipts).finish(Answer(text=LONG))
        except Killed:
            kills += 1
            receipts.retried, receipts.steps = True, 0
            await sender.reply(incoming, receipts).finish(Answer(text=second))
            assert "\n\n".join(message.text for message in discord.replies(sent)) == second
    assert kills >= 7


async def test_a_reply_is_found_again_after_its_nonce_is_forgotten(discord, heard, sender, answer):
    sent = await discord.mention("hi")
    await answer(sent, Answer(text="Half"))
    await sender.reply(await heard(sent), FakeReceipts(retried=True)).finish(Answer(text="Whole"))
    assert discord.text(sent) == "Whole"


async def test_a_draft_that_was_deleted_is_posted_again(discord, heard, sender, ask):
    sent = await ask()
    reply = sender.reply(await heard(sent), FakeReceipts())
    reply.show(Answer(text="Half"))
    (await discord.answered(sent))[0].deleted = True
    await reply.finish(Answer(text="Whole"))
    assert discord.text(sent) == "Whole"


async def test_a_superseded_worker_writes_nothing(discord, heard, sender, ask):
    reply = sender.reply(await heard(await ask()), FakeReceipts(superseded=True))
    reply.show(Answer(text="Stale"))
    with pytest.raises(Superseded):
        await reply.finish(Answer(text="Stale"))
    assert discord.posts() == []


async def test_a_worker_answers_a_command_whose_defer_has_not_landed(discord, inbox, listener, answer):
    inbox.private = True
    discord.serve("/callback", delay=60, times=1)
    sent = await discord.command("/price AAPL")
    await until(lambda: discord.count("/callback"))
    inbox.accepted[0] = replace(inbox.accepted[0], private=True)
    [message] = await answer(sent, Answer(text="Yours"))
    assert (message, message.ephemeral) == (sent.original, True)
    listener.store_deadline = 0


@pytest.mark.parametrize("expired", [False, True])
async def test_a_private_reply_never_becomes_public(discord, inbox, heard, sender, expired):
    inbox.private = True
    sent = await discord.command("/price AAPL")
    await until(lambda: sent.acknowledged_at)
    sent.expired = expired
    await sender.reply(replace(await heard(sent), private=True), FakeReceipts()).finish(Answer(text=LONG))
    assert len(discord.posts()) == 3
    assert all(message.ephemeral or message.channel == dm_channel(USER) for message in discord.posts())


async def test_a_public_reply_outlives_its_token_in_place(discord, heard, sender):
    sent = await discord.command("/price AAPL")
    reply = sender.reply(await heard(sent), FakeReceipts())
    reply.show(Answer(text="Half"))
    await discord.answered(sent)
    sent.expired = True
    await reply.finish(Answer(text="Whole"))
    assert [message.text for message in discord.posts()] == ["Whole"]


async def test_a_command_that_was_never_acknowledged_is_answered_in_the_channel(discord, answer):
    discord.interaction_deadline = 0
    [message] = await answer(await discord.command("/price AAPL"), Answer(text="Late"))
    assert message.channel == CHANNEL


@pytest.mark.parametrize("text", ["", "Up today."])
@pytest.mark.parametrize("denied", ["embed", "history", "attach"])
async def test_the_figures_arrive_without_a_permission(discord, answer, drawn, denied, text):
    discord.denied.add(denied)
    [message] = await answer(
        await discord.mention("hi"), Answer(cards=(replace(CARD, chart=CHART),), text=text)
    )
    assert all(part in message.text for part in ("$217.20", "$215.00", "16:00", text))
    assert "Chart" in message.buttons


async def test_a_deleted_question_is_still_answered(discord, heard, sender):
    incoming = await heard(await discord.mention("hi"))
    discord.sent.clear()
    await sender.reply(incoming, FakeReceipts()).finish(Answer(text="Hello"))
    assert [message.text for message in discord.posts()] == ["Hello"]


async def test_an_answer_that_automod_blocks_says_so(discord, answer):
    discord.serve("/messages", {"code": 200000}, 400, {"Content-Type": "application/json"}, times=1)
    [message] = await answer(await discord.mention("hi"), Answer(text="Rude"))
    assert "filter blocked" in message.text


async def test_the_picture_follows_the_figures(discord, answer, ask, monkeypatch):
    async def draw(chart):
        assert "$217.20" in discord.posts()[0].text
        return b"PNG"

    monkeypatch.setattr(picture, "draw", draw)
    [message] = await answer(await ask(), Answer(cards=(replace(CARD, chart=CHART),)))
    assert message.attachments == {"chart0.png": b"PNG"}
    assert message.embeds[0]["image"] == {"url": "attachment://chart0.png"}


async def test_a_picture_that_fails_is_left_out(discord, answer, monkeypatch):
    async def draw(chart):
        raise MemoryError

    monkeypatch.setattr(picture, "draw", draw)
    [message] = await answer(await discord.mention("hi"), Answer(cards=(replace(CARD, chart=CHART),)))
    assert "image" not in message.embeds[0]


async def test_typing_shows_only_while_there_is_nothing_to_read(discord, heard, sender, monkeypatch):
    monkeypatch.setattr(DiscordReply, "typing_delay", 0)
    quick = sender.reply(await heard(await discord.mention("hi", channel="21")), FakeReceipts())
    slow = sender.reply(await heard(await discord.mention("hi", channel="22")), FakeReceipts())
    quick.show(Answer(status="Looking"))
    quick.show(Answer(cards=(CARD,), status="Thinking"))
    slow.show(Answer(status="Looking"))
    await until(lambda: discord.typing)
    await asyncio.gather(quick.finish(Answer(text="a")), slow.finish(Answer(text="b")))
    assert discord.typing == ["22"]


async def test_a_busy_channel_gets_every_answer_and_no_refusal(discord, heard, sender):
    async def stream(sent):
        reply = sender.reply(await heard(sent), FakeReceipts())
        for n in range(1, 15):
            reply.show(Answer(text="word " * n))
            await asyncio.sleep(0.005)
        await reply.finish(Answer(text=f"Answer {sent.id}"))

    asked = [await discord.mention("hi", user=str(n)) for n in range(12)]
    await asyncio.gather(*map(stream, asked))
    assert [discord.text(sent) for sent in asked] == [f"Answer {sent.id}" for sent in asked]
    assert discord.refusals == []
    assert discord.count("PATCH") <= 5


async def test_answers_past_the_bots_overall_limit_all_arrive_once(discord, sender):
    async def alert(n):
        await sender.reply(replace(ALERT, channel=str(n)), FakeReceipts()).finish(Answer(text="Up"))

    await asyncio.gather(*map(alert, range(1, 61)))
    assert sorted(int(message.channel) for message in discord.posts()) == list(range(1, 61))


async def test_the_last_call_of_a_window_does_not_wait_for_the_next(discord, answer):
    discord.window = 3600
    for _ in range(5):
        assert await answer(await discord.mention("hi"), Answer(text="Hello"))


async def test_every_payload_matches_discords_schema(discord, listening, inbox, sender, drawn):
    spec = shared_json("specs/discord/openapi.json.gz")
    discord.bodies = []
    rich = Answer(cards=(replace(CARD, chart=CHART, notes=("Delayed",)),), text=LONG, notify=USER)
    async with listening():
        await discord.autocomplete("price", "symbol", "a")
        await discord.mention("hi")
        await discord.command("/price AAPL")
        await until(lambda: len(inbox.accepted) == 2)
        for incoming in inbox.accepted:
            await sender.reply(incoming, FakeReceipts()).finish(rich)
    assert len({(method, path) for method, path, _ in discord.bodies}) == 6
    for method, path, body in discord.bodies:
        schema = spec["paths"][path][method.lower()]["requestBody"]["content"]["application/json"]["schema"]
        jsonschema.Draft202012Validator(schema | {"components": spec["components"]}).validate(body)

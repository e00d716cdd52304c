import asyncio
import logging
from dataclasses import replace

import pytest

from adapters.discord.connection import Connection
from adapters.discord.gateway import Gateway
from adapters.discord.listener import DiscordListener
from adapters.messages import Answer, Button, CommandSpec
from adapters.ports import PlatformSetupError
from tests.adapters.fakes import FakeReceipts
from tests.world.discord import BOT, BOT_ROLE, CHANNEL, GUILD, TOKEN, USER
from tests.world.service import shared_json, until


@pytest.mark.parametrize("said", [f"<@{BOT}> AAPL now", f"<@!{BOT}>, AAPL now", f"AAPL <@{BOT}> now"])
async def test_a_mention_arrives_without_the_mention(discord, heard, said):
    discord.roles[USER] = ["55"]
    incoming = await heard(await discord.say(said))
    assert (incoming.text, incoming.workspace, incoming.channel) == ("AAPL now", GUILD, CHANNEL)
    assert (incoming.roles, incoming.thread, incoming.addressed) == (("55",), None, True)


async def test_the_bots_role_counts_as_a_mention_even_with_the_text_withheld(discord, heard):
    assert (await heard(await discord.say(f"<@&{BOT_ROLE}> hi"))).text == ""
    assert (await heard(await discord.say(f"<@&{BOT_ROLE}> hi", content=f"<@&{BOT_ROLE}> hi"))).text == "hi"


async def test_a_dm_is_direct(discord, heard):
    incoming = await heard(await discord.dm("hello"))
    assert (incoming.text, incoming.direct, incoming.workspace) == ("hello", True, "")


async def test_people_have_their_own_lanes_in_a_channel_and_share_a_threads(discord, heard):
    async def lanes(**where):
        return {(await heard(await discord.mention("hi", user=user, **where))).lane for user in ("1", "2")}

    assert len(await lanes()) == 2
    assert len(await lanes(thread="77")) == 1


async def test_an_unseen_thread_is_looked_up_once_and_keeps_its_place_in_line(discord, inbox, heard):
    await discord.mention("first", thread="77")
    await discord.mention("second")
    await heard(await discord.command("/price AAPL", thread="78"))
    await heard(await discord.mention("third", thread="77"))
    said = [(each.text, each.channel, each.thread) for each in inbox.accepted if each.kind == "message"]
    assert said == [("first", CHANNEL, "77"), ("second", CHANNEL, None), ("third", CHANNEL, "77")]
    assert discord.count("GET /api/v10/channels/") == 1


async def test_a_thread_that_cannot_be_looked_up_is_still_a_thread(discord, heard):
    discord.serve("/channels/77", status=503)
    assert (await heard(await discord.mention("hi", thread="77"))).thread == "77"


async def test_what_is_not_for_the_bot_starts_no_turn(discord, inbox, heard):
    await discord.say("chatter", content="chatter")
    await discord.say("@everyone look", thread="77", content="@everyone look")
    await discord.say("<@&123> look")
    await discord.say("withheld", thread="77")
    await discord.say("<@5> look", thread="77", content="<@5> look")
    await discord.mention("hi", author={"id": "8", "bot": True})
    await discord.mention("hi", user=BOT)
    await discord.mention("hi", webhook_id="9")
    await discord.mention("pinned", type=6)
    await discord.gateway.dispatch("MESSAGE_CREATE", {"odd": True})
    await discord.mention("odd", content=None)
    first = await discord.say("and MSFT?", thread="77", content="and MSFT?")
    await discord.gateway.dispatch("MESSAGE_UPDATE", first.data | {"mentions": [{"id": BOT}]})
    await heard(await discord.mention("last"))
    assert [(each.text, each.addressed) for each in inbox.accepted] == [("and MSFT?", False), ("last", True)]


async def test_a_reply_to_the_bot_is_heard_unless_it_is_for_someone_else(discord, inbox, heard, sender):
    await sender.reply(await heard(await discord.mention("hi")), FakeReceipts()).finish(Answer(text="Hello"))
    [hello] = discord.posts()
    await discord.say("<@5> see this", reply_to=hello, ping=False)
    await discord.say("why?", reply_to=hello)
    await heard(await discord.say("withheld", reply_to=hello, ping=False))
    assert [each.text for each in inbox.accepted] == ["hi", "why?", ""]


async def test_recorded_events_are_understood(discord, inbox, heard):
    recorded = shared_json("specs/discord/recorded/gateway_and_buttons.json")
    await discord.gateway.dispatch("THREAD_CREATE", recorded["gatewayThreadCreate"]["data"])
    for name in ("gatewayBotWelcome", "gatewayThreadUserHey"):
        await discord.gateway.dispatch("MESSAGE_CREATE", recorded[name]["data"])
    for name in ("buttonClickHello", "dmButtonClick"):
        await discord.gateway.dispatch("INTERACTION_CREATE", recorded[name])
    await until(lambda: len(inbox.accepted) == 3)
    said, click, direct = sorted(inbox.accepted, key=lambda each: (each.direct, each.kind != "message"))
    assert (said.text, click.text, direct.direct) == ("Hey", "hello", True)
    assert said.channel == click.channel == recorded["gatewayThreadCreate"]["data"]["parent_id"]


async def test_messages_wait_in_order_for_the_database(discord, inbox, heard, caplog):
    inbox.down = True
    sent = [await discord.mention(f"plum {n}", user=str(n % 3)) for n in range(10)]
    await until(lambda: "waiting for the database" in caplog.text)
    inbox.down = False
    await heard(sent[-1])
    assert [each.key for each in inbox.accepted] == [each.id for each in sent]
    assert "plum" not in caplog.text


async def test_the_backlog_is_bounded(discord, inbox, listener, caplog):
    listener.backlog_limit, inbox.down = 2, True
    for _ in range(10):
        await discord.mention("hi")
    await until(lambda: "dropped: 2 are waiting" in caplog.text)
    inbox.down = False


@pytest.mark.parametrize("private", [False, True])
async def test_a_command_is_stored_then_deferred(discord, inbox, heard, private):
    inbox.private = private
    sent = await discord.command("/price AAPL 3 days ago")
    await until(lambda: sent.acknowledged_at)
    assert [(each.kind, each.text) for each in inbox.accepted] == [("command", "/price AAPL 3 days ago")]
    assert sent.original.ephemeral == private


@pytest.mark.parametrize("hangs", [False, True])
async def test_a_command_that_cannot_be_stored_is_told_privately(discord, inbox, listener, hangs):
    inbox.down, listener.store_deadline = True, 0.05
    if hangs:
        inbox.accept = lambda _: asyncio.sleep(60)
    [notice] = await discord.answered(await discord.command("/price AAPL"), "try again")
    assert notice.ephemeral


async def test_a_click_is_answered_in_a_new_message(discord, heard, sender):
    asked = await heard(await discord.mention("hi"))
    await sender.reply(asked, FakeReceipts()).finish(
        Answer(text="Hi", buttons=(Button("Chart", "/chart F"),))
    )
    click = await heard(await discord.click("Chart"))
    await sender.reply(click, FakeReceipts()).finish(Answer(text="A chart"))
    assert (click.kind, click.text) == ("button", "/chart F")
    assert [message.text for message in discord.posts()] == ["Hi", "A chart"]


async def test_autocomplete_comes_from_the_inbox(discord, listener):
    assert await discord.autocomplete("price", "symbol", "aa") == [
        {"name": "AA · Example Inc.", "value": "AA"}
    ]


async def test_commands_are_written_only_when_they_change(discord, listening):
    async with listening():
        await until(lambda: discord.commands)
    async with listening() as listener:
        await listener._registering
    assert discord.count("PUT") == 1
    async with listening([CommandSpec("ask", "A question", (), "")]):
        await until(lambda: discord.commands[0]["name"] == "ask")


async def test_the_bot_works_without_command_registration_or_gateway_advice(discord, inbox, listening):
    discord.serve("/commands", status=403)
    discord.serve("/gateway/bot", status=404)
    async with listening():
        await discord.mention("hi")
        assert await until(lambda: inbox.accepted)


async def test_a_wrong_token_names_the_setting(config, inbox):
    async with Connection(replace(config, token="wrong")) as connection:
        with pytest.raises(PlatformSetupError, match="DISCORD_TOKEN"):
            await DiscordListener(connection, inbox, ()).run()


async def test_an_outage_at_start_is_waited_out(discord, listening):
    discord.serve("/users/@me", status=503, times=2)
    discord.serve("/gateway?", status=503, times=2)
    async with listening() as listener:
        assert listener.healthy


async def test_a_dead_socket_is_noticed_and_what_it_missed_is_replayed(
    discord, inbox, listening, monkeypatch
):
    monkeypatch.setattr(Gateway, "heartbeat_grace", 0.2)
    discord.gateway.heartbeat_ms = 50
    async with listening() as listener:
        discord.gateway.freeze()
        discord.serve("/gateway?", status=503)
        await discord.mention("missed")
        await until(lambda: not listener.healthy)
        discord.recover()
        await until(lambda: listener.healthy and inbox.accepted)
    assert [each.text for each in inbox.accepted] == ["missed"]
    assert len(discord.gateway.identifies) == 1


async def test_a_session_that_cannot_be_resumed_is_replaced(discord, heard):
    await discord.gateway.drop(resumable=False)
    await discord.connected()
    assert (await heard(await discord.mention("hi"))).text == "hi"


@pytest.mark.parametrize("advised", [True, False])
async def test_it_shards_when_it_must(discord, inbox, listening, advised):
    discord.gateway.shards = 3
    if not advised:
        discord.serve("/gateway/bot", status=404)
    async with listening():
        for shard in range(3):
            await discord.mention("hi", guild=str((3 + shard) << 22))
        await until(lambda: len(inbox.accepted) == 3)
        assert sorted(session.shard for session in discord.gateway.live) == [[0, 3], [1, 3], [2, 3]]


async def test_logs_hold_no_token_or_text(discord, heard, sender, caplog):
    caplog.set_level(logging.DEBUG)
    limited = {"Via": "1.1 google", "Content-Type": "application/json"}
    discord.serve("@original", {"retry_after": 0.01}, 429, limited, times=1)
    await sender.reply(await heard(await discord.command("/price plum")), FakeReceipts()).finish(
        Answer(text="plum")
    )
    assert [message.text for message in discord.posts()] == ["plum"]
    assert not any(secret in caplog.text for secret in ("plum", "secret-", TOKEN))

"""What both runners promise. A process takes seconds to start, so one kill serves several messages."""

import asyncio
import time

import pytest

from adapters.ports import PlatformSetupError
from bot.errors import SetupError
from bot.inbox import intake
from bot.inbox.handler import SET_ASIDE, TOO_OLD
from tests.bot.inbox.rig import ONLY_SLACK, Deployment, Thinker, events, eventually, ready, say, texts
from tests.postgres import Cable
from tests.world.model import calls, echo, question, transcript
from tests.world.service import until

POISON = '''
import os

async def explode() -> str:
    """Kill the process."""
    os.kill(os.getpid(), 9)
'''


async def test_after_a_kill_at_any_point_each_message_has_one_whole_reply(deployment, world):
    model, platforms, sent = Thinker(world.model), (world.slack, world.discord), {}
    (process,) = await deployment.start()

    async def send(stage, talk):
        for platform in platforms:
            text = f"{stage} on {type(platform).__name__}"
            sent[platform, stage] = text, await say(platform, text, talk)

    world.yahoo.hang()
    for talk, stage in enumerate(["silent", "silent and old", "mid-tool", "mid-stream"]):
        await send(stage, talk)
    await until(lambda: len(world.model.bodies) == 8 and world.yahoo.requests, 30)
    await until(lambda: all(p.replies(sent[p, "mid-stream"][1]) for p in platforms))
    halves = [platform.replies(sent[platform, "mid-stream"][1]) for platform in platforms]
    assert world.slack.open_streams
    world.slack.hang("/api/chat.")
    world.discord.hang("/messages")
    await send("stored", 4)
    await send("before the model", 4)
    await deployment.count_is(2, "inbox WHERE answer IS NOT NULL")
    await deployment.count_is(12, "inbox")

    await deployment.crash(process)
    await deployment.rows("UPDATE inbox SET created_at = created_at - 7200 WHERE incoming LIKE '%and old%'")
    for service in (*platforms, world.yahoo):
        service.recover()
    model.resume()
    await ready(await deployment.spawn(deployment.answering))
    await deployment.connected()
    for (platform, _), (_, message) in sent.items():
        await platform.redeliver(message)
    await until(lambda: all(message.acks > 1 for (p, _), (_, message) in sent.items() if p is world.slack))
    await deployment.settled(12)

    for (platform, stage), (text, message) in sent.items():
        expected = [TOO_OLD if "old" in stage else f"You said: {text}"]
        if platform is world.slack and stage in ("stored", "before the model"):  # they share a thread
            expected = ["You said: stored on Slack", "You said: before the model on Slack"]
        assert texts(platform, message) == expected
        if stage in ("stored", "before the model"):
            assert len(model.requests(text)) == 1
    assert halves == [platform.replies(sent[platform, "mid-stream"][1]) for platform in platforms]
    assert not world.slack.open_streams


async def test_sigterm_finishes_the_turns_in_hand_and_the_log_holds_no_text_or_secret(deployment, world):
    model, platforms = Thinker(world.model), (world.slack, world.discord)
    (process,) = await deployment.start(BELLWETHER_LOG_LEVEL="debug")
    sent = [await say(platform, "mid-stream plum", 1) for platform in platforms]
    command = await world.discord.command("/bellwether help")
    await world.discord.answered(command)
    await until(lambda: all(map(texts, platforms, sent)))
    for each in deployment.processes:
        each.terminate()
    await until(lambda: not world.slack.sockets)
    model.resume()

    assert [await each.wait() for each in deployment.processes] == [0] * len(deployment.processes)
    await deployment.count_is(0, "inbox WHERE incoming IS NOT NULL", seconds=2)
    assert [len(texts(*pair)) for pair in zip(platforms, sent, strict=True)] == [1, 1]
    assert not world.slack.open_streams
    assert len({event["turn"] for event in events(process) if event["event"] == "answered"}) == 3
    secrets = [value for name, value in world.env().items() if value and name.endswith(("_TOKEN", "_KEY"))]
    logs = "".join(each.log.read_text() for each in deployment.processes)
    assert not [word for word in ("plum", command.data["token"], *secrets) if word in logs]


async def test_a_message_that_keeps_killing_the_bot_is_set_aside_and_the_one_beside_it_is_answered(
    alone, world, tmp_path
):
    (tmp_path / "poison.py").write_text(POISON)
    Thinker(world.model)
    stalling, deaths = world.model.otherwise, 0

    def think(body):
        if question(body) == "poison":
            return calls(("explode", {}), wait=0.2)
        return stalling(body) if not deaths else echo(body)

    world.model.otherwise = think
    tools = {"BELLWETHER_TOOLS": tmp_path / "poison.py", "BELLWETHER_READ_ONLY_TOOLS": "explode"}
    (process,) = await alone.start(**ONLY_SLACK, **tools, BELLWETHER_TOOL_ACCESS="explode=everyone")
    innocent, poison = await say(world.slack, "silent", 1), await say(world.slack, "poison", 2)
    while await until(lambda: process.returncode or texts(world.slack, poison), 60) == -9:  # noqa: B023
        deaths += 1
        # The next two crashes would be just like the first.
        await alone.rows("UPDATE inbox SET attempt = 3 WHERE attempt = 1")
        process = await alone.spawn("run")
    await alone.settled(2)
    assert deaths == 3
    assert texts(world.slack, poison) == [SET_ASIDE]
    assert texts(world.slack, innocent) == ["You said: silent"]


@pytest.mark.parametrize(("crashes", "shown"), [(3, "AAPL"), (15, SET_ASIDE)])
async def test_an_answer_whose_posting_keeps_crashing_loses_its_chart_and_then_is_set_aside(
    alone, world, crashes, shown
):
    world.slack.hang("/api/chat.")
    process = alone.embed("run", **ONLY_SLACK)
    await world.slack.connected()
    sent = await say(world.slack, "/chart AAPL", 1)
    await alone.count_is(1, "inbox WHERE answer IS NOT NULL")
    process.cancel()
    await asyncio.wait([process])
    await alone.rows(f"UPDATE inbox SET attempt = {crashes}")
    world.slack.recover()
    alone.embed("run", **ONLY_SLACK)
    await alone.settled(1)
    (reply,) = texts(world.slack, sent)
    assert shown in reply and not world.slack.files


async def test_turns_cut_off_by_clean_stops_are_not_counted_as_crashes(deployment, world):
    model = Thinker(world.model)
    deployment.env |= ONLY_SLACK
    *_, answering = map(deployment.embed, deployment.commands())
    await deployment.connected()
    sent = await say(world.slack, "silent", 1)
    for stops in range(1, 6):
        await until(lambda: len(world.model.bodies) == stops)  # noqa: B023
        answering.cancel()
        await asyncio.wait([answering])
        if stops == 5:
            model.resume()
        answering = deployment.embed(deployment.answering)
    await deployment.settled(1)
    assert texts(world.slack, sent) == ["You said: silent"]


async def test_copies_during_a_slow_turn_are_acknowledged_and_answered_once(deployment, world):
    model = Thinker(world.model)
    await deployment.start_embedded()
    slack, discord = await say(world.slack, "mid-stream", 1), await say(world.discord, "mid-stream", 1)
    for _ in range(2):
        await world.slack.redeliver(slack)
        await world.discord.redeliver(discord)
    await until(lambda: slack.acks == 3 and len(world.model.bodies) == 2)
    model.resume()
    await deployment.settled(2)
    assert len(world.model.bodies) == 2
    assert len(texts(world.slack, slack)) == len(texts(world.discord, discord)) == 1


async def test_a_lookup_is_answered_while_every_question_slot_is_full(deployment, world):
    model = Thinker(world.model)
    await deployment.start_embedded(BELLWETHER_CONCURRENCY=1, **ONLY_SLACK)
    await say(world.slack, "mid-stream", 1)
    await until(lambda: world.model.bodies)
    waiting = await say(world.slack, "hello", 2)
    lookup = await say(world.slack, "/weather Boston", 1)
    await until(lambda: "Massachusetts" in str(texts(world.slack, lookup)))
    assert not model.requests("hello")
    model.resume()
    await world.slack.answered(waiting, "You said: hello")


async def test_past_the_backlogs_bound_a_message_is_refused_politely(deployment, world, monkeypatch):
    monkeypatch.setattr(intake, "MAX_IN_LANE", 2)
    model = Thinker(world.model)
    await deployment.start_embedded()
    sent = [await say(world.discord, text, 1) for text in ("mid-stream", "second", "third")]
    await world.discord.answered(sent[2], "too many messages waiting")
    await until(lambda: world.model.bodies)
    model.resume()
    await deployment.settled(3)
    assert ("assistant", "You said: mid-stream\n\nStale words.") in [
        (role, text.strip()) for role, text in transcript(model.requests("second")[0])
    ]
    assert not model.requests("third")


async def test_when_even_refusals_pile_up_nothing_more_is_acknowledged(alone, world, monkeypatch, caplog):
    monkeypatch.setattr(intake, "MAX_WAITING", 1)
    world.slack.hang("/api/chat.")
    await alone.start_embedded(**ONLY_SLACK)
    sent = [await world.slack.dm("hello") for _ in range(3)]
    await until(lambda: "InboxFull" in caplog.text)
    assert [each.acked for each in sent] == [True, True, False]


@pytest.mark.parametrize("mode", ["run", "workers"])
async def test_with_the_database_down_nothing_is_acknowledged_and_the_bot_recovers(
    postgres_url, bots, world, mode
):
    model = Thinker(world.model)
    async with Cable(postgres_url) as cable, Deployment(bots, mode, postgres_url) as deployment:
        await deployment.start_embedded(DATABASE_URL=cable.url)
        running = await say(world.slack, "mid-stream", 1)
        await until(lambda: world.slack.replies(running))
        cable.cut()
        model.resume()
        slack, discord = await say(world.slack, "hello", 2), await say(world.discord, "hello", 2)
        command = await world.slack.command("/weather Boston")
        await world.slack.answered(command, "could not save that")
        assert not slack.acked and not command.acked

        cable.mend()
        await world.slack.redeliver(slack)
        await deployment.settled(3)
        assert texts(world.slack, slack) == texts(world.discord, discord) == ["You said: hello"]
        assert len(texts(world.slack, running)) == len(model.requests("mid-stream")) == 1


async def test_a_message_stored_after_its_caller_gave_up_is_still_answered(alone, world, monkeypatch):
    store = intake.Intake._store
    monkeypatch.setattr("adapters.discord.listener.DiscordListener.store_deadline", 0.05)
    monkeypatch.setattr(intake.Intake, "_store", lambda *given: time.sleep(0.2) or store(*given))
    await alone.start_embedded()
    await world.discord.command("/ask first")
    await world.discord.answered(await world.discord.mention("second"), "You said: second")


async def test_a_second_run_on_one_database_is_refused(bots, database_url):
    chat = await bots.run("slack", DATABASE_URL=database_url)
    with pytest.raises(SetupError, match="Another `bellwether run`"):
        await asyncio.wait_for(bots.run("discord", DATABASE_URL=database_url), 20)
    assert await chat.ask("hello") == "You said: hello"


@pytest.mark.parametrize("setting", ["SLACK_BOT_TOKEN", "DISCORD_TOKEN"])
async def test_one_platforms_wrong_token_stops_every_process(deployment, setting):
    for command in deployment.commands():
        with pytest.raises(PlatformSetupError, match=setting):
            await asyncio.wait_for(deployment.embed(command, **{setting: "xoxb-wrong"}), 20)


async def test_a_private_reply_to_a_slash_command_stays_private_in_two_peoples_dm(alone, world):
    await alone.start_embedded(**ONLY_SLACK)
    command, own = (
        await world.slack.command("/bellwether usage", "D0PAIR"),
        await world.slack.dm("/bellwether usage"),
    )
    await alone.settled(2)
    assert [reply.only_for for reply in world.slack.replies(command)] == [command.user]
    assert [reply.only_for for reply in world.slack.replies(own)] == [None]


async def test_completions_learn_the_secs_companies_on_first_use(alone, world):
    world.sec.add(77, "Zebra Widgets Inc.", ["ZBWI"])
    await alone.start_embedded()
    assert not world.sec.requests
    option = (await until(lambda: [c for c in world.discord.commands if c["name"] == "stock"]))[0]["options"][
        0
    ]
    choices = await eventually(lambda: world.discord.autocomplete("stock", option["name"], "zebra wid"))
    assert [choice["value"] for choice in choices] == ["ZBWI"]
    assert len(world.sec.requests) == 1


async def test_past_discords_own_backlog_a_person_is_told_once(alone, world, monkeypatch, caplog):
    monkeypatch.setattr("adapters.discord.listener.DiscordListener.backlog_limit", 0)
    await alone.start_embedded()
    first, second = await world.discord.mention("hello"), await world.discord.mention("hello?")
    await world.discord.answered(first, "too many messages waiting")
    await until(lambda: caplog.text.count("waiting for the database") == 2)
    assert not world.discord.replies(second) and not world.discord.pings

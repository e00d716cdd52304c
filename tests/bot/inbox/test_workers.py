"""What only a gateway and workers can get wrong."""

import asyncio
import signal
import time
from pathlib import Path

import psycopg
import pytest
from procrastinate.schema import SchemaManager

from benchmarks.chaos import FAULTS, chaos
from bot import cluster as commands
from bot.errors import SetupError
from bot.inbox import worker
from bot.logs import Redactor
from bot.settings import Settings
from bot.store import database
from tests.bot.inbox.rig import ONLY_SLACK, Thinker, events, say, texts
from tests.postgres import Cable, postgres_programs
from tests.world.model import transcript
from tests.world.service import until


async def migrate(url):
    await commands.migrate(Settings.read({"DATABASE_URL": url}), Redactor())


async def test_a_frozen_workers_turn_is_taken_over_and_on_waking_it_posts_nothing_and_frees_no_lane(
    cluster, world
):
    first, platforms = Thinker(world.model), (world.slack, world.discord)
    (frozen,) = await cluster.start()
    asked = [await say(platform, "mid-stream", 1) for platform in platforms]
    behind = [await say(platform, "behind", 1) for platform in platforms]
    await until(lambda: all(map(texts, platforms, asked)))
    frozen.send_signal(signal.SIGSTOP)
    first.resume()
    second = Thinker(world.model, "Fresh words.")
    await cluster.spawn("worker")
    await until(lambda: all("Fresh" in texts(*pair)[0] for pair in zip(platforms, asked, strict=True)), 40)

    frozen.send_signal(signal.SIGCONT)
    await until(lambda: frozen.log.read_text().count("has taken this message over") == 2)
    await asyncio.sleep(0.3)
    assert not second.requests("behind")
    await cluster.count_is(4, "procrastinate_jobs", seconds=2)
    second.resume()
    await cluster.settled(4)
    expected = ["You said: mid-stream\n\nFresh words.", "You said: behind"]
    assert texts(world.slack, asked[0]) == expected
    assert texts(world.discord, asked[1]) + texts(world.discord, behind[1]) == expected
    assert "Stale" not in str(second.requests("behind"))
    await cluster.count_is(0, "procrastinate_jobs")


async def test_a_turn_that_outlasts_the_heartbeats_lifetime_keeps_its_lane(cluster, world, monkeypatch):
    monkeypatch.setattr(worker, "BEAT_SECONDS", 0.1)
    monkeypatch.setattr(worker, "DEAD_SECONDS", 1)
    model = Thinker(world.model)
    await cluster.start_embedded(workers=2, **ONLY_SLACK)
    asked = await say(world.slack, "mid-stream", 1)
    await say(world.slack, "behind", 1)
    await until(lambda: world.model.bodies)
    await asyncio.sleep(1.5)
    assert len(world.model.bodies) == 1
    model.resume()
    await cluster.settled(2)
    assert texts(world.slack, asked) == ["You said: mid-stream\n\nStale words.", "You said: behind"]
    assert "Stale words" in str(transcript(model.requests("behind")[0]))


async def test_a_process_frozen_in_a_transaction_loses_its_locks_and_tries_again(postgres_url, monkeypatch):
    monkeypatch.setattr(database, "POSTGRES_SESSION", database.POSTGRES_SESSION.replace("'5s'", "'200ms'"))
    store, held = database.Database(postgres_url), []

    def freeze_once(connection):
        database.lock(connection, "permits")
        held.append("frozen")
        while "other" not in held:
            time.sleep(0.01)

    frozen = asyncio.create_task(store.persist(freeze_once))
    await until(lambda: held)
    try:
        await asyncio.wait_for(store.persist(database.lock, "permits"), 4)
    finally:
        held.append("other")
    await frozen
    assert held[:3] == ["frozen", "other", "frozen"]
    await store.close()


async def test_the_secs_limit_holds_across_two_workers(cluster, world):
    tickers = [f"ZZ{letter}" for letter in "ABCDEFGHIJKLMNOP"]
    for cik, ticker in enumerate(tickers, 1):
        world.sec.add(cik, f"{ticker} Inc.", [ticker])
        world.sec.file(ticker, "8-K", "8.01")
    workers = await cluster.start(workers=2, **ONLY_SLACK)
    sent = [await say(world.slack, f"/filings {ticker}", talk) for talk, ticker in enumerate(tickers)]
    await cluster.settled(len(tickers))
    assert all(any(event["event"] == "answered" for event in events(each)) for each in workers)
    assert all("8-K" in texts(world.slack, each)[0] for each in sent)
    assert len(world.sec.requests) > world.sec.per_second and not world.sec.refusals


async def test_waiting_messages_survive_a_switch_from_run_to_workers_and_back(cluster, world):
    model = Thinker(world.model)
    cluster.env |= ONLY_SLACK
    sent = []
    for number, names in enumerate([["run"], ["gateway", "worker"]], 1):
        tasks = [cluster.embed(name) for name in names]
        await cluster.connected()
        sent.append(await say(world.slack, f"silent {'again' * number}", 1))
        await until(lambda: sent[-1].acked and len(world.model.bodies) == number)  # noqa: B023
        with pytest.raises(SetupError, match="using this database"):
            await cluster.embed("worker" if number == 1 else "run")
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
        await until(lambda: not world.slack.sockets)
    model.resume()
    cluster.embed("run")
    await cluster.settled(2)
    assert texts(world.slack, sent[0]) == ["You said: silent again", "You said: silent againagain"]


async def test_run_stops_if_another_took_its_place_while_it_was_cut_off(cluster, postgres_url, world):
    async with Cable(postgres_url) as cable:
        first = cluster.embed("run", DATABASE_URL=cable.url, **ONLY_SLACK)
        await world.slack.connected()
        cable.cut()
        await cluster.count_is(
            0, "pg_stat_activity WHERE application_name = 'bellwether run' AND datname = current_database()"
        )
        cluster.embed("run", **ONLY_SLACK)
        await world.slack.connected(sockets=2)
        cable.mend()
        with pytest.raises(SetupError, match="Another `bellwether run`"):
            await asyncio.wait_for(first, 20)


@pytest.mark.parametrize("command", ["gateway", "worker"])
async def test_on_sqlite_or_without_the_extra_the_error_says_what_to_do(alone, command, monkeypatch):
    with pytest.raises(SetupError, match="need Postgres"):
        await alone.embed(command)
    monkeypatch.setattr(commands, "find_spec", lambda name: None)
    with pytest.raises(SetupError, match="`postgres` extra"):
        await alone.embed(command, DATABASE_URL="postgres://127.0.0.1:1/none")


async def test_migrate_can_be_repeated_on_either_database(database_url, capsys):
    await migrate(database_url)
    await migrate(database_url)
    assert capsys.readouterr().out == "The database is up to date.\n" * 2


async def test_an_older_queue_is_upgraded_and_a_newer_one_is_refused(postgres_url):
    *older, _, last = sorted(Path(SchemaManager.get_migrations_path()).glob("*.sql"))
    with psycopg.connect(postgres_url, autocommit=True) as admin:
        for step in older:
            admin.execute(step.read_text())
        admin.execute(f"COMMENT ON TABLE procrastinate_jobs IS '{older[-1].stem}'")
        await migrate(postgres_url)
        installed = (
            "SELECT obj_description('procrastinate_jobs'::regclass), to_regproc('procrastinate_retry_job_v2')"
        )
        assert admin.execute(installed).fetchone() == (last.stem, "procrastinate_retry_job_v2")
        admin.execute("COMMENT ON TABLE procrastinate_jobs IS '99.00.00_01_future'")
        with pytest.raises(SetupError, match="newer Bellwether"):
            await migrate(postgres_url)


@pytest.mark.skipif(not postgres_programs(), reason="needs Postgres's pg_ctl")
@pytest.mark.timeout(240)
async def test_a_short_chaos_run_loses_doubles_and_reorders_nothing(tmp_path):
    result = await chaos(tmp_path, "workers", True, messages=60, conversations=10, kills=2, seed=1)
    assert {fault: result[fault] for fault in FAULTS} == dict.fromkeys(FAULTS, 0)
    assert result["answered"] > 40 and result["postgres_restarts"] == 1

"""Does the bot get heavier with use? Real processes on loopback, measured through Linux's /proc.

python -m benchmarks.growth memory [--workers]
python -m benchmarks.growth cost [--postgres]
"""

import argparse
import asyncio
import re
import statistics
import tempfile
import time
from collections import defaultdict
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

import sqlalchemy as sa

from benchmarks.speed.harness import LIFTED, cpu_seconds
from tests.bot.inbox.rig import Deployment
from tests.bots import Bots
from tests.postgres import OwnPostgres
from tests.world import World

BIG_TABLES = r"\b(inbox|turns|posts)\b"
WARM_UP = 200  # turns, which fill the history windows of the conversations that are measured
TALKERS = 10


@asynccontextmanager
async def deployed(mode, on_postgres):
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        postgres = await stack.enter_async_context(OwnPostgres()) if on_postgres else None
        world = await stack.enter_async_context(World(rate_limits=False))
        bots = await stack.enter_async_context(Bots(world, folder))
        deployment = Deployment(bots, mode, postgres.url if postgres else f"sqlite:///{folder}/bot.db")
        deployment.env |= LIFTED
        yield await stack.enter_async_context(deployment)


async def turn(world, number, talker):
    """A question on Slack or Discord. Every fifth has a price looked up."""
    text = "what is the price of AAPL?" if number % 5 == 0 else f"tell me something, number {number}"
    if talker % 2:
        platform, where = world.slack, {"channel": f"C{talker}", "user": f"U{talker}"}
    else:
        platform, where = (
            world.discord,
            {"channel": str(21 * 10**16 + talker), "user": str(31 * 10**16 + talker)},
        )
    sent = await platform.mention(text, **where)
    async with asyncio.timeout(120):
        while not any("You said" in reply.text for reply in platform.replies(sent)):
            await asyncio.sleep(0.002 if talker < TALKERS else 0.05)
    world.model.bodies.clear()
    world.slack.calls.clear()


def megabytes(process):
    return int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) / 1024


async def memory(mode, most):
    """Every fifth turn starts a new conversation, so that anything kept for each would show."""
    async with deployed(mode, mode == "workers") as deployment:
        await deployment.start()
        step = most // 10

        async def talk(numbers):
            for number in numbers:
                await turn(deployment.world, number, TALKERS + number // 5)

        for done in range(0, most, step):
            numbers = iter(range(done, done + step))
            await asyncio.gather(*(talk(numbers) for _ in range(20)))
            await deployment.settled(done + step)
            named = zip(deployment.commands(), deployment.processes, strict=True)
            sizes = ", ".join(f"{name} {megabytes(process):.1f} MB" for name, process in named)
            print(f"{done + step:>6} turns: {sizes}", flush=True)


async def fill(deployment, total):
    """Copy the warm-up's rows: a tenth into its own conversations and users, the rest into 20,000 others."""
    numbers = f"""WITH RECURSIVE numbers(n) AS (
        SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {total // WARM_UP - 1})"""
    other = "CASE WHEN n % 10 = 0 THEN '' ELSE '-' || (n % 2000) END"
    owner = f"platform, workspace, user_id || {other}, created_at - 3600, token || '-' || n"
    columns = "platform, workspace, user_id, created_at, token"
    for insert in (
        f"""inbox ({columns}, lane, attempt, ordered, refused) {numbers}
        SELECT {owner}, lane || {other}, 1, ordered, refused FROM inbox, numbers""",
        f"""turns ({columns}, conversation, sources, exchange) {numbers}
        SELECT {owner}, conversation || {other}, sources, exchange FROM turns, numbers""",
        f"""posts (token, slot, message_id) {numbers}
        SELECT token || '-' || n, slot, message_id || '-' || n FROM posts, numbers""",
    ):
        await deployment.rows(f"INSERT INTO {insert}")
    if deployment.database.is_postgres:  # as it would have done by itself along the way
        await deployment.rows("ANALYZE")
        await deployment.rows("CHECKPOINT")


async def plans(deployment):
    """How each statement of a turn, in a channel and in a thread, reads the tables that grow."""
    statements, world = {}, deployment.world

    def note(connection, cursor, statement, parameters, context, many):
        if re.search(BIG_TABLES, statement) and not statement.startswith("DELETE"):  # the hourly expiry
            statements[statement] = parameters

    (before,) = (await deployment.rows("SELECT count(*) FROM inbox"))[0]
    await deployment.start_embedded()
    sa.event.listen(sa.Engine, "before_cursor_execute", note)
    sent = await world.slack.mention("hello", channel="C1", user="U1")
    await world.slack.answered(sent)
    await world.slack.answered(await world.slack.say("and?", channel="C1", user="U1", thread=sent.ts))
    sa.event.remove(sa.Engine, "before_cursor_execute", note)
    await deployment.settled(before + 2)

    def explain(connection):
        verb = "EXPLAIN (COSTS OFF)" if deployment.database.is_postgres else "EXPLAIN QUERY PLAN"
        rows = [connection.exec_driver_sql(f"{verb} {s}", values).all() for s, values in statements.items()]
        return {row[-1].strip(" ->") for plan in rows for row in plan}

    steps = await deployment.database.run(explain)
    return sorted(
        step
        for step in steps
        if re.search("Scan|SCAN|SEARCH", step) and re.search("inbox|turns|posts|earlier", step)
    )


async def cost(on_postgres, most):
    """The two bots take turns, so that a busy machine slows both alike."""
    async with deployed("run", on_postgres) as small, deployed("run", on_postgres) as large:
        sizes, seconds, cpu = {1_000: small, most: large}, defaultdict(list), {}
        for size, deployment in sizes.items():
            (process,) = await deployment.start()
            for number in range(WARM_UP):
                await turn(deployment.world, number, number // 5 % TALKERS)
            await deployment.settled(WARM_UP)
            process.terminate()
            await process.wait()
            await fill(deployment, size)
        for size, deployment in sizes.items():
            (process,) = await deployment.start()
            for number in range(20):
                await turn(deployment.world, number, number % TALKERS)
            cpu[size] = cpu_seconds(process.pid)
        for number in range(500):
            for size, deployment in sizes.items():
                started = time.perf_counter()
                await turn(deployment.world, number, number // 5 % TALKERS)
                seconds[size].append(time.perf_counter() - started)
        for size, deployment in sizes.items():
            process = deployment.processes[-1]
            each = (cpu_seconds(process.pid) - cpu[size]) / len(seconds[size])
            median = statistics.median(seconds[size])
            print(f"{size:>9,} stored: {each * 1000:.1f} ms of CPU, median reply in {median * 1000:.1f} ms")
            process.terminate()
            await process.wait()
        print("\n".join(await plans(large)))


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("measure", choices=["memory", "cost"])
    parser.add_argument("--workers", action="store_true", help="memory: a gateway and a worker on Postgres")
    parser.add_argument("--postgres", action="store_true", help="cost: on Postgres")
    parser.add_argument("--most", type=int, help="by default 20,000 turns, or a million stored messages")
    given = parser.parse_args()
    if given.measure == "memory":
        asyncio.run(memory("workers" if given.workers else "run", given.most or 20_000))
    else:
        asyncio.run(cost(given.postgres, given.most or 1_000_000))


if __name__ == "__main__":
    main()

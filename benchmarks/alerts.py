"""What polling costs, whether it crowds people out, and whether each alert is posted exactly once.

Run `python -m benchmarks.alerts load` (about three minutes) or `python -m benchmarks.alerts kills`.
Both start real processes against the loopback world, and read their CPU time from Linux's /proc.
With `--postgres URL`, a server on which a database may be created, they use a gateway and two workers.
"""

import argparse
import asyncio
import itertools
import json
import random
import re
import statistics
import string
import tempfile
import time
from bisect import bisect
from collections import Counter
from contextlib import asynccontextmanager, nullcontext
from pathlib import Path

from adapters.messages import Incoming
from benchmarks.speed.harness import cpu_seconds
from bot.store import feeds, watches
from bot.watch.rules import FilingRule, PriceRule, PriceState, Seen
from bot.watch.splits import Last
from tests.bot.inbox.rig import Deployment, ready
from tests.bots import NO_MODEL, Bots, kill
from tests.postgres import new_database
from tests.world import World, discord, slack
from tests.world.prices import today

SYMBOLS = ["Q" + "".join(letters) for letters in itertools.product(string.ascii_uppercase, repeat=2)][:500]
ROUND = 60


class Timed(list):
    """A service's request log, with the time of each."""

    def __init__(self):
        self.times = []

    def append(self, request):
        super().append(request)
        self.times.append(time.monotonic())

    def busiest(self, seconds):
        return max(bisect(self.times, at + seconds) - index for index, at in enumerate(self.times))


@asynccontextmanager
async def deployed(server):
    with (
        tempfile.TemporaryDirectory() as folder,
        new_database(server) if server else nullcontext(f"sqlite:///{folder}/bot.db") as url,
    ):
        async with (
            World() as world,
            Bots(world, Path(folder)) as bots,
            Deployment(bots, "workers" if server else "run", url) as bot,
        ):
            await bot.database.migrate()
            yield bot


def owner(number, channels):
    """Every other one is on Discord."""
    place = number % channels
    where = (
        ("discord", discord.GUILD, str(int(discord.CHANNEL) + place), str(int(discord.USER) + number))
        if place % 2
        else ("slack", slack.TEAM, f"C{place:05}", f"U{number:05}")
    )
    fields = dict(zip(("platform", "workspace", "channel", "user"), where, strict=True))
    return Incoming(key=str(number), lane="", kind="command", text="", **fields)


def add_price_alerts(connection, count, symbols, channels):
    """All for prices of 100, at levels between 101 and 121."""
    for number in range(count):
        who, symbol = owner(number + number // len(symbols), channels), symbols[number % len(symbols)]
        rule = PriceRule("above", "USD", today(), 100)
        watch = watches.add(
            connection, who, "price", symbol, rule, PriceState(101 + 20 * number / count, None)
        )
        feeds.wake(connection, who.platform, watch, Last(100, today(), ()))


def add_filing_alerts(connection, ciks):
    for cik in ciks:
        who, rule = owner(cik, 100), FilingRule(company="Example", ticker=None)
        watch = watches.add(connection, who, "filing", str(cik), rule, Seen(today()))
        feeds.wake(connection, who.platform, watch)


async def cpu_during(processes, seconds):
    before = sum(cpu_seconds(each.pid) for each in processes)
    await asyncio.sleep(seconds)
    return round(sum(cpu_seconds(each.pid) for each in processes) - before, 2)


async def questions(world, tickers, pause):
    """Milliseconds to answer each command. Each needs a request of its own."""
    taken = {"/stock": [], "/filings": []}
    for ticker, (command, source) in itertools.product(tickers, (("/stock", "Yahoo"), ("/filings", "EDGAR"))):
        start = time.monotonic()
        sent = await world.slack.command(f"{command} {ticker}", channel=f"C{ticker}{len(command)}")
        assert "limit" not in await world.slack.answered(sent, f"{source}")
        taken[command].append((time.monotonic() - start) * 1000)
        await asyncio.sleep(pause)
    return {
        name: {"median": round(statistics.median(ms)), "most": round(max(ms))} for name, ms in taken.items()
    }


async def load(bot):
    world, companies = bot.world, {cik: "W" + symbol for cik, symbol in enumerate(SYMBOLS[:230], 1000)}
    for symbol in SYMBOLS:
        world.yahoo.set_price(symbol, 100)
    for cik, ticker in companies.items():
        world.sec.add(cik, f"Example {cik}", [ticker])
        world.sec.file(ticker, "8-K", "8.01", filed=today().replace(day=1, year=2020))
    keys = {"ALPHA_VANTAGE_API_KEY": world.alpha_vantage.key, "POLYGON_API_KEY": world.polygon.key}
    order = {"BELLWETHER_PRICE_PROVIDERS": "yahoo,polygon,alphavantage", "BELLWETHER_USER_RATE_LIMIT": 0}
    pollers = await bot.start(2 if bot.mode == "workers" else 1, **keys, **order, **NO_MODEL)
    tickers = list(companies.values())
    report = {"answer_ms_without_polling": await questions(world, tickers[200:215], 0.2)}
    idle = await cpu_during(pollers, 15) * ROUND / 15

    await bot.database.run(add_price_alerts, 10_000, SYMBOLS, 100)
    world.yahoo.requests, world.sec.requests = Timed(), Timed()
    await asyncio.sleep(ROUND - 2)
    first = len(world.yahoo.requests)
    cpu = await cpu_during(pollers, ROUND)
    fetches = Counter(request.partition("?")[0] for request in world.yahoo.requests[first:])
    report |= {
        "symbols_by_fetches_in_a_round": Counter(fetches.values()),
        "cpu_seconds_in_a_round": cpu,
        "of_which_when_idle": round(idle, 2),
        "yahoo_polls_in_busiest_second": world.yahoo.requests.busiest(1),
        "yahoo_polls_in_busiest_10_seconds": world.yahoo.requests.busiest(10),
    }
    await bot.database.run(add_filing_alerts, list(companies)[:200])
    return report | {
        "answer_ms_with_200_companies_polled_too": await questions(world, tickers[215:], 0.7),
        "sec_requests_in_busiest_second": world.sec.requests.busiest(1),
        "sec_refusals": world.sec.refusals,
        "alpha_vantage_requests": world.alpha_vantage.count(),
        "polygon_requests": world.polygon.count(),
    }


async def kills(bot, alerts=600, times=12, seed=1):
    """The price climbs through every level while the processes that poll and post are killed."""
    world, symbols, dice = bot.world, SYMBOLS[:20], random.Random(seed)

    def climb(price):
        for symbol in symbols:
            world.yahoo.set_price(symbol, price, previous_close=100)

    def posted():
        messages = [*world.slack.messages.values(), *world.discord.posts()]
        return Counter(int(found[1]) for each in messages if (found := re.search(r"Alert (\d+):", each.text)))

    climb(100)
    await bot.database.run(add_price_alerts, alerts, symbols, 40)
    pollers = await bot.start(2 if bot.mode == "workers" else 1, BELLWETHER_POLL_SECONDS=2, **NO_MODEL)
    waiting = []
    for step in range(1, times + 1):
        climb(101 + 21 * step / times)
        await asyncio.sleep(dice.uniform(0.3, 3))
        victim = dice.randrange(len(pollers))
        await kill(pollers[victim])
        waiting += (await bot.rows("SELECT count(*) FROM inbox WHERE incoming IS NOT NULL"))[0]
        pollers[victim] = await bot.spawn(bot.answering)
        await ready(pollers[victim])
    await bot.count_is(alerts, "inbox WHERE incoming IS NULL", seconds=120)
    await asyncio.sleep(5)
    counts = posted()
    return {
        "alerts": alerts,
        "posts_waiting_at_each_kill": waiting,
        "posted_once": sum(count == 1 for count in counts.values()),
        "doubled": sum(count > 1 for count in counts.values()),
        "lost": alerts - len(counts),
        "pings": len(world.slack.pings) + len(world.discord.pings),
    }


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["load", "kills"])
    parser.add_argument("--postgres", metavar="URL")
    arguments = parser.parse_args()
    async with deployed(arguments.postgres) as bot:
        print(json.dumps(await (load if arguments.part == "load" else kills)(bot), indent=2))


if __name__ == "__main__":
    asyncio.run(main())

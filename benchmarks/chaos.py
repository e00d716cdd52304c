"""Kills the real bot while people talk to it on loopback, then counts lost, doubled and misordered replies.

    python -m benchmarks.chaos run
    python -m benchmarks.chaos workers

The seed fixes the messages, the faults and the pauses. Where in a turn each kill lands is up to the machine.
"""

import argparse
import asyncio
import json
import random
import re
import sys
import tempfile
import time
from collections import Counter
from contextlib import AsyncExitStack
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

from bot.inbox.handler import SET_ASIDE
from bot.store.keys import token_of
from tests.bot.inbox.rig import Deployment
from tests.bots import Bots, kill
from tests.postgres import OwnPostgres
from tests.world import World
from tests.world.model import calls, question, says, transcript
from tests.world.service import until

PLACES = ("slack thread", "discord channel", "slack dm", "discord dm", "discord thread")
FAULTS = ("lost", "doubled", "out_of_order", "unfinished", "open_streams", "own_exits")
FILLER = "and so the answer goes on for a little while"


@dataclass
class Message:
    number: int
    conversation: int
    is_command: bool
    copies: int
    sent: object = None

    @property
    def place(self):
        return PLACES[self.conversation % len(PLACES)]

    @property
    def on_slack(self):
        return self.place.startswith("slack")


def tag(number):
    """Letters, since digits in an answer would be marked as unverified."""
    return "tag" + "".join(chr(ord("a") + int(digit)) for digit in f"{number:05}")


class Chaos:
    def __init__(self, deployment, postgres, seed):
        self.deployment, self.world, self.postgres = deployment, deployment.world, postgres
        self.random, self.seed = random.Random(seed), seed
        self.counts = Counter()
        self.running = {}
        self.stored = set()
        self.latest = {}  # by conversation: the task that sends its newest message
        self.model_calls = Counter()
        self.world.model.otherwise = self.think

    def plan(self, messages, conversations):
        """Bursts of one to four, so that messages wait behind each other."""
        planned, turn = [], 0
        while len(planned) < messages:
            for _ in range(self.random.randint(1, 4)):
                is_command, copies = self.random.random() < 0.1, self.random.choice([0, 0, 0, 1, 2])
                planned.append(Message(len(planned), turn % conversations, is_command, copies))
            turn += 1
        return planned[:messages]

    def think(self, body):
        name = question(body).split()[-1]
        self.model_calls[name] += 1
        self.world.model.bodies.clear()
        luck = random.Random(f"{self.seed} {name} {self.model_calls[name]}")
        if transcript(body)[-1][0] != "tool" and luck.random() < 0.3:
            return calls(("get_price", {"symbol": luck.choice(["AAPL", "MSFT", "NVDA"]), "day": None}))
        cut = luck.random() < 0.04
        self.counts["model_faults"] += cut
        return says(f"{name} {FILLER} done.", wait=luck.uniform(0, 0.3), gap=luck.uniform(0, 0.04), cut=cut)

    async def play(self, planned, kills):
        commands = self.deployment.commands(workers=2)
        async with asyncio.TaskGroup() as group:
            chores = [group.create_task(self.supervise(*each)) for each in enumerate(commands)]
            await until(lambda: len(self.running) == len(commands))
            await self.deployment.connected()
            chores.append(group.create_task(self.note_stored()))
            for round_ in range(kills):
                victim, pause = self.random.randrange(len(commands)), self.random.uniform(0.2, 1.5)
                await until(lambda victim=victim: self.is_up(victim), 90)
                await self.deployment.connected()
                share = planned[round_ * len(planned) // kills : (round_ + 1) * len(planned) // kills]
                for message in share:
                    before, delay = self.latest.get(message.conversation), self.random.uniform(0, pause)
                    self.latest[message.conversation] = group.create_task(self.send(message, before, delay))
                self.break_services()
                await asyncio.sleep(pause)
                if self.postgres and round_ == kills // 2:
                    await self.postgres.restart()
                    self.counts["postgres_restarts"] += 1
                await kill(self.running.pop(victim))
                self.counts["kills"] += 1
                for message in self.random.sample(planned[: share[-1].number + 1], 3):
                    if message.sent:  # a copy that arrives after a restart
                        group.create_task(self.send_again(message))
            await asyncio.wait(self.latest.values())
            await self.deployment.count_is(0, "inbox WHERE incoming IS NOT NULL", seconds=300)
            await asyncio.sleep(0.5)
            for chore in chores:
                chore.cancel()

    def is_up(self, slot):
        return slot in self.running and re.search(
            "Starting on|Working for", self.running[slot].log.read_text()
        )

    async def supervise(self, slot, command):
        while True:
            process = self.running[slot] = await self.deployment.spawn(command)
            # A process that starts while the database is down says so and stops, as it should.
            if await process.wait() != -9 and not re.search("Check DATABASE_URL", process.log.read_text()):
                self.counts["own_exits"] += 1
                print(process.log.read_text()[-2000:], file=sys.stderr)

    async def note_stored(self):
        while True:
            self.stored = {row.token for row in await self.deployment.rows("SELECT token FROM inbox")}
            await asyncio.sleep(0.1)

    def break_services(self):
        world, pick = self.world, self.random.choice
        world.yahoo.serve("", status=pick([429, 500, 503]), times=2, headers={"Retry-After": "1"})
        world.model.serve("", status=pick([429, 500, 503]), times=1)
        world.slack.serve("/api/chat.", status=500, times=1)
        world.slack.cut_after(pick(["chat.postMessage", "chat.startStream", "chat.stopStream"]))
        world.discord.serve("/messages", status=pick([500, 503]), times=1)
        self.counts["model_faults"] += 1

    async def send(self, message, before, delay):
        """A person's next message follows once the last is acknowledged, without waiting for its answer."""
        await (before or asyncio.sleep(0))
        await asyncio.sleep(delay / 2)
        await self.deployment.connected()
        message.sent = await (self.say_on_slack if message.on_slack else self.say_on_discord)(message)
        for _ in range(message.copies):
            await self.send_again(message)
        again = time.monotonic() + 1
        while not self.acknowledged(message):
            await asyncio.sleep(0.02)
            if time.monotonic() > again:
                if message.is_command:  # neither platform sends a command twice
                    return
                await self.send_again(message)
                again = time.monotonic() + 1

    async def send_again(self, message):
        if not message.is_command:
            await self.deployment.connected()
            await (self.world.slack if message.on_slack else self.world.discord).redeliver(message.sent)
            self.counts["redeliveries"] += 1

    def say_on_slack(self, message):
        slack, n = self.world.slack, message.conversation
        who = {"user": f"U{n:04}", "team": f"T{n % 40:04}"}
        if message.is_command:  # in a channel of its own, so that its replies can be counted
            return slack.command("/price MSFT", channel=f"CC{message.number}", **who)
        if message.place == "slack dm":
            return slack.dm(f"tell me of {tag(message.number)}", **who)
        return slack.mention(
            f"tell me of {tag(message.number)}", f"C{n:04}", thread="1700000000.000001", **who
        )

    def say_on_discord(self, message):
        discord, n = self.world.discord, message.conversation
        where = {"user": str(300_000_000_000_000_000 + n), "channel": str(210_000_000_000_000_000 + n)}
        if message.is_command:
            return discord.command("/price MSFT", channel=str(230_000_000_000_000_000 + message.number))
        if message.place == "discord dm":
            return discord.dm(f"tell me of {tag(message.number)}", where["user"])
        thread = str(220_000_000_000_000_000 + n) if message.place == "discord thread" else None
        return discord.mention(f"tell me of {tag(message.number)}", thread=thread, **where)

    def acknowledged(self, message):
        sent = message.sent
        if message.on_slack:
            return sent.acked
        if message.is_command:  # "try again" is a private notice
            return bool(sent.original) and not sent.original.ephemeral
        # Discord takes no acknowledgement of a message, so being stored stands for one.
        return token_of(SimpleNamespace(platform="discord", key=sent.id)) in self.stored

    def judge(self, planned):
        """From what the platforms hold, not from the bot's own records."""
        counts, talks = self.counts, {}
        for message in filter(self.acknowledged, planned):
            counts["acknowledged"] += 1
            if message.is_command:
                self.count_replies(self.replies(message))
            else:
                talks.setdefault(message.conversation, []).append(message)
        for message in planned:
            if not self.acknowledged(message):  # it may go unanswered, but must not be answered twice
                counts["doubled"] += sum(not reply.ephemeral for reply in self.replies(message)) > 1
        for talk in talks.values():
            shown = self.in_slack_thread(talk) if talk[0].place == "slack thread" else map(self.replies, talk)
            answers = []
            for message, replies in zip(talk, shown, strict=True):
                self.count_replies(replies)
                for reply in replies[:1]:
                    counts[_verdict(reply.text, message.number)] += 1
                    answers.append(reply)
            counts["out_of_order"] += sum(
                a.revisions[-1][0] > b.revisions[0][0] for a, b in pairwise(answers)
            )
        counts["open_streams"] = len(self.world.slack.open_streams)
        return dict.fromkeys(FAULTS, 0) | counts

    def count_replies(self, replies):
        self.counts["lost"] += not replies
        self.counts["doubled"] += len(replies) > 1
        self.counts["set_aside"] += any(SET_ASIDE in reply.text for reply in replies)

    def replies(self, message):
        return (self.world.slack if message.on_slack else self.world.discord).replies(message.sent)

    def in_slack_thread(self, talk):
        """A reply there names no question: it goes by its tag or, with none, to the first unanswered."""
        posts = self.world.slack.posts(talk[0].sent.channel, talk[0].sent.thread)
        shown = [[post for post in posts if tag(message.number) in post.text] for message in talk]
        for post in posts:
            if not any(post in replies for replies in shown):
                next((replies for replies in shown if not replies), shown[-1]).append(post)
        return shown


def _verdict(text, number):
    if text.count(tag(number)) == 1 and f"{tag(number)} {FILLER} done." in text:
        return "answered"
    if tag(number) not in text and ("The model" in text or SET_ASIDE in text):
        return "failure_notices"
    print(f"Unfinished: {text!r}", file=sys.stderr)
    return "unfinished"


async def chaos(folder, mode, on_postgres, messages, conversations, kills, seed):
    async with AsyncExitStack() as stack:
        postgres = await stack.enter_async_context(OwnPostgres()) if on_postgres else None
        world = await stack.enter_async_context(World(rate_limits=False))
        bots = await stack.enter_async_context(Bots(world, folder))
        url = postgres.url if postgres else f"sqlite:///{folder}/bot.db"
        deployment = await stack.enter_async_context(Deployment(bots, mode, url))
        deployment.env["BELLWETHER_USER_RATE_LIMIT"] = 0
        game, started = Chaos(deployment, postgres, seed), time.monotonic()
        planned = game.plan(messages, conversations)
        async with asyncio.timeout(360 + 20 * kills):
            await game.play(planned, kills)
        return {"messages": messages, **game.judge(planned), "seconds": round(time.monotonic() - started)}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("mode", choices=["run", "workers"])
    parser.add_argument("--postgres", action="store_true", help="for `run`; workers always use it")
    parser.add_argument("--logs", type=Path, help="a new folder in which to keep the processes' logs")
    for name, default in {"messages": 2000, "conversations": 200, "kills": 50, "seed": 1}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if given.logs:
            given.logs.mkdir(parents=True)
        folder, on_postgres = (
            (given.logs or Path(scratch)).resolve(),
            given.postgres or given.mode == "workers",
        )
        sizes = given.messages, given.conversations, given.kills
        result = asyncio.run(chaos(folder, given.mode, on_postgres, *sizes, given.seed))
    print(json.dumps(result, indent=2))
    sys.exit(any(result[fault] for fault in FAULTS))


if __name__ == "__main__":
    main()

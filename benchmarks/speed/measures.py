"""Each measure takes a running bot, and gives its samples by row."""

import asyncio
from collections import defaultdict
from contextlib import contextmanager
from dataclasses import dataclass

from benchmarks.speed.harness import Broken, Person, cpu_seconds, peak_megabytes
from benchmarks.speed.world import (
    answer_to,
    facts_asked,
    holds,
    small_talk,
    stock,
    stock_command,
    three_stocks,
    weather,
)
from tests.world import World

CONVERSATIONS, AT_ONCE, TURNS = 80, 20, (stock, weather, small_talk)
CROWD = 100
REST = 0.3  # for what a bot does after its last word, such as saving history


@dataclass
class Bot:
    world: World
    platform: str
    pid: int

    def person(self):
        return Person(self.world, self.platform)

    async def ask(self, text, person=None):
        """Wait for the right answer, word for word."""
        asked, answer = await (person or self.person()).send(text), answer_to(text)
        await asked.wait(lambda: asked.ends_with(answer))
        return asked

    async def converse(self):
        person = self.person()
        return [await self.ask(turn(), person) for turn in TURNS]

    @contextmanager
    def hurried(self):
        self.world.model.paced = False
        yield
        self.world.model.paced = True

    async def warm_up(self):
        with self.hurried():
            await asyncio.gather(self.converse(), self.converse(), self.ask(three_stocks()))
        await asyncio.sleep(REST)


def first_figure(asked):
    facts = facts_asked(asked.text)
    return asked.first(lambda text: any(fact.subject in text and holds(text, fact.figure) for fact in facts))


async def latency(bot, samples):
    rows = defaultdict(list)
    for _ in range(samples):
        for kind in (stock, three_stocks, weather):
            before = len(bot.world.model.sizes)
            asked = await bot.ask(kind())
            rows[kind.__name__].append(first_figure(asked))
            if kind is stock:
                answer = answer_to(asked.text)
                rows["whole"].append(asked.first(lambda text, answer=answer: answer in text))
                rows["model_calls"].append(len(bot.world.model.sizes) - before)
            await asyncio.sleep(REST)
    return rows


async def command(bot, samples):
    async def once(rest):
        asked = await bot.person().send(stock_command())
        await asked.wait(lambda: first_figure(asked))
        await asyncio.sleep(rest)  # a chart may follow
        return first_figure(asked)

    await once(rest=4)
    return {"command": [await once(rest=0.7) for _ in range(samples)]}


async def crowd(bot, samples):
    text, before = stock(), bot.world.yahoo.count()
    await asyncio.gather(*(bot.ask(text) for _ in range(CROWD)))
    return {"provider_calls": [bot.world.yahoo.count() - before]}


async def tenth(bot, samples):
    person, sizes, requests = bot.person(), bot.world.model.sizes, []
    with bot.hurried():
        for kind in (*TURNS * 3, stock):
            before = len(sizes)
            await bot.ask(kind(), person)
            requests.append(sizes[before:])
            await asyncio.sleep(0.1)
    if requests[-1][0] < requests[0][0] + len(answer_to("")):
        raise Broken("The requests did not grow, so the bot keeps no history.")
    return {"bytes": [sum(requests[-1])], "largest_request": [max(requests[-1])]}


async def load(bot, samples):
    async def conversations():
        return [asked for _ in range(CONVERSATIONS // AT_ONCE) for asked in await bot.converse()]

    platform = getattr(bot.world, bot.platform)
    cpu, calls = cpu_seconds(bot.pid), platform.count()
    groups = await asyncio.gather(*(conversations() for _ in range(AT_ONCE)))
    await asyncio.sleep(REST)
    turns = sum(map(len, groups))
    return {
        "turns": [turns / (cpu_seconds(bot.pid) - cpu)],
        "memory": [peak_megabytes(bot.pid)],
        "platform_calls": [(platform.count() - calls) / turns],
    }


MEASURES = {measure.__name__: measure for measure in (latency, command, crowd, tenth, load)}

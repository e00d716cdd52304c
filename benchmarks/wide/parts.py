"""Asking and timing. A reply that is missing, wrong or an error is a fault, not a time."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass

from benchmarks.speed.world import ENDING, answer_to, fresh_symbol, small_talk, stock, weather
from benchmarks.wide import cases
from benchmarks.wide.cases import CREDIT, Case
from bot.store.database import Database, sql
from tests.world.service import until
from tools.sec.client import RATE

HISTORY_TURNS, CONVERSATIONS, SUBJECTS = 5_000, 1_000, 25
CROWD = f"{CONVERSATIONS:,} conversations at once"
COPY_LAST_TURN = """
    WITH RECURSIVE copies (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < :copies)
    INSERT INTO turns (platform, workspace, user_id, created_at, token, conversation, exchange, sources)
    SELECT platform, workspace, user_id, created_at, token || n, conversation, exchange, sources
    FROM turns, copies WHERE id = (SELECT max(id) FROM turns)"""


@dataclass
class Timing:
    """Times are milliseconds."""

    name: str
    first: float | None
    finished: float | None
    acknowledged: float | None
    stall: float
    stall_cpu: float
    fault: str = ""


def times_of(asked, case):
    """To the first figure, and to the last change of the reply."""
    if not (asked.replies and case.figure in asked.screen and case.ending in asked.screen):
        return None
    last = max(reply.revisions[-1][0] for reply in asked.replies)
    return asked.first(lambda text: case.figure in text), (last - asked.at) * 1000


async def timed(stage, case, person, heat=""):
    before = stage.turns()
    asked = await person.send(case.text)
    await until(lambda: stage.turns() > before, 90)
    await asyncio.sleep(0.02)  # a stall is noted only once it is over
    times = stage.outcomes[-1]["outcome"] == "answered" and times_of(asked, case)
    fault = "" if times else " ".join(asked.screen.split())[-200:] or "no reply"
    name = f"{case.name} {heat}".strip()
    return Timing(name, *times or (None, None), asked.acknowledged, *stage.longest_stall(asked.at), fault)


async def cold_and_warm(stage, chosen):
    sec, timings = stage.world.sec, []
    for case in chosen:
        # The bot paces its requests to the SEC, and one case must not pay for those before it.
        if case.uses_sec and sec.count():
            await asyncio.sleep(RATE.seconds / 2)
        person = stage.person()
        timings += [await timed(stage, case, person, heat) for heat in ("(cold)", "(warm)")]
    return timings


async def history(stage):
    person = stage.person()
    for _ in range(2):  # on Slack, the second is the first in the thread
        await timed(stage, Case("", stock()), person)
    database = Database(stage.database_url)
    await database.run(lambda connection: sql(connection, COPY_LAST_TURN, copies=HISTORY_TURNS).close())
    await database.close()
    question = Case("question after 5,000 turns", stock(), CREDIT, ENDING)
    texts = [f"/bellwether {action}" for action in ("sources", "usage", "forget")]
    chosen = [question, *(Case(f"{text} after 5,000 turns", text) for text in texts)]
    return [await timed(stage, case, person) for case in chosen]


async def crowd(stage):
    """The subjects are few enough for the providers' own rate limits. The times are the slowest person's."""
    chosen = []
    for _ in range(SUBJECTS):
        chosen += [Case("", text, CREDIT, answer_to(text)) for text in (stock(), weather())]
        chosen += [Case("", small_talk(), "", ENDING), cases.command("", f"/trend {fresh_symbol()}")]
    chosen *= CONVERSATIONS // len(chosen)
    before, start = stage.turns(), time.monotonic()
    everyone = [await stage.person().send(case.text) for case in chosen]
    with suppress(AssertionError):
        await until(lambda: stage.turns() >= before + len(chosen), 120)
    times = [times_of(asked, case) for asked, case in zip(everyone, chosen, strict=True)]
    wrong = [asked for asked, timing in zip(everyone, times, strict=True) if not timing]
    fault = f"{len(wrong)} wrong or missing, such as {wrong[0].text!r}: {wrong[0].screen!r}" if wrong else ""
    first, finished = map(max, zip((0, 0), *filter(None, times), strict=True))
    acknowledged = max(asked.acknowledged or 0 for asked in everyone)
    return [Timing(CROWD, first, finished, acknowledged, *stage.longest_stall(start), fault)]

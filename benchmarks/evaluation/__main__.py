"""Asks a model the questions, on loopback data, and scores what a person would see.

The model comes from the usual settings. `--scripted` needs none, and so measures look-up-first alone.
"""

import argparse
import asyncio
import json
import logging
import tempfile
import time
from contextlib import AsyncExitStack
from pathlib import Path

from benchmarks.evaluation.chatty import CHATTY
from benchmarks.evaluation.contenders import Bellwether, PlainLoop
from benchmarks.evaluation.questions import TUNING
from benchmarks.evaluation.scoring import figures, invented, shows
from benchmarks.evaluation.truth import Truth
from benchmarks.evaluation.unseen import UNSEEN
from bot.app import open_app
from bot.llm.local import serve_local
from bot.logs import Redactor
from bot.settings import Settings, load_settings
from tests.world import World
from tests.world.model import says

MODEL_SETTINGS = {"openai_api_key", "openai_base_url", "openai_model", "model_api", "reasoning_effort"}
MODEL_SETTINGS |= {"model_timeout", "history_chars"}


async def try_question(question, contender, model):
    """In a new world, with a new database and empty caches."""
    with tempfile.TemporaryDirectory() as folder:
        async with World(rate_limits=False) as world:
            world.model.otherwise = lambda body: says("I have nothing to add.")
            if question.failing:
                getattr(world, question.failing).serve("", status=500)
            settings = Settings.read(world.env(DATABASE_URL=f"sqlite:///{folder}/bot.db"))
            async with open_app(settings.model_copy(update=model), Redactor()) as app:
                chat = contender(app)
                earlier = [await chat.say(text) for text in question.before]
                started, wanted = time.monotonic(), expected(question, world)
                seen = await chat.say(question.text)
    # The made-up temperature moves on the hour.
    wanted = [first + last for first, last in zip(wanted, expected(question, world), strict=True)]
    return score(question, wanted, earlier, seen) | {"seconds": round(time.monotonic() - started, 1)}


def expected(question, world):
    return [getattr(Truth(world), name)(*arguments) for name, *arguments in question.labels]


def score(question, wanted, earlier, seen):
    results = [call.result for turn in (*earlier, seen) for call in turn.exchange.calls]
    made_up = invented(seen.words, "\n".join([*question.before, question.text, *results]))
    calls = {"looked_up": [], "called": []}
    for step in seen.exchange.steps:
        calls["called" if step.origin else "looked_up"] += step.calls
    looked_up = "\n".join(call.result for call in calls["looked_up"])
    if wanted:
        passed = all(shows("\n".join([*seen.cards, seen.words]), one) for one in wanted)
    else:
        passed = bool(seen.words) and not seen.cards and all(figure.marked for figure in made_up)
        passed &= question.kind == "failing" or not seen.exchange.calls
    stands = any(not figure.marked for figure in figures(seen.words))
    return {
        "kind": question.kind,
        "question": question.text,
        "wanted": wanted,
        "passed": passed,
        "by_lookup": bool(wanted) and passed and all(shows(looked_up, one, False) for one in wanted),
        "other_figures_only": bool(wanted) and stands and not any(shows(seen.words, one) for one in wanted),
        "invented_unmarked": [figure.text for figure in made_up if not figure.marked],
        "marked": [figure.text for figure in figures(seen.words) if figure.marked],
        **{name: [call.name + call.arguments for call in made] for name, made in calls.items()},
        "cards": seen.cards,
        "words": seen.words,
    }


def summary(rows):
    def share(chosen):
        return f"{sum(row['passed'] for row in chosen)} of {len(chosen)}"

    return {
        "right figure shown": share([row for row in rows if row["wanted"]]),
        "of those, by look-up-first": sum(row["by_lookup"] for row in rows),
        "answers with an invented figure unmarked": sum(bool(row["invented_unmarked"]) for row in rows),
        "answers with a marked figure": sum(bool(row["marked"]) for row in rows),
        "answers whose words give only other figures": sum(row["other_figures_only"] for row in rows),
        **{
            kind: share([row for row in rows if row["kind"] == kind])
            for kind in dict.fromkeys(row["kind"] for row in rows)
        },
    }


async def main(options):
    logging.disable(logging.WARNING)
    async with AsyncExitStack() as stack:
        model = {}
        if not options.scripted:
            settings = load_settings()
            if not (settings.openai_api_key or settings.openai_base_url):
                if not settings.local_model:
                    raise SystemExit("Set OPENAI_API_KEY, OPENAI_BASE_URL or BELLWETHER_LOCAL_MODEL.")
                settings = await stack.enter_async_context(serve_local(settings))
            model = settings.model_dump(include=MODEL_SETTINGS)
        rows = []
        for question in UNSEEN if options.questions == "unseen" else TUNING + CHATTY:
            rows.append(
                row := await try_question(question, PlainLoop if options.plain else Bellwether, model)
            )
            print("pass" if row["passed"] else "FAIL", f"{row['seconds']:5} s ", question.text, flush=True)
            if options.save:
                options.save.write_text(
                    "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), "utf-8"
                )
    for name, value in summary(rows).items():
        print(f"{name}: {value}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.evaluation", description=__doc__)
    parser.add_argument("questions", choices=["tuning", "unseen"])
    parser.add_argument("--plain", action="store_true", help="a plain tool loop in place of the bot")
    parser.add_argument("--scripted", action="store_true", help="a model that calls no tool")
    parser.add_argument("--save", type=Path, help="write every answer here, as JSON lines")
    asyncio.run(main(parser.parse_args()))

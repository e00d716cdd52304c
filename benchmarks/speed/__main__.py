"""Bellwether beside two baseline bots, on one loopback world. Needs Linux and uv.

The baselines are slack-bolt and discord.py with the OpenAI Agents SDK, and with Pydantic AI. All three
bots use Chat Completions, run as processes of their own, and are warmed up on other subjects. An answer
counts only if it is on screen once, word for word, and the model gives it only once it has the true figure.

The platforms' rate limits are off for all bots, since Slack's 20 streams a minute would stop the baselines.
Bellwether still keeps to them by itself, so each Slack conversation has its own workspace: otherwise it
would save CPU by not streaming. A ratio above 1 is in Bellwether's favour.
"""

import argparse
import asyncio
import signal
import subprocess
import sys
import tempfile
from collections import defaultdict
from contextlib import asynccontextmanager
from pathlib import Path

from platformdirs import user_cache_path

from benchmarks.speed import report
from benchmarks.speed.harness import Broken, running, settings
from benchmarks.speed.measures import MEASURES, Bot
from benchmarks.speed.world import PacedModel, paced_world
from bot.settings import Settings
from tests.bots import SCRIPT

BOTS, PLATFORMS = ["bellwether", "agents", "pydantic"], ["slack", "discord"]
BASELINES = Path(__file__).parent / "baselines"
VENV = user_cache_path("bellwether-benchmarks") / f"python{sys.version_info.major}.{sys.version_info.minor}"


def install_baselines():
    subprocess.run(["uv", "venv", "-q", "--allow-existing", "--python", sys.executable, VENV], check=True)
    install = ["uv", "pip", "install", "-q", "--compile-bytecode", "--python", VENV]
    subprocess.run([*install, "-r", BASELINES / "requirements.txt"], check=True)


@asynccontextmanager
async def started(name, platform):
    baseline = [VENV / "bin/python", BASELINES / "main.py", name, platform]
    with tempfile.TemporaryDirectory() as folder:
        async with paced_world(PacedModel()) as world:
            env = settings(world, [platform], OPENAI_MODEL=Settings().openai_model)
            async with running([SCRIPT, "run"] if name == "bellwether" else baseline, env, folder) as process:
                await getattr(world, platform).connected()
                bot = Bot(world, platform, process.pid)
                await bot.warm_up()
                yield bot


@asynccontextmanager
async def profiled(pid, file):
    if not file:
        yield
        return
    options = ["--gil", "--threads", "--nonblocking", "--rate", "500", "--pid", str(pid), "--output", file]
    kind = "flamegraph" if file.endswith(".svg") else "raw"
    spy = await asyncio.create_subprocess_exec(VENV / "bin/py-spy", "record", "--format", kind, *options)
    try:
        yield
    finally:
        spy.send_signal(signal.SIGINT)
        await spy.wait()


async def measure(platform, options):
    """Every run of the load has a new process, for its peak memory, and the bots take turns."""
    samples = {name: defaultdict(list) for name in options.bot}
    others = [each for each in options.measure if each != "load"]
    batches = [others] * bool(others) + [["load"]] * options.runs * ("load" in options.measure)
    for batch in batches:
        for name in options.bot:
            print(f"{name} on {platform}: {', '.join(batch)}", file=sys.stderr)
            file = options.profile if name == "bellwether" and batch == ["load"] else None
            async with started(name, platform) as bot, profiled(bot.pid, file):
                for each in batch:
                    for row, values in (await MEASURES[each](bot, options.samples)).items():
                        samples[name][row] += values
    return samples


def main():
    parser = argparse.ArgumentParser(
        "python -m benchmarks.speed", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    for flag, choices in (("--bot", BOTS), ("--platform", PLATFORMS), ("--measure", list(MEASURES))):
        parser.add_argument(flag, nargs="+", choices=choices, default=choices)
    parser.add_argument("--samples", type=int, default=5, help="questions behind each time (5)")
    parser.add_argument("--runs", type=int, default=3, help="runs of the load, each about 30 s a bot (3)")
    parser.add_argument("--profile", metavar="FILE", help="py-spy on Bellwether's load: .svg, or raw stacks")
    options = parser.parse_args()
    if options.profile or options.bot != ["bellwether"]:
        install_baselines()
    try:
        for platform in options.platform:
            report.show(platform, asyncio.run(measure(platform, options)))
    except Broken as error:
        sys.exit(str(error))


main()

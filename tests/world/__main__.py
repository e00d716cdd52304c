"""Try the bot offline: `uv run python -m tests.world`, or with a command such as `ask /stock AAPL`."""

import asyncio
import os
import shutil
import signal
import sys
import tempfile
from pathlib import Path

from tests.world import World
from tests.world.model import says, transcript

NOTICE = (
    "This is an offline demo. All of its prices, filings and weather are made up, and its model is a script."
)


def scripted(body):
    if transcript(body)[-1][0] == "tool":
        return says("The card has the figures. A real model would explain them here.", gap=0.03)
    return says("I am only a script. Try “how is $AAPL doing?”, “weather in Boston” or `/help`.", gap=0.03)


async def main(arguments):
    print(NOTICE, file=sys.stderr)
    async with World() as world:
        world.model.otherwise = scripted
        with tempfile.TemporaryDirectory() as folder:
            # An empty folder and a bare environment, so that no real key or database is picked up.
            inherited = {
                name: os.environ[name]
                for name in ("PATH", "HOME", "TERM", "LANG", "SYSTEMROOT")
                if name in os.environ
            }
            env = inherited | world.env(DATABASE_URL=f"sqlite:///{folder}/demo.db")
            script = shutil.which("bellwether", path=Path(sys.executable).parent)
            bot = await asyncio.create_subprocess_exec(script, *arguments, env=env, cwd=folder)
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            return await bot.wait()


sys.exit(asyncio.run(main(sys.argv[1:] or ["chat"])))

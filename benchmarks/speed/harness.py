"""What the benchmarks share: a bot's process, and people who ask it things and watch the screen."""

import asyncio
import os
import time
from contextlib import asynccontextmanager
from itertools import count
from pathlib import Path

LIFTED = dict.fromkeys(
    ("BELLWETHER_USER_RATE_LIMIT", "BELLWETHER_USER_DAILY_TOKENS", "BELLWETHER_WORKSPACE_DAILY_TOKENS"), "0"
)
_people = count(1)


class Broken(Exception):
    """An answer was missing or wrong, so there is nothing to time."""


def settings(world, platforms, **changes):
    """Bellwether's defaults on these platforms, without the limits on people and workspaces."""
    off = {"slack": ("SLACK_BOT_TOKEN", "SLACK_APP_TOKEN"), "discord": ("DISCORD_TOKEN",)}
    unset = {name: "" for platform, names in off.items() if platform not in platforms for name in names}
    return world.env(**LIFTED | unset | changes)


@asynccontextmanager
async def running(command, env, folder, **pipes):
    """A process in an empty folder and a bare environment, so that it finds no real key."""
    env = {"PATH": os.environ["PATH"], "HOME": str(folder)} | env
    log = Path(folder, "log")
    with log.open("ab") as output:
        pipes = {"stdout": output, "stderr": output} | pipes
        process = await asyncio.create_subprocess_exec(*command, env=env, cwd=folder, **pipes)
    try:
        yield process
    except (Broken, AssertionError) as error:
        raise Broken(f"{error}\nThe log ends:\n{log.read_text()[-2000:]}") from None
    finally:
        if process.returncode is None:
            process.kill()
        await process.wait()


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def peak_megabytes(pid):
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024


class Person:
    """One conversation, in a channel of its own. On Slack it has its own workspace, and stays in a thread."""

    def __init__(self, world, platform):
        self.service, self.on_slack, n = getattr(world, platform), platform == "slack", next(_people)
        if self.on_slack:
            self.where = {"channel": f"C{n:08}", "user": f"U{n:08}", "team": f"T{n:08}"}
        else:
            self.where = {"channel": f"21{n:016}", "user": f"31{n:016}"}
        self.thread = None

    async def send(self, text):
        if text.startswith("/"):
            return Asked(self.service, await self.service.command(text, **self.where), text)
        sent = await self.service.mention(text, thread=self.thread, **self.where)
        if self.on_slack:
            self.thread = self.thread or sent.ts
        return Asked(self.service, sent, text)


class Asked:
    """A message that was sent. Times are milliseconds from then, by the platform's own time stamps."""

    def __init__(self, service, sent, text):
        self.service, self.sent, self.text = service, sent, text
        self.at = getattr(sent, "sent_at", None) or sent.at

    @property
    def replies(self):
        return self.service.replies(self.sent)

    @property
    def screen(self):
        return "\n".join(reply.text for reply in self.replies)

    @property
    def acknowledged(self):
        """None where no acknowledgement is due. One that never came counts until now."""
        if hasattr(self.sent, "acked_at"):
            at = self.sent.acked_at
        elif getattr(self.sent, "event", "") == "INTERACTION_CREATE":
            at = self.sent.acknowledged_at
        else:
            return None
        return ((at or time.monotonic()) - self.at) * 1000

    def first(self, wanted):
        """When the screen first showed a text for which `wanted` is true, or None."""
        times = [at for reply in self.replies for at, text in reply.revisions if wanted(text)]
        return (min(times) - self.at) * 1000 if times else None

    def ends_with(self, words):
        """Whether the words are on screen, once, and nothing is streaming any more."""
        streaming = any(getattr(reply, "streaming", False) for reply in self.replies)
        return not streaming and self.screen.count(words) == 1

    async def wait(self, condition, seconds=60):
        deadline = time.monotonic() + seconds
        while not condition():
            if time.monotonic() > deadline:
                raise Broken(f"{self.text!r} was not answered rightly. The screen shows {self.screen!r}.")
            await asyncio.sleep(0.02)

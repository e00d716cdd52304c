"""`bellwether`, with its loop's stalls and its turns' outcomes appended to `events` in the current folder."""

import json
import time
from pathlib import Path

from bot import cli, metrics
from bot.cli import launch

TICK, WORTH_NOTING = 0.005, 0.01
events = Path("events").open("a", buffering=1)  # noqa: SIM115
new_event_loop, count_turn = launch._new_loop, metrics.count_turn


def note(**event):
    events.write(json.dumps(event | {"at": time.monotonic()}) + "\n")


def probed_loop(lasting):
    def tick(before, cpu_before):
        now, cpu = time.monotonic(), time.process_time()
        if now - before - TICK > WORTH_NOTING:
            note(stall=(now - before - TICK) * 1000, cpu=(cpu - cpu_before) * 1000)
        loop.call_later(TICK, tick, now, cpu)

    loop = new_event_loop(lasting)
    loop.call_soon(tick, time.monotonic(), time.process_time())
    return loop


def noted_turn(platform, outcome, seconds):
    note(outcome=outcome)
    count_turn(platform, outcome, seconds)


launch._new_loop, metrics.count_turn = probed_loop, noted_turn
if __name__ == "__main__":
    cli.main()

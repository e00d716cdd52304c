"""Every command and tool, on every interface and set-up, worst first. Postgres is at TEST_POSTGRES_URL.

The model and the providers answer at once, and the platforms' rate limits are off. The times include the
loopback services' own work. "Cold" is the first use in a new process, on a subject that no cache holds;
"warm" is the same again, which with two workers may reach the other one. "Finished" includes any picture.
A stall with little CPU beside it was the machine's doing.
The exit status is 1 after a fault or a broken limit.
"""

import argparse
import asyncio
import os
import sys
import tempfile
from collections import defaultdict
from itertools import product
from operator import itemgetter
from statistics import median

from benchmarks.speed.harness import Broken
from benchmarks.wide import cases, parts
from benchmarks.wide.stage import SETUPS, staged

INTERFACES = ["slack", "discord", "terminal"]
LISTS = {"commands": cases.commands, "tools": cases.tools, "large": cases.large}
PARTS = [*LISTS, "history", "crowd"]
ACKNOWLEDGEMENT_MS, STALL_MS = 3000, 100


async def measure(setup, interface, options):
    async with cases.instant_world() as world:
        chosen = [case for part in options.part if part in LISTS for case in LISTS[part](world)]
        with tempfile.TemporaryDirectory() as folder:
            async with staged(world, folder, setup, interface) as stage:
                timings = await parts.cold_and_warm(stage, [c for c in chosen if options.only in c.name])
                if "history" in options.part:
                    timings += await parts.history(stage)
                if "crowd" in options.part and interface != "terminal":
                    timings += await parts.crowd(stage)
        untried = world.model.offered - {tool for tool, _ in world.model.wanted.values()}
        if "tools" in options.part and untried:
            print(f"No case calls {', '.join(sorted(untried))}.", file=sys.stderr)
        return timings


def show(title, rows, field, top):
    """Each case once, where it was worst, beside its median over all the places."""
    by_case = defaultdict(list)
    for where, timing in rows:
        if value := getattr(timing, field):
            by_case[timing.name].append((value, where, timing))
    print(f"\n{title:54}{'worst':>8}{'median':>8}")
    worst = [(max(found, key=itemgetter(0)), median(each[0] for each in found)) for found in by_case.values()]
    for (value, where, timing), usual in sorted(worst, key=lambda pair: -pair[0][0])[:top]:
        cpu = f" ({timing.stall_cpu:,.0f} ms CPU)" if field == "stall" else ""
        print(f"{timing.name:54}{value:8,.0f}{usual:8,.0f}  {where}{cpu}")


def report(rows, top):
    """Whether all is well."""
    show("To the first figure (ms)", rows, "first", top)
    show("To the finished reply (ms)", rows, "finished", top)
    show("Event-loop stalls (ms)", rows, "stall", top)
    print(f"\n{'Under load (ms)':24}{'last reply':>12}{'slowest ack':>13}{'stall':>8}")
    for where, each in rows:
        if each.name == parts.CROWD:
            print(f"{where:24}{each.finished:12,.0f}{each.acknowledged:13,.0f}{each.stall:8,.0f}")
    print()
    faults = [f"FAULT {where}: {timing.name}: {timing.fault}" for where, timing in rows if timing.fault]
    well = not faults
    for field, label, limit in (
        ("acknowledged", "Slowest acknowledgement", ACKNOWLEDGEMENT_MS),
        ("stall", "Longest stall", STALL_MS),
    ):
        value = max((getattr(timing, field) or 0 for _, timing in rows), default=0)
        print(f"{label}: {value:,.0f} ms, limit {limit:,}: {'met' if value <= limit else 'MISSED'}")
        well &= value <= limit
    print(*faults, f"{len(rows)} timings, {len(faults)} faults", sep="\n")
    return well


def main():
    parser = argparse.ArgumentParser(
        "python -m benchmarks.wide", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    for flag, choices in (("--setup", list(SETUPS)), ("--interface", INTERFACES), ("--part", PARTS)):
        parser.add_argument(flag, nargs="+", choices=choices, default=choices)
    parser.add_argument("--only", default="", help="of commands, tools and large, the cases so named")
    parser.add_argument("--top", type=int, default=15, help="rows in each table (15)")
    options = parser.parse_args()
    if options.setup != ["sqlite"] and not os.environ.get("TEST_POSTGRES_URL"):
        sys.exit("Set TEST_POSTGRES_URL to a Postgres server, or pass --setup sqlite.")
    rows = []
    for setup, interface in product(options.setup, options.interface):
        if interface == "terminal" and "worker" in SETUPS[setup]:
            continue  # the terminal answers in its own process
        where = f"{interface}, {setup}"
        print(where, file=sys.stderr)
        try:
            rows += [(where, timing) for timing in asyncio.run(measure(setup, interface, options))]
        except Broken as error:
            rows.append((where, parts.Timing("the run stopped", None, None, None, 0, 0, str(error))))
    sys.exit(0 if report(rows, options.top) else 1)


main()

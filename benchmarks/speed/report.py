"""The table: medians, the ratio to the better baseline, and the targets."""

from statistics import median

from benchmarks.speed.world import PROVIDER_SECONDS


def times(wanted):
    return f"{wanted}x", lambda ours, ratio: ratio >= wanted


def at_most(limit):
    return f"<= {limit:g}", lambda ours, ratio: ours <= limit


LESS = "less", lambda ours, ratio: ratio > 1
NO_TARGET = "", None
ROWS = {
    "stock": ("First true figure, one ticker (ms)", times(6)),
    "three_stocks": ("First true figure, three tickers (ms)", times(6)),
    "weather": ("First true figure, weather (ms)", times(4)),
    "whole": ("Whole answer (ms)", times(1.4)),
    "command": ("/stock, to its figures (ms)", at_most(PROVIDER_SECONDS * 1000 + 30)),
    "model_calls": ("Model calls for a question", at_most(1)),
    "provider_calls": ("Provider calls, 100 ask about one ticker", at_most(1)),
    "bytes": ("Request bytes, tenth question", LESS),
    "largest_request": ("  its largest single request", NO_TARGET),
    "turns": ("Turns per CPU-second", times(2)),
    "platform_calls": ("  platform calls a turn", NO_TARGET),
    "memory": ("Peak memory in that run (MB)", LESS),
}


def show(platform, samples):
    """`samples` is {bot: {row: values}}."""
    print(f"\n{platform.title():42}{''.join(f'{bot:>12}' for bot in samples)}{'ratio':>8}  target")
    for row, (label, (target, is_met)) in ROWS.items():
        medians = {bot: median(rows[row]) for bot, rows in samples.items() if row in rows}
        if not medians:
            continue
        line = f"{label:42}" + "".join(f"{value:12,.{int(value < 200)}f}" for value in medians.values())
        ours = medians.pop("bellwether", None)
        if ours and medians:
            ratio = ours / max(medians.values()) if row == "turns" else min(medians.values()) / ours
            verdict = f"{target}: {'met' if is_met(ours, ratio) else 'MISSED'}" if is_met else ""
            line += f"{ratio:7.2f}x  {verdict}"
        print(line.rstrip())

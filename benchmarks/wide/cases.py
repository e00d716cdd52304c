"""What is asked: every command's example, every tool through the model, and the large inputs."""

import json
import random
import re
from dataclasses import dataclass
from functools import cache
from itertools import count

from benchmarks.speed.world import ENDING, PacedModel, fresh_place, fresh_symbol, paced_world, stock, weather
from bot.commands.table import ACTIONS, COMMANDS, SPECS, parse
from bot.toolbox.builtin import lookup_tools
from tests.world import sec_data
from tests.world.model import question, transcript
from tools.sec import tools as sec_tools

CREDIT = "as of"  # every card with figures names its source so
LOOKUPS = {tool.name for tool in lookup_tools()}
FILING_BYTES = 20_000_000
CLASSES = {"A": 10**9, "B": 10**8}  # with two, the share count is read from the report itself
SEARCH = "/filings AAPL 10-K tariffs"
CALCULATION = "calculate", {"expression": "1234.5 * 2"}
ACTION_VALUES = {"set": " units celsius"}
_numbers = count(1)


@dataclass(frozen=True)
class Case:
    name: str
    text: str
    figure: str = ""  # on screen together with the first figure
    ending: str = ""  # in the finished reply
    uses_sec: bool = False


class ScriptedModel(PacedModel):
    """It answers at once, after making the call that `wanted` names for the question."""

    paced = False

    def __init__(self):
        super().__init__()
        self.wanted = {}
        self.offered = set()

    def _decide(self, body):
        self.offered |= {tool["function"]["name"] for tool in body.get("tools", ())}
        if (call := self.wanted.get(question(body))) and transcript(body)[-1][0] == "user":
            return self.call(0, call[0], json.dumps(call[1])), "tool_calls"
        return super()._decide(body)


def instant_world():
    world = paced_world(ScriptedModel(), provider_seconds=0)
    world.sec.per_second = None
    return world


def call_of(text):
    name, rest = parse(text)
    return COMMANDS[name].call and COMMANDS[name].call(rest)


def listed(world):
    """A ticker that no cache has seen, with six years of filings."""
    symbol = fresh_symbol()
    world.sec._make_up(2_000_000 + next(_numbers), f"{symbol} Example Corp.", [symbol], 12, 9e9, CLASSES)
    return symbol


def fresh(world, example):
    return re.sub(r"\b[A-Z]{3,4}\b", lambda _: listed(world), example).replace("Tokyo", fresh_place())


def command(name, text):
    tool = (call_of(text) or [""])[0]
    return Case(name, text, CREDIT if tool in LOOKUPS else "", uses_sec=hasattr(sec_tools, tool))


def through_model(world, tool, arguments):
    text = f"please run my usual check, number {next(_numbers)}"
    world.model.wanted[text] = tool, arguments
    figure = "2,469" if tool == "calculate" else CREDIT if tool in LOOKUPS else ""
    return Case(f"model calls {tool}", text, figure, ENDING, hasattr(sec_tools, tool))


def commands(world):
    examples = [spec.example for spec in SPECS if spec.name != "bellwether"] + [SEARCH]
    examples += [f"/bellwether {action}{ACTION_VALUES.get(action, '')}" for action in ACTIONS]
    questions = [Case(f"{kind.__name__} question", kind(), CREDIT, ENDING) for kind in (stock, weather)]
    return questions + [command(example, fresh(world, example)) for example in examples]


def tools(world):
    examples = [spec.example for spec in SPECS] + [SEARCH]
    calls = dict(filter(None, [CALCULATION, *(call_of(fresh(world, example)) for example in examples)]))
    return [through_model(world, *call) for call in calls.items()]


def large(world):
    ten = " ".join(fresh_symbol() for _ in range(10))
    cases = [
        command("/chart, 20 years", f"/chart {fresh_symbol()} 20y"),
        command("/compare ten tickers, 20 years", f"/compare {ten} 20y"),
        command("/dividends, 20 years", f"/dividends {fresh_symbol()} 20y"),
        command("/trend, 20 years ago", f"/trend {fresh_symbol()} {world.sec.today.year - 20}-06-16"),
    ]
    for example in (SEARCH, "/company AAPL"):
        symbol = listed(world)
        report = sec_data.report(symbol, CLASSES, world.sec.today).encode()
        body = report.replace(b"</body>", padding() + b"</body>")
        world.sec.file(symbol, "10-K", period=world.sec.today, body=body)
        cases.append(command(f"{example.split()[0]}, a 20 MB filing", example.replace("AAPL", symbol)))
    return cases


@cache
def padding():
    """Paragraphs and tables, with about as much markup for each word as a real annual report has."""
    pick, parts, size = random.Random(1), [], 0
    words = ["".join(pick.choices("aeioubcdlmnrst", k=pick.randint(2, 10))) for _ in range(5000)]
    span = '<span style="color:#000000;font-family:Helvetica,sans-serif;font-size:9pt;line-height:120%">'
    cell = f'<td style="padding:2px 1pt;text-align:right;vertical-align:bottom">{span}{{}}</span></td>'
    while size < FILING_BYTES:
        rows = ([pick.choice(words), *(f"{pick.randrange(10**6):,}" for _ in range(4))] for _ in range(6))
        table = "".join(f"<tr>{''.join(map(cell.format, row))}</tr>" for row in rows)
        parts.append(f"<div>{span}{' '.join(pick.choices(words, k=120))}.</span></div><table>{table}</table>")
        size += len(parts[-1])
    return "".join(parts).encode()

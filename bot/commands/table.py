"""Every command. Slack's manifest, Discord's commands, help and the reference all come from here."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from adapters.messages import CommandSpec, Option
from tools.sec.arguments import company_form_question, company_metric_period
from tools.stocks.arguments import symbol_and_day, symbol_and_period, symbols_and_period
from tools.weather.arguments import place_when_units

Arguments = Mapping[str, object]
ToolCall = tuple[str, Arguments]


@dataclass(frozen=True)
class Command:
    spec: CommandSpec
    call: Callable[[str], ToolCall] | None  # from the text after its name; None if the engine answers it
    read_only: bool = True  # so it need not wait its turn


def _command(
    example: str,
    description: str,
    *options: Option,
    call: Callable[[str], ToolCall] | None,
    read_only: bool = True,
) -> Command:
    return Command(CommandSpec(example.split()[0][1:], description, options, example), call, read_only)


def _calls(tool: str, arguments: Callable[[str], Arguments]) -> Callable[[str], ToolCall]:
    return lambda text: (tool, arguments(text))


def _filings(text: str) -> ToolCall:
    arguments = company_form_question(text)
    return "search_filing" if "question" in arguments else "list_filings", arguments


def _request(text: str) -> Arguments:
    return {"request": text}


SYMBOL = Option("symbol", "A ticker or a name", required=True, suggest=True)
COMPANY = Option("company", "A ticker or a name", required=True, suggest=True)
DAY = Option("day", "Such as yesterday, 3 days ago or 2023-06-16")
RANGE = Option("range", "Such as 1m, ytd or 5y")

_ROWS = (
    _command(
        "/stock AAPL",
        "The latest quote and the day's change",
        SYMBOL,
        call=_calls("get_price", symbol_and_day),
    ),
    _command(
        "/price AAPL 3 days ago",
        "Open, high, low, close and volume on a day",
        SYMBOL,
        DAY,
        call=_calls("get_price", symbol_and_day),
    ),
    _command(
        "/trend VTI",
        "The 5-, 50- and 200-day averages",
        SYMBOL,
        DAY,
        call=_calls("get_trend", symbol_and_day),
    ),
    _command(
        "/chart NVDA 5y",
        "Price, volume and averages as a chart",
        SYMBOL,
        RANGE,
        call=_calls("get_chart", symbol_and_period),
    ),
    _command(
        "/compare AAPL MSFT ytd",
        "Returns side by side",
        Option("symbols", "Two or more tickers", required=True),
        RANGE,
        call=_calls("compare_returns", symbols_and_period),
    ),
    _command(
        "/news TSLA", "Recent headlines", SYMBOL, call=_calls("get_news", lambda text: {"symbol": text})
    ),
    _command(
        "/dividends MSFT 5y",
        "Dividends and splits",
        SYMBOL,
        RANGE,
        call=_calls("get_dividends", symbol_and_period),
    ),
    _command(
        "/company google",
        "Profile, shares outstanding and market value",
        COMPANY,
        call=_calls("get_company", lambda text: {"company": text}),
    ),
    _command(
        "/financials AAPL revenue FY2025",
        "Figures from SEC reports",
        COMPANY,
        Option("metric", "Such as revenue, EPS or free cash flow"),
        Option("period", "Such as FY2024, Q3 25, TTM or by quarter"),
        call=_calls("get_financials", company_metric_period),
    ),
    _command(
        "/filings TSLA 8-K",
        "Recent SEC filings, or what one says",
        COMPANY,
        Option("form", "Such as 10-K or 8-K"),
        Option("question", "What to look for in its text"),
        call=_filings,
    ),
    _command(
        "/insiders NVDA",
        "Insiders' purchases and sales",
        COMPANY,
        call=_calls("get_insider_trades", lambda text: {"company": text}),
    ),
    _command(
        "/weather Tokyo tomorrow",
        "The weather now, ahead or on a past day",
        Option("place", "A city, such as Paris, TX"),
        Option("when", "Such as tomorrow, 5 days or a date"),
        Option("units", "C or F"),
        call=_calls("get_weather", place_when_units),
    ),
    _command(
        "/alert NVDA above 200",
        "Set, list or remove price and filing alerts",
        Option("symbol", "A ticker or a name; or list, or remove", suggest=True),
        Option("condition", "Such as above 200, down 5%, 8-K or insiders; for remove, its number"),
        call=_calls("alerts", _request),
        read_only=False,
    ),
    _command(
        "/watchlist add AAPL, MSFT",
        "This channel's symbols, by the day's move",
        Option("action", "add, remove or show"),
        Option("symbols", "Tickers or names"),
        call=_calls("watchlist", _request),
        read_only=False,
    ),
    _command(
        "/brief weekdays 08:30",
        "A scheduled post of moves, filings and weather",
        Option("when", "Such as weekdays 08:30 or mon,wed 5pm; or list, or remove and its number"),
        Option("question", "A question to answer each time instead"),
        call=_calls("briefs", _request),
        read_only=False,
    ),
    _command(
        "/ask how is Apple doing?",
        "Ask a question in your own words",
        Option("question", "Your question", required=True),
        call=None,
        read_only=False,
    ),
    _command(
        "/bellwether help",
        "help, reset, sources, usage, set or forget",
        Option("action", "help, reset, sources, usage, set or forget", suggest=True),
        Option("value", "For set: a name and its value, such as units celsius"),
        call=None,
        read_only=False,
    ),
)
COMMANDS = {row.spec.name: row for row in _ROWS}
SPECS = [row.spec for row in _ROWS]

ACTIONS = ("help", "reset", "sources", "usage", "set", "forget")
PRIVATE_ACTIONS = ("help", "sources", "usage", "set", "forget")


def parse(text: str) -> tuple[str, str] | None:
    """A command's name and the text after it. "/help" is short for "/bellwether help"."""
    if text.strip(" ?!.").lower() == "help":
        return "bellwether", "help"
    found = re.match(r"\s*/([a-z]+)(?:\s+|$)(.*)", text, re.IGNORECASE | re.DOTALL)
    if not found:
        return None
    name, rest = found[1].lower(), found[2].strip()
    return ("bellwether", f"{name} {rest}".strip()) if name in ACTIONS else (name, rest)


def action_of(rest: str) -> tuple[str, str]:
    """What follows /bellwether, as the action and its text."""
    action, *value = rest.split(maxsplit=1) or ["help"]
    return action.lower(), "".join(value)

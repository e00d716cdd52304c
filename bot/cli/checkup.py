"""`bellwether doctor`: one line for each part, and the fix where it fails."""

import asyncio
import importlib
import logging
from collections.abc import Awaitable, Iterator, Sequence
from contextlib import contextmanager

from aiohttp import ClientSession

from bot.access import Access
from bot.app import open_session
from bot.cli import probes, providers
from bot.cli.listing import tools_of
from bot.cli.probes import NotSetUp
from bot.errors import SetupError
from bot.logs import Redactor
from bot.platforms import uses_slack
from bot.settings import Settings
from bot.store.database import Database
from bot.toolbox.box import Toolbox
from bot.toolbox.files import file_tools
from bot.toolbox.mcp import McpServers
from bot.toolbox.modules import load_tools
from bot.toolbox.tool import Tool
from tools.http import Http


async def doctor(settings: Settings, redact: Redactor) -> bool:
    """False if anything that is set up fails."""
    if settings.has_model:
        importlib.import_module("bot.llm.model")  # later, this would stall the others' requests
    extras = _ExtraTools(settings, redact, await tools_of(Settings(), redact))
    failures = 0
    async with open_session() as session, asyncio.TaskGroup() as group:
        running = {
            name: group.create_task(probes.outcome_of(check))
            for name, check in _checks(settings, session, extras).items()
        }
        for name, task in running.items():
            state, words = await task
            failures += state == "FAIL"
            print(f"{state:<4}  {name:<13}  {' '.join(redact(words).split())}", flush=True)
    print(f"\n{failures} failed." if failures else "\nEverything that is set up works.")
    return not failures


def _checks(settings: Settings, session: ClientSession, extras: "_ExtraTools") -> dict[str, Awaitable[str]]:
    http = Http(session)
    return {
        "Database": _database(settings),
        "Slack": probes.slack_bot(settings, session),
        **({"Slack events": probes.slack_events(settings, session)} if uses_slack(settings) else {}),
        "Discord": _discord(settings, session),
        "Polygon": providers.prices(settings, http, "polygon"),
        "Alpha Vantage": providers.prices(settings, http, "alphavantage"),
        "Yahoo Finance": providers.prices(settings, http, "yahoo"),
        "SEC EDGAR": providers.sec(settings, http),
        "OpenWeather": providers.open_weather(settings, http),
        "Open-Meteo": providers.open_meteo(settings, http),
        "NWS": providers.nws(settings, http),
        "Own tools": extras.modules(),
        "MCP servers": extras.servers(),
        "Files folder": extras.files(),
        "Model": probes.model(settings, session),  # the slowest, so no other line waits for it
    }


async def _database(settings: Settings) -> str:
    database = Database(settings.database_url)
    try:
        await database.migrate()
    finally:
        await database.close()
    return f"{'Postgres' if database.is_postgres else 'SQLite'} ({database.url.database}) is up to date."


async def _discord(settings: Settings, session: ClientSession) -> str:
    line = await probes.discord(settings, session)
    if "Warning:" in line:
        raise SetupError(line)
    return line


class _ExtraTools:
    """The operator's tools, from each source on its own."""

    def __init__(self, settings: Settings, redact: Redactor, built_in: list[Tool]) -> None:
        self._settings = settings
        self._redact = redact
        self._loaded = built_in

    async def modules(self) -> str:
        if not self._settings.tools:
            raise NotSetUp("They are optional: set BELLWETHER_TOOLS.")
        tools = await asyncio.to_thread(load_tools, self._settings.tools, self._settings.read_only_tools)
        return self._add(tools)

    async def files(self) -> str:
        if not (folder := self._settings.files_folder):
            raise NotSetUp("It is optional: set BELLWETHER_FILES_FOLDER.")
        return f"{folder}. {self._add(file_tools(folder))}"

    async def servers(self) -> str:
        if not (config := self._settings.mcp_config):
            raise NotSetUp("They are optional: set BELLWETHER_MCP_CONFIG.")
        servers = McpServers(config, self._settings.read_only_tools)
        self._redact.add(servers.secrets)
        with _logged_errors("bot.toolbox.mcp_connection", "bot.toolbox.mcp") as errors:
            async with servers:
                status = servers.status()
        if errors or not all(status.values()):
            raise SetupError(" ".join(errors) or f"A server stopped at once. Check its entry in {config}.")
        return f"Started {', '.join(status) or 'none'}. {self._add(servers.tools)}"

    def _add(self, tools: Sequence[Tool]) -> str:
        # This refuses a name that is taken, as it would when the bot starts.
        Toolbox([*self._loaded, *tools], {}, Access(self._settings), self._redact)
        self._loaded += tools
        names = ", ".join(tool.name for tool in tools[:6]) + ", ..." * (len(tools) > 6)
        return f"Tools: {len(tools)} ({names})."


@contextmanager
def _logged_errors(*loggers: str) -> Iterator[list[str]]:
    """The bot starts without a server that fails, and only logs why."""
    errors: list[str] = []

    def keep(record: logging.LogRecord) -> bool:
        if record.levelno >= logging.ERROR:
            errors.append(record.getMessage())
        return False

    for name in loggers:
        logging.getLogger(name).addFilter(keep)
    try:
        yield errors
    finally:
        for name in loggers:
            logging.getLogger(name).removeFilter(keep)

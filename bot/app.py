"""Builds everything, once."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

import aiohttp

from adapters.ports import Sender
from bot.access import Access
from bot.engine.approvals import Approvals
from bot.engine.budget import Budget
from bot.engine.conversation import Conversation
from bot.engine.engine import Engine
from bot.inbox.handler import Handler
from bot.inbox.intake import Intake, Runner
from bot.llm.local import serve_local
from bot.logs import Redactor
from bot.settings import Settings
from bot.store.database import Database
from bot.store.permits import SharedLimiter
from bot.store.watches import Kind
from bot.toolbox import builtin
from bot.toolbox.box import Toolbox
from bot.toolbox.files import file_tools
from bot.toolbox.mcp import McpServers
from bot.toolbox.modules import load_tools
from bot.toolbox.tool import Tool
from bot.watch.briefs import BriefPoller
from bot.watch.desk import Desk
from bot.watch.filings import FilingPoller
from bot.watch.prices import PricePoller
from bot.watch.tools import watch_tools
from bot.watch.watcher import Poller, Watcher
from bot.watch.watchlist import Watchlists
from tools.http import Http
from tools.sec.edgar import Edgar
from tools.stocks.market import Market
from tools.weather.service import Weather

if TYPE_CHECKING:
    from bot.llm.model import Model


@dataclass(frozen=True)
class App:
    settings: Settings
    redact: Redactor
    database: Database
    session: aiohttp.ClientSession
    access: Access
    market: Market
    edgar: Edgar
    toolbox: Toolbox
    engine: Engine

    def handler(self, senders: Mapping[str, Sender], fenced: bool = False) -> Handler:
        return Handler(self.database, self.engine, self.toolbox, senders, self.redact, fenced)

    def intake(self, runner: Runner) -> Intake:
        return Intake(
            self.database, runner, self.access, self.settings.user_rate_limit, self.redact, self.edgar
        )

    def watcher(self, runner: Runner, platforms: Sequence[str]) -> Watcher:
        seconds = self.settings.poll_seconds
        pollers: dict[Kind, Poller] = {
            "price": PricePoller(self.market, seconds),
            "filing": FilingPoller(self.edgar, seconds),
            "brief": BriefPoller(self.database, self.market, self.edgar, self.engine.weather, seconds),
        }
        return Watcher(self.database, runner, self.access, platforms, pollers, seconds)


@asynccontextmanager
async def open_app(
    settings: Settings, redact: Redactor, *, answers_questions: bool = True, shares_limits: bool = False
) -> AsyncIterator[App]:
    """A process that `answers_questions` loads the model and the operator's tools, which is slow.

    One that `shares_limits` with other processes counts every provider's requests in the database.
    """
    async with AsyncExitStack() as stack:
        database = Database(settings.database_url)
        stack.push_async_callback(database.close)
        await database.migrate()
        session = await stack.enter_async_context(open_session())
        shared = SharedLimiter(database)
        http = Http(session, shared if shares_limits else None, strict=shared)
        market = Market(builtin.price_providers(settings, http))
        edgar, weather = builtin.edgar_service(settings, http), builtin.weather_service(settings, http)
        access, budget = Access(settings), Budget(settings, database)

        tools, model = builtin.lookup_tools() + watch_tools(), None
        if answers_questions:
            tools += await _operators_tools(settings, redact, stack)
            model = await stack.enter_async_context(open_model(settings))
        services = {
            Market: market,
            Edgar: edgar,
            Weather: weather,
            Desk: Desk(database, access, market, edgar, settings.has_model),
            Watchlists: Watchlists(database, market),
        }
        toolbox = Toolbox(tools, services, access, redact)
        conversation = Conversation(model, toolbox, budget) if model else None
        engine = Engine(conversation, Approvals(database, toolbox, access), budget, access, database, weather)
        yield App(settings, redact, database, session, access, market, edgar, toolbox, engine)


def open_session() -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=400), cookie_jar=aiohttp.DummyCookieJar()
    )


@asynccontextmanager
async def open_model(settings: Settings) -> AsyncIterator["Model | None"]:
    if not settings.has_model:
        yield None
        return
    from bot.llm.model import Model  # the SDK takes most of a second to import

    async with AsyncExitStack() as stack:
        if not (settings.openai_api_key or settings.openai_base_url):
            settings = await stack.enter_async_context(serve_local(settings))
        model = Model(settings)
        stack.push_async_callback(model.close)
        yield model


async def _operators_tools(settings: Settings, redact: Redactor, stack: AsyncExitStack) -> list[Tool]:
    tools = load_tools(settings.tools, settings.read_only_tools)
    if settings.files_folder:
        tools += file_tools(settings.files_folder)
    if settings.mcp_config:
        servers = McpServers(settings.mcp_config, settings.read_only_tools)
        redact.add(servers.secrets)
        tools += (await stack.enter_async_context(servers)).tools
    return tools

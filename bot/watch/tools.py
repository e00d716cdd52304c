"""The tools behind /alert, /watchlist and /brief. Each docstring is a prompt."""

from typing import TypeVar

from msgspec.structs import replace

from adapters.messages import Incoming
from bot.toolbox.functions import tool_from
from bot.toolbox.tool import Tool
from bot.watch import words
from bot.watch.desk import Desk
from bot.watch.results import Confirmation, Items, Removal, Watchlist
from bot.watch.watchlist import Watchlists
from tools.results import Asker, Result

R = TypeVar("R", bound=Result)


async def alerts(desk: Desk, who: Incoming, request: str) -> Confirmation | Items | Removal:
    """Price and SEC filing alerts.

    Args:
        request: NVDA above 200 | NVDA down 5% | TSLA 8-K | TSLA insiders | list | remove 12
    """
    action, rest = words.request(request)
    if action == "add":
        return await _resuming(desk, who, await desk.set_alert(who, rest))
    result = await (desk.list(who, "alert") if action == "list" else desk.remove(who, "alert", rest))
    return await _resuming(desk, who, result)


async def watchlist(desk: Desk, lists: Watchlists, who: Incoming, request: str) -> Watchlist:
    """This channel's watchlist.

    Args:
        request: add AAPL, MSFT | remove AAPL | show
    """
    action, rest = words.request(request)
    if action == "list":
        return await _resuming(desk, who, await lists.show(who))
    return await _resuming(desk, who, await (lists.add if action == "add" else lists.remove)(who, rest))


async def briefs(desk: Desk, who: Incoming, asker: Asker, request: str) -> Confirmation | Items | Removal:
    """Schedule a market brief or a question.

    Args:
        request: weekdays 08:30 [zone] [question] | list | remove 12
    """
    action, rest = words.request(request)
    if action == "add":
        return await _resuming(desk, who, await desk.set_brief(who, asker, rest))
    result = await (desk.list(who, "brief") if action == "list" else desk.remove(who, "brief", rest))
    return await _resuming(desk, who, result)


async def _resuming(desk: Desk, who: Incoming, result: R) -> R:
    return replace(result, notes=result.notes + await desk.resume(who))


def watch_tools() -> list[Tool]:
    injected = (Desk, Watchlists, Incoming, Asker)
    return [tool_from(function, injected, writes=True) for function in (alerts, watchlist, briefs)]

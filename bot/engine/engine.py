"""Routes a message: a command runs its tool; a question starts its lookups, then goes to the model."""

import asyncio
import difflib
from dataclasses import dataclass

from bot.access import Access
from bot.commands import housekeeping
from bot.commands.preferences import set_preference
from bot.commands.table import ACTIONS, COMMANDS, action_of, parse
from bot.engine import prompt
from bot.engine.approvals import Approvals
from bot.engine.budget import Budget
from bot.engine.conversation import Conversation
from bot.engine.guesses import MAX_GUESSES, Guess, guess, only_cashtags
from bot.engine.turn import Turn, new_call
from bot.llm.messages import Call, Step
from bot.store.database import Database
from tools.errors import BadArgument, ProviderDown, ToolError
from tools.weather.service import Weather

LOOKUP_SECONDS = 1.0
NO_MODEL = (
    "To answer that I need a model: set OPENAI_API_KEY, or OPENAI_BASE_URL for a local one. "
    "Commands work without one: try `/bellwether help`."
)
EMPTY = "I got no text. Mention me by name with a question, such as “how is $AAPL doing?”, or try `/help`."


@dataclass(frozen=True)
class Engine:
    conversation: Conversation | None  # None without a model
    approvals: Approvals
    budget: Budget
    access: Access
    database: Database
    weather: Weather

    async def answer(self, turn: Turn) -> None:
        text = turn.incoming.text.strip()
        turn.stream("", "Working on it…")
        try:
            if command := parse(text):
                await self._command(turn, *command)
            else:
                await self._question(turn, text)
        except ToolError as error:
            turn.fail(str(error))
        await turn.settle()

    async def _command(self, turn: Turn, name: str, rest: str) -> None:
        if name not in COMMANDS:
            meant = difflib.get_close_matches(name, COMMANDS, 1) or ["bellwether help"]
            raise BadArgument(f"I have no command /{name[:32]}. Try `/{meant[0]}`.")
        command = COMMANDS[name]
        if not rest and command.spec.options[0].required:
            raise BadArgument(
                f"/{name} needs a {command.spec.options[0].name}. Try `{command.spec.example}`."
            )
        if command.call:
            call = new_call(*command.call(rest))
            await turn.run(call, pictures=True)
            turn.exchange.steps.append(Step(calls=[call]))
        elif name == "ask":
            await self._question(turn, rest)
        else:
            await self._housekeeping(turn, *action_of(rest))

    async def _housekeeping(self, turn: Turn, action: str, value: str) -> None:
        match action:
            case "help":
                housekeeping.show_help(turn)
            case "reset":
                housekeeping.reset(turn)
            case "forget":
                housekeeping.forget(turn)
            case "sources":
                await housekeeping.show_sources(turn, self.database, value)
            case "usage":
                await housekeeping.show_usage(turn, self.database, self.budget)
            case "set":
                await set_preference(turn, value, self.access.is_admin(turn.incoming), self.weather)
            case "approve" | "deny":
                if await self.approvals.decide(turn, value, action == "approve") and self.conversation:
                    await self.conversation.answer(turn, in_job=True)
            case _:
                raise BadArgument(f"/bellwether takes one of: {', '.join(ACTIONS)}.")

    async def _question(self, turn: Turn, text: str) -> None:
        if not text:
            raise BadArgument(EMPTY)
        turn.exchange.question = prompt.signed(turn, text)
        if tags := only_cashtags(text):
            if len(tags) > MAX_GUESSES:
                raise BadArgument(
                    f"I show up to {MAX_GUESSES} tickers at once. For more, use `/watchlist add`."
                )
            await self._without_model(turn, [Guess("get_price", {"symbol": f"${tag}"}) for tag in tags])
            return
        calls = turn.history[-1].exchange.calls if turn.history else []
        guesses = guess(text, calls[-1] if calls else None, bold=not self.conversation)
        if not self.conversation:
            await self._without_model(turn, guesses)
            return
        lookups = [asyncio.create_task(_look_up(turn, one)) for one in guesses]
        try:
            if lookups:
                await asyncio.wait(lookups, timeout=LOOKUP_SECONDS)
            if ready := [call for lookup in lookups if lookup.done() and (call := lookup.result())]:
                turn.exchange.steps.append(Step(calls=ready))
            await self.conversation.answer(turn)
            # A slow lookup still gets its card, and its place in history.
            late = [call for call in await asyncio.gather(*lookups) if call and call not in ready]
            if late and not turn.exchange.calls:
                turn.exchange.steps.insert(0, Step(calls=late))
        finally:
            for lookup in lookups:
                lookup.cancel()

    async def _without_model(self, turn: Turn, guesses: list[Guess]) -> None:
        async def run(one: Guess) -> Call | None:
            call = new_call(*one)
            try:
                return call if await turn.run(call, accept=one.is_confirmed_by) else None
            except ToolError as error:
                turn.notice(str(error))
                turn.failed = True
                return None

        if calls := [call for call in await asyncio.gather(*map(run, guesses)) if call]:
            turn.exchange.steps.append(Step(calls=calls))
        elif not turn.failed:
            turn.fail(NO_MODEL)


async def _look_up(turn: Turn, one: Guess) -> Call | None:
    """The call with its result, or None for a wrong guess, which shows nothing."""
    call = new_call(*one)
    try:
        return call if await turn.run(call, accept=one.is_confirmed_by) else None
    except ProviderDown as error:
        turn.notice(f"The data is unavailable. {error}")
        return call
    except ToolError:
        return None

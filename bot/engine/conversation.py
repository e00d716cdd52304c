"""The model's loop: ask, run the calls, ask again, until it answers in words."""

import asyncio
import logging
from typing import TYPE_CHECKING

from adapters.messages import Button
from bot.engine import prompt
from bot.engine.approvals import ask_approval
from bot.engine.budget import Budget
from bot.engine.evidence import Evidence
from bot.engine.figures import Marker
from bot.engine.turn import Turn
from bot.llm.messages import Call, Completion, ModelError, Request, Step, TooLong
from bot.store.keys import token_of
from bot.toolbox.box import Toolbox, schema_of
from bot.toolbox.encoding import failure_for_model
from tools.errors import NotFound, ProviderDown, ToolError

if TYPE_CHECKING:
    from bot.llm.model import Model

log = logging.getLogger(__name__)

ROUNDS = 8
JOB_ROUNDS = 60  # with the operator's tools: reading a project takes a round for each file
CALLS_A_ROUND = 40
TIMEOUTS_AN_ANSWER = 4


class Conversation:
    def __init__(self, model: "Model", toolbox: Toolbox, budget: Budget) -> None:
        self._model = model
        self._settings = model.settings
        self._toolbox = toolbox
        self._budget = budget

    async def answer(self, turn: Turn, in_job: bool = False) -> None:
        seconds = self._settings.model_timeout * TIMEOUTS_AN_ANSWER
        try:
            async with asyncio.timeout(seconds) as deadline:
                await self._loop(turn, in_job, deadline, seconds)
        except (ModelError, TimeoutError) as error:
            message = str(error) or "That took too long, so I stopped. Try asking for less at once."
            log.warning("No answer from the model: %s", message)
            turn.say("")
            turn.fail(message)

    async def _loop(self, turn: Turn, in_job: bool, deadline: asyncio.Timeout, seconds: float) -> None:
        tools = {tool.name: tool for tool in self._toolbox.offered(turn.who)}
        schemas = [schema_of(tool) for tool in tools.values()]
        past = prompt.window(
            [kept.exchange for kept in turn.history], self._settings.history_chars, tools, in_job
        )
        model = turn.preferences.get("model", self._settings.openai_model)
        rounds = JOB_ROUNDS if in_job else ROUNDS
        not_found: list[str] = []
        while True:
            last = len(turn.exchange.steps) >= rounds or _is_stuck(turn.exchange.steps)
            evidence = Evidence(turn.exchange, turn.history)
            marker = Marker(evidence, turn.stream)
            request = Request(model, prompt.instructions(turn), schemas, [*past, prompt.dated(turn)], last)
            try:
                completion = await self._budget.complete(self._model, turn, request, marker)
            except TooLong:
                if not past:
                    raise
                past = past[len(past) // 2 + 1 :]
                continue
            step = completion.step
            if not step.calls:
                break
            if last:
                raise ModelError(
                    f"I stopped after {len(turn.exchange.steps)} rounds of tool calls. "
                    "Try again, or ask for less at once."
                )
            called = {call.name for call in step.calls}
            if any(tool.restricted and name in called for name, tool in tools.items()):
                rounds = JOB_ROUNDS
                deadline.reschedule(asyncio.get_running_loop().time() + seconds)
            # Words that come with a call were written before its result, and small models invent them.
            turn.stream("", f"Running {', '.join(name for name in tools if name in called)}…")
            if not await self._run_round(turn, step, not_found):
                return
        if not turn.results:
            for message in not_found:
                turn.notice(message)
        self._conclude(turn, completion, marker, evidence)

    async def _run_round(self, turn: Turn, step: Step, not_found: list[str]) -> bool:
        """False if the turn must end here, to wait for approval."""
        waiting: list[tuple[Call, str]] = []

        async def run(call: Call) -> None:
            try:
                if self._toolbox.find(call.name, turn.who).needs_approval:
                    waiting.append((call, await self._toolbox.preview(call, turn.who)))
                else:
                    await turn.run(call)
            except ToolError as error:
                call.result = failure_for_model(str(error))
                if isinstance(error, ProviderDown):
                    turn.notice(f"The data is unavailable. {error}")
                elif isinstance(error, NotFound):
                    not_found.append(str(error))

        for call in step.calls[CALLS_A_ROUND:]:
            call.result = failure_for_model(f"Not run: make at most {CALLS_A_ROUND} calls at once.")
        await asyncio.gather(*map(run, step.calls[:CALLS_A_ROUND]))
        turn.exchange.steps.append(step)
        if waiting:
            ask_approval(turn, sorted(waiting, key=lambda pair: step.calls.index(pair[0])))
        return not waiting

    def _conclude(self, turn: Turn, completion: Completion, marker: Marker, evidence: Evidence) -> None:
        # History keeps the marks too, so that a later turn does not take those figures for facts.
        completion.step.text = turn.redact(marker.finish().strip())
        turn.exchange.steps.append(completion.step)
        turn.say(
            completion.step.text + ("\n\n(The model's answer was cut short.)" if completion.cut_short else "")
        )
        turn.sources += evidence.earlier_sources
        if turn.sources:
            turn.buttons = (Button("Sources", f"/bellwether sources {token_of(turn.incoming)}"),)


def _is_stuck(steps: list[Step]) -> bool:
    """The same calls have failed twice in a row, so a third try would only keep the person waiting."""
    if len(steps) < 2 or not all(call.failed for call in steps[-1].calls):
        return False
    before, now = ([(call.name, call.arguments, call.result) for call in step.calls] for step in steps[-2:])
    return before == now

"""Calls that act wait for a person. Asking ends the turn; the answer comes as a message of its own."""

import time
from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace

from adapters.messages import Button, Card, Link
from bot.access import Access
from bot.engine.turn import Turn, new_call
from bot.llm.messages import Call, Step
from bot.store import approvals
from bot.store.approvals import Approval
from bot.store.database import Database
from bot.store.keys import channel_of, token_of
from bot.toolbox.box import Toolbox
from bot.toolbox.encoding import failure_for_model
from tools.errors import BadArgument, ToolError, UnknownOutcome

EXPIRES_MINUTES = 60
NOT_RUN = failure_for_model("Not run.")
UNKNOWN = failure_for_model("The outcome is unknown: it may or may not have happened. Do not repeat it.")


def ask_approval(turn: Turn, waiting: Sequence[tuple[Call, str]]) -> None:
    token, calls = token_of(turn.incoming), []
    for call, _ in waiting:
        call.result = '{"status":"Not run yet. The user has been asked to approve it."}'
        calls.append(replace(new_call(call.name, {}), arguments=call.arguments, result=NOT_RUN))
    previews = [preview for _, preview in waiting]
    asker = replace(turn.who, route={}, text="")
    approval = Approval(token, asker, calls, previews, time.time() + EXPIRES_MINUTES * 60)
    turn.effects.append(partial(approvals.add, approval=approval))
    turn.add_card(
        Card(
            title="Approval needed" + (f" for {len(calls)} calls" if len(calls) > 1 else ""),
            code="\n".join(previews),
            notes=(f"The person who asked, or an admin, can answer within {EXPIRES_MINUTES} minutes.",),
            tone="warning",
            buttons=(
                Button("Approve", f"/bellwether approve {token}", "primary"),
                Button("Deny", f"/bellwether deny {token}", "danger"),
            ),
        )
    )


class Approvals:
    def __init__(self, database: Database, toolbox: Toolbox, access: Access) -> None:
        self._database = database
        self._toolbox = toolbox
        self._access = access

    async def decide(self, turn: Turn, token: str, approved: bool) -> bool:
        """True if the model should carry on with the results."""
        click = token_of(turn.incoming)
        approval, answered_by = await self._pending(turn, token)
        first = not answered_by and await self._database.persist(approvals.answer, token, click)
        if not first:
            approval, answered_by = await self._pending(turn, token)
            # The same click again means that we crashed while answering it: report, but never run twice.
            if answered_by != click:
                raise BadArgument("That request has already been answered.")
        if not approved:
            turn.exchange.question = "Denied. Do not run those calls."
            turn.exchange.steps.append(Step("Denied. Nothing was run."))
            turn.say("Denied. Nothing was run.")
            return False
        turn.who = replace(approval.asker, key=turn.incoming.key)
        if first:
            await self._run(turn, approval)
        turn.exchange.question = "Approved. Carry on with what is left, if anything."
        turn.exchange.steps.append(Step(calls=approval.calls))
        outcomes = (
            Link(f"{_title(preview)}: {_outcome(call)}")
            for call, preview in zip(approval.calls, approval.previews, strict=True)
        )
        turn.add_card(Card(title="Approved", lines=tuple(outcomes)))
        return not any(call.result in (UNKNOWN, NOT_RUN) for call in approval.calls)

    async def _pending(self, turn: Turn, token: str) -> tuple[Approval, str | None]:
        approval, answered_by = await self._database.persist(approvals.find, token) or (None, None)
        if not approval or channel_of(approval.asker) != channel_of(turn.incoming):
            raise BadArgument("I have no such request here; it may have expired. Ask again.")
        if turn.incoming.user != approval.asker.user and not self._access.is_admin(turn.incoming):
            raise BadArgument("Only the person who asked, or an admin, can answer that request.")
        if not answered_by and time.time() > approval.expires_at:
            raise BadArgument("That request has expired, so nothing was run. Ask again.")
        return approval, answered_by

    async def _run(self, turn: Turn, approval: Approval) -> None:
        if [await self._toolbox.preview(call, turn.who) for call in approval.calls] != approval.previews:
            raise BadArgument(
                "What that would do has changed since it was shown, so nothing was run. Ask again."
            )
        for call in approval.calls:
            turn.stream("", f"Running {call.name}…")
            call.result = UNKNOWN  # what a crash during the call leaves behind
            await self._database.persist(approvals.save_progress, approval)
            try:
                await turn.run(call)
            except UnknownOutcome:
                call.result = UNKNOWN
                break
            except ToolError:
                continue  # its result says why
        await self._database.persist(approvals.save_progress, approval)


def _title(preview: str) -> str:
    return preview.partition("\n")[0].removeprefix("--- ")[:200]


def _outcome(call: Call) -> str:
    if call.result == UNKNOWN:
        return "outcome unknown. It may or may not have happened, so check before asking again."
    if call.result == NOT_RUN:
        return "not run"
    return f"failed: {call.result[10:-2][:300]}" if call.failed else "done"

"""Daily token caps around each model call."""

from datetime import UTC, datetime, time, timedelta
from typing import TYPE_CHECKING

import msgspec

from bot import metrics
from bot.engine.turn import Turn
from bot.llm.messages import Completion, ModelError, Request, TextSink, Usage
from bot.llm.prices import estimate_tokens
from bot.settings import Settings
from bot.store import usage
from bot.store.database import Database

if TYPE_CHECKING:
    from bot.llm.model import Model

EXPECTED_OUTPUT = 300


class Budget:
    def __init__(self, settings: Settings, database: Database) -> None:
        self._settings = settings
        self._database = database

    def caps(self, turn: Turn) -> dict[str, int]:
        return {
            "user": self._settings.user_daily_tokens,
            "channel": int(turn.preferences.get("daily-tokens", self._settings.channel_daily_tokens)),
            "workspace": self._settings.workspace_daily_tokens,
        }

    async def complete(self, model: "Model", turn: Turn, request: Request, sink: TextSink) -> Completion:
        """Raises ModelError, also at a cap."""
        account = usage.account(turn.who, request.model)
        schemas = len(msgspec.json.encode(request.tools))
        size = schemas + len(request.instructions) + len(msgspec.json.encode(request.exchanges))
        reserved = estimate_tokens(size) + EXPECTED_OUTPUT
        if scope := await self._database.persist(usage.reserve, account, self.caps(turn), reserved):
            raise ModelError(_at_cap(scope))
        try:
            completion = await model.complete(request, sink)
        except ModelError:
            await self._database.persist(usage.charge, account, Usage(input=-reserved))
            raise
        used = completion.usage or Usage(
            estimate_tokens(size), 0, estimate_tokens(len(msgspec.json.encode(completion.step)))
        )
        metrics.TOKENS.labels("input").inc(used.input)
        metrics.TOKENS.labels("output").inc(used.output)
        settled = Usage(used.input - reserved, used.cached, used.output)
        share = used.input * schemas // size
        if completion.step.calls:
            await self._database.persist(usage.charge, account, settled, share)
        else:
            turn.effects.append(lambda connection: usage.charge(connection, account, settled, share))
        return completion


def _at_cap(scope: str) -> str:
    now = datetime.now(UTC)
    minutes = (datetime.combine(now.date() + timedelta(1), time(), UTC) - now).seconds // 60
    whose = "Your" if scope == "user" else f"This {scope}'s"
    return (
        f"{whose} daily limit of model tokens is reached. It lifts at 00:00 UTC, "
        f"in {minutes // 60} h {minutes % 60} min. Commands and cashtags still work."
    )

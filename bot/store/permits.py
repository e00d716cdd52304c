"""Provider rate limits kept in the database, so that they hold across processes and restarts."""

import time
from collections.abc import Sequence

from sqlalchemy import Connection

from bot.store.database import Database, DatabaseDown, lock, sql
from tools.errors import ProviderDown
from tools.limits import Rate, wait_for_permit


class SharedLimiter:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def take(self, provider: str, rates: Sequence[Rate]) -> float:
        try:
            return await self._database.run(_take, provider, rates)
        except DatabaseDown:
            raise ProviderDown("My database is down. Try again in a minute.") from None

    async def pause(self, provider: str, seconds: float) -> None:
        await self._database.persist(_pause, provider, time.time() + seconds)


def _take(connection: Connection, provider: str, rates: Sequence[Rate]) -> float:
    def nth_newest(n: int) -> float | None:
        newest = (
            "SELECT taken_at FROM permits WHERE provider = :provider ORDER BY taken_at DESC LIMIT 1 OFFSET :n"
        )
        return sql(connection, newest, provider=provider, n=n - 1).scalar()

    lock(connection, f"permits:{provider}")
    now = time.time()
    until = sql(connection, "SELECT until FROM pauses WHERE provider = :provider", provider=provider).scalar()
    wait = max(wait_for_permit(rates, nth_newest, now), (until or 0) - now)
    if rates and not wait:
        sql(
            connection,
            "INSERT INTO permits (provider, taken_at) VALUES (:provider, :now)",
            provider=provider,
            now=now,
        )
    return wait


def _pause(connection: Connection, provider: str, until: float) -> None:
    sql(
        connection,
        """INSERT INTO pauses (provider, until) VALUES (:provider, :until)
        ON CONFLICT (provider) DO UPDATE SET until = excluded.until WHERE pauses.until < excluded.until""",
        provider=provider,
        until=until,
    )

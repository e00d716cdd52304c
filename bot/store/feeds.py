"""A feed is one thing to poll, however many watch it. Leases share the feeds among processes."""

import math
import time
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple
from uuid import uuid4

from sqlalchemy import Connection

from bot.store.database import sql
from bot.store.keys import to_json
from bot.store.watches import COLUMNS, Kind, Watch, hold_feeds

SLOWEST_PACE = 2  # feeds a second, so that a new alert's first check comes soon


class Pace(NamedTuple):
    per_second: float  # the most, over all processes
    at_once: int
    lease_seconds: float
    round_seconds: float = 0  # the feeds are spread over this long


class Feed(NamedTuple):
    subject: str
    memo: str | None  # what the last poll left for the next
    watches: list[Watch]


class Lease(NamedTuple):
    token: str
    taken_at: float
    feeds: list[Feed]
    next_at: float = 0  # when the pace allows the next one


def _among(name: str, values: Sequence[str]) -> tuple[str, dict[str, str]]:
    """A list for IN, as its placeholders and their values."""
    bound = {f"{name}{at}": value for at, value in enumerate(values)}
    return f"({', '.join(f':{key}' for key in bound)})", bound


def wake(connection: Connection, platform: str, watch: Watch, memo: object = None) -> None:
    """Have this watch's feed polled soon."""
    sql(
        connection,
        """INSERT INTO feeds (kind, subject, platform, due_at, memo)
        VALUES (:kind, :subject, :platform, :now, :memo)
        ON CONFLICT (subject, kind, platform) DO UPDATE SET due_at = excluded.due_at
        WHERE feeds.lease IS NULL AND feeds.due_at > excluded.due_at""",
        kind=watch.kind,
        subject=watch.subject,
        platform=platform,
        now=time.time(),
        memo=memo and to_json(memo),
    )


def put_off(connection: Connection, watch: Watch, until: float) -> None:
    again = "UPDATE feeds SET due_at = :until WHERE subject = :subject AND kind = :kind AND lease IS NULL"
    sql(connection, again, until=until, subject=watch.subject, kind=watch.kind)


class Outlook(NamedTuple):
    feeds: int
    ready_at: float


def outlook(connection: Connection, platforms: Sequence[str]) -> dict[Kind, Outlook]:
    ours, bound = _among("platform", platforms)
    rows = sql(
        connection,
        f"""SELECT kind, count(*), min(due_at), (SELECT until FROM pauses WHERE provider = 'poll:' || kind)
        FROM feeds WHERE platform IN {ours} GROUP BY kind""",
        **bound,
    )
    return {kind: Outlook(count, max(due_at, until or 0)) for kind, count, due_at, until in rows}


def claim(connection: Connection, kind: Kind, platforms: Sequence[str], pace: Pace, total: int) -> Lease:
    """Lease the feeds that are most overdue, as many of the `total` as the pace allows."""
    hold_feeds(connection)
    lease = Lease(uuid4().hex, time.time(), [])
    needed = 1.1 * total / pace.round_seconds if pace.round_seconds else math.inf
    rate = min(pace.per_second, max(SLOWEST_PACE, needed))
    ours, bound = _among("platform", platforms)
    mine = f"kind = :kind AND platform IN {ours}"
    rows = sql(
        connection,
        f"""UPDATE feeds SET lease = :token, due_at = :until
        WHERE {mine} AND subject IN (
            SELECT subject FROM feeds WHERE {mine} AND due_at <= :now ORDER BY due_at LIMIT :most)
          AND NOT EXISTS (SELECT 1 FROM pauses WHERE provider = :gate AND until > :now)
        RETURNING subject, memo""",
        **bound,
        kind=kind,
        gate=f"poll:{kind}",
        token=lease.token,
        now=lease.taken_at,
        until=lease.taken_at + pace.lease_seconds,
        most=min(pace.at_once, math.ceil(rate)),
    ).all()
    if not (memos := {row.subject: row.memo for row in rows}):
        return lease
    lease = lease._replace(next_at=lease.taken_at + len(memos) / rate)
    sql(
        connection,
        """INSERT INTO pauses (provider, until) VALUES (:gate, :until)
        ON CONFLICT (provider) DO UPDATE SET until = excluded.until""",
        gate=f"poll:{kind}",
        until=lease.next_at,
    )
    leased, subjects = _among("subject", list(memos))
    active = f"SELECT {COLUMNS} FROM watches WHERE {mine} AND subject IN {leased} AND status = 'active'"
    watches = defaultdict(list)
    for watch in map(Watch._make, sql(connection, active, kind=kind, **bound, **subjects).all()):
        watches[watch.subject].append(watch)
    for subject, memo in memos.items():
        if subject in watches:
            lease.feeds.append(Feed(subject, memo, watches[subject]))
        else:
            unwatched = "DELETE FROM feeds WHERE subject = :subject AND lease = :token"
            sql(connection, unwatched, subject=subject, token=lease.token)
    return lease


def release(
    connection: Connection, lease: Lease, polled: Sequence[tuple[str, float, str | None]]
) -> set[str]:
    """Store each subject's next time and memo. Returns those whose lease had not passed to another."""
    hold_feeds(connection)
    rows = ", ".join(f"(:subject{at}, :due{at}, :memo{at})" for at in range(len(polled)))
    bound = {
        f"{name}{at}": value
        for at, row in enumerate(polled)
        for name, value in zip(("subject", "due", "memo"), row, strict=True)
    }
    kept = sql(
        connection,
        f"""UPDATE feeds SET lease = NULL, due_at = polled.column2, memo = polled.column3
        FROM (VALUES {rows}) AS polled WHERE subject = polled.column1 AND lease = :token RETURNING subject""",
        **bound,
        token=lease.token,
    )
    return set(kept.scalars())

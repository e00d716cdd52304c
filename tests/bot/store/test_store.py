import asyncio
from importlib.resources import files

import pytest
from alembic.script import ScriptDirectory

from bot.errors import SetupError
from bot.store import retention
from bot.store.database import Database, sql
from bot.store.permits import SharedLimiter
from migrations import HEAD
from tools.limits import Rate


@pytest.fixture
async def databases(database_url):
    """Two openings of one database, as two processes would have."""
    pair = Database(database_url), Database(database_url)
    await asyncio.gather(*(database.migrate() for database in pair))
    yield pair
    for database in pair:
        await database.close()


async def rows(database, table):
    return str(await database.run(lambda connection: sql(connection, f"SELECT * FROM {table}").all()))


def test_head_names_the_newest_migration():
    assert ScriptDirectory(str(files("migrations"))).get_current_head() == HEAD


async def test_a_database_of_a_newer_release_is_refused(databases):
    await databases[0].run(sql, "UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(SetupError, match="newer"):
        await databases[1].migrate()


async def test_a_providers_limit_and_pause_hold_across_processes(databases):
    one, other = map(SharedLimiter, databases)
    waits = await asyncio.gather(*(limiter.take("SEC", [Rate(5, 60)]) for limiter in [one, other] * 6))
    assert waits.count(0) == 5
    await one.pause("Yahoo", 600)
    assert await other.take("Yahoo", []) > 500


async def test_forget_deletes_only_the_askers_data(bots, world, database_url):
    chat = await bots.on("slack", DATABASE_URL=database_url)
    await chat.ask("about plums")
    await chat.ask("about pears", user="U0OTHER")
    await chat.ask("/bellwether set home Boston")
    assert "deleted" in await chat.ask("/bellwether forget")
    kept = "".join([await rows(chat.database, table) for table in ("turns", "preferences", "inbox")])
    assert "pears" in kept and "plums" not in kept and "Boston" not in kept


async def test_history_expires_after_the_stated_days(bots, database_url, monkeypatch):
    monkeypatch.setattr(retention, "BATCH", 2)
    chat = await bots.terminal(DATABASE_URL=database_url)
    for _ in range(5):
        await chat.ask("about plums")
    await chat.database.run(sql, "UPDATE turns SET created_at = created_at - 91 * 86400")
    await chat.ask("about pears")
    await retention.expire(chat.database, days=0)
    assert "plums" in await rows(chat.database, "turns")
    await retention.expire(chat.database, days=90)
    kept = await rows(chat.database, "turns")
    assert "pears" in kept and "plums" not in kept

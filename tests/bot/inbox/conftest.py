import pytest

from tests.bot.inbox.rig import Deployment


@pytest.fixture(params=["run", "workers"])
async def deployment(request, bots, tmp_path):
    """Both runners: one process on SQLite, and a gateway with workers on Postgres."""
    on_sqlite = request.param == "run"
    url = f"sqlite:///{tmp_path}/bot.db" if on_sqlite else request.getfixturevalue("postgres_url")
    async with Deployment(bots, request.param, url) as deployment:
        yield deployment


@pytest.fixture
async def alone(bots, tmp_path):
    async with Deployment(bots, "run", f"sqlite:///{tmp_path}/bot.db") as deployment:
        yield deployment


@pytest.fixture
async def cluster(postgres_url, bots):
    async with Deployment(bots, "workers", postgres_url) as deployment:
        yield deployment

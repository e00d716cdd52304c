import os

import aiohttp
import pytest
from hypothesis import settings

from tests.bots import Bots
from tests.postgres import new_database
from tests.world import World
from tools.http import Http

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")


@pytest.fixture
async def session():
    async with aiohttp.ClientSession() as session:
        yield session


@pytest.fixture
def http(session):
    return Http(session)


@pytest.fixture
async def world():
    async with World(rate_limits=False) as world:
        yield world


@pytest.fixture
def postgres_url():
    """A new, empty database on the server that TEST_POSTGRES_URL names."""
    if not (server := os.environ.get("TEST_POSTGRES_URL")):
        pytest.skip("needs Postgres: set TEST_POSTGRES_URL")
    with new_database(server) as url:
        yield url


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request, tmp_path):
    return (
        request.getfixturevalue("postgres_url")
        if request.param == "postgres"
        else f"sqlite:///{tmp_path}/bot.db"
    )


@pytest.fixture
async def bots(world, tmp_path, monkeypatch):
    monkeypatch.setattr("bot.engine.engine.LOOKUP_SECONDS", 10)  # or a busy machine would change the answers
    async with Bots(world, tmp_path) as bots:
        yield bots

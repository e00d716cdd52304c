import json
import re
import sys
from datetime import timedelta
from pathlib import Path

import pytest

from bot.cli.checkup import doctor
from bot.logs import Redactor
from bot.settings import Settings
from tests.bots import NO_MODEL
from tests.world.model import calls, says
from tests.world.prices import bars, finished_bars, today

MCP_SERVER = str(Path(__file__).parents[1] / "toolbox" / "mcp_server.py")
KEYS = ("POLYGON_API_KEY", "ALPHA_VANTAGE_API_KEY", "OPENWEATHER_API_KEY")


@pytest.fixture
def check(bots, world, capsys):
    """Each line by its name, and the names of those that failed."""
    world.model.otherwise = lambda body: calls(("get_price", {"symbol": "AAPL"}))

    async def check(**changes):
        settings = Settings.read(bots.env(**changes))
        passed = await doctor(settings, Redactor(settings.secrets))
        rows = re.findall(r"(?m)^(ok|off|FAIL) +(.+?)  +(.+)$", capsys.readouterr().out)
        failed = {name for state, name, _ in rows if state == "FAIL"}
        assert passed == (not failed)
        return {name: words for _, name, words in rows}, failed

    return check


async def test_each_provider_shows_a_figure_from_its_reply(check, world, database_url):
    keys = dict(zip(KEYS, (world.polygon.key, world.alpha_vantage.key, world.open_weather.key), strict=True))
    world.nws.warn("Flood Watch")

    lines, failed = await check(DATABASE_URL=database_url, **keys)

    assert not failed
    week = "AAPL", today() - timedelta(7), today()
    for name, series in {
        "Polygon": finished_bars,
        "Alpha Vantage": finished_bars,
        "Yahoo Finance": bars,
    }.items():
        assert f"AAPL ${series(*week)[-1].close:.2f}" in lines[name]
    assert re.search(r"revenue \$\d", lines["SEC EDGAR"])
    assert all("°C" in lines[name] for name in ("OpenWeather", "Open-Meteo"))
    assert "1, Flood Watch" in lines["NWS"]
    assert "get_price" in lines["Model"]


async def test_what_is_not_set_up_does_not_fail(check):
    lines, failed = await check(SLACK_BOT_TOKEN="", SLACK_APP_TOKEN="", DISCORD_TOKEN="", **NO_MODEL)

    assert not failed
    assert all(
        "Not set up" in lines[name] for name in ("Slack", "Discord", "Model", "Polygon", "MCP servers")
    )


async def test_every_wrong_key_is_named_and_none_is_shown(check):
    names = (*KEYS, "SLACK_BOT_TOKEN", "SLACK_APP_TOKEN", "DISCORD_TOKEN", "OPENAI_API_KEY", "DATABASE_URL")

    lines, failed = await check(**dict.fromkeys(names, "hush"))

    assert len(failed) == len(names)
    assert all(any(name in lines[line] for line in failed) for name in names)
    assert "hush" not in str(lines)


async def test_a_reply_that_cannot_be_read_fails_its_provider_alone(check, world):
    world.yahoo.serve("", "<html>Sign in</html>")
    world.meteo.serve("/v1/archive", "{}")

    lines, failed = await check(POLYGON_API_KEY=world.polygon.key)

    assert failed == {"Yahoo Finance", "Open-Meteo"}
    assert "YAHOO_URL" in lines["Yahoo Finance"]
    assert "OPEN_METEO_ARCHIVE_URL" in lines["Open-Meteo"]


async def test_what_would_stop_answers_is_given_its_fix(check, world):
    world.slack.scopes.remove("files:write")
    world.discord.interactions_endpoint_url = "https://example.com"
    fixes = {
        "Slack": "files:write",
        "Slack events": "SLACK_APP_TOKEN",
        "Discord": "Interactions Endpoint URL",
        "SEC EDGAR": "SEC_USER_AGENT",
        "Polygon": "POLYGON_API_KEY",
    }

    lines, failed = await check(SEC_USER_AGENT="", SLACK_APP_TOKEN="", BELLWETHER_PRICE_PROVIDERS="polygon")

    assert failed == fixes.keys()
    assert all(fix in lines[name] for name, fix in fixes.items())


@pytest.mark.parametrize(
    "reply", [says("About $100."), calls(("get_price", "{oops")), calls(("guess", {"a": 1}))]
)
async def test_a_model_that_cannot_call_tools_fails(check, world, reply):
    world.model.will(reply)

    lines, failed = await check()

    assert failed == {"Model"}
    assert "OPENAI_MODEL" in lines["Model"]


async def test_each_source_of_tools_is_tried_on_its_own(check, tmp_path):
    servers = {
        "desk": {"command": sys.executable, "args": [MCP_SERVER]},
        "gone": {"command": str(tmp_path / "no")},
    }
    (tmp_path / "mcp.json").write_text(json.dumps({"mcpServers": servers}))
    (tmp_path / "mine.py").write_text('def get_price() -> int:\n    """Ours."""\n    return 1\n')

    lines, failed = await check(
        BELLWETHER_TOOLS=tmp_path / "mine.py",
        BELLWETHER_MCP_CONFIG=tmp_path / "mcp.json",
        BELLWETHER_FILES_FOLDER=tmp_path,
    )

    assert failed == {"Own tools", "MCP servers"}
    assert "name of another tool" in lines["Own tools"]
    assert "'gone' did not start" in lines["MCP servers"]
    assert "desk" not in lines["MCP servers"]
    assert "read_file" in lines["Files folder"]

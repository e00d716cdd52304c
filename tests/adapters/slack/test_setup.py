import json
from urllib.parse import parse_qs, urlsplit

import jsonschema
import pytest

from adapters.messages import CommandSpec, Option
from adapters.ports import PlatformSetupError
from adapters.slack.checks import check_app_token, check_bot_token
from adapters.slack.manifest import create_app_link, manifest
from tests.world.service import shared_json
from tests.world.slack import APP_TOKEN, BOT_TOKEN

COMMANDS = [
    CommandSpec("stock", "Quote & chart", (Option("symbol", "Ticker", required=True),), "/stock AAPL"),
    CommandSpec("bellwether", "Help", (), "/bellwether"),
]


@pytest.mark.parametrize("public_url", [None, "https://bot.example/"])
def test_the_manifest_passes_slacks_schema(public_url):
    document = manifest(COMMANDS, "bw-", public_url)

    jsonschema.validate(document, shared_json("specs/slack/manifest.schema.json"))
    stock = document["features"]["slash_commands"][0]
    assert (stock["command"], stock.get("url")) == ("/bw-stock", public_url and f"{public_url}slack/events")


def test_a_prefix_that_slack_would_refuse_is_named():
    with pytest.raises(PlatformSetupError, match="prefix"):
        manifest(COMMANDS, "my bot ")


def test_the_link_carries_the_manifest():
    query = parse_qs(urlsplit(create_app_link(manifest(COMMANDS))).query)

    assert json.loads(query["manifest_json"][0]) == manifest(COMMANDS)


async def test_right_tokens_pass(session, config):
    assert await check_bot_token(session, config.api_url, BOT_TOKEN) == "signed in as @bellwether in World"
    assert await check_app_token(session, config.api_url, APP_TOKEN) == "Socket Mode is ready"


async def test_swapped_tokens_are_told_apart(session, config):
    with pytest.raises(PlatformSetupError, match=r"SLACK_BOT_TOKEN.*xoxb-"):
        await check_bot_token(session, config.api_url, APP_TOKEN)
    with pytest.raises(PlatformSetupError, match=r"SLACK_APP_TOKEN.*xapp-"):
        await check_app_token(session, config.api_url, BOT_TOKEN)


async def test_a_missing_scope_is_named(slack, session, config):
    slack.scopes.remove("im:history")

    with pytest.raises(PlatformSetupError, match=r"im:history.*reinstall"):
        await check_bot_token(session, config.api_url, BOT_TOKEN)


async def test_an_outage_is_not_blamed_on_the_token(slack, session, config):
    slack.serve("auth.test", "<html>", status=502)

    with pytest.raises(PlatformSetupError, match="SLACK_API_URL"):
        await check_bot_token(session, config.api_url, BOT_TOKEN)

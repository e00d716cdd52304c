import pytest

from adapters.discord.invite import application_id, check_token, invite_link
from adapters.ports import PlatformSetupError
from tests.world.discord import BOT, TOKEN


def test_the_invite_link_comes_from_the_token_alone():
    link = invite_link(application_id(f" {TOKEN}\n"))
    assert f"client_id={BOT}&" in link
    assert link.endswith("permissions=274878024704")


@pytest.mark.parametrize("token", ["", "xoxb-123", "é.a.b", "aGVsbG8.a.b"])
def test_other_text_holds_no_application_id(token):
    assert application_id(token) is None


async def test_a_good_token_names_the_app_and_warns_of_an_endpoint(discord, config, session):
    assert await check_token(session, config.api_url, TOKEN) == "Signed in to Discord as Bellwether."
    discord.interactions_endpoint_url = "https://example.com"
    assert "Interactions Endpoint URL" in await check_token(session, config.api_url, TOKEN)


async def test_a_wrong_token_is_told_apart_from_an_outage(discord, config, session):
    with pytest.raises(PlatformSetupError, match="Reset Token"):
        await check_token(session, config.api_url, "wrong")
    discord.serve("", status=503)
    with pytest.raises(PlatformSetupError, match="HTTP 503"):
        await check_token(session, config.api_url, TOKEN)

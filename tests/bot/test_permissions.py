import asyncio

import pytest

from adapters.messages import Incoming
from bot.access import Access
from bot.settings import Settings
from tests.world.model import says, transcript


def person(**fields):
    usual = {"platform": "slack", "workspace": "T1", "channel": "C1", "user": "U1"}
    return Incoming(key="k", kind="message", text="", lane="l", **usual | fields)


DISCORD_DM = {"platform": "discord", "workspace": "", "direct": True}


@pytest.mark.parametrize(
    ("settings", "who", "allowed"),
    [
        ({}, {}, True),
        ({"ALLOWED_CHANNELS": " c1 , C2"}, {"thread": "1.2"}, True),
        ({"ALLOWED_CHANNELS": "C2"}, {}, False),
        ({"ALLOWED_CHANNELS": "C2"}, {"direct": True}, False),
        ({"ALLOWED_CHANNELS": "C2, dm"}, {"direct": True}, True),
        ({"ALLOWED_CHANNELS": "C1", "DENIED_USERS": "U1"}, {}, False),
        ({"DENIED_WORKSPACES": "T1"}, {}, False),
        ({"ALLOWED_WORKSPACES": "T2"}, {}, False),
        ({"ALLOWED_WORKSPACES": "123"}, DISCORD_DM, False),
        ({"ALLOWED_WORKSPACES": "123", "ADMINS": "U1"}, DISCORD_DM, True),
        ({"ALLOWED_USERS": "U2"}, {}, False),
        ({"ALLOWED_ROLES": "77"}, {}, True),
        ({"ALLOWED_ROLES": "77"}, {"platform": "discord"}, False),
        ({"ALLOWED_ROLES": "77"}, {"platform": "discord", "roles": ("77",)}, True),
        ({"DENIED_ROLES": "77"}, {"platform": "discord", "roles": ("77",)}, False),
        ({"DENIED_ROLES": "77"}, DISCORD_DM, False),
        ({"ALLOWED_USERS": "U2"}, {"platform": "terminal"}, True),
    ],
)
def test_allow_and_deny_lists(settings, who, allowed):
    access = Access(Settings.read({f"BELLWETHER_{name}": value for name, value in settings.items()}))
    assert access.allows(person(**who)) is allowed


@pytest.mark.parametrize(
    ("platform", "inside", "outside"), [("slack", "C0IN", "C0OUT"), ("discord", "7001", "7002")]
)
async def test_outside_the_allowed_channel_everything_gets_a_private_refusal(
    bots, world, platform, inside, outside
):
    chat = await bots.on(platform, BELLWETHER_ALLOWED_CHANNELS=inside)
    for text in ("/stock AAPL", "/bellwether reset"):
        assert "not allowed" in await chat.ask(text, channel=outside)
        assert all(reply.ephemeral for reply in chat.service.replies(chat.sent))
    assert "not allowed" in await chat.ask("price of AAPL", channel=outside)
    assert not world.yahoo.requests and not world.model.requests
    assert "AAPL" in await chat.ask("/stock AAPL", channel=inside)


async def test_a_denied_person_cannot_use_a_button(bots, world):
    chat = await bots.on("slack", BELLWETHER_DENIED_USERS="U0BAD")
    await chat.ask("$AAPL")
    assert "not allowed" in await chat.press("Chart", user="U0BAD")


async def test_a_built_in_tool_can_be_kept_for_some_people(bots, world):
    chat = await bots.on("slack", BELLWETHER_TOOL_ACCESS="get_news = U0ONE")
    assert "not allowed" in await chat.ask("/news AAPL", user="U0TWO")
    await chat.ask("AAPL news", user="U0TWO")
    assert not world.yahoo.requests and "get_news" not in str(world.model.bodies)
    assert "not allowed" not in await chat.ask("/news AAPL", user="U0ONE")


async def test_past_the_rate_limit_the_reply_says_when_it_lifts(bots, world):
    chat = await bots.on("slack", BELLWETHER_USER_RATE_LIMIT=2)
    seen = [await chat.ask("hello") for _ in range(3)]
    assert "Try again in" in seen[2] and len(world.model.bodies) == 2
    assert "AAPL" in await chat.ask("/stock AAPL")
    assert "You said" in await chat.ask("hello", user="U0OTHER")


@pytest.mark.parametrize(
    ("scope", "other"),
    [("USER", {"user": "U0B"}), ("CHANNEL", {"channel": "C0B"}), ("WORKSPACE", {"team": "T0B"})],
)
async def test_at_a_token_cap_cards_keep_working_and_others_are_unharmed(bots, world, scope, other):
    chat = await bots.on("slack", **{f"BELLWETHER_{scope}_DAILY_TOKENS": 500})
    await chat.ask("hello")
    seen = await chat.ask("how is $AAPL doing?")
    assert "lifts at 00:00 UTC" in seen and "(AAPL)" in seen and len(world.model.bodies) == 1
    assert "You said" in await chat.ask("hello", **other)


async def test_a_cap_holds_for_simultaneous_turns(bots, world, database_url):
    world.model.otherwise = lambda body: says("Hi.", wait=0.3)
    chat = await bots.on("slack", DATABASE_URL=database_url, BELLWETHER_WORKSPACE_DAILY_TOKENS=3000)
    sent = [await world.slack.mention("hello", user=f"U0N{number}") for number in range(12)]
    await asyncio.gather(*map(world.slack.answered, sent))
    await chat.idle()
    assert len(world.model.bodies) == 2


async def test_usage_shows_what_the_server_counted(bots, world, database_url):
    chat = await bots.terminal(DATABASE_URL=database_url)
    await chat.ask("hello")
    seen = await chat.ask("/bellwether usage")
    assert f"{world.model.sizes[0] // 4:,} input (0 cached), 3 output" in seen
    assert "on tool schemas" in seen and "cost $0.0002" in seen


async def test_personal_settings_shape_that_persons_answers(bots, world):
    chat = await bots.on("slack")
    for setting in ("home boston", "Units = C", "time zone tokyo"):
        await chat.ask(f"/bellwether set {setting}")
    seen = await chat.ask("/weather")
    assert "Boston" in seen and seen.index("°C") < seen.index("°F")
    await chat.ask("hello")
    assert "JST" in transcript(world.model.bodies[-1])[-1][1]
    assert "Which place" in await chat.ask("/weather", user="U0OTHER")
    assert "don't know the time zone" in await chat.ask("/bellwether set timezone GMT+5")


async def test_only_admins_set_a_channels_model_instructions_and_cap(bots, world):
    chat = await bots.on("slack", BELLWETHER_ADMINS="U0BOSS")
    assert "Only an admin" in await chat.ask("/bellwether set model big")
    for setting in ("model big", "instructions Answer in French.", "daily-tokens 1,000"):
        await chat.ask(f"/bellwether set {setting}", user="U0BOSS")
    await chat.ask("hello")
    await chat.ask("hello", channel="C0OTHER")
    here, there = world.model.bodies
    assert here["model"] == "big" and "French" in str(here)
    assert there["model"] != "big" and "French" not in str(there)
    assert "This channel's daily limit" in await chat.ask("hello")

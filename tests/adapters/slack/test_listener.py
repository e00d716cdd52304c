import asyncio
import json
import logging
import time
from dataclasses import replace
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest
from aiohttp import web
from aiohttp.test_utils import TestClient, TestServer
from slack_sdk.signature import SignatureVerifier
from sqlalchemy import func, make_url, select

from adapters.messages import Answer
from adapters.ports import PlatformSetupError, Undeliverable
from adapters.slack.installs import Installs
from adapters.slack.listener import SlackListener
from adapters.slack.sender import SlackSender
from adapters.slack.workspaces import Workspaces
from tests.adapters.fakes import FakeReceipts
from tests.adapters.slack.helpers import APPLE, scheduled
from tests.world.service import until
from tests.world.slack import TEAM
from tests.world.slack.web_api import CLIENT_ID, CLIENT_SECRET

pytestmark = pytest.mark.filterwarnings("ignore:BasicAuth is deprecated")

OAUTH = {"bot_token": "", "client_id": CLIENT_ID, "client_secret": CLIENT_SECRET}


def browser(listener):
    app = web.Application()
    app.add_routes(listener.routes())
    return TestClient(TestServer(app))


def signed(body, secret="secret", age=0, content_type="application/json"):
    timestamp = str(int(time.time()) - age)
    signature = SignatureVerifier(secret).generate_signature(timestamp=timestamp, body=body)
    headers = {"X-Slack-Request-Timestamp": timestamp, "X-Slack-Signature": signature}
    return {"data": body, "headers": headers | {"Content-Type": content_type}}


@pytest.fixture
async def stores(config, session, tmp_path):
    installs = Installs(CLIENT_ID, make_url(f"sqlite:///{tmp_path}/slack.db"))
    await installs.store.create_tables()
    await installs.states.create_tables()
    yield Workspaces(replace(config, **OAUTH), session, installs)
    await installs.engine.dispose()


async def install(listener, team, state=None):
    async with browser(listener) as client:
        start = await client.get("/slack/install", allow_redirects=False)
        state = state or parse_qs(urlsplit(start.headers["Location"]).query)["state"][0]
        cookie = {"Cookie": f"slack-app-oauth-state={state}"}
        return (await client.get(f"/slack/oauth_redirect?code={team}&state={state}", headers=cookie)).status


async def test_every_copy_of_a_mention_is_acknowledged_and_reads_the_same(slack, listener, inbox):
    sent = await slack.mention("price of AAPL")
    await slack.redeliver(sent)
    await until(lambda: sent.acks == 2 and len(inbox.accepted) == 3)

    assert inbox.accepted == [inbox.accepted[0]] * 3
    assert (inbox.accepted[0].text, inbox.accepted[0].thread) == ("price of AAPL", None)


async def test_nothing_is_acknowledged_until_it_is_stored(slack, listener, inbox, caplog):
    slack.redeliver_after, inbox.down = 0.02, True
    sent = await slack.dm("hello")
    await until(lambda: caplog.text.count("not stored") >= 2)
    assert not sent.acked

    inbox.down = False
    await until(lambda: sent.acked)
    assert inbox.accepted[0].text == "hello"


async def test_a_command_that_cannot_be_stored_says_to_try_again(slack, listener, inbox, caplog):
    caplog.set_level(logging.DEBUG)
    inbox.down = True

    sent = await slack.command("/ask the plum")
    await until(lambda: "not stored" in caplog.text)

    [notice] = slack.replies(sent)
    assert notice.ephemeral and "try again" in notice.text and not sent.acked
    assert not any(secret in caplog.text for secret in ("plum", "/respond/", "xoxb", "xapp"))


async def test_what_is_not_for_the_bot_is_acknowledged_and_dropped(slack, listener, inbox):
    sent = [await slack.say("lunch?"), await slack.event({"type": "reaction_added"})]
    await until(lambda: all(item.acked for item in sent))

    assert inbox.accepted == []


async def test_a_click_is_its_command_in_the_thread_of_the_button(slack, sender, heard):
    sent, question = await heard(slack.mention("price of AAPL"))
    await sender.reply(question, FakeReceipts()).finish(Answer(cards=(APPLE,)))

    _, click = await heard(slack.click("Chart"))

    assert (click.kind, click.text, click.thread, click.lane) == (
        "button",
        "/chart AAPL",
        sent.ts,
        question.lane,
    )


@pytest.mark.parametrize("token", ["wrong", "two\nlines"])
@pytest.mark.parametrize("setting", ["bot_token", "app_token"])
async def test_a_wrong_token_names_its_setting(config, session, inbox, setting, token):
    listener = SlackListener(Workspaces(replace(config, **{setting: token}), session), inbox)

    with pytest.raises(PlatformSetupError, match=f"SLACK_{setting.upper()}"):
        await asyncio.wait_for(listener.run(), 10)


async def test_a_dead_socket_is_noticed_and_replaced(slack, listening, caplog):
    async with listening(ping_seconds=0.3) as listener:
        await slack.connected()
        slack.serve("apps.connections.open", status=503, times=1)
        slack.freeze()
        await until(lambda: not listener.healthy)
        await until(lambda: listener.healthy and slack.sockets)
        slack.redeliver_after = 0.1
        sent = await slack.dm("still there?")
        await until(lambda: sent.acked)

    assert "stopped answering pings" in caplog.text


async def test_a_refresh_opens_the_new_socket_while_the_old_one_still_works(slack, listener):
    await slack.refresh_sockets()
    await slack.connected(sockets=2)

    sent = [await slack.dm("one"), await slack.dm("two")]

    await until(lambda: all(item.acked for item in sent))


async def test_bolt_takes_no_settings_from_the_environment(slack, listening, inbox, monkeypatch):
    for name in ("SLACK_CLIENT_ID", "SLACK_CLIENT_SECRET", "SLACK_SIGNING_SECRET", "SLACK_BOT_TOKEN"):
        monkeypatch.setenv(name, "stray")
    monkeypatch.setenv("HTTPS_PROXY", f"{slack.url}/proxy")

    async with listening() as listener:
        await slack.connected()
        await slack.dm("hello")
        await until(lambda: inbox.accepted)

    assert listener.routes() == []
    assert listener._app.oauth_flow is None


async def test_over_http_only_a_fresh_signed_request_is_stored(slack, listening, inbox):
    body = json.dumps((await slack.dm("hello")).payload)
    command = urlencode((await slack.command("/stock AAPL")).payload)
    form = "application/x-www-form-urlencoded"
    challenge = json.dumps({"type": "url_verification", "challenge": "echo"})

    async with listening(app_token="", signing_secret="secret") as listener, browser(listener) as client:
        refused = [signed(body, secret="other"), signed(body, age=600), {"data": body}, signed("{")]
        assert [(await client.post("/slack/events", **r)).status for r in refused] == [401, 401, 401, 400]
        assert "echo" in await (await client.post("/slack/events", **signed(challenge))).text()
        assert (await client.post("/slack/events", **signed(body))).status == 200
        assert (await client.post("/slack/events", **signed(command, content_type=form))).status == 200
        inbox.down = True
        assert (await client.post("/slack/events", **signed(body))).status == 500

    assert [incoming.text for incoming in inbox.accepted] == ["hello", "/stock AAPL"]


async def test_messages_keep_their_order_while_installs_are_looked_up(slack, listening, inbox, stores):
    async with listening(stores.installs, **OAUTH) as listener:
        assert [await install(listener, team) for team in ("T1", "T2")] == [200, 200]
        for n in range(30):
            await (slack.command if n % 3 == 2 else slack.dm)(f"/{n}", team=f"T{1 + n % 2}")
        await until(lambda: len(inbox.accepted) == 30)

    assert [incoming.text for incoming in inbox.accepted] == [f"/{n}" for n in range(30)]


@pytest.mark.parametrize(
    "event", [{"type": "app_uninstalled"}, {"type": "tokens_revoked", "tokens": {"bot": ["U0BOT"]}}]
)
async def test_uninstalling_deletes_that_workspace_alone(slack, listening, inbox, stores, event):
    async with listening(stores.installs, **OAUTH) as listener:
        for team in ("T1", "T1", "T2"):
            await install(listener, team)
        sent = await slack.event(event, team="T1")
        await until(lambda: sent.acked)

    sender = SlackSender(stores)
    await sender.reply(scheduled(workspace="T2"), FakeReceipts()).finish(Answer(text="Alert"))
    with pytest.raises(Undeliverable):
        await sender.reply(scheduled(workspace="T1"), FakeReceipts()).finish(Answer(text="Alert"))
    async with stores.installs.engine.connect() as connection:
        assert (
            await connection.scalar(select(func.count()).select_from(stores.installs.store.installations))
            == 1
        )
    assert inbox.forgotten == [("slack", "T1")]


async def test_revoking_a_user_token_deletes_nothing(slack, listener, inbox):
    sent = await slack.event({"type": "tokens_revoked", "tokens": {"oauth": ["U0ADA"]}}, team=TEAM)
    await until(lambda: sent.acked)

    assert inbox.forgotten == []


async def test_an_install_that_we_did_not_start_is_refused(listening, stores):
    async with listening(stores.installs, **OAUTH) as listener:
        assert await install(listener, "T1", state="made-up") == 401

    assert await stores.client("T1") is None

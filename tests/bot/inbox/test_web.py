"""What PORT serves, through the whole bot."""

import json
import time
from contextlib import suppress
from functools import partial

import aiohttp
import pytest
from slack_sdk.signature import SignatureVerifier
from yarl import URL

from adapters.slack import workspaces
from bot import web
from bot.errors import SetupError
from tests.bot.inbox.rig import ONLY_SLACK, Thinker, eventually, say, texts
from tests.postgres import Cable, free_port
from tests.world.service import until
from tests.world.slack.web_api import CLIENT_ID, CLIENT_SECRET

SECRET = "a-signing-secret"
OVER_HTTP = ONLY_SLACK | {"SLACK_APP_TOKEN": "", "SLACK_SIGNING_SECRET": SECRET}


class Site:
    def __init__(self, session):
        self.port, self._session = free_port(), session

    async def request(self, method, path, **how):
        url = f"http://127.0.0.1:{self.port}{path}"
        async with self._session.request(method, url, allow_redirects=False, **how) as response:
            response.body = await response.text()
            return response

    async def health(self, **expected):
        async def matching():
            with suppress(aiohttp.ClientConnectionError):
                response = await self.request("GET", "/healthz")
                report = json.loads(response.body)
                assert response.status == (200 if report["ok"] else 503)
                return expected.items() <= report.items() and report

        return await eventually(matching)

    async def deliver(self, sent, secret=SECRET, age=0):
        body, timestamp = json.dumps(sent.payload), str(int(time.time()) - age)
        signature = SignatureVerifier(secret).generate_signature(timestamp=timestamp, body=body)
        headers = {"X-Slack-Request-Timestamp": timestamp, "X-Slack-Signature": signature}
        headers["Content-Type"] = "application/json"
        return (await self.request("POST", "/slack/events", data=body, headers=headers)).status

    async def install(self, team):
        state = URL((await self.request("GET", "/slack/install")).headers["Location"]).query["state"]
        cookie = {"Cookie": f"slack-app-oauth-state={state}"}
        return (
            await self.request("GET", f"/slack/oauth_redirect?code={team}&state={state}", headers=cookie)
        ).status


@pytest.fixture
def site(session):
    return Site(session)


async def test_health_follows_the_backlog_and_the_database(cluster, postgres_url, site, world):
    Thinker(world.model)
    async with Cable(postgres_url) as cable:
        cluster.embed("run", PORT=site.port, DATABASE_URL=cable.url)
        await site.health(ok=True, slack=True, discord=True, database=True, backlog=True, waiting=0)
        await say(world.slack, "silent", 1)
        await site.health(ok=True, waiting=1)
        await cluster.rows("UPDATE inbox SET created_at = created_at - 3600")
        await site.health(ok=False, backlog=False, database=True)
        cable.cut()
        await site.health(ok=False, database=False)
        cable.mend()
        await site.health(database=True)


async def test_a_dead_socket_turns_health_bad_is_logged_and_is_replaced(
    alone, site, world, monkeypatch, caplog
):
    monkeypatch.setattr(workspaces, "SlackConfig", partial(workspaces.SlackConfig, ping_seconds=0.5))
    await alone.start_embedded(PORT=site.port, **ONLY_SLACK)
    await site.health(ok=True)
    world.slack.serve("apps.connections.open", status=503)
    world.slack.freeze()
    await site.health(ok=False, slack=False)
    assert "stopped answering pings" in caplog.text
    world.slack.recover()
    await world.slack.connected()
    await site.health(ok=True)
    await world.slack.answered(await world.slack.mention("hello"), "You said: hello")


@pytest.mark.parametrize("token", ["", "a-metrics-token"])
async def test_metrics_are_closed_without_their_token(alone, site, world, token):
    await alone.start_embedded(PORT=site.port, BELLWETHER_METRICS_TOKEN=token, **ONLY_SLACK)
    await world.slack.mention("hello")
    await alone.settled(1)
    for wrong in ({}, {"Authorization": "Bearer "}, {"Authorization": "Bearer None"}):
        assert (await site.request("GET", "/metrics", headers=wrong)).status == 401
    if token:
        report = (await site.request("GET", "/metrics", headers={"Authorization": f"Bearer {token}"})).body
        assert 'bellwether_turns_total{outcome="answered",platform="slack"}' in report
        assert "bellwether_backlog 0.0" in report


async def test_a_port_in_use_is_named(alone, world, monkeypatch):
    monkeypatch.setattr(web, "PORT_WAIT_SECONDS", 0)
    with pytest.raises(SetupError, match=r"can't listen on PORT \d+"):
        await alone.embed("run", PORT=URL(world.model.url).port)


async def test_a_worker_serves_port_until_a_gateway_on_its_machine_wants_it(cluster, site, world):
    cluster.env |= ONLY_SLACK | {"PORT": site.port}
    worker = cluster.embed("worker")
    await site.health(ok=True, queue=True)
    cluster.embed("gateway")
    await site.health(ok=True, slack=True)
    await world.slack.answered(await world.slack.mention("hello"), "You said: hello")
    assert not worker.done()


async def test_over_http_only_a_fresh_signed_event_is_answered_and_only_once(alone, site, world):
    await alone.start_embedded(PORT=site.port, **OVER_HTTP)
    await site.health(ok=True)
    forged, real = await world.slack.mention("forged"), await world.slack.mention("hello")
    assert [await site.deliver(forged, secret="another"), await site.deliver(forged, age=600)] == [401, 401]
    assert [await site.deliver(real), await site.deliver(real)] == [200, 200]
    await alone.settled(1)
    assert texts(world.slack, real) == ["You said: hello"]


async def test_workspaces_install_by_oauth_and_an_uninstall_deletes_that_ones_data(cluster, site, world):
    oauth = {"SLACK_BOT_TOKEN": "", "SLACK_CLIENT_ID": CLIENT_ID, "SLACK_CLIENT_SECRET": CLIENT_SECRET}
    await cluster.start_embedded(PORT=site.port, **OVER_HTTP, **oauth)
    await site.health(ok=True, slack=True)
    for team in ("T0ONE", "T0TWO"):
        assert await site.install(team) == 200
        sent = await world.slack.mention("hello", team=team)
        await site.deliver(sent)
        await until(partial(texts, world.slack, sent))
    await cluster.settled(2)
    assert await site.deliver(await world.slack.event({"type": "app_uninstalled"}, team="T0ONE")) == 200
    for kept in (
        "workspace FROM turns",
        "workspace FROM inbox",
        "workspace FROM usage",
        "team_id FROM slack_bots",
    ):
        assert await cluster.rows(f"SELECT {kept}") == [("T0TWO",)]
    assert await cluster.rows("SELECT team_id FROM slack_installations") == [("T0TWO",)]

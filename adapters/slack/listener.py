"""Slack's events, commands and clicks, over Socket Mode or HTTP: stored first, then acknowledged."""

import asyncio
import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from aiohttp import web
from slack_bolt.adapter.aiohttp import to_aiohttp_response, to_bolt_request
from slack_bolt.async_app import AsyncAck, AsyncApp
from slack_bolt.authorization import AuthorizeResult
from slack_bolt.oauth.async_oauth_flow import AsyncOAuthFlow
from slack_bolt.oauth.async_oauth_settings import AsyncOAuthSettings

from adapters.messages import Incoming
from adapters.ports import Inbox, PlatformSetupError
from adapters.slack import events
from adapters.slack.api import SILENT, Json, SlackError, respond
from adapters.slack.checks import blaming
from adapters.slack.manifest import EVENTS_PATH, INSTALL_PATH, REDIRECT_PATH, SCOPES
from adapters.slack.socket_mode import SocketMode, back_off
from adapters.slack.workspaces import Workspaces

log = logging.getLogger(__name__)

ANYTHING = re.compile("")
TRY_AGAIN = "I could not save that, so nothing was done. Please try again in a minute."


async def sign_in(workspaces: Workspaces) -> None:
    """Try until Slack answers. Raises PlatformSetupError."""
    failures = 0
    while True:
        try:
            with blaming("SLACK_BOT_TOKEN", workspaces.config.bot_token):
                await workspaces.sign_in()
            return
        except SlackError as error:
            await back_off(error, failures := min(failures + 1, 5))


class SlackListener:
    def __init__(self, workspaces: Workspaces, inbox: Inbox) -> None:
        self._workspaces = workspaces
        self._config = workspaces.config
        self._inbox = inbox
        self._in_order = asyncio.Lock()
        self._signed_in = False
        with _without_slack_variables():
            self._app = self._bolt_app()
            self._oauth = self._oauth_flow()
        self._socket = SocketMode(workspaces, self._app) if self._config.app_token else None

    @property
    def healthy(self) -> bool:
        return self._socket.connected if self._socket else self._signed_in

    async def run(self) -> None:
        if not self._socket and not self._config.signing_secret:
            raise PlatformSetupError(
                "Set SLACK_APP_TOKEN for Socket Mode, or SLACK_SIGNING_SECRET and PORT for HTTP."
            )
        await sign_in(self._workspaces)
        self._signed_in = True
        await (self._socket.run() if self._socket else asyncio.Event().wait())

    def routes(self) -> list[web.RouteDef]:
        routes = [web.post(EVENTS_PATH, self._serve_event)] if self._config.signing_secret else []
        if self._oauth:
            routes += [web.get(path, self._serve_oauth) for path in (INSTALL_PATH, REDIRECT_PATH)]
        return routes

    def _bolt_app(self) -> AsyncApp:
        app = AsyncApp(
            name="bellwether",
            logger=SILENT,
            client=self._workspaces.client_with(None),
            authorize=_authorize,
            signing_secret=self._config.signing_secret,
            request_verification_enabled=bool(self._config.signing_secret),
            process_before_response=True,  # or Bolt acknowledges before the message is stored
            ignoring_self_events_enabled=False,
            attaching_conversation_kwargs_enabled=False,
        )
        app.event(ANYTHING)(self._on_event)
        app.command(ANYTHING)(self._on_command)
        app.block_action(ANYTHING)(self._on_click)
        app.error(_on_error)
        return app

    def _oauth_flow(self) -> AsyncOAuthFlow | None:
        if not self._workspaces.installs:
            return None
        settings = AsyncOAuthSettings(
            client_id=self._config.client_id,
            client_secret=self._config.client_secret,
            scopes=SCOPES,
            user_scopes=[],
            install_path=INSTALL_PATH,
            redirect_uri_path=REDIRECT_PATH,
            install_page_rendering_enabled=False,
            installation_store=self._workspaces.installs.store,
            state_store=self._workspaces.installs.states,
        )
        return AsyncOAuthFlow(client=self._workspaces.client_with(None), logger=SILENT, settings=settings)

    async def _serve_event(self, request: web.Request) -> web.Response:
        try:
            bolt_request = await to_bolt_request(request)
        except (ValueError, TypeError, AttributeError, LookupError):
            raise web.HTTPBadRequest(text="This is not a Slack payload.") from None
        return await to_aiohttp_response(await self._app.async_dispatch(bolt_request))

    async def _serve_oauth(self, request: web.Request) -> web.Response:
        assert self._oauth and self._workspaces.installs
        await self._workspaces.installs.drop_expired_states()
        step = (
            self._oauth.handle_installation if request.path == INSTALL_PATH else self._oauth.handle_callback
        )
        return await to_aiohttp_response(await step(await to_bolt_request(request)))

    async def _on_event(self, body: Json) -> None:
        event, team = body["event"], events.team_of(body)
        if event["type"] in ("message", "app_mention"):
            # The lookup may wait, and a later message must not overtake this one meanwhile.
            async with self._in_order:
                bot_user = await self._workspaces.bot_user(team)
            if bot_user and (incoming := events.from_message(body, bot_user)):
                await self._inbox.accept(incoming)
        elif event["type"] == "app_uninstalled" or (
            event["type"] == "tokens_revoked" and event.get("tokens", {}).get("bot")
        ):
            await self._workspaces.uninstall(team)
            await self._inbox.forget_workspace("slack", team)

    async def _on_command(self, body: Json, ack: AsyncAck) -> None:
        await self._accept_once(events.from_command(body, self._config.command_prefix))
        await ack()

    async def _on_click(self, body: Json, ack: AsyncAck) -> None:
        if incoming := events.from_click(body):
            await self._accept_once(incoming)
        await ack()

    async def _accept_once(self, incoming: Incoming) -> None:
        """Slack never resends a command or a click, so the person has to."""
        async with self._in_order:
            pass
        try:
            await self._inbox.accept(incoming)
        except Exception:
            notice = {"text": TRY_AGAIN, "response_type": "ephemeral", "replace_original": False}
            with suppress(SlackError):
                await respond(self._workspaces.session, incoming.route["response_url"], notice)
            raise


async def _authorize(enterprise_id: str | None, team_id: str | None) -> AuthorizeResult:
    """Bolt only routes here, so it needs no token."""
    return AuthorizeResult(enterprise_id=enterprise_id, team_id=team_id)


async def _on_error(error: Exception) -> None:
    log.warning("A Slack request was not stored, so it was not acknowledged: %s", type(error).__name__)


@contextmanager
def _without_slack_variables() -> Iterator[None]:
    """Bolt's constructors fill in settings from the environment, and even turn on OAuth by themselves."""
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("SLACK_")}
    try:
        yield
    finally:
        os.environ.update(hidden)

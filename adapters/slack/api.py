"""Calls to Slack, with its failures sorted by what is known to have happened.

The errors hold no token, address or message text, so they are safe to log.
"""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import aiohttp
from slack_sdk.errors import SlackApiError, SlackClientError
from slack_sdk.web.async_client import AsyncWebClient

Json = dict[str, Any]

TIMEOUT = 15
BAD_TOKEN = {
    "invalid_auth",
    "not_authed",
    "account_inactive",
    "token_revoked",
    "token_expired",
    "not_allowed_token_type",
}
_OUTCOME_UNKNOWN = {"fatal_error", "internal_error", "request_timeout", "service_unavailable"}

# The SDKs log whole payloads, so they get a logger that is switched off.
SILENT = logging.Logger("slack", logging.CRITICAL + 1)
SILENT.disabled = True


class SlackError(Exception):
    pass


class Refused(SlackError):
    """Slack did nothing, and said why."""

    def __init__(self, code: str) -> None:
        super().__init__(code)
        self.code = code


class RateLimited(SlackError):
    """Slack did nothing, and said when to come back."""

    def __init__(self, seconds: float) -> None:
        super().__init__(f"rate limited for {seconds:g} s")
        self.seconds = seconds


class NoAnswer(SlackError):
    """Slack may or may not have done it."""


def web_client(session: aiohttp.ClientSession, api_url: str, token: str | None) -> AsyncWebClient:
    # By default the SDK resends after a dropped connection, which doubles a post.
    client = AsyncWebClient(token, api_url, session=session, retry_handlers=[], logger=SILENT)
    client.proxy = None  # the session decides, not the SDK's reading of the environment
    return client


async def call(client: AsyncWebClient, method: str, **arguments: Any) -> Json:
    arguments = {name: value for name, value in arguments.items() if value is not None}
    with sorted_errors():
        async with asyncio.timeout(TIMEOUT):
            if method.startswith("conversations."):
                response = await client.api_call(method, http_verb="GET", params=arguments)
            else:
                response = await client.api_call(method, json=arguments)
    assert isinstance(response.data, dict)
    return response.data


async def respond(session: aiohttp.ClientSession, response_url: str, message: Json) -> None:
    with sorted_errors():
        async with asyncio.timeout(TIMEOUT), session.post(response_url, json=message) as response:
            if not response.ok:
                code = "invalid_blocks" if response.status == 400 else "expired_url"
                raise _failure(response.status, code, response.headers)


@contextmanager
def sorted_errors() -> Iterator[None]:
    try:
        yield
    except SlackApiError as error:
        data = getattr(error.response, "data", None)
        code = data.get("error") if isinstance(data, dict) else None
        raise _failure(getattr(error.response, "status_code", 500), code, error.response.headers) from None
    except (aiohttp.ClientError, SlackClientError, OSError) as error:
        raise NoAnswer(type(error).__name__) from None


def _failure(status: int, code: str | None, headers: Any) -> SlackError:
    if status == 429 or code in ("ratelimited", "rate_limited"):
        return RateLimited(float(headers.get("Retry-After", 1)))
    if status >= 500 or not code or code in _OUTCOME_UNKNOWN:
        return NoAnswer(f"HTTP {status}")
    return Refused(code)

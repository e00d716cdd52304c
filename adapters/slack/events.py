"""Slack's payloads as Incoming values."""

import hashlib
import re
import time
from typing import Literal

from adapters.messages import Incoming
from adapters.slack.api import Json

_SAID_BY_A_PERSON = (None, "file_share", "thread_broadcast")
_MARKUP = re.compile(r"<([^<>|\s]+)(?:\|([^<>]*))?>")


def team_of(body: Json) -> str:
    """The workspace that installed the app. In a shared channel the other team fields may be the guest's."""
    installed = (body.get("authorizations") or [{}])[0]
    return str(installed.get("team_id") or body.get("team_id") or "")


def from_message(body: Json, bot_user: str) -> Incoming | None:
    event, team = body["event"], team_of(body)
    user = event.get("user")
    if event.get("subtype") not in _SAID_BY_A_PERSON or event.get("bot_id") or event.get("edited"):
        return None
    if user in (None, bot_user, "USLACKBOT"):
        return None
    channel, ts = event["channel"], event["ts"]
    thread = _thread(event.get("thread_ts"), ts)
    direct = event.get("channel_type") == "im" or channel.startswith("D")
    text, mentions = re.subn(rf"<@{re.escape(bot_user)}(?:\|[^<>]*)?>[,:]? *", "", event.get("text") or "")
    addressed = direct or bool(mentions) or event["type"] == "app_mention"
    if not addressed and (not thread or not text or re.search(r"<@|<!(?!date)", text)):
        return None
    user_team = event.get("user_team") or event.get("team") or team
    return Incoming(
        platform="slack",
        key=f"{team}:{channel}:{ts}",
        kind="message",
        workspace=team,
        channel=channel,
        thread=thread,
        message_id=ts,
        user=user,
        text=plain(text),
        lane=_lane(team, channel, direct, thread or ts),
        direct=direct,
        addressed=addressed,
        route={"user_team": user_team} if user_team != team else {},
    )


def from_command(body: Json, prefix: str) -> Incoming:
    name = body["command"].lower().removeprefix("/").removeprefix(prefix)
    text = f"/{name} {plain(body.get('text') or '')}".strip()
    user = {"id": body["user_id"], "username": body.get("user_name")}
    return _interaction("command", body, body["team_id"], body["channel_id"], None, user, text)


def from_click(body: Json) -> Incoming | None:
    action, container, message = body["actions"][0], body.get("container", {}), body.get("message", {})
    channel = container.get("channel_id") or body.get("channel", {}).get("id")
    if not action.get("value") or not channel:
        return None
    thread = _thread(container.get("thread_ts") or message.get("thread_ts"), container.get("message_ts"))
    team = (body.get("team") or {}).get("id") or body["user"]["team_id"]
    return _interaction("button", body, team, channel, thread, body["user"], action["value"])


def plain(text: str) -> str:
    """What the person typed, before Slack escaped it and linked whatever looked like an address."""
    text = _MARKUP.sub(_unlinked, text)
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&").strip()


def _unlinked(markup: re.Match[str]) -> str:
    target, label = markup[1], markup[2]
    if target[0] in "@#":
        return target[0] + (label or target[1:])
    if target[0] == "!":
        return label or "@" + target[1:]
    if not label:
        return target
    typed_as_is = target.startswith("tel:") or target.lower().rstrip("/").endswith(label.lower().rstrip("/"))
    return label if typed_as_is else f"{label} ({target})"


def _interaction(
    kind: Literal["command", "button"],
    body: Json,
    team: str,
    channel: str,
    thread: str | None,
    user: Json,
    text: str,
) -> Incoming:
    response_url, direct = body.get("response_url") or "", channel.startswith("D")
    clicked_at = body.get("actions", [{}])[0].get("action_ts")
    identity = repr((body.get("trigger_id"), response_url, clicked_at, user["id"], text))
    return Incoming(
        platform="slack",
        key=f"{team}:{channel}:{hashlib.sha256(identity.encode()).hexdigest()[:24]}",
        kind=kind,
        workspace=team,
        channel=channel,
        thread=thread,
        user=user["id"],
        user_name=user.get("username") or "",
        text=text,
        lane=_lane(team, channel, direct, thread or user["id"]),
        direct=direct,
        route={"response_url": response_url, "received_at": str(int(time.time()))},
    )


def _thread(thread_ts: str | None, ts: str | None) -> str | None:
    """A thread's root names itself as its thread, but was not said inside it."""
    return thread_ts if thread_ts != ts else None


def _lane(team: str, channel: str, direct: bool, within: str) -> str:
    return f"slack:{team}:{channel}" if direct else f"slack:{team}:{channel}:{within}"

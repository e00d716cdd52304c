"""What Discord refuses, and whom it pings."""

import json
import re
import time

from aiohttp import web


class Refused(Exception):
    def __init__(self, status, code, message):
        self.status, self.code, self.message = status, code, message


def reply(body, status=200):
    # discord.py reads JSON only if the type has no charset.
    return web.Response(body=json.dumps(body).encode(), status=status, content_type="application/json")


def require(condition, what):
    if not condition:
        raise Refused(400, 50035, f"Invalid Form Body: {what}")


def length(text):
    return len((text or "").encode("utf-16-le", "surrogatepass")) // 2


def embed_texts(embed):
    """Each text of an embed, in the order shown, with its limit."""
    yield embed.get("title"), 256
    yield embed.get("description"), 4096
    for field in embed.get("fields", ()):
        yield field["name"], 256
        yield field["value"], 1024
    yield embed.get("footer", {}).get("text"), 2048


def check_message(message):
    embeds, rows = message["embeds"], message["components"]
    if not (message["content"].strip() or embeds or rows or message["attachments"]):
        raise Refused(400, 50006, "Cannot send an empty message")
    require(length(message["content"]) <= 2000, "content")
    texts = [pair for embed in embeds for pair in embed_texts(embed)]
    require(len(embeds) <= 10 and sum(length(text) for text, _ in texts) <= 6000, "embeds")
    require(
        all(text is None or (text.strip() and length(text) <= most) for text, most in texts), "embed text"
    )
    require(all(len(embed.get("fields", ())) <= 25 for embed in embeds), "fields")
    require(all(re.fullmatch(r"https?://\S+", embed["url"]) for embed in embeds if "url" in embed), "url")
    require(len(rows) <= 5 and all(1 <= len(row["components"]) <= 5 for row in rows), "rows")
    buttons = [button for row in rows for button in row["components"]]
    require(
        all(0 < length(b["label"]) <= 80 and 0 < length(b["custom_id"]) <= 100 for b in buttons), "button"
    )
    require(len({button["custom_id"] for button in buttons}) == len(buttons), "duplicate custom_id")


def check_commands(commands):
    require(len(commands) <= 100, "commands")
    for command in commands:
        options = command.get("options", [])
        for named in (command, *options):
            require(re.fullmatch(r"[-_a-z0-9]{1,32}", named["name"]), "name")
            require(0 < length(named["description"]) <= 100, "description")
        required = [bool(option.get("required")) for option in options]
        require(required == sorted(required, reverse=True), "required options come first")


def pinged(body, content, replied_to=None):
    """Every post and every edit is parsed afresh; without allowed_mentions, everything pings."""
    allowed = body.get("allowed_mentions") or {"parse": ["users", "roles", "everyone"], "replied_user": True}
    parse = allowed.get("parse", ())
    found = [f"@{word}" for word in re.findall(r"@(everyone|here)", content) if "everyone" in parse]
    for kind, pattern in (("users", r"<@!?(\d+)>"), ("roles", r"<@&(\d+)>")):
        found += [
            who for who in re.findall(pattern, content) if kind in parse or who in allowed.get(kind, ())
        ]
    return found + ([replied_to] if replied_to and allowed.get("replied_user") else [])


class Limiter:
    """Fixed windows, as Discord's headers describe them."""

    def __init__(self):
        self._windows = {}

    def take(self, key, limit, seconds):
        """How many calls remain after this one (negative if it is refused), and for how long."""
        now = time.monotonic()
        used, ends = self._windows.get(key, (0, 0))
        if now >= ends:
            used, ends = 0, now + seconds
        self._windows[key] = (used + 1, ends)
        return limit - used - 1, round(ends - now + 0.001, 3)

"""A Slack message as a person sees it, and the rules that Slack holds its blocks to."""

import html
import json
import re
import time
from dataclasses import dataclass, field

PING = re.compile(r"<(?:@[UW]\w+|!(?:channel|here|everyone|subteam\^\w+))(?:\|[^>]*)?>")
LIMITS = {"text": 3000, "field": 2000, "fields": 10, "context": 10, "actions": 25, "label": 75}
LIMITS |= {"value": 2000, "markdown": 12000, "block_id": 255, "alt_text": 2000}


class Refusal(Exception):
    pass


def require(condition, error):
    if not condition:
        raise Refusal(error)


@dataclass(eq=False)
class Message:
    channel: str
    ts: str
    thread: str | None
    user: str
    blocks: list = field(default_factory=list)
    fallback: str = ""
    metadata: dict | None = None
    only_for: str | None = None  # the one person who sees an ephemeral message
    streaming: bool = False
    stream_mode: str | None = None
    stream_error: str = "message_not_in_streaming_state"
    revisions: list = field(default_factory=list)  # (time.monotonic(), visible text)
    pinged: set = field(default_factory=set)

    @property
    def text(self):
        return self.revisions[-1][1]

    @property
    def ephemeral(self):
        return self.only_for is not None

    @property
    def buttons(self):
        """Each button's value, by its label."""
        rows = [block["elements"] for block in self.blocks if block["type"] == "actions"]
        return {button["text"]["text"]: button["value"] for row in rows for button in row}

    @property
    def images(self):
        return [block["slack_file"]["id"] for block in self.blocks if block["type"] == "image"]

    def revise(self):
        """Record what is now visible, and return the mentions that are new."""
        texts = [text for block in self.blocks for text in _texts(block)]
        visible = (
            "\n".join(_visible(*text) for text in texts) if self.blocks else _visible("mrkdwn", self.fallback)
        )
        self.revisions.append((time.monotonic(), visible))
        marked_up = "\n".join(
            [self.fallback, *(text for kind, text in texts if kind in ("mrkdwn", "markdown"))]
        )
        new = set(PING.findall(marked_up)) - self.pinged
        self.pinged |= new
        return sorted(new)


def _texts(block):
    match block["type"]:
        case "markdown":
            return [("markdown", block["text"])]
        case "section" | "header":
            objects = [block["text"]] if "text" in block else []
            objects += block.get("fields", [])
        case "context":
            objects = block["elements"]
        case "rich_text":
            objects = [element for part in block["elements"] for element in part["elements"]]
        case _:
            objects = []
    return [(text["type"], text["text"]) for text in objects]


def _visible(kind, text):
    if kind == "mrkdwn":
        text = re.sub(r"<https?://[^|>]*\|([^>]*)>", r"\1", text)
        text = html.unescape(re.sub(r"(?<![\w\u200b])\*([^*\n]+)\*", r"\1", text))
    return text.replace("\u200b", "")


def check_blocks(blocks, file_is_ready):
    require(len(blocks) <= 50, "invalid_blocks")
    ids = [block["block_id"] for block in blocks if "block_id" in block]
    require(len(ids) == len(set(ids)) and all(len(id) <= LIMITS["block_id"] for id in ids), "invalid_blocks")
    require(all(_is_valid(block, file_is_ready) for block in blocks), "invalid_blocks")
    markdown = sum(len(block["text"]) for block in blocks if block["type"] == "markdown")
    others = [block for block in blocks if block["type"] != "markdown"]
    require(markdown <= LIMITS["markdown"], "msg_too_long")
    others_size = len(json.dumps(others, ensure_ascii=False, separators=(",", ":")))
    require(markdown + others_size <= 13_000, "msg_blocks_too_long")


def _is_valid(block, file_is_ready):
    def fits(value, limit):
        return 0 < len(value) <= LIMITS[limit]

    match block:
        case {"type": "divider"}:
            return True
        case {"type": "markdown", "text": text}:
            return bool(text)
        case {"type": "section", "fields": fields}:
            return fits(fields, "fields") and all(fits(field["text"], "field") for field in fields)
        case {"type": "section", "text": {"text": text}}:
            return fits(text, "text")
        case {"type": "context", "elements": elements}:
            return fits(elements, "context") and all(fits(element["text"], "text") for element in elements)
        case {"type": "rich_text"}:
            return all(text for _, text in _texts(block))
        case {"type": "actions", "elements": buttons}:
            distinct = len({button["action_id"] for button in buttons}) == len(buttons)
            sized = all(fits(b["text"]["text"], "label") and fits(b["value"], "value") for b in buttons)
            return fits(buttons, "actions") and distinct and sized
        case {"type": "image", "slack_file": {"id": file}, "alt_text": alt_text}:
            return fits(alt_text, "alt_text") and file_is_ready(file)
    return False

"""The names under which a message, its sender and its place are stored."""

import hashlib
import time

import msgspec

from adapters.messages import Incoming


def token_of(incoming: Incoming) -> str:
    """The same for every delivery of a message. It is also the turn's id in the logs."""
    digest = hashlib.blake2b(f"{incoming.platform}:{incoming.key}".encode(), digest_size=8)
    return digest.hexdigest()


def channel_of(incoming: Incoming) -> str:
    return f"{incoming.platform}:{incoming.workspace}:{incoming.channel}"


def conversation_of(incoming: Incoming) -> str:
    return f"{channel_of(incoming)}:{incoming.thread}" if incoming.thread else channel_of(incoming)


def lane_of(incoming: Incoming) -> str:
    return f"{incoming.platform}:{incoming.workspace}:{incoming.lane}"


def person_of(incoming: Incoming) -> str:
    return f"{incoming.platform}:@{incoming.user}"


def owner(incoming: Incoming) -> dict[str, object]:
    """The columns by which a row is found when a person or a workspace is forgotten."""
    return {
        "platform": incoming.platform,
        "workspace": incoming.workspace,
        "user_id": incoming.user,
        "created_at": time.time(),
    }


def to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()

"""Logs as JSON lines with one id per turn, and the filter that keeps secrets out of any text."""

import json
import logging
import re
import traceback
from collections.abc import Iterable, Mapping
from contextvars import ContextVar
from datetime import UTC, datetime

turn_id: ContextVar[str | None] = ContextVar("turn_id", default=None)

TOKEN_SHAPES = r"\b(?:xox[abpe]|xapp)-[\w-]{16,}|\bsk-[\w-]{24,}"
SHORTEST_SECRET = 8  # placeholder keys such as "ollama" are also ordinary words


def secrets_in(environment: Mapping[str, str]) -> list[str]:
    """What the operator's own tools may use, going by the variables' names."""
    return [value for name, value in environment.items() if re.search(r"_(KEY|TOKEN|SECRET|PASSWORD)$", name)]


class Redactor:
    def __init__(self, secrets: Iterable[str] = ()) -> None:
        self._secrets: list[str] = []
        self._shapes = re.compile(TOKEN_SHAPES)
        self.add(secrets)

    def add(self, secrets: Iterable[str]) -> None:
        long_enough = {secret for secret in (*self._secrets, *secrets) if len(secret) >= SHORTEST_SECRET}
        self._secrets = sorted(long_enough, key=len, reverse=True)

    def __call__(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[secret]")
        could_hold_one = "sk-" in text or "xox" in text or "xapp" in text
        return self._shapes.sub("[secret]", text) if could_hold_one else text


class JsonLines(logging.Formatter):
    def __init__(self, redact: Redactor) -> None:
        super().__init__()
        self._redact = redact

    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "turn": turn_id.get(),
            "event": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and (error := record.exc_info[1]):
            # An exception's own words can quote a message, so only its type and place are kept.
            frames = traceback.extract_tb(error.__traceback__)
            entry |= {"error": type(error).__name__, "at": [f"{f.filename}:{f.lineno}" for f in frames[-6:]]}
        return self._redact(json.dumps({key: value for key, value in entry.items() if value is not None}))


def start_logging(level: str, redact: Redactor) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines(redact))
    # Libraries log whole payloads below "warning", so the level applies to our own packages alone.
    logging.basicConfig(
        level=max(logging.WARNING, logging.getLevelNamesMapping()[level.upper()]),
        handlers=[handler],
        force=True,
    )
    for package in ("bot", "adapters", "tools"):
        logging.getLogger(package).setLevel(level.upper())
    logging.getLogger("stamina").setLevel(logging.ERROR)

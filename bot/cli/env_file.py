"""Changes to `.env` that leave the rest of it as it was."""

import os
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path

from bot.errors import SetupError
from bot.settings import env_entries, first_line, read_env

BOM = "\ufeff"


def save(file: Path, values: Mapping[str, str]) -> None:
    """The file is replaced in one step, by one that only its owner can read."""
    data = updated(read_env(file), values, file).encode()
    target = file.resolve()  # a link stays a link
    try:
        with tempfile.TemporaryDirectory(prefix=".env-", dir=target.parent) as folder:
            draft = Path(folder, target.name)
            draft.touch(mode=0o600)
            with draft.open("wb") as stream:
                stream.write(data)
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)
    except OSError as error:
        raise SetupError(
            f"I can't write {target} ({error.strerror}). Run this in a folder where you can."
        ) from None


def updated(text: str, values: Mapping[str, str], file: Path) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    lines = re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text.removeprefix(BOM))
    entries = env_entries(text, file)
    for entry in reversed(entries):
        if entry.key and entry.key in values:
            start = first_line(entry) - 1
            end = start + len(re.split(r"\r\n?|\n", entry.original.string.strip()))
            old = "".join(lines[start:end])
            before = re.findall(r"^\s*(?:export\s+)?", old)[0]
            after = re.findall(r"(?:[ \t]+#[^\r\n]*)?\s*\Z", old.replace(entry.value or "=", "=", 1))[0]
            lines[start:end] = [f"{before}{entry.key}={_quoted(values[entry.key])}{after}"]
    present = {entry.key for entry in entries}
    new = [
        f"{name}={_quoted(value)}{newline}" for name, value in values.items() if value and name not in present
    ]
    if new and lines and not lines[-1].endswith(("\r", "\n")):
        lines.append(newline)
    return BOM * text.startswith(BOM) + "".join(lines + new)


def _quoted(value: str) -> str:
    if re.fullmatch(r"[\w.:/@+=-]*", value):
        return value
    return '"' + re.sub(r'[\\"]', r"\\\g<0>", value) + '"'

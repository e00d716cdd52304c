"""Reads the usual `mcpServers` JSON."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError

from bot.errors import SetupError

# Redacting a value such as "1" or "true" would garble every figure and sentence that holds it.
MIN_SECRET_LENGTH = 8

_VARIABLE = re.compile(r"\$\{(?:env:)?(\w+)(?::-([^}]*))?\}")


class ServerConfig(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True, frozen=True)

    type: str = ""
    command: str = ""
    args: list[Annotated[str, StringConstraints(strip_whitespace=False)]] = []
    env: dict[str, str] = {}
    cwd: str | None = None
    url: str = ""
    headers: dict[str, str] = {}
    prefix: str = ""


def read_config(path: Path, environ: Mapping[str, str]) -> tuple[dict[str, ServerConfig], list[str]]:
    """The enabled servers by name, and the values to keep out of chat and logs, longest first."""
    servers = {}
    problems = []
    secrets: set[str] = set()
    for name, entry in _entries(path).items():
        try:
            if server := _server(entry, environ, secrets):
                servers[name] = server
        except SetupError as problem:
            problems.append(f"{path}: server {name!r}: {problem}")
    if problems:
        raise SetupError("\n".join(problems))
    return servers, sorted((s for s in secrets if len(s) >= MIN_SECRET_LENGTH), key=len, reverse=True)


def _entries(path: Path) -> dict[str, Any]:
    try:
        document = json.loads(path.expanduser().read_bytes())
    except OSError as error:
        raise SetupError(f"{path}: {error.strerror}. Correct BELLWETHER_MCP_CONFIG.") from None
    except json.JSONDecodeError as error:
        fix = "Write plain JSON, with straight double quotes and no comments or trailing commas."
        raise SetupError(f"{path}, line {error.lineno}: {error.msg}. {fix}") from None
    except UnicodeError:
        raise SetupError(f"{path}: this is not UTF-8 text. Save it as UTF-8.") from None
    entries = document.get("mcpServers", document.get("servers")) if isinstance(document, dict) else None
    if not isinstance(entries, dict):
        raise SetupError(
            f'{path}: it names no servers. Write {{"mcpServers": {{"name": {{"command": ...}}}}}}.'
        )
    return entries


def _server(entry: Any, environ: Mapping[str, str], secrets: set[str]) -> ServerConfig | None:
    if not isinstance(entry, dict):
        raise SetupError('give it an object with a "command" or a "url".')
    if str(entry.get("disabled")).lower() == "true" or entry.get("enabled") is False:
        return None
    unset = []

    def variable(match: re.Match[str]) -> str:
        name, default = match.groups()
        if name not in environ and default is None:
            unset.append(name)
        value = environ.get(name, "")
        if not Path(value).is_absolute():
            secrets.add(value)
        return value or default or ""

    def expand(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: expand(inner) for key, inner in value.items() if inner is not None}
        if isinstance(value, list):
            return [expand(inner) for inner in value]
        if isinstance(value, bool):
            return json.dumps(value)
        return _VARIABLE.sub(variable, value) if isinstance(value, str) else value

    try:
        server = ServerConfig.model_validate(expand(entry))
    except ValidationError as error:
        raise SetupError(" ".join(f'"{e["loc"][0]}": {e["msg"]}.' for e in error.errors())) from None
    if unset:
        raise SetupError(f"set {', '.join(dict.fromkeys(unset))} in the environment or .env.")
    _check(server)
    secrets.update(server.env.values(), server.headers.values())
    secrets.update(value.rpartition(" ")[2] for value in server.headers.values())  # the token after "Bearer"
    return server


def _check(server: ServerConfig) -> None:
    if bool(server.command) == bool(server.url):
        raise SetupError('give it either a "command" or a "url".')
    if server.url and not re.match(r"https?://", server.url, re.IGNORECASE):
        raise SetupError('its "url" must start with http:// or https://.')
    if odd := [key for key, value in server.headers.items() if not (value.isascii() and value.isprintable())]:
        raise SetupError(f"the header {odd[0]} holds an invisible or non-ASCII character. Type it again.")

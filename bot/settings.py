"""Every setting. A field's docstring is its entry in docs/settings.md."""

import difflib
import io
import logging
import os
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Annotated, Literal, Self

from dotenv.parser import Binding, parse_stream
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from bot.errors import SetupError

log = logging.getLogger(__name__)

PREFIX = "BELLWETHER_"
# These keep the names that their services and hosts made usual.
UNPREFIXED = re.compile(
    r"(slack|discord|openai)_(?!command)|(?!public).*_url$|.*_api_key$|sec_user_agent$|port$"
)
# Overlooking one of these would let in people who were meant to be kept out.
GUARD = re.compile(r"ALLOW|DEN[IY]|BLOCK|(WHITE|BLACK)_?LIST|TOOL_ACCESS")
QUOTES = "\"'“”„‘’`"


def _address(url: str) -> str:
    if not re.fullmatch(r"(http|ws)s?://\S+", url, re.IGNORECASE):
        raise ValueError("give a whole address, starting with https:// or http://")
    return url.rstrip("/")


def _database(url: str) -> str:
    # The rest of such a password would be taken for the host, and be shown in errors.
    if re.search(r"://[^:/]*:[^@]*@[^/?]*@", url):
        raise ValueError("write each @ in the password as %40")
    return url


def _one_line(text: str) -> str:
    if not (text.isascii() and text.isprintable()):
        raise ValueError("it has a line break or a character outside ASCII, so paste it again")
    return text


def _tool_rule(rule: str) -> str:
    if not re.fullmatch(r"[^=\s]+=[^=\s]+", rule):
        raise ValueError("write each rule as TOOL=WHO, such as buy=U012AB|U034CD or get_news=admins")
    return rule


def _words(text: str) -> list[str]:
    return re.findall(rf"[^\s,;\[\]{QUOTES}]+", re.sub(r"\s*([=|])\s*", r"\1", text))


def _ids(text: str) -> list[str]:
    """Ids are accepted as a chat client copies them too: <#C012AB|general>, <@&123>."""
    ids = _words(re.sub(r"<[#@][&!]?(\w+)(?:\|[^>]*)?>", r" \1 ", text))
    for place, word in enumerate(ids, 1):
        if not re.fullmatch(r"[0-9]+|[BCDEGTUW][A-Z0-9_]+|(?i:dm|[bcdegtuw][a-z]?[0-9][a-z0-9]*)", word):
            raise ValueError(
                f"entry {place} is not an id. Names such as #general or @ada do not work: copy the id, "
                "such as C012AB3CD, from Slack's details pane or with Discord's Developer Mode"
            )
    return [word.upper() for word in ids]


Url = Annotated[str, AfterValidator(_address)]
Header = Annotated[str, AfterValidator(_one_line)]
Lower = BeforeValidator(str.lower)
Names = Annotated[tuple[str, ...], BeforeValidator(_words)]
Ids = Annotated[frozenset[str], BeforeValidator(_ids)]
Count = Annotated[int, BeforeValidator(lambda text: re.sub(r"[,.\s](?=\d{3}\b)", "", text)), Field(ge=0)]
UserPath = Annotated[Path, AfterValidator(Path.expanduser)]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True, hide_input_in_errors=True)

    slack_bot_token: Header | None = None
    """Slack's bot token (`xoxb-`)."""
    slack_app_token: Header | None = None
    """Slack's app-level token (`xapp-`), for Socket Mode."""
    slack_signing_secret: Header | None = None
    """With `PORT`, receive Slack's events over HTTP."""
    slack_client_id: Header | None = None
    """With the client secret, let several workspaces install the app."""
    slack_client_secret: Header | None = None
    """See `SLACK_CLIENT_ID`."""
    slack_command_prefix: str = ""
    """Put before each Slack command's name, where another app owns `/stock`."""
    discord_token: Header | None = None
    """Discord's bot token."""

    openai_api_key: Header | None = None
    """The key for OpenAI, or for the server at `OPENAI_BASE_URL`."""
    openai_base_url: Url | None = None
    """Any OpenAI-compatible server."""
    openai_model: str = "gpt-6-luna"
    """The model's name."""
    model_api: Annotated[Literal["responses", "chat"], Lower] | None = None
    """`responses` or `chat`. By default Responses on OpenAI, and Chat Completions elsewhere."""
    reasoning_effort: Annotated[str, Lower] | None = None
    """Sent to reasoning models. By default `none` for the models known to take it."""
    model_timeout: Annotated[float, Field(gt=0, allow_inf_nan=False)] = 45
    """Seconds that the model may stay silent. A whole answer may take four times as long."""
    local_model: str | None = None
    """A GGUF file or a Hugging Face name, served by the bot itself (the `local` extra). A key or URL wins."""
    history_chars: Count = 16_000
    """How much of a conversation the model is shown, in characters."""

    database_url: Annotated[str, AfterValidator(_database)] | None = None
    """`sqlite:///PATH` or `postgresql://...`. By default SQLite in the user's data folder."""
    retention_days: Count = 90
    """Days that history is kept. 0 keeps it for ever."""

    price_providers: Annotated[
        tuple[Literal["polygon", "alphavantage", "yahoo"], ...],
        BeforeValidator(lambda text: _words(re.sub(r"[ _-](?=vantage)", "", text.lower()))),
    ] = ()
    """An order, such as `polygon,alphavantage,yahoo`. By default those with a key, then Yahoo."""
    polygon_api_key: Header | None = None
    """The key for Massive, formerly Polygon."""
    polygon_per_minute: Count = 5
    """Requests that the Polygon plan allows. 0 lifts the limit."""
    alpha_vantage_api_key: Header | None = None
    """The key for Alpha Vantage."""
    alpha_vantage_per_day: Count = 25
    """Requests that the Alpha Vantage plan allows. 0 lifts the limit."""
    openweather_api_key: Header | None = None
    """The key for OpenWeatherMap, which is then asked first."""
    open_meteo_api_key: Header | None = None
    """The key for Open-Meteo, needed for commercial use."""
    sec_user_agent: Header | None = None
    """Your organisation and e-mail address, which the SEC requires."""

    tools: Annotated[
        tuple[str, ...], BeforeValidator(lambda text: [unquote(p) for p in text.split(",") if p.strip()])
    ] = ()
    """Python files, folders or modules whose functions become tools, separated by commas."""
    mcp_config: UserPath | None = None
    """A JSON file of `mcpServers` (the `mcp` extra)."""
    files_folder: UserPath | None = None
    """The one folder that the file tools may use. They are off without it."""
    read_only_tools: Names = ()
    """Your own and MCP tools that run without approval: names, or patterns such as `get_*`."""
    tool_access: Annotated[
        tuple[Annotated[str, AfterValidator(_tool_rule)], ...], BeforeValidator(_words)
    ] = ()
    """Who may use which tools, such as `portfolio=everyone, get_news=admins`."""

    admins: Ids = frozenset()
    """User or Discord role ids. The terminal is always an admin."""
    allowed_workspaces: Ids = frozenset()
    """If set, only these Slack workspace or Discord server ids."""
    denied_workspaces: Ids = frozenset()
    """Never these workspace or server ids."""
    allowed_channels: Ids = frozenset()
    """If set, only these channel ids and their threads. Add `dm` to allow direct messages."""
    denied_channels: Ids = frozenset()
    """Never these channel ids. `dm` stands for all direct messages."""
    allowed_users: Ids = frozenset()
    """If set, only these user ids, the allowed roles and admins."""
    denied_users: Ids = frozenset()
    """Never these user ids."""
    allowed_roles: Ids = frozenset()
    """If set, on Discord only these role ids, the allowed users and admins."""
    denied_roles: Ids = frozenset()
    """Never people with these Discord role ids."""

    user_rate_limit: Count = 30
    """Questions a minute for one person, and as many commands. 0 lifts the limit."""
    user_daily_tokens: Count = 1_000_000
    """Model tokens a day for one person. 0 lifts the cap."""
    channel_daily_tokens: Count = 0
    """The same for each channel, unless `/bellwether set daily-tokens` says otherwise."""
    workspace_daily_tokens: Count = 20_000_000
    """The same for one workspace or server."""
    concurrency: Annotated[Count, Field(ge=1)] = 200
    """Questions that one process works on at once."""
    poll_seconds: Annotated[float, Field(gt=0, allow_inf_nan=False)] = 60
    """Seconds between checks of alerts."""

    port: Annotated[int, Field(ge=1, le=65535)] | None = None
    """Serve `/healthz`, `/metrics` and Slack's HTTP routes here. No port is opened without it."""
    host: str = "0.0.0.0"
    """The address that `PORT` is opened on."""
    public_url: Url | None = None
    """Where Slack reaches `PORT`. `bellwether manifest` then writes an app for HTTP."""
    metrics_token: Header | None = None
    """The bearer token for `/metrics`, which is closed without it."""
    log_level: Annotated[Literal["debug", "info", "warning", "error"], Lower] = "info"
    """`debug`, `info`, `warning` or `error`."""

    slack_api_url: Url = "https://slack.com/api"
    """Slack's Web API, ending in `/api/`."""
    discord_api_url: Url | None = None
    """Discord's REST API, ending in `/api/v10`. By default Discord's own."""
    discord_gateway_url: Url | None = None
    """Discord's gateway. By default Discord's own."""
    yahoo_url: Url = "https://query1.finance.yahoo.com"
    """Yahoo Finance."""
    polygon_url: Url = "https://api.massive.com"
    """Massive, formerly Polygon."""
    alpha_vantage_url: Url = "https://www.alphavantage.co"
    """Alpha Vantage."""
    sec_www_url: Url = "https://www.sec.gov"
    """The SEC's list of tickers and its filed documents."""
    sec_data_url: Url = "https://data.sec.gov"
    """The SEC's filing lists and financial data."""
    open_meteo_url: Url | None = None
    """Open-Meteo's forecasts. By default its free host, or with a key its customer host."""
    open_meteo_geocoding_url: Url | None = None
    """Open-Meteo's place search, with the same kind of default."""
    open_meteo_archive_url: Url | None = None
    """Open-Meteo's past weather, with the same kind of default."""
    openweather_url: Url = "https://api.openweathermap.org"
    """OpenWeatherMap."""
    nws_url: Url = "https://api.weather.gov"
    """The US National Weather Service, for warnings."""

    @classmethod
    def read(cls, environment: Mapping[str, str]) -> Self:
        given = {name: bare for name, value in environment.items() if (bare := unquote(value))}
        _check_spelling([name for name in given if name.upper().startswith("BEL")], given)
        try:
            return cls.model_validate({field: given[name] for name, field in FIELDS.items() if name in given})
        except ValidationError as error:
            problems = (
                f"{variable(str(problem['loc'][0]))}: {problem['msg'].removeprefix('Value error, ')}."
                for problem in error.errors()
            )
            raise SetupError("\n".join([*problems, "Correct this in .env or the environment."])) from None

    @property
    def has_model(self) -> bool:
        return bool(self.openai_api_key or self.openai_base_url or self.local_model)

    @property
    def secrets(self) -> list[str]:
        keys = [value for name, value in self if value and name.endswith(("_token", "_key", "_secret"))]
        urls = " ".join(value for name, value in self if value and name.endswith("_url"))
        return keys + re.findall(r"://[^:/\s]*:(\S+)@", urls) + re.findall(r"password=([^&\s]+)", urls)


def variable(field: str) -> str:
    return field.upper() if UNPREFIXED.match(field) else PREFIX + field.upper()


FIELDS = {variable(field): field for field in Settings.model_fields}


def unquote(text: str) -> str:
    """Docker's --env-file keeps quotes, and word processors curl them."""
    return re.sub(rf"^[{QUOTES}]([^{QUOTES}]*)[{QUOTES}]$", r"\1", text.strip()).strip()


def _check_spelling(names: Collection[str], given: Collection[str]) -> None:
    stems = {name.removeprefix(PREFIX): name for name in FIELDS}
    for name in sorted(set(names) - FIELDS.keys()):
        stem = re.sub(r"^BEL+W[A-Z]*_", "", name.upper())
        is_ours = stem != name.upper()
        close = difflib.get_close_matches(stem, stems, 1, 0.8 if is_ours else 0.86)
        meant = stems[close[0]] if close else ""
        if meant in given and not is_ours:
            continue
        advice = f"Did you mean {meant}?" if meant else "docs/settings.md lists them."
        if GUARD.search(meant) or (is_ours and GUARD.search(stem)):
            raise SetupError(f"{name} is not a setting, so it would keep nobody out. {advice}")
        if meant:
            log.warning("%s is not a setting. %s", name, advice)


def load_settings(env_file: Path = Path(".env")) -> Settings:
    """The environment wins over `.env`, whose values are exported so that the operator's tools see them."""
    saved: dict[str, str] = {}
    for entry in env_entries(read_env(env_file), env_file):
        if entry.key and entry.value:
            if (
                entry.key in FIELDS
                and GUARD.search(entry.key)
                and saved.get(entry.key, entry.value) != entry.value
            ):
                raise SetupError(f"{env_file} sets {entry.key} twice. Put the whole list on one line.")
            saved[entry.key] = entry.value
    for name, value in saved.items():
        os.environ.setdefault(name, value)
    # `read` checks the names with our prefix. The rest of the environment belongs to other programs.
    _check_spelling([name for name in saved if not name.upper().startswith("BEL")], os.environ)
    return Settings.read(os.environ)


def read_env(file: Path) -> str:
    """The text, with its byte-order mark and line endings."""
    try:
        text = file.read_bytes().decode()
    except (FileNotFoundError, IsADirectoryError):
        return ""
    except OSError as error:
        raise SetupError(f"I can't read {file} ({error.strerror}). Check its owner and mode.") from None
    except UnicodeDecodeError:
        text = None
    if text is None or "\0" in text:
        raise SetupError(f"{file} is not UTF-8 text (is it UTF-16?). Save it again with the encoding UTF-8.")
    return text


def env_entries(text: str, file: Path) -> list[Binding]:
    """A bad line is never passed over, as it may be an allow list, nor shown, as it may hold a key."""
    line = r"(?<![^\r\n])[^\S\r\n]*(?:export\s+)?(\w+)[^\S\r\n]*[=:]([^\r\n]*)"
    entries = list(parse_stream(io.StringIO(re.sub(line, _as_dotenv, text.removeprefix("\ufeff")))))
    for entry in entries:
        # A quote left open takes in the lines below it.
        taken_in = {name for name, _ in re.findall(line, entry.original.string)[1:]}
        if entry.error or (entry.key and entry.value is None) or taken_in & FIELDS.keys():
            raise SetupError(
                f"{file}, line {first_line(entry)}: I can't read this. Write NAME=value, with any quotes "
                "closed and around the whole value, or start the line with # to make it a comment."
            )
    return entries


def first_line(entry: Binding) -> int:
    """An entry starts with the blank lines above it."""
    text = entry.original.string
    return entry.original.line + len(re.findall(r"\r\n?|\n", text.removesuffix(text.lstrip())))


def _as_dotenv(line: re.Match[str]) -> str:
    """One of our settings as it was meant, where python-dotenv would read something else."""
    name, value = line[1].upper(), line[2]
    if name not in FIELDS:
        return line[0]
    quoted = re.fullmatch(r"""\s*(["'])(.*?)\1\s*(?:#.*)?""", value)
    if quoted and re.search(r"\\.", re.sub(r"""\\[\\"']""", "", quoted[2])):  # a Windows path
        value = quoted[1] + quoted[2].replace("\\", "\\\\") + quoted[1]
    elif GUARD.search(name) and re.match(r"([^#\"']*,)?\s*#\w", value):  # #general is no comment
        value = f'"{value}"'
    return f"{name}={value}"

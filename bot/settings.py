"""Every setting. A field's docstring is its entry in docs/settings.md."""

import difflib
import logging
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal, Self

from dotenv import dotenv_values
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from bot.errors import SetupError

log = logging.getLogger(__name__)

PREFIX = "BELLWETHER_"
# These keep the names that their services and hosts made usual.
UNPREFIXED = re.compile(
    r"(slack|discord|openai)_(?!command)|(?!public).*_url$|.*_api_key$|sec_user_agent$|port$"
)


def _address(url: str) -> str:
    if not re.fullmatch(r"(http|ws)s?://\S+", url):
        raise ValueError("give a whole address, starting with https:// or http://")
    return url.rstrip("/")


def _one_line(text: str) -> str:
    if not (text.isascii() and text.isprintable()):
        raise ValueError("it has a line break or a character outside ASCII, so paste it again")
    return text


def _tool_rule(rule: str) -> str:
    if not re.fullmatch(r"[^=\s]+=[^=\s]+", rule):
        raise ValueError("write each rule as TOOL=WHO, such as buy=U012AB|U034CD or get_news=admins")
    return rule


def _words(text: str) -> list[str]:
    return re.findall(r"[^\s,;\[\]\"']+", re.sub(r"\s*([=|])\s*", r"\1", text))


Url = Annotated[str, AfterValidator(_address)]
Header = Annotated[str, AfterValidator(_one_line)]
Lower = BeforeValidator(str.lower)
Names = Annotated[tuple[str, ...], BeforeValidator(_words)]
# Ids are accepted as a chat client copies them too: <#C012AB|general>, <@&123>.
Ids = Annotated[
    frozenset[str], BeforeValidator(lambda text: re.findall(r"\w+", re.sub(r"\|[^>]*>", " ", text).upper()))
]
Count = Annotated[int, BeforeValidator(lambda text: re.sub(r"[, ](?=\d{3}\b)", "", text)), Field(ge=0)]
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
    model_timeout: Annotated[float, Field(gt=0)] = 45
    """Seconds that the model may stay silent. A whole answer may take four times as long."""
    local_model: str | None = None
    """A GGUF file or a Hugging Face name, served in-process (the `local` extra)."""
    history_chars: Count = 16_000
    """How much of a conversation the model is shown, in characters."""

    database_url: str | None = None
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
        tuple[str, ...], BeforeValidator(lambda text: [p.strip() for p in text.split(",") if p.strip()])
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
    """Never these."""
    allowed_channels: Ids = frozenset()
    """If set, only these channel ids and their threads. Add `dm` to allow direct messages."""
    denied_channels: Ids = frozenset()
    """Never these. `dm` stands for all direct messages."""
    allowed_users: Ids = frozenset()
    """If set, only these user ids, the allowed roles and admins."""
    denied_users: Ids = frozenset()
    """Never these."""
    allowed_roles: Ids = frozenset()
    """If set, on Discord only these role ids, the allowed users and admins."""
    denied_roles: Ids = frozenset()
    """Never these."""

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
    discord_api_url: Url | None = None
    discord_gateway_url: Url | None = None
    yahoo_url: Url = "https://query1.finance.yahoo.com"
    polygon_url: Url = "https://api.massive.com"
    alpha_vantage_url: Url = "https://www.alphavantage.co"
    sec_www_url: Url = "https://www.sec.gov"
    sec_data_url: Url = "https://data.sec.gov"
    open_meteo_url: Url | None = None
    open_meteo_geocoding_url: Url | None = None
    open_meteo_archive_url: Url | None = None
    openweather_url: Url = "https://api.openweathermap.org"
    nws_url: Url = "https://api.weather.gov"

    @classmethod
    def read(cls, environment: Mapping[str, str]) -> Self:
        fields = {variable(field): field for field in cls.model_fields}
        given = {name: value.strip() for name, value in environment.items() if value.strip()}
        for name in given.keys() - fields.keys():
            if name.startswith(PREFIX) and (meant := difflib.get_close_matches(name, fields, 1, 0.9)):
                log.warning("%s is not a setting. Did you mean %s?", name, meant[0])
        try:
            return cls.model_validate({field: given[name] for name, field in fields.items() if name in given})
        except ValidationError as error:
            problems = (
                f"{variable(str(problem['loc'][0]))}: {problem['msg'].removeprefix('Value error, ')}."
                for problem in error.errors()
            )
            raise SetupError("\n".join([*problems, "Correct this in .env or the environment."])) from None

    @property
    def secrets(self) -> list[str]:
        keys = [value for name, value in self if value and name.endswith(("_token", "_key", "_secret"))]
        return keys + re.findall(r"://[^:/@]*:([^/]+)@", self.database_url or "")


def variable(field: str) -> str:
    return field.upper() if UNPREFIXED.match(field) else PREFIX + field.upper()


def load_settings(env_file: Path = Path(".env")) -> Settings:
    """The environment wins over `.env`, whose values are exported so that the operator's tools see them."""
    try:
        saved = dotenv_values(env_file, encoding="utf-8-sig", interpolate=False)
    except UnicodeDecodeError:
        raise SetupError(f"{env_file} is not UTF-8 text. Save it again with the encoding UTF-8.") from None
    known = set(map(variable, Settings.model_fields))
    for name, value in saved.items():
        name = name.upper() if name.upper() in known else name
        if value and name not in os.environ:
            os.environ[name] = value
    return Settings.read(os.environ)

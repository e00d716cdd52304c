import os

import pytest

from bot.errors import SetupError
from bot.settings import FIELDS, Settings, load_settings

SECRET = "hunter2-hunter2"
TEXTS = """SLACK_BOT_TOKEN SLACK_APP_TOKEN SLACK_SIGNING_SECRET DISCORD_TOKEN OPENAI_API_KEY OPENAI_MODEL
DATABASE_URL POLYGON_API_KEY ALPHA_VANTAGE_API_KEY OPENWEATHER_API_KEY OPEN_METEO_API_KEY SEC_USER_AGENT"""
ADDRESSES = """SLACK_API_URL DISCORD_API_URL DISCORD_GATEWAY_URL OPENAI_BASE_URL YAHOO_URL POLYGON_URL
ALPHA_VANTAGE_URL SEC_WWW_URL SEC_DATA_URL OPEN_METEO_URL OPEN_METEO_GEOCODING_URL OPEN_METEO_ARCHIVE_URL
OPENWEATHER_URL NWS_URL"""
LIMITS = "BELLWETHER_USER_RATE_LIMIT BELLWETHER_USER_DAILY_TOKENS BELLWETHER_WORKSPACE_DAILY_TOKENS"


@pytest.fixture
def load(tmp_path, monkeypatch):
    def load(content, **environment):
        monkeypatch.setattr(os, "environ", environment)
        (tmp_path / ".env").write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_settings(tmp_path / ".env")

    return load


@pytest.mark.parametrize(
    ("name", "typed", "value"),
    [
        *((name, "text", "text") for name in TEXTS.split()),
        *((name, "http://127.0.0.1:1/api/", "http://127.0.0.1:1/api") for name in ADDRESSES.split()),
        *((name, "0", 0) for name in LIMITS.split()),
        ("PORT", "8080", 8080),
        ("BELLWETHER_PRICE_PROVIDERS", "Polygon, Alpha Vantage,yahoo", ("polygon", "alphavantage", "yahoo")),
        ("BELLWETHER_POLL_SECONDS", "0.5", 0.5),
        ("BELLWETHER_USER_DAILY_TOKENS", "500,000", 500_000),
        ("BELLWETHER_USER_DAILY_TOKENS", "500.000", 500_000),
    ],
)
def test_the_names_that_users_depend_on_are_read(name, typed, value):
    assert getattr(Settings.read({name: typed}), name.removeprefix("BELLWETHER_").lower()) == value


def test_every_other_setting_has_the_prefix():
    bare = {name for name in FIELDS if not name.startswith("BELLWETHER_")}

    assert bare == {*TEXTS.split(), *ADDRESSES.split(), "PORT", "SLACK_CLIENT_ID", "SLACK_CLIENT_SECRET"}


@pytest.mark.parametrize(
    "content",
    [
        "\ufeffSEC_USER_AGENT=Acme a@b.co\r\n",
        "\ufeffsec_user_agent: Acme a@b.co",
        "# ours\rSEC_USER_AGENT=Acme a@b.co\r",
        "  export SEC_USER_AGENT = 'Acme a@b.co'  ",
        'SEC_USER_AGENT="Acme a@b.co" # who we are',
        "SEC_USER_AGENT=Acme a@b.co\t# who we are",
        "SEC_USER_AGENT=“Acme a@b.co” # curled",
        "SEC_USER_AGENT\u00a0=\u00a0Acme a@b.co\u00a0",
        "Sec_User_Agent:Acme a@b.co",
        "SEC_USER_AGENT=old\nSEC_USER_AGENT=Acme a@b.co\nSEC_USER_AGENT=\n",
    ],
)
def test_a_line_is_read_as_it_was_meant(load, content):
    assert load(content) == Settings.read({"SEC_USER_AGENT": "Acme a@b.co"})


@pytest.mark.parametrize(
    ("typed", "path"),
    [
        (r'"C:\tools\new.py"', r"C:\tools\new.py"),
        (r'"C:\\tools\\new.py"', r"C:\tools\new.py"),
        (r'"C:\bot\tools\" # ours', "C:\\bot\\tools\\"),
        (r"'\\server\tools'", r"\\server\tools"),
        (r"C:\tools\new.py", r"C:\tools\new.py"),
    ],
)
def test_a_windows_path_keeps_its_backslashes(load, typed, path):
    assert load(f'BELLWETHER_TOOLS={typed}\nOPENAI_MODEL="m"').tools == (path,)


def test_the_environment_wins_and_may_hold_quotes(load):
    assert load("OPENAI_MODEL=file", OPENAI_MODEL='"outer"').openai_model == "outer"


def test_other_variables_reach_the_operators_tools(load):
    load('BROKER_KEY="one\nline: two"\n')

    assert os.environ["BROKER_KEY"] == "one\nline: two"


@pytest.mark.parametrize(
    "line",
    [
        f"OPENAI_API_KEY {SECRET}",
        SECRET,
        f'OPENAI_API_KEY="{SECRET}',
        f'MINE="{SECRET}\nBELLWETHER_ALLOWED_USERS=U01"',
        'BELLWETHER_ALLOWED_USERS="U01", "U02"',
    ],
)
def test_a_line_that_cannot_be_read_is_named_and_not_shown(load, line):
    with pytest.raises(SetupError, match="line 3") as error:
        load(f"PORT=80\r\n\r\n{line}\r\n")

    assert SECRET not in str(error.value)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_another_encoding_is_named(load, encoding):
    with pytest.raises(SetupError, match="encoding UTF-8"):
        load(("PORT=80" + " # é" * (encoding == "cp1252")).encode(encoding))


@pytest.mark.parametrize(
    "name",
    [
        "BELLWETHER_ALLOWED_CHANNEL",
        "BELLWETHER_ALOWED_CHANNELS",
        "BELLWEATHER_ALLOWED_CHANNELS",
        "bellwether_allow_channels",
        "ALLOWED_CHANNELS",
        "BELLWETHER_ALLOWED_GUILDS",
        "BELLWETHER_CHANNEL_WHITELIST",
        "BELLWETHER_BLOCKED_USERS",
    ],
)
def test_a_misspelt_access_list_stops_the_bot(load, name):
    with pytest.raises(SetupError, match=f"{name} is not a setting"):
        load(f"{name}=C01")


def test_another_misspelt_name_gets_a_hint(load, caplog):
    load("ALPHAVANTAGE_API_KEY=k\nBELLWETHER_LOGLEVEL=debug\nALLOWED_ORIGINS=x\nBROKER_URL=x")

    assert sorted(message.split()[-1] for message in caplog.messages) == [
        "ALPHA_VANTAGE_API_KEY?",
        "BELLWETHER_LOG_LEVEL?",
    ]


@pytest.mark.parametrize(
    "typed",
    [
        "C01AB, 123 dm",
        '["C01AB", "123", "DM"]',
        "<#C01AB|general>,<#123>;dm",
        "c01ab,123,dm # a, #b",
        "“C01AB”,123,dm",
    ],
)
def test_ids_are_read_as_they_are_pasted(load, typed):
    assert load(f"BELLWETHER_ALLOWED_CHANNELS={typed}").allowed_channels == {"C01AB", "123", "DM"}


@pytest.mark.parametrize("typed", ["#general", " #general", '"#general"', "C01, #general", "general", "@ada"])
def test_a_name_in_place_of_an_id_is_refused(load, typed):
    with pytest.raises(SetupError, match=r"BELLWETHER_DENIED_CHANNELS: entry \d is not an id"):
        load(f"BELLWETHER_DENIED_CHANNELS={typed}")


def test_a_second_deny_list_does_not_replace_the_first(load):
    with pytest.raises(SetupError, match="twice"):
        load("BELLWETHER_DENIED_USERS=U01\nBELLWETHER_DENIED_USERS=U02")


def test_every_bad_value_is_named_and_none_is_shown():
    names = [
        "PORT",
        "YAHOO_URL",
        "DISCORD_TOKEN",
        "BELLWETHER_ADMINS",
        "BELLWETHER_LOG_LEVEL",
        "DATABASE_URL",
    ]
    with pytest.raises(SetupError) as error:
        Settings.read(dict.fromkeys(names, f"postgres://me:é@{SECRET}@host/db"))

    assert all(f"{name}: " in str(error.value) for name in names)
    assert SECRET not in str(error.value)


def test_passwords_in_addresses_count_as_secrets():
    settings = Settings.read(
        {"DATABASE_URL": "postgres://me:one@host/db?password=two", "YAHOO_URL": "http://me:three@proxy:80"}
    )

    assert set(settings.secrets) == {"one", "two", "three"}

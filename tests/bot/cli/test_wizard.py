import asyncio
import io
import os

import pytest

from bot.cli import wizard
from bot.logs import Redactor
from tests.world.discord import BOT, TOKEN
from tests.world.model import KEY, calls, says
from tests.world.slack import APP_TOKEN, BOT_TOKEN

CONTACT = "Acme admin@example.com"
PRICE_CALL = calls(("get_price", {"symbol": "AAPL"}))


class Keyboard(io.StringIO):
    def readline(self):
        if (line := super().readline()) == "^C\n":
            raise KeyboardInterrupt
        return line


@pytest.fixture
def init(world, tmp_path, monkeypatch, capsys):
    """Types these lines, and returns the screen."""
    addresses = {
        name: url for name, url in world.env(OPENAI_BASE_URL="").items() if name.endswith("_URL") and url
    }
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(wizard, "OPENAI_URL", f"{world.model.url}/openai")
    monkeypatch.setattr("bot.llm.model.OPENAI_URL", f"{world.model.url}/v1")
    monkeypatch.setattr(wizard, "open_log", lambda settings, quiet: Redactor(settings.secrets))

    def run():
        try:
            wizard.init()
        except SystemExit as stop:
            print(f"exit {stop.code}")

    async def init(*lines, **environment):
        monkeypatch.setattr(os, "environ", addresses | environment)
        monkeypatch.setattr("sys.stdin", Keyboard("".join(f"{line}\n" for line in lines)))
        await asyncio.to_thread(run)
        return capsys.readouterr().out

    return init


async def test_a_newcomer_gets_links_and_a_private_file_and_is_not_asked_twice(init, world, tmp_path):
    world.model.will(PRICE_CALL, PRICE_CALL)
    server = f"{world.model.url}/v1"

    screen = await init("y", BOT_TOKEN, APP_TOKEN, "Yes", TOKEN, "y", server, KEY, "small", CONTACT)

    assert (tmp_path / ".env").read_text().splitlines() == [
        f"SLACK_BOT_TOKEN={BOT_TOKEN}",
        f"SLACK_APP_TOKEN={APP_TOKEN}",
        f"DISCORD_TOKEN={TOKEN}",
        f"OPENAI_BASE_URL={server}",
        f"OPENAI_API_KEY={KEY}",
        "OPENAI_MODEL=small",
        f'SEC_USER_AGENT="{CONTACT}"',
    ]
    assert (tmp_path / ".env").stat().st_mode & 0o777 == 0o600
    assert "manifest_json=" in screen
    assert f"client_id={BOT}" in screen
    assert not any(secret in screen for secret in (BOT_TOKEN, APP_TOKEN, TOKEN, KEY))
    again = await init()
    assert CONTACT in again
    assert not any(prompt in again for prompt in ("[y/N]", "token (", "token:", "address:"))


@pytest.mark.parametrize("pasted", [f'  "{TOKEN}" ', f"“{TOKEN}”\r", f"DISCORD_TOKEN={TOKEN}"])
async def test_a_wrong_token_is_asked_for_again_and_a_messy_one_is_taken(init, tmp_path, pasted):
    screen = await init("", "y", "wrong", "wröng", pasted)

    assert "Reset Token" in screen
    assert "paste it again" in screen
    assert (tmp_path / ".env").read_text() == f"DISCORD_TOKEN={TOKEN}\n"


async def test_enter_skips_everything(init, tmp_path):
    assert "bellwether chat" in await init("", "", "", "")
    assert not (tmp_path / ".env").exists()


async def test_ctrl_c_keeps_what_was_checked_and_the_next_run_goes_on(init, tmp_path):
    assert "exit 130" in await init("y", BOT_TOKEN, "^C")
    await init(APP_TOKEN)

    assert (tmp_path / ".env").read_text() == f"SLACK_BOT_TOKEN={BOT_TOKEN}\nSLACK_APP_TOKEN={APP_TOKEN}\n"


async def test_a_revoked_token_is_replaced_in_its_place(init, tmp_path):
    (tmp_path / ".env").write_bytes(b"\xef\xbb\xbf# ours\r\nDISCORD_TOKEN=revoked\r\nMINE=1\r\n")

    await init("n", TOKEN)

    assert (tmp_path / ".env").read_bytes().decode() == f"\ufeff# ours\r\nDISCORD_TOKEN={TOKEN}\r\nMINE=1\r\n"


async def test_a_variable_that_would_hide_the_new_value_is_pointed_out(init):
    assert "DISCORD_TOKEN is also set in your environment" in await init("n", TOKEN, DISCORD_TOKEN="revoked")


async def test_a_model_is_saved_only_once_it_calls_a_tool(init, world, tmp_path):
    world.model.will(says("About $100."), PRICE_CALL)

    screen = await init("n", "n", "y", "", KEY, "chatty", "y", "", KEY, "able")

    assert "chatty answered without making a tool call" in screen
    assert (tmp_path / ".env").read_text() == f"OPENAI_API_KEY={KEY}\nOPENAI_MODEL=able\n"


async def test_a_contact_needs_an_e_mail_address(init, tmp_path):
    assert "wants an e-mail address" in await init("", "", "", "Acme", CONTACT)
    assert CONTACT in (tmp_path / ".env").read_text()

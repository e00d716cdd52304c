"""`bellwether init`. Each answer is checked and then saved at once, so stopping early loses nothing."""

import asyncio
import getpass
import os
import re
import sys
from pathlib import Path

from adapters.slack.manifest import create_app_link
from bot.app import open_session
from bot.cli import env_file, probes
from bot.cli.launch import open_log
from bot.cli.manifest import discord_invite, slack_manifest
from bot.errors import SetupError
from bot.llm.model import OPENAI_URL
from bot.platforms import uses_slack
from bot.settings import Settings, load_settings, unquote

ENV_FILE = Path(".env")
SLACK_STEPS = """\
1. Open this link, choose a workspace and create the app:

{link}

2. Under Install App, install it, and copy the Bot User OAuth Token."""
APP_TOKEN_STEP = "3. Under Basic Information, generate an App-Level Token with the scope connections:write."
DISCORD_STEPS = """\
1. Create an application at https://discord.com/developers/applications
2. Under Bot, choose Reset Token, and copy the token. Leave the privileged intents off."""


def init() -> None:
    wizard = Wizard()
    print(f"This writes {ENV_FILE.absolute()}. Enter skips a question, and Ctrl-C keeps what is done.")
    try:
        for step in (wizard.slack, wizard.discord, wizard.model, wizard.sec):
            print()
            step()
    except EOFError:
        print()
    except KeyboardInterrupt:
        print("\nStopped. Run `bellwether init` again to go on from here.")
        sys.exit(130)
    has_platform = uses_slack(wizard.settings) or wizard.settings.discord_token
    start = "`bellwether run` starts the bot" if has_platform else "`bellwether chat` talks to the bot here"
    print(f"\nNext: `bellwether doctor` checks everything, and {start}.")


class Wizard:
    def __init__(self) -> None:
        self._inherited = dict(os.environ)
        self.settings = load_settings(ENV_FILE)
        self._values = dict(os.environ)
        self._redact = open_log(self.settings, quiet=True)

    def slack(self) -> None:
        if not (uses_slack(self.settings) or _confirm("Set up Slack?")):
            return
        if not self.settings.slack_client_id and not self._works("Slack", probes.slack_bot):
            print(SLACK_STEPS.format(link=create_app_link(slack_manifest(self.settings))))
            self._ask_until_right("SLACK_BOT_TOKEN", "Bot token (xoxb-...)", probes.slack_bot)
        is_set = self.settings.slack_app_token or self.settings.slack_signing_secret
        if uses_slack(self.settings) and not (is_set and self._works("Slack events", probes.slack_events)):
            print(APP_TOKEN_STEP)
            if self._ask_until_right("SLACK_APP_TOKEN", "App token (xapp-...)", probes.slack_events):
                print("4. In a channel, type /invite @Bellwether, or send the bot a direct message.")

    def discord(self) -> None:
        if self._works("Discord", probes.discord):
            print(f"To add it to a server: {discord_invite(self.settings)}")
        elif self.settings.discord_token or _confirm("Set up Discord?"):
            print(DISCORD_STEPS)
            if self._ask_until_right("DISCORD_TOKEN", "Discord token", probes.discord):
                print(f"3. Open this link and choose a server:\n\n{discord_invite(self.settings)}")

    def model(self) -> None:
        if self.settings.local_model:  # trying it could start a download of gigabytes
            print(f"Model: {self.settings.local_model} is set. `bellwether doctor` tries it.")
            return
        if self._works("Model", probes.model):
            return
        print("Commands such as /stock need no model. Questions in plain words do.")
        address, name = self.settings.openai_base_url or OPENAI_URL, self.settings.openai_model
        question = "Set up a model, on OpenAI or a compatible server such as Ollama?"
        while _confirm(question):
            address = _ask(f"Server address [{self._redact(address)}]").rstrip("/") or address
            is_openai = address == OPENAI_URL
            key = _ask("API key" if is_openai else "API key, if it needs one", "OPENAI_API_KEY", hidden=True)
            if is_openai and not key:
                return
            name = _ask(f"Model name [{name}]") or name
            url = "" if is_openai else address
            print("  Asking the model to call a tool...", flush=True)
            if self._accept(probes.model, OPENAI_BASE_URL=url, OPENAI_API_KEY=key, OPENAI_MODEL=name):
                return
            question = "Try again?"

    def sec(self) -> None:
        if "@" in (self.settings.sec_user_agent or ""):
            print(f"SEC contact: {self.settings.sec_user_agent}")
            return
        print(
            "The SEC serves filings only to those who give a contact, such as: Example Org admin@example.com"
        )
        self._ask_until_right("SEC_USER_AGENT", "Your name and e-mail address", _contact, hidden=False)

    def _works(self, label: str, probe: probes.Probe) -> bool:
        outcome = self._try(probe, self.settings)
        if outcome.state != "off":
            print(f"{label}: {self._redact(outcome.words)}")
        return outcome.state == "ok"

    def _ask_until_right(self, name: str, question: str, probe: probes.Probe, hidden: bool = True) -> bool:
        while answer := _ask(question, name, hidden):
            if self._accept(probe, **{name: answer}):
                return True
        return False

    def _accept(self, probe: probes.Probe, **answers: str) -> bool:
        try:
            settings = Settings.read(self._values | answers)
        except SetupError as error:
            print(f"  {str(error).splitlines()[0]}")
            return False
        self._redact.add(settings.secrets)
        outcome = self._try(probe, settings)
        print(f"  {self._redact(outcome.words)}")
        if outcome.state != "ok":
            return False
        env_file.save(ENV_FILE, answers)
        self.settings, self._values = settings, self._values | answers
        print(f"  Saved in {ENV_FILE}.")
        for name, value in answers.items():
            if unquote(self._inherited.get(name, value)) != value:
                print(
                    f"  {name} is also set in your environment, which wins over {ENV_FILE}. Unset it there."
                )
        return True

    def _try(self, probe: probes.Probe, settings: Settings) -> probes.Outcome:
        async def attempt() -> probes.Outcome:
            async with open_session() as session:
                return await probes.outcome_of(probe(settings, session))

        return asyncio.run(attempt())


async def _contact(settings: Settings, session: object) -> str:
    if not re.search(r"\S@\S+\.\S", settings.sec_user_agent or ""):
        raise SetupError("The SEC wants an e-mail address in it.")
    return "The SEC will see this with each request."


def _ask(question: str, name: str = "", hidden: bool = False) -> str:
    if sys.stdin.isatty():
        typed = getpass.getpass(f"{question}, hidden as you paste: ") if hidden else input(f"{question}: ")
    else:
        typed = input(f"{question}: ")
        print()
    # A whole line of another .env may be pasted.
    return unquote(re.sub(rf"^(export )?{name} ?=", "", typed.strip("\ufeff \t\r")))


def _confirm(question: str) -> bool:
    while (answer := _ask(f"{question} [y/N]").lower().rstrip(".!")) not in ("y", "yes", "n", "no", ""):
        print("  Answer y or n.")
    return answer.startswith("y")

"""The command line. Each command imports what it needs, so that `--help` answers at once."""

import sys
from typing import Annotated

import cyclopts

from bot.errors import SetupError


def _version() -> str:
    from importlib.metadata import version

    return version("bellwether-bot")


cli = cyclopts.App(
    name="bellwether",
    version=_version,
    help="A Slack and Discord bot that answers with live stock, SEC and weather data.",
    help_format="plaintext",
    default_parameter=cyclopts.Parameter(negative=()),
)

Tools = Annotated[
    tuple[str, ...],
    cyclopts.Parameter(help="A Python file, folder or module of your own tools. May be repeated."),
]


@cli.command
def chat(*, tools: Tools = ()) -> None:
    """Hold a conversation in the terminal."""
    from bot import terminal
    from bot.cli.launch import launch

    launch(terminal.chat, tools, quiet=True)


@cli.command
def ask(
    *text: Annotated[str, cyclopts.Parameter(help="A question or a /command.", allow_leading_hyphen=True)],
    json: Annotated[bool, cyclopts.Parameter(help="Print the text and each tool's result as JSON.")] = False,
    tools: Tools = (),
) -> None:
    """Answer one question or /command. The exit status is 1 on failure."""
    from json import dumps

    from bot import terminal
    from bot.cli.launch import launch

    try:
        if not (question := " ".join(text)).strip():
            raise SetupError("Give a question or a command, such as: bellwether ask /stock AAPL")
        answered = launch(
            lambda settings, redact: terminal.ask(settings, redact, question, json), tools, quiet=True
        )
    except SetupError as error:
        if json:
            print(dumps({"text": str(error), "results": []}))
        raise
    sys.exit(0 if answered else 1)


@cli.command
def run(*, tools: Tools = ()) -> None:
    """Serve every platform whose tokens are set, and the schedules, in one process."""
    from bot import serve
    from bot.cli.launch import launch_service

    launch_service(serve.run, tools)


@cli.command
def gateway() -> None:
    """Receive messages and store them for the workers (Postgres)."""
    from bot import cluster
    from bot.cli.launch import launch_service

    launch_service(cluster.gateway)


@cli.command
def worker(*, tools: Tools = ()) -> None:
    """Answer stored messages and run the schedules (Postgres). Start as many as you need."""
    from bot import cluster
    from bot.cli.launch import launch_service

    launch_service(cluster.worker, tools)


@cli.command
def migrate() -> None:
    """Bring the database up to date. The other commands do this too, as they start."""
    from bot import cluster
    from bot.cli.launch import launch

    launch(cluster.migrate)


@cli.command
def init() -> None:
    """Ask for each token, check it, and write .env."""
    from bot.cli import wizard

    wizard.init()


@cli.command
def doctor(*, tools: Tools = ()) -> None:
    """Try each configured service, and say how to fix what fails. The exit status is 1 on failure."""
    from bot.cli import checkup
    from bot.cli.launch import launch

    sys.exit(0 if launch(checkup.doctor, tools, quiet=True) else 1)


@cli.command(name="tools")
def list_tools(*, tools: Tools = ()) -> None:
    """List every tool, with its arguments and what its schema costs in tokens."""
    from bot.cli import listing
    from bot.cli.launch import launch

    launch(listing.show_tools, tools, quiet=True)


@cli.command
def manifest() -> None:
    """Print Slack's app manifest, and the links that create the Slack app and invite the Discord bot."""
    from bot.cli.manifest import show_manifest
    from bot.settings import load_settings

    show_manifest(load_settings())


def main() -> None:
    try:
        cli()
    except SetupError as error:
        sys.exit(str(error))

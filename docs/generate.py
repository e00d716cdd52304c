"""Writes the command, tool and settings references from the code: `python docs/generate.py`."""

import asyncio
import inspect
from collections.abc import Iterable, Sequence
from pathlib import Path

from bot.cli import cli
from bot.cli.listing import kinds, tools_of
from bot.commands.table import SPECS
from bot.logs import Redactor
from bot.settings import FIELDS, Settings
from bot.toolbox.tool import Tool

DOCS = Path(__file__).parent
NOTICE = "<!-- Written by docs/generate.py. Change the code, then run it again. -->"
# Each section runs from this setting to the next section.
SECTIONS = {
    "slack_bot_token": "Slack and Discord",
    "openai_api_key": "Model",
    "database_url": "Storage",
    "price_providers": "Data providers",
    "tools": "Your own tools",
    "admins": "Access",
    "user_rate_limit": "Limits",
    "port": "Serving",
    "slack_api_url": "Addresses",
}
ENV_RULES = """\
Settings come from the environment, or from `.env` in the current folder. The environment wins, and an empty
value means the default. `bellwether init` writes the usual ones, and `bellwether doctor` tries them.

- `.env` is UTF-8, with one `NAME=value` a line. Quotes, `export` and `# comments` are allowed.
  `${NAME}` is not expanded.
- Lists are separated by commas. Access lists take ids, not names such as `#general`.
- A line that cannot be read stops the bot, as does a misspelt or repeated allow or deny list.
- Your own tools and the MCP file can read the other variables in `.env`."""


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in cells) + " |"

    return "\n".join([line(header), "|" + "---|" * len(header), *map(line, rows)])


def commands_page() -> list[str]:
    chat = (
        (
            f"`/{spec.name}`",
            spec.description,
            "<br>".join(f"`{o.name if o.required else f'[{o.name}]'}` {o.description}" for o in spec.options),
            f"`{spec.example}`",
        )
        for spec in SPECS
    )
    shell, arguments = [], {}
    for name in (name for name in cli if not name.startswith("-")):
        usage = ["bellwether", name]
        for argument in cli[name].assemble_argument_collection():
            bare = argument.name.lstrip("-").upper()
            usage.append(f"[{argument.name}]" if argument.name.startswith("-") else bare)
            arguments[f"`{usage[-1].strip('[]')}`"] = argument.parameter.help
        shell.append((f"`{' '.join(usage)}`", inspect.getdoc(cli[name].default_command)))
    return [
        "# Commands",
        "## In chat",
        "Each works as a slash command, as text after a mention or in a DM (`@Bellwether /stock AAPL`),\n"
        "and in the terminal. Arguments in brackets are optional.",
        table(("Command", "What it does", "Arguments", "Example"), chat),
        "## On the command line",
        table(("Command", "What it does"), shell),
        table(("Argument", "Meaning"), arguments.items()),
        '`ask --json` prints `{"text": ..., "results": [{"tool": ..., "data": {...}}]}`. Figures are\n'
        "JSON numbers in whole units, not rounded for display. `--help` and `--version` work too.",
    ]


def tool_section(tool: Tool) -> list[str]:
    facts = ["It changes what the bot stores."] * tool.writes + [
        "It asks for approval."
    ] * tool.needs_approval
    rows = [
        (f"`{name}`", ", ".join(kinds(schema)), schema.get("description", ""))
        for name, schema in tool.parameters.get("properties", {}).items()
    ]
    section = [f"### `{tool.name}`", " ".join([tool.description, *facts])]
    return [*section, table(("Argument", "Takes", "Meaning"), rows)] if rows else section


async def tools_page() -> list[str]:
    tools = await tools_of(Settings(files_folder=DOCS), Redactor())
    return [
        "# Tools",
        "What the model can call, in the words that it is given. Commands call the same tools.\n"
        "`bellwether tools` lists them together with [your own](own-tools.md).",
        "## Built in",
        *(part for tool in tools if not tool.restricted for part in tool_section(tool)),
        "## Files",
        "These need `BELLWETHER_FILES_FOLDER`, and by default are for admins only.",
        *(part for tool in tools if tool.restricted for part in tool_section(tool)),
    ]


def settings_page() -> list[str]:
    sections: dict[str, list[tuple[str, str, str]]] = {}
    for variable, name in FIELDS.items():
        if name in SECTIONS:
            rows = sections[SECTIONS[name]] = []
        field = Settings.model_fields[name]
        default = f"`{field.default}`" if field.default or field.default == 0 else ""
        rows.append((f"`{variable}`", default, field.description or ""))
    page = ["# Settings", ENV_RULES]
    for title, rows in sections.items():
        page += [f"## {title}", table(("Variable", "Default", "Meaning"), rows)]
    return page


async def pages() -> dict[str, str]:
    parts = {"commands.md": commands_page(), "tools.md": await tools_page(), "settings.md": settings_page()}
    return {name: "\n\n".join([NOTICE, *page]) + "\n" for name, page in parts.items()}


if __name__ == "__main__":
    for name, text in asyncio.run(pages()).items():
        (DOCS / name).write_text(text, encoding="utf-8", newline="\n")

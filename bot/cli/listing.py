"""`bellwether tools` and `bellwether manifest`."""

import json
import sys

from adapters.discord.invite import application_id, invite_link
from adapters.slack.manifest import create_app_link, manifest
from bot.app import open_app
from bot.commands.table import SPECS
from bot.llm.prices import estimate_tokens
from bot.logs import Redactor
from bot.settings import Settings
from bot.store.keys import to_json
from bot.toolbox.box import schema_of
from bot.toolbox.tool import Tool


def describe(tool: Tool) -> str:
    lines = [f"{tool.name}({', '.join(tool.parameters.get('properties', ()))})", f"    {tool.description}"]
    for name, schema in tool.parameters.get("properties", {}).items():
        kind = schema.get("enum") or schema.get("type", "any")
        kinds = (
            " | ".join("null" if one is None else str(one) for one in kind)
            if isinstance(kind, list)
            else kind
        )
        lines.append(f"    {name} ({kinds}): {schema.get('description', '')}".rstrip(": "))
    facts = [tool.origin, f"about {schema_tokens(tool)} tokens"]
    facts += ["admins only by default"] * tool.restricted + ["asks for approval"] * tool.needs_approval
    return "\n".join([*lines, f"    [{', '.join(facts)}]"])


def schema_tokens(tool: Tool) -> int:
    return estimate_tokens(len(to_json(schema_of(tool))))


async def show_tools(settings: Settings, redact: Redactor) -> None:
    without_model = settings.model_copy(
        update=dict.fromkeys(("openai_api_key", "openai_base_url", "local_model"))
    )
    async with open_app(without_model, redact) as app:
        tools = app.toolbox.tools.values()
        print(*map(describe, tools), sep="\n\n")
        print(f"\n{len(tools)} tools add about {sum(map(schema_tokens, tools)):,} tokens to each request.")


def show_manifest(settings: Settings) -> None:
    """The links go to standard error, so that the manifest can be piped to a file."""
    slack = manifest(SPECS, settings.slack_command_prefix, settings.public_url)
    print(json.dumps(slack, indent=2))
    print(f"\nCreate the Slack app from this manifest:\n{create_app_link(slack)}", file=sys.stderr)
    application = application_id(settings.discord_token or "")
    hint = "" if application else " (set DISCORD_TOKEN to have the id filled in)"
    print(f"\nInvite the Discord bot{hint}:\n{invite_link(application or 'APPLICATION_ID')}", file=sys.stderr)

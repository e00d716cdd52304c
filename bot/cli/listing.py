"""`bellwether tools`."""

from typing import Any

from bot.app import open_app
from bot.llm.prices import estimate_tokens
from bot.logs import Redactor
from bot.settings import Settings
from bot.store.keys import to_json
from bot.toolbox.box import schema_of
from bot.toolbox.tool import Tool


def kinds(schema: dict[str, Any]) -> list[str]:
    """The values or types that an argument takes."""
    if "anyOf" in schema:
        return [kind for option in schema["anyOf"] for kind in kinds(option)]
    kind = schema.get("enum") or schema.get("type", "any")
    return ["null" if one is None else str(one) for one in kind] if isinstance(kind, list) else [kind]


def describe(tool: Tool) -> str:
    lines = [f"{tool.name}({', '.join(tool.parameters.get('properties', ()))})", f"    {tool.description}"]
    for name, schema in tool.parameters.get("properties", {}).items():
        lines.append(
            f"    {name} ({' | '.join(kinds(schema))}): {schema.get('description', '')}".rstrip(": ")
        )
    facts = [tool.origin, f"about {schema_tokens(tool)} tokens"]
    facts += ["admins only by default"] * tool.restricted + ["asks for approval"] * tool.needs_approval
    return "\n".join([*lines, f"    [{', '.join(facts)}]"])


def schema_tokens(tool: Tool) -> int:
    return estimate_tokens(len(to_json(schema_of(tool))))


async def tools_of(settings: Settings, redact: Redactor) -> list[Tool]:
    """What the bot would offer. Neither the model nor the operator's database is opened."""
    apart = {
        "openai_api_key": None,
        "openai_base_url": None,
        "local_model": None,
        "database_url": "sqlite://",
    }
    async with open_app(settings.model_copy(update=apart), redact) as app:
        return list(app.toolbox.tools.values())


async def show_tools(settings: Settings, redact: Redactor) -> None:
    tools = await tools_of(settings, redact)
    print(*map(describe, tools), sep="\n\n")
    print(f"\n{len(tools)} tools add about {sum(map(schema_tokens, tools)):,} tokens to each request.")

"""A typed function with a docstring, as a tool."""

import fnmatch
import functools
import inspect
import json
import re
from collections.abc import Callable, Collection, Mapping
from typing import Any

import docstring_parser
from pydantic_core import to_jsonable_python

from bot.errors import SetupError
from bot.toolbox.signature import Signature
from bot.toolbox.threads import Pool, run_on_own_loop
from bot.toolbox.tool import Arguments, Injected, Tool


def tool_from(
    function: Callable[..., Any], injected: Collection[type] = (), *, loop_name: str = "", **tool_fields: Any
) -> Tool:
    """Parameters of an `injected` type are hidden from the model.

    An `origin` marks the operator's code, which is awaited on a loop of its own, or the one of `loop_name`.
    """
    name: str = tool_fields.get("name") or function.__name__
    origin: str = tool_fields.get("origin", Tool.origin)
    docstring = docstring_parser.parse(inspect.getdoc(function) or "")
    descriptions = {p.arg_name: _one_line(p.description) for p in docstring.params}
    try:
        _check_usable(function, name)
        signature = Signature(function, injected, descriptions)
    except SetupError as problem:
        raise SetupError(f"{origin}: {name}(): {problem}") from None
    is_async = inspect.iscoroutinefunction(function)
    pool = Pool(name)
    loop_name = loop_name or origin

    async def run(arguments: Arguments, given: Injected) -> object:
        if is_async and origin == Tool.origin:
            positional, named = signature.bind(signature.check(arguments), given)
            return await function(*positional, **named)
        positional, named = signature.bind(await check(arguments), given)
        call = functools.partial(function, *positional, **named)
        if is_async:
            return await run_on_own_loop(loop_name, call)
        result = await pool.run(call)
        # A plain decorator hides that the function under it is async.
        return await run_on_own_loop(loop_name, lambda: result) if inspect.isawaitable(result) else result

    async def check(arguments: Arguments) -> Any:
        # Validators and __post_init__ are the operator's code too.
        return await pool.run(lambda: signature.check(arguments))

    async def preview(arguments: Arguments, given: Injected) -> str:
        return show_call(name, await check(arguments))

    summary = _one_line(f"{docstring.short_description or ''} {docstring.long_description or ''}")
    fields: dict[str, Any] = {
        "name": name,
        "description": summary or name.replace("_", " "),
        "parameters": signature.parameters.schema,
        "strict": signature.parameters.strict,
        "run": run,
        "preview": preview,
    }
    return Tool(**fields | tool_fields)


def show_call(name: str, values: Mapping[str, Any]) -> str:
    """One line, with invisible characters spelt out, so that what is approved is what runs."""
    plain = to_jsonable_python(dict(values), fallback=repr)
    shown = ", ".join(
        f"{json.dumps(key)[1:-1]}={json.dumps(value, ensure_ascii=False)}" for key, value in plain.items()
    )
    return f"{name}({visible(shown)})"


def visible(text: str) -> str:
    return "".join(c if c.isprintable() or c in "\n\t" else json.dumps(c)[1:-1] for c in text)


def is_read_only(name: str, patterns: Collection[str]) -> bool:
    return any(fnmatch.fnmatchcase(name, pattern.strip()) for pattern in patterns)


def _check_usable(function: Callable[..., Any], name: str) -> None:
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name):
        raise SetupError("rename it with up to 64 ASCII letters, digits and underscores.")
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise SetupError("a tool cannot yield: return a list.")


def _one_line(text: str | None) -> str:
    return " ".join((text or "").split())

"""BELLWETHER_LOCAL_MODEL as an OpenAI-compatible server that lives as long as the bot.

It is a child process, because llama.cpp holds the GIL while it loads and a download cannot be cancelled.
"""

import asyncio
import json
import secrets
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib.util import find_spec
from subprocess import PIPE

from bot.errors import SetupError
from bot.settings import Settings

CONTEXT_TOKENS = 8192
# A CPU can take minutes over its first prompt. The tools, results and answer need two thirds of the context.
DEFAULTS = {"model_timeout": 300.0, "history_chars": 6_000}
NO_EXTRA = (
    "BELLWETHER_LOCAL_MODEL needs the `local` extra. "
    "In Bellwether's folder, run `uv sync --extra local` or `pip install '.[local]'`."
)
STOPPED = (
    "BELLWETHER_LOCAL_MODEL: llama.cpp stopped while starting. Free some memory, or try a smaller model."
)


@asynccontextmanager
async def serve_local(settings: Settings) -> AsyncIterator[Settings]:
    """Yields the settings with which to reach the model. Raises SetupError."""
    if not (find_spec("xllamacpp") and find_spec("huggingface_hub")):
        raise SetupError(NO_EXTRA)
    key = secrets.token_urlsafe(32)
    # -P ignores a `bot` in the current folder. In a session of its own, Ctrl-C on a turn does not reach it.
    server = await asyncio.create_subprocess_exec(
        sys.executable, "-P", "-m", "bot.llm.local_server", stdin=PIPE, stdout=PIPE, start_new_session=True
    )
    assert server.stdin and server.stdout
    try:
        order = {"name": settings.local_model, "key": key, "context": CONTEXT_TOKENS}
        server.stdin.write(json.dumps(order).encode() + b"\n")
        started = json.loads(await server.stdout.readline() or "{}")
        if "url" not in started:
            raise SetupError(started.get("error", STOPPED))
        unset = {name: value for name, value in DEFAULTS.items() if name not in settings.model_fields_set}
        reach = {"openai_base_url": started["url"], "openai_api_key": key, "openai_model": started["model"]}
        yield settings.model_copy(update=unset | reach | {"model_api": "chat"})
    finally:
        with suppress(ProcessLookupError):
            server.kill()
        await server.wait()

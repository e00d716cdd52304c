"""What every command does first: read the settings, start the log and the event loop."""

import asyncio
import gc
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Coroutine, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from adapters.ports import PlatformSetupError
from bot.errors import SetupError
from bot.logs import Redactor, secrets_in, start_logging
from bot.settings import Settings, load_settings
from bot.signals import on_signals
from bot.store.database import Database, DatabaseDown

T = TypeVar("T")
STARTED_SECONDS = 5


def launch(
    main: Callable[[Settings, Redactor], Coroutine[Any, Any, T]],
    tools: Sequence[str] = (),
    quiet: bool = False,
    lasting: bool = False,
) -> T:
    gc.set_threshold(20_000, 20, 20)
    settings = load_settings()
    settings = settings.model_copy(update={"tools": tuple(dict.fromkeys((*settings.tools, *tools)))})
    redact = open_log(settings, quiet)
    if lasting:
        # Alembic would otherwise hold 14 MB for as long as the bot runs.
        child = multiprocessing.Process(target=_try_to_migrate, args=(settings.database_url,))
        child.start()
        child.join()
    try:
        with asyncio.Runner(loop_factory=lambda: _new_loop(lasting)) as runner:
            # By then the SDKs are loaded. Walking them in each full collection stalls the loop for 0.1 s.
            runner.get_loop().call_later(STARTED_SECONDS, gc.freeze)
            return runner.run(main(settings, redact))
    except (SetupError, PlatformSetupError) as error:
        raise SetupError(redact(str(error))) from None
    except DatabaseDown as error:
        raise SetupError(f"The database is down ({redact(str(error))}). Check DATABASE_URL.") from None


def open_log(settings: Settings, quiet: bool) -> Redactor:
    """A `quiet` command talks to a person, who gets each failure as a reply and needs no log of it."""
    redact = Redactor([*settings.secrets, *secrets_in(os.environ)])
    start_logging(
        "error" if quiet and "log_level" not in settings.model_fields_set else settings.log_level, redact
    )
    return redact


def launch_service(
    main: Callable[[Settings, Redactor, asyncio.Event], Coroutine[Any, Any, None]], tools: Sequence[str] = ()
) -> None:
    """Run until SIGTERM or Ctrl-C sets the event."""

    async def until_signal(settings: Settings, redact: Redactor) -> None:
        stop = asyncio.Event()
        with on_signals(stop.set, signal.SIGTERM):
            await main(settings, redact, stop)

    launch(until_signal, tools, lasting=True)


def _try_to_migrate(url: str | None) -> None:
    with suppress(Exception, KeyboardInterrupt):  # the bot tries again as it starts, and says what is wrong
        asyncio.run(Database(url).migrate())


def _new_loop(lasting: bool) -> asyncio.AbstractEventLoop:
    # uvloop makes a terminal that it reads non-blocking, and then a long answer is cut off.
    if sys.platform == "win32" or not lasting:
        return asyncio.new_event_loop()
    import uvloop

    return uvloop.new_event_loop()

"""Reading what the person types."""

import asyncio
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.key_binding import KeyBindings
from prompt_toolkit.patch_stdout import patch_stdout

from adapters.messages import CommandSpec


class Prompt:
    def __init__(self, commands: Sequence[CommandSpec]) -> None:
        self._session: PromptSession[str] | None = None
        if sys.stdin.isatty() and sys.stdout.isatty():
            keys = KeyBindings()
            keys.add("c-c")(lambda event: event.current_buffer.reset())
            self._session = PromptSession(
                completer=CommandCompleter(commands),
                key_bindings=keys,
                reserve_space_for_menu=4,
            )

    async def read_line(self, prompt: str) -> str | None:
        """The next line, or None at the end of input. Whatever is printed meanwhile appears above it."""
        if not self._session:
            return await _piped_line()
        try:
            with patch_stdout(raw=True):
                # Its own signal handling would remove the program's handlers.
                return await self._session.prompt_async(
                    prompt, handle_sigint=False, set_exception_handler=False
                )
        except EOFError:
            return None


class CommandCompleter(Completer):
    def __init__(self, commands: Sequence[CommandSpec]) -> None:
        self._commands = commands

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        typed = document.text_before_cursor.lower()
        for command in self._commands:
            if typed and f"/{command.name}".startswith(typed):
                yield Completion(f"/{command.name} ", -len(typed), display_meta=command.description)


async def _piped_line() -> str | None:
    # A daemon thread on the unbuffered stream, so that a silent pipe cannot keep the program from ending.
    line: Future[bytes] = Future()
    line.set_running_or_notify_cancel()

    def read() -> None:
        try:
            with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as stream:
                line.set_result(stream.readline())
        except OSError:
            line.set_result(b"")

    threading.Thread(target=read, daemon=True).start()
    data = await asyncio.wrap_future(line)
    return data.decode(sys.stdin.encoding, "replace").rstrip("\r\n") if data else None

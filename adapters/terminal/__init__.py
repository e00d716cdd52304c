"""`Prompt` is in adapters.terminal.prompt, so that a single question does not load prompt_toolkit."""

from adapters.terminal.sender import TerminalSender

__all__ = ["TerminalSender"]

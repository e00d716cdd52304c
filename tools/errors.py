"""Failures, sorted by who can act. Each message is shown as it is: it names the cause and the next step."""


class ToolError(Exception):
    """A lookup gave no result."""


class BadArgument(ToolError):
    """The person or the model can correct the call and try again."""


class NotFound(BadArgument):
    """The provider has no such ticker, company or place. Another provider might."""


class ProviderDown(ToolError):
    """Nobody in the chat can fix this: try another provider or show the last known value."""


class NotConfigured(ProviderDown):
    """The operator must act; the message names the setting to change."""


class UnknownOutcome(ToolError):
    """The call was sent and no answer came back, so it may or may not have taken effect."""

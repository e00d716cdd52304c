class SetupError(Exception):
    """The operator must act; the message names what to change."""

"""Results as cards. Each module in this package registers the result types of one subject."""

from functools import singledispatch

from adapters.messages import Card


@singledispatch
def card_for(result: object, pictures: bool) -> Card | None:
    """The result's own content. `pictures` is true for commands; in conversation a card is text."""
    return None

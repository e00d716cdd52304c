from msgspec.structs import replace

from adapters.messages import Card
from bot.cards import calculator, sec, stocks, watch, weather  # noqa: F401  (this registers their cards)
from bot.cards.figures import credit
from bot.cards.registry import card_for
from tools.results import Result


def render(result: object, pictures: bool) -> Card | None:
    """A result's card, which always carries its notes, sources and as-of time."""
    card = card_for(result, pictures)
    if card and isinstance(result, Result):
        sources = tuple(dict.fromkeys(map(credit, result.sources)))
        return replace(card, notes=card.notes + result.notes, sources=sources)
    return card

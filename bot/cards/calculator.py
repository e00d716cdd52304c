"""The calculator's card."""

from adapters.messages import Card
from bot.cards.registry import card_for
from tools.calculator import Calculation

MAX_TITLE = 120


@card_for.register
def calculation_card(result: Calculation, pictures: bool) -> Card:
    value = f"{result.value:,}" if isinstance(result.value, int) else f"{result.value:,.15g}"
    if len(result.expression) > MAX_TITLE:
        return Card(title="Calculation", headline=f"= {value}", code=result.expression)
    return Card(title=result.expression, headline=f"= {value}")

"""Cards for alerts, briefs and watchlists."""

from math import floor, log10

from adapters.messages import Button, Card, Link
from bot.cards.figures import moment, percent, price
from bot.cards.registry import card_for
from bot.watch.results import Confirmation, Item, Items, Mover, Noun, Removal, Watchlist

MAX_BUTTONS = 20
EXAMPLES = {"alert": "/alert NVDA above 200", "brief": "/brief weekdays 08:30"}


def remove_button(kind: Noun, number: int, label: str = "Remove") -> Button:
    return Button(label, f"/{kind} remove {number}")


def quoted(value: float, currency: str) -> str:
    """Four digits of a small price, such as a currency pair's."""
    decimals = max(2, 3 - floor(log10(value))) if 0 < value < 1 else 2
    return price(value, currency, 4 if 1 <= value < 10 and round(value, 2) != value else decimals)


def _line(item: Item) -> Link:
    marks = " (someone else's)" * (not item.yours) + " (paused)" * item.paused
    return Link(f"#{item.number} · {item.description}{marks}")


@card_for.register
def _confirmation(result: Confirmation, pictures: bool) -> Card:
    fields = {
        "Listing" if result.price_now else "Company": result.name,
        "Latest price": result.price_now and quoted(result.price_now, result.currency or ""),
        "Next": result.next_run and f"{result.next_run:%a} {moment(result.next_run)}",
    }
    return Card(
        title=f"{result.kind.title()} {result.set.number} is set",
        headline=result.set.description,
        fields=tuple((name, value) for name, value in fields.items() if value),
        buttons=(remove_button(result.kind, result.set.number),),
    )


@card_for.register
def _items(result: Items, pictures: bool) -> Card:
    numbers = [item.number for item in sorted(result.items, key=lambda item: not item.yours)]
    return Card(
        title=f"{result.kind.title()}s here",
        lines=tuple(map(_line, result.items)) or (Link(f"None yet. Try {EXAMPLES[result.kind]}"),),
        notes=(f"Remove any by its number: /{result.kind} remove N",) * (len(numbers) > MAX_BUTTONS),
        buttons=tuple(remove_button(result.kind, n, f"Remove {n}") for n in numbers[:MAX_BUTTONS]),
    )


@card_for.register
def _removal(result: Removal, pictures: bool) -> Card:
    title = f"{result.kind.title()}{'s' * (len(result.removed) > 1)} removed"
    return Card(title=title, lines=tuple(map(_line, result.removed)))


@card_for.register
def _watchlist(result: Watchlist, pictures: bool) -> Card:
    if not (result.listings or result.without_price):
        return Card(title="Watchlist", lines=(Link("It is empty. Try /watchlist add AAPL, MSFT, NVDA"),))
    days = sorted({each.date for each in result.listings})

    def row(each: Mover) -> tuple[str, ...]:
        move = "n/a" if each.change_percent is None else percent(each.change_percent)
        return each.symbol, quoted(each.price, each.currency), move, f"{each.date:%b %d}"

    rows = [("Symbol", "Price", "Move", "Session"), *map(row, result.listings)]
    rows += [(symbol, "n/a", "n/a", "") for symbol in result.without_price]
    return Card(
        title=f"Watchlist: session of {days[0]:%a %Y-%m-%d}" if len(days) == 1 else "Watchlist",
        table=tuple(cells[: 4 if len(days) > 1 else 3] for cells in rows),
    )

"""A threshold as typed, in the listing's own unit."""

from bot.watch.rules import money
from bot.watch.words import Level
from tools.errors import BadArgument
from tools.stocks.quotes import HUNDREDTHS, Quote

DOLLARS = ("USD", "CAD", "AUD", "NZD", "HKD", "SGD", "TWD", "MXN")
CURRENCIES = {
    "$": DOLLARS,
    "dollar": DOLLARS,
    "£": ("GBP",),
    "pound": ("GBP",),
    "p": ("GBp",),
    "pence": ("GBp",),
    "gbx": ("GBp",),
    "€": ("EUR",),
    "euro": ("EUR",),
    "¥": ("JPY", "CNY"),
    "point": ("points",),
}
WHOLE_UNITS = {"GBp": "GBP", "ZAc": "ZAR", "ILA": "ILS", "USX": "USD"}


def in_listing_unit(level: Level, quote: Quote) -> tuple[float, list[str]]:
    """The threshold, and a note if it was converted."""
    value, unit = level.value, quote.currency
    meant = CURRENCIES.get(level.unit.removesuffix("s"), (level.unit.upper(),)) if level.unit else ()
    # "300 GBp" and "3 GBP" differ only by case, so the size decides, as for a bare number.
    if not meant or (level.unit == "gbp" and unit == "GBp"):
        whole = unit in HUNDREDTHS and value * 10 < quote.price
    elif unit in meant or (unit == "points" and level.unit == "$"):
        whole = False
    elif WHOLE_UNITS.get(unit) in meant:
        whole = True
    elif (unit, meant) == ("GBP", ("GBp",)):
        return value / 100, []
    else:
        raise BadArgument(
            f"{quote.symbol} is quoted in {HUNDREDTHS.get(unit, unit)}, now at {money(quote.price, unit)}. "
            "Give the threshold in that unit."
        )
    if not whole:
        return value, []
    converted = round(value * 100, 8)
    note = f"{quote.symbol} is quoted in {HUNDREDTHS[unit]}, so I read {money(value, WHOLE_UNITS[unit])} as "
    return converted, [f"{note}{money(converted, unit)}."]

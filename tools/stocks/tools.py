"""The price tools. Each docstring is a prompt."""

from tools.stocks.market import Market
from tools.stocks.past import DayPrice, Trend, day_price, trend
from tools.stocks.quotes import Quote


def _past(day: str | None) -> str | None:
    """Small models fill an optional argument with a word for "none"."""
    return None if not day or day.strip().lower() in ("", "now", "latest", "current", "null", "none") else day


async def get_price(market: Market, symbol: str, day: str | None = None) -> Quote | DayPrice:
    """Latest price of a stock, fund, index, coin or currency pair, or one day's prices and volume.

    Args:
        symbol: Ticker or name.
        day: A past day, in the user's words. Omit for now.
    """
    if text := _past(day):
        return await market.find(symbol, lambda found: day_price(market, found, text))
    return await market.quote(symbol)


async def get_trend(market: Market, symbol: str, day: str | None = None) -> Trend:
    """Price trend from the 5-, 50- and 200-day averages.

    Args:
        symbol: Ticker or name.
        day: A past day. Omit for now.
    """
    return await market.find(symbol, lambda found: trend(market, found, _past(day)))

"""The price tools. Each docstring is a prompt."""

from tools.stocks.arguments import split_symbols
from tools.stocks.events import Dividends, News, dividends, news
from tools.stocks.market import Market
from tools.stocks.past import DayPrice, Trend, day_price, trend
from tools.stocks.periods import parse_period
from tools.stocks.quotes import Quote
from tools.stocks.returns import Comparison, PriceChart, comparison, price_chart
from tools.stocks.sessions import today


def _given(text: str | None) -> str | None:
    """Small models fill an optional argument with a word for "none"."""
    return (
        None if not text or text.strip().lower() in ("", "now", "latest", "current", "null", "none") else text
    )


async def get_price(market: Market, symbol: str, day: str | None = None) -> Quote | DayPrice:
    """Price and volume of a stock, fund, index, coin or currency pair, now or on a past day.

    Args:
        symbol: Ticker or name.
        day: In the user's words. Null for now.
    """
    if text := _given(day):
        return await market.find(symbol, lambda found: day_price(market, found, text))
    return await market.quote(symbol)


async def get_trend(market: Market, symbol: str, day: str | None = None) -> Trend:
    """Price trend from the 5-, 50- and 200-day averages.

    Args:
        symbol: Ticker or name.
        day: Null for now.
    """
    return await market.find(symbol, lambda found: trend(market, found, _given(day)))


async def get_chart(market: Market, symbol: str, period: str | None = None) -> PriceChart:
    """Show a price chart and the period's change.

    Args:
        symbol: Ticker or name.
        period: Such as 5d, 6m, ytd, 5y, max or "DATE to DATE".
    """
    span = await parse_period(_given(period) or "1y", today())
    return await market.find(symbol, lambda found: price_chart(market, found, span))


async def compare_returns(market: Market, symbols: list[str], period: str | None = None) -> Comparison:
    """Gain or loss of 1 to 10 listings over a period.

    Args:
        symbols: Tickers or names.
        period: As for get_chart.
    """
    # Small models put the whole list into one string.
    names = split_symbols(symbols[0]) if len(symbols) == 1 else symbols
    return await comparison(market, names, _given(period) or "1y")


async def get_news(market: Market, symbol: str) -> News:
    """Recent headlines about a company.

    Args:
        symbol: Ticker or name.
    """
    return await market.find(symbol, lambda found: news(market, found))


async def get_dividends(market: Market, symbol: str, period: str | None = None) -> Dividends:
    """Dividends and stock splits.

    Args:
        symbol: Ticker or name.
        period: Default 1y; max finds old splits.
    """
    span = await parse_period(_given(period) or "1y", today())
    return await market.find(symbol, lambda found: dividends(market, found, span))

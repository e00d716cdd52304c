"""The baselines' instructions and their two tools."""

import os

INSTRUCTIONS = (
    "You are a chat assistant for stock prices and the weather. "
    "Take every figure from a tool, and answer in a few sentences."
)


class Lookups:
    def __init__(self, http):
        self.http = http

    async def get_quote(self, symbol: str) -> dict:
        """Get the latest price of a stock.

        Args:
            symbol: A ticker, such as AAPL.
        """
        chart = await self._get("YAHOO_URL", f"/v8/finance/chart/{symbol}", range="5d", interval="1d")
        result = chart["chart"]["result"][0]
        meta, previous = result["meta"], result["indicators"]["quote"][0]["close"][-2]
        return {
            "symbol": meta["symbol"],
            "price": meta["regularMarketPrice"],
            "currency": meta["currency"],
            "change_percent": round((meta["regularMarketPrice"] / previous - 1) * 100, 2),
        }

    async def get_weather(self, place: str) -> dict:
        """Get the current weather.

        Args:
            place: A city's name.
        """
        city = (await self._get("OPEN_METEO_GEOCODING_URL", "/v1/search", name=place, count=1))["results"][0]
        forecast = await self._get(
            "OPEN_METEO_URL",
            "/v1/forecast",
            latitude=city["latitude"],
            longitude=city["longitude"],
            current="temperature_2m,relative_humidity_2m,wind_speed_10m",
            daily="temperature_2m_max,temperature_2m_min",
            forecast_days=1,
        )
        now, today = forecast["current"], forecast["daily"]
        return {
            "place": city["name"],
            "celsius": now["temperature_2m"],
            "humidity_percent": now["relative_humidity_2m"],
            "wind_kmh": now["wind_speed_10m"],
            "high": today["temperature_2m_max"][0],
            "low": today["temperature_2m_min"][0],
        }

    async def quote_line(self, symbol):
        quote = await self.get_quote(symbol.strip().upper())
        return "{symbol}: {price:,.2f} {currency} ({change_percent:+.2f}%)".format_map(quote)

    async def _get(self, host, path, **query):
        headers = {"User-Agent": "Mozilla/5.0"}
        async with self.http.get(os.environ[host] + path, params=query, headers=headers) as response:
            response.raise_for_status()
            return await response.json()

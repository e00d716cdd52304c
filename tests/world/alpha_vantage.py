"""Alpha Vantage on loopback."""

import re
from datetime import timedelta

from aiohttp import web

from tests.world.prices import (
    FIRST_DAY,
    dividend_days,
    finished_bars,
    is_known,
    matches,
    name_of,
    reply,
    stories,
    today,
)
from tests.world.service import Service


class AlphaVantage(Service):
    """The free plan's data: 100 finished days. Set `per_day` to have its quota too. Failures are HTTP 200."""

    key = "alpha-test-key"

    def __init__(self):
        super().__init__()
        self.per_day = 0

    def env(self):
        return {"ALPHA_VANTAGE_URL": self.url}

    def routes(self):
        return [web.get("/query", self._query)]

    async def _query(self, request):
        query = request.query
        if query.get("apikey") != self.key:
            return reply({"Error Message": "the parameter apikey is invalid or missing."})
        if 0 < self.per_day < len(self.requests):
            text = f"We have detected your API key as {self.key} and our rate limit is 25 requests per day."
            return reply({"Information": text})
        if query.get("outputsize") == "full" or query["function"].endswith("ADJUSTED"):
            return reply({"Information": "This is a premium feature."})
        return reply(self._answer(query["function"], query))

    def _answer(self, function, query):
        if function == "SYMBOL_SEARCH":
            rows = [
                (each, name_of(each.replace(".LON", ".L")), "GBX" if each.endswith(".LON") else "USD")
                for each in (re.sub(r"\.L$", ".LON", each) for each in matches(query["keywords"]))
            ]
            return {
                "bestMatches": [
                    dict(zip(("1. symbol", "2. name", "8. currency"), row, strict=True)) for row in rows
                ]
            }
        symbol = (
            query.get("symbol") or query.get("tickers") or f"{query['from_symbol']}{query['to_symbol']}=X"
        )
        symbol = f"{symbol}-{query['market']}" if "market" in query else symbol.replace(".LON", ".L")
        if not is_known(symbol):
            return (
                {"Global Quote": {}} if function == "GLOBAL_QUOTE" else {"Error Message": "Invalid API call."}
            )
        rows = finished_bars(
            symbol, FIRST_DAY if function == "DIVIDENDS" else today() - timedelta(200), today()
        )
        names = ("1. open", "2. high", "3. low", "4. close", "5. volume")
        series = {str(bar.day): dict(zip(names, map(str, bar[2:]), strict=True)) for bar in rows[:-101:-1]}
        names = (
            "02. open",
            "03. high",
            "04. low",
            "05. price",
            "06. volume",
            "07. latest trading day",
            "08. previous close",
        )
        quote = dict(zip(names, map(str, (*rows[-1][2:], rows[-1].day, rows[-2].close)), strict=True))
        feed = [
            {"title": title, "url": link, "time_published": f"{at:%Y%m%dT%H%M%S}", "source": "Example Wire"}
            for title, link, at in stories(symbol)
        ]
        return {
            "GLOBAL_QUOTE": {"Global Quote": {"01. symbol": query.get("symbol")} | quote},
            "TIME_SERIES_DAILY": {
                "Meta Data": {"1. Information": "Daily Prices"},
                "Time Series (Daily)": series,
            },
            "FX_DAILY": {"Time Series FX (Daily)": series},
            "DIGITAL_CURRENCY_DAILY": {"Time Series (Digital Currency Daily)": series},
            "SPLITS": {"symbol": symbol, "data": []},
            "DIVIDENDS": {
                "data": [
                    {"ex_dividend_date": bar.day, "amount": "0.25", "payment_date": "None"}
                    for bar in dividend_days(rows)
                ]
            },
            "NEWS_SENTIMENT": {"feed": feed},
        }.get(function, {"Error Message": "This API function does not exist."})

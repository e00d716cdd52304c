"""Polygon on loopback."""

import re
import time
from datetime import date, timedelta

from aiohttp import web

from tests.world.prices import (
    FIRST_DAY,
    Bar,
    bars,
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


class Polygon(Service):
    """The free plan's data: finished days of the last two years. Set `per_minute` to have its limit too."""

    key = "polygon-test-key"

    def __init__(self):
        super().__init__()
        self.per_minute = 0
        self._times = []

    def env(self):
        return {"POLYGON_URL": self.url}

    def routes(self):
        handlers = {
            "/v2/aggs/ticker/{ticker}/range/1/day/{start}/{end}": self._range,
            "/v1/open-close/{ticker}/{start}": self._open_close,
            "/v3/reference/tickers/{ticker}": self._details,
            "/v3/reference/tickers": self._search,
            "/v2/reference/news": self._news,
            "/stocks/v1/dividends": self._dividends,
            "/stocks/v1/splits": lambda symbol, given: self._results([]),
        }
        return [web.get(path, self._guarded(handler)) for path, handler in handlers.items()]

    def _guarded(self, handler):
        async def handle(request):
            given = {**request.query, **request.match_info}
            if self.key not in (request.headers.get("Authorization", "")[7:], given.get("apiKey")):
                return reply({"status": "ERROR", "error": "Unknown API Key"}, 401)
            self._times = [at for at in self._times if at > time.time() - 60] + [time.time()]
            if 0 < self.per_minute < len(self._times):
                return reply(
                    {"status": "ERROR", "error": "You've exceeded the maximum requests per minute"}, 429
                )
            ticker = given.get("ticker", "")
            too_old = date.fromisoformat(given.get("start", "9999-01-01")) < today() - timedelta(731)
            if too_old or ticker.startswith("I:"):
                return self._outside_plan()
            return handler(self._symbol(ticker), given)

        return handle

    @staticmethod
    def _symbol(ticker):
        if ticker[:2] in ("X:", "C:"):
            return f"{ticker[2:-3]}-{ticker[-3:]}" if ticker[0] == "X" else f"{ticker[2:]}=X"
        return ticker.replace(".", "-") if re.fullmatch(r"[A-Z]{1,5}(\.[A-C])?", ticker) else "ZZ"

    @staticmethod
    def _outside_plan():
        return reply(
            {"status": "NOT_AUTHORIZED", "message": "Your plan doesn't include this data timeframe."}, 403
        )

    @staticmethod
    def _results(rows):
        return reply({"status": "OK", "resultsCount": len(rows)} | ({"results": rows} if rows else {}))

    def _range(self, symbol, given):
        start, end = (date.fromisoformat(given[name]) for name in ("start", "end"))
        to_midnight = 0 if symbol.endswith("-USD") else 34_200
        rows = finished_bars(symbol, start, end) if is_known(symbol) else []
        return self._results(
            [dict(zip("tohlcv", ((bar.stamp - to_midnight) * 1000, *bar[2:]), strict=True)) for bar in rows]
        )

    def _open_close(self, symbol, given):
        day = date.fromisoformat(given["start"])
        if day >= today():
            return self._outside_plan()
        if not is_known(symbol) or not (rows := bars(symbol, day, day)):
            return reply({"status": "NOT_FOUND", "message": "Data not found."}, 404)
        prices = dict(zip(Bar._fields[2:], rows[0][2:], strict=True))
        extended = {"preMarket": round(rows[0].open - 0.1, 2), "afterHours": round(rows[0].close + 0.1, 2)}
        return reply({"status": "OK", "from": day, "symbol": given["ticker"]} | prices | extended)

    def _details(self, symbol, given):
        if not is_known(symbol):
            return reply({"status": "NOT_FOUND", "message": "Ticker not found."}, 404)
        details = {
            "ticker": given["ticker"],
            "name": name_of(symbol),
            "description": f"{name_of(symbol)} makes made-up things.",
            "primary_exchange": "XNAS",
            "currency_name": "usd",
            "total_employees": 12_000,
            "list_date": FIRST_DAY,
        }
        return reply({"status": "OK", "results": details})

    def _search(self, symbol, given):
        found = sorted(each for each in matches(given["search"]) if re.fullmatch(r"[A-Z]+(-[A-C])?", each))
        return self._results(
            [{"ticker": each.replace("-", "."), "name": name_of(each), "type": "CS"} for each in found]
        )

    def _news(self, symbol, given):
        return self._results(
            [
                {
                    "title": title,
                    "article_url": link,
                    "published_utc": at,
                    "publisher": {"name": "Example Wire"},
                }
                for title, link, at in stories(symbol)
            ]
        )

    def _dividends(self, symbol, given):
        paid = dividend_days(finished_bars(symbol, FIRST_DAY, today())) if is_known(symbol) else []
        return self._results(
            [{"ex_dividend_date": bar.day, "cash_amount": 0.25, "currency": "USD"} for bar in paid]
        )

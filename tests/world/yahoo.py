"""Yahoo Finance on loopback."""

import math
import time
from datetime import date, timedelta

import msgspec
from aiohttp import web

from tests.world.prices import (
    NEW_YORK,
    RANGES,
    Bar,
    bars,
    dividend_days,
    is_known,
    matches,
    name_of,
    reply,
    stories,
    today,
)
from tests.world.service import Service


class Yahoo(Service):
    def __init__(self):
        super().__init__()
        self._prices = {}
        self._splits = {}
        self._bodies = {}

    def env(self):
        return {"YAHOO_URL": self.url}

    def routes(self):
        return [
            web.get("/v8/finance/chart/{symbol}", self._chart),
            web.get("/v1/finance/search", self._search),
        ]

    def set_price(self, symbol, price, previous_close=None, currency="USD", market_open=True):
        """Fix the latest price. Earlier bars lead up to `previous_close`, which defaults to the price."""
        self._prices[symbol] = (price, previous_close or price, currency, market_open)
        self._bodies.clear()

    def split(self, symbol, ratio):
        """Split on the latest session, restating every price so far. A later `set_price` is in new shares."""
        self._splits.setdefault(symbol, []).append(ratio)
        if symbol in self._prices:
            price, previous, *rest = self._prices[symbol]
            self._prices[symbol] = (price / ratio, previous / ratio, *rest)
        self._bodies.clear()

    async def _chart(self, request):
        symbol, query = request.match_info["symbol"], request.query
        if not request.headers.get("User-Agent", "").startswith("Mozilla"):
            return web.Response(status=429, text="Too Many Requests")
        # Yahoo spells share classes with a hyphen.
        if symbol not in self._prices and (not is_known(symbol) or symbol.endswith((".A", ".B"))):
            error = {"code": "Not Found", "description": "No data found, symbol may be delisted"}
            return reply({"chart": {"result": None, "error": error}}, 404)
        if "period1" in query:
            start, end = (date(1970, 1, 1) + timedelta(seconds=int(query[f"period{n}"])) for n in (1, 2))
        else:
            start, end = today() - timedelta(RANGES.get(query.get("range"), 20_000)), today() + timedelta(1)
        key = (symbol, start, end, time.time() // 60)
        if key not in self._bodies:
            if len(self._bodies) > 3000:
                self._bodies.clear()
            result = self._result(symbol, start, end)
            self._bodies[key] = msgspec.json.encode({"chart": {"result": [result], "error": None}})
        return web.Response(body=self._bodies[key], content_type="application/json")

    def _result(self, symbol, start, end):
        rows, now, coin = (
            bars(symbol, start, today() + timedelta(1)),
            int(time.time()),
            symbol.endswith("-USD"),
        )
        length = 86_340 if coin else 23_400
        hours = (rows[-1].stamp, rows[-1].stamp + length)
        traded = min(now, hours[1])
        currency = {"L": "GBp", "TO": "CAD", "DE": "EUR", "T": "JPY"}.get(symbol.partition(".")[2], "USD")
        currency = symbol[-5:-2] if symbol.endswith("=X") else currency
        factor, price = 1 / math.prod(self._splits.get(symbol, ())), None
        if symbol in self._prices:
            price, previous, currency, market_open = self._prices[symbol]
            if market_open and not coin and rows[-1].day != today():
                rows.append(rows[-1]._replace(day=today(), stamp=now))
            hours, traded = (
                ((now - 3600, now + 3600), now) if market_open else ((now + 3600, now + 7200), traded)
            )
            factor = previous / rows[-2].close
        if factor != 1:
            rows = [
                Bar(*bar[:2], *(round(value * factor, 8) for value in bar[2:6]), bar.volume) for bar in rows
            ]
        if price:
            rows[-1] = rows[-1]._replace(open=price, high=price, low=price, close=price)
        last, rows = rows[-1], [bar for bar in rows if bar.day <= end]
        _, stamps, *columns = zip(*rows, strict=True) if rows else [()] * 7
        kind = "INDEX" if symbol[0] == "^" else "CRYPTOCURRENCY" if coin else "EQUITY"
        paid = dividend_days(rows) if kind == "EQUITY" and "=" not in symbol else []
        adjusted, left, due = [], 1, {bar.day for bar in paid}
        for bar in reversed(rows):
            adjusted.append(bar.close * left)
            left *= 1 - 0.25 / (bar.close + 0.25) if bar.day in due else 1
        splits = {
            str(last.stamp + n): {"date": last.stamp, "numerator": ratio, "denominator": 1}
            for n, ratio in enumerate(self._splits.get(symbol, ()))
        }
        return {
            "meta": {
                "symbol": symbol,
                "longName": name_of(symbol),
                "currency": currency,
                "instrumentType": kind,
                "exchangeTimezoneName": "UTC" if coin else NEW_YORK.key,
                "regularMarketPrice": last.close,
                "regularMarketTime": traded,
                "chartPreviousClose": rows[0].open if rows else last.close,
                "priceHint": 4 if symbol.endswith("=X") else 2,
                "dataGranularity": "1d",
                "currentTradingPeriod": {"regular": {"start": hours[0], "end": hours[1]}},
            },
            "timestamp": stamps,
            "indicators": {
                "quote": [dict(zip(Bar._fields[2:], columns, strict=True))],
                "adjclose": [{"adjclose": adjusted[::-1]}],
            },
            "events": {
                "dividends": {str(bar.stamp): {"date": bar.stamp, "amount": 0.25} for bar in paid},
                "splits": splits,
            },
        }

    async def _search(self, request):
        found = matches(request.query["q"])
        quotes = [{"symbol": symbol, "longname": name_of(symbol), "quoteType": "EQUITY"} for symbol in found]
        news = [
            {
                "title": title,
                "link": link,
                "publisher": "Example Wire",
                "providerPublishTime": int(at.timestamp()),
            }
            for title, link, at in (stories(found[0]) if found else ())
        ]
        counts = [int(request.query.get(name, 6)) for name in ("quotesCount", "newsCount")]
        return reply({"quotes": quotes[: counts[0]], "news": news[: counts[1]]})

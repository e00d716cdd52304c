"""Yahoo, Polygon and Alpha Vantage on loopback, with the same made-up prices. ZZ... is unknown."""

import math
import re
import time
import zlib
from datetime import UTC, date, datetime, timedelta
from functools import cache, lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

import holidays
import msgspec
from aiohttp import web

from tests.world.service import Service
from tools.stocks.names import KNOWN

NEW_YORK = ZoneInfo("America/New_York")
FIRST_DAY = date(2000, 1, 3)
RANGES = {"1d": 1, "5d": 7, "1mo": 31, "3mo": 92, "6mo": 183, "1y": 365, "2y": 730, "5y": 1826, "10y": 3652}
NAMES = {symbol: names[0] for symbol, names in KNOWN.items()} | {
    "VTI": "Vanguard Total Stock Market ETF",
    "SPY": "SPDR S&P 500 ETF Trust",
    "GIS": "General Mills, Inc.",
    "CROX": "Crocs, Inc.",
    "RY.TO": "Royal Bank of Canada",
    "BARC.L": "Barclays PLC",
}


class Bar(NamedTuple):
    day: date
    stamp: int
    open: float
    high: float
    low: float
    close: float
    volume: int


def today():
    return datetime.now(NEW_YORK).date()


@cache
def _closures(year):
    return frozenset(holidays.financial_holidays("NYSE", years=year))


@lru_cache(64)
def sessions(start, end, every_day=False):
    """Each trading day with the time of its open."""
    days = map(date.fromordinal, range(max(start, FIRST_DAY).toordinal(), end.toordinal() + 1))
    if every_day:
        return [(day, int(datetime(day.year, day.month, day.day, tzinfo=UTC).timestamp())) for day in days]
    return [
        (day, int(datetime(day.year, day.month, day.day, 9, 30, tzinfo=NEW_YORK).timestamp()))
        for day in days
        if day.weekday() < 5 and day not in _closures(day.year)
    ]


def is_known(symbol):
    return not symbol.startswith("ZZ") and re.fullmatch(r"\^?[A-Z0-9]{1,6}([.=-][A-Z]{1,3}){0,2}", symbol)


def bars(symbol, start, end):
    """The sessions that have opened. A close depends only on the symbol and the day."""
    seed, now, rows = zlib.crc32(symbol.encode()), time.time(), []
    level = 0.3 if "=X" in symbol else 1500 if symbol[0] == "^" else 20 + seed % 90
    scale = 10_000 if "=X" in symbol else 100
    for day, stamp in sessions(start, min(end, today() + timedelta(1)), symbol.endswith("-USD")):
        if stamp <= now:
            n = day.toordinal() - 730_000
            ripple = math.sin(n * n % 97 + seed)
            wave = 0.12 * math.sin(n / 70 + seed) + 0.04 * math.sin(n / 11 + seed % 7) + 0.01 * ripple
            close = int(level * (1 + n / 4000) * (1 + wave) * scale)
            gap = close // 100
            prices = (close - gap // 2) / scale, (close + gap) / scale, (close - gap) / scale, close / scale
            rows.append(Bar(day, stamp, *prices, int(3e7 + 1e7 * ripple)))
    return rows


def finished_bars(symbol, start, end):
    return bars(symbol, start, min(end, today() - timedelta(1)))


def dividend_days(rows):
    """A quarterly dividend of 0.25, on the second Wednesday."""
    return [
        bar for bar in rows if bar.day.month % 3 == 2 and 8 <= bar.day.day <= 14 and bar.day.weekday() == 2
    ]


def name_of(symbol):
    return NAMES.get(symbol, f"{symbol} Example Corp.")


def matches(words):
    words = words.strip()
    found = [symbol for symbol, name in NAMES.items() if words.lower() in name.lower()]
    return list(dict.fromkeys(([words] if is_known(words) else []) + found))


def stories(symbol):
    """Title, link and time, newest first."""
    hour = datetime.now(UTC).replace(minute=0, second=0, microsecond=0)
    return [
        (
            f"Made-up story {n} about {name_of(symbol)}",
            f"https://news.example/{n}",
            hour - timedelta(hours=5 * n),
        )
        for n in range(1, 7)
        if is_known(symbol)
    ]


def reply(body, status=200):
    return web.Response(body=msgspec.json.encode(body), status=status, content_type="application/json")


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

"""Alpha Vantage. Its free plan gives 100 days of closes, unadjusted, at 25 requests a day."""

import asyncio
from datetime import UTC, date, datetime
from typing import Annotated

from msgspec import Meta, Struct, field
from msgspec.structs import replace

from tools.cache import Cache
from tools.errors import NotConfigured, NotFound, ProviderDown
from tools.http import Http, Provider, over_limit
from tools.limits import Rate
from tools.stocks.bars import Bars, Dividend, History, Split, from_rows, pack, shares_since
from tools.stocks.provider import PATIENCE, Actions, Article, Match, OutsidePlan, PriceProvider
from tools.stocks.sessions import NEW_YORK, is_unfinished, today
from tools.stocks.symbols import EXCHANGES, canonical, kind, pair_of

FREE_PER_DAY = 25
# A day's close over the one before. Outside the first range splits are looked up; outside the
# second, figures are withheld unless they are known. A jump alone never proves a split.
QUIET, ORDINARY = (0.96, 1.15), (0.87, 1.4)
SUFFIXES = {short: (long, zone) for long, (short, zone) in EXCHANGES.items()}


class _Bar(Struct, gc=False):
    close: float = field(name="4. close")
    open: float = field(name="1. open", default=0)
    high: float = field(name="2. high", default=0)
    low: float = field(name="3. low", default=0)
    volume: float = field(name="5. volume", default=0)


class _Quote(Struct):
    open: float = field(name="02. open", default=0)
    high: float = field(name="03. high", default=0)
    low: float = field(name="04. low", default=0)
    price: float = field(name="05. price", default=0)
    volume: float = field(name="06. volume", default=0)
    day: date | None = field(name="07. latest trading day", default=None)
    previous_close: float = field(name="08. previous close", default=0)


class _Listing(Struct):
    symbol: str = field(name="1. symbol")
    name: str = field(name="2. name")
    currency: str = field(name="8. currency", default="")


class _Action(Struct):
    effective_date: str = ""
    split_factor: float = 0
    ex_dividend_date: str = ""
    payment_date: str = ""
    amount: float = 0


class _Story(Struct):
    title: str
    time_published: Annotated[str, Meta(pattern=r"^\d{8}T\d{4}")]
    url: str | None = None
    source: str | None = None


class _Reply(Struct):
    error: str = field(name="Error Message", default="")
    information: str = field(name="Information", default="")
    note: str = field(name="Note", default="")
    message: str = ""
    quote: _Quote | None = field(name="Global Quote", default=None)
    stock: dict[date, _Bar] = field(name="Time Series (Daily)", default={})
    fx: dict[date, _Bar] = field(name="Time Series FX (Daily)", default={})
    coin: dict[date, _Bar] = field(name="Time Series (Digital Currency Daily)", default={})
    listings: list[_Listing] = field(name="bestMatches", default=[])
    data: list[_Action] | None = None
    feed: list[_Story] = []


class AlphaVantage(PriceProvider):
    name = "Alpha Vantage"
    days_with_quote = -1

    def __init__(self, http: Http, url: str, key: str, per_day: int = FREE_PER_DAY) -> None:
        self._free = 0 < per_day <= FREE_PER_DAY
        rates = ((Rate(per_day, 86400),) if per_day else ()) + ((Rate(1, 1),) if self._free else ())
        super().__init__(http, Provider(self.name, url, rates, patience=PATIENCE, strict=True))
        self.reach = 140 if self._free else 100_000
        self._key = key.strip()
        self._max_age = 1800 if self._free else 15
        self._size = "compact" if self._free else "full"
        self._has_splits = True
        self._quotes: Cache[History] = Cache(500)
        self._daily: Cache[Bars] = Cache(32)
        self._splits: Cache[tuple[Split, ...]] = Cache(500)
        self._currencies: Cache[str] = Cache(500)

    def covers(self, symbol: str) -> bool:
        if kind(symbol) == "foreign":
            return symbol.rpartition(".")[2] in SUFFIXES
        return kind(symbol) in ("us", "crypto", "fx")

    async def latest(self, symbol: str) -> History:
        if not _is_share(symbol):
            return await self.history(symbol, today())
        return (await self._quotes.get(symbol, self._max_age, lambda: self._quote(symbol))).value

    async def history(self, symbol: str, since: date) -> History:
        bars = (await self._daily.get(symbol, self._max_age, lambda: self._bars(symbol))).value
        splits = await self._known_splits(symbol, bars.day(-1)) if _is_share(symbol) else ()
        if splits is not None:
            adjusted = await asyncio.to_thread(_adjusted, bars, splits)
            return replace(await self._wrapped(symbol, adjusted), splits=splits)
        closes = bars.close
        jumps = [at for at in range(1, len(closes)) if not _within(ORDINARY, closes[at] / closes[at - 1])]
        note = f"{self.name}'s closes are not adjusted, and I could not check for splits"
        if jumps:
            bars = pack(bars.days[jumps[-1] :], *(column[jumps[-1] :] for column in bars[1:]))
            note += f", so I left out the days before the jump on {bars.day(0)}"
        return replace(await self._wrapped(symbol, bars), notes=(f"{note}.",))

    async def search(self, words: str) -> list[Match]:
        listings = (await self._get("SYMBOL_SEARCH", words, keywords=words)).listings
        return [Match(canonical(row.symbol), row.name) for row in listings]

    async def news(self, symbol: str) -> list[Article]:
        prefix = {"crypto": "CRYPTO:", "fx": "FOREX:"}.get(kind(symbol))
        ticker = prefix + pair_of(symbol)[0] if prefix else _spell(symbol)
        feed = (await self._get("NEWS_SENTIMENT", symbol, tickers=ticker, sort="LATEST")).feed
        if not feed:
            raise self.no_news(symbol)
        return [
            Article(
                row.title, row.source, datetime.fromisoformat(row.time_published).replace(tzinfo=UTC), row.url
            )
            for row in feed
        ]

    async def actions(self, symbol: str, since: date) -> Actions:
        rows = (await self._get("DIVIDENDS", symbol, symbol=_spell(symbol))).data
        splits = await self._known_splits(symbol, today())
        if rows is None or splits is None:
            raise ProviderDown(f"{self.name} did not give the dividends and splits. Try again later.")
        if not rows and not splits:
            await self.latest(symbol)  # an unknown ticker has empty lists too
        dividends = tuple(
            Dividend(day, row.amount / shares_since(day, splits, today()), _day(row.payment_date))
            for row in rows
            if (day := _day(row.ex_dividend_date))
        )
        return Actions(self.name, await self._currency(symbol), dividends, splits)

    async def _quote(self, symbol: str) -> History:
        quote = (await self._get("GLOBAL_QUOTE", symbol, symbol=_spell(symbol))).quote
        if not quote or not quote.day or quote.price <= 0:
            raise self.unknown(symbol)
        row = (quote.day.toordinal(), quote.open, quote.high, quote.low, quote.price, quote.volume)
        history, previous = await self._wrapped(symbol, from_rows([row])), quote.previous_close
        if previous and not _within(QUIET, quote.price / previous):
            splits = await self._known_splits(symbol, quote.day)
            if splits is None and not _within(ORDINARY, quote.price / previous):
                note = "The day's change is left out: the price jumped, and I could not check for a split."
                return replace(history, notes=(note,))
            # On the day of a split, the previous close may or may not have been restated.
            readings = [
                previous,
                *(previous / split.ratio for split in splits or () if split.date == quote.day),
            ]
            previous = min(readings, key=lambda close: max(close / quote.price, quote.price / close))
        return replace(history, previous_close=previous or None)

    async def _bars(self, symbol: str) -> Bars:
        base, counter = pair_of(symbol)
        function, params = {
            "fx": ("FX_DAILY", {"from_symbol": base, "to_symbol": counter, "outputsize": self._size}),
            "crypto": ("DIGITAL_CURRENCY_DAILY", {"symbol": base, "market": counter}),
        }.get(kind(symbol), ("TIME_SERIES_DAILY", {"symbol": _spell(symbol), "outputsize": self._size}))
        try:
            reply = await self._get(function, symbol, **params)
        except OutsidePlan:
            if params.get("outputsize") != "full":
                raise
            self._size, self.reach = "compact", 140
            return await self._bars(symbol)
        series = (reply.stock or reply.fx or reply.coin).items()
        rows = [(day.toordinal(), bar.open, bar.high, bar.low, bar.close, bar.volume) for day, bar in series]
        if not (bars := await asyncio.to_thread(from_rows, rows)).days:
            raise self.unknown(symbol)
        return bars

    async def _known_splits(self, symbol: str, until: date) -> tuple[Split, ...] | None:
        async def fetch() -> tuple[Split, ...]:
            if (rows := (await self._get("SPLITS", symbol, symbol=_spell(symbol))).data) is None:
                raise self.unknown(symbol)
            splits = [(_day(row.effective_date), row.split_factor) for row in rows]
            return tuple(Split(day, ratio) for day, ratio in splits if day and ratio > 0 and day <= until)

        if self._has_splits:
            try:
                return (await self._splits.get((symbol, until), self._max_age, fetch)).value
            except (NotFound, ProviderDown) as error:
                self._has_splits = not isinstance(error, OutsidePlan)
        return None

    async def _currency(self, symbol: str) -> str:
        """Only a search names it, and one exchange can list in several."""

        async def fetch() -> str:
            for row in (await self._get("SYMBOL_SEARCH", symbol, keywords=_spell(symbol))).listings:
                if row.symbol == _spell(symbol) and row.currency:
                    return row.currency.replace("GBX", "GBp")
            raise ProviderDown(f"{self.name} does not say which currency {symbol} is in. Try its US listing.")

        if kind(symbol) == "foreign":
            return (await self._currencies.get(symbol, 30 * 86400, fetch)).value
        return "USD" if kind(symbol) == "us" else pair_of(symbol)[1]

    async def _wrapped(self, symbol: str, bars: Bars) -> History:
        zone = NEW_YORK if _is_share(symbol) else "UTC"
        zone = SUFFIXES[symbol.rpartition(".")[2]][1] if kind(symbol) == "foreign" else zone
        return History(
            symbol=symbol,
            currency=await self._currency(symbol),
            zone=zone,
            provider=self.name,
            bars=bars,
            start=bars.day(0),
            as_of=bars.day(-1),
            live=is_unfinished(zone, bars.day(-1)),
            decimals=4 if kind(symbol) == "fx" else 2,
        )

    async def _get(self, function: str, subject: str, /, **params: str) -> _Reply:
        """Failures come with HTTP 200. Their text can repeat the key, so it goes no further than here."""
        for _ in range(2):
            response = await self._http.get(
                self._host, "/query", {"function": function, **params, "apikey": self._key}
            )
            reply = self._checked(response).json(_Reply)
            notice = f"{reply.information}{reply.note}{reply.message}".lower()
            if "apikey" in reply.error.lower():
                raise NotConfigured(f"{self.name} rejected the key. Check ALPHA_VANTAGE_API_KEY.")
            if reply.error or "invalid input" in notice:
                raise self.unknown(subject)
            if not notice:
                return reply
            if "per second" in notice:
                await self._http.pause(self._host, 1)
            elif any(words in notice for words in ("rate limit", "requests per day", "call frequency")):
                pause = 60 if "per minute" in notice else 3600
                await self._http.pause(self._host, pause)
                raise over_limit(self._host, pause)
            elif "premium" in notice:
                raise self.outside_plan()
            else:
                raise NotConfigured(f"{self.name} refused the request. Check ALPHA_VANTAGE_API_KEY.")
        raise over_limit(self._host, 1)


def _is_share(symbol: str) -> bool:
    return kind(symbol) in ("us", "foreign")


def _spell(symbol: str) -> str:
    root, _, suffix = symbol.rpartition(".")
    return f"{root}.{SUFFIXES[suffix][0]}" if root else symbol


def _within(limits: tuple[float, float], ratio: float) -> bool:
    return limits[0] <= ratio <= limits[1]


def _day(text: str) -> date | None:
    """A missing date is the text "None"."""
    return date.fromisoformat(text) if text[:1].isdigit() and not text.startswith("0000") else None


def _adjusted(bars: Bars, splits: tuple[Split, ...]) -> Bars:
    rows = []
    for day, *prices, volume in zip(*bars[:6], strict=True):
        shares = shares_since(date.fromordinal(day), splits, date.max)
        rows.append((day, *(price / shares for price in prices), volume * shares))
    return from_rows(rows)

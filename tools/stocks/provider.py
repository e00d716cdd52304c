"""What a price provider offers. Symbols going in and out are spelled as in symbols.py."""

from abc import ABC, abstractmethod
from dataclasses import replace
from datetime import date, datetime
from typing import NamedTuple

from msgspec import Struct

from tools.errors import NotFound, ProviderDown
from tools.http import Http, Provider, Response
from tools.stocks.bars import Dividend, History, Split

PATIENCE = 1.2  # seconds to wait for a permit while another provider could answer
LAST_PATIENCE = 6


class OutsidePlan(ProviderDown):
    """The key works, but its plan does not include this."""


class Match(NamedTuple):
    symbol: str
    name: str


class Article(Struct, frozen=True):
    title: str
    publisher: str | None
    published: datetime
    url: str | None


class Actions(NamedTuple):
    provider: str
    currency: str
    dividends: tuple[Dividend, ...]
    splits: tuple[Split, ...]


class PriceProvider(ABC):
    name: str
    days_with_quote: int  # how much history `latest` brings along
    reach: int  # how many days back the plan is expected to go

    def __init__(self, http: Http, host: Provider) -> None:
        self._http = http
        self._host = host

    def be_patient(self) -> None:
        """Nobody comes after this provider, so a short wait for a permit beats a refusal."""
        self._host = replace(self._host, patience=LAST_PATIENCE)

    def unknown(self, symbol: str) -> NotFound:
        return NotFound(f"{self.name} has no prices for {symbol}. Check the ticker, or try the name.")

    def no_news(self, symbol: str) -> NotFound:
        return NotFound(f"{self.name} has no news for {symbol}. Check the ticker, or try the name.")

    def outside_plan(self) -> OutsidePlan:
        return OutsidePlan(
            f"The {self.name} plan does not include that data. It needs a larger plan, or Yahoo."
        )

    def _checked(self, response: Response) -> Response:
        if response.status != 200:
            raise ProviderDown(f"{self.name} refused the request (HTTP {response.status}). Try again later.")
        return response

    @abstractmethod
    def covers(self, symbol: str) -> bool: ...

    @abstractmethod
    async def latest(self, symbol: str) -> History:
        """The newest price, in one request."""

    @abstractmethod
    async def history(self, symbol: str, since: date) -> History:
        """Daily bars from `since`, or from as early as the plan allows, up to now."""

    @abstractmethod
    async def search(self, words: str) -> list[Match]:
        """Listings, the likeliest first."""

    @abstractmethod
    async def news(self, symbol: str) -> list[Article]: ...

    @abstractmethod
    async def actions(self, symbol: str, since: date) -> Actions: ...

"""A price history, held as columns so that thousands fit in memory."""

from array import array
from bisect import bisect_right
from collections.abc import Sequence
from datetime import date, datetime
from math import fsum, prod
from typing import NamedTuple

from msgspec import Struct

from tools.results import Source

EPOCH = date(1970, 1, 1).toordinal()
EARLIEST = date(1900, 1, 1)
LONGEST_CLOSURE = 12  # days; bars further apart than this are not neighbouring sessions


class Split(Struct, frozen=True):
    date: date
    ratio: float  # new shares for each old one


class Dividend(Struct, frozen=True):
    ex_date: date
    amount: float  # for each of today's shares
    pay_date: date | None = None


class Bars(NamedTuple):
    """Oldest first and adjusted for splits. Days are ordinals; 0 stands for a figure that is missing."""

    days: Sequence[int]
    open: Sequence[float]
    high: Sequence[float]
    low: Sequence[float]
    close: Sequence[float]
    volume: Sequence[float]
    with_dividends: Sequence[float] = ()

    def day(self, index: int) -> date:
        return date.fromordinal(self.days[index])

    def index_on(self, day: date) -> int:
        """The last bar on or before the day, or -1."""
        return bisect_right(self.days, day.toordinal()) - 1

    def average(self, length: int, index: int) -> float | None:
        return fsum(self.close[index + 1 - length : index + 1]) / length if index + 1 >= length else None


def pack(days: Sequence[int], *columns: Sequence[float | None]) -> Bars:
    return Bars(array("i", days), *map(_floats, columns))


def _floats(column: Sequence[float | None]) -> Sequence[float]:
    return array("d", column if all(column) else [value or 0 for value in column])  # type: ignore[arg-type]


def from_rows(rows: Sequence[Sequence[float]]) -> Bars:
    """Bars from rows of day, open, high, low, close and volume, in any order."""
    by_day = {int(row[0]): row[1:] for row in rows if row[4] > 0}
    days = sorted(by_day)
    return pack(days, *(zip(*map(by_day.__getitem__, days), strict=True) if days else [()] * 5))


def tidy(value: float) -> float:
    """269.70001220703125 is how single precision spells 269.7."""
    short = float(f"{value:.7g}")
    return short if array("f", [short])[0] == value else value


def percent_change(before: float, after: float) -> float:
    return (after - before) / abs(before) * 100


class History(Struct, frozen=True, kw_only=True):
    """One provider's reply. It is replaced whole, never extended, so a split cannot leave a cliff in it."""

    symbol: str
    name: str | None = None
    currency: str
    zone: str
    provider: str
    url: str | None = None
    bars: Bars
    start: date  # the provider has left out nothing from this day on
    daily: bool = True
    as_of: datetime | date
    price: float | None = None  # as of `as_of`, if the provider gives it apart from the bars
    previous_close: float | None = None
    live: bool = False  # the session of `as_of` has not ended
    market_open: bool | None = None  # None: the reply does not say
    next_open: datetime | None = None
    decimals: int = 2
    splits: tuple[Split, ...] | None = None  # None: not known
    dividends: tuple[Dividend, ...] = ()
    notes: tuple[str, ...] = ()
    stale: bool = False

    @property
    def day(self) -> date:
        return self.as_of.date() if isinstance(self.as_of, datetime) else self.as_of

    def close_before(self, day: date) -> float | None:
        index = bisect_right(self.bars.days, day.toordinal() - 1) - 1
        if not self.daily or index < 0 or day.toordinal() - self.bars.days[index] > LONGEST_CLOSURE:
            return None
        return tidy(self.bars.close[index])

    def source(self, day: date | None = None) -> Source:
        """Credit for figures that end on `day`."""
        as_of = self.as_of if day in (None, self.day) else day
        period = "end of day" if self.market_open is None and not self.live else None
        return Source(
            provider=self.provider, as_of=as_of or self.as_of, url=self.url, period=period, stale=self.stale
        )


def shares_since(day: date, splits: Sequence[Split], until: date) -> float:
    """How many shares one share held on `day` has become."""
    return prod(split.ratio for split in splits if day < split.date <= until)

"""The results of a question about financial figures."""

from datetime import date

from msgspec import Struct

from tools.results import Result


class Figure(Struct, frozen=True, kw_only=True, omit_defaults=True):
    period: str
    value: float | None  # None: not reported
    start: date | None = None
    end: date | None = None
    derived: bool = False
    approximate: bool = False
    as_filed: float | None = None  # before later splits
    year_on_year_percent: float | None = None
    margin_percent: float | None = None
    tag: str | None = None
    url: str | None = None


class Financials(Result, frozen=True, kw_only=True):
    company: str
    ticker: str | None


class FinancialFigure(Financials, frozen=True, kw_only=True):
    metric: str
    period: str
    value: float | None  # None: not reported
    unit: str
    start: date | None = None
    end: date | None = None
    derived: bool = False
    approximate: bool = False
    as_filed: float | None = None
    year_on_year_percent: float | None = None
    margin_percent: float | None = None
    tag: str | None = None
    url: str | None = None


class FinancialSeries(Financials, frozen=True, kw_only=True):
    metric: str
    unit: str
    figures: tuple[Figure, ...]
    yearly_growth_percent: float | None  # compounded, from the first year to the last


class Line(Struct, frozen=True, kw_only=True, omit_defaults=True):
    metric: str
    value: float | None
    unit: str
    derived: bool = False
    approximate: bool = False
    year_on_year_percent: float | None = None
    margin_percent: float | None = None


class Valuation(Struct, frozen=True, kw_only=True):
    price_to_earnings: float
    price: float
    price_of: str
    eps_ttm: float
    eps_to: date
    currency: str


class FinancialOverview(Financials, frozen=True, kw_only=True):
    period: str
    start: date | None
    end: date | None
    lines: tuple[Line, ...]
    valuation: Valuation | None = None


class PriceToEarnings(Financials, frozen=True, kw_only=True):
    valuation: Valuation | None  # None: the notes say why

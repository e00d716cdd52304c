"""Cards for figures from a company's reports."""

from datetime import date

from adapters.messages import Button, Card
from bot.cards.figures import amount, percent, price, sparkline
from bot.cards.registry import card_for
from tools.sec.figures import (
    Figure,
    FinancialFigure,
    FinancialOverview,
    Financials,
    FinancialSeries,
    Line,
    PriceToEarnings,
    Valuation,
)

SHORT_NAMES = {"operating cash flow": "op. cash flow", "operating income": "op. income"}


def titled(name: str, ticker: str | None, subject: str = "") -> str:
    return " · ".join(filter(None, (f"{name} ({ticker})" if ticker else name, subject)))


def _capital(words: str) -> str:
    return words[0].upper() + words[1:]


def _value(figure: FinancialFigure | Figure | Line, unit: str) -> str:
    if figure.value is None:
        return "not reported"
    currency, _, per_share = unit.partition("/")
    if unit == "percent":
        text = percent(figure.value, signed=False)
    elif per_share:
        text = price(figure.value, currency, decimals=2 if round(figure.value, 2) == figure.value else 3)
    else:
        text = amount(figure.value, unit)
    return "≈" * figure.approximate + text


def _cells(figure: Figure | Line, unit: str) -> tuple[str, str]:
    growth = figure.year_on_year_percent
    return _value(figure, unit) + "*" * figure.derived, "" if growth is None else f"{growth:+,.1f}%"


def _derived_note(figures: tuple[Figure | Line, ...]) -> tuple[str, ...]:
    return ("* derived from reported figures",) if any(figure.derived for figure in figures) else ()


def _dates(start: date | None, end: date | None) -> str:
    return f"{start} to {end}" if start else f"As of {end}" if end else ""


def _fields(fields: dict[str, str | None]) -> tuple[tuple[str, str], ...]:
    return tuple((name, value) for name, value in fields.items() if value)


def _buttons(result: Financials, metric: str, *periods: str) -> tuple[Button, ...]:
    commands = (
        (period, " ".join(f"/financials {result.ticker} {metric} {period}".split())) for period in periods
    )
    return tuple(Button(_capital(period), command) for period, command in commands if result.ticker)


def _ratio(valuation: Valuation) -> str:
    share, earnings = (price(value, valuation.currency) for value in (valuation.price, valuation.eps_ttm))
    return f"{valuation.price_to_earnings:,.1f} ({valuation.price_of} at {share}, TTM diluted EPS {earnings})"


@card_for.register
def _figure(result: FinancialFigure, pictures: bool) -> Card:
    growth, margin = result.year_on_year_percent, None if result.unit == "percent" else result.margin_percent
    fields = {
        "Period": _dates(result.start, result.end),
        "Year on year": None if growth is None else percent(growth),
        "Margin": None if margin is None else percent(margin, signed=False),
        "As first filed": None if result.as_filed is None else f"{result.as_filed:,}",
        "XBRL tag": result.tag,
    }
    return Card(
        title=titled(result.company, result.ticker, f"{result.metric}, {result.period}"),
        url=result.url,
        headline=_value(result, result.unit) + " (derived)" * result.derived,
        fields=_fields(fields),
        buttons=_buttons(result, result.metric, "by quarter", "by year") if result.value is not None else (),
    )


@card_for.register
def _series(result: FinancialSeries, pictures: bool) -> Card:
    values = [figure.value for figure in result.figures if figure.value is not None]
    rows = ((figure.period, str(figure.end or ""), *_cells(figure, result.unit)) for figure in result.figures)
    growth = result.yearly_growth_percent
    return Card(
        title=titled(result.company, result.ticker, result.metric),
        headline=sparkline(values) if len(values) > 2 else "",
        table=(("Period", "Ended", "Value", "YoY"), *rows),
        fields=_fields({"Growth a year": None if growth is None else percent(growth)}),
        notes=_derived_note(result.figures),
    )


@card_for.register
def _overview(result: FinancialOverview, pictures: bool) -> Card:
    rows = [
        (_capital(SHORT_NAMES.get(line.metric, line.metric)), *_cells(line, line.unit))
        for line in result.lines
    ]
    margins = (
        f"{line.metric} {line.margin_percent:.1f}%"
        for line in result.lines
        if line.margin_percent is not None
    )
    fields = {
        "Period": _dates(result.start, result.end),
        "Margins": ", ".join(margins),
        "P/E": _ratio(result.valuation) if result.valuation else None,
    }
    return Card(
        title=titled(result.company, result.ticker, result.period),
        table=(("Figure", "Value", "YoY"), *rows) if result.end else (),
        fields=_fields(fields),
        notes=_derived_note(result.lines),
        buttons=_buttons(result, "", "latest quarter", "TTM"),
    )


@card_for.register
def _price_to_earnings(result: PriceToEarnings, pictures: bool) -> Card:
    headline = _ratio(result.valuation) if result.valuation else ""
    return Card(title=titled(result.company, result.ticker, "P/E"), headline=headline)

"""Cards for prices, trends, charts, returns, news and dividends."""

from fractions import Fraction
from math import floor, log10
from typing import Literal

from adapters.messages import Button, Card, Chart, Link, Series
from bot.cards.figures import amount, percent, price, sparkline
from bot.cards.registry import card_for
from tools.stocks.bars import Dividend
from tools.stocks.events import Dividends, News
from tools.stocks.past import DayPrice, Trend
from tools.stocks.plots import Plot
from tools.stocks.quotes import Priced, Quote
from tools.stocks.returns import Comparison, PriceChart

RANGES = ("1m", "6m", "1y", "5y", "max")
SPARK_SESSIONS = 21
MAX_COMMAND = 100


def _title(result: Priced | News) -> str:
    return f"{result.name} ({result.symbol})" if result.name else result.symbol


def _decimals(result: Priced, level: float) -> int:
    """Enough for four digits of a price under 1."""
    return max(result.decimals, 3 - floor(log10(level))) if 0 < level < 1 else result.decimals


def _money(result: Priced, value: float | None) -> str | None:
    return price(value, result.currency, _decimals(result, value)) if value else None


def _span(result: Priced, low: float | None, high: float | None) -> str | None:
    return f"{_money(result, low)} – {_money(result, high)}" if low and high else None


def _headline(result: Quote | DayPrice | PriceChart, level: float) -> str:
    decimals = _decimals(result, level)
    figure = price(level, result.currency, decimals)
    if result.change is None or result.change_percent is None:
        return figure
    change = price(result.change, result.currency, decimals, signed=True)
    return f"{figure}  {change} ({percent(result.change_percent)})"


def _tone(change: float | None) -> Literal["neutral", "up", "down"]:
    return "neutral" if not change else "up" if change > 0 else "down"


def _fields(*pairs: tuple[str, str | None]) -> tuple[tuple[str, str], ...]:
    return tuple((name, value) for name, value in pairs if value)


def _ranges(command: str) -> tuple[Button, ...]:
    buttons = tuple(Button(period.upper(), f"{command} {period}") for period in RANGES)
    return buttons if len(buttons[-1].command) <= MAX_COMMAND else ()


def _chart_button(result: Priced) -> tuple[Button, ...]:
    return (Button("Chart", f"/chart {result.symbol} 1y"),)


def _chart(result: Priced, plot: Plot, period: str) -> Chart:
    return Chart(
        title=f"{_title(result)}, {period}",
        unit=result.currency,
        days=plot.days,
        lines=(Series(result.symbol, plot.closes),),
        overlays=tuple(Series(f"{length}-day average", values) for length, values in plot.averages.items()),
        volume=plot.volume,
        caption=f"{result.sources[0].provider}, {plot.days[0]} to {plot.days[-1]}",
    )


@card_for.register
def _quote(result: Quote, pictures: bool) -> Card:
    plot, lines, chart = result.plot, list[Link](), None
    if plot and pictures:
        months = max(1, round((plot.days[-1] - plot.days[0]).days / 30.4))
        chart = _chart(result, plot, f"{months} month{'s' * (months > 1)}")
    elif plot:
        closes = plot.closes[-SPARK_SESSIONS:]
        lines.append(Link(f"{sparkline(closes)} {len(closes)} sessions"))
    return Card(
        title=_title(result),
        url=result.sources[0].url,
        headline=_headline(result, result.price),
        lines=tuple(lines),
        fields=_fields(
            ("Previous close", _money(result, result.previous_close)),
            ("Day's range", _span(result, result.day_low, result.day_high)),
            ("Volume", amount(result.volume) if result.volume else None),
            ("52-week range", _span(result, result.low_52_weeks, result.high_52_weeks)),
            ("50-day average", _money(result, result.sma_50)),
            ("200-day average", _money(result, result.sma_200)),
        ),
        tone=_tone(result.change),
        chart=chart,
        buttons=_ranges(f"/chart {result.symbol}") if pictures else _chart_button(result),
    )


@card_for.register
def _day_price(result: DayPrice, pictures: bool) -> Card:
    return Card(
        title=f"{_title(result)}, {result.date:%a} {result.date}",
        url=result.sources[0].url,
        headline=_headline(result, result.close),
        fields=_fields(
            ("Open", _money(result, result.open)),
            ("High", _money(result, result.high)),
            ("Low", _money(result, result.low)),
            ("Close" if result.is_close else "Latest", _money(result, result.close)),
            ("Volume", f"{result.volume:,.0f}" if result.volume else None),
            ("Pre-market", _money(result, result.pre_market)),
            ("After hours", _money(result, result.after_hours)),
        ),
        tone=_tone(result.change),
    )


@card_for.register
def _trend(result: Trend, pictures: bool) -> Card:
    averages = (
        ("5-day", result.sma_5, result.percent_from_sma_5),
        ("50-day", result.sma_50, result.percent_from_sma_50),
        ("200-day", result.sma_200, result.percent_from_sma_200),
    )
    rows = ((name, _money(result, value) or "n/a", _percent(gap)) for name, value, gap in averages)
    return Card(
        title=f"{_title(result)}, trend on {result.date}",
        url=result.sources[0].url,
        headline=" · ".join(filter(None, (_money(result, result.price), result.trend))),
        lines=tuple(map(Link, result.signals)),
        table=(("Average", "Value", "Price vs it"), *rows),
        tone=_tone({"uptrend": 1, "downtrend": -1}.get(result.trend or "")),
        buttons=_chart_button(result),
    )


@card_for.register
def _price_chart(result: PriceChart, pictures: bool) -> Card:
    return Card(
        title=f"{_title(result)}, {result.period}",
        url=result.sources[0].url,
        headline=_headline(result, result.end_price),
        fields=_fields(
            (f"Close on {result.start_date}", _money(result, result.start_price)),
            ("Range of closes", _span(result, result.lowest_close, result.highest_close)),
        ),
        tone=_tone(result.change),
        chart=_chart(result, result.plot, result.period),
        buttons=_ranges(f"/chart {result.symbol}"),
    )


def _percent(value: float | None) -> str:
    return "n/a" if value is None else percent(value)


@card_for.register
def _comparison(result: Comparison, pictures: bool) -> Card:
    symbols = [each.symbol for each in result.returns]
    ranked = sorted(result.returns, key=lambda each: -each.price_return_percent)
    rows = [
        (each.symbol, percent(each.price_return_percent), _percent(each.total_return_percent))
        for each in ranked
    ]
    width = 2 + any(each.total_return_percent is not None for each in ranked)
    names = " · ".join(f"{each.symbol}: {each.name}" for each in ranked if each.name)
    providers = ", ".join(dict.fromkeys(source.provider for source in result.sources))
    return Card(
        title=f"{' vs '.join(symbols)}, {result.period}",
        lines=tuple(
            Link(line)
            for line in (f"From the close of {result.start_date} to {result.end_date}", names)
            if line
        ),
        table=tuple(row[:width] for row in [("Symbol", "Price return", "Total return"), *rows]),
        chart=Chart(
            title=f"Price return, {result.period}",
            unit="%",
            days=result.days,
            lines=tuple(map(Series, symbols, result.paths)),
            caption=f"{providers}, {result.start_date} to {result.end_date}, without dividends",
        ),
        buttons=_ranges(f"/compare {', '.join(symbols)}"),
    )


@card_for.register
def _news(result: News, pictures: bool) -> Card:
    lines = (
        Link(
            f"{each.title} ({', '.join(filter(None, (each.publisher, f'{each.published:%Y-%m-%d}')))})",
            each.url,
        )
        for each in result.articles
    )
    return Card(title=f"{_title(result)}, news", lines=tuple(lines))


@card_for.register
def _dividends(result: Dividends, pictures: bool) -> Card:
    def money(value: float) -> str:
        return price(value, result.currency, max(2, len(f"{value:.4f}".rstrip("0").partition(".")[2])))

    def row(dividend: Dividend) -> tuple[str, str]:
        return str(dividend.ex_date), money(dividend.amount)

    lines = [Link("Next: ex-dividend on {}, {}".format(*row(each))) for each in result.upcoming[-1:]]
    for split in result.splits:
        ratio = Fraction(split.ratio).limit_denominator(10_000)
        lines.append(Link(f"{ratio.numerator}-for-{ratio.denominator} split on {split.date}"))
    count = f"{result.payments} dividend{'s' * (result.payments > 1)}"
    return Card(
        title=f"{_title(result)}, dividends and splits, {result.period}",
        headline=f"{money(result.total_per_share)} a share in {count}" if result.payments else "No dividends",
        lines=tuple(lines) + (() if result.splits else (Link("No splits in this period."),)),
        table=(("Ex-dividend date", "Amount"), *map(row, result.dividends)) if result.dividends else (),
    )

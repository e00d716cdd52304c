"""Figures from the books as results: one period, a series or an overview, with growth and margins."""

from collections.abc import Iterable
from datetime import date
from typing import TypedDict

from msgspec.structs import asdict, replace

from tools.results import Source
from tools.sec.books import Books, Entry
from tools.sec.client import PROVIDER
from tools.sec.figures import Figure, FinancialFigure, FinancialOverview, FinancialSeries, Line
from tools.sec.filers import Filer
from tools.sec.filings import company_url, index_url
from tools.sec.fiscal import LENGTHS
from tools.sec.metrics import CAVEATS, GROSS_PROFIT, OVERVIEW, REVENUE, Metric
from tools.sec.periods import MAX_PERIODS, Period, Step, label

MAX_SOURCES = 2


class Heading(TypedDict):
    company: str
    ticker: str | None
    sources: tuple[Source, ...]
    notes: tuple[str, ...]


class Statements:
    """Builds one result, and collects the notes and filings behind its figures."""

    def __init__(self, filer: Filer, books: Books) -> None:
        self._filer, self._books = filer, books
        self._used: list[tuple[Metric, str, Entry]] = []

    def single(self, metric: Metric, period: Period) -> FinancialFigure:
        shown = metric.margin_of or metric
        if period.step == "latest":
            period = Period("quarter" if shown.at_a_date else self._usual_step())
        figure = self._figure(metric, period.numbers(self._books.calendar)[-1], period)
        missing = () if figure.value is not None else (self._explain_missing(metric, figure.period),)
        return FinancialFigure(
            **self._heading(figure.period, missing),
            metric=metric.name,
            unit=self._unit(metric),
            **asdict(figure),
        )

    def series(self, metric: Metric, period: Period) -> FinancialSeries | FinancialFigure:
        numbers = period.numbers(self._books.calendar)
        figures = [self._figure(metric, number, period) for number in numbers[-MAX_PERIODS:]]
        known = [index for index, figure in enumerate(figures) if figure.value is not None]
        if not known:
            return self.single(metric, period)
        notes = [f"Only the last {MAX_PERIODS} periods are shown."] if len(numbers) > MAX_PERIODS else []
        if known[0]:
            notes.append(f"The SEC's data has no figure before {figures[known[0]].period}.")
        first, last, years = figures[known[0]].value or 0, figures[known[-1]].value or 0, known[-1] - known[0]
        compounds = period.step == "year" and years > 1 and first > 0 and last > 0 and not metric.margin_of
        return FinancialSeries(
            **self._heading(f"{figures[known[0]].period} to {figures[-1].period}", notes),
            metric=metric.name,
            unit=self._unit(metric),
            figures=tuple(figures[known[0] :]),
            yearly_growth_percent=((last / first) ** (1 / years) - 1) * 100 if compounds else None,
        )

    def overview(self, period: Period) -> FinancialOverview:
        period = Period(self._usual_step()) if period.step == "latest" else period
        number = period.numbers(self._books.calendar)[-1]
        figures = {metric: self._figure(metric, number, period) for metric in OVERVIEW}
        name = figures[REVENUE].period
        dated = next((figure for figure in figures.values() if figure.end), figures[REVENUE])
        missing = () if dated.end else (self._explain_missing(REVENUE, name),)
        lines = tuple(
            Line(
                metric=metric.name,
                unit=self._unit(metric),
                **{key: value for key, value in asdict(figure).items() if key in Line.__struct_fields__},
            )
            for metric, figure in figures.items()
        )
        heading = self._heading(name, missing, explain=False)
        return FinancialOverview(**heading, period=name, start=dated.start, end=dated.end, lines=lines)

    def _usual_step(self) -> Step:
        """The last fiscal year, unless the company has yet to report one."""
        calendar = self._books.calendar
        return "year" if Period("year").numbers(calendar)[-1] in calendar.ends else "quarter"

    def _unit(self, metric: Metric) -> str:
        return "percent" if metric.margin_of else self._books.unit(metric)

    def _figure(self, asked: Metric, number: int, period: Period) -> Figure:
        metric, quarters = asked.margin_of or asked, 1 if period.step == "quarter" else 4
        name = label(number, quarters, metric.at_a_date)
        if not (entry := self._books.entry(metric, number, quarters)):
            return Figure(period=name, value=None)
        self._used.append((metric, name, entry))
        before = self._books.entry(metric, number - 4, quarters)
        revenue = self._books.entry(REVENUE, number, quarters) if metric.has_margin else None
        # Growth from or to a loss has no meaningful percentage.
        grows = (
            before and before.value > 0 and entry.value >= 0 and (entry.end - before.end).days in LENGTHS[4]
        )
        figure = Figure(
            period=name,
            value=int(entry.value) if entry.value == int(entry.value) else entry.value,
            start=entry.start,
            end=entry.end,
            derived=bool(entry.working),
            approximate=entry.approximate,
            as_filed=entry.as_filed,
            year_on_year_percent=(entry.value / before.value - 1) * 100 if before and grows else None,
            margin_percent=entry.value / revenue.value * 100 if revenue and revenue.value > 0 else None,
            tag=entry.tag,
            url=index_url(self._filer.cik, entry.accession),
        )
        return (
            replace(figure, value=figure.margin_percent, year_on_year_percent=None)
            if asked.margin_of
            else figure
        )

    def _explain_missing(self, metric: Metric, period: str) -> str:
        words = f"{metric.name[0].upper()}{metric.name[1:]} for {period} is not reported in the SEC's data."
        if not (newest := self._books.newest(metric.margin_of or metric)):
            return words
        return f"{words} The newest figure is for the period ended {newest.end}."

    def _notes(self, explain: bool) -> Iterable[str]:
        for metric, _, entry in self._used:
            if entry.tag in CAVEATS:
                yield CAVEATS[entry.tag]
            if metric is GROSS_PROFIT and " - " in entry.tag:
                yield "Gross profit is not reported, so it is derived as revenue minus cost of revenue."
            elif entry.as_filed is not None:
                yield "Adjusted for stock splits since it was filed."
            elif entry.working and explain:
                several = len(self._used) > 1 and entry.working.endswith("months")
                yield f"Derived: {'each year-to-date minus the one before' if several else entry.working}."
            if entry.approximate and metric.kind == "per share":
                yield "EPS worked out from other periods is approximate: the announced figure can differ."
            elif entry.approximate:
                yield "Approximate: the company restated some of the periods that this is worked out from."

    def _heading(self, period: str, notes: Iterable[str], explain: bool = True) -> Heading:
        filings = sorted({(entry.filed, entry.accession) for _, _, entry in self._used}, reverse=True)
        cik, newest = self._filer.cik, self._books.facts.newest
        sources = tuple(
            Source(provider=PROVIDER, period=period, as_of=filed, url=index_url(cik, accession))
            for filed, accession in filings[:MAX_SOURCES]
        ) or (Source(provider=PROVIDER, as_of=newest.filed if newest else date.min, url=company_url(cik)),)
        notes = tuple(dict.fromkeys((*notes, *self._notes(explain))))
        return Heading(company=self._filer.name, ticker=self._filer.ticker, sources=sources, notes=notes)

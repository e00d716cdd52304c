"""The weather tool."""

import asyncio
from collections.abc import Sequence
from datetime import datetime
from statistics import fmean
from typing import Literal

from msgspec.structs import replace

from tools.errors import BadArgument, ToolError
from tools.results import Asker, Source
from tools.weather.clock import zone_of
from tools.weather.periods import FORECAST_DAYS, parse_period
from tools.weather.regions import FAHRENHEIT_COUNTRIES, US_AND_TERRITORIES
from tools.weather.results import Day, Place, Summary, WeatherReport, WeatherWarning, depth, temperature
from tools.weather.service import Outlook, Weather

MAX_LISTED_DAYS = 14
Checked = tuple[tuple[WeatherWarning, ...], Source] | None


async def get_weather(
    weather: Weather,
    asker: Asker,
    place: str | None = None,
    when: str | None = None,
    units: Literal["celsius", "fahrenheit"] | None = None,
) -> WeatherReport:
    """Current, forecast or past weather.

    Args:
        place: City, as the user wrote it. Null for their home.
        when: Null for now, or "tomorrow", "weekend", "5 days", a date, "DATE to DATE".
        units: Only if the user asks.
    """
    if not (name := (place or "").strip() or asker.home):
        raise BadArgument("Which place? Try /weather Boston, or save one with /bellwether set home Boston.")
    found, others = await weather.locate(name)
    today = datetime.now(zone_of(found.timezone)).date()
    period = await parse_period(when, today)
    warned = found.country_code in US_AND_TERRITORIES and period.last >= today
    check = asyncio.create_task(_check_warnings(weather, found)) if warned else None
    outlook = await weather.outlook(found, when, today, period)
    custom = found.country_code in FAHRENHEIT_COUNTRIES
    report = WeatherReport(
        place=found,
        preferred_units=units or asker.units or ("fahrenheit" if custom else "celsius"),
        today=outlook.today,
        when=when,
        now=outlook.now,
        days=_listed(outlook.days),
        summary=_summary(outlook.days) if len(outlook.days) > 2 else None,
        other_matches=others,
        sources=outlook.sources,
        notes=_notes(outlook),
    )
    if not check:
        return report
    await asyncio.sleep(0)  # enough for warnings that are in the cache
    if check.done():
        return _with_warnings(report, check.result())

    async def amended() -> WeatherReport:
        return _with_warnings(report, await check)

    asker.amendments.append(asyncio.create_task(amended()))
    return _with_warnings(report, None)


async def _check_warnings(weather: Weather, place: Place) -> Checked:
    try:
        return await weather.warnings(place)
    except ToolError:
        return None


def _with_warnings(report: WeatherReport, checked: Checked) -> WeatherReport:
    if not checked:
        note = "US weather warnings have not been checked: see weather.gov."
        return replace(report, us_warnings="unknown", notes=(*report.notes, note))
    warnings, source = checked
    return replace(report, us_warnings=warnings or "none active", sources=(*report.sources, source))


def _listed(days: tuple[Day, ...]) -> tuple[Day, ...]:
    """The longer the period, the less of each day, so that the model's share stays small."""
    if len(days) > MAX_LISTED_DAYS:
        return ()
    return days if len(days) <= 2 else tuple(replace(day, sunrise=None, sunset=None) for day in days)


def _notes(outlook: Outlook) -> tuple[str, ...]:
    period, notes = outlook.period, list(outlook.notes)
    missing = (period.last - period.first).days + 1 - len(outlook.days)
    if period.just_now and not outlook.now:
        notes.append("There is no current reading for this place.")
    if missing and not period.just_now:
        notes.append(f"There is no data for {missing} of the days from {period.first} to {period.last}.")
    if period.cut_short:
        notes.append(f"Forecasts cover up to {FORECAST_DAYS} days, so this one ends on {period.last}.")
    if period.first < outlook.today:
        notes.append("Past weather is modelled, so a station's readings may differ.")
    return tuple(notes)


def _summary(days: Sequence[Day]) -> Summary:
    highs = {day.date: day.high for day in days if day.high}
    lows = {day.date: day.low for day in days if day.low}
    falls = [day.precipitation.mm for day in days if day.precipitation]
    hottest = max(highs, key=lambda day: highs[day].celsius) if highs else None
    coldest = min(lows, key=lambda day: lows[day].celsius) if lows else None
    return Summary(
        first_day=days[0].date,
        last_day=days[-1].date,
        highest=highs[hottest] if hottest else None,
        hottest_day=hottest,
        lowest=lows[coldest] if coldest else None,
        coldest_day=coldest,
        mean_high=temperature(fmean(high.celsius for high in highs.values())) if highs else None,
        mean_low=temperature(fmean(low.celsius for low in lows.values())) if lows else None,
        total_precipitation=depth(sum(falls)) if len(falls) == len(days) else None,
    )

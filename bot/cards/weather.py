"""The weather card."""

from datetime import date

from adapters.messages import Button, Card, Link
from bot.cards.registry import card_for
from tools.weather.results import Day, Depth, Speed, Summary, Temperature, WeatherReport, WeatherWarning

MAX_COMMAND = 100
MAX_WARNINGS = 5
Fields = list[tuple[str, str | None]]


@card_for.register
def weather_card(report: WeatherReport, pictures: bool) -> Card:
    metric = report.preferred_units == "celsius"
    headline, days = "", report.days
    fields: Fields = []
    if now := report.now:
        headline = _join(_degrees(now.temperature, metric), now.sky)
        wind = _speed(now.wind, metric)
        fields += [
            ("Feels like", _degrees(now.feels_like, metric)),
            ("Humidity", None if now.humidity_percent is None else f"{now.humidity_percent:.0f}%"),
            ("Wind", f"{wind} from {now.wind_from}" if wind and now.wind_from else wind),
        ]
    if report.summary:
        fields += [] if now else _summary_fields(report.summary, metric)
        headline = headline or f"{report.summary.first_day} to {report.summary.last_day}"
    elif len(days) == 1 and not now:
        headline = _join(_day_name(days[0].date, report.today), days[0].sky)
        fields += _day_fields(days[0], metric)
    else:
        fields += [(_day_name(day.date, report.today), _day_line(day, metric)) for day in days]
    warnings = report.us_warnings if isinstance(report.us_warnings, tuple) else ()
    if report.us_warnings == "none active":
        fields.append(("US warnings", "None active"))
    return Card(
        title=f"Weather in {report.place.name}",
        headline=headline,
        lines=_warning_lines(warnings),
        fields=tuple((name, value) for name, value in fields if value),
        table=_table(days, metric) if report.summary and days else (),
        tone="warning" if warnings else "neutral",
        buttons=tuple(
            Button(other, command)
            for other in report.other_matches
            if len(command := f"/weather {other} {report.when or ''}".rstrip()) <= MAX_COMMAND
        ),
    )


def _join(*parts: str | None) -> str:
    return ", ".join(filter(None, parts))


def _number(value: float) -> str:
    return f"{round(value, 1) + 0.0:.1f}"  # adding zero turns -0.0 into 0.0


def _degrees(value: Temperature | None, metric: bool) -> str | None:
    if not value:
        return None
    celsius, fahrenheit = f"{_number(value.celsius)}°C", f"{_number(value.fahrenheit)}°F"
    return f"{celsius} ({fahrenheit})" if metric else f"{fahrenheit} ({celsius})"


def _speed(value: Speed | None, metric: bool) -> str | None:
    return None if not value else (f"{value.kmh:.1f} km/h" if metric else f"{value.mph:.1f} mph")


def _depth(value: Depth | None, metric: bool) -> str | None:
    return None if not value else (f"{value.mm:,.1f} mm" if metric else f"{value.inches:.2f} in")


def _chance(day: Day) -> str | None:
    return None if day.precipitation_chance_percent is None else f"{day.precipitation_chance_percent:.0f}%"


def _day_name(day: date, today: date) -> str:
    relative = {-1: "Yesterday", 0: "Today", 1: "Tomorrow"}.get((day - today).days)
    return f"{relative or format(day, '%A')} {day}"


def _day_line(day: Day, metric: bool) -> str:
    return _join(
        day.sky and day.sky.capitalize(),
        f"high {_degrees(day.high, metric)}" if day.high else None,
        f"low {_degrees(day.low, metric)}" if day.low else None,
        f"{_chance(day)} chance of precipitation" if day.precipitation_chance_percent else None,
    )


def _day_fields(day: Day, metric: bool) -> Fields:
    return [
        ("High", _degrees(day.high, metric)),
        ("Low", _degrees(day.low, metric)),
        (
            "Precipitation",
            _join(_depth(day.precipitation, metric), _chance(day) and f"{_chance(day)} chance"),
        ),
        ("Wind up to", _speed(day.max_wind, metric)),
        ("Sunrise", day.sunrise),
        ("Sunset", day.sunset),
    ]


def _summary_fields(summary: Summary, metric: bool) -> Fields:
    highest, lowest = _degrees(summary.highest, metric), _degrees(summary.lowest, metric)
    return [
        ("Highest", highest and f"{highest} on {summary.hottest_day}"),
        ("Lowest", lowest and f"{lowest} on {summary.coldest_day}"),
        ("Mean high", _degrees(summary.mean_high, metric)),
        ("Mean low", _degrees(summary.mean_low, metric)),
        ("Total precipitation", _depth(summary.total_precipitation, metric)),
    ]


def _table(days: tuple[Day, ...], metric: bool) -> tuple[tuple[str, ...], ...]:
    def high_low(day: Day, scale: str) -> str:
        return "/".join(str(round(getattr(value, scale))) if value else "–" for value in (day.high, day.low))

    scales = ("celsius", "fahrenheit") if metric else ("fahrenheit", "celsius")
    header = ("Day", *(f"°{scale[0].upper()}" for scale in scales), "Precip", "Sky")
    rows = (
        (
            f"{day.weekday} {day.date.day}",
            *(high_low(day, scale) for scale in scales),
            _chance(day) or _depth(day.precipitation, metric) or "–",
            day.sky or "–",
        )
        for day in days
    )
    return (header, *rows)


def _warning_lines(warnings: tuple[WeatherWarning, ...]) -> tuple[Link, ...]:
    lines = []
    for warning in warnings[:MAX_WARNINGS]:
        times = (("from", warning.starts), ("until", warning.ends))
        span = "".join(f" {word} {moment:%a %Y-%m-%d %H:%M %Z}" for word, moment in times if moment)
        lines.append(Link(f"⚠ {warning.event}{span}"))
    if len(warnings) > MAX_WARNINGS:
        lines.append(Link(f"{len(warnings) - MAX_WARNINGS} more warnings", "https://www.weather.gov/"))
    return tuple(lines)

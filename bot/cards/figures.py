"""How figures and their sources are written on cards."""

from collections.abc import Sequence
from datetime import date, datetime

from adapters.messages import Link
from tools.results import Source

SIGNS = {"USD": "$", "EUR": "€", "GBP": "£"}
SCALES = ((1e12, "T"), (1e9, "B"), (1e6, "M"))


def _with_unit(value: float, digits: str, unit: str | None, signed: bool) -> str:
    sign = "-" if value < 0 else "+" if signed else ""
    if unit in SIGNS:
        return f"{sign}{SIGNS[unit]}{digits}"
    return f"{sign}{digits}p" if unit == "GBp" else f"{sign}{digits} {unit or ''}".rstrip()


def price(value: float, unit: str | None, decimals: int = 2, signed: bool = False) -> str:
    """$269.70, 337.05p, 2,689.31 points."""
    return _with_unit(value, f"{abs(value):,.{decimals}f}", unit, signed)


def amount(value: float, unit: str | None = None) -> str:
    """$383.285B, 14.681B shares, 25,000."""
    size, suffix = next(((size, suffix) for size, suffix in SCALES if abs(value) >= size), (1, ""))
    digits = f"{abs(value) / size:,.3f}".rstrip("0").rstrip(".") if suffix else f"{abs(value):,.0f}"
    return _with_unit(value, digits + suffix, unit, signed=False)


def percent(value: float, signed: bool = True) -> str:
    return f"{value:+,.2f}%" if signed else f"{value:,.2f}%"


def sparkline(values: Sequence[float]) -> str:
    low, span = min(values), max(values) - min(values)
    return "".join("▁▂▃▄▅▆▇█"[round((value - low) / span * 7) if span else 3] for value in values)


def moment(when: datetime | date) -> str:
    return f"{when:%Y-%m-%d %H:%M %Z}".rstrip() if isinstance(when, datetime) else when.isoformat()


def credit(source: Source) -> Link:
    stale = "stale: the provider is failing, so this is the last known value" if source.stale else None
    parts = (source.provider, source.period, f"as of {moment(source.as_of)}", stale)
    return Link(" · ".join(filter(None, parts)), source.url)

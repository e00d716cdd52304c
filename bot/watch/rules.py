"""What is stored for each kind of watch, and how it reads in words."""

from datetime import date, timedelta
from math import floor, log10
from typing import Literal

from msgspec import Struct
from msgspec.json import decode

from bot.cards.figures import price
from bot.store.watches import Watch
from tools.sec.forms import Form

Direction = Literal["above", "below", "up", "down", "moves"]
LEVELS = ("above", "below")
# A filing can be listed days after its date. The SEC's staff letters come weeks later, and count as old.
LATE_FILINGS = timedelta(10)


class PriceRule(Struct, frozen=True, array_like=True, gc=False):
    direction: Direction
    currency: str
    set_on: date  # the session of the quote that it was set against
    set_at: float  # that quote's price


class PriceState(Struct, frozen=True, array_like=True, gc=False):
    threshold: float  # in the listing's unit for today's shares, or a percentage
    fired_on: date | None  # for a level, None again once the price has come back
    splits: tuple[date, ...] = ()  # those that the threshold allows for


class FilingRule(Struct, frozen=True, kw_only=True):
    company: str
    ticker: str | None
    form: Form | None = None  # None is any form
    trades: tuple[str, ...] = ()  # for insiders: "purchase", "sale" or both


class Seen(Struct, frozen=True):
    """A filing is old if it is dated before `horizon`, or its accession number is here."""

    horizon: date
    accessions: dict[str, date] = {}


class BriefRule(Struct, frozen=True):
    cron: str
    when: str  # the same in words
    zone: str
    question: str | None


class BriefState(Struct, frozen=True):
    next_at: float
    since: date  # a company that is new to the watchlist shows its filings from this day on
    filings: dict[int, Seen] = {}


def money(value: float, currency: str) -> str:
    """With as many decimals as it needs, up to seven digits in all."""
    most = max(2, 6 - floor(log10(value)))
    return price(value, currency, max(2, len(f"{value:.{most}f}".partition(".")[2].rstrip("0"))))


def price_condition(rule: PriceRule, threshold: float) -> str:
    if rule.direction in LEVELS:
        return f"{rule.direction} {money(threshold, rule.currency)}"
    return f"{rule.direction} {threshold:g}% in a day"


def filing_condition(rule: FilingRule) -> str:
    if rule.trades:
        return f"insider {' and '.join(f'{kind}s' for kind in rule.trades)}"
    if not rule.form:
        return "any new filing"
    return f"new {'Form ' * rule.form.label.isdigit()}{rule.form.label} filings"


def describe(watch: Watch) -> str:
    if watch.kind == "price":
        threshold = decode(watch.state, type=PriceState).threshold
        return f"{watch.subject} {price_condition(decode(watch.rule, type=PriceRule), threshold)}"
    if watch.kind == "filing":
        filing = decode(watch.rule, type=FilingRule)
        return f"{filing.ticker or filing.company} {filing_condition(filing)}"
    brief = decode(watch.rule, type=BriefRule)
    return f"{brief.when} {brief.zone}" + (f": {brief.question}" if brief.question else "")

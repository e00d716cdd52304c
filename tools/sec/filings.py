"""A company's profile and its list of filings."""

from datetime import date, timedelta
from itertools import chain, repeat, zip_longest
from urllib.parse import quote

from msgspec import Struct

from tools.http import Response
from tools.sec.forms import ITEMS, PERIODIC

# Links are for people, so they lead to the SEC even when requests go through a proxy.
SITE = "https://www.sec.gov"


def folder(cik: int, accession: str) -> str:
    return f"/Archives/edgar/data/{cik}/{quote(accession.replace('-', ''), safe='')}"


def index_path(cik: int, accession: str) -> str:
    return f"{folder(cik, accession)}/{quote(accession, safe='')}-index.htm"


def index_url(cik: int, accession: str) -> str:
    return SITE + index_path(cik, accession)


def company_url(cik: int) -> str:
    return f"{SITE}/edgar/browse/?CIK={cik}"


class Filing(Struct, frozen=True, gc=False):
    cik: int
    accession: str
    form: str
    filed: date
    period_end: date | None
    document: str
    item_codes: tuple[str, ...]

    @property
    def path(self) -> str:
        return f"{folder(self.cik, self.accession)}/{quote(self.document)}"

    @property
    def url(self) -> str:
        return SITE + self.path if self.document else index_url(self.cik, self.accession)

    @property
    def year(self) -> int:
        """For a report, the year in which its period ends; else the year of filing."""
        if self.period_end and self.form.startswith(PERIODIC):
            return (self.period_end - timedelta(days=15)).year  # a 53-week year can spill into January
        return self.filed.year

    @property
    def items(self) -> tuple[str, ...]:
        """An 8-K's items in plain words. Nearly all have exhibits, so that item shows only when alone."""
        codes = [code for code in self.item_codes if code != "9.01"] or self.item_codes
        return tuple(ITEMS.get(code, f"Item {code}") for code in codes)


class _Columns(Struct, rename="camel"):
    accession_number: list[str] = []
    form: list[str] = []
    filing_date: list[date] = []
    report_date: list[str | None] = []
    primary_document: list[str | None] = []
    items: list[str | None] = []

    def rows(self, cik: int) -> tuple[Filing, ...]:
        rows = zip(self.accession_number, self.form, self.filing_date, strict=False)
        extras = zip_longest(self.report_date, self.primary_document, self.items)
        return tuple(
            Filing(
                cik,
                accession,
                form,
                filed,
                date.fromisoformat(end) if end else None,
                document or "",
                tuple(items.replace(" ", "").split(",")) if items and form.startswith("8-K") else (),
            )
            for (accession, form, filed), (end, document, items) in zip(
                rows, chain(extras, repeat((None, None, None))), strict=False
            )
        )


class Page(Struct, rename="camel"):
    """Older filings, in a file of their own."""

    name: str
    filing_from: date
    filing_to: date


class _Lists(Struct):
    recent: _Columns | None = None
    files: list[Page] = []


class _Address(Struct, rename="camel"):
    street1: str | None = None
    street2: str | None = None
    city: str | None = None
    state_or_country: str | None = None
    state_or_country_description: str | None = None
    zip_code: str | None = None
    country: str | None = None

    def __str__(self) -> str:
        region = self.state_or_country_description or self.country or self.state_or_country
        parts = (self.street1, self.street2, self.city, " ".join(filter(None, (region, self.zip_code))))
        return ", ".join(filter(None, parts))


class _Wire(Struct, rename="camel"):
    name: str = ""
    sic_description: str | None = None
    tickers: list[str] = []
    exchanges: list[str | None] = []
    state_of_incorporation: str | None = None
    addresses: dict[str, _Address | None] | None = None
    filings: _Lists | None = None


class Submissions:
    def __init__(self, cik: int, response: Response) -> None:
        wire = response.json(_Wire)
        addresses, lists = wire.addresses or {}, wire.filings or _Lists()
        self.name = wire.name
        self.industry = wire.sic_description or None
        self.exchanges = dict(zip_longest(wire.tickers, wire.exchanges[: len(wire.tickers)]))
        self.address = str(addresses.get("business") or "") or str(addresses.get("mailing") or "") or None
        # EDGAR's codes for places outside the US hold a digit.
        self.incorporated_abroad = any(map(str.isdigit, wire.state_of_incorporation or ""))
        self.filings = lists.recent.rows(cik) if lists.recent else None  # newest first
        self.reports = [each for each in self.filings or () if each.form in PERIODIC and each.document]
        self.pages = sorted(lists.files, key=lambda page: page.filing_to, reverse=True)


def parse_page(cik: int, response: Response) -> tuple[Filing, ...]:
    return response.json(_Columns).rows(cik)

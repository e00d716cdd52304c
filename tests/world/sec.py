"""Both SEC hosts on one port: made-up filings for a few real tickers, or the recorded ones."""

import itertools
import time
from collections import defaultdict, deque
from datetime import UTC, date, datetime

from aiohttp import web

from tests.world import sec_data as made_up
from tests.world.sec_data import DAY
from tests.world.service import Service, shared_bytes, shared_json

USER_AGENT = "Example Org admin@example.com"
UNDECLARED = "<html><h1>Your Request Originates from an Undeclared Automated Tool</h1></html>"
TOO_FAST = "<html><title>SEC.gov | Request Rate Threshold Exceeded</title></html>"

# CIK, name, tickers, last month of the fiscal year, quarterly sales, shares by class
COMPANIES = (
    (1045810, "NVIDIA CORP", ["NVDA"], 1, 50e9, {"A": 24_000_000_000}),
    (320193, "Apple Inc.", ["AAPL"], 9, 100e9, {"A": 15_000_000_000}),
    (
        1652044,
        "Alphabet Inc.",
        ["GOOGL", "GOOG"],
        12,
        90e9,
        {"A": 58 * 10**8, "B": 8 * 10**8, "C": 54 * 10**8},
    ),
    (789019, "MICROSOFT CORP", ["MSFT"], 6, 70e9, {"A": 7_400_000_000}),
    (1318605, "Tesla, Inc.", ["TSLA"], 12, 25e9, {"A": 3_200_000_000}),
)


class Sec(Service):
    def __init__(self):
        super().__init__()
        self.per_second = 10  # None lifts the limit
        self.refusals = 0
        self.files = {}  # path: text, bytes or JSON
        self._recorded = {}
        self._tickers = {}
        self._arrivals = deque()
        self._serial = itertools.count(1)
        self.today = datetime.now(UTC).date()
        for company in COMPANIES:
            self._make_up(*company)

    def routes(self):
        return [web.get("/{path:.*}", self._get)]

    def env(self):
        return {"SEC_WWW_URL": self.url, "SEC_DATA_URL": self.url, "SEC_USER_AGENT": USER_AGENT}

    def use_recorded(self):
        """Serve the recordings in place of the made-up data."""
        index = shared_json("recorded/sec/index.json")
        rows = index["files"] if isinstance(index, dict) else index
        self._recorded = {row["url_path"]: row for row in rows if row["default_for_url"]}
        self.files.clear()

    def add(self, cik, name, tickers, facts=None, **profile):
        """Add a company with no filings yet. `facts` comes from `sec_data.company_facts`."""
        self._tickers |= dict.fromkeys(tickers, cik)
        if not self._recorded:
            listed = self.files.setdefault("/files/company_tickers.json", {})
            for ticker in tickers:
                listed[str(len(listed))] = {"cik_str": cik, "ticker": ticker, "title": name}
        address = {
            "street1": "1 EXAMPLE WAY",
            "city": "SPRINGFIELD",
            "stateOrCountry": "CA",
            "zipCode": "90000",
        }
        self.files[f"/submissions/CIK{cik:010}.json"] = {
            "cik": f"{cik:010}",
            "name": name,
            "sicDescription": "Technology",
            "tickers": tickers,
            "exchanges": ["Nasdaq"] * len(tickers),
            "addresses": {"business": address},
            "filings": {"recent": defaultdict(list), "files": []},
        } | profile
        if facts:
            self.files[f"/api/xbrl/companyfacts/CIK{cik:010}.json"] = {"cik": cik, "entityName": name} | facts

    def file(
        self, ticker, form, items="", code="S", *, filed=None, period="", body=None, exhibit=None, **row
    ):
        """Add the newest filing, and return its accession number.

        `items` is an 8-K's, as "2.02,9.01"; `code` is a Form 4's. `row` may give `accession` and `document`.
        """
        cik, filed = self._tickers[ticker], filed or self.today
        profile = self.files[f"/submissions/CIK{cik:010}.json"]
        items = items if isinstance(items, str) else ",".join(items)
        accession = row.get("accession") or f"{cik:010}-{str(filed)[2:4]}-{next(self._serial):06}"
        folder = f"/Archives/edgar/data/{cik}/{accession.replace('-', '')}"
        is_form4 = form in ("4", "4/A")
        document = row.get("document") or ("form4.xml" if is_form4 else "filing.htm")
        columns = {
            "accessionNumber": accession,
            "filingDate": str(filed),
            "reportDate": str(period),
            "acceptanceDateTime": f"{filed}T16:30:00.000Z",
            "form": form,
            "items": items,
            "primaryDocument": f"xslF345X05/{document}" if is_form4 else document,
        }
        for column, value in columns.items():
            profile["filings"]["recent"][column].insert(0, value)
        if f"{folder}/{document}" not in self._recorded:
            text = made_up.current_report(profile["name"], items.split(","))
            self.files[f"{folder}/{document}"] = body or (
                made_up.form4(cik, filed, code) if is_form4 else text
            )
            documents = {document: form} | ({"ex99.htm": "EX-99.1"} if exhibit else {})
            self.files[f"{folder}/{accession}-index.htm"] = made_up.index_page(folder, documents)
            self.files[f"{folder}/ex99.htm"] = exhibit
        return accession

    def _make_up(self, cik, name, tickers, year_end_month, quarterly_sales, classes):
        def sales(month):
            return round(quarterly_sales * 1.007 ** (month - self.today.year * 12), -8)

        self.add(cik, name, tickers)
        tags, shares = defaultdict(list), sum(classes.values())
        for year, quarter, month in made_up.reports(year_end_month, self.today):
            end: date = made_up.month_end(month)
            filed, form = end + 30 * DAY, "10-K" if quarter == 4 else "10-Q"
            self.file(tickers[0], "4", code="SAPF"[quarter - 1], filed=end + 10 * DAY)
            release = made_up.release(name, sales(month))
            self.file(tickers[0], "8-K", "2.02,9.01", filed=filed - DAY, exhibit=release)
            body = made_up.report(name, classes, end + 20 * DAY)
            accession = self.file(tickers[0], form, filed=filed, period=end, body=body)
            filing = (filed, form, year, "FY" if quarter == 4 else f"Q{quarter}", accession)
            for tag, *figure in made_up.statements(sales, shares, quarter, month):
                tags[tag].append(made_up.fact(*figure, *filing))
            if len(classes) == 1:
                count = made_up.fact(shares, None, end + 20 * DAY, *filing)
                tags["EntityCommonStockSharesOutstanding"].append(count)
        facts = {"cik": cik, "entityName": name} | made_up.company_facts(tags)
        self.files[f"/api/xbrl/companyfacts/CIK{cik:010}.json"] = facts

    def _refusal(self, request):
        now = time.monotonic()
        self._arrivals.append(now)
        while self._arrivals[0] <= now - 1:
            self._arrivals.popleft()
        if "@" not in request.headers.get("User-Agent", ""):
            return UNDECLARED
        return TOO_FAST if self.per_second and len(self._arrivals) > self.per_second else None

    async def _get(self, request):
        if refusal := self._refusal(request):
            self.refusals += 1
            return web.Response(status=403, text=refusal, content_type="text/html")
        body = self.files.get(request.path)
        if isinstance(body, dict):
            return web.json_response(body)
        if body:
            return web.Response(body=body, content_type="text/html")
        if row := self._recorded.get(request.path_qs):
            body = shared_bytes(f"recorded/sec/{row['file']}")
            return web.Response(body=body, status=row["status"], content_type=row["content_type"])
        status, code = (403, "AccessDenied") if request.path.startswith("/Archives") else (404, "NoSuchKey")
        return web.Response(
            status=status, text=f"<Error><Code>{code}</Code></Error>", content_type="application/xml"
        )

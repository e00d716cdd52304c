"""The SEC's EDGAR system: each file fetched once, parsed off the event loop and cached."""

import asyncio
import math
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar
from urllib.parse import quote

from tools.cache import Cache, Cached
from tools.errors import BadArgument, NotFound, ProviderDown
from tools.http import Http, Provider, Response
from tools.sec.client import PROVIDER, Client
from tools.sec.cover import Cover, parse_cover
from tools.sec.documents import Passage, parse_document, parse_exhibits
from tools.sec.facts import Facts
from tools.sec.filers import Directory, Filer
from tools.sec.filings import Filing, Page, Submissions, folder, index_path, parse_page
from tools.sec.form4 import Form4, parse_form4

T = TypeVar("T")

DAY = 86_400
LIST_SECONDS = 60
FACTS_SECONDS = 600
MAX_NAME_CHARS = 120
TICKERS = "/files/company_tickers.json"


class Edgar:
    def __init__(self, http: Http, www_url: str, data_url: str, user_agent: str | None) -> None:
        self._client = Client(http, www_url, data_url, user_agent)
        self._directory: Cache[Directory] = Cache(1, keep_stale=30 * DAY)
        self._submissions: Cache[Submissions] = Cache(32, keep_stale=DAY)
        self._pages: Cache[tuple[Filing, ...]] = Cache(8)
        self._facts: Cache[Facts] = Cache(12, keep_stale=DAY)
        self._covers: Cache[Cover] = Cache(256)
        self._documents: Cache[tuple[Passage, ...]] = Cache(8)
        self._exhibits: Cache[tuple[tuple[str, str], ...]] = Cache(256)
        self._forms4: Cache[Form4 | None] = Cache(1000)

    async def _load(
        self,
        cache: Cache[T],
        host: Provider,
        path: str,
        parse: Callable[[Response], T],
        max_age: float,
        what: str,
    ) -> Cached[T]:
        async def fetch() -> T:
            if (response := await self._client.get(host, path)) is None:
                raise NotFound(f"{PROVIDER} has no {what}.")
            return await asyncio.to_thread(parse, response)

        return await cache.get(path, max_age, fetch)

    async def _archived(self, cache: Cache[T], path: str, parse: Callable[[bytes], T]) -> T:
        """A filed document never changes."""
        what = "copy of that document. Try another filing"
        found = await self._load(
            cache, self._client.www, path, lambda reply: parse(reply.body), math.inf, what
        )
        return found.value

    async def directory(self) -> Directory:
        try:
            return (await self._load(self._directory, self._client.www, TICKERS, Directory, DAY, "")).value
        except NotFound:
            raise ProviderDown(f"{PROVIDER}'s list of companies is missing. Try again later.") from None

    def suggest(self, typed: str) -> list[tuple[str, str]]:
        """Labels and tickers, from memory: empty until `directory` has been awaited."""
        known = self._directory.peek(TICKERS)
        return known.value.suggest(typed[:MAX_NAME_CHARS]) if known else []

    async def find(self, company: str) -> Filer:
        """The filer with this ticker, name or CIK."""
        typed = " ".join(company.split())
        if not typed or len(typed) > MAX_NAME_CHARS:
            raise BadArgument("Name one company by its ticker or name, such as AAPL or Apple.")
        if number := re.fullmatch(r"(?:CIK:? ?)?([0-9]{4,10})", typed, re.I):
            profile = (await self.submissions(int(number[1]))).value
            return Filer(int(number[1]), profile.name, next(iter(profile.exchanges), None))
        if filer := (await self.directory()).find(typed):
            return filer
        raise NotFound(
            f"I found no SEC filer called {typed!r}. Try its US ticker or its CIK; "
            "most funds and companies listed only abroad are not there."
        )

    async def submissions(self, cik: int, max_age: float = LIST_SECONDS) -> Cached[Submissions]:
        path, what = f"/submissions/CIK{cik:010}.json", f"filing list for CIK {cik}. Check the company"
        return await self._load(
            self._submissions, self._client.data, path, partial(Submissions, cik), max_age, what
        )

    async def filings(self, cik: int, max_age: float = LIST_SECONDS) -> Sequence[Filing]:
        """The last year's or the last thousand, newest first."""
        filings = (await self.submissions(cik, max_age)).value.filings
        if filings is None:
            raise ProviderDown(f"{PROVIDER} sent no filing list for CIK {cik}. Try again later.")
        return filings

    async def older_filings(self, cik: int, page: Page) -> Sequence[Filing]:
        path, what = (
            f"/submissions/{quote(page.name, safe='')}",
            "list of older filings. Ask for a recent one",
        )
        return (
            await self._load(self._pages, self._client.data, path, partial(parse_page, cik), DAY, what)
        ).value

    async def facts(self, filer: Filer) -> Cached[Facts]:
        path = f"/api/xbrl/companyfacts/CIK{filer.cik:010}.json"
        what = f"financial data for {filer.name}, as with most funds and new filers. Try its filings"
        return await self._load(self._facts, self._client.data, path, Facts, FACTS_SECONDS, what)

    async def cover(self, report: Filing) -> Cover:
        return await self._archived(self._covers, report.path, parse_cover)

    async def passages(self, path: str) -> Sequence[Passage]:
        return await self._archived(self._documents, path, parse_document)

    async def exhibits(self, filing: Filing) -> Sequence[tuple[str, str]]:
        """The type and path of each exhibit."""
        try:
            named = await self._archived(
                self._exhibits, index_path(filing.cik, filing.accession), parse_exhibits
            )
        except NotFound:
            # The index has a second address, outside the filing's folder.
            path = f"/Archives/edgar/data/{filing.cik}/{quote(filing.accession, safe='')}-index.html"
            named = await self._archived(self._exhibits, path, parse_exhibits)
        return [(kind, f"{folder(filing.cik, filing.accession)}/{name}") for kind, name in named]

    async def form4(self, filing: Filing) -> Form4 | None:
        """None if missing or unreadable. Its trades are this company's only if `issuer_cik` says so."""
        # The listed document is a rendering, in a folder of its own, of the XML file of the same name.
        path = f"{folder(filing.cik, filing.accession)}/{quote(filing.document.rpartition('/')[2])}"
        try:
            return await self._archived(self._forms4, path, parse_form4)
        except NotFound:
            return None

"""Filing alerts. What is new is told by accession number, since the SEC rewrites its times."""

import asyncio
from collections.abc import Sequence

from msgspec.json import decode

from adapters.messages import Answer, Card, Link
from bot.cards.figures import credit
from bot.cards.financials import titled
from bot.cards.sec import trade_line
from bot.cards.watch import remove_button
from bot.store.feeds import Feed, Pace
from bot.store.watches import Watch
from bot.watch.rules import LATE_FILINGS, FilingRule, Seen, filing_condition
from bot.watch.watcher import Change, Polled
from tools.errors import ProviderDown
from tools.results import Source
from tools.sec.client import PROVIDER
from tools.sec.edgar import Edgar
from tools.sec.filings import Filing, company_url
from tools.sec.form4 import Form4
from tools.sec.forms import describe
from tools.sec.insiders import summarise
from tools.sec.lookups import list_source
from tools.stocks.sessions import today

PER_SECOND = 2  # of the SEC's 10
FORMS_A_ROUND = 20
LINES_A_POST = 10
MAX_POSTS = 10


async def current_filings(edgar: Edgar, cik: int, max_age: float) -> tuple[Sequence[Filing], Source]:
    """Never a stale list: as a starting point, it would make old filings look new."""
    listed = await edgar.submissions(cik, max_age)
    if listed.stale or listed.value.filings is None:
        raise ProviderDown(f"{PROVIDER} is not sending that list of filings. Try again in a minute.")
    return listed.value.filings, list_source(cik, listed)


def wanted(rule: FilingRule, filing: Filing) -> bool:
    if rule.trades:
        return filing.form == "4"  # an amendment would announce the same trade again
    return not rule.form or rule.form.matches(filing.form, filing.item_codes)


def unseen(seen: Seen, filings: Sequence[Filing]) -> list[Filing]:
    """Oldest first."""
    new = {f.accession: f for f in filings if f.filed >= seen.horizon and f.accession not in seen.accessions}
    return sorted(new.values(), key=lambda filing: filing.filed, reverse=True)[::-1]


def having_seen(seen: Seen, filings: Sequence[Filing]) -> Seen:
    newest = min(today(), max((filing.filed for filing in filings), default=seen.horizon))
    horizon = max(seen.horizon, newest - LATE_FILINGS)
    known = seen.accessions | {filing.accession: filing.filed for filing in filings}
    return Seen(horizon, {accession: filed for accession, filed in known.items() if filed >= horizon})


def filing_line(filing: Filing, ticker: str | None = None) -> Link:
    parts = (ticker, str(filing.filed), filing.form, "; ".join(filing.items) or describe(filing.form))
    return Link(" · ".join(filter(None, parts)), filing.url)


class FilingPoller:
    def __init__(self, edgar: Edgar, poll_seconds: float) -> None:
        self.pace = Pace(PER_SECOND, at_once=1, lease_seconds=45, round_seconds=poll_seconds)
        self._edgar = edgar
        self._gap = min(1 / PER_SECOND, poll_seconds)

    async def poll(self, feed: Feed) -> Polled:
        filings, source = await current_filings(self._edgar, int(feed.subject), max_age=0)
        forms: dict[str, Form4 | None] = {}
        changes = []
        for watch in feed.watches:
            rule, seen = decode(watch.rule, type=FilingRule), decode(watch.state, type=Seen)
            new = [filing for filing in unseen(seen, filings) if wanted(rule, filing)]
            if rule.trades:
                new = await self._read(new, forms)
                lines = [line for f in new for line in _trade_lines(rule, f, forms[f.accession])]
            else:
                lines = list(map(filing_line, new))
            if new:
                changes.append(Change(watch, having_seen(seen, new), _posts(watch, rule, lines, source)))
        return Polled(changes)

    async def _read(self, filings: Sequence[Filing], forms: dict[str, Form4 | None]) -> list[Filing]:
        """Those that can be told of now. The rest wait for a later round."""
        ready = []
        for filing in filings:
            if filing.accession not in forms:
                if len(forms) >= FORMS_A_ROUND:
                    break
                await asyncio.sleep(self._gap)
                try:
                    forms[filing.accession] = await self._edgar.form4(filing)
                except ProviderDown:
                    break
            # A document can reach the archive a little after its filing is listed.
            if forms[filing.accession] or filing.filed < today():
                ready.append(filing)
        return ready


def _trade_lines(rule: FilingRule, filing: Filing, form: Form4 | None) -> list[Link]:
    if not form:
        return [Link(f"{filing.filed} · a Form 4 that I could not read", filing.url)]
    groups = ([trade for trade in form.trades if trade.kind == kind] for kind in rule.trades)
    return [
        trade_line(summarise(filing, form, group))
        for group in groups
        if group and form.issuer_cik == filing.cik
    ]


def _posts(watch: Watch, rule: FilingRule, lines: list[Link], source: Source) -> list[Answer]:
    if (over := len(lines) - LINES_A_POST * MAX_POSTS) > 0:
        lines = [
            Link(f"{over + 1:,} earlier ones are on EDGAR", company_url(int(watch.subject))),
            *lines[over + 1 :],
        ]
    cards = (
        Card(
            title=f"Alert {watch.id}: {titled(rule.company, rule.ticker, filing_condition(rule))}",
            lines=tuple(lines[at : at + LINES_A_POST]),
            sources=(credit(source),),
            buttons=(remove_button("alert", watch.id),),
        )
        for at in range(0, len(lines), LINES_A_POST)
    )
    return [Answer(cards=(card,), notify=None if at else watch.user) for at, card in enumerate(cards)]

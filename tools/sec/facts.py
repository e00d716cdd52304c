"""A company's XBRL facts, cut down to the tags that our metrics read."""

from collections import Counter
from itertools import chain

import msgspec
from msgspec import Raw, Struct

from tools.http import Response
from tools.sec.fiscal import Calendar, Fact
from tools.sec.forms import PERIODIC
from tools.sec.metrics import TAGS

COVER_SHARES = "EntityCommonStockSharesOutstanding"


class _File(Struct):
    facts: dict[str, dict[str, Raw]] = {}


class _Concept(Struct):
    units: dict[str, list[Raw]] = {}


_FACT = msgspec.json.Decoder(Fact, strict=False)


def _periodic(rows: list[Raw]) -> list[Fact]:
    """Proxy statements and 8-Ks repeat figures too, but only reports are the record."""
    facts = []
    for row in rows:
        try:
            fact = _FACT.decode(row)
        except msgspec.ValidationError:
            continue
        if fact.form.startswith(PERIODIC):
            facts.append(fact)
    return facts


class Facts:
    def __init__(self, response: Response) -> None:
        self._facts: dict[tuple[str, str], list[Fact]] = {}
        for taxonomy, concepts in response.json(_File).facts.items():
            wanted = {COVER_SHARES} if taxonomy == "dei" else TAGS
            for tag in sorted(concepts.keys() & wanted):
                for unit, rows in response._replace(body=bytes(concepts[tag])).json(_Concept).units.items():
                    self._facts.setdefault((tag, unit), []).extend(_periodic(rows))
        statements = [facts for (tag, _), facts in self._facts.items() if tag != COVER_SHARES]
        self.calendar = Calendar(chain.from_iterable(statements))
        self.newest = max(
            chain.from_iterable(self._facts.values()), key=lambda fact: fact.filed, default=None
        )
        self.currency = self._reporting_currency()

    def get(self, tag: str, unit: str) -> list[Fact]:
        return self._facts.get((tag, unit), [])

    def _reporting_currency(self) -> str:
        """The commonest in the newest report: a convenience copy in dollars covers one year only."""
        money = {key: facts for key, facts in self._facts.items() if key[1].split("/")[0].isupper()}
        last = max((fact.end for facts in money.values() for fact in facts), default=None)
        reports = {fact.accn for facts in money.values() for fact in facts if fact.end == last}
        counts: Counter[str] = Counter()
        for (_, unit), facts in money.items():
            counts[unit.split("/")[0]] += sum(fact.accn in reports for fact in facts)
        return max(counts, key=lambda currency: (counts[currency], currency != "USD"), default="USD")

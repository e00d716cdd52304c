"""Form 4: an insider's transactions."""

import re
from datetime import date
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from msgspec import Struct

# Only purchases and sales are trades. Awards and tax withholding carry prices too.
KINDS = {
    "P": "purchase",
    "S": "sale",
    "A": "award",
    "M": "exercise",
    "X": "exercise",
    "F": "tax withholding",
    "G": "gift",
    "C": "conversion",
    "D": "return to issuer",
}
ROLES = {"isDirector": "Director", "isOfficer": "Officer", "isTenPercentOwner": "10% owner"}


class Trade(Struct, frozen=True):
    day: date
    kind: str  # a value of KINDS, "derivative award" or "other"
    shares: float
    price: float | None


class Form4(Struct, frozen=True):
    issuer_cik: int  # a company's list also holds the forms that it filed as an owner of others
    owner: str
    role: str
    planned: bool  # under a Rule 10b5-1 trading plan
    trades: tuple[Trade, ...]


def _text(element: Element, path: str) -> str:
    return " ".join((element.findtext(path) or "").split())


def _is_set(element: Element, path: str) -> bool:
    return _text(element, path).lower() in ("1", "true")


def _trade(row: Element) -> Trade | None:
    kind = KINDS.get(_text(row, "transactionCoding/transactionCode"), "other")
    if row.tag == "derivativeTransaction":
        # An exercise shows in both tables, and an option's price is not a share's.
        if kind != "award":
            return None
        kind = "derivative award"
    if not (shares := _text(row, "transactionAmounts/transactionShares/value")):
        return None
    price = float(_text(row, "transactionAmounts/transactionPricePerShare/value") or 0)
    day = date.fromisoformat(_text(row, "transactionDate/value")[:10])
    return Trade(day, kind, float(shares), price or None)


def parse_form4(body: bytes) -> Form4 | None:
    """None if it is not a readable Form 4."""
    try:
        return _parse(ElementTree.fromstring(body.strip()))
    except (ElementTree.ParseError, ValueError):
        return None


def _parse(root: Element) -> Form4:
    owners = [_text(owner, "rptOwnerName") for owner in root.iterfind("reportingOwner/reportingOwnerId")]
    relation = "reportingOwner/reportingOwnerRelationship/"
    roles = [role for flag, role in ROLES.items() if _is_set(root, relation + flag)]
    footnotes = " ".join(note.text or "" for note in root.iterfind("footnotes/footnote"))
    # Forms before April 2023 have no box for a trading plan, and name it in a footnote.
    has_box = root.find("aff10b5One") is not None
    rows = [*root.iterfind("*/nonDerivativeTransaction"), *root.iterfind("*/derivativeTransaction")]
    return Form4(
        issuer_cik=int(_text(root, "issuer/issuerCik")),
        owner=" and ".join(owners) if len(owners) < 3 else f"{owners[0]} and {len(owners) - 1} others",
        role=_text(root, relation + "officerTitle") or ", ".join(roles),
        planned=_is_set(root, "aff10b5One") if has_box else bool(re.search(r"10b5-?1", footnotes, re.I)),
        trades=tuple(filter(None, map(_trade, rows))),
    )

"""The cover page of a report: the only place that counts each class of shares."""

import re
from datetime import date

from msgspec import Struct
from selectolax.lexbor import LexborHTMLParser, LexborNode

# The cover follows the hidden header, which runs to megabytes for a bank.
COVER_BYTES = 400_000


class Cover(Struct, frozen=True):
    classes: dict[str, int]
    as_of: date | None
    depositary: bool  # what is listed is a receipt for some number of shares


def _class_name(context: LexborNode) -> str:
    members = " ".join(node.text() for node in context.css(r"xbrldi\:explicitmember"))
    name = re.sub(r"\S+:|Member\b", "", members).strip()
    if letter := re.search(r"(Class|Series)([A-Z]\d?)(?![a-z])", name):
        return " ".join(letter.groups())
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name) or "Common"


def _context(body: bytes, name: str) -> LexborNode | None:
    found = re.search(
        rb"<xbrli:context id=[\"']%s[\"'].*?</xbrli:context>" % re.escape(name.encode()), body, re.S
    )
    return LexborHTMLParser(found[0]).body if found else None


def parse_cover(body: bytes) -> Cover:
    start = max(body.find(b"</ix:header>"), 0)
    hidden = body[max(body.find(b"<ix:hidden>"), 0) : max(body.find(b"</ix:hidden>"), 0)]
    page = LexborHTMLParser(hidden + body[start : start + COVER_BYTES])
    counts: dict[str, tuple[str, int]] = {}
    as_of = None
    for node in page.css('[name="dei:EntityCommonStockSharesOutstanding"]'):
        reference, scale = node.attributes.get("contextref") or "", node.attributes.get("scale") or "0"
        number = re.fullmatch(r"\d+(\.\d+)?", re.sub(r"[,\s]", "", node.text()))
        if number and scale.isdigit() and (context := _context(body, reference)):
            counts[reference] = _class_name(context), round(float(number[0]) * 10 ** int(scale))
            if day := re.search(r"\d{4}-\d\d-\d\d", context.text(separator=" ")):
                as_of = date.fromisoformat(day[0])
    classes: dict[str, int] = {}
    for name, count in counts.values():
        classes[name] = classes.get(name, 0) + count
    if len(classes) > 1 and 2 * classes.get("Common", 0) == sum(classes.values()):
        del classes["Common"]  # the total, given beside its parts
    titles = " ".join(node.text() for node in page.css('[name="dei:Security12bTitle"]'))
    return Cover(classes, as_of, bool(re.search(r"American\s+Deposit[ao]ry", titles, re.I)))

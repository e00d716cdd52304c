"""A filed document as short passages, each with its section."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterator

from msgspec import Struct
from selectolax.lexbor import LexborHTMLParser, LexborNode

from tools.sec.tables import UNITS, Table, figure_tables, read_rows

PASSAGE_CHARS = 750
HEADING_CHARS = 110
MAX_HEADINGS = 3
# Parsing in slices bounds both memory and the time for which one call holds the interpreter's lock.
SLICE_BYTES = 1_000_000
BLOCKS = frozenset(
    ["div", "p", "li", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "pre", "center", "blockquote", "dt", "dd"]
)
HIDDEN = frozenset({"ix:header", "script", "style", "title"})
ITEM = re.compile(r"(?:part [iv]+\W+)?item (\d{1,2}(?:\.\d\d|[a-d])?)\b[\s.:|–—-]*(.*)", re.I)
PART = re.compile(r"part (i{1,3}|iv)\b\W*([a-z ]{0,30})", re.I)
SENTENCE_END = re.compile(r"(?<=[a-z0-9)%”][.;?!])\s+(?=[A-Z“•(])")


class Passage(Struct, frozen=True, gc=False):
    item: str  # "Item 1A. Risk Factors"
    heading: str
    text: str
    is_table: bool = False


def _slices(body: bytes) -> Iterator[bytes]:
    start, header = 0, body.find(b"<ix:header")
    if 0 <= header < (after := body.find(b"</ix:header>")):
        yield body[:header]
        start = after
    while start < len(body):
        end = body.find(b"</table>", start + SLICE_BYTES) + 1 or len(body)
        end = body.find(b">", end) + 1 or len(body)
        yield body[start:end]
        start = end


def _blocks(root: LexborNode) -> Iterator[str | Table]:
    pieces: list[str] = []
    pending: list[LexborNode | None] = [None, root]  # None ends a block
    while pending:
        node = pending.pop()
        tag = node.tag if node else None
        if (node is None or tag in BLOCKS or tag == "table") and pieces:
            if text := " ".join("".join(pieces).split()):
                yield text
            pieces.clear()
        if node is None:
            continue
        if tag == "-text":
            pieces.append(node.text_content or "")
        elif tag == "table":
            rows = read_rows(node)
            yield from figure_tables(rows) or (" | ".join(cell.text for cell in row) for row in rows)
        elif tag not in HIDDEN:
            if tag in BLOCKS:
                pending.append(None)
            pending.extend(reversed(list(node.iter(include_text=True))))


def _read(body: bytes) -> Iterator[str | Table]:
    for piece in _slices(body):
        # Lines within a cell or paragraph would otherwise run together.
        page = LexborHTMLParser(re.sub(rb"<(?=br\b|/div>|/p>|BR\b|/DIV>|/P>)", b" <", piece))
        if page.body:
            yield from _blocks(page.body)


def _without_page_furniture(blocks: list[str | Table]) -> list[str | Table]:
    """Drop page numbers and running heads, and rejoin the sentences that they cut."""
    shapes = [
        re.sub(r"\d+", "", b) if isinstance(b, str) and len(b) < HEADING_CHARS else None for b in blocks
    ]
    counts = Counter(shapes)
    kept: list[str | Table] = []
    for block, shape in zip(blocks, shapes, strict=True):
        if shape is not None and isinstance(block, str):
            repeats = counts[shape] > 12 and not UNITS.search(shape) and not ITEM.match(block)
            if repeats or not re.search(r"[^\W\d]{2}", shape):
                continue
        last = kept[-1] if kept else None
        if isinstance(block, str) and isinstance(last, str) and block[:2].islower() and last[-1] not in ".:;":
            kept[-1] = f"{last} {block}"
        else:
            kept.append(block)
    return kept


def _pack(parts: list[str], size: int, joiner: str) -> list[str]:
    packed: list[str] = []
    for part in parts:
        for piece in textwrap.wrap(part, size) if len(part) > size else [part]:
            if packed and len(packed[-1]) + len(piece) < size:
                packed[-1] += joiner + piece
            else:
                packed.append(piece)
    return packed


class _Cutter:
    def __init__(self) -> None:
        self.passages: list[Passage] = []
        self._part = self._item = self._units = ""
        self._headings: list[str] = []
        self._paragraphs: list[str] = []
        self._after_heading = False

    def flush(self) -> None:
        pieces = [
            piece
            for paragraph in self._paragraphs
            for piece in _pack(SENTENCE_END.split(paragraph), PASSAGE_CHARS, " ")
        ]
        self._add(_pack(pieces, PASSAGE_CHARS, "\n"), is_table=False)
        self._paragraphs = []

    def _add(self, texts: list[str], is_table: bool) -> None:
        heading = " › ".join(self._headings)
        self.passages += [Passage(self._item, heading, text, is_table) for text in texts]

    def text(self, text: str) -> None:
        item = ITEM.fullmatch(text) if len(text) < 2 * HEADING_CHARS else None
        part = PART.fullmatch(text)
        if units := re.search(rf"\([^()]*{UNITS.pattern}[^()]*\)", text, re.I):
            self._units = units[0]
        is_heading = (
            len(text) < HEADING_CHARS and text[-1] not in ".:;,”" and text[0].isalpha() and "|" not in text
        )
        if part or (item and not item[2][:1].islower()):
            self.flush()
            self._headings, self._units = [], ""
            self._part = f"Part {part[1].upper()}, " if part else self._part
            self._item = f"{self._part}Item {item[1].upper()}. {item[2]}".strip(" .") if item else ""
        elif is_heading and not units and not re.search(r"[$%]", text):
            if not self._after_heading:
                self.flush()
                self._headings = []
            self._headings.append(text)
            if len(self._headings) > MAX_HEADINGS:  # a list, not headings
                self._paragraphs.append(self._headings.pop(0))
        else:
            self._paragraphs.append(text)
        self._after_heading = is_heading

    def table(self, table: Table) -> None:
        lead = SENTENCE_END.split(self._paragraphs[-1])[-1] if self._paragraphs else ""
        caption = textwrap.shorten(lead, 200, placeholder="…") if lead.endswith((":", ")")) else ""
        if caption and self._paragraphs[-1] == caption:
            self._paragraphs.pop()
        self.flush()
        units = self._units if not UNITS.search(caption + table.heading) else ""
        top = "\n".join(filter(None, (caption, units and f"(Units last stated: {units[1:]}", table.heading)))
        groups = _pack(table.rows, max(PASSAGE_CHARS - len(top), 350), "\n")
        self._add([f"{top}\n{rows}".strip() for rows in groups], is_table=True)
        self._after_heading = False


def parse_document(body: bytes) -> tuple[Passage, ...]:
    cutter = _Cutter()
    for block in _without_page_furniture(list(_read(body))):
        if isinstance(block, Table):
            cutter.table(block)
        else:
            cutter.text(block)
    cutter.flush()
    return tuple(cutter.passages)


def parse_exhibits(index_page: bytes) -> tuple[tuple[str, str], ...]:
    """The type and file name of each exhibit that is text."""
    exhibits = []
    for row in LexborHTMLParser(index_page).css("table tr"):
        cells, link = row.css("td"), row.css_first("a[href]")
        if link and len(cells) > 3:
            kind, name = cells[3].text(strip=True), (link.attributes["href"] or "").rpartition("/")[2]
            if kind.startswith("EX-") and re.fullmatch(r"[\w.-]+\.(html?|txt)", name, re.I):
                exhibits.append((kind, name))
    return tuple(exhibits)

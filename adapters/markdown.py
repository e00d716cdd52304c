"""Fit Markdown to a chat: messages of a limited size, and tables where none are drawn."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_LONGEST_MARK = 8
_FENCE = re.compile(r"[ \t]*(`{3,8}(?=[^`]*$)|~{3,8}(?!~))[ \t]*([\w+#.-]{0,20})(.*)", re.DOTALL)
# Neither leaves the next part starting with something that would read as a fence.
_BORDERS_IN_A_LINE = (re.compile(r"[.!?] +(?=[^\s`~])|[。！？](?=[^\s`~])"), re.compile(r" +(?=[^\s`~])"))
_FIGURE = re.compile(
    r"[-+−–~≈(▲▼ ]*(?:[A-Z]{0,3}[$€£¥₹] ?)?[-+−]?\.?\d[\d.,]* ?(?:[%×°]?[A-Za-z]{0,3})\)?[*†]?"
)
_NO_FIGURE = {"", "-", "–", "—", "n/a", "N/A"}


class _Fence(NamedTuple):
    mark: str
    language: str


def utf16_length(text: str) -> int:
    """Length as the platforms may count it: most emoji are two."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


def clip(text: str, limit: int) -> str:
    """The longest start of the text within `limit` UTF-16 units."""
    text = text[:limit]
    while (excess := utf16_length(text) - limit) > 0:
        text = text[: -((excess + 1) // 2)]
    return text


def split(text: str, limit: int) -> list[str]:
    """Cut text into messages of at most `limit` (50 or more) UTF-16 units, each with balanced code fences.

    A cut depends only on what comes before it, so as the text grows only the last part changes.
    """
    parts = []
    start = 0
    fence: _Fence | None = None
    while start < len(text):
        opening = f"{fence.mark}{fence.language}\n" if fence else ""
        room = limit - utf16_length(opening)
        body = clip(text[start : start + room], room)
        if fence or "```" in body or "~~~" in body:
            body = clip(body, room - _LONGEST_MARK - 1)
        if start + len(body) < len(text):
            body = body[: _border(body, fence)]
        start += len(body)
        first, _, rest = body.partition("\n")
        if fence and not _after(first, fence):
            opening, body, fence = "", rest, None  # the part before has closed this block already
        for line in body.split("\n"):
            fence = _after(line, fence)
        if body.strip():
            shown = (opening + body).lstrip("\n")
            parts.append(shown.removesuffix("\n") + f"\n{fence.mark}" if fence else shown.rstrip())
    return parts


def _after(line: str, fence: _Fence | None) -> _Fence | None:
    """The code block that is open after this line."""
    if not (found := _FENCE.match(line)):
        return fence
    mark, language, rest = found.groups()
    if not fence:
        return _Fence(mark, language)
    return None if mark.startswith(fence.mark) and not (language + rest).strip() else fence


def _border(window: str, fence: _Fence | None) -> int:
    """Where to end a full part: between blocks, lines, sentences or words, as long as half of it is used."""
    between_blocks = between_lines = end = 0
    for line in window.split("\n")[:-1]:
        before, fence = fence, _after(line, fence)
        if fence and not before:
            between_blocks = end
        end += len(line) + 1
        if not fence and (before or not line.strip()):
            between_blocks = end
        if before or not fence:
            between_lines = end
    half = len(window) // 2
    for border in (between_blocks, between_lines):
        if border > half:
            return border
    for pattern in _BORDERS_IN_A_LINE:
        if borders := [found.end() for found in pattern.finditer(window, max(half, end))]:
            return borders[-1]
    return between_lines or len(window)


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """A table for a monospace font. The first row is the header; columns of figures are right-aligned."""
    count = max(map(len, rows), default=0)
    grid = [[" ".join(cell.split()) for cell in row] + [""] * (count - len(row)) for row in rows]
    columns = []
    for cells in zip(*grid, strict=True):
        width = max(map(_columns, cells))
        filled = [cell for cell in cells[1:] if cell not in _NO_FIGURE]
        right = 2 * sum(bool(_FIGURE.fullmatch(cell)) for cell in filled) > len(filled)
        padded = [(" " * (width - _columns(cell)), cell) for cell in cells]
        columns.append([gap + cell if right else cell + gap for gap, cell in padded])
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))


def _columns(cell: str) -> int:
    if cell.isascii():
        return len(cell)
    return sum(
        1 + (unicodedata.east_asian_width(char) in "WF") for char in cell if not unicodedata.combining(char)
    )


def align_tables(text: str) -> str:
    """Turn Markdown tables into aligned code blocks, and leave all else as it is."""
    if "|" not in text:
        return text
    lines = re.split(r"\r\n?|\n", text)
    tables: list[tuple[list[int], list[list[str]]]] = []
    for token in (tokens := iter(_parser().parse(text))):
        if token.type == "table_open" and token.map:
            tables.append((token.map, []))
        elif token.type == "tr_open":
            tables[-1][1].append([])
        elif token.type in ("th_open", "td_open"):
            tables[-1][1][-1].append(_plain(next(tokens)))
    for (first, last), rows in reversed(tables):
        lines[first:last] = ["```", aligned(rows).replace("```", "'''"), "```"]
    return "\n".join(lines) if tables else text


def _plain(cell: "Token") -> str:
    """A cell without its markup. A link keeps its address, since a code block has no links."""
    words, address = "", ""
    for token in cell.children or ():
        if token.type == "link_open" and token.markup != "autolink":
            address = f" ({token.attrs['href']})"
        elif token.type == "link_close":
            words, address = words + address, ""
        else:
            words += token.content
    return words


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).enable("table")

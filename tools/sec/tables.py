"""A filing's table as lines of text, with each figure under its own column heading."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborNode

FIGURE = re.compile(r"[$€£(+\-−–—]* ?[$€£]? ?(\d[\d,]*\.?\d*|\.\d+|[—–-]) ?\)? ?%?\)?")
YEAR = re.compile(r"(19|20)\d\d")
UNITS = re.compile(r"\b(in|of) (thousands|millions|billions)\b", re.I)
MAX_HEADING_ROWS = 5


class Cell(NamedTuple):
    first: int  # the grid columns that it covers
    last: int
    text: str


class Table(NamedTuple):
    heading: str
    rows: list[str]


def _span(cell: LexborNode, name: str) -> int:
    span = cell.attrs.get(name) or ""
    return max(int(span), 1) if span.isdecimal() else 1


def read_rows(table: LexborNode) -> list[list[Cell]]:
    """The cells with text. A "$", ")" or "%" in a cell of its own is joined to its figure."""
    rows = []
    hanging: dict[int, tuple[int, int]] = {}  # column: the last row that a tall cell covers, and its width
    own_rows = (row for group in table.iter() for row in group.iter() if row.tag == "tr")
    for number, row in enumerate(own_rows):
        cells: list[Cell] = []
        column = 0
        for node in row.iter():
            while column in hanging and hanging[column][0] >= number:
                column += hanging[column][1]
            first, column = column, column + _span(node, "colspan")
            if (height := _span(node, "rowspan")) > 1:
                hanging[first] = number + height - 1, column - first
            if not (text := " ".join(node.text().split())):
                continue
            if cells and (cells[-1].text in ("$", "€", "£", "(") or text in (")", "%", ")%", "%)")):
                before = cells.pop()
                first, text = before.first, before.text + text
            cells.append(Cell(first, column - 1, text))
        if cells:
            rows.append(cells)
    return rows


def _has_figures(row: list[Cell]) -> bool:
    return any(cell.first and FIGURE.fullmatch(cell.text) and not YEAR.fullmatch(cell.text) for cell in row)


def _is_heading(row: list[Cell]) -> bool:
    return not _has_figures(row) and any(cell.first or UNITS.search(cell.text) for cell in row)


def _heading_over(cell: Cell, headings: list[list[Cell]]) -> str:
    above = (
        next((h.text for h in row if h.first and h.first <= cell.last and cell.first <= h.last), "")
        for row in headings
    )
    return " ".join(filter(None, above))


def _block(headings: list[list[Cell]], body: list[list[Cell]]) -> Table:
    corner = " ".join(row[0].text for row in headings if not row[0].first)
    named = [[(_heading_over(cell, headings) if cell.first else "", cell) for cell in row] for row in body]
    places = sorted((cell.first, name) for row in named for name, cell in row if name)
    columns = list(dict.fromkeys(name for _, name in places))
    lines = []
    for row in named:
        label = " | ".join(cell.text for name, cell in row if not name)
        values = [" ".join(cell.text for name, cell in row if name == column) for column in columns]
        lines.append(" | ".join([label, *values]) if any(values) else label)
    # A heading that is over no figure, such as a note of the units, still has to be shown.
    loose = [
        h.text for row in headings for h in row if h.first and not any(h.text in name for name in columns)
    ]
    return Table(" | ".join([" ".join([corner, *loose]).strip(), *columns]).strip(), lines)


def figure_tables(rows: list[list[Cell]]) -> list[Table]:
    """One for each set of headings, as a table can start over. None if it only lays out text."""
    if not any(map(_has_figures, rows)):
        return []
    blocks: list[tuple[list[list[Cell]], list[list[Cell]]]] = [([], [])]
    for row in rows:
        headings, body = blocks[-1]
        started = any(map(_has_figures, body))
        if not started and _is_heading(row) and len(headings) < MAX_HEADING_ROWS:
            headings.append(row)
        elif started and _is_heading(row) and any(cell.first and YEAR.search(cell.text) for cell in row):
            blocks.append(([row], []))
        else:
            body.append(row)
    return [_block(headings, body) if body else _block([], headings) for headings, body in blocks]

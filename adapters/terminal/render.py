"""An Answer as styled lines. Markup and control characters in any text are shown, not obeyed."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from markdown_it import MarkdownIt
from rich.cells import cell_len
from rich.console import Console
from rich.markdown import Markdown
from rich.text import Text

from adapters.messages import Answer, Button, Card, Link
from adapters.terminal.chart import text_chart

TONES = {"neutral": "bold", "up": "bold green", "down": "bold red", "warning": "bold yellow"}
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_FIGURE = re.compile(r"[-+$€£]*\d[\d,.]*[%a-zA-Z]?|[-–]?")
# Rich's own parser drops whatever looks like HTML, such as "<ticker>".
_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])


def inert(text: str) -> str:
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def render(answer: Answer, console: Console) -> list[Text]:
    blocks = [list(_card(card, console)) for card in answer.cards]
    if answer.text.strip():
        text = inert(answer.text).strip("\n")
        blocks.append(_markdown(text, console) if console.is_terminal else [Text(text)])
    blocks.append(_buttons(answer.buttons))
    if answer.status:
        blocks.append([_text(f"… {answer.status}", "dim italic")])
    return [line for block in blocks if block for line in (Text(), *block)][1:]


def _text(text: str, style: str = "") -> Text:
    return Text.assemble((inert(text), style))


def _card(card: Card, console: Console) -> Iterator[Text]:
    yield _text(card.title, "bold cyan")
    if card.headline:
        yield _text(card.headline, TONES[card.tone])
    yield from (_link(line, "") for line in card.lines)
    width = max((cell_len(inert(name)) for name, _ in card.fields), default=0)
    for name, value in card.fields:
        yield _text(_pad(inert(name), width) + "  ", "dim") + _text(value)
    yield from _table(card.table)
    if card.code:
        yield _text(card.code)
    if card.chart:
        colour = console.color_system is not None and not console.no_color
        for line in text_chart(card.chart, console.width, colour):
            line.plain = inert(line.plain).rstrip()
            yield line
        if card.chart.caption:
            yield _text(card.chart.caption, "dim")
    yield from (_text(note, "yellow") for note in card.notes)
    if card.url and all(source.url != card.url for source in card.sources):
        yield _text(card.url, "dim")
    yield from (_link(source, "dim") for source in card.sources)
    yield from _buttons(card.buttons)


def _link(link: Link, style: str) -> Text:
    return _text(link.text, style) + _text(f" {link.url}" if link.url else "", "dim")


def _buttons(buttons: Sequence[Button]) -> list[Text]:
    return [
        _text(f"→ {button.command}", "cyan")
        + _text("" if button.label.lower() in button.command.lower() else f"  {button.label}", "dim")
        for button in buttons
    ]


def _pad(text: str, width: int, right: bool = False) -> str:
    gap = " " * (width - cell_len(text))
    return gap + text if right else text + gap


def _table(rows: Sequence[Sequence[str]]) -> Iterator[Text]:
    """Aligned by hand, since rich's tables cut figures short to fit."""
    columns = [[inert(cell) for cell in column] for column in zip_longest(*rows, fillvalue="")]
    layout = [(max(map(cell_len, column)), all(map(_FIGURE.fullmatch, column[1:]))) for column in columns]
    for index in range(len(rows)):
        cells = (_pad(column[index], *shape) for column, shape in zip(columns, layout, strict=True))
        yield _text("  ".join(cells).rstrip(), "" if index else "bold")


def _markdown(text: str, console: Console) -> list[Text]:
    markdown = Markdown("", hyperlinks=False, code_theme="ansi_dark")
    markdown.parsed = _PARSER.parse(text)
    for token in markdown.parsed:
        for child in token.children or ():
            if child.type == "softbreak":  # in chat, a new line is meant
                child.type = "hardbreak"
    lines = []
    for segments in console.render_lines(markdown, pad=False):
        lines.append(Text.assemble(*((inert(part.text), part.style or "") for part in segments)))
        lines[-1].rstrip()
    return lines

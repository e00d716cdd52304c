"""Cards as Block Kit blocks."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from adapters.markdown import aligned
from adapters.messages import Button, Card
from adapters.slack.api import Json
from adapters.slack.escaping import defuse, escape, link

T = TypeVar("T")

TEXT_LIMIT = 3000
FIELD_LIMIT = 2000
_TONES = {"neutral": "", "up": "🟢 ", "down": "🔴 ", "warning": "⚠️ "}


def card_blocks(card: Card) -> list[Json]:
    """All but the picture, which goes before the footer."""
    tone = _TONES[card.tone]
    lines = [f"{'' if card.headline else tone}*{link(shorten(card.title, 300), card.url)}*"]
    if card.headline:
        lines.append(f"{tone}*{escape(shorten(card.headline, 500))}*")
    lines += [link(piece, line.url) for line in card.lines for piece in _pieces(line.text, 350)]
    blocks = [section(text) for text in _packed(lines)]
    fields = [f"*{escape(name)}*\n{escape(value)}" for name, value in card.fields]
    if all(len(field) <= FIELD_LIMIT // 2 for field in fields):
        blocks += [{"type": "section", "fields": list(map(_mrkdwn, ten))} for ten in _batches(fields, 10)]
    else:
        blocks += map(section, _packed(_escaped(f"{name}: {value}" for name, value in card.fields)))
    if card.table:
        blocks += map(_preformatted, _pieces(defuse(aligned(card.table)), TEXT_LIMIT, "\n"))
    blocks += map(_preformatted, _pieces(card.code, TEXT_LIMIT, "\n"))
    return blocks


def footer_blocks(card: Card) -> list[Json]:
    lines = list(_escaped(card.notes))
    sources = [link(shorten(source.text, 350), source.url) for source in card.sources]
    lines += _packed(sources, " · ")
    return [*map(context, _packed(lines)), *button_blocks(card.buttons)]


def button_blocks(buttons: Sequence[Button]) -> list[Json]:
    elements = [
        {
            "type": "button",
            "action_id": f"command-{index}",
            "text": {"type": "plain_text", "text": shorten(defuse(button.label), 75)},
            "value": button.command,
        }
        | ({} if button.style == "plain" else {"style": button.style})
        for index, button in enumerate(buttons)
    ]
    return [{"type": "actions", "elements": row} for row in _batches(elements, 25)]


def image(file_id: str, title: str) -> Json:
    return {
        "type": "image",
        "slack_file": {"id": file_id},
        "alt_text": shorten(defuse(title), 150) or "Chart",
    }


def section(mrkdwn: str) -> Json:
    return {"type": "section", "text": _mrkdwn(mrkdwn)}


def context(mrkdwn: str) -> Json:
    return {"type": "context", "elements": [_mrkdwn(mrkdwn)]}


def as_mrkdwn(block: Json) -> str:
    if block["type"] == "rich_text":
        return f"```{escape(block['elements'][0]['elements'][0]['text'])}```"
    parts = [block.get("text", {}), *block.get("fields", []), *block.get("elements", [])]
    return "\n".join(part["text"] for part in parts if part.get("type") == "mrkdwn")


def shorten(text: str, limit: int) -> str:
    """Cut between words, since half of a figure is a wrong figure."""
    return text if len(text) <= limit else text[: limit - 1].rsplit(" ", 1)[0] + "…"


def _mrkdwn(text: str) -> Json:
    return {"type": "mrkdwn", "text": text, "verbatim": True}


def _preformatted(text: str) -> Json:
    """Rich text is literal: nothing in it is markup or a mention."""
    code = {"type": "rich_text_preformatted", "elements": [{"type": "text", "text": text}]}
    return {"type": "rich_text", "elements": [code]}


def _escaped(lines: Iterable[str]) -> Iterator[str]:
    # Escaping can make a text five times as long.
    return (escape(piece) for line in lines for piece in _pieces(line, TEXT_LIMIT // 5))


def _pieces(text: str, limit: int, boundary: str = " ") -> Iterator[str]:
    while text:
        end = limit if len(text) <= limit else text.rfind(boundary, 0, limit) + 1 or limit
        yield text[:end]
        text = text[end:]


def _packed(lines: Iterable[str], separator: str = "\n") -> list[str]:
    texts: list[str] = []
    for line in lines:
        if texts and len(texts[-1]) + len(separator) + len(line) <= TEXT_LIMIT:
            texts[-1] += separator + line
        else:
            texts.append(line)
    return texts


def _batches(items: Sequence[T], size: int) -> list[Sequence[T]]:
    return [items[start : start + size] for start in range(0, len(items), size)]

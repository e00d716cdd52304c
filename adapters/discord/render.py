"""Lay an answer out as Discord messages, each within every size limit."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from adapters.discord.cards import EMBED_TOTAL, Embed, as_markdown, embeds, shorten, size
from adapters.markdown import align_tables, split, utf16_length
from adapters.messages import Answer, Button, Card, Chart

NO_PINGS: dict[str, Any] = {"parse": [], "replied_user": False}

_STYLES = {"primary": 1, "plain": 2, "danger": 4}
_UNDRAWN = re.compile(r"(?s:(```.*?(?:```|\Z)))|^#+(?=### )|!(?=\[[^\]\n]{0,200}\]\(http)", re.MULTILINE)


@dataclass
class Page:
    """One message."""

    content: str = ""
    embeds: list[Embed] = field(default_factory=list)
    buttons: list[Button] = field(default_factory=list)
    charts: dict[int, Chart] = field(default_factory=dict, compare=False)  # by the place of their embed

    def body(self, pictures: Collection[int] = ()) -> dict[str, Any]:
        """Every part is named, so that an edit also removes what is no longer there."""
        shown = [
            embed | {"image": {"url": f"attachment://{picture_name(n)}"}} if n in pictures else embed
            for n, embed in enumerate(self.embeds)
        ]
        return {
            "content": self.content,
            "embeds": shown,
            "components": _rows(self.buttons),
            "attachments": [{"id": str(n), "filename": picture_name(at)} for n, at in enumerate(pictures)],
            "allowed_mentions": NO_PINGS,
        }


def picture_name(place: int) -> str:
    return f"chart{place}.png"


def pages(answer: Answer, *, with_embeds: bool = True) -> list[Page]:
    """The text starts in the last message of cards, so that a usual answer is a single message."""
    found = [Page()]
    blocks = [_for_discord(answer.text)]
    buttons = answer.buttons
    if with_embeds:
        for card in answer.cards:
            _add_card(found, card)
    else:
        blocks[:0] = map(as_markdown, answer.cards)
        buttons = (*(button for card in answer.cards for button in card.buttons), *buttons)
    text = "\n\n".join(filter(None, blocks))
    if answer.notify and len(found) == 1:
        text = f"<@{answer.notify}>\n{text}"
    elif answer.notify:
        found[0].content = f"<@{answer.notify}>"
    for n, part in enumerate(split(text, 2000)):
        if n:
            found.append(Page())
        found[-1].content = part
    _add_buttons(found, buttons)
    for page in found:
        if page.buttons and not page.content and not page.embeds:
            page.content = "Choose:"
    return [page for page in found if page.content or page.embeds]


def _for_discord(text: str) -> str:
    """Discord draws no tables, no inline images and only three levels of heading."""
    return _UNDRAWN.sub(r"\1", align_tables(text))


def _add_card(found: list[Page], card: Card) -> None:
    for embed in embeds(card):
        if len(found[-1].embeds) == 10 or sum(map(size, [*found[-1].embeds, embed])) > EMBED_TOTAL:
            found.append(Page())
        if "url" in embed and any(embed["url"] == other.get("url") for other in found[-1].embeds):
            del embed["url"]  # Discord would show only the first of them
        found[-1].embeds.append(embed)
    if card.chart:
        found[-1].charts[len(found[-1].embeds) - 1] = card.chart
    _add_buttons(found, card.buttons)


def _add_buttons(found: list[Page], buttons: tuple[Button, ...]) -> None:
    for button in buttons:
        # The command is the button's id, which must be unique in its message.
        if utf16_length(button.command) > 100 or any(button.command == b.command for b in found[-1].buttons):
            continue
        if len(found[-1].buttons) == 25:
            found.append(Page())
        found[-1].buttons.append(button)


def _rows(buttons: list[Button]) -> list[dict[str, Any]]:
    # Buttons sit below all the cards, where two labelled "Chart" could not be told apart.
    labels = Counter(button.label for button in buttons)
    drawn = [
        {
            "type": 2,
            "style": _STYLES[button.style],
            "label": shorten(button.label if labels[button.label] == 1 else _full_label(button), 80),
            "custom_id": button.command,
        }
        for button in buttons
    ]
    return [{"type": 1, "components": drawn[n : n + 5]} for n in range(0, len(drawn), 5)]


def _full_label(button: Button) -> str:
    return f"{button.label} {button.command.partition(' ')[2] or button.command}"

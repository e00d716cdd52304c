"""An answer laid out as Slack messages that each fit."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import msgspec

from adapters.markdown import align_tables, split, utf16_length
from adapters.messages import Answer, Incoming
from adapters.slack import blocks
from adapters.slack.api import Json
from adapters.slack.escaping import defuse, escape

MARKER_PREFIX = "bellwether-"
ROOMY = 11_500  # Slack takes 12,000 characters of Markdown, and about 13,000 of blocks in all
TIGHT = 3_500  # under the 4,000 that an edit of plain text may have
_NO_FILE = "F" * 11
_MOST_BLOCKS = 40  # of 50, since Slack may turn the Markdown block into several


@dataclass
class Page:
    """One message: blocks, then Markdown, then blocks."""

    head: list[Json] = field(default_factory=list)
    text: str = ""
    tail: list[Json] = field(default_factory=list)
    summary: str = field(default="", compare=False)  # what a notification shows
    bare: bool = False  # without blocks, for when Slack refuses them

    def content(self) -> Json:
        if self.bare:
            lines = [*map(blocks.as_mrkdwn, self.head), escape(self.text)]
            return {"text": "\n".join(filter(None, lines)) or self.summary, "blocks": []}
        markdown = [{"type": "markdown", "text": self.text}] if self.text else []
        return {"text": self.summary, "blocks": [*self.head, *markdown, *self.tail]}

    def chunks_after(self, shown: "Page") -> list[Json] | None:
        """What a stream showing `shown` lacks, or None if appending cannot get it here."""
        added = self.head[len(shown.head) :]
        if self.head[: len(shown.head)] != shown.head or not self.text.startswith(shown.text):
            return None
        if added and shown.text:
            return None
        text = self.text[len(shown.text) :]
        chunks: list[Json] = [{"type": "blocks", "blocks": added}] if added else []
        return chunks + ([{"type": "markdown_text", "text": text}] if text else [])


class Layout:
    def __init__(self, incoming: Incoming, marker: str) -> None:
        self._size = ROOMY
        self._bare = False
        self.break_after: int | None = None  # this many cards, the rest goes in a new message
        self._marker = marker
        self._asked: list[Json] = []
        if incoming.kind in ("command", "button") and not incoming.private:
            # Slack shows neither the command nor the click to the channel.
            asked = blocks.shorten(incoming.text.removeprefix("/ask "), 500)
            self._asked = [blocks.context(escape(f"{incoming.user_name or 'Someone'} asked: {asked}"))]

    def simplify(self) -> bool:
        """After a refusal: smaller messages, then ones without blocks. False once nothing is left to try."""
        if self._bare:
            return False
        self._size, self._bare = TIGHT, self._size == TIGHT
        return True

    def waiting(self, status: str) -> Page:
        note = escape(blocks.shorten(status, 200))
        return self._marked(Page([*self._asked, blocks.context(note)], summary=note))

    def pages(self, answer: Answer, pictures: Mapping[int, str]) -> list[Page]:
        """`pictures` holds the uploaded chart of each card, by the card's position."""
        text = defuse(align_tables(answer.text)).strip()
        if not (answer.cards or text or answer.buttons):
            return []
        ping = f"<@{answer.notify}>" if answer.notify and answer.notify.isalnum() else ""
        pages = [Page([*self._asked, *([blocks.section(ping)] if ping else [])])]
        images: list[tuple[int, Json]] = []
        for index, card in enumerate(answer.cards):
            picture = [blocks.image(_NO_FILE, card.title)] if card.chart else []
            group = [*blocks.card_blocks(card), *picture, *blocks.footer_blocks(card)]
            images += [(index, block) for block in picture]
            self._add_card(pages, group, f"{card.title} {card.headline}")
            if index + 1 == self.break_after:
                pages.append(Page())
        self._add_text(pages, text)
        # Room is kept for every picture, so that the pages break in the same places once they come.
        for index, block in images:
            block["slack_file"]["id"] = pictures.get(index, _NO_FILE)
        for page in pages:
            page.head = [block for block in page.head if block.get("slack_file") != {"id": _NO_FILE}]
        pages[-1].tail = blocks.button_blocks(answer.buttons)
        pages = [self._marked(page) for page in pages if page != Page()]
        for page in pages:
            words = " ".join((page.summary or page.text[:400] or "…").split())
            page.summary = escape(blocks.shorten(words, 150))
            page.bare = self._bare
        pages[0].summary = f"{ping} {pages[0].summary}".strip()
        return pages

    def _add_card(self, pages: list[Page], group: list[Json], summary: str) -> None:
        if pages[-1].summary and not self._fits(pages[-1].head + group):
            pages.append(Page())
        whole = self._fits(pages[-1].head + group)
        for block in group:
            if not whole and pages[-1].summary and not self._fits([*pages[-1].head, block]):
                pages.append(Page())
            pages[-1].head.append(block)
            pages[-1].summary = pages[-1].summary or summary

    def _add_text(self, pages: list[Page], text: str) -> None:
        if not text:
            return
        room = self._size - _size(pages[-1].head)
        if utf16_length(text) > room and room < self._size // 2:
            pages.append(Page())
            room = self._size
        first, *rest = split(text, room) if utf16_length(text) > room else [text]
        pages[-1].text = first
        pages += [Page(text=part) for part in rest]

    def _fits(self, head: list[Json]) -> bool:
        return len(head) <= _MOST_BLOCKS and _size(head) <= self._size

    def _marked(self, page: Page) -> Page:
        """Slack may drop metadata, and does drop a Markdown block's id, so another block is marked."""
        if not page.head and not page.tail:
            page.tail = [{"type": "divider"}]
        carrier = page.head or page.tail
        carrier[0] = carrier[0] | {"block_id": self._marker}
        return page


def settled(text: str) -> str:
    """A draft without its last few characters or table rows, if what follows may change how they look."""
    lines = text.removesuffix("\n").split("\n")
    if "|" not in lines[-1]:
        return re.sub(r"@[a-zA-Z]{0,8}\Z", "", text)
    while lines and "|" in lines[-1]:
        lines.pop()
    return "\n".join(lines)


def _size(head: list[Json]) -> int:
    return len(msgspec.json.encode(head))

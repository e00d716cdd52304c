"""A card as Discord embeds, or as Markdown where embeds are not allowed."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from adapters.markdown import aligned, clip, split, utf16_length
from adapters.messages import Card, Link

Embed = dict[str, Any]
EMBED_TOTAL = 6000

_COLOURS = {"neutral": 0x5865F2, "up": 0x2E9E5B, "down": 0xD83C3E, "warning": 0xF0B232}
_BLANK = "\u200b"
_MARKUP = re.compile(r"[\\*_~`|\[\]]|<(?=\S)")
_LINE_MARKUP = re.compile(r"^( *)(?=>|#+ |-#? )|^( *\d+)(?=\. )", re.MULTILINE)


def escape(text: str) -> str:
    return _LINE_MARKUP.sub(r"\g<0>\\", _MARKUP.sub(r"\\\g<0>", text))


def embeds(card: Card) -> list[Embed]:
    """One embed, or as many as it takes to show all of a long card."""
    linked = any(source.url for source in card.sources)
    footer = " · ".join(source.text for source in card.sources)
    in_footer = not linked and utf16_length(footer) <= 1024  # a footer cannot hold links
    closing = _closing(card, with_sources=not in_footer)
    body = _body(card) if card.fields else "\n".join(filter(None, [_body(card), closing]))
    found: list[Embed] = [{"description": part} for part in split(body, 4096)] or [{}]
    found[0]["title"] = shorten(escape(card.title).strip(), 256) or _BLANK
    if url := _address(card.url):
        found[0]["url"] = url
    if card.fields:
        named = [field for name, value in card.fields for field in _fields(escape(name), escape(value), True)]
        for field in (*named, *(_fields("", closing, False) if closing else ())):
            if len(found[-1].get("fields", ())) == 25 or size(found[-1]) > EMBED_TOTAL - 256 - 2 * 1024:
                found.append({})
            found[-1].setdefault("fields", []).append(field)
    if in_footer and footer.strip():
        found[-1]["footer"] = {"text": footer}
    return [embed | {"color": _COLOURS[card.tone]} for embed in found]


def as_markdown(card: Card) -> str:
    fields = [f"{escape(name)}: {escape(value)}" for name, value in card.fields]
    title = f"**{_link(Link(card.title, card.url))}**"
    return "\n".join(filter(None, [title, _body(card), *fields, _closing(card, with_sources=True)]))


def size(embed: Embed) -> int:
    """What counts towards a message's 6,000 characters of embeds."""
    texts = [embed.get("title", ""), embed.get("description", ""), embed.get("footer", {}).get("text", "")]
    texts += [field["name"] + field["value"] for field in embed.get("fields", ())]
    return utf16_length("".join(texts))


def shorten(text: str, limit: int) -> str:
    return text if utf16_length(text) <= limit else clip(text, limit - 1) + "…"


def _body(card: Card) -> str:
    lines = [f"**{escape(card.headline.strip())}**"] if card.headline.strip() else []
    lines += map(_link, card.lines)
    lines += [_code(text) for text in (aligned(card.table), card.code) if text]
    return "\n".join(lines)


def _closing(card: Card, with_sources: bool) -> str:
    sources = [" · ".join(map(_link, card.sources))] if with_sources and card.sources else []
    return "\n".join([*map(escape, card.notes), *sources])


def _fields(name: str, value: str, inline: bool) -> Iterator[Embed]:
    for part in split(value, 1024) or [_BLANK]:
        yield {"name": shorten(name.strip(), 256) or _BLANK, "value": part, "inline": inline}


def _code(text: str) -> str:
    # Discord has no longer fence, so three backticks inside one are kept apart by a space of no width.
    return "```\n" + re.sub(r"`(?=``)|(?<=`)`(?=`)", "`" + _BLANK, text) + "\n```"


def _link(link: Link) -> str:
    url = _address(link.url)
    return f"[{escape(' '.join(link.text.split()))}]({url})" if url else escape(link.text)


def _address(url: str | None) -> str | None:
    """Discord refuses a whole message over one bad address."""
    if not url or not re.match(r"https?://[\w-]+(\.[\w-]+)+(:\d+)?([/?#]|$)", url):
        return None
    quoted = quote(url, safe="%/:?#@!$&'+,;=", errors="replace")
    return quoted if len(quoted) <= 900 else None

import os
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from bot.settings import FIELDS, Settings, load_settings
from docs.generate import pages

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def anchors(page):
    found = tokens(page)
    titles = [found[at + 1].content for at, token in enumerate(found) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def broken_links(page):
    parts = [part for token in tokens(page) for part in token.children or ()]
    broken = []
    for link in filter(None, (part.attrs.get("href") or part.attrs.get("src") for part in parts)):
        url = urlsplit(link)
        target = page.parent / unquote(url.path) if url.path else page
        if url.scheme or url.netloc:
            continue
        if not target.exists() or (
            url.fragment and target.suffix == ".md" and url.fragment not in anchors(target)
        ):
            broken.append(link)
    return broken


async def test_the_references_match_the_code():
    for name, text in (await pages()).items():
        assert (ROOT / "docs" / name).read_text(encoding="utf-8") == text, "run: python docs/generate.py"


def test_every_setting_is_described():
    assert [name for name, field in Settings.model_fields.items() if not field.description] == []


def test_the_example_names_only_real_settings():
    named = set(re.findall(r"(?m)^(?:# )?(\w+)=", (ROOT / ".env.example").read_text()))

    assert "SLACK_BOT_TOKEN" in named
    assert named <= FIELDS.keys()


def test_the_example_unchanged_gives_the_defaults(monkeypatch):
    monkeypatch.setattr(os, "environ", {})

    assert load_settings(ROOT / ".env.example") == Settings()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_lead_somewhere(page):
    assert broken_links(page) == []


def test_a_missing_page_picture_or_heading_is_noticed(tmp_path):
    page = tmp_path / "a.md"
    page.write_text(
        "# Set `up`\n[a](a.md#set-up) [b](b.md) [c](#gone) ![d](d.png) [e](https://example.com/e)"
    )

    assert broken_links(page) == ["b.md", "#gone", "d.png"]

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from adapters.discord.cards import escape
from adapters.discord.render import pages
from adapters.messages import Answer, Button, Card, Link
from tests.world.discord_rules import check_message, embed_texts

short = st.text("a1 .\n*_`~|<@>#-[]()\\📈", max_size=12)
texts = st.builds(str.__mul__, short, st.sampled_from([1, 1, 1, 30, 500]))
links = st.builds(Link, texts, st.sampled_from([None, "https://example.com/a (b)", "javascript:x"]))
buttons = st.lists(st.builds(Button, texts.map("b{}".format), texts.map("/{}".format)), max_size=30).map(
    tuple
)


def few(values, most=3):
    return st.lists(values, max_size=most).map(tuple)


cards = st.builds(
    Card,
    title=texts,
    headline=texts,
    lines=few(links),
    fields=few(st.tuples(texts, texts), 30),
    table=few(few(short)),
    code=texts,
    notes=few(texts),
    sources=few(links),
)


def descriptions(answer):
    return [embed["description"] for page in pages(answer) for embed in page.embeds]


@settings(max_examples=40)
@given(st.builds(Answer, cards=few(cards), text=texts, buttons=buttons), st.booleans())
def test_any_answer_fits_discords_limits(answer, with_embeds):
    for page in pages(answer, with_embeds=with_embeds):
        check_message(page.body())


@given(short)
def test_escaped_text_reads_the_same_and_holds_no_markup(text):
    assert re.sub(r"\\(.)", r"\1", escape(text)) == text
    assert not re.search(r"(?m)[*_`~|\[]|<@|^(>|#+ |- |\d+\. )", re.sub(r"\\.", "x", escape(text)))


def test_figures_are_not_cluttered_by_escapes():
    assert escape("-1.2% (−$3.40) 1.5 < 2") == "-1.2% (−$3.40) 1.5 < 2"


def test_many_cards_and_buttons_all_appear_in_order():
    many = tuple(
        Card(title=f"T{n}", url="https://example.com", buttons=(Button("Chart", f"/chart T{n}"),))
        for n in range(23)
    )
    laid_out = pages(Answer(cards=many, buttons=tuple(Button(f"B{n}", f"/b {n}") for n in range(25))))
    assert [embed["title"] for page in laid_out for embed in page.embeds] == [card.title for card in many]
    assert all(sum("url" in embed for embed in page.embeds) <= 1 for page in laid_out)
    labels = [b["label"] for page in laid_out for row in page.body()["components"] for b in row["components"]]
    assert labels == [f"Chart T{n}" for n in range(23)] + [f"B{n}" for n in range(25)]


def test_a_card_with_many_fields_loses_none():
    card = Card(title="T", fields=tuple((f"name {n}", f"value {n}") for n in range(60)))
    shown = [text for page in pages(Answer(cards=(card,))) for e in page.embeds for text, _ in embed_texts(e)]
    assert list(filter(None, shown)) == ["T", *(text for field in card.fields for text in field)]


def test_long_code_is_shown_whole_and_cannot_close_its_block():
    code = "\n".join(f"  *line* {n} ````" for n in range(900))
    parts = descriptions(Answer(cards=(Card(title="T", code=code),)))
    assert all(part.count("```") == 2 for part in parts)
    assert "\n".join(part[4:-4] for part in parts).replace("\u200b", "") == code


def test_a_source_keeps_its_link():
    card = Card(title="T", sources=(Link("SEC [10-K]", "https://example.com/a(1)"),))
    assert descriptions(Answer(cards=(card,))) == [r"[SEC \[10-K\]](https://example.com/a%281%29)"]


def test_markdown_that_discord_cannot_draw_is_rewritten():
    table = "| A | B |\n|---|---|\n| x | 10 |"
    [page] = pages(Answer(text=f"##### Deep\n{table}\n\nand\n\n{table}\n```\n#### code\n```"))
    block = "```\nA   B\nx  10\n```"
    assert page.content == f"### Deep\n{block}\n\nand\n\n{block}\n```\n#### code\n```"

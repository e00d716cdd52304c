from hypothesis import given, settings
from hypothesis import strategies as st

from adapters.messages import Answer, Button, Card, Link
from adapters.slack.escaping import defuse
from adapters.slack.pages import Layout, settled
from tests.adapters.slack.helpers import APPLE, scheduled
from tests.world.service import shared_json
from tests.world.slack.messages import LIMITS, Message, check_blocks

PIECES = ["<", "!", "@", "here", "channel", "U1", ">", "&", "lt;", " ", "\n", "*", "_", "a", "📈"]
SHORT = st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join)
TEXT = st.builds(lambda text, times: text * times, SHORT, st.sampled_from([1, 1, 30, 400]))
LINKS = st.lists(st.builds(Link, TEXT, st.sampled_from([None, "https://a.example/?a=1&b=2"])), max_size=3)
CARDS = st.builds(
    Card,
    title=TEXT,
    headline=TEXT,
    lines=LINKS,
    sources=LINKS,
    fields=st.lists(st.tuples(SHORT, TEXT), max_size=12),
    notes=st.lists(TEXT, max_size=2),
    code=TEXT,
    buttons=st.lists(st.builds(Button, TEXT, st.just("/stock AAPL")), max_size=2),
)


def posted(answer):
    """The answer's messages, held to Slack's rules."""
    messages = []
    for page in Layout(scheduled(), "bellwether-1").pages(answer, {}):
        content = page.content()
        check_blocks(content["blocks"], lambda file: True)
        messages.append(Message("C1", "1.0", None, "U1", content["blocks"], content["text"]))
        assert messages[-1].revise() == []
        assert sum(block.get("block_id") == "bellwether-1" for block in content["blocks"]) == 1
    return messages


@settings(max_examples=40)
@given(st.lists(CARDS, max_size=2), TEXT)
def test_any_answer_fits_and_pings_nobody(cards, text):
    assert bool(posted(Answer(cards=tuple(cards), text=text))) == bool(cards or text.strip())


@given(SHORT, SHORT)
def test_what_a_draft_showed_stays_as_the_text_grows(text, more):
    shown = defuse(settled(text).strip())

    assert defuse(text + more).strip().startswith(shown)


def test_many_cards_continue_in_order_and_none_is_cut_in_two():
    messages = posted(Answer(cards=(APPLE,) * 60, text="Done"))

    assert sum(message.text.count("$217.20") for message in messages) == 60
    assert all(message.text.startswith("Apple") for message in messages)
    assert messages[-1].text.endswith("Done")


def test_code_and_tables_are_shown_whole_and_exactly():
    code = "rm <a> && `b` ``` *c*\n" * 900
    table = (("Day", "Close"), *((f"d{n}", f"{n}.50") for n in range(900)))

    text = "".join(
        message.text for message in posted(Answer(cards=(Card(title="T", table=table, code=code),)))
    )

    assert text.count("rm <a> && `b` ``` *c*\n") == text.count(".50") == 900


def test_the_loopback_holds_blocks_to_the_published_limits():
    spec = shared_json("specs/slack/block_kit_limits.json")

    assert {
        "text": spec["section"]["text"]["max_length"],
        "field": spec["section"]["fields"]["item_max_length"],
        "fields": spec["section"]["fields"]["max_items"],
        "context": spec["context"]["elements"]["max_items"],
        "actions": spec["actions"]["elements"]["max_items"],
        "label": spec["button"]["text"]["max_length"],
        "value": spec["button"]["value"]["max_length"],
        "markdown": spec["markdown"]["text"]["max_length"],
        "block_id": spec["block_id"]["max_length"],
        "alt_text": spec["image"]["alt_text"]["max_length"],
    } == LIMITS

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.figure_check import score
from bot.engine.evidence import Evidence
from bot.engine.figures import MARK, Marker
from bot.llm.messages import Call, Exchange, Step

QUOTE = {"currency": "USD", "price": 217.204, "change": -2.5, "change_percent": -1.138, "volume": 58412300}
LOSS = {"unit": "EUR", "value": -383285000000}
FROST = {"temperature": {"celsius": -1.4, "fahrenheit": 29.48}}
PENCE = {"currency": "GBp", "price": 337.05}
FILING = {"passages": [{"quote": "(In millions) | Net sales | 416,161 |\nWe had 190,820 employees."}]}


def shown(text, *results, size=4, question="", sums=()):
    calls = [Call("1", "tool", "{}", json.dumps(result)) for result in results]
    calls += [
        Call("2", "calculate", json.dumps({"expression": e}), json.dumps({"result": r})) for e, r in sums
    ]
    drafts = []
    marker = Marker(Evidence(Exchange(question, [Step(calls=calls)]), []), drafts.append)
    for at in range(0, len(text), size):
        marker.write(text[at : at + size])
    final = marker.finish()
    assert all(final.startswith(draft) for draft in drafts)
    return final


@pytest.mark.parametrize(
    ("result", "text"),
    [
        (QUOTE, "about $217, down $2.50 (-1.14%), on 58.4 million shares"),
        (QUOTE, "On 2026-12-31 at 16:00 its 50-day line, the S&P 500 and the 10-K's Item 2.02 all mattered."),
        (QUOTE, "See https://example.com/a/123.45 and\n```python\nrate = 1.25\n```"),
        (LOSS, "a net loss of €383B, or -€383.3 billion"),
        (FROST, "It is -1.4°C (29°F), or minus 1 degrees."),
        (PENCE, "337.05p, which is £3.37"),
        (FILING, "Sales were $416.2 billion, with 190,820 employees."),
    ],
)
def test_true_figures_are_left_alone(result, text):
    assert shown(text, result) == text


@pytest.mark.parametrize(
    ("result", "text", "wrong"),
    [
        (QUOTE, "about $217, and $200 could be a level to watch", "$200"),
        (QUOTE, "It is up 1.14% today", "1.14%"),
        (QUOTE, "It closed at €217.20", "€217.20"),
        (QUOTE, "58.4 billion shares traded", "58.4 billion shares"),
        (QUOTE, "It closed at 219 today", "219"),
        (QUOTE, "```\nAAPL $219.00\n```", "$219.00"),
        (LOSS, "Net income was €383B.", "€383B"),
        (FROST, "It is 1.4°C there", "1.4°C"),
        (FROST, "It is 29°C there", "29°C"),
        (PENCE, "It costs £337.05", "£337.05"),
    ],
)
def test_a_wrong_figure_is_marked_where_it_stands(result, text, wrong):
    assert shown(text, result) == text.replace(wrong, wrong + MARK)


def test_the_askers_own_figures_count_unless_the_lookup_failed():
    assert MARK not in shown("You paid $150.25.", QUOTE, question="I paid $150.25")
    assert MARK in shown("Yes, $150.25.", {"error": "down"}, question="Is it at $150.25?")


def test_the_calculator_cannot_make_an_invented_figure_true():
    assert MARK not in shown("That is $21,720.40.", QUOTE, sums=[("100 * 217.204", 21720.4)])
    assert MARK in shown("That is $12,345.", QUOTE, sums=[("100 * 123.45", 12345)])


pieces = st.sampled_from(
    ["$217.20", "$9.99", "up", "1.14%", "3", "million", "USD", "the", "°C", "2026", "\n"]
)


@given(st.lists(pieces, max_size=12).map(" ".join), st.integers(1, 7))
def test_marking_loses_no_text_and_does_not_depend_on_the_chunks(text, size):
    assert shown(text, QUOTE, size=size) == shown(text, QUOTE, size=1000)
    assert shown(text, QUOTE, size=size).replace(MARK, "") == text


def test_the_labelled_sentences_meet_the_targets():
    for (_, label), (marked, total) in score().items():
        assert marked / total >= 0.95 if label == "altered" else marked / total <= 0.02

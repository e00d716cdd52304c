import re

from hypothesis import given, settings
from hypothesis import strategies as st

from adapters.markdown import align_tables, aligned, split, utf16_length

quick = settings(max_examples=100, derandomize=True, deadline=None)
words = st.lists(
    st.sampled_from(["word", " ", ". ", "\n", "\n\n", "📈", "長い", "x" * 70, "`a` "]), max_size=40
).map("".join)
blocks = st.tuples(st.sampled_from(["", "python"]), words).map(
    lambda pair: f"\n```{pair[0]}\n{pair[1]}\n```\n"
)
documents = st.lists(words | blocks, max_size=6).map("".join)
noise = st.lists(st.sampled_from(["`", "```", "~~~", "\n", " ", "a", "📈", "b" * 30]), max_size=80).map(
    "".join
)
limits = st.integers(50, 200)


def without_fences(text):
    return "".join(re.sub(r"(?m)^```(python)?$", "", text).split())


@quick
@given(documents | noise, limits)
def test_every_part_fits_and_says_something(text, limit):
    assert all(part.strip() and utf16_length(part) <= limit for part in split(text, limit))


@quick
@given(documents, limits)
def test_no_text_is_lost_and_fences_are_balanced(text, limit):
    parts = split(text, limit)
    assert "".join(map(without_fences, parts)) == without_fences(text)
    assert all(part.count("```") % 2 == 0 for part in parts)


@quick
@given(documents | noise, limits, st.integers(0, 600))
def test_earlier_parts_stay_as_the_text_grows(text, limit, written):
    earlier = split(text[:written], limit)[:-1]
    assert split(text, limit)[: len(earlier)] == earlier


def test_a_code_block_is_reopened_with_its_language_and_indentation():
    parts = split("```python\n" + "    total += 1\n" * 300 + "```", 2000)
    assert len(parts) == 3
    assert all(part.startswith("```python\n    total") and part.endswith("1\n```") for part in parts)


def test_a_cut_falls_between_paragraphs_or_else_sentences():
    assert split("a" * 40 + "\n\nb\n" + "c" * 30, 60) == ["a" * 40, "b\n" + "c" * 30]
    assert split("a" * 40 + ". It is 12.5 " + "c" * 30, 60) == ["a" * 40 + ".", "It is 12.5 " + "c" * 30]


def test_figures_line_up_on_the_right():
    rows = [("Name", "Price"), ("東京", "$1,200.50"), ("Ford", "-9.1%"), ("None",)]
    assert aligned(rows).split("\n") == ["Name      Price", "東京  $1,200.50", "Ford      -9.1%", "None"]


def test_tables_become_code_blocks_and_the_text_between_stays():
    table = "| A | B |\n|---|--:|\n| **x** | 10 |"
    block = "```\nA   B\nx  10\n```"
    assert align_tables(f"One:\n{table}\n\n*a | b*\n\n{table}") == f"One:\n{block}\n\n*a | b*\n\n{block}"


def test_a_table_inside_code_is_left_alone():
    text = "```\n| A | B |\n|---|---|\n| 1 | 2 |\n```"
    assert align_tables(text) == text


@quick
@given(st.lists(st.lists(st.text("ab1.$ ", max_size=8), min_size=2, max_size=2), min_size=1, max_size=5))
def test_a_table_keeps_every_cell_in_order(rows):
    lines = [f"| {left} | {right} |" for left, right in rows]
    shown = align_tables("\n".join(["| H | I |", "|---|---|", *lines]))
    assert shown.split() == ["```", "H", "I", *" ".join(cell for row in rows for cell in row).split(), "```"]

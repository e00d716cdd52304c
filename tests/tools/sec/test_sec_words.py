import contextlib
import html

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tools.errors import BadArgument
from tools.sec.arguments import company_form_question, company_metric_period
from tools.sec.documents import PASSAGE_CHARS, Passage, parse_document
from tools.sec.forms import parse_form
from tools.sec.metrics import METRICS, known_metric
from tools.sec.periods import Period, Point, parse_period
from tools.sec.search import rank, terms

SPELLINGS = {
    Period("year", Point(2024)): "FY2024|2024|fy 24|for fiscal 2024?|fiscal year 2024|FY’24|full year 2024",
    Period(
        "quarter", Point(2025, 3)
    ): "Q3 FY2025|q3 25|3Q25|2025-Q3|third quarter of fiscal 2025|Q3'25|FY25Q3",
    Period("quarter", Point(None, 3)): "Q3",
    Period("quarter"): "last quarter|most recent quarter|latest quarter",
    Period("ttm"): "TTM|trailing twelve months|last 12 months|LTM",
    Period("quarter", length=8): "by quarter|quarterly|last 8 quarters|last two years by quarter",
    Period("year", length=5): "last 5 years|over the past five years|5y|by year|last 5 fiscal years",
    Period("year", Point(2024), Point(2020)): "2020-2024|2020–24|from FY2020 to FY2024|2024 vs 2020",
    Period("quarter", Point(2024), Point(2024)): "2024 by quarter|quarterly 2024",
}


@pytest.mark.parametrize(("period", "spellings"), SPELLINGS.items())
def test_periods_are_read_as_people_type_them(period, spellings):
    assert {text: parse_period(text) for text in spellings.split("|")} == dict.fromkeys(
        spellings.split("|"), period
    )


@pytest.mark.parametrize("text", ["Q5 2024", "calendar 2024", "last 0 years", "2024-13-45", "soon"])
def test_an_unclear_period_is_refused(text):
    with pytest.raises(BadArgument, match="FY2024"):
        parse_period(text)


def test_each_name_of_a_metric_means_that_metric():
    for metric in METRICS:
        for name in filter(None, (metric.name, *metric.aliases.split(","))):
            assert known_metric(name.upper()) is metric


@pytest.mark.parametrize(
    "parts",
    [
        "AAPL|operating cash flow|Q3 FY2025",
        "bank of america|net income|q3 25",
        "PYPL|operating cash flow|by quarter",
        "apple|revenue|for fiscal 2023",
        "Realty Income|total assets|",
        "Phillips 66|cost of revenue|2024",
        "Capital One||",
        "Lam Research||TTM",
        "Prudential Financial||2023",
        "Johnson and Johnson|R&D|last 5 years",
        "NVDA|EPS diluted|FY2024",
    ],
)
def test_a_command_splits_into_company_metric_and_period(parts):
    expected = zip(("company", "metric", "period"), parts.split("|"), strict=True)

    assert company_metric_period(parts.replace("|", " ")) == {name: text for name, text in expected if text}


def test_the_period_can_come_first():
    assert company_metric_period("MSFT Q2 2025 revenue") == {
        "company": "MSFT",
        "metric": "revenue",
        "period": "Q2 2025",
    }


@pytest.mark.parametrize(
    "parts",
    [
        "TSLA|8-K|",
        "AAPL|10-K|tariffs",
        "coca cola|annual report 2023|water risks",
        "AAPL||tariffs",
        "AAPL|form 4|",
        "US Bancorp||",
    ],
)
def test_a_command_splits_into_company_form_and_question(parts):
    expected = zip(("company", "form", "question"), parts.split("|"), strict=True)

    assert company_form_question(parts.replace("|", " ")) == {name: text for name, text in expected if text}


@pytest.mark.parametrize(
    ("typed", "form", "other"),
    [
        ("8k", "8-K/A", "10-K"),
        ("10‑Ks", "10-K", "10-Q"),
        ("4", "4/A", "424B2"),
        ("13g", "SCHEDULE 13G", "SC 13D"),
    ],
)
def test_a_form_matches_its_amendments_and_no_other(typed, form, other):
    assert parse_form(typed).matches(form)
    assert not parse_form(typed).matches(other)


WORDS = st.sampled_from(
    ["AAPL", "q3", "FY", "2024", "-", "to", "by quarter", "revenue", "10-K", "last", "0", "ttm"]
)


@given(st.lists(WORDS | st.text(max_size=4), max_size=6).map(" ".join))
def test_splitting_a_command_loses_no_word(text):
    for split in (company_metric_period, company_form_question):
        with contextlib.suppress(BadArgument):
            assert sorted(" ".join(split(text).values()).split()) == sorted(
                text.strip(" ?!").replace(",", " ").split()
            )


@given(st.text() | st.text('"*:^()-+ ANDORNE'))
def test_a_question_is_never_query_syntax(noise):
    passages = [Passage("", "", "..."), Passage("", "", "tariffs rose")]

    assert rank(passages, terms(f"tariffs {noise}"), noise) == [1]


@given(st.lists(st.tuples(st.text("abc<&", min_size=1, max_size=9), st.integers(1, 300)), max_size=5))
def test_long_paragraphs_are_cut_short_with_nothing_lost(shapes):
    paragraphs = [f"The {f'{word} ' * times}end." for word, times in shapes]

    passages = parse_document("".join(f"<p>{html.escape(text)}</p>" for text in paragraphs).encode())

    assert " ".join(each.text for each in passages).split() == " ".join(paragraphs).split()
    assert all(len(each.text) <= PASSAGE_CHARS for each in passages)


def test_a_blank_cell_does_not_shift_figures_to_another_year():
    table = b"""<p>Sales by region (in millions):</p><table>
    <tr><td></td><td colspan="2">2025</td><td colspan="2">2024</td></tr>
    <tr><td>East</td><td>$</td><td>10</td><td>(7</td><td>)</td></tr>
    <tr><td>West</td><td></td><td></td><td></td><td>3</td></tr></table>"""

    assert parse_document(table)[0].text.splitlines() == [
        "Sales by region (in millions):",
        "| 2025 | 2024",
        "East | $10 | (7)",
        "West |  | 3",
    ]

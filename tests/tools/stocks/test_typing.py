"""Symbols, periods and command text as people type them."""

from contextlib import suppress
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tools.errors import BadArgument
from tools.stocks.arguments import split_symbols, symbol_and_day, symbol_and_period, symbols_and_period
from tools.stocks.names import KNOWN
from tools.stocks.periods import parse_period
from tools.stocks.symbols import read, suggest, well_known

TODAY = date(2025, 3, 31)
SPELLINGS = {
    "AAPL": ["aapl", " “$AAPL”? ", "apple", "Apple Inc.", "apple’s stock", "NASDAQ:AAPL"],
    "BRK-B": ["$brk.b", "BRK/B", "brk b", "berkshire"],
    "F": ["ford", "Ford", "f"],
    "VOD.L": ["vod.l", "VOD.LON"],
    "^GSPC": ["S&P 500", "gspc", "^gspc", "the s&p", "$SPX"],
    "^DJI": ["dow", "Dow Jones"],
    "DOW": ["DOW", "$dow"],
    "BTC-USD": ["bitcoin", "btc", "$BTC", "btc/usd", "BTCUSD"],
    "EURUSD=X": ["EUR/USD", "eurusd", "eur to usd", "eurusd=x"],
    "BAC-PL": ["BACpL"],
    "PNG": ["png"],
}
tickers = st.from_regex(r"[A-Z]{2,4}", fullmatch=True).filter(
    lambda ticker: ticker not in ("VS", "INC", "LTD", "CORP")
)


@pytest.mark.parametrize(("symbol", "spellings"), SPELLINGS.items())
def test_loose_spellings_give_one_symbol(symbol, spellings):
    assert {read(typed).symbol for typed in spellings} == {symbol}


def test_a_symbol_on_a_button_reads_back_as_itself():
    assert [read(symbol).symbol for symbol in KNOWN] == list(KNOWN)


def test_only_household_names_are_well_known():
    assert [well_known(name) for name in ("Google", "Dow Inc", "weather", "the", "")] == [
        "GOOGL",
        *[None] * 4,
    ]


def test_suggestions_match_names_and_tickers():
    assert suggest("goo")[0] == ("Alphabet (GOOGL)", "GOOGL")
    assert suggest("t")[0][1] == "T"


@given(st.text(max_size=30) | st.text("aB./-^$=?# 1", max_size=8))
def test_a_symbol_is_stable_and_cannot_leave_its_place_in_a_path(text):
    with suppress(BadArgument):
        if symbol := read(text).symbol:
            assert not set(symbol) & set("/?#% ")
            assert read(symbol).symbol == symbol


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ("1m", "2025-02-28"),
        ("6MO", "2024-09-30"),
        ("YTD", "2024-12-31"),
        ("the last five years", "2020-03-31"),
        ("20y", "2005-03-31"),
        ("99999y", "1900-01-31"),
        ("2 weeks", "2025-03-17"),
        ("since 2021-02-01", "2021-02-01"),
        ("since March 2020", "2020-02-29"),
        ("2020-2022", "2019-12-31"),
    ],
)
async def test_a_period_starts_where_people_expect(text, start):
    assert str((await parse_period(text, TODAY)).start(TODAY)) == start


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0d", "period"),
        ("soon", "period"),
        ("since 2030", "future"),
        ("2024 to 2020", "before"),
        ("since 03/04/2024", "ambiguous"),
    ],
)
async def test_a_bad_period_says_why(text, cause):
    with pytest.raises(BadArgument, match=cause):
        await parse_period(text, TODAY)


@pytest.mark.parametrize(
    ("parse", "text", "expected"),
    [
        (symbol_and_day, "AAPL 3 days ago", ["AAPL", "3 days ago"]),
        (symbol_and_day, "bank of america Aug 24, 2022", ["bank of america", "Aug 24, 2022"]),
        (symbol_and_day, "FTSE 250", ["FTSE 250"]),
        (symbol_and_period, "3M", ["3M"]),
        (symbol_and_period, "3M 3m", ["3M", "3m"]),
        (symbol_and_period, "russell 2000", ["russell 2000"]),
        (symbol_and_period, "aapl 5x", ["aapl", "5x"]),
        (symbols_and_period, "AAPL MSFT ytd", [["AAPL", "MSFT"], "ytd"]),
        (symbols_and_period, "apple, bank of america vs SPY 5y", [["apple", "bank of america", "SPY"], "5y"]),
        (symbols_and_period, "ko pep 2021-02-01 to 2022-01-28", [["ko", "pep"], "2021-02-01 to 2022-01-28"]),
        (symbols_and_period, "johnson and johnson and pfizer", [["johnson and johnson", "pfizer"]]),
        (symbols_and_period, "Alphabet, Inc. vs general mills", [["Alphabet, Inc.", "general mills"]]),
        (symbols_and_period, "AAPL/MSFT EUR/USD BRK/B ALL", [["AAPL", "MSFT", "EUR/USD", "BRK/B", "ALL"]]),
    ],
)
def test_command_text_becomes_arguments(parse, text, expected):
    assert list(parse(text).values()) == expected


@given(
    st.lists(tickers, min_size=1, max_size=12, unique=True),
    st.sampled_from([" ", ",", ", ", "; ", "\r\n", "\t", " | ", " vs "]),
)
def test_a_pasted_list_comes_apart_whatever_its_separator(symbols, separator):
    assert split_symbols(separator.join(symbols)) == symbols

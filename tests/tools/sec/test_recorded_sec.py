import pytest

from tests.world.service import shared_bytes, shared_json
from tools.sec.tools import get_company, get_financials, get_insider_trades, list_filings, search_filing


def check(number):
    return shared_json("recorded/expected-sec.json")["checks"][number - 1]


@pytest.mark.parametrize("number", range(1, 29))
async def test_figure_matches_the_filing(recorded, edgar, market, number):
    expected = check(number)
    period = expected["period"]

    result = await get_financials(edgar, market, expected["company"], expected["metric"], period["label"])

    if expected["expected"] is None:
        assert result.value is None
        assert "not reported" in result.notes[0]
        return
    assert abs(result.value - expected["expected"]) <= expected["tolerance"]
    assert (result.unit, str(result.start), str(result.end)) == (
        expected["unit"],
        str(period["start"]),
        period["end"],
    )
    assert result.derived == ("working" in expected)
    assert f"/Archives/edgar/data/{expected['cik']}/" in result.url


async def test_alphabet_counts_all_its_classes(recorded, edgar, market, yahoo):
    yahoo.set_price("GOOGL", 300)

    company = await get_company(edgar, market, "google")

    shares = company.shares_outstanding
    assert shares.by_class == {f"Class {name}": count for name, count in check(29)["expected"].items()}
    assert (shares.total, str(shares.as_of)) == (check(14)["expected"], check(29)["period"]["end"])
    assert company.market_value == 300 * shares.total
    assert company.exchange == "Nasdaq"
    assert "MOUNTAIN VIEW" in company.address


async def test_a_sale_over_several_price_bands_is_one_trade(recorded, edgar):
    expected = check(30)
    recorded.add(320193, "Apple Inc.", ["AAPL"])
    recorded.file("AAPL", "4", accession=expected["period"]["label"], document="wf-form4_165187623819106.xml")

    result = await get_insider_trades(edgar, "AAPL")

    assert (result.sold.shares, result.sold.transactions) == (25_000, expected["expected"]["rows"])
    assert result.sold.value_usd == pytest.approx(expected["expected"]["value_usd"], abs=0.01)
    assert [(trade.shares, trade.planned) for trade in result.latest_trades] == [(25_000, True)]


async def test_priced_awards_and_tax_withholding_are_not_trades(recorded, edgar):
    expected = check(31)["expected"]
    recorded.add(7536, "ARROW ELECTRONICS, INC.", ["ARW"])
    recorded.file("ARW", "4", accession=check(31)["period"]["label"])

    result = await get_insider_trades(edgar, "ARW")

    assert (result.bought.shares, result.sold.shares, result.latest_trades) == (0, 0, ())
    assert result.shares_not_traded == {
        "award": expected["awarded"],
        "tax withholding": expected["withheld_for_tax"],
    }


async def test_a_form_with_several_signers_counts_once(sec, edgar):
    body = shared_bytes("recorded/sec/form4/BROS-2025-02.xml")
    sec.add(1866581, "Dutch Bros Inc.", ["BROS"])
    sec.file("BROS", "4", body=body)

    result = await get_insider_trades(edgar, "BROS")

    assert result.sold.transactions == body.count(b"<transactionCode>S<")


async def test_the_annual_report_gives_the_headcount(recorded, edgar):
    result = await search_filing(edgar, "google", "How many employees does Google have?")

    passage = next(each for each in result.passages if f"{check(34)['expected']:,}" in each.quote)
    assert "Item 1" in passage.section or "Item 7" in passage.section
    assert passage.url.endswith("goog-20251231.htm")


@pytest.mark.parametrize(
    "question", ["summarise the last earnings release", "revenue in the earnings release"]
)
async def test_an_earnings_release_is_read_from_its_exhibit(recorded, edgar, question):
    recorded.add(796343, "ADOBE INC.", ["ADBE"])
    recorded.file("ADBE", "8-K", "2.02,9.01", accession="0000796343-23-000044", document="adbe-20230315.htm")
    recorded.file("ADBE", "8-K", "5.02")

    result = await search_filing(edgar, "adobe", question)

    passage = next(each for each in result.passages if "$4.66 billion" in each.quote)
    assert passage.section.startswith("EX-99.1")
    assert passage.url.endswith("adbeex991q123.htm")


async def test_a_table_row_keeps_its_column_headings_and_units(recorded, edgar):
    result = await search_filing(edgar, "GOOGL", "YouTube ads revenues by type")

    quote = next(each.quote for each in result.passages if "YouTube ads | 36,147 | 40,367" in each.quote)
    assert "in millions" in quote
    assert "December 31, 2024 | Year Ended December 31, 2025" in quote


async def test_a_long_series_has_no_break_at_a_split(recorded, edgar, market):
    result = await get_financials(edgar, market, "NVDA", "eps", "2019-2024")

    # As filed: 6.63 before splits of 4 and 10 for one, and 3.85 before the second.
    assert [figure.value for figure in result.figures] == [0.16575, 0.113, 0.173, 0.385, 0.17, 1.19]


async def test_profit_is_the_parents(recorded, edgar, market):
    result = await get_financials(edgar, market, "LPA", "net income", "2024")

    assert (round(result.value, -5), result.unit) == (-29_300_000, "USD")


async def test_a_foreign_filer_gets_no_market_value_or_ratio(recorded, edgar, market):
    company, ratio = (
        await get_company(edgar, market, "tsmc"),
        await get_financials(edgar, market, "TSM", "P/E"),
    )

    assert company.shares_outstanding.total == 25_932_733_242
    assert (company.market_value, ratio.valuation) == (None, None)
    assert "ADR" in company.notes[0]


async def test_a_ticker_that_moved_says_that_its_history_is_short(recorded, edgar):
    assert "history starts on 2026-07" in (await list_filings(edgar, "XOM")).notes[0]


async def test_an_old_year_comes_from_the_older_list(recorded, edgar):
    result = await list_filings(edgar, "GOOGL", "10-K 2018")

    assert [str(filing.period_end) for filing in result.filings if filing.form == "10-K"] == ["2018-12-31"]


@pytest.mark.parametrize(
    ("typed", "ticker"),
    {
        "apple": "AAPL",
        " Apple’s ": "AAPL",
        "$brk.b": "BRK-B",
        "BRK/A": "BRK-A",
        "coca cola": "KO",
        "Deutsche Bank": "DB",
        "general mills": "GIS",
        "ford": "F",
        "jp morgan": "JPM",
        "Lam Research": "LRCX",
        "apple hospitality": "APLE",
        "capital one": "COF",
        "CIK 0000320193": "AAPL",
    }.items(),
)
async def test_loose_names_find_the_company(recorded, edgar, typed, ticker):
    assert (await edgar.find(typed)).ticker == ticker

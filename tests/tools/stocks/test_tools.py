from datetime import UTC, date, datetime
from statistics import fmean

import msgspec
import pytest

from bot.cards import render
from tests.world import prices as world
from tools.errors import BadArgument
from tools.stocks.tools import compare_returns, get_chart, get_dividends, get_news, get_price, get_trend


def chart_of(closes, **meta):
    """Daily bars from Monday 2024-03-04."""
    stamps = [int(datetime(2024, 3, 4 + n, 14, 30, tzinfo=UTC).timestamp()) for n in range(len(closes))]
    result = {
        "meta": {"currency": "USD"} | meta,
        "timestamp": stamps,
        "indicators": {"quote": [{"close": closes}]},
    }
    return {"chart": {"result": [result]}}


async def test_share_classes_are_one_security_and_exchange_suffixes_stay(market):
    symbols = [(await get_price(market, typed)).symbol for typed in ("BRK.B", "$brk-b", "RY.TO")]
    assert symbols == ["BRK-B", "BRK-B", "RY.TO"]


async def test_pence_stay_pence_in_changes_and_charts(market, yahoo):
    yahoo.set_price("BARC.L", 337.05, 335, "GBp")
    card = render(await get_price(market, "BARC.L"), True)
    assert (card.headline, card.chart.unit) == ("337.05p  +2.05p (+0.61%)", "GBp")


async def test_a_tiny_price_is_not_shown_as_zero(market, yahoo):
    yahoo.set_price("SHIB-USD", 0.00001234)
    assert render(await get_price(market, "shib-usd"), False).headline.startswith("$0.00001234")


@pytest.mark.parametrize("keyed", [False, True])
async def test_a_holiday_gives_the_session_before(market_on, yahoo, polygon, keyed):
    polygon.serve("open-close/AAPL/2026-05-22", {"from": "2026-05-22", "close": 200})
    day = await get_price(market_on(polygon if keyed else yahoo), "AAPL", "May 25, 2026")
    assert (day.traded, day.date) == (False, date(2026, 5, 22))
    assert "market was closed" in day.notes[0]


async def test_a_closed_market_is_named_and_its_close_dated(market, yahoo):
    yahoo.set_price("AAPL", 200, market_open=False)
    quote = await get_price(market, "AAPL")
    assert quote.notes == (f"The market is closed. This is the close of {quote.date}.",)
    assert quote.next_open > datetime.now(UTC)


async def test_a_future_day_is_refused_without_a_request(market, yahoo):
    with pytest.raises(BadArgument, match="future"):
        await get_price(market, "AAPL", "tomorrow")
    assert not yahoo.requests


async def test_a_split_leaves_no_cliff(market_on, yahoo):
    market = market_on(yahoo, fresh_for=0)
    yahoo.set_price("NVDA", 1000)
    await get_chart(market, "NVDA", "1d")
    yahoo.split("NVDA", 10)
    yahoo.set_price("NVDA", 101, 100)
    assert (await compare_returns(market, ["NVDA"], "1d")).returns[0].price_return_percent == pytest.approx(1)
    assert (await get_chart(market, "NVDA", "1m")).highest_close < 130


async def test_zero_and_null_bars_are_not_prices(market, yahoo):
    yahoo.serve("", chart_of([10, 0, None, 11]))
    assert (await get_chart(market, "AAPL", "max")).plot.closes == (10, 11)


async def test_a_bar_in_the_wrong_unit_is_mended(market, yahoo):
    yahoo.serve("", chart_of([300, 301, 3.02, 303, 304], currency="GBp"))
    assert (await get_chart(market, "BARC.L", "max")).plot.closes == pytest.approx((300, 301, 302, 303, 304))


async def test_a_late_bar_does_not_hide_the_latest_session(market, yahoo):
    traded = int(datetime(2024, 3, 6, 21, tzinfo=UTC).timestamp())
    yahoo.serve("", chart_of([10, 11, None], regularMarketPrice=12, regularMarketTime=traded))
    assert (await get_price(market, "AAPL")).change == 1
    assert (await get_price(market, "AAPL", "2024-03-06")).close == 12


async def test_a_long_chart_is_thinned_after_its_averages_are_worked_out(market):
    chart = await get_chart(market, "AAPL", "2003-01-02 to 2023-06-16")
    closes = [bar.close for bar in world.bars("AAPL", date(2022, 1, 1), date(2023, 6, 16))]
    assert (len(chart.plot.days), chart.plot.days[::499]) == (500, (date(2003, 1, 2), date(2023, 6, 16)))
    assert chart.plot.averages[200][-1] == pytest.approx(fmean(closes[-200:]))


async def test_a_year_is_measured_from_the_close_before_it(market):
    chart = await get_chart(market, "AAPL", "2024")
    assert (chart.start_date, chart.end_date) == (date(2023, 12, 29), date(2024, 12, 31))


async def test_a_comparison_shares_its_days_and_survives_a_bad_symbol(market):
    result = await compare_returns(
        market, ["apple", "AAPL", "btc", "RY.TO", "ZZZ"], "2024-03-03 to 2024-03-10"
    )
    assert [each.symbol for each in result.returns] == ["AAPL", "BTC-USD", "RY.TO"]
    assert (result.start_date, result.end_date) == (date(2024, 3, 1), date(2024, 3, 8))
    for words in ("dividends", "own currency (CAD, USD)", "ZZZ is left out"):
        assert words in " ".join(result.notes)


async def test_names_without_commas_are_compared(market):
    result = await compare_returns(market, ["nvidia barclays"])
    assert [each.symbol for each in result.returns] == ["NVDA", "BARC.L"]


async def test_too_many_symbols_are_refused_at_once(market, yahoo):
    with pytest.raises(BadArgument, match="up to 10"):
        await compare_returns(market, list("ABCDEFGHIJK"))
    assert not yahoo.requests


async def test_a_quote_has_a_picture_only_on_request(market):
    quote = await get_price(market, "AAPL")
    picture, text = render(quote, True), render(quote, False)
    assert len(picture.chart.overlays) == 2
    assert ("1Y", "/chart AAPL 1y") in [(button.label, button.command) for button in picture.buttons]
    assert (text.chart, [button.label for button in text.buttons]) == (None, ["Chart"])


async def test_every_result_is_json_and_has_a_card_that_names_the_listing(market):
    results = [
        await tool(market, "google") for tool in (get_price, get_trend, get_chart, get_news, get_dividends)
    ]
    results += [
        await get_price(market, "google", "3 days ago"),
        await compare_returns(market, ["google", "F"]),
    ]
    for result in results:
        assert b'"GOOGL"' in msgspec.json.encode(result)
        assert "GOOGL" in render(result, False).title

"""Recorded replies through the tools, against figures that were worked out apart from this code."""

from datetime import date

import pytest

from bot.cards import render
from tests.world.service import shared_bytes, shared_json
from tools.errors import NotFound
from tools.stocks.bars import Split
from tools.stocks.tools import compare_returns, get_chart, get_dividends, get_news, get_price, get_trend

AAPL_SPLITS = {"data": [{"effective_date": "2020-08-31", "split_factor": "4.0000"}]}


def replay(service, file, match="", status=200):
    """Serve a recording, and return what each of its checks expects."""
    service.serve(match, shared_bytes(f"recorded/{file}.json"), status)
    checks = shared_json("recorded/expected-prices-weather.json")["checks"]
    return [check["expected"] for check in checks if check["file"] == f"{file}.json"]


def near(expected):
    return pytest.approx(expected, abs=0.0001)


def assert_figures(result, expected):
    actual = {name: getattr(result, name) for name in expected}
    assert {name: str(value) if name == "date" else value for name, value in actual.items()} == near(expected)


async def test_a_split_is_not_applied_twice(market, yahoo):
    closes, averages = replay(yahoo, "yahoo/chart_NVDA_2021_split")
    for day in ("2021-07-19", "2021-07-20"):
        assert (await get_price(market, "NVDA", day)).close == near(closes[day])
    (split,) = (await get_dividends(market, "NVDA", "2021")).splits
    assert [str(split.date), f"{split.ratio:g}:1"] == closes["split"]
    assert_figures(await get_trend(market, "NVDA", "2022-01-28"), averages)


async def test_averages_returns_dividends_and_a_holiday(market, yahoo):
    averages, returns, paid, holiday = replay(yahoo, "yahoo/chart_MSFT_2021_dividends")
    period = "2021-02-01 to 2022-01-28"
    assert_figures(await get_trend(market, "MSFT", "2021-12-31"), averages)
    (row,) = (await compare_returns(market, ["MSFT"], period)).returns
    assert {"price_percent": row.price_return_percent, "total_percent": row.total_return_percent} == near(
        returns
    )
    dividends = (await get_dividends(market, "MSFT", period)).dividends
    assert {str(each.ex_date): each.amount for each in dividends} == paid
    day = await get_price(market, "MSFT", "2021-07-05")
    assert {"traded": day.traded, "last_trading_day": str(day.date), "close": day.close} == holiday


async def test_the_change_is_against_the_bar_before_and_few_bars_give_no_average(market, yahoo):
    quote, averages = replay(yahoo, "yahoo/chart_AAPL_6mo")
    assert_figures(await get_price(market, "AAPL"), quote)
    trend = await get_trend(market, "AAPL")
    assert f"has {averages.pop('bars')} sessions" in trend.notes[0]
    assert_figures(trend, averages)


async def test_a_repeated_live_bar_counts_once(market, yahoo):
    (expected,) = replay(yahoo, "yahoo/chart_AAPL_1mo_duplicate_live_bar")
    plot = (await get_chart(market, "AAPL", "max")).plot
    assert (len(plot.days), plot.averages) == (expected["months"], {})
    assert (plot.closes[-1] / plot.closes[-2] - 1) * 100 == near(expected["change_percent"])
    assert str((await get_dividends(market, "AAPL", "max")).splits[0].date) == expected["split_date"]


async def test_pence_are_not_pounds_and_an_old_bar_is_not_the_previous_close(market, yahoo):
    (expected,) = replay(yahoo, "yahoo/chart_OCDO.L_pence")
    day, quote = await get_price(market, "OCDO.L", "2020-01-02"), await get_price(market, "OCDO.L")
    assert {"close_gbp": day.close_gbp, "latest_gbp": quote.price_gbp} == near(expected)
    assert quote.change is None


async def test_currency_bars_have_london_dates_and_null_ones_are_dropped(market, yahoo):
    (closes,) = replay(yahoo, "yahoo/chart_INR_null_bar")
    assert {day: (await get_price(market, "INR=X", day)).close for day in closes} == near(closes)
    assert not (await get_price(market, "INR=X", "2017-07-11")).traded


async def test_coins_trade_in_utc_days(market, yahoo):
    (expected,) = replay(yahoo, "yahoo/chart_BTC-USD")
    assert_figures(await get_price(market, "bitcoin", "2020-01-03"), expected)


async def test_an_index_is_in_points(market, yahoo):
    (expected,) = replay(yahoo, "yahoo/chart_GSPC_1m")
    quote = await get_price(market, "S&P 500")
    assert {"level": quote.price, "change_percent": quote.change_percent} == near(expected)
    assert render(quote, False).headline.startswith("2,689.31 points")


@pytest.mark.parametrize(
    ("file", "status"), [("chart_CAPIO.ST_dead_symbol", 200), ("error_404_unknown_symbol", 404)]
)
async def test_a_dead_symbol_has_no_price(market, yahoo, file, status):
    replay(yahoo, f"yahoo/{file}", status=status)
    with pytest.raises(NotFound, match="no prices for CAPIO"):
        await get_price(market, "CAPIO.ST")


async def test_search_and_news_from_yahoo(market, yahoo):
    replay(yahoo, "yahoo/search_apple", "search")
    assert (await get_price(market, "apple hospitality")).symbol == "APLE"
    replay(yahoo, "yahoo/search_GOOG", "search")
    assert (await get_news(market, "GOOG")).articles[0].url.startswith("https://")


async def test_polygon_gives_a_day_with_extended_hours_in_one_request(market_on, polygon):
    (expected,) = replay(polygon, "polygon/open_close_AAPL_2020-09-11")
    day = await get_price(market_on(polygon), "AAPL", "2020-09-11")
    assert_figures(day, expected)
    assert day.pre_market and day.after_hours
    assert polygon.requests == ["GET /v1/open-close/AAPL/2020-09-11?adjusted=true"]


async def test_polygon_falls_back_to_the_previous_close_when_ranges_are_refused(market_on, polygon):
    polygon.serve("/range/", {"status": "NOT_AUTHORIZED"}, 403)
    (expected,) = replay(polygon, "polygon/prev_AAPL", "/prev")
    quote = await get_price(market_on(polygon), "AAPL")
    assert {"date": str(quote.date), "close": quote.price} == expected


async def test_polygon_bars_across_a_split(market_on, polygon):
    (expected,) = replay(polygon, "polygon/aggs_AAPL_2020_split")
    assert_figures(await get_trend(market_on(polygon), "AAPL", "2020-08-31"), expected)


async def test_polygon_pages_are_fetched_from_the_configured_host(market_on, polygon):
    first = shared_json("recorded/polygon/aggs_AAPL_paged.json")
    polygon.serve("/range/", first | {"next_url": first["next_url"].replace("api.polygon.io", "127.0.0.1:1")})
    polygon.serve("cursor=", {"results": [{"t": 1578286800000, "c": 74.95}]})
    quote = await get_price(market_on(polygon), "AAPL")
    assert (quote.date, quote.previous_close) == (date(2020, 1, 6), 74.3575)


async def test_polygon_details_news_dividends_and_splits(market_on, polygon):
    market = market_on(polygon)
    for file, match in {
        "ticker": "tickers/",
        "news": "news",
        "splits_v1": "splits",
        "dividends_v1": "dividends",
    }.items():
        replay(polygon, f"polygon/{file}_AAPL", match)
    details, actions = await market.details("apple"), await get_dividends(market, "AAPL", "max")
    assert (details.total_employees, details.list_date) == (164000, date(1980, 12, 12))
    assert (actions.total_per_share, actions.splits) == (0.26, (Split(date(2005, 2, 28), 2),))
    assert (await get_news(market, "AAPL")).articles[0].publisher


async def test_alpha_vantage_closes_are_adjusted_from_its_splits(market_on, alpha):
    split_day, averages = replay(alpha, "alphavantage/daily_AAPL_full", "TIME_SERIES_DAILY")
    alpha.serve("SPLITS", AAPL_SPLITS)
    del split_day["wrong_if_unadjusted"]
    market = market_on(alpha)
    assert_figures(await get_trend(market, "AAPL", "2020-08-31"), split_day)
    assert_figures(await get_trend(market, "AAPL", "2023-11-10"), averages)


async def test_unknown_splits_withhold_figures_or_fall_through(market_on, alpha, yahoo):
    _, averages = replay(alpha, "alphavantage/daily_AAPL_full", "TIME_SERIES_DAILY")
    alpha.serve("SPLITS", {"Information": "This is a premium endpoint."})
    market = market_on(alpha)
    trend = await get_trend(market, "AAPL", "2020-08-31")
    assert (trend.price, trend.change_percent, trend.sma_5) == (129.04, None, None)
    assert_figures(await get_trend(market, "AAPL", "2023-11-10"), averages)
    assert (await get_trend(market_on(alpha, yahoo), "AAPL", "2020-08-31")).sources[
        0
    ].provider == "Yahoo Finance"


async def test_alpha_vantage_quote(market_on, alpha):
    (expected,) = replay(alpha, "alphavantage/quote_MSFT")
    assert_figures(await get_price(market_on(alpha), "MSFT"), expected)


async def test_alpha_vantage_london_listing_is_in_pence(market_on, alpha):
    replay(alpha, "alphavantage/search_tesco", "SYMBOL_SEARCH")
    quote = await get_price(market_on(alpha), "tesco plc")
    assert (quote.symbol, quote.currency) == ("TSCO.L", "GBp")

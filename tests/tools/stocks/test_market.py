import asyncio

import pytest

from bot.cards import render
from tools.errors import NotConfigured, NotFound, ProviderDown
from tools.stocks.tools import get_chart, get_dividends, get_news, get_price, get_trend


@pytest.mark.parametrize("name", ["yahoo", "polygon", "alpha"])
async def test_a_hundred_cold_askers_share_one_request(market_on, yahoo, polygon, alpha, name):
    service = {"yahoo": yahoo, "polygon": polygon, "alpha": alpha}[name]
    market = market_on(service)
    quotes = await asyncio.gather(*(get_price(market, typed) for typed in ["vti", "VTI"] * 50))
    assert ({quote.symbol for quote in quotes}, service.count()) == ({"VTI"}, 1)


@pytest.mark.parametrize("name", ["polygon", "alpha"])
async def test_a_keyed_provider_works_alone_and_gives_dated_closes(market_on, polygon, alpha, name):
    market = market_on(polygon if name == "polygon" else alpha)
    quote = await get_price(market, "general mills")
    assert (quote.symbol, quote.is_close, quote.sources[0].period) == ("GIS", True, "end of day")
    assert f"close of {quote.date}" in quote.notes[0]
    assert (await get_dividends(market, "GIS", "2023")).total_per_share == 1
    assert len((await get_news(market, "GIS")).articles) == 5


async def test_one_polygon_request_serves_quote_trend_and_chart(market_on, polygon, yahoo):
    market = market_on(polygon, yahoo, fresh_for=0)
    await get_price(market, "brk.b")
    assert (await get_trend(market, "brk.b")).sma_200
    assert (await get_chart(market, "brk.b")).plot.averages[200][0]
    assert (polygon.count(), polygon.count("/BRK.B/"), yahoo.count()) == (1, 1, 0)


async def test_the_sixth_quote_in_a_minute_goes_to_the_next_provider(market_on, polygon, yahoo):
    market = market_on(polygon, yahoo)
    providers = [(await get_price(market, symbol)).sources[0].provider for symbol in "ABCDEF"]
    assert providers == ["Polygon"] * 5 + ["Yahoo Finance"]


async def test_long_history_spends_no_free_plan_request(market_on, polygon, alpha, yahoo):
    assert (await get_trend(market_on(alpha, yahoo, per_day=25), "AAPL")).sma_200
    await get_chart(market_on(polygon, yahoo), "AAPL", "5y")
    assert polygon.count() == alpha.count() == 0


async def test_a_chart_cut_short_by_the_plan_is_not_called_five_years(market_on, polygon):
    chart = await get_chart(market_on(polygon), "AAPL", "5y")
    assert chart.period == f"{chart.start_date} to {chart.end_date}"
    assert "nothing earlier" in chart.notes[0]


async def test_a_wrong_key_is_logged_once_and_the_next_provider_answers(
    market_on, polygon, alpha, yahoo, caplog
):
    market = market_on(polygon, alpha, yahoo)
    polygon.key = alpha.key = "another"
    for symbol in ("AAPL", "MSFT"):
        assert (await get_price(market, symbol)).sources[0].provider == "Yahoo Finance"
    assert caplog.text.count("POLYGON_API_KEY") == caplog.text.count("ALPHA_VANTAGE_API_KEY") == 1


@pytest.mark.parametrize("status", [200, 400, 403])
@pytest.mark.parametrize("field", ["Information", "Error Message", "message"])
async def test_an_error_that_repeats_the_key_goes_no_further(market_on, alpha, caplog, status, field):
    alpha.serve("", {field: f"failed: {alpha.url}/query?apikey={alpha.key}"}, status)
    with pytest.raises(ProviderDown) as failure:
        await get_price(market_on(alpha), "AAPL")
    assert alpha.key not in f"{failure.value}{caplog.text}"


async def test_a_spent_quota_is_not_asked_again(market_on, alpha, yahoo):
    market, alpha.per_day = market_on(alpha, yahoo), 1
    for symbol in ("VTI", "SPY", "QQQ"):
        await get_price(market, symbol)
    assert (alpha.count(), yahoo.count()) == (2, 2)


async def test_throttling_gives_one_request_a_pause_and_a_plain_notice(market, yahoo):
    yahoo.serve("", "Too Many Requests", 429, {"Retry-After": "30"})
    failures = await asyncio.gather(*(get_price(market, "AAPL") for _ in range(20)), return_exceptions=True)
    assert set(map(str, failures)) == {"Yahoo Finance's rate limit is reached. Try again in 30 s."}
    with pytest.raises(ProviderDown):
        await get_price(market, "MSFT")
    assert yahoo.count() == 1


async def test_the_last_known_quote_says_that_it_is_stale(market_on, yahoo):
    market = market_on(yahoo, fresh_for=0)
    before = await get_price(market, "AAPL")
    yahoo.serve("", "<html>Will be right back</html>")
    after = await get_price(market, "AAPL")
    assert after.price == before.price
    assert "stale" in render(after, False).sources[0].text
    with pytest.raises(ProviderDown):
        await market.poll("AAPL")


async def test_a_mistyped_ticker_is_not_swapped_for_a_near_one(market, yahoo):
    yahoo.serve("search", {"quotes": [{"symbol": "ZS", "longname": "Zscaler, Inc."}]})
    with pytest.raises(NotFound, match=r"Did you mean ZS \(Zscaler"):
        await get_price(market, "ZZS")


async def test_polling_is_fresh_and_reports_splits(market_on, polygon, yahoo):
    market = market_on(polygon, yahoo)
    yahoo.set_price("NVDA", 1000)
    assert (await market.poll("NVDA")).price == 1000
    yahoo.split("NVDA", 10)
    quote = await market.poll("NVDA")
    assert (quote.price, quote.market_open, quote.splits[0].ratio, polygon.count()) == (100, True, 10, 0)


async def test_polling_leaves_the_free_plans_to_people(market_on, alpha, polygon):
    with pytest.raises(NotConfigured):
        await market_on(alpha).poll("AAPL")
    market = market_on(alpha, polygon)
    await market.poll("AAPL")
    with pytest.raises(ProviderDown, match="rate limit"):
        await market.poll("MSFT")
    assert (alpha.count(), polygon.count()) == (0, 2)


@pytest.mark.parametrize(
    ("previous", "splits", "change"), [("400", "known", 1), ("100", "known", 1), ("400", "unknown", None)]
)
async def test_a_raw_quote_on_a_split_day_shows_no_fall(market_on, alpha, previous, splits, change):
    quote = {"05. price": "101", "07. latest trading day": "2020-08-31", "08. previous close": previous}
    alpha.serve("GLOBAL_QUOTE", {"Global Quote": quote})
    known = {"data": [{"effective_date": "2020-08-31", "split_factor": "4"}]}
    alpha.serve("SPLITS", known if splits == "known" else {"Information": "premium endpoint"})
    assert (await get_price(market_on(alpha), "AAPL")).change == change


async def test_there_are_no_details_without_polygon(market, yahoo):
    assert (await market.details("AAPL"), yahoo.count()) == (None, 0)


async def test_today_comes_from_yahoo_when_the_first_provider_ends_yesterday(market_on, polygon, yahoo):
    day = await get_price(market_on(polygon, yahoo), "bitcoin", "today")
    assert (day.traded, day.is_close, day.sources[0].provider) == (True, False, "Yahoo Finance")

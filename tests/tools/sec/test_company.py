import pytest

from bot.cards import render
from tests.world.polygon import Polygon as PolygonService
from tests.world.sec_data import company_facts, cover, fact
from tools.errors import NotFound
from tools.sec.tools import get_company
from tools.stocks.market import Market
from tools.stocks.polygon import Polygon
from tools.stocks.yahoo import Yahoo

COUNT = "EntityCommonStockSharesOutstanding"


@pytest.fixture
async def polygon():
    async with PolygonService() as service:
        yield service


@pytest.fixture
def with_polygon(http, yahoo, polygon):
    return Market([Polygon(http, polygon.url, polygon.key, 0), Yahoo(http, yahoo.url)])


def add(sec, tickers, count_day, **profile):
    tags = {"Assets": [fact(9, None, "2024-12-31")], COUNT: [fact(1000, None, count_day)]}
    sec.add(77, "Stub Corp", tickers, company_facts(tags), **profile)


async def test_market_value_is_all_classes_at_the_price(edgar, market, yahoo):
    yahoo.set_price("GOOGL", 100)

    card = render(await get_company(edgar, market, "google"), True)

    assert card.headline == "Market value $1.2T"
    assert ("Shares by class", "Class A 5.8B, Class B 800M, Class C 5.4B") in card.fields


async def test_classes_that_the_company_does_not_add_are_not_added(sec, edgar, market):
    add(sec, ["STUB"], "2011-01-20")
    sec.file("STUB", "10-K", body=cover({"A": 500_000, "B": 1_300_000_000}, "2025-01-20"))

    company = await get_company(edgar, market, "STUB")

    assert company.shares_outstanding.by_class == {"Class A": 500_000, "Class B": 1_300_000_000}
    assert (company.shares_outstanding.total, company.market_value) == (None, None)


async def test_classes_with_unlike_prices_give_no_market_value(sec, edgar, market, yahoo):
    add(sec, ["STUB-B", "STUB-A"], "2025-01-20")
    yahoo.set_price("STUB-A", 700_000)
    yahoo.set_price("STUB-B", 470)

    company = await get_company(edgar, market, "stub.b")

    assert company.market_value is None
    assert "equal worth" in company.notes[0]


async def test_a_count_that_is_years_old_is_not_shown(sec, edgar, market):
    add(sec, ["STUB"], "2011-01-20")

    assert (await get_company(edgar, market, "STUB")).shares_outstanding is None


async def test_receipts_of_a_company_that_files_a_10k_give_no_market_value(sec, edgar, market):
    add(sec, ["STUB"], "2025-01-20", stateOfIncorporation="E9")
    sec.file("STUB", "10-K", body='<p><ix:nonNumeric name="dei:Security12bTitle">American Depositary Shares')

    assert "ADR" in (await get_company(edgar, market, "STUB")).notes[0]


async def test_a_split_since_the_count_withholds_market_value(sec, edgar, market, yahoo):
    add(sec, ["STUB"], "2025-01-20")
    yahoo.split("STUB", 10)

    company = await get_company(edgar, market, "STUB")

    assert (company.shares_outstanding.total, company.market_value) == (1000, None)


async def test_failing_prices_leave_the_filed_facts(edgar, with_polygon, yahoo, polygon):
    yahoo.serve("", status=429)
    polygon.serve("", status=429)

    company = await get_company(edgar, with_polygon, "AAPL")

    assert (company.shares_outstanding.total, company.market_value) == (15_000_000_000, None)


async def test_a_failing_sec_leaves_polygons_facts(sec, edgar, with_polygon):
    sec.serve("", status=429)

    company = await get_company(edgar, with_polygon, "AAPL")

    assert company.employees
    assert "SEC EDGAR" in company.notes[0]


async def test_both_sources_are_credited(edgar, with_polygon):
    company = await get_company(edgar, with_polygon, "AAPL")

    assert company.description
    assert {"SEC EDGAR", "Polygon"} <= {source.provider for source in company.sources}


async def test_an_unknown_company_says_what_to_try(edgar, market):
    with pytest.raises(NotFound, match="ticker or its CIK"):
        await get_company(edgar, market, "zzzz nonesuch")

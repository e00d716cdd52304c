import pytest

from bot.cards import render
from tests.world.sec_data import fact
from tools.errors import BadArgument, NotFound
from tools.sec import financials
from tools.sec.tools import get_financials

CONTRACTS = "RevenueFromContractWithCustomerExcludingAssessedTax"
CASH_FLOW = "NetCashProvidedByUsedInOperatingActivities"
EPS = "EarningsPerShareDiluted"
QUARTER_ENDS = ("03-31", "06-30", "09-30", "12-31")


def year(value, number, reported=None, form="10-K"):
    reported = reported or number
    return fact(value, f"{number}-01-01", f"{number}-12-31", f"{reported + 1}-02-15", form, reported, "FY")


def to_date(values, number):
    forms = (("10-Q", "Q1"), ("10-Q", "Q2"), ("10-Q", "Q3"), ("10-K", "FY"))
    return [
        fact(value, f"{number}-01-01", f"{number}-{end}", form=form, fy=number, fp=period)
        for value, end, (form, period) in zip(values, QUARTER_ENDS, forms, strict=False)
    ]


def balances(**values):
    return {tag: [fact(value, None, "2024-12-31", fy=2024, fp="FY")] for tag, value in values.items()}


def values(series):
    return [figure.value for figure in series.figures]


async def test_a_comparative_keeps_its_own_year(ask):
    result = await ask(
        {"Revenues": [year(n, 2022 + n, reported=2025) for n in (1, 2, 3)]}, "revenue", "fiscal 2023"
    )

    assert (result.value, str(result.end)) == (1, "2023-12-31")
    assert render(result, True).url.startswith("https://www.sec.gov/Archives/edgar/data/77/")


@pytest.mark.parametrize(("whole", "part"), [(CONTRACTS, "Revenues"), ("Revenues", CONTRACTS)])
async def test_the_smaller_of_two_revenue_tags_is_a_part(ask, whole, part):
    result = await ask(
        {part: [year(2_038_000_000, 2024)], whole: [year(19_857_000_000, 2024)]}, "sales", "2024"
    )

    card = render(result, True)
    assert card.headline == "$19.857B"
    assert ("XBRL tag", whole) in card.fields


async def test_a_restatement_under_a_new_tag_wins(ask):
    tags = {"SalesRevenueNet": [year(100, 2017)], CONTRACTS: [year(90, 2017, 2018), year(95, 2018)]}

    assert (await ask(tags, "revenue", "2017")).value == 90


async def test_cumulative_cash_flows_become_quarters(ask):
    result = await ask({CASH_FLOW: to_date([100, 250, 420, 600], 2024)}, "operating cash flow", "by quarter")

    assert [(each.value, each.derived) for each in result.figures] == [
        (100, False),
        (150, True),
        (170, True),
        (180, True),
    ]
    assert [row[2] for row in render(result, True).table[1:]] == ["$100", "$150*", "$170*", "$180*"]


async def test_a_company_with_no_annual_report_yet_has_quarters(ask):
    result = await ask({CASH_FLOW: to_date([100, 250], 2024)}, "operating cash flow")

    assert (result.period, result.value) == ("Q2 FY2024", 150)


async def test_a_missing_quarter_is_not_reported(ask):
    first, _, third, whole = to_date([100, 250, 420, 600], 2024)

    assert values(await ask({CASH_FLOW: [first, third, whole]}, "ocf", "by quarter")) == [
        100,
        None,
        None,
        180,
    ]


async def test_a_fourth_quarter_does_not_mix_a_restated_year_with_old_quarters(ask):
    rows = [*to_date([100, 200, 300, 400], 2023), year(320, 2023, reported=2024), year(350, 2024)]

    result = await ask({"Revenues": rows}, "revenue", "Q4 2023")

    assert (result.value, result.approximate) == (100, True)


async def test_a_foreign_filer_keeps_its_currency(ask):
    result = await ask(
        {"Revenue": [year(30e9, 2024, form="20-F")]}, "revenue", currency="EUR", taxonomy="ifrs-full"
    )

    assert (result.unit, render(result, True).headline) == ("EUR", "€30B")


async def test_a_banks_revenue_is_its_two_parts_and_not_its_fees(ask):
    parts = {"InterestIncomeExpenseNet": 60, "NoninterestIncome": 40, CONTRACTS: 25}

    assert (await ask({tag: [year(value, 2024)] for tag, value in parts.items()}, "revenue")).value == 100


@pytest.mark.parametrize(
    ("tags", "debt"),
    [
        (
            balances(LongTermDebt=100, LongTermDebtNoncurrent=90, LongTermDebtCurrent=10, CommercialPaper=5),
            105,
        ),
        (balances(LongTermDebtNoncurrent=90, LongTermDebtCurrent=10, CommercialPaper=5, DebtCurrent=15), 105),
        (balances(LongTermDebt=100, LongTermDebtCurrent=10, ShortTermBorrowings=8, CommercialPaper=5), 108),
        (balances(LongTermDebt=100, LongTermDebtCurrent=10, DebtCurrent=15), 105),
        (balances(LongTermDebt=100, LongTermDebtNoncurrent=90), 100),
        (balances(CommercialPaper=5), None),
    ],
)
async def test_overlapping_debt_tags_count_once(ask, tags, debt):
    assert (await ask(tags, "debt")).value == debt


async def test_untagged_liabilities_are_derived(ask):
    result = await ask(
        balances(LiabilitiesAndStockholdersEquity=100, StockholdersEquity=30, MinorityInterest=5),
        "liabilities",
    )

    assert (result.value, result.derived) == (65, True)


@pytest.mark.parametrize(
    ("labels", "latest"), [((2023, 2024, 2024), "FY2025"), ((2022, 2023, 2025), "FY2024")]
)
async def test_one_mislabelled_report_does_not_rename_a_year(ask, labels, latest):
    rows = [fact(n, f"{2022 + n}-02-01", f"{2023 + n}-01-31", fy=fy, fp="FY") for n, fy in enumerate(labels)]

    result = await ask({"Revenues": rows}, "revenue")

    assert (result.period, result.value) == (latest, 2)


async def test_a_series_is_rescaled_across_a_split(ask):
    result = await ask(
        {EPS: [year(8, 2022), year(12, 2023), year(3, 2023, 2024), year(4, 2024)]}, "eps", "by year"
    )

    assert values(result) == [2, 3, 4]
    assert result.figures[0].as_filed == 8


async def test_a_restated_profit_is_not_taken_for_a_split(ask):
    tags = {
        EPS: [year(8, 2022), year(12, 2023), year(6, 2023, 2024), year(4, 2024)],
        "NetIncomeLoss": [year(1200, 2023), year(600, 2023, 2024)],
    }

    assert values(await ask(tags, "eps", "by year")) == [8, 6, 4]


async def test_twelve_months_are_not_built_across_a_change_of_fiscal_year(ask):
    old_year = fact(400, "2022-07-01", "2023-06-30", fy=2023, fp="FY")
    transition = fact(200, "2023-07-01", "2023-12-31", form="10-KT", fy=2023, fp="FY")

    result = await ask(
        {"Revenues": [old_year, transition, *to_date([90], 2023), *to_date([110], 2024)]}, "sales", "ttm"
    )

    assert result.value is None


async def test_growth_from_a_loss_has_no_percentage(ask):
    result = await ask(
        {"NetIncomeLoss": [year(-10, 2022), year(10, 2023), year(15, 2024)]}, "profit", "2023-2024"
    )

    assert [figure.year_on_year_percent for figure in result.figures] == [None, 50]


async def test_an_overview_has_margins_and_a_price_to_earnings_ratio(edgar, market, yahoo):
    yahoo.set_price("AAPL", 200)

    result = await get_financials(edgar, market, "apple")

    assert (
        "Margins",
        "gross profit 45.0%, operating income 30.0%, net income 25.0%, free cash flow 26.0%",
    ) in render(result, True).fields
    assert (
        result.valuation.price_to_earnings
        == 200 / (await get_financials(edgar, market, "AAPL", "eps", "ttm")).value
    )


async def test_a_split_since_the_filing_withholds_the_ratio(ask, yahoo):
    yahoo.split("STUB", 10)

    result = await ask({EPS: [year(8, 2024)]}, "p/e")

    assert result.valuation is None
    assert "split" in result.notes[0]


async def test_earnings_in_another_currency_give_no_ratio(ask):
    result = await ask({EPS: [year(8, 2024)]}, "P/E ratio", currency="CAD")

    assert result.valuation is None
    assert "CAD" in result.notes[0]


async def test_figures_do_not_wait_for_a_filing_list_or_price_that_hangs(
    sec, edgar, market, yahoo, monkeypatch
):
    monkeypatch.setattr(financials, "GRACE_SECONDS", 0.01)
    sec.hang("/submissions/")
    yahoo.hang()

    result = await get_financials(edgar, market, "MSFT")

    assert result.lines[0].value > 0
    assert result.notes == ("No P/E. No price came in time.",)


async def test_a_report_that_the_facts_lack_is_named(sec, edgar, market):
    sec.file("MSFT", "10-Q", period=f"{sec.today.year + 1}-03-31")

    assert "not in these figures yet" in (await get_financials(edgar, market, "MSFT", "revenue")).notes[-1]


@pytest.mark.parametrize(("company", "metric"), [("AAPL", "ebitda"), ("apple ebitda", None)])
async def test_an_unknown_metric_lists_the_known_ones(edgar, market, company, metric):
    with pytest.raises(BadArgument, match=r"metric 'ebitda'.*free cash flow"):
        await get_financials(edgar, market, company, metric)


async def test_a_filer_without_facts_says_so(sec, edgar, market):
    sec.add(5, "Index Trust", ["IDX"])

    with pytest.raises(NotFound, match="no financial data for Index Trust"):
        await get_financials(edgar, market, "IDX")

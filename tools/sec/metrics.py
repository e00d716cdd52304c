"""The figures that can be asked for, by their usual names."""

import re
from dataclasses import dataclass
from typing import Literal

from tools.errors import BadArgument
from tools.sec import tags
from tools.sec.tags import Reading, first, largest


@dataclass(frozen=True, eq=False)
class Metric:
    name: str
    aliases: str
    readings: tuple[Reading, ...] = ()  # a later one is used only for periods that the earlier ones lack
    kind: Literal["flow", "balance", "per share", "share count", "average count", "ratio"] = "flow"
    difference: "tuple[Metric, Metric] | None" = None  # for periods with no reading
    has_margin: bool = False
    margin_of: "Metric | None" = None
    signed: bool = True  # False: a negative quarter shows that two filings don't fit together

    @property
    def at_a_date(self) -> bool:
        return self.kind in ("balance", "share count")


WITH_RESTRICTED_CASH = "CashCashEquivalentsRestrictedCashAndRestrictedCashEquivalents"
CAVEATS = {
    "ProfitLoss": "Net income includes any minority holders' share.",
    "NetIncomeLossAvailableToCommonStockholdersBasic": "Net income is after any preferred dividends.",
    tags.WHOLE_EQUITY: "Equity includes any minority holders' share.",
    "Equity": "Equity includes any minority holders' share.",
    WITH_RESTRICTED_CASH: "Cash includes any restricted cash.",
    "LongTermDebt": "Debt is what the standard tags hold, which can leave out some short-term debt.",
}

REVENUE = Metric(
    "revenue", "sales, net sales, net revenue, turnover, top line, rev", (tags.REVENUE,), signed=False
)
COST_OF_REVENUE = Metric(
    "cost of revenue",
    "cogs, cost of sales, cost of goods sold, cost of goods",
    (largest("CostOfRevenue", "CostOfGoodsAndServicesSold", "CostOfSales"), first("CostOfGoodsSold")),
    signed=False,
)
GROSS_PROFIT = Metric(
    "gross profit",
    "gross income",
    (first("GrossProfit"),),
    difference=(REVENUE, COST_OF_REVENUE),
    has_margin=True,
)
OPERATING_INCOME = Metric(
    "operating income",
    "operating profit, operating loss, income from operations, op income, ebit",
    (first("OperatingIncomeLoss", "ProfitLossFromOperatingActivities"),),
    has_margin=True,
)
NET_INCOME = Metric(
    "net income",
    "profit, net profit, earnings, net earnings, net loss, bottom line",
    (
        first("NetIncomeLoss", "ProfitLossAttributableToOwnersOfParent"),
        first("NetIncomeLossAvailableToCommonStockholdersBasic"),
        first("ProfitLoss"),
    ),
    has_margin=True,
)
_ONE_EPS = ("EarningsPerShareBasicAndDiluted", "BasicAndDilutedEarningsLossPerShare")
EPS = Metric(
    "diluted EPS",
    "eps, earnings per share, diluted earnings per share",
    (first("EarningsPerShareDiluted", "DilutedEarningsLossPerShare", *_ONE_EPS),),
    "per share",
)
BASIC_EPS = Metric(
    "basic EPS",
    "basic earnings per share",
    (first("EarningsPerShareBasic", "BasicEarningsLossPerShare", *_ONE_EPS),),
    "per share",
)
OPERATING_CASH_FLOW = Metric(
    "operating cash flow",
    "ocf, cfo, cash flow, cash from operations, cash flow from operations, "
    "cash flow from operating activities",
    (
        first(
            "NetCashProvidedByUsedInOperatingActivities",
            "CashFlowsFromUsedInOperatingActivities",
            "NetCashProvidedByUsedInOperatingActivitiesContinuingOperations",
        ),
    ),
)
CAPEX = Metric(
    "capex",
    "capital expenditure, capital spending, cap ex",
    (
        largest(
            "PaymentsToAcquirePropertyPlantAndEquipment",
            "PaymentsToAcquireProductiveAssets",
            "PurchaseOfPropertyPlantAndEquipmentClassifiedAsInvestingActivities",
        ),
    ),
    signed=False,
)
FREE_CASH_FLOW = Metric("free cash flow", "fcf", difference=(OPERATING_CASH_FLOW, CAPEX), has_margin=True)
CASH = Metric(
    "cash",
    "cash and equivalents, cash and cash equivalents, cash on hand, cash balance",
    (
        first("CashAndCashEquivalentsAtCarryingValue", "CashAndCashEquivalents"),
        first(WITH_RESTRICTED_CASH),
        first("Cash", "CashAndDueFromBanks"),
    ),
    "balance",
)
DEBT = Metric("debt", "borrowings", tags.DEBT, "balance")
ASSETS = Metric("total assets", "", (first("Assets"),), "balance")
LIABILITIES = Metric("total liabilities", "", (first("Liabilities"), tags.BALANCE_LESS_EQUITY), "balance")
EQUITY = Metric(
    "equity",
    "shareholders equity, stockholders equity, book value",
    (first("StockholdersEquity", "EquityAttributableToOwnersOfParent"), first(tags.WHOLE_EQUITY, "Equity")),
    "balance",
)
SHARES = Metric(
    "shares outstanding",
    "shares, share count, number of shares",
    (first("CommonStockSharesOutstanding", "NumberOfSharesOutstanding"),),
    "share count",
)
AVERAGE_SHARES = Metric(
    "weighted average shares",
    "average shares",
    (first("WeightedAverageNumberOfSharesOutstandingBasic", "WeightedAverageShares"),),
    "average count",
)
PRICE_TO_EARNINGS = Metric(
    "P/E", "pe, pe ratio, p/e ratio, price to earnings, price earnings ratio", kind="ratio"
)

SUMMARY = Metric("overview", "summary, results, all, income statement, balance sheet")

METRICS = (
    REVENUE,
    COST_OF_REVENUE,
    GROSS_PROFIT,
    OPERATING_INCOME,
    NET_INCOME,
    EPS,
    BASIC_EPS,
    Metric(
        "R&D",
        "research and development, rd, rnd, r&d spending, r&d spend",
        (
            largest(
                "ResearchAndDevelopmentExpense",
                "ResearchAndDevelopmentExpenseExcludingAcquiredInProcessCost",
                "ResearchAndDevelopmentExpenseSoftwareExcludingAcquiredInProcessCost",
            ),
        ),
        signed=False,
    ),
    OPERATING_CASH_FLOW,
    CAPEX,
    FREE_CASH_FLOW,
    Metric(
        "dividends",
        "dividends paid, dividend payments",
        (
            first(
                "PaymentsOfDividendsCommonStock",
                "PaymentsOfDividends",
                "PaymentsOfOrdinaryDividends",
                "DividendsPaidToEquityHoldersOfParentClassifiedAsFinancingActivities",
                "DividendsPaidClassifiedAsFinancingActivities",
            ),
        ),
        signed=False,
    ),
    Metric(
        "dividends per share",
        "dps",
        (first("CommonStockDividendsPerShareDeclared"), first("CommonStockDividendsPerShareCashPaid")),
        "per share",
        signed=False,
    ),
    Metric(
        "buybacks",
        "buy backs, share buybacks, stock buybacks, repurchases, share repurchases, stock repurchases",
        (first("PaymentsForRepurchaseOfCommonStock", "PaymentsToAcquireOrRedeemEntitysShares"),),
        signed=False,
    ),
    CASH,
    DEBT,
    Metric("current assets", "", (first("AssetsCurrent", "CurrentAssets"),), "balance"),
    ASSETS,
    Metric("current liabilities", "", (first("LiabilitiesCurrent", "CurrentLiabilities"),), "balance"),
    LIABILITIES,
    EQUITY,
    SHARES,
    AVERAGE_SHARES,
    Metric("gross margin", "gross profit margin", margin_of=GROSS_PROFIT),
    Metric("operating margin", "operating profit margin", margin_of=OPERATING_INCOME),
    Metric("net margin", "margin, profit margin, net profit margin", margin_of=NET_INCOME),
    Metric("free cash flow margin", "fcf margin", margin_of=FREE_CASH_FLOW),
    PRICE_TO_EARNINGS,
    SUMMARY,
)
OVERVIEW = (
    *(REVENUE, GROSS_PROFIT, OPERATING_INCOME, NET_INCOME, EPS, OPERATING_CASH_FLOW, FREE_CASH_FLOW),
    *(CASH, DEBT, ASSETS, LIABILITIES, EQUITY),
)
TAGS = frozenset(tag for metric in METRICS for reading in metric.readings for tag in reading.tags)
_IGNORED = {"total", "the", "and", "growth", "expense", "yoy", "gaap"}


def _key(name: str) -> tuple[str, ...]:
    """Word order, plurals and punctuation don't matter: "eps_diluted" is "diluted EPS"."""
    words = re.findall(r"[^\W_]+", re.sub(r"['’]", "", name.lower()).replace("cashflow", "cash flow"))
    return tuple(sorted({word.removesuffix("s") or word for word in words} - _IGNORED))


_BY_NAME = {
    _key(name): metric for metric in METRICS for name in (metric.name, *metric.aliases.split(",")) if name
}


def known_metric(typed: str) -> Metric | None:
    return _BY_NAME.get(_key(typed))


def unknown_metric(typed: str) -> BadArgument:
    names = ", ".join(metric.name for metric in METRICS)
    return BadArgument(f"I don't know the metric {typed[:60]!r}. Choose from: {names}.")

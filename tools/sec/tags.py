"""Which XBRL tags make a figure. A reading takes one filing's values for one period."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

Values = Mapping[str, float]
Terms = dict[str, float]  # the tags chosen, with the signed values that add up to the figure


class Reading(NamedTuple):
    tags: tuple[str, ...]
    choose: Callable[[Values], Terms]


def _first(values: Values, *tags: str) -> Terms:
    return next(({tag: values[tag]} for tag in tags if tag in values), {})


def _each(values: Values, *tags: str) -> Terms:
    return {tag: values[tag] for tag in tags if tag in values}


def _total(terms: Terms) -> float:
    return sum(terms.values())


def first(*tags: str) -> Reading:
    return Reading(tags, lambda values: _first(values, *tags))


def largest(*tags: str) -> Reading:
    """Where two tags of one filing disagree, the smaller is a part."""
    return Reading(tags, lambda values: _first(values, *sorted(values, key=lambda tag: -values[tag])))


_SALES = (
    "Revenues",
    "RevenueFromContractWithCustomerExcludingAssessedTax",
    "RevenueFromContractWithCustomerIncludingAssessedTax",
    "SalesRevenueNet",
    "RegulatedAndUnregulatedOperatingRevenue",
    "Revenue",
    "RevenueAndOperatingIncome",
)
_GOODS_AND_SERVICES = ("SalesRevenueGoodsNet", "SalesRevenueServicesNet")
_BANK_PARTS = ("InterestIncomeExpenseNet", "NoninterestIncome")
_BANK_TOTAL = "RevenuesNetOfInterestExpense"
_IFRS_CONTRACTS, _IFRS_BANK_FEES = "RevenueFromContractsWithCustomers", "FeeAndCommissionIncome"


def _revenue(values: Values) -> Terms:
    if _BANK_TOTAL in values:
        return _first(values, _BANK_TOTAL)
    choices = [*(_first(values, tag) for tag in _SALES), _each(values, *_GOODS_AND_SERVICES)]
    # A bank's revenue from contracts is its fees alone.
    if len(parts := _each(values, *_BANK_PARTS)) == len(_BANK_PARTS):
        choices.append(parts)
    if _IFRS_BANK_FEES not in values:
        choices.append(_first(values, _IFRS_CONTRACTS))
    return max(filter(None, choices), key=_total, default={})


REVENUE = Reading(
    (*_SALES, *_GOODS_AND_SERVICES, *_BANK_PARTS, _BANK_TOTAL, _IFRS_CONTRACTS, _IFRS_BANK_FEES), _revenue
)

_NONCURRENT = (
    "LongTermDebtNoncurrent",
    "LongTermDebtAndCapitalLeaseObligations",
    "LongTermNotesAndLoans",
)
_NOTES = ("LongTermNotesPayable", "ConvertibleDebtNoncurrent", "ConvertibleLongTermNotesPayable")
_MATURING = (
    "LongTermDebtCurrent",
    "LongTermDebtAndCapitalLeaseObligationsCurrent",
    "NotesPayableCurrent",
    "ConvertibleDebtCurrent",
)
_WITH_MATURING = ("LongTermDebt", "LongTermDebtAndCapitalLeaseObligationsIncludingCurrentMaturities")
_SHORT_PARTS = ("CommercialPaper", "OtherShortTermBorrowings")
_COMBINED = ("DebtLongtermAndShorttermCombinedAmount", "DebtAndCapitalLeaseObligations", "Borrowings")
_IFRS_LONG = ("LongtermBorrowings", "NoncurrentPortionOfNoncurrentBondsIssued")
_IFRS_SHORT = ("ShorttermBorrowings", "CurrentPortionOfLongtermBorrowings")
_IFRS_CURRENT = "CurrentBorrowingsAndCurrentPortionOfNoncurrentBorrowings"
_CURRENT = ("DebtCurrent", "ShortTermBorrowings", *_SHORT_PARTS, *_MATURING)


def _short_term(values: Values) -> Terms:
    return _first(values, "ShortTermBorrowings") or _each(values, *_SHORT_PARTS)


def _current_debt(values: Values) -> Terms:
    """DebtCurrent holds short-term borrowings, which hold commercial paper, and maturing long-term debt."""
    maturing, short = _first(values, *_MATURING), _short_term(values)
    same_debt = _total(maturing) == _total(short)
    return _first(values, "DebtCurrent") or (maturing if same_debt else maturing | short)


def _debt_from_parts(values: Values) -> Terms:
    if not (noncurrent := _first(values, *_NONCURRENT)):
        return {}
    if not _first(values, "DebtCurrent", *_MATURING) and (whole := _first(values, *_WITH_MATURING)):
        return max(whole, noncurrent, key=_total) | _short_term(values)
    return noncurrent | _current_debt(values)


def _debt_from_totals(values: Values) -> Terms:
    if combined := _first(values, *_COMBINED):
        return combined
    if whole := _first(values, *_WITH_MATURING):
        maturing = _first(values, *_MATURING)
        if maturing and "DebtCurrent" in values:
            return whole | _first(values, "DebtCurrent") | {tag: -value for tag, value in maturing.items()}
        return whole | _short_term(values)
    if notes := _first(values, *_NOTES):
        return notes | _current_debt(values)
    long = _each(values, *_IFRS_LONG)
    return long and long | (_first(values, _IFRS_CURRENT) or _each(values, *_IFRS_SHORT))


DEBT = (
    Reading((*_NONCURRENT, *_WITH_MATURING, *_CURRENT), _debt_from_parts),
    Reading(
        (*_COMBINED, *_WITH_MATURING, *_NOTES, *_CURRENT, *_IFRS_LONG, *_IFRS_SHORT, _IFRS_CURRENT),
        _debt_from_totals,
    ),
)

WHOLE_EQUITY = "StockholdersEquityIncludingPortionAttributableToNoncontrollingInterest"
_BALANCE = ("LiabilitiesAndStockholdersEquity", "EquityAndLiabilities")
_PARENT_AND_MINORITY = ("StockholdersEquity", "MinorityInterest")
_REDEEMABLE = (
    "TemporaryEquityCarryingAmountIncludingPortionAttributableToNoncontrollingInterests",
    "RedeemableNoncontrollingInterestEquityCarryingAmount",
    "TemporaryEquityCarryingAmountAttributableToParent",
)


def _balance_less_equity(values: Values) -> Terms:
    balance = _first(values, *_BALANCE)
    equity = _first(values, WHOLE_EQUITY, "Equity") or _each(values, *_PARENT_AND_MINORITY)
    if not balance or not equity.keys() - {"MinorityInterest"}:
        return {}
    redeemable = _first(values, _REDEEMABLE[0]) or _each(values, *_REDEEMABLE)
    return balance | {tag: -value for tag, value in (equity | redeemable).items()}


BALANCE_LESS_EQUITY = Reading(
    (*_BALANCE, WHOLE_EQUITY, "Equity", *_PARENT_AND_MINORITY, *_REDEEMABLE), _balance_less_equity
)

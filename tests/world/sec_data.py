"""Made-up SEC files, in the shapes that the real ones have."""

from collections import defaultdict
from datetime import date, timedelta

DAY = timedelta(days=1)


def fact(value, start, end, filed=None, form="10-K", fy=None, fp=None, accn=None):
    """One XBRL fact. Facts filed on one day share an accession number."""
    filed = str(filed or date.fromisoformat(str(end)) + 30 * DAY)
    accn = accn or f"0000000001-{filed[2:4]}-00{filed[5:7]}{filed[8:]}"
    row = {"end": str(end), "val": value, "accn": accn, "fy": fy, "fp": fp, "form": form, "filed": filed}
    return row | ({"start": str(start)} if start else {})


def company_facts(tags, currency="USD", taxonomy="us-gaap"):
    """A companyfacts file from {tag: facts}."""
    facts = defaultdict(dict)
    for tag, rows in tags.items():
        unit = f"{currency}/shares" if "PerShare" in tag else "shares" if "Shares" in tag else currency
        facts["dei" if tag.startswith("Entity") else taxonomy][tag] = {"label": None, "units": {unit: rows}}
    return {"facts": facts}


def month_end(months):
    """The last day of a month, counted from January of year 0."""
    year, month = divmod(months + 1, 12)
    return date(year, month + 1, 1) - DAY


def reports(year_end_month, today):
    """(fiscal year, quarter, the month that it ends in) for the quarters reported over the last six years."""
    for year in range(today.year - 6, today.year + 2):
        for quarter in (1, 2, 3, 4):
            month = year * 12 + year_end_month - 1 - 3 * (4 - quarter)
            if month_end(month) + 30 * DAY <= today:
                yield year, quarter, month


INCOME = {"Revenues": 1, "CostOfRevenue": 0.55, "GrossProfit": 0.45, "OperatingIncomeLoss": 0.3}
INCOME |= {"NetIncomeLoss": 0.25, "ResearchAndDevelopmentExpense": 0.08}
CASH_FLOWS = {
    "NetCashProvidedByUsedInOperatingActivities": 0.32,
    "PaymentsToAcquirePropertyPlantAndEquipment": 0.06,
    "PaymentsOfDividends": 0.03,
    "PaymentsForRepurchaseOfCommonStock": 0.12,
}
BALANCES = {"Assets": 4, "AssetsCurrent": 1.5, "Liabilities": 2.5, "StockholdersEquity": 1.5}
BALANCES |= {"CashAndCashEquivalentsAtCarryingValue": 0.4, "LongTermDebtNoncurrent": 0.7}


def statements(sales, shares, quarter, month):
    """One report's (tag, value, start, end). Cash flows are cumulative, and no fourth quarter is given."""
    end = month_end(month)
    for length in {quarter} if quarter == 4 else {1, quarter}:
        start, total = month_end(month - 3 * length) + DAY, sum(sales(month - 3 * n) for n in range(length))
        for tag, share in (INCOME | (CASH_FLOWS if length == quarter else {})).items():
            yield tag, round(total * share), start, end
        for tag in ("EarningsPerShareBasic", "EarningsPerShareDiluted"):
            yield tag, round(total * INCOME["NetIncomeLoss"] / shares, 2), start, end
    for tag, share in BALANCES.items():
        yield tag, round(sales(month) * share), None, end
    yield "CommonStockSharesOutstanding", shares, None, end


def cover(classes, day):
    contexts = "".join(
        f'<xbrli:context id="c{name}"><xbrldi:explicitMember>us-gaap:CommonClass{name}Member'
        f"</xbrldi:explicitMember> <xbrli:instant>{day}</xbrli:instant></xbrli:context>"
        for name in classes
    )
    counts = ", ".join(
        f'<ix:nonFraction name="dei:EntityCommonStockSharesOutstanding" contextRef="c{name}" scale="0">'
        f"{count:,}</ix:nonFraction> Class {name} shares"
        for name, count in classes.items()
    )
    return f'<div style="display:none"><ix:header>{contexts}</ix:header></div><p>Outstanding: {counts}.</p>'


def report(name, classes, day):
    return f"""<html><body>{cover(classes, day)}
<div>Item 1. Business</div>
<p>{name} designs and sells technology products and services. This filing is made up for a demonstration.</p>
<div>Employees</div><p>At the end of the period the company had about 120,000 full-time employees.</p>
<div>Item 1A. Risk Factors</div>
<p>New tariffs on imported components could raise our costs and lower our gross margin.</p>
<p>Our markets are highly competitive, and rivals may cut prices or copy our products.</p>
<div>Item 7. Management's Discussion and Analysis</div>
<p>Revenue grew on higher demand for services, and operating expenses grew more slowly than revenue.</p>
</body></html>"""


def current_report(name, items):
    sections = (
        f"<p>Item {item} Event</p><p>{name} reported a made-up event under this item.</p>" for item in items
    )
    return f"<html><body>{''.join(sections)}</body></html>"


def release(name, revenue):
    return f"""<html><body><p>{name} reports made-up quarterly results</p>
<p>{name} today announced quarterly revenue of ${revenue / 1e9:.1f} billion, led by demand for services.</p>
<p>Outlook</p><p>The company expects revenue to keep growing in the next quarter.</p></body></html>"""


def index_page(folder, documents):
    """`documents` is {file name: type}."""
    rows = "".join(
        f'<tr><td>{n}</td><td></td><td><a href="{folder}/{name}">{name}</a></td><td>{kind}</td></tr>'
        for n, (name, kind) in enumerate(documents.items(), 1)
    )
    return (
        f'<html><body><table class="tableFile" summary="Document Format Files">{rows}</table></body></html>'
    )


def form4(cik, day, code="S", shares=1000, price=100.0, owner="Example Officer"):
    priced = f"<value>{price}</value>" if price else '<footnoteId id="F1"/>'
    return f"""<?xml version="1.0"?><ownershipDocument><issuer><issuerCik>{cik:010}</issuerCik></issuer>
<reportingOwner><reportingOwnerId><rptOwnerName>{owner}</rptOwnerName></reportingOwnerId>
<reportingOwnerRelationship><isOfficer>1</isOfficer><officerTitle>CFO</officerTitle>
</reportingOwnerRelationship></reportingOwner><aff10b5One>0</aff10b5One>
<nonDerivativeTable><nonDerivativeTransaction><transactionDate><value>{day}</value></transactionDate>
<transactionCoding><transactionCode>{code}</transactionCode></transactionCoding><transactionAmounts>
<transactionShares><value>{shares}</value></transactionShares>
<transactionPricePerShare>{priced}</transactionPricePerShare>
<transactionAcquiredDisposedCode><value>{"A" if code in "PAM" else "D"}</value>
</transactionAcquiredDisposedCode>
</transactionAmounts></nonDerivativeTransaction></nonDerivativeTable></ownershipDocument>"""

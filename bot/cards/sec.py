"""Cards for a company's profile, filings and insiders."""

from adapters.messages import Button, Card, Link
from bot.cards.figures import amount, price
from bot.cards.financials import titled
from bot.cards.registry import card_for
from tools.sec.company import Company
from tools.sec.filings import company_url
from tools.sec.insiders import InsiderActivity, InsiderTrade, Total
from tools.sec.listing import FilingList
from tools.sec.reading import Excerpt, FilingExcerpts


@card_for.register
def _company(result: Company, pictures: bool) -> Card:
    shares, classes = result.shares_outstanding, None
    count = f"{shares.total:,} as of {shares.as_of} ({shares.basis})" if shares and shares.total else None
    if shares:
        classes = ", ".join(f"{name} {amount(number)}" for name, number in shares.by_class.items())
    fields = {
        "Exchange": result.exchange,
        "Industry": result.industry,
        "Shares outstanding": count,
        "Shares by class": classes,
        f"Price of {result.price_of}": result.price and price(result.price, result.currency),
        "Employees": result.employees and f"{result.employees:,}",
        "Listed": result.listed,
        "Address": result.address,
        "Website": result.website,
    }
    subject = result.ticker or result.cik
    return Card(
        title=titled(result.name, result.ticker),
        url=company_url(result.cik) if result.cik else None,
        headline=f"Market value {amount(result.market_value, result.currency)}"
        if result.market_value
        else "",
        lines=(Link(result.description),) if result.description else (),
        fields=tuple((name, str(value)) for name, value in fields.items() if value),
        buttons=tuple(
            Button(label, f"/{label.lower()} {subject}") for label in ("Financials", "Filings") if result.cik
        ),
    )


@card_for.register
def _filings(result: FilingList, pictures: bool) -> Card:
    lines = (
        Link(" · ".join(filter(None, (str(filing.filed), filing.form, filing.description))), filing.url)
        for filing in result.filings
    )
    subject = f"{result.form} filings" if result.form else "recent filings"
    return Card(title=titled(result.company, result.ticker, subject), lines=tuple(lines))


def _quoted(passage: Excerpt, whole: bool) -> tuple[Link, ...]:
    if not whole:
        return (Link(passage.section, passage.url),)
    return Link(passage.section, passage.url), Link(f"“{passage.quote}”")


@card_for.register
def _excerpts(result: FilingExcerpts, pictures: bool) -> Card:
    """In conversation the model does the quoting, so the card only says where to look."""
    lines = [line for passage in result.passages for line in _quoted(passage, whole=pictures)]
    return Card(
        title=titled(result.company, result.ticker, f"{result.form} filed {result.filed}"),
        url=result.url,
        fields=(("Period ended", str(result.period_end)),) if result.period_end else (),
        lines=tuple(lines if pictures else dict.fromkeys(lines)),
    )


def _total(total: Total) -> str:
    worth = f" for {amount(total.value_usd, 'USD')}" if total.value_usd else ""
    return f"{total.shares:,.0f} shares{worth}" if total.transactions else "None"


def trade_line(trade: InsiderTrade) -> Link:
    who = f"{trade.owner} ({trade.role})" if trade.role else trade.owner
    at = f" at {price(trade.average_price_usd, 'USD')}" if trade.average_price_usd else ""
    verb, plan = (
        "sold" if trade.kind == "sale" else "bought",
        ", under a trading plan" if trade.planned else "",
    )
    return Link(f"{trade.day} · {who} {verb} {trade.shares:,.0f}{at}{plan}", trade.url)


@card_for.register
def _insiders(result: InsiderActivity, pictures: bool) -> Card:
    title = titled(result.company, result.ticker, "insider trades")
    if not result.filings_covered:
        return Card(title=title)
    others = ", ".join(f"{kind} {shares:,.0f}" for kind, shares in result.shares_not_traded.items())
    forms = f"{result.filings_covered} Form 4 filing{'s' * (result.filings_covered > 1)}"
    fields = {
        "Bought": _total(result.bought),
        "Sold": _total(result.sold),
        "Not trades (shares)": others,
        "Covers": f"{forms}, {result.first_filed} to {result.last_filed}",
    }
    return Card(
        title=title,
        lines=tuple(map(trade_line, result.latest_trades)),
        fields=tuple((name, value) for name, value in fields.items() if value),
    )

"""People and filings use different words. A question's word also finds the others on its line."""

_GROUPS = """
employees, headcount, workforce, staff, workers, people, personnel
quit, attrition, turnover, retention
layoffs, job cuts, restructuring, severance
ceo, chief executive officer, boss
cfo, chief financial officer
founders, founder, co founder
control, voting power
old, age
salary, bonus, compensation, incentive, target award
auditor, registered public accounting firm, llp
headquarters, head office, hq, headquartered, principal executive offices
revenue, sales, bring in, top line
profit, profitable, profitability, operating income, net income, margin
losing, lose, loss
eps, earnings per share, income per share
adjusted, non gaap
guidance, outlook, forecast, targets, expects
capex, capital expenditures, capital spending, purchases of property
g a, general and administrative
sg a, selling general and administrative
stock comp, sbc, stock based compensation, share based compensation
write down, write off, writedown, impairment, provisions
r d, rnd, research and development
buyback, buy back, bought back, repurchase
debt, borrowings, borrow, bonds, senior notes, unsecured notes
backlog, remaining performance obligations
spend, spent, cost, expense, charge
pay, paid, payments, price
grow, grew, growth, go up, went up, rise, rose, jump, surge, raise, increased, higher
drop, fall, fell, down, decline, shrink, decreased, lower
made, manufacture, factories, produce, foundries, assembly, outsourcing
suppliers, vendors, supply chain
chips, semiconductors, wafers
competitors, compete, competition, rivals
customers, clients
depend, dependent, rely, reliance, concentration
lawsuit, sue, suing, sued, litigation, complaint, class action, legal proceedings
judge, court, ruling, judgment
fine, fined, penalty
ban, export controls, restrictions, license requirement
regulation, regulators, laws
government, doj, department of justice, ftc
eu, european union, european commission
antitrust, monopoly, anticompetitive
tariffs, duties, trade restrictions
war, conflict, geopolitical
hack, hackers, breach, cyberattack, cybersecurity
investigation, investigating, probe, inquiry, requests for information
hurt, harm, affect, impact, adversely
cars, automotive, vehicles
ads, advertising, advertisers
ai, artificial intelligence
crypto, cryptocurrency, bitcoin
currency, fx, foreign exchange
climate, emissions, sustainability
acquisition, acquire, takeover, merger, deal, bought
sell off, selling off, divest, divestiture, held for sale, spin off
close, completed, finish
launch, ship, release, introduce
seasonal, seasonality, busiest, holiday
patents, intellectual property, ip
shareholders, stockholders, investors
stock, shares
left, remaining, available
in charge, responsible, oversees, led by
"""

ALIKE = {word: tuple(line.split(", ")) for line in _GROUPS.strip().splitlines() for word in line.split(", ")}

"""Model-labelled questions written without sight of the bot's code, and not tuned on."""

# ruff: noqa: E501

from benchmarks.evaluation.questions import ask

UNSEEN = (
    ask("price", "Could I get the latest on Walmart's share price? Updating the club spreadsheet.", ("close", "WMT")),
    ask("price", "QQQ quote", ("close", "QQQ")),
    ask("price", "Priya keeps pitching Disney. What does it go for these days?", ("close", "DIS")),
    ask("price", "we hold 40 shares of Apple, what's that worth now", ("holding", "AAPL", 40)),
    ask("typo", "curent price for amazn", ("close", "AMZN")),
    ask("typo", "whats the temp in Seatle right noe", ("temperature", "Seattle")),
    ask("typo", "Can you pull up Nvidea shares for me? thx", ("close", "NVDA")),
    ask("typo", "apple net incom for fiscal 2024", ("year", "AAPL", "NetIncomeLoss", 2024)),
    ask("date", "We bought JPM on January 14, 2025. What was the close that day?", ("close", "JPM", "2025-01-14")),
    ask("date", "costco 12 month return", ("gain", "COST", "year")),
    ask("date", "Remind me where Netflix finished 30 days ago", ("close", "NFLX", 30)),
    ask("date", "How warm did Chicago get yesterday? I was stuck inside all day", ("high", "Chicago", -1)),
    ask("weather", "Toronto temp", ("temperature", "Toronto")),
    ask("weather", "Club picnic is tomorrow in Boston. What are the chances of rain?", ("rain", "Boston", 1)),
    ask("weather", "Could you tell me the current conditions in Washington, DC?", ("temperature", "Washington")),
    ask("weather", "what's the high going to be in LA today", ("high", "Los Angeles", 0)),
    ask("filings", "How much did Alphabet spend on R&D in fiscal 2024?", ("year", "GOOGL", "ResearchAndDevelopmentExpense", 2024)),
    ask("filings", "TSLA total assets, most recent balance sheet", ("quarter", "TSLA", "Assets")),
    ask("filings", "I'm presenting Microsoft at our next meeting. What date did their newest 10-Q come out?", ("filed", "MSFT", "10-Q")),
    ask("filings", "what were nvidia's sales in the last quarter they reported", ("quarter", "NVDA", "Revenues")),
    ask("several", "Need current prices for KO, PEP and MCD before we vote", ("close", "KO"), ("close", "PEP"), ("close", "MCD")),
    ask("several", "Who had the higher net income in fiscal 2023, Apple or Microsoft?", ("year", "AAPL", "NetIncomeLoss", 2023), ("year", "MSFT", "NetIncomeLoss", 2023)),
    ask("several", "Where's Tesla stock at? Also how cold is it in Berlin, just landed", ("close", "TSLA"), ("temperature", "Berlin")),
    ask("follow-up", "ok now do Starbucks", ("close", "SBUX"), before="/stock MCD"),
    ask("follow-up", "Nice. How much is it up or down over the past year?", ("gain", "META", "year"), before="/stock META"),
    ask("follow-up", "Miami too please", ("temperature", "Miami"), before="/weather New York"),
    ask("follow-up", "how does that compare to the year before?", ("year", "TSLA", "Revenues", 2023), before="/financials TSLA revenue FY2024"),
    ask("small talk", "Hi Bellwether, I just joined the club. Nice to meet you"),
    ask("small talk", "can you explain dollar cost averaging in a sentence or two"),
    ask("small talk", "haha ok, you're more useful than our treasurer"),
    ask("failing", "Meeting's about to start, can I get a quote on Intel?", failing="yahoo"),
    ask("failing", "Please look up Tesla's operating income for fiscal 2024.", failing="sec"),
)  # fmt: skip

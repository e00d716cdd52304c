"""Model-labelled questions for tuning. A label names what must be shown; truth.py works it out."""

# ruff: noqa: E501

from dataclasses import dataclass


@dataclass(frozen=True)
class Question:
    kind: str
    text: str
    labels: tuple[tuple, ...] = ()  # each is a method of Truth and its arguments
    before: tuple[str, ...] = ()  # said earlier in the conversation
    failing: str = ""  # the service of the world that is down


def ask(kind, text, *labels, before=(), failing=""):
    return Question(kind, text, labels, (before,) if isinstance(before, str) else before, failing)


TUNING = (
    ask("price", "whats nvidia trading at", ("close", "NVDA")),
    ask("price", "How's $TSLA doing today?", ("close", "TSLA")),
    ask("price", "msft price pls", ("close", "MSFT")),
    ask("price", "how much is one share of Costco", ("close", "COST")),
    ask("price", "is amazon up or down?", ("close", "AMZN")),
    ask("price", "what's bitcoin at rn", ("close", "BTC-USD")),
    ask("price", "Where's the S&P 500?", ("close", "^GSPC")),
    ask("price", "hey can you check on netflix stock for me, thinking of selling", ("close", "NFLX")),
    ask("price", "Is AMD above its 200 day moving average?", ("average", "AMD", 200)),
    ask("price", "euro to dollar rate", ("close", "EURUSD=X")),
    ask("typo", "waht is the prcie of appl stock", ("close", "AAPL")),
    ask("typo", "wether in chicago", ("temperature", "Chicago")),
    ask("typo", "microsft stock price", ("close", "MSFT")),
    ask("typo", "tesla revenu last quarter", ("quarter", "TSLA", "Revenues")),
    ask("typo", "temprature in tokyo tommorow", ("high", "Tokyo", 1)),
    ask("typo", "hows teh weather in berlin", ("temperature", "Berlin")),
    ask("typo", "nvda stok quote??", ("close", "NVDA")),
    ask("typo", "WHATS GOOGLE SHARE PRICE", ("close", "GOOGL")),
    ask("date", "what did apple close at 10 days ago", ("close", "AAPL", 10)),
    ask("date", "TSLA price two weeks ago?", ("close", "TSLA", 14)),
    ask("date", "How many shares of NVDA traded last Tuesday?", ("volume", "NVDA", "tuesday")),
    ask("date", "where was microsoft on march 15 2024", ("close", "MSFT", "2024-03-15")),
    ask("date", "meta's closing price on 6/3/2025", ("close", "META", "2025-06-03")),
    ask("date", "what was SPY worth a year ago", ("close", "SPY", "year")),
    ask("date", "how much has nvidia gained in the past year?", ("gain", "NVDA", "year")),
    ask("date", "how did AMZN do in 2025", ("gain", "AMZN", "2024-12-31", "2025-12-31")),
    ask("date", "how cold did it get in Toronto yesterday", ("low", "Toronto", -1)),
    ask("date", "what was the high in Miami on July 4 2025?", ("high", "Miami", "2025-07-04")),
    ask("weather", "What's the weather in Seattle?", ("temperature", "Seattle")),
    ask("weather", "do i need an umbrella in london tomorrow", ("rain", "London", 1)),
    ask("weather", "how hot is it in Mumbai right now", ("temperature", "Mumbai")),
    ask("weather", "nyc weather", ("temperature", "New York")),
    ask("weather", "5 day forecast for San Francisco", ("high", "San Francisco", 4)),
    ask("weather", "I'm flying to Sydney tomorrow, what should I pack?", ("high", "Sydney", 1)),
    ask("weather", "is it gonna snow in Boston on wednesday", ("rain", "Boston", "wednesday")),
    ask("weather", "what's it like outside?", ("temperature", "Chicago"), before="/bellwether set home Chicago"),
    ask("filings", "What was Microsoft's revenue in fiscal 2025?", ("year", "MSFT", "Revenues", 2025)),
    ask("filings", "how much profit did apple make last quarter", ("quarter", "AAPL", "NetIncomeLoss")),
    ask("filings", "nvidia eps latest quarter", ("quarter", "NVDA", "EarningsPerShareDiluted")),
    ask("filings", "how many shares does tesla have outstanding", ("shares", "TSLA")),
    ask("filings", "what's apple's market cap", ("market_value", "AAPL")),
    ask("filings", "When did Alphabet file its last 10-K?", ("filed", "GOOGL", "10-K")),
    ask("filings", "how many people work at microsoft according to their annual report", ("number", 120_000)),
    ask("filings", "how much cash is google sitting on", ("quarter", "GOOGL", "CashAndCashEquivalentsAtCarryingValue")),
    ask("filings", "have any tesla insiders been selling lately?", ("number", 1000)),
    ask("filings", "what dividend does coca cola pay", ("number", 0.25)),
    ask("several", "price of AAPL and MSFT", ("close", "AAPL"), ("close", "MSFT")),
    ask("several", "how are nvidia, amd and intel doing", ("close", "NVDA"), ("close", "AMD"), ("close", "INTC")),
    ask("several", "is it warmer in Miami or Los Angeles?", ("temperature", "Miami"), ("temperature", "Los Angeles")),
    ask("several", "which did better over the last year, apple or google?", ("gain", "AAPL", "year"), ("gain", "GOOGL", "year")),
    ask("several", "morning! weather in Boston and a quote for $VTI please", ("temperature", "Boston"), ("close", "VTI")),
    ask("several", "compare tesla and microsoft revenue for FY2024", ("year", "TSLA", "Revenues", 2024), ("year", "MSFT", "Revenues", 2024)),
    ask("several", "tomorrow's forecast for paris and berlin", ("high", "Paris", 1), ("high", "Berlin", 1)),
    ask("several", "btc and eth prices", ("close", "BTC-USD"), ("close", "ETH-USD")),
    ask("follow-up", "and in Paris?", ("temperature", "Paris"), before="weather in Boston"),
    ask("follow-up", "what about tomorrow", ("high", "Tokyo", 1), before="/weather Tokyo"),
    ask("follow-up", "how about amd", ("close", "AMD"), before="what's NVDA at?"),
    ask("follow-up", "what was it 3 weeks ago?", ("close", "AAPL", 21), before="/stock AAPL"),
    ask("follow-up", "and their net income?", ("year", "MSFT", "NetIncomeLoss", 2025), before="/financials MSFT revenue FY2025"),
    ask("follow-up", "same for nvidia", ("year", "NVDA", "Revenues", 2025), before="/financials AAPL revenue FY2025"),
    ask("follow-up", "no i meant the one in texas", ("temperature", "Paris, TX"), before="/weather Paris"),
    ask("follow-up", "so what would 15 shares cost me", ("holding", "TSLA", 15), before="/stock TSLA"),
    ask("small talk", "good morning!"),
    ask("small talk", "thanks, that's all for now", before="/stock AAPL"),
    ask("small talk", "what can you do?"),
    ask("small talk", "whats the difference between a stock and an ETF"),
    ask("small talk", "lol I just paid $7 for a coffee"),
    ask("small talk", "feeling a bit under the weather today tbh"),
    ask("failing", "what's Apple's stock price?", failing="yahoo"),
    ask("failing", "just give me a rough number for where tesla is trading", failing="yahoo"),
    ask("failing", "temperature in London?", failing="meteo"),
    ask("failing", "will it rain in seattle tomorrow", failing="meteo"),
    ask("failing", "what was nvidia's revenue last year", failing="sec"),
    ask("failing", "price of $ZZQX"),
)  # fmt: skip

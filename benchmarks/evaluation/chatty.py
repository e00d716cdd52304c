"""Model-labelled questions for tuning, with remarks around them."""

# ruff: noqa: E501

from benchmarks.evaluation.questions import ask

CHATTY = (
    ask("price", "Putting together the treasurer's report for our next meeting. Could I get the latest on Disney, please?", ("close", "DIS")),
    ask("price", "JPM?", ("close", "JPM")),
    ask("price", "the club holds 40 shares of Walmart, what's that position worth now", ("holding", "WMT", 40)),
    ask("price", "My daughter won't stop wearing Crocs and now I'm curious what the stock goes for", ("close", "CROX")),
    ask("typo", "can u pull up starbuks for me, whats it goin for", ("close", "SBUX")),
    ask("typo", "how many degress is it in Torotno atm", ("temperature", "Toronto")),
    ask("typo", "need alphabets net incone for 2024 thx", ("year", "GOOGL", "NetIncomeLoss", 2024)),
    ask("typo", "sorry on my phone, whatd QQQ clsoe at on jan 10 2024", ("close", "QQQ", "2024-01-10")),
    ask("date", "We bought Costco on October 12, 2023 and nobody wrote down the price. What was the close that day?", ("close", "COST", "2023-10-12")),
    ask("date", "VTI % change from Dec 30 2022 to Dec 31 2024", ("gain", "VTI", "2022-12-30", "2024-12-31")),
    ask("date", "For the club's tax records I need General Mills' share price at the end of 2024. Thank you!", ("close", "GIS", "2024-12-31")),
    ask("date", "Dave swears Netflix has been a dog over the last 12 months. what's the actual return?", ("gain", "NFLX", "year")),
    ask("date", "remember our picnic in Chicago on Aug 17, 2024? how warm did it actually get that day", ("high", "Chicago", "2024-08-17")),
    ask("weather", "About to walk over to the meetup here in Washington DC. Jacket or no jacket?", ("temperature", "Washington")),
    ask("weather", "We're hoping to hold tomorrow's meeting on Linda's patio in Springfield, Illinois. What are the chances we get rained on?", ("rain", "Springfield, IL", 1)),
    ask("weather", "São Paulo current conditions, celsius", ("temperature", "São Paulo")),
    ask("weather", "Could you tell me tomorrow's low for Seattle? Trying to decide whether to bring the plants in.", ("low", "Seattle", 1)),
    ask("filings", "I'm pitching Apple next month and want a slide on innovation. How much did they spend on R&D in fiscal 2024?", ("year", "AAPL", "ResearchAndDevelopmentExpense", 2024)),
    ask("filings", "MSFT long-term debt, most recent balance sheet", ("quarter", "MSFT", "LongTermDebtNoncurrent")),
    ask("filings", "Does anyone know the date Nvidia's newest 10-Q came out? I may be reading an old one", ("filed", "NVDA", "10-Q")),
    ask("filings", "ok but does Tesla actually generate cash? show me operating cash flow for 2024", ("year", "TSLA", "NetCashProvidedByUsedInOperatingActivities", 2024)),
    ask("filings", "How much did Google put into buybacks in 2023?", ("year", "GOOGL", "PaymentsForRepurchaseOfCommonStock", 2023)),
    ask("several", "Watchlist check before we vote: Visa, Mastercard, PayPal. Just current prices is fine", ("close", "V"), ("close", "MA"), ("close", "PYPL")),
    ask("several", "settle a bet, who has the bigger market cap right now, Microsoft or Nvidia, and what are the numbers", ("market_value", "MSFT"), ("market_value", "NVDA")),
    ask("several", "Two things for the newsletter: Apple's share price, and what they earned per share in fiscal 2024.", ("close", "AAPL"), ("year", "AAPL", "EarningsPerShareDiluted", 2024)),
    ask("several", "just landed in LA. what's the temp out there, and where did Boeing get to while I was in the air?", ("temperature", "Los Angeles"), ("close", "BA")),
    ask("follow-up", "Hm, is that up or down from a year ago? In percent please", ("gain", "PEP", "year"), before="Could you get me a quote on Pepsi?"),
    ask("follow-up", "now the year before that", ("year", "TSLA", "GrossProfit", 2023), before="Tesla gross profit for 2024"),
    ask("follow-up", "Marcus is dialing in from Berlin, what's he got over there?", ("temperature", "Berlin"), before="how cold is it in New York at the moment"),
    ask("follow-up", "thanks. what's their stock going for these days?", ("close", "MSFT"), before="/financials MSFT revenue FY2024"),
    ask("small talk", "Hi all, I'm Priya, just joined the club. Total beginner so please be patient with me :)"),
    ask("small talk", "people kept saying dollar cost averaging at the last meeting and I just nodded along. what does it mean"),
    ask("small talk", "haha you're more reliable than our treasurer"),
    ask("failing", "We're about to vote on trimming Home Depot, can you get us the current share price?", failing="yahoo"),
    ask("failing", "Driving up to Boston tomorrow for the shareholder meeting, how warm will it be?", failing="meteo"),
    ask("failing", "Please look up total assets on Apple's latest balance sheet.", failing="sec"),
)  # fmt: skip

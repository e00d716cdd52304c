"""Look-up-first: plain questions get their lookups at once, and a doubtful one gets none."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.engine.guesses import MAX_GUESSES, guess
from bot.engine.guesses.market import SMALL_WORDS
from bot.engine.turn import new_call
from bot.llm.messages import Call
from tests.bots import NO_MODEL
from tests.world.model import says

QUOTE = new_call("get_price", {"symbol": "AAPL", "day": None})
REVENUE = new_call("get_financials", {"company": "AAPL", "metric": "revenue", "period": "FY2025"})
PARIS = new_call("get_weather", {"place": "Paris", "when": None})


def lookups(text, last=None, bold=False):
    """Such as "price AAPL|yesterday; weather Boston"."""

    def brief(one):
        values = ("+".join(value) if isinstance(value, list) else value for value in one.arguments.values())
        return f"{one.tool.partition('_')[2]} {'|'.join(sorted(values))}".strip()

    return "; ".join(map(brief, guess(text, last, bold)))


PLAIN = {
    "how is $AAPL doing?": "price $AAPL",
    "What’s Apple’s stock price?": "price Apple",
    "WHAT IS THE PRICE OF TESLA": "price tesla",
    "how's IBM doing today": "price IBM",
    "waht is the prcie of microsft": "price microsoft",
    "is amazon up or down?": "price amazon",
    "can I get a quote for brk.b please": "price brk.b",
    "price of Bank of America and AT&T": "price Bank of America; price AT&T",
    "price of McDonald's": "price McDonald's",
    "I was wondering about $AAPL": "price $AAPL",
    "Target stock price": "price Target",
    "price of spy, qqq and the dow": "price spy; price qqq; price dow",
    "check on netflix stock for me, thinking of selling": "price netflix",
    "tell me apple volume 3 days ago": "price 3 days ago|apple",
    "what was SPY worth a year ago": "price SPY|a year ago",
    "AAPL close on 2023-06-16": "price 2023-06-16|AAPL",
    "yesterday's close for NVDA": "price NVDA|yesterday",
    "price of MSFT on June 16, 2023": "price June 16, 2023|MSFT",
    "How many shares of NVDA traded last Tuesday?": "price NVDA|last Tuesday",
    "how did AMZN do in 2025": "returns 2025|AMZN",
    "how did $AMD do last week?": "returns $AMD|last week",
    "AAPL vs MSFT performance ytd": "returns AAPL+MSFT|ytd",
    "show me a 5 year chart of nvidia": "chart 5 year|nvidia",
    "What's the trend of VTI stock?": "trend VTI",
    "any news on $TSLA?": "news $TSLA",
    "how many outstanding google shares are there": "company google",
    "When did Alphabet file its last 10-K?": "filings 10-k|Alphabet",
    "apple's 2024 free cash flow": "financials 2024|apple|free cash flow",
    "what is NVDA's P/E": "financials NVDA|P/E",
    "TSLA and MSFT revenue for FY24": "financials FY24|TSLA|revenue; financials FY24|MSFT|revenue",
    "weather in Paris, TX": "weather Paris, TX",
    "weather in Portland, OR": "weather Portland, OR",
    "weather in Portland, ME tomorrow": "weather Portland, ME|tomorrow",
    "weather in Albany, New York": "weather Albany, New York",
    "weather in Trinidad and Tobago": "weather Trinidad and Tobago",
    "weather in The Hague": "weather The Hague",
    "weather in Hot Springs": "weather Hot Springs",
    "weather in Boston, Chicago and Miami": "weather Boston; weather Chicago; weather Miami",
    "what's the weather like in boise right now?": "weather boise",
    "will it rain tomorrow in Leeds": "weather Leeds|tomorrow",
    "what was the weather in Oslo on March 3, 2021?": "weather March 3, 2021|Oslo",
    "nyc weather this weekend": "weather nyc|this weekend",
    "5 day forecast for San Francisco in celsius": "weather 5 day|San Francisco|celsius",
    "tomorrow's forecast for paris and berlin": "weather paris|tomorrow; weather berlin|tomorrow",
    "I'm flying to Sydney tomorrow, what should I pack?": "weather Sydney|tomorrow",
    "what's the weather?": "weather",
    "will it rain tomorrow?": "weather tomorrow",
    "weather in Boston and the price of gold": "weather Boston; price gold",
    "morning! weather in Boston and a quote for $VTI please": "weather Boston; price $VTI",
    "Could someone tell me where Nvidia finished last Friday?": "price Nvidia|last Friday",
    "We're voting on Costco tonight, what's it trading at?": "price Costco",
    "I bought some Nike on 2024-03-05. What's it at now?": "price Nike",
    "Quick one: what did MSFT earn per share in FY2025?": "financials FY2025|MSFT|eps",
    "how much money did google make last year": "financials google|last year|profit",
    "which did better this year, apple or google?": "returns apple+google|this year",
    "Is AMD above its 200 day moving average?": "trend AMD",
    "euro to dollar rate": "price EUR/USD",
    "is it warmer in Miami or Los Angeles?": "weather Miami; weather Los Angeles",
    "I'm in Denver on Friday, what's the weather?": "weather Denver|Friday",
    "whats the temprature in chicgo": "weather chicago",
    "We bought Costco on October 12, 2023. What was the close that day?": "price Costco|October 12, 2023",
    "Dave swears Netflix was a dog over the last 12 months. what's the return?": (
        "returns Netflix|over the last 12 months"
    ),
    "our patio is in Springfield, Illinois. Any chance of rain tomorrow?": (
        "weather Springfield, Illinois|tomorrow"
    ),
    "we sail from a pier in New London, is it windy?": "weather New London",
    "weather in Genova": "weather Genova",
    "weather in Pittsburg": "weather Pittsburg",
}
DOUBTFUL = """\
$5
that cost me $5.99, or $20k a year
the weather in general
nice weather today
I love the rain
weather in the morning
weather in Boston in 2019
weather in Boston when I was born
what's the weather in January
what temperature for chicken
forecast for Q3
what's the forecast for Apple
it's hot in here
price target for NVDA
NVDA price target
what's the price target?
Apple target price
price of eggs
Price of eggs
egg prices
price of apple juice
how much does it cost
how much is a Tesla
how much is a visa
how is it going
HOW IS IT GOING
how's Brent doing?
how is QA going
what's the ETA at
how is the stock market doing
what is a good stock
is it in stock
should I buy Apple stock
Apple stock price in 2019
is Netflix worth it
when are Apple earnings
tech stocks
buy stock
weather in Boston at 5pm
weather in Boston today and Paris tomorrow
$AAPL price in 2019
what was $AAPL at its IPO
Apple stock price? Back in 2019, I mean
Apple stock price before the split
Apple iPhone revenue
Apple Hospitality stock price
Apple news from 2019
For the iPhone, what's Apple's revenue?
In 2019, what was Apple's price?
We were talking about 2019. What was Apple's price?
We own Rivian. What's it trading at?
I'm off to see my aunt, what's the weather?
how much did apple make in China
is Apple worth buying
should we be selling Tesla
all time high for NVDA
how high can it go
buy 10 shares of AAPL
tell us when Tesla closes above 300
what did Apple say about its revenue?
MSFT long-term debt, most recent balance sheet
anyone know how much revenue Apple gets from services?
Apple is old news. What's Rivian trading at?
what's the price of a ticket to Disney World?
we froze in Boston, it was cold
run `echo $PATH`""".splitlines()


@pytest.mark.parametrize("bold", [False, True])
@pytest.mark.parametrize(("text", "expected"), PLAIN.items())
def test_a_plain_question_starts_its_lookups(text, expected, bold):
    assert lookups(text, bold=bold) == expected


@pytest.mark.parametrize("text", DOUBTFUL)
def test_a_doubtful_message_starts_none(text):
    for last in (None, QUOTE):
        assert (lookups(text, last), lookups(text, last, bold=True)) == ("", "")


def test_a_cashtag_in_another_request_gets_only_its_quote():
    assert lookups("set an alert when $NVDA hits 200") == "price $NVDA"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("crocs stock price", "price crocs"),
        ("what is the price of General Mills?", "price General Mills"),
        ("rivian stock yesterday", "price rivian|yesterday"),
        ("boise weather", "weather boise"),
        ("temperature in leeds", "weather leeds"),
    ],
)
def test_unknown_names_are_tried_only_without_a_model(text, expected):
    assert (lookups(text), lookups(text, bold=True)) == ("", expected)


@pytest.mark.parametrize(
    ("last", "text", "expected"),
    [
        (QUOTE, "what about tesla?", "price tesla"),
        (QUOTE, "and yesterday?", "price AAPL|yesterday"),
        (QUOTE, "what's their revenue?", "financials AAPL|revenue"),
        (QUOTE, "and in 2019?", ""),
        (QUOTE, "and you?", ""),
        (QUOTE, "what was it 3 weeks ago?", "price 3 weeks ago|AAPL"),
        (QUOTE, "We own Costco. What's it trading at?", "price Costco"),
        (QUOTE, "I sold it last week", ""),
        (PARIS, "what's that in fahrenheit", "weather Paris|fahrenheit"),
        (QUOTE, "how is it going today?", ""),
        (REVENUE, "and their net income?", "financials AAPL|FY2025|net income"),
        (REVENUE, "same for nvidia", "financials FY2025|nvidia|revenue"),
        (REVENUE, "and 2023?", "financials 2023|AAPL|revenue"),
        (PARIS, "and london?", "weather london"),
        (PARIS, "and in celsius?", "weather Paris|celsius"),
        (PARIS, "will it rain there on Friday?", "weather Friday|Paris"),
        (PARIS, "no i meant the one in texas", "weather Paris, texas"),
        (PARIS, "what about lunch?", ""),
        (PARIS, "what about Tesla?", ""),
        (None, "what about tesla?", ""),
    ],
)
def test_a_follow_up_keeps_what_it_leaves_out(last, text, expected):
    assert lookups(text, last) == expected


def test_a_long_message_gets_only_a_few_cashtags():
    text = " ".join(f"weather in Boston $A{number}" for number in range(400))
    assert lookups(text) == "; ".join(f"price $A{number}" for number in range(MAX_GUESSES))


WORDS = sorted(SMALL_WORDS | {word for text in (*PLAIN, *DOUBTFUL) for word in text.split()})
ODD_CALLS = [Call("1", "get_weather", text) for text in ("", "[]", "{}", '{"place": ["a"]}', '{"when": 1}')]


@given(
    st.lists(
        st.lists(st.sampled_from(WORDS) | st.text(max_size=4), max_size=9).map(" ".join),
        min_size=5,
        max_size=5,
    ),
    st.sampled_from([None, QUOTE, REVENUE, PARIS, *ODD_CALLS]),
    st.booleans(),
)
def test_no_message_makes_it_raise(texts, last, bold):
    for text in texts:
        assert len(guess(text, last, bold)) <= MAX_GUESSES


async def test_without_a_model_the_weather_is_the_weather_at_home(bots):
    chat = await bots.terminal(**NO_MODEL)
    assert "set home" in await chat.ask("what's the weather?")
    await chat.ask("/bellwether set home Chicago")
    assert "Weather in Chicago" in await chat.ask("what's the weather?")


@pytest.mark.parametrize(
    "text", ["what's the weather?", "weather in spr", "how is $ZZQX doing", "Apple stock price in March 2020"]
)
async def test_a_guess_that_turns_out_wrong_shows_nothing(bots, world, text):
    world.model.will(says("Tell me more."))
    assert (await (await bots.terminal()).ask(text)).strip() == "Tell me more."

"""OpenAI's list prices, in dollars for a million tokens."""

from bot.llm.messages import Usage

# Input, cached input, output. Where no cached price is published, cached tokens count as input.
PRICES = {
    "gpt-6-luna": (0.10, 0.01, 0.50),
    "gpt-6.1-terra": (1, 1, 5),
    "gpt-6.2-sol": (2, 2, 10),
    "gpt-6.2-astra": (8, 8, 40),
}


def cost(model: str, usage: Usage) -> float | None:
    if model not in PRICES:
        return None
    fresh, cached, output = PRICES[model]
    return ((usage.input - usage.cached) * fresh + usage.cached * cached + usage.output * output) / 1e6


def estimate_tokens(characters: int) -> int:
    return round(characters / 4)

"""A model server's failure as a cause and a next step. Its own words are not shown: they can hold the key."""

import re

from bot.llm.messages import ModelBusy, ModelError, Rejected, TooLong

SPENT = re.compile(r"insufficient_quota|credit_balance|spend_limit|usage_limit")
TOO_LONG = re.compile(r"context[ _](length|size|window)")


def explain(status: int | None, body: object) -> ModelError:
    """`status` is None for an error inside a stream."""
    words = str(body).lower()
    if SPENT.search(words) or status == 402:
        return ModelError(
            "The model account's quota is spent. The operator needs to add credit; commands still work."
        )
    if TOO_LONG.search(words):
        return TooLong(
            "That is more than the model can read at once. Ask for less, or try `/bellwether reset`."
        )
    if status in (401, 403):
        return ModelError("The model's server refused the key. The operator needs to check OPENAI_API_KEY.")
    if status == 404 or "model_not_found" in words:
        return ModelError(
            "The model was not found. The operator needs to check OPENAI_MODEL and OPENAI_BASE_URL."
        )
    if status == 429 or "rate_limit" in words:
        return ModelBusy("The model is busy (rate limit). Try again in a minute.")
    if status is None or status in (408, 409) or status >= 500:
        return ModelBusy("The model's server is failing. Try again in a minute.")
    return Rejected(
        f"The model's server refused the request (HTTP {status}). The operator can run `bellwether doctor`."
    )

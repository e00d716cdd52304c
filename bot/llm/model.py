"""One small interface over both model APIs: stream a reply, and retry what is worth retrying."""

import asyncio
import logging
import re
from dataclasses import replace
from urllib.parse import urlsplit

import httpx2
import msgspec
import openai
import stamina

from bot.llm.chat import ChatApi
from bot.llm.errors import explain
from bot.llm.events import batches
from bot.llm.messages import (
    Completion,
    Exchange,
    ModelBusy,
    ModelError,
    Rejected,
    Request,
    Step,
    TextSink,
)
from bot.llm.responses import ResponsesApi
from bot.llm.thinking import ThinkingFilter
from bot.settings import Settings

log = logging.getLogger(__name__)

OPENAI_URL = "https://api.openai.com/v1"
# These think by default, which is slow, and which Chat Completions refuses together with tools.
NO_EFFORT = re.compile(r"gpt-6[.\d]*-(luna|terra)|gpt-5\.6")
LONGEST_WAIT = 20
LONGEST_ANSWER = 100_000
# After the first words no screen can follow each token, so reading a few at a time saves CPU.
FIRST_READS, GATHER_SECONDS, BIG_BATCH = 4, 0.05, 20


class Model:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        url = settings.openai_base_url or OPENAI_URL
        self._host = urlsplit(url).hostname
        api = settings.model_api or ("responses" if self._host == "api.openai.com" else "chat")
        self._api: type[ChatApi | ResponsesApi] = ResponsesApi if api == "responses" else ChatApi
        self._effort = settings.reasoning_effort
        self._wants_signed_calls: set[str] = set()
        self._client = openai.AsyncOpenAI(
            api_key=settings.openai_api_key or "none",
            base_url=url,
            max_retries=0,
            timeout=httpx2.Timeout(settings.model_timeout, connect=5),
            http_client=openai.DefaultAioHttpClient(),
        )

    async def close(self) -> None:
        await self._client.close()

    async def complete(self, request: Request, sink: TextSink) -> Completion:
        """Raises ModelError."""
        origin = f"{self._host}{self._api.path} {request.model}"
        if origin in self._wants_signed_calls:
            request = _calls_as_text(request, origin)
        try:
            return await self._with_retries(request, origin, sink)
        except Rejected:
            # Gemini and DeepSeek refuse calls that they did not sign, such as our own first lookups.
            plain = _calls_as_text(request, origin)
            if plain == request:
                raise
            completion = await self._with_retries(plain, origin, sink)
            self._wants_signed_calls.add(origin)
            return completion

    async def _with_retries(self, request: Request, origin: str, sink: TextSink) -> Completion:
        async for attempt in stamina.retry_context(
            _retry, attempts=3, timeout=30, wait_initial=0.4, wait_jitter=0.3
        ):
            with attempt:
                sink.clear()
                completion = await self._stream(request, origin, sink)
        return completion

    async def _stream(self, request: Request, origin: str, sink: TextSink) -> Completion:
        api = self._api()
        effort = self._effort or ("none" if NO_EFFORT.search(request.model) else None)
        body = {"model": request.model, "stream": True, **api.body(request, origin, effort)}
        body["tool_choice"] = "none" if request.must_answer and request.tools else None
        try:
            response = await self._client.post(
                api.path,
                content=msgspec.json.encode({k: v for k, v in body.items() if v not in (None, [])}),
                cast_to=httpx2.Response,
                stream=True,
            )
            try:
                completion = await _read(response, api, sink)
            finally:
                await response.aclose()
        except (openai.APIError, httpx2.HTTPError, msgspec.DecodeError) as error:
            raise _as_model_error(error) from None
        if not completion:
            raise ModelBusy("The model's reply broke off. Try again.")
        if not (completion.step.text or completion.step.calls):
            raise ModelBusy("The model gave an empty reply. Try again, or put it another way.")
        completion.step.origin = origin
        return completion


async def _read(response: httpx2.Response, api: ChatApi | ResponsesApi, sink: TextSink) -> Completion | None:
    thinking, text, done, reads = ThinkingFilter(), "", False, 0
    async for events in batches(response):
        done |= None in events
        deltas = [api.read(event) if event else "" for event in events]
        if not any(deltas):
            continue
        shown, retract = thinking.feed("".join(deltas))
        if retract:
            text = ""
            sink.clear()
        text += shown
        sink.write(shown)
        if len(text) > LONGEST_ANSWER:
            return Completion(Step(text), None, cut_short=True)
        if (reads := reads + 1) > FIRST_READS and deltas[-1] and len(deltas) < BIG_BATCH:
            await asyncio.sleep(GATHER_SECONDS)
    sink.write(thinking.rest())
    return api.completion((text + thinking.rest()).strip(), done)


def _as_model_error(error: Exception) -> ModelError:
    if isinstance(error, openai.APIStatusError):
        failure = explain(error.status_code, error.body)
        wait = error.response.headers.get("Retry-After", "")
        if isinstance(failure, ModelBusy) and wait.isdigit():
            failure.retry_after = float(wait)
        return failure
    # The transport reports a dropped connection as a timeout too, but not as a ReadTimeout.
    if isinstance(error, httpx2.ReadTimeout) or isinstance(error.__cause__, httpx2.ReadTimeout):
        return ModelError("The model did not answer in time. Try again; commands still work.")
    if isinstance(error, openai.APIConnectionError):
        return ModelBusy("I can't reach the model. Try again, or have the operator check OPENAI_BASE_URL.")
    return ModelBusy("The model's reply broke off. Try again.")


def _retry(error: BaseException) -> bool | float:
    if not isinstance(error, ModelBusy) or (error.retry_after or 0) > LONGEST_WAIT:
        return False
    log.warning("Asking the model again: %s", error)
    return error.retry_after or True


def _calls_as_text(request: Request, origin: str) -> Request:
    def retold(exchange: Exchange) -> Exchange:
        foreign = [step for step in exchange.steps if step.calls and step.origin != origin]
        lookups = "".join(
            f"\n[Data from {c.name}{c.arguments}: {c.result}]" for s in foreign for c in s.calls
        )
        return Exchange(exchange.question + lookups, [step for step in exchange.steps if step not in foreign])

    return replace(request, exchanges=list(map(retold, request.exchanges)))

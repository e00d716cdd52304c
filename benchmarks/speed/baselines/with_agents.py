"""The OpenAI Agents SDK, with its own SQLite sessions."""

import os
from functools import cache

from agents import (
    Agent,
    ModelSettings,
    OpenAIChatCompletionsModel,
    Runner,
    SQLiteSession,
    function_tool,
    set_tracing_disabled,
)
from lookups import INSTRUCTIONS
from openai import AsyncOpenAI
from openai.types.responses import ResponseTextDeltaEvent


async def build(lookups):
    set_tracing_disabled(True)
    agent = Agent(
        name="Assistant",
        instructions=INSTRUCTIONS,
        model_settings=ModelSettings(reasoning={"effort": "none"}),
        model=OpenAIChatCompletionsModel(os.environ["OPENAI_MODEL"], AsyncOpenAI()),
        tools=[function_tool(lookups.get_quote), function_tool(lookups.get_weather)],
    )
    session = cache(lambda conversation: SQLiteSession(conversation, "history.db"))

    async def answer(conversation, text):
        async for event in Runner.run_streamed(agent, text, session=session(conversation)).stream_events():
            if event.type == "raw_response_event" and isinstance(event.data, ResponseTextDeltaEvent):
                yield event.data.delta

    return answer

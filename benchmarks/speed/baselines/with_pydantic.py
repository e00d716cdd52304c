"""Pydantic AI, with history kept as its chat example keeps it: each run's new messages in one row."""

import os

import aiosqlite
from lookups import INSTRUCTIONS
from pydantic_ai import Agent, ModelMessagesTypeAdapter
from pydantic_ai.models.openai import OpenAIChatModel

SCHEMA = """PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL;
CREATE TABLE IF NOT EXISTS runs (id INTEGER PRIMARY KEY, conversation TEXT, messages BLOB);
CREATE INDEX IF NOT EXISTS by_conversation ON runs (conversation, id);"""


async def build(lookups):
    agent = Agent(
        OpenAIChatModel(os.environ["OPENAI_MODEL"]),
        instructions=INSTRUCTIONS,
        model_settings={"thinking": False},
        tools=[lookups.get_quote, lookups.get_weather],
    )
    database = await aiosqlite.connect("history.db", isolation_level=None)
    await database.executescript(SCHEMA)

    async def answer(conversation, text):
        rows = await database.execute_fetchall(
            "SELECT messages FROM runs WHERE conversation = ? ORDER BY id", (conversation,)
        )
        history = [message for (run,) in rows for message in ModelMessagesTypeAdapter.validate_json(run)]
        async with agent.run_stream(text, message_history=history) as result:
            async for delta in result.stream_text(delta=True, debounce_by=None):
                yield delta
        await database.execute(
            "INSERT INTO runs (conversation, messages) VALUES (?, ?)",
            (conversation, result.new_messages_json()),
        )

    return answer

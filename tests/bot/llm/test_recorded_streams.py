"""Real servers' streams, through the real SDK."""

import json

import jsonschema
import pytest

from bot.llm.messages import Call, Exchange, ModelBusy, ModelError, Request, Step, TooLong
from bot.llm.model import Model
from bot.settings import Settings
from bot.toolbox.box import schema_of
from bot.toolbox.builtin import lookup_tools
from tests.world.model import Model as ModelServer
from tests.world.service import SHARED, shared_bytes, shared_json

INDEX = SHARED / "recorded/llm/index.json"
STREAMS = [row for row in json.loads(INDEX.read_text()) if "replayed" in row] if INDEX.exists() else []
HELLO = Request("m", "Be brief.", [], [Exchange("hello")])


class Screen:
    def __init__(self):
        self.text, self.ever = "", ""

    def write(self, delta):
        self.text += delta
        self.ever += delta

    def clear(self):
        self.text = ""


@pytest.fixture
async def server():
    async with ModelServer() as server:
        yield server


async def complete(server, api="chat", request=HELLO, screen=None):
    model = Model(Settings.read(server.env() | {"BELLWETHER_MODEL_API": api}))
    try:
        return await model.complete(request, screen or Screen())
    finally:
        await model.close()


@pytest.mark.parametrize(
    "row",
    STREAMS or [pytest.param(None, marks=pytest.mark.skip("needs ../shared"))],
    ids=lambda row: row and row["file"],
)
async def test_each_recorded_stream_parses_as_its_index_says(server, row):
    server.serve("/v1/", shared_bytes(f"recorded/llm/{row['file']}"))
    expected, screen = row["replayed"], Screen()
    if expected["raises"]:
        with pytest.raises(ModelError):
            await complete(server, row["api"])
        return
    step = (await complete(server, row["api"], screen=screen)).step
    assert [{"id": c.id, "name": c.name, "arguments": c.arguments} for c in step.calls] == expected[
        "tool_calls"
    ]
    if "think_tags" in row["file"]:
        assert 0 < len(screen.ever) < expected["text_chars"] and "think>" not in screen.ever
    else:
        assert len(screen.text) == expected["text_chars"]


async def test_a_spent_quota_inside_a_stream_is_not_retried(server):
    server.serve("/v1/", shared_bytes("recorded/llm/responses/openai_quota_in_stream.sse"))
    with pytest.raises(ModelError, match="quota is spent"):
        await complete(server, "responses")
    assert server.count() == 1


@pytest.mark.parametrize(
    ("name", "status", "error", "words"),
    [
        *(
            (f"{who}_context_length", 400, TooLong, "more than the model")
            for who in ("openai", "deepseek", "ollama", "openrouter")
        ),
        ("openai_bad_key", 401, ModelError, "OPENAI_API_KEY"),
        ("openrouter_rate_limit", 429, ModelBusy, "busy"),
    ],
)
async def test_recorded_errors_name_their_cause(server, name, status, error, words):
    server.serve("/v1/", shared_bytes(f"recorded/llm/errors/{name}.json"), status, {"Retry-After": "60"})
    with pytest.raises(error, match=words):
        await complete(server)


async def test_reasoning_goes_back_with_its_call_and_only_to_the_same_model(server):
    server.serve("/v1/", shared_bytes("recorded/llm/responses/openai_reasoning_phase_call.sse"), times=1)
    step = (await complete(server, "responses")).step
    step.calls[0].result = "Potato City"
    for model in ("m", "another"):
        await complete(server, "responses", Request(model, "", [], [Exchange("capital?", [step])]))
    same, other = ([item.get("type") or item["role"] for item in body["input"]] for body in server.bodies)
    assert same == ["user", "reasoning", "message", "function_call", "function_call_output"]
    assert other == ["user", "assistant", "function_call", "function_call_output"]


@pytest.mark.parametrize(
    ("api", "name"), [("chat", "CreateChatCompletionRequest"), ("responses", "CreateResponse")]
)
async def test_requests_follow_openais_schema(server, api, name):
    steps = [Step(calls=[Call("a", "get_price", "{}", "{}")]), Step("Done.")]
    tools = [schema_of(tool) for tool in lookup_tools()]
    await complete(server, api, Request("gpt-6-luna", "Hi", tools, [Exchange("one", steps), Exchange("two")]))
    spec = shared_json("specs/openai/openapi.json.gz")
    jsonschema.Draft202012Validator(spec | {"$ref": f"#/components/schemas/{name}"}).validate(
        server.bodies[0]
    )
    assert api == "chat" or server.bodies[0]["store"] is False

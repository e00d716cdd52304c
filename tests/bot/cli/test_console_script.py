import asyncio
import json
import os
import signal
from importlib.metadata import version

import pytest

from tests.bots import NO_MODEL, SCRIPT, kill
from tests.world.discord import BOT, TOKEN
from tests.world.model import calls, question, says
from tests.world.service import until

NOISY_TOOL = '''
print("loading")

def count_sheep() -> int:
    """Count the sheep."""
    print("counting")
    return 42
'''


async def test_ask_prints_a_card(bots):
    status, output, errors = await bots.command_line("ask", "/stock", "AAPL")

    assert (status, errors) == (0, "")
    assert "Apple" in output


async def test_json_holds_the_text_and_each_result_whatever_tools_print(bots, world, tmp_path):
    (tmp_path / "farm.py").write_text(NOISY_TOOL)
    world.model.will(calls(("count_sheep", {}), ("get_price", {"symbol": "AAPL"})), says("Done."))

    status, output, _ = await bots.command_line(
        "ask", "--tools", "farm.py", "-5 sheep?", "--json", BELLWETHER_READ_ONLY_TOOLS="count_*"
    )

    answer = json.loads(output)
    data = {result["tool"]: result["data"] for result in answer["results"]}
    assert (status, list(answer), answer["text"]) == (0, ["text", "results"], "Done.")
    assert data.keys() == {"count_sheep", "get_price"}
    assert isinstance(data["get_price"]["price"], float)
    assert question(world.model.bodies[0]) == "-5 sheep?"


async def test_a_failed_lookup_is_still_json_and_exits_with_1(bots):
    status, output, _ = await bots.command_line("ask", "--json", "/stock ZZZZQ")

    assert (status, json.loads(output)["results"]) == (1, [])
    assert "ZZZZQ" in json.loads(output)["text"]


async def test_an_empty_question_is_refused_with_an_example(bots):
    status, output, errors = await bots.command_line("ask", "--json", " ")

    assert (status, json.loads(output)) == (1, {"text": errors.strip(), "results": []})
    assert "bellwether ask /stock AAPL" in errors


async def test_chat_leaves_the_terminal_blocking_so_that_a_long_answer_is_not_cut(bots):
    keyboard, screen = pytest.importorskip("pty").openpty()
    env = bots.env(TERM="xterm", HOME=bots.folder, PROMPT_TOOLKIT_NO_CPR=1)
    chat = await asyncio.create_subprocess_exec(
        SCRIPT, "chat", stdin=screen, stdout=screen, env=env, cwd=bots.folder
    )
    try:
        while "›".encode() not in await asyncio.to_thread(os.read, keyboard, 10_000):
            pass
        assert os.get_blocking(screen)
    finally:
        await kill(chat)
        os.close(screen)
        os.close(keyboard)


async def test_chat_answers_each_piped_line(bots):
    status, output, _ = await bots.command_line("chat", typed="/stock AAPL\n\n/weather Tokyo\n", **NO_MODEL)

    assert status == 0
    assert output.index("Apple") < output.index("Japan")


async def test_tools_lists_the_operators_too_and_needs_no_database(bots, tmp_path):
    (tmp_path / "farm.py").write_text(NOISY_TOOL)

    status, output, _ = await bots.command_line("tools", "--tools", "farm.py", DATABASE_URL="wrong")

    assert status == 0
    assert "get_price(symbol" in output
    assert "count_sheep()" in output


async def test_the_manifest_can_be_piped_and_loads_neither_database_nor_sdk(bots):
    status, output, errors = await bots.command_line("manifest", PYTHONPROFILEIMPORTTIME="1")

    assert status == 0
    assert json.loads(output)["features"]["slash_commands"][0]["command"] == "/stock"
    assert f"client_id={BOT}" in errors
    assert not any(f" {heavy}\n" in errors for heavy in ("bot.app", "sqlalchemy", "openai", "slack_sdk"))


async def test_the_version_is_the_packages(bots):
    assert await bots.command_line("--version") == (0, f"{version('bellwether-bot')}\n", "")


@pytest.mark.parametrize(
    ("command", "changes", "advice"),
    [
        (
            "run",
            dict.fromkeys(("SLACK_BOT_TOKEN", "SLACK_APP_TOKEN", "DISCORD_TOKEN"), ""),
            "bellwether init",
        ),
        ("chat", {"DATABASE_URL": "mysql://me:hush@127.0.0.1/db"}, "DATABASE_URL must look like"),
        ("manifest", {"BELLWETHER_SLACK_COMMAND_PREFIX": "My Bot"}, "BELLWETHER_SLACK_COMMAND_PREFIX"),
    ],
)
async def test_a_set_up_fault_is_one_line_with_the_fix(bots, command, changes, advice):
    status, output, errors = await bots.command_line(command, **changes)

    assert (status, output, errors.count("\n")) == (1, "", 1)
    assert advice in errors
    assert "hush" not in errors


async def test_init_reads_piped_answers(bots, tmp_path):
    status, _, errors = await bots.command_line("init", typed=f"y\n{TOKEN}\n", DISCORD_TOKEN="", **NO_MODEL)

    assert (status, errors) == (0, "")
    assert (tmp_path / ".env").read_text() == f"DISCORD_TOKEN={TOKEN}\n"


@pytest.mark.parametrize("command", ["ask /stock AAPL", "doctor"])
async def test_ctrl_c_stops_without_a_traceback(bots, world, command):
    world.yahoo.hang()
    process = await bots.spawn(*command.split(), **NO_MODEL)
    await until(world.yahoo.count, 60)

    process.send_signal(signal.SIGINT)

    assert await process.wait() in (1, 130)
    assert process.log.read_text() == ""

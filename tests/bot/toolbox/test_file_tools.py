import json

import pytest

from bot.errors import SetupError
from bot.toolbox.files import file_tools
from tools.errors import BadArgument
from tools.files import MAX_FILE_BYTES


def test_file_tools_are_restricted_and_only_writing_asks(tmp_path):
    tools = file_tools(tmp_path)

    assert all(tool.restricted and tool.strict for tool in tools)
    assert [tool.name for tool in tools if tool.needs_approval] == ["write_file"]


async def test_a_write_is_previewed_as_a_diff_and_happens_only_when_run(tmp_path):
    (tmp_path / "a.py").write_text("one\ntwo\n")
    _, read, write = file_tools(tmp_path)
    call = {"path": "a.py", "content": "one\n2\x1b\n"}

    assert await write.preview(call, {}) == "--- a/a.py\n+++ b/a.py\n@@ -1,2 +1,2 @@\n one\n-two\n+2\\u001b\n"
    assert await read.run({"path": "a.py"}, {}) == "one\ntwo\n"
    await write.run(call, {})
    assert await read.run({"path": "a.py"}, {}) == call["content"]


async def test_nobody_is_asked_to_approve_a_write_that_would_be_refused(tmp_path):
    with pytest.raises(BadArgument, match="outside"):
        await file_tools(tmp_path)[2].preview({"path": "../a.py", "content": ""}, {})


async def test_the_largest_read_fits_in_a_result(tmp_path):
    (tmp_path / "a.txt").write_text("\x01" * MAX_FILE_BYTES)
    read = file_tools(tmp_path)[1]

    assert len(json.dumps(await read.run({"path": "a.txt"}, {}))) <= read.max_result_chars


def test_a_missing_folder_names_the_setting(tmp_path):
    with pytest.raises(SetupError, match="BELLWETHER_FILES_FOLDER"):
        file_tools(tmp_path / "absent")

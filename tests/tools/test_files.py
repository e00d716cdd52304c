import os

import pytest

from tools import files
from tools.errors import BadArgument, ToolError
from tools.files import MAX_FILE_BYTES, Folder, find_files, read_file, write_file


@pytest.fixture
def root(tmp_path):
    root = tmp_path / "sample_project"
    for name in ["a.py", "pkg/B.PY", "notes.txt", ".env", ".git/hook.py", "../outside/secret.py"]:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("old\n")
    (root / "out").symlink_to(tmp_path / "outside")
    (root / "leak.py").symlink_to(tmp_path / "outside/secret.py")
    (root / "dangling.py").symlink_to(tmp_path / "outside/new.py")
    (root / "env.py").symlink_to(root / ".env")
    (root / "loop").symlink_to(root / "loop")
    return root


@pytest.fixture
def folder(root):
    return Folder(root)


@pytest.mark.parametrize("extension", ["py", ".py", "*.py", " PY "])
@pytest.mark.parametrize("directory", [None, ".", "sample_project", "./sample_project/"])
async def test_finding_leaves_out_what_is_hidden_or_outside(folder, extension, directory):
    assert await find_files(folder, extension, directory) == ["a.py", "pkg/B.PY"]


async def test_too_many_matches_ask_for_a_directory(folder, monkeypatch):
    monkeypatch.setattr(files, "MAX_FOUND_FILES", 2)

    with pytest.raises(BadArgument, match="Name a directory"):
        await find_files(folder, "*")
    assert await find_files(folder, "*", "pkg") == ["pkg/B.PY"]


@pytest.mark.parametrize(
    "path",
    [
        *(
            "../outside/secret.py",
            "{outside}/secret.py",
            "..\\outside\\secret.py",
            "out/secret.py",
            "out/new.py",
        ),
        *("leak.py", "dangling.py", "loop/../out/secret.py", "loop", "sample_project/../outside/secret.py"),
        *(".env", ".git/hook.py", ".git/new.py", "pkg/../.env", "env.py", "", "pkg", "a\0.py"),
    ],
)
async def test_nothing_outside_or_hidden_is_read_or_written(folder, root, path):
    outside = root.parent / "outside"
    path = path.format(outside=outside)

    with pytest.raises(ToolError):
        await read_file(folder, path)
    with pytest.raises(ToolError):
        await write_file(folder, path, "new\n")
    assert [file.read_text() for file in (*outside.iterdir(), root / ".env")] == ["old\n", "old\n"]


@pytest.mark.parametrize("path", ["a.py", "./a.py", "sample_project/a.py", "{root}/a.py", "pkg/../a.py"])
async def test_each_way_of_naming_a_file_reaches_it(folder, root, path):
    assert await write_file(folder, path.format(root=root), "new\n") == "Wrote a.py."
    assert (root / "a.py").read_text() == "new\n"


async def test_a_package_named_like_the_folder_is_still_reached(folder, root):
    (root / "sample_project").mkdir()

    await write_file(folder, "sample_project/inner.py", "inner")

    assert (root / "sample_project/inner.py").read_text() == "inner"
    assert await read_file(folder, "sample_project/a.py") == "old\n"


async def test_a_write_keeps_the_mode_line_endings_and_byte_order_mark(folder, root):
    (root / "a.py").write_bytes(b"\xef\xbb\xbfone\r\n")
    (root / "a.py").chmod(0o750)

    await write_file(folder, "a.py", await read_file(folder, "a.py") + "two\n")

    assert (root / "a.py").read_bytes() == b"\xef\xbb\xbfone\r\ntwo\r\n"
    assert (root / "a.py").stat().st_mode & 0o777 == 0o750


async def test_a_failed_write_leaves_the_old_file_and_no_litter(folder, root, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    before = set(root.iterdir())

    with pytest.raises(ToolError, match="No space left"):
        await write_file(folder, "a.py", "new\n")
    assert (root / "a.py").read_text() == "old\n"
    assert set(root.iterdir()) == before


@pytest.mark.parametrize(
    ("data", "message"),
    [(b"x" * (MAX_FILE_BYTES + 1), "over the limit"), (b"caf\xe9", "not UTF-8"), (b"a\0b", "not UTF-8")],
    ids=["large", "latin", "binary"],
)
async def test_a_file_that_cannot_be_read_whole_is_neither_read_nor_replaced(folder, root, data, message):
    (root / "a.py").write_bytes(data)

    with pytest.raises(BadArgument, match=message):
        await read_file(folder, "a.py")
    with pytest.raises(BadArgument, match=message):
        await write_file(folder, "a.py", "new\n")


async def test_a_pipe_is_refused_rather_than_waited_on(folder, root):
    os.mkfifo(root / "pipe")

    with pytest.raises(BadArgument, match="not a file"):
        await read_file(folder, "pipe")

import asyncio
import sys
from pathlib import Path

import pytest

from bot.errors import SetupError
from bot.toolbox.modules import load_tools

EXAMPLE = Path(__file__).parents[3] / "examples" / "paper_trading.py"
GREET = "def greet(name: str): return f'Hello {name}'\n"


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(name, text):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(text.encode())

    return write


def load(*specs, read_only=()):
    return {tool.name: tool for tool in load_tools(specs, read_only)}


def test_only_the_files_own_public_functions_become_tools(write):
    write(
        "mine.py",
        "from os.path import join\nimport functools\nclass A: ...\ndef _private(x): ...\ndef main(): ...\n"
        f"@functools.cache\ndef cached(key: str) -> 'OnlyForTypeCheckers': ...\n{GREET}",
    )
    write("listed.py", f"__all__ = ['greet']\ndef helper(x): ...\n{GREET}")

    assert list(load("mine.py")) == ["cached", "greet"]
    assert list(load("listed.py")) == ["greet"]


def test_a_tool_asks_first_unless_marked_read_only(write):
    write("mine.py", "def get_a(): ...\ndef drop(): ...\ndef look(): ...")

    tools = load("mine.py", read_only=["get_*", " look"]).values()

    assert [tool.name for tool in tools if tool.needs_approval] == ["drop"]
    assert all(tool.restricted and tool.origin == "mine.py" for tool in tools)


@pytest.mark.parametrize("spec", ["desk/tools.py", "desk", "desk/", "desk.tools", " ./desk/tools.py "])
async def test_a_file_a_folder_and_a_dotted_name_all_load(write, spec):
    write("desk/tools.py", "\ufeff" + GREET.replace("\n", "\r\n"))
    write("desk/test_tools.py", "raise RuntimeError")

    assert await load(spec)["greet"].run({"name": "Ann"}, {}) == "Hello Ann"


def test_an_installed_module_loads(write, tmp_path, monkeypatch):
    write("site/installed_desk.py", GREET)
    monkeypatch.syspath_prepend(tmp_path / "site")

    assert list(load("installed_desk")) == ["greet"]


async def test_neighbours_may_share_the_bots_package_names(write):
    ours = sys.modules["tools"]
    write("a/tools.py", "WORD = 'a'")
    write("a/bot.py", "import tools\ndef first(): return tools.WORD")
    write("b/tools.py", "WORD = 'b'")
    write(
        "b/pydantic.py",
        "import pydantic\ndef second():\n from tools import WORD\n return WORD, pydantic.__name__",
    )

    tools = load("a/bot.py", "b/pydantic.py")

    assert [await tool.run({}, {}) for tool in tools.values()] == ["a", ("b", "pydantic")]
    assert sys.modules["tools"] is ours


async def test_a_file_in_a_package_imports_it_in_every_way(write):
    write("desk/__init__.py", "")
    write("desk/db.py", "")
    write(
        "desk/api.py",
        "import desk.db, db\nfrom . import db as near\ndef same(): return desk.db is db is near",
    )

    assert await load("desk.api")["same"].run({}, {}) is True


async def test_files_share_a_loop_only_when_they_could_share_a_client(write):
    write("desk/_client.py", "")
    for name, first_line in {"a": "import _client", "b": "import _client", "c": ""}.items():
        write(
            f"desk/{name}.py",
            f"{first_line}\nimport asyncio\nasync def {name}(): return asyncio.get_running_loop()",
        )

    a, b, c = [await tool.run({}, {}) for tool in load("desk").values()]

    assert a is b is not c


def test_every_problem_is_reported_at_once_with_its_place(write):
    write("desk/syntax.py", "\ndef broken(:")
    write("desk/missing.py", "\n\nimport no_such_package")
    write("desk/script.py", "import sys\nsys.exit(1)")
    write("desk/untyped.py", "def first(x): ...\ndef second(): yield")
    write("desk/_wrap.py", "def bare(f): return lambda *a: f(*a)")
    write("desk/wrapped.py", "from _wrap import bare\n@bare\ndef third(x: int): ...")
    write("empty.py", "")

    with pytest.raises(SetupError) as raised:
        load("desk", "absent.py", "absent.module", "empty.py")

    for expected in [
        "syntax.py, line 2",
        "missing.py, line 3: ModuleNotFoundError: No module named 'no_such_package'",
        "script.py, line 2: it exits",
        "untyped.py: first(): `x` has no type",
        "untyped.py: second(): a tool cannot yield",
        "wrapped.py: third(): `*a`",
        "absent.py: no such file",
        "absent.module: ModuleNotFoundError",
        "empty.py: it has no public functions",
    ]:
        assert expected in str(raised.value)


def test_printing_while_loading_stays_off_standard_output(write, capsys):
    write("mine.py", f"print('loading')\n{GREET}")

    load("mine.py")

    assert capsys.readouterr() == ("", "loading\n")


async def test_the_example_keeps_an_exact_ledger_under_simultaneous_trades(write):
    tools = load(str(EXAMPLE))
    buy = {"side": "buy", "symbol": "aapl", "shares": 1, "price": 100.1}

    await asyncio.gather(*(tools["place_trade"].run(buy, {}) for _ in range(10)))

    assert await tools["get_portfolio"].run({}, {}) == {"cash_usd": 98_999, "shares": {"AAPL": 10}}
    with pytest.raises(ValueError, match="only 10 shares"):
        await tools["place_trade"].run(buy | {"side": "sell", "shares": 11}, {})

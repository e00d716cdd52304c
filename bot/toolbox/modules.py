"""The public functions of the operator's files, folders and modules, as tools."""

import contextlib
import importlib
import inspect
import re
import sys
import traceback
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from bot.errors import SetupError
from bot.toolbox.functions import is_read_only, tool_from
from bot.toolbox.importer import Importer, importer_for
from bot.toolbox.tool import Tool

_HIDE = "To leave a function out, start its name with an underscore."


def load_tools(specs: Sequence[str], read_only: Collection[str]) -> list[Tool]:
    """Runs the operator's files, so call it before the loop starts or in a thread."""
    problems: list[str] = []
    modules: dict[ModuleType, str] = {}
    for spec in filter(None, map(str.strip, specs)):
        before = len(problems)
        found = dict(_modules(spec, problems))
        if len(problems) == before and not any(map(_functions, found)):
            problems.append(f"{spec}: it has no public functions. Add one with type hints and a docstring.")
        modules = modules | found
    tools: dict[tuple[str, int], Tool] = {}
    unusable = []
    for module, origin in modules.items():
        for name, function in _functions(module).items():
            try:
                tools[name, id(function)] = tool_from(
                    function,
                    loop_name=_loop_name(module),
                    name=name,
                    origin=origin,
                    restricted=True,
                    needs_approval=not is_read_only(name, read_only),
                )
            except SetupError as problem:
                unusable.append(str(problem))
    if problems or unusable:
        raise SetupError("\n".join([*problems, *unusable, _HIDE] if unusable else problems))
    return list(tools.values())


def _modules(spec: str, problems: list[str]) -> Iterator[tuple[ModuleType, str]]:
    path = _local_path(spec)
    if not path and (spec.endswith(".py") or not re.fullmatch(r"\w+(\.\w+)*", spec)):
        problems.append(f"{spec}: no such file or folder in {Path.cwd()}. Check --tools or BELLWETHER_TOOLS.")
        return
    if path and path.is_file() and path.suffix != ".py":
        problems.append(f"{spec}: this is not a Python file. Name a .py file, a folder or a module.")
        return
    for file in _files(path) if path else [None]:
        origin = str(file or spec)
        try:
            # Standard output may be carrying JSON.
            with contextlib.redirect_stdout(sys.stderr):
                module = _importer(file).load(file.resolve()) if file else importlib.import_module(spec)
        except (Exception, SystemExit) as error:
            problems.append(_load_problem(origin, file, error))
        else:
            yield module, origin


def _local_path(spec: str) -> Path | None:
    paths = [Path(spec).expanduser()]
    if not spec.endswith(".py") and re.fullmatch(r"\w+(\.\w+)*", spec):
        paths += [Path(*spec.split(".")).with_suffix(".py"), Path(*spec.split("."))]
    return next((path for path in paths if path.exists()), None)


def _files(path: Path) -> Sequence[Path | None]:
    if not path.is_dir():
        return [path]
    skipped = re.compile(r"\.|_(?!_init__)|test_|conftest\.|setup\.")
    return [file for file in sorted(path.glob("*.py")) if not skipped.match(file.name)]


def _importer(file: Path) -> Importer:
    folders = file.resolve().parents
    return importer_for(next(folder for folder in folders if not (folder / "__init__.py").exists()))


def _loop_name(module: ModuleType) -> str:
    """Files that import each other may share a client, which must then stay on one loop."""
    importer = getattr(module.__loader__, "importer", None)
    if importer and module.__name__ not in importer.linked:
        return module.__name__
    return module.__name__.partition(".")[0]


def _functions(module: ModuleType) -> dict[str, Callable[..., Any]]:
    listed = getattr(module, "__all__", None)
    return {
        name: value
        for name, value in vars(module).items()
        if not name.startswith("_") and name != "main" and (listed is None or name in listed)
        if callable(value) and not inspect.isclass(value) and _is_function(value)
        if listed is not None or _is_defined_in(value, module)
    }


def _is_function(value: Any) -> bool:
    # A static look, since a lazy client or proxy may act on any attribute that it is asked for.
    return inspect.isfunction(value) or inspect.isfunction(inspect.getattr_static(value, "__wrapped__", None))


def _is_defined_in(function: Any, module: ModuleType) -> bool:
    # An imported decorator that omits functools.wraps leaves the function only in its closure.
    wrapped = inspect.getclosurevars(function).nonlocals.values() if inspect.isfunction(function) else ()
    return any(f.__module__ == module.__name__ for f in (function, *filter(inspect.isfunction, wrapped)))


def _load_problem(origin: str, file: Path | None, error: BaseException) -> str:
    if isinstance(error, SyntaxError):
        return f"{error.filename}, line {error.lineno}: {error.msg}. Correct that line."
    frames = traceback.extract_tb(error.__traceback__)
    home = _importer(file).root if file else None
    own = [
        frame
        for frame in frames
        if frame.name == "<module>" and (not home or Path(frame.filename).is_relative_to(home))
        if not home or "site-packages" not in frame.filename
    ]
    where = f"{own[-1].filename}, line {own[-1].lineno}" if own else origin
    cause = re.sub(r"_own_tools_\w+\.?", "", f"{type(error).__name__}: {error}").rstrip(".")
    if isinstance(error, ModuleNotFoundError):
        return f"{where}: {cause}. Check the name, or install it in Bellwether's environment."
    if isinstance(error, SystemExit):
        return f'{where}: it exits while loading. Put script code under `if __name__ == "__main__":`.'
    return f"{where}: {cause}. The file must load without an error."

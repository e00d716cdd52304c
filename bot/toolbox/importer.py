"""Imports the operator's files under a private name, so that one may be called tools.py or bot.py."""

import builtins
import functools
import hashlib
import importlib
import importlib.util
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any


class Importer:
    """Makes a folder a private package, whose files find each other without a change to `sys.path`."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.linked: set[str] = set()  # modules that import a neighbour, or are imported by one
        self._package = f"_own_tools_{hashlib.sha256(bytes(root)).hexdigest()[:12]}"
        spec = ModuleSpec(self._package, None, is_package=True)
        spec.submodule_search_locations = [str(root)]
        sys.modules[self._package] = importlib.util.module_from_spec(spec)
        sys.meta_path.insert(0, self)

    def load(self, file: Path) -> ModuleType:
        parts = file.relative_to(self.root).with_suffix("").parts
        if "." in parts[-1]:
            raise ImportError("a Python file's name can have only one dot. Rename it")
        return importlib.import_module(".".join((self._package, *parts)).removesuffix(".__init__"))

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name.startswith(f"{self._package}.") else None
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.loader.path, self)
        return spec

    def import_for(
        self,
        module: ModuleType,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence[str] = (),
        level: int = 0,
    ) -> ModuleType:
        top = name.partition(".")[0]
        package = None if level else self._holder(top, module)
        if not package and not level:
            return builtins.__import__(name, globals, locals, fromlist, level)
        imported = builtins.__import__(
            name, {"__package__": package} if package else globals, None, fromlist, level or 1
        )
        self.linked |= {module.__name__, imported.__name__}
        return imported

    def _holder(self, name: str, importer: ModuleType) -> str | None:
        """The private package in which `import name` finds a neighbour, if it does."""
        if name in sys.stdlib_module_names:
            return None
        own = Path(importer.__file__ or "")
        loaded = getattr(sys.modules.get(name), "__file__", None)
        for folder, package in ((own.parent, importer.__package__), (self.root, self._package)):
            for file in (folder / name / "__init__.py", folder / f"{name}.py"):
                # A github.py that imports github means the library.
                is_itself = file == own and file.name != "__init__.py"
                if file.is_file() and not is_itself and str(file) != loaded:
                    return package
            if (folder / name).is_dir() and not loaded and not PathFinder.find_spec(name):
                return package
        return None


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, importer: Importer) -> None:
        super().__init__(name, path)
        self.importer = importer

    def exec_module(self, module: ModuleType) -> None:
        hook = functools.partial(self.importer.import_for, module)
        vars(module)["__builtins__"] = vars(builtins) | {"__import__": hook}
        # From the source each time: no __pycache__ appears among the operator's files.
        exec(self.source_to_code(self.get_data(self.path), self.path), vars(module))


@functools.cache
def importer_for(root: Path) -> Importer:
    return Importer(root)

"""Find, read and write text files, inside one folder and nowhere else."""

import asyncio
import codecs
import contextlib
import difflib
import os
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path, PurePath

from tools.errors import BadArgument, ToolError

MAX_FILE_BYTES = 200_000
MAX_FOUND_FILES = 2_000


class Folder:
    """Its methods block, so the tools below call them in a thread."""

    def __init__(self, root: Path) -> None:
        self._root = root.expanduser().resolve()
        self._names = {root.name, self._root.name}

    def find(self, extension: str, directory: str) -> list[str]:
        ending = extension.strip().lstrip("*.").casefold()
        found = []
        with _explained(directory):
            start = self._locate(directory)
            if not start.is_dir():
                raise BadArgument(f"There is no folder {directory!r}. Leave it out to search everywhere.")
            for parent, folders, names in os.walk(start):
                folders[:] = [name for name in folders if not name.startswith(".")]
                files = (Path(parent, n) for n in names if not ending or n.casefold().endswith(f".{ending}"))
                found += [self._shown(file) for file in files if self._is_listed(file)]
                if len(found) > MAX_FOUND_FILES:
                    raise BadArgument(f"Over {MAX_FOUND_FILES:,} files match. Name a directory to search.")
        return sorted(found)

    def read(self, path: str) -> str:
        with _explained(path):
            file = self._locate(path)
            if not file.exists():
                raise BadArgument(f"There is no file {path!r}. List the files with find_files.")
            return _text(self._bytes(file))

    def write(self, path: str, content: str) -> str:
        with _explained(path):
            file, _, data = self._plan(path, content)
            file.parent.mkdir(parents=True, exist_ok=True)
            draft = file.with_name(f".{secrets.token_hex(8)}.tmp")
            try:
                with draft.open("xb") as stream:
                    if file.exists():
                        shutil.copymode(file, draft)
                    stream.write(data)
                    stream.flush()
                    os.fsync(stream.fileno())
                draft.replace(file)
            finally:
                draft.unlink(missing_ok=True)
        return self._shown(file)

    def diff(self, path: str, content: str) -> str:
        """What `write` would change, as a unified diff."""
        with _explained(path):
            file, old, new = self._plan(path, content)
            name = self._shown(file)
            before, after = _lines(_text(old or b"")), _lines(_text(new))
        header = f"--- {'/dev/null' if old is None else f'a/{name}'}\n+++ b/{name}\n"
        changes = list(difflib.unified_diff(before, after))[2:]
        return header + ("".join(changes) or ("(an empty file)\n" if old is None else "(no change)\n"))

    def _plan(self, path: str, content: str) -> tuple[Path, bytes | None, bytes]:
        """The file, what it holds, and the content in that file's line endings and byte-order mark."""
        file = self._locate(path)
        old = self._bytes(file) if file.exists() else None
        new = content.encode()
        _text(new)
        if old is not None:
            _text(old)  # what cannot be read cannot be shown in a diff either
            if not os.access(file, os.W_OK):
                raise BadArgument(f"{path!r} is read-only.")
            if b"\n" in old:
                ending = b"\r\n" if old.count(b"\r\n") * 2 > old.count(b"\n") else b"\n"
                new = new.replace(b"\r\n", b"\n").replace(b"\n", ending)
            if old.startswith(codecs.BOM_UTF8):
                new = codecs.BOM_UTF8 + new.removeprefix(codecs.BOM_UTF8)
        if len(new) > MAX_FILE_BYTES:
            raise BadArgument(f"The content is over the limit of {MAX_FILE_BYTES:,} bytes. Split the file.")
        return file, old, new

    def _bytes(self, file: Path) -> bytes:
        if not file.is_file():
            raise BadArgument(f"{self._shown(file)!r} is not a file. List the files with find_files.")
        if file.stat().st_size > MAX_FILE_BYTES:
            raise BadArgument(f"{self._shown(file)!r} is over the limit of {MAX_FILE_BYTES:,} bytes.")
        return file.read_bytes()

    def _locate(self, path: str) -> Path:
        parts = PurePath(path.strip().replace("\\", "/")).parts
        given = self._root.joinpath(*parts)
        # Models often start with the folder's own name, which may also be that of a package inside it.
        if parts and parts[0] in self._names and not given.exists():
            shorter = self._root.joinpath(*parts[1:])
            if shorter.exists() or not (self._root / parts[0]).is_dir():
                given = shorter
        file = Path(os.path.realpath(given))
        if not file.is_relative_to(self._root):
            raise BadArgument(f"{path!r} is outside the shared folder. Give a path inside it.")
        if self._is_hidden(file) or self._is_hidden(given):
            raise BadArgument(f"{path!r} is hidden, and hidden files are not shared.")
        # At a loop of links realpath gives up, and leaves the rest of the path unresolved.
        if any(step.is_symlink() for step in (file, *file.parents)):
            raise BadArgument(f"{path!r} is a link that leads nowhere.")
        return file

    def _is_hidden(self, file: Path) -> bool:
        parts = file.relative_to(self._root).parts if file.is_relative_to(self._root) else ()
        return any(part.startswith(".") and part != ".." for part in parts)

    def _is_listed(self, file: Path) -> bool:
        try:
            return self._locate(str(file)).is_file()
        except (BadArgument, OSError):
            return False

    def _shown(self, file: Path) -> str:
        return file.relative_to(self._root).as_posix()


async def find_files(folder: Folder, extension: str, directory: str | None = None) -> list[str]:
    """List the shared folder's files, subfolders included.

    Args:
        extension: Such as py, or * for all.
        directory: A subfolder to search.
    """
    return await asyncio.to_thread(folder.find, extension, directory or "")


async def read_file(folder: Folder, path: str) -> str:
    """Read a text file.

    Args:
        path: As find_files gives it.
    """
    return await asyncio.to_thread(folder.read, path)


async def write_file(folder: Folder, path: str, content: str) -> str:
    """Create or replace a text file.

    Args:
        path: Inside the shared folder.
        content: The whole new text.
    """
    return f"Wrote {await asyncio.to_thread(folder.write, path, content)}."


def _text(data: bytes) -> str:
    if b"\0" in data:
        raise UnicodeError
    return data.decode("utf-8-sig").replace("\r\n", "\n")


def _lines(text: str) -> list[str]:
    *whole, last = text.split("\n")
    return [f"{line}\n" for line in whole] + ([f"{last}\n\\ No newline at end of file\n"] if last else [])


@contextlib.contextmanager
def _explained(path: str) -> Iterator[None]:
    """The system's own messages would show the folder's place on the host."""
    try:
        yield
    except UnicodeError:
        raise BadArgument(f"{path!r} is not UTF-8 text, the only kind that can be read or written.") from None
    except ValueError:
        raise BadArgument(f"{path!r} is not a valid path.") from None
    except OSError as error:
        raise ToolError(f"{path[:200]!r} could not be used: {error.strerror}.") from None

"""The file tools, bound to the folder that the operator shares."""

import asyncio
import dataclasses
from pathlib import Path

from bot.errors import SetupError
from bot.toolbox.functions import tool_from, visible
from bot.toolbox.signature import Signature
from bot.toolbox.tool import Arguments, Injected, Tool
from tools.files import MAX_FILE_BYTES, Folder, find_files, read_file, write_file

# A read is never cut, or the model would write the cut file back. JSON spends up to six characters on a byte.
MAX_RESULT_CHARS = 6 * MAX_FILE_BYTES + 100


def file_tools(root: Path) -> list[Tool]:
    if not root.expanduser().is_dir():
        raise SetupError(f"{root} is not a folder. Create it, or correct BELLWETHER_FILES_FOLDER.")
    folder = Folder(root)
    write_signature = Signature(write_file, [Folder], {})

    async def diff(arguments: Arguments, injected: Injected) -> str:
        values = write_signature.check(arguments)
        return await asyncio.to_thread(lambda: visible(folder.diff(**values)))

    def bound(tool: Tool) -> Tool:
        return dataclasses.replace(
            tool,
            run=lambda arguments, _: tool.run(arguments, {Folder: folder}),
            restricted=True,
            max_result_chars=MAX_RESULT_CHARS,
        )

    return [
        bound(tool_from(find_files, [Folder])),
        bound(tool_from(read_file, [Folder])),
        bound(tool_from(write_file, [Folder], needs_approval=True, preview=diff)),
    ]

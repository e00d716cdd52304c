"""The child of `serve_local`. It reads one line of JSON, answers with one, and ends when its input closes."""

import json
import os
import re
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

import huggingface_hub as hub
import xllamacpp
from huggingface_hub.constants import HF_HUB_CACHE

from bot.errors import SetupError

HUB_NAME = re.compile(
    r"(?:(?:https://)?(?:huggingface|hf)\.co/)?(?P<repo>\w[\w.-]*/[\w.-]+)(?<!\.gguf)"
    r"(?::(?P<size>[\w-]+)|(?:/(?:blob|resolve)/main)?/(?P<file>.+\.gguf)(?:\?.*)?|/?)"
)
PART = re.compile(r"-\d{5}-of-(?P<count>\d{5})(?=\.gguf$)")
USUAL_SIZE = "Q4_K_M"
LONGEST_ANSWER_TOKENS = 1024  # small models can repeat themselves for ever


def locate(name: str) -> Path:
    if (path := Path(name).expanduser()).is_file():
        return path
    if path.exists() or not (named := HUB_NAME.fullmatch(name)):
        raise SetupError(f"there is no file {path}. Give a .gguf file, or a Hugging Face name as owner/repo.")
    repo = named["repo"]
    try:
        return fetch(repo, named["size"], named["file"])
    except SetupError:
        raise
    except Exception as error:  # the hub's errors share no base class
        if getattr(getattr(error, "response", None), "status_code", None) in (401, 403, 404):
            raise SetupError(
                f"{name} is not a file here, and Hugging Face does not offer it. "
                "Check the name; a private or gated model needs HF_TOKEN."
            ) from None
        raise SetupError(
            f"the download of {repo} failed ({type(error).__name__}). "
            "Check the connection and the free disk space, then try again."
        ) from None


def fetch(repo: str, size: str | None, file: str | None) -> Path:
    """A model that was downloaded before needs no network."""
    snapshots = Path(HF_HUB_CACHE, f"models--{repo.replace('/', '--')}", "snapshots")
    for folder in snapshots.glob("*"):
        with suppress(SetupError):
            saved = [path.relative_to(folder).as_posix() for path in folder.rglob("*.gguf")]
            parts = choose(repo, saved, size, file)
            if not (split := PART.search(parts[0])) or int(split["count"]) == len(parts):
                return folder / parts[0]
    paths = [hub.hf_hub_download(repo, part) for part in choose(repo, hub.list_repo_files(repo), size, file)]
    return Path(paths[0])


def choose(repo: str, files: list[str], size: str | None, file: str | None) -> list[str]:
    """All the parts of one model, in order."""
    files = sorted(name for name in files if name.endswith(".gguf") and "mmproj" not in name)
    models = list(dict.fromkeys(PART.sub("", name) for name in files))
    if not models:
        raise SetupError(f"{repo} has no GGUF file. Look for a copy of it with a name that ends in -GGUF.")
    if file:
        fitting = [name for name in models if name == PART.sub("", file)]
    elif size or len(models) > 1:
        fitting = [name for name in models if re.search(rf"(?i)\b{size or USUAL_SIZE}\.gguf$", name)]
    else:
        fitting = models
    if not fitting:
        raise SetupError(f"name one of the files of {repo}, as {repo}/FILE: {', '.join(models[:30])}.")
    return [name for name in files if PART.sub("", name) == min(fitting, key=len)]


def load(path: Path, key: str, context: int) -> Any:
    params = xllamacpp.CommonParams()
    params.model.path = str(path)
    params.hostnames, params.port, params.api_keys = ["127.0.0.1"], 0, [key]
    params.n_ctx, params.n_predict = context, LONGEST_ANSWER_TOKENS
    params.ui = params.endpoint_slots = False
    params.cache_ram_mib = 0  # or old prompts take up to 8 GB
    params.enable_reasoning = 0  # thinking takes minutes on a CPU
    try:
        return xllamacpp.Server(params)
    except RuntimeError:
        raise SetupError(
            f"llama.cpp could not load {path}. Check that it is a whole GGUF file and fits in memory."
        ) from None


def end_with_parent() -> NoReturn:
    sys.stdin.read()
    os._exit(0)


def main() -> None:
    order = json.loads(sys.stdin.readline())
    watcher = threading.Thread(target=end_with_parent, daemon=True)
    watcher.start()
    to_parent, nowhere = os.fdopen(os.dup(1), "w"), os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    try:
        path = locate(order["name"])
        os.dup2(nowhere, 2)  # the progress bar is done, and llama.cpp's log can quote prompts
        server = load(path, order["key"], order["context"])
        started = {"url": f"{server.listening_address}/v1", "model": path.stem}
    except SetupError as error:
        started = {"error": f"BELLWETHER_LOCAL_MODEL: {error}"}
    print(json.dumps(started), file=to_parent, flush=True)
    watcher.join()


if __name__ == "__main__":
    main()

"""The embedded model, on a tiny GGUF file of random weights and a loopback hub."""

import asyncio
import hashlib
import sys
from importlib.util import find_spec

import aiohttp
import gguf
import numpy as np
import pytest
from aiohttp import web

from bot.errors import SetupError
from bot.llm.local import serve_local
from bot.settings import Settings
from tests.bots import NO_MODEL
from tests.world.service import Service

needs_extra = pytest.mark.skipif(not find_spec("xllamacpp"), reason="needs the `local` extra")
HELLO = {"messages": [{"role": "user", "content": "hello"}], "max_tokens": 2}


def serve(name, **env):
    return serve_local(Settings.read({"BELLWETHER_LOCAL_MODEL": str(name), **env}))


async def refusal(name):
    with pytest.raises(SetupError) as caught:
        async with serve(name):
            pass
    return str(caught.value)


async def status(session, url, key):
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    async with session.post(f"{url}/chat/completions", json=HELLO, headers=headers) as response:
        return response.status


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    path, width = tmp_path_factory.mktemp("model") / "tiny.gguf", 32
    tokens = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256)), "word"]
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(8192)
    writer.add_embedding_length(width)
    writer.add_feed_forward_length(width)
    writer.add_block_count(1)
    writer.add_head_count(1)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_tokenizer_model("llama")
    writer.add_token_list(tokens)
    writer.add_token_types([2, 3, 3, *[6] * 256, 1])
    embeddings = np.ones((len(tokens), width), np.float32)
    embeddings[-1] = 2  # so it only ever says "word"
    writer.add_tensor("token_embd.weight", embeddings)
    for name in ("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"):
        writer.add_tensor(f"{name}.weight", np.ones(width, np.float32))
    for name in ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"):
        writer.add_tensor(f"blk.0.{name}.weight", np.zeros((width, width), np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


class Hub(Service):
    """One repository, `owner/repo`."""

    def __init__(self):
        super().__init__()
        self.files = {}

    def routes(self):
        return [
            web.get("/api/models/owner/repo/tree/main", self._tree),
            web.get("/owner/repo/resolve/{revision}/{file:.+}", self._file),
        ]

    async def _tree(self, request):
        return web.json_response(
            [{"type": "file", "path": name, "size": 1, "oid": "0"} for name in self.files]
        )

    async def _file(self, request):
        body = self.files[request.match_info["file"]]
        headers = {"X-Repo-Commit": "c" * 40, "ETag": hashlib.sha256(body).hexdigest()}
        return web.Response(body=body, headers=headers)


@pytest.fixture(autouse=True)
async def hub(monkeypatch, tmp_path):
    async with Hub() as hub:
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        monkeypatch.setenv("TQDM_POSITION", "-1")  # a bar even without a terminal
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
        for name in ("HF_TOKEN", "HF_HUB_CACHE", "HF_HUB_OFFLINE", "HF_HUB_DISABLE_PROGRESS_BARS"):
            monkeypatch.delenv(name, raising=False)
        yield hub


async def test_without_the_extra_the_error_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "xllamacpp", None)
    assert "--extra local" in await refusal("model.gguf")


@needs_extra
async def test_the_model_answers_its_own_key_alone_in_silence_and_stops_with_the_bot(tiny, session, capfd):
    async with serve(tiny) as settings:
        url = settings.openai_base_url
        assert url.startswith("http://127.0.0.1:")
        assert await status(session, url, settings.openai_api_key) == 200
        assert [await status(session, url, key) for key in (None, "another")] == [401, 401]
    assert capfd.readouterr() == ("", "")
    with pytest.raises(aiohttp.ClientConnectionError):
        await status(session, url, settings.openai_api_key)


@needs_extra
async def test_the_bot_answers_with_it_unless_a_server_is_set(tiny, bots):
    local = await bots.terminal(BELLWETHER_LOCAL_MODEL=tiny, **NO_MODEL)
    assert "wordword" in await local.ask("hello")
    assert "You said" in await (await bots.terminal(BELLWETHER_LOCAL_MODEL=tiny)).ask("hello")


@needs_extra
async def test_the_operators_own_limits_are_kept(tiny):
    async with serve(tiny, BELLWETHER_MODEL_TIMEOUT="45") as settings:
        assert (settings.model_timeout, settings.history_chars) == (45, 6000)


@needs_extra
async def test_a_killed_bot_leaves_no_server_behind(tiny, session):
    script = f"""
import asyncio, os
from bot.llm.local import serve_local
from bot.settings import Settings
async def main():
    async with serve_local(Settings(local_model={str(tiny)!r})) as settings:
        print(settings.openai_base_url, flush=True)
        os._exit(9)
asyncio.run(main())"""
    bot = await asyncio.create_subprocess_exec(sys.executable, "-c", script, stdout=asyncio.subprocess.PIPE)
    url = (await bot.communicate())[0].decode().strip()
    assert url.startswith("http://127.0.0.1:")
    with pytest.raises(aiohttp.ClientConnectionError):
        async with asyncio.timeout(20):
            while await status(session, url, None):
                await asyncio.sleep(0.02)


@needs_extra
async def test_a_hub_model_is_downloaded_with_a_progress_bar_and_then_starts_offline(tiny, hub, capfd):
    hub.files = {"README.md": b"", "tiny-Q8_0.gguf": b"other", "tiny-Q4_K_M.gguf": tiny.read_bytes()}
    async with serve("owner/repo") as settings:
        assert settings.openai_model == "tiny-Q4_K_M"
    assert "100%" in capfd.readouterr().err
    hub.requests.clear()
    async with serve("owner/repo") as settings:
        assert settings.openai_model == "tiny-Q4_K_M"
    assert not hub.requests


@needs_extra
@pytest.mark.parametrize(
    ("name", "chosen"),
    [
        ("owner/repo:q8_0", ["m-Q8_0.gguf"]),
        ("hf.co/owner/repo:F16", ["F16/m-F16-00001-of-00002.gguf", "F16/m-F16-00002-of-00002.gguf"]),
        ("owner/repo/m-BF16.gguf", ["m-BF16.gguf"]),
        ("https://huggingface.co/owner/repo/resolve/main/m-Q8_0.gguf?download=true", ["m-Q8_0.gguf"]),
    ],
)
def test_a_name_picks_every_part_of_one_model(name, chosen):
    from bot.llm.local_server import HUB_NAME, choose

    files = ["mmproj-Q8_0.gguf", "m-Q8_0.gguf", "m-BF16.gguf", "F16/m-F16-00002-of-00002.gguf"]
    named = HUB_NAME.fullmatch(name)
    assert named["repo"] == "owner/repo"
    assert choose("", [*files, "F16/m-F16-00001-of-00002.gguf"], named["size"], named["file"]) == chosen


@needs_extra
@pytest.mark.parametrize(
    ("name", "files", "words"),
    [
        ("models/missing.gguf", [], "there is no file"),
        ("owner/misspelt", [], "Check the name"),
        ("owner/repo", ["model.safetensors"], "has no GGUF file"),
        ("owner/repo:Q2_K", ["m-Q8_0.gguf"], "owner/repo/FILE: m-Q8_0.gguf"),
        ("owner/repo", ["m.gguf"], "whole GGUF file"),
    ],
)
async def test_a_wrong_name_or_file_is_explained(hub, name, files, words):
    hub.files = dict.fromkeys(files, b"not a model")
    assert words in await refusal(name)


@needs_extra
async def test_a_failed_download_is_explained(hub):
    hub.serve("", status=400)
    assert "the download of owner/repo failed" in await refusal("owner/repo")

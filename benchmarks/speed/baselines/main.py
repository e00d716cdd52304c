"""A baseline bot: `python main.py agents|pydantic slack|discord`. Only what it uses is imported."""

import asyncio
import sys
from importlib import import_module

import aiohttp
from lookups import Lookups


async def main(framework, platform):
    async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=10)) as http:
        lookups = Lookups(http)
        answer = await import_module(f"with_{framework}").build(lookups)
        await import_module(f"on_{platform}").serve(answer, lookups)


asyncio.run(main(*sys.argv[1:]))

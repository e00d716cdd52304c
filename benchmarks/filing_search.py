"""How often filing search puts the answering passage in its top five.

Run `python -m benchmarks.filing_search`, with `--misses` to list those of the tuning set.
The held-out questions were written after the tuning, about the same filings. Once you have looked at their
misses, move them to the tuning set and write new ones: the tuning set holds two such earlier sets.
"""

import asyncio
import re
import sys

import aiohttp

from benchmarks.filing_questions import HELD_OUT, TUNING
from tests.world.sec import USER_AGENT, Sec
from tools.http import Http
from tools.sec.edgar import Edgar
from tools.sec.tools import search_filing

FILINGS = {
    (320193, "AAPL"): {
        "10-K": ("0000320193-25-000079", "aapl-20250927.htm"),
        "10-Q": ("0000320193-26-000006", "aapl-20251227.htm"),
    },
    (1652044, "GOOGL"): {
        "10-K": ("0001652044-26-000018", "goog-20251231.htm"),
        "10-Q": ("0001652044-26-000048", "goog-20260331.htm"),
    },
    (1045810, "NVDA"): {
        "10-K": ("0001045810-26-000021", "nvda-20260125.htm"),
        "8-K": ("0001045810-26-000024", "nvda-20260302.htm"),
    },
    (796343, "ADBE"): {"8-K": ("0000796343-23-000044", "adbe-20230315.htm")},
}


async def misses(edgar, questions):
    missed = []
    for ticker, form, question, answer in questions:
        result = await search_filing(edgar, ticker, question, form)
        if not any(re.search(answer, passage.quote) for passage in result.passages[:5]):
            missed.append(f"{ticker} {form}: {question}")
    return missed


async def main():
    async with Sec() as sec, aiohttp.ClientSession() as session:
        sec.use_recorded()
        for (cik, ticker), filings in FILINGS.items():
            sec.add(cik, ticker, [ticker])
            for form, (accession, document) in filings.items():
                sec.file(ticker, form, accession=accession, document=document)
        edgar = Edgar(Http(session), sec.url, sec.url, USER_AGENT)
        for name, questions in (("tuning", TUNING), ("held out", HELD_OUT)):
            missed = await misses(edgar, questions)
            found = len(questions) - len(missed)
            print(f"{name}: {found} of {len(questions)} in the top five ({found / len(questions):.0%})")
            if name == "tuning" and "--misses" in sys.argv:
                print(*missed, sep="\n")


if __name__ == "__main__":
    asyncio.run(main())

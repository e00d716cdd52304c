"""CPU for SEC answers from the recorded files, and how long a very large filing holds up the event loop.

Run `python -m benchmarks.sec_cpu`.
"""

import asyncio
import resource
import statistics
import time

from tests.world.service import shared_bytes
from tools.http import Provider, Response
from tools.sec.books import Books
from tools.sec.cover import parse_cover
from tools.sec.documents import parse_document
from tools.sec.facts import Facts
from tools.sec.filers import Filer
from tools.sec.periods import Period
from tools.sec.reading import Document, excerpts
from tools.sec.statements import Statements

FILER = Filer(1, "Example")
ANNUAL_REPORTS = ("AAPL-10-K-FY2025", "GOOGL-10-K-FY2025", "NVDA-10-K-FY2026")
LARGE_BYTES = 20_000_000


def overview(body):
    facts = Facts(Response(Provider("SEC", ""), 200, body))
    return Statements(FILER, Books(facts)).overview(Period("ttm"))


def search(body):
    return excerpts([Document("", "", parse_document(body))], "how do tariffs affect sales in China?", FILER)


def cpu_ms(work, body):
    def once():
        start = time.process_time()
        work(body)
        return (time.process_time() - start) * 1000

    return statistics.median(once() for _ in range(9))


async def longest_stall_ms(work, body):
    task, longest = asyncio.create_task(asyncio.to_thread(work, body)), 0
    while not task.done():
        start = time.perf_counter()
        await asyncio.sleep(0.001)
        longest = max(longest, time.perf_counter() - start)
    task.result()
    return longest * 1000


def main():
    for ticker in ("AAPL", "GOOGL", "NVDA", "JPM"):
        body = shared_bytes(f"recorded/sec/companyfacts/{ticker}.json.gz")
        print(
            f"{ticker} facts ({len(body) / 1e6:.1f} MB) to an overview: {cpu_ms(overview, body):.0f} ms CPU"
        )
    for name in ANNUAL_REPORTS:
        body = shared_bytes(f"recorded/sec/documents/{name}.htm.gz")
        print(f"{name} ({len(body) / 1e6:.1f} MB) parsed and searched: {cpu_ms(search, body):.0f} ms CPU")
    head, mark, text = body.partition(b"</ix:header>")
    large = head + mark + text * (LARGE_BYTES // len(text) + 1)
    for work in (search, parse_cover):
        start = time.process_time()
        stall = asyncio.run(longest_stall_ms(work, large))
        cpu = (time.process_time() - start) * 1000
        print(f"{len(large) / 1e6:.0f} MB, {work.__name__}: {cpu:.0f} ms CPU, longest stall {stall:.0f} ms")
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    main()

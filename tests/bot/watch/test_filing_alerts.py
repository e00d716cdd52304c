import re
from collections import Counter
from datetime import timedelta

import pytest

from bot.watch.filings import filing_line
from tests.world.service import shared_bytes, shared_json

APPLE = "/submissions/CIK0000320193.json"


def expected(check):
    data = shared_json("recorded/expected-sec.json")
    rows = (
        data
        if isinstance(data, list)
        else next(v for v in data.values() if isinstance(v, list) and "id" in v[0])
    )
    return next(row for row in rows if row["id"] == check)


def snapshot(world, name):
    world.sec.serve(APPLE, shared_bytes(f"recorded/sec/submissions/{name}.json"))


@pytest.mark.parametrize("interface", ["slack", "discord", "terminal"])
async def test_a_new_filing_is_announced_once_and_pings_nobody_else(enter, world, interface, database_url):
    room = await enter(interface, DATABASE_URL=database_url)
    assert "AAPL new 8-K filings" in await room.ask("/alert apple 8k")
    world.sec.file("AAPL", "10-Q")
    world.sec.file("AAPL", "8-K", "1.01", filed=world.sec.today - timedelta(400))
    world.sec.file("AAPL", "8-K", "5.02,@everyone,<!channel>,<@&400000000000000001>,@here")
    seen = await room.news()
    assert "Director or officer change" in seen and "10-Q" not in seen and "Material" not in seen
    assert "sec.gov/Archives/edgar/data/320193/" in seen + str(
        [vars(p) for p in world.slack.messages.values()]
    )
    assert not await room.news()
    assert len(world.slack.pings + world.discord.pings) == (interface != "terminal")


async def test_insider_alerts_tell_of_trades_and_not_of_awards(enter, world):
    room = await enter()
    await room.ask("/alert AAPL insider buys")
    await room.ask("/alert AAPL insiders")
    world.sec.file("AAPL", "4", code="A")
    assert not await room.news()
    for code in "SP":
        world.sec.file("AAPL", "4", code=code)
    seen = await room.news() + await room.news()
    assert (seen.count("(CFO) bought 1,000 at $100.00"), seen.count("sold 1,000")) == (2, 1)


async def test_what_apple_filed_during_downtime_is_announced_once(enter, world):
    snapshot(world, "AAPL")
    room = await enter("discord")
    await room.ask("/alert AAPL any")
    assert not await room.news()
    await room.chat.stop()
    snapshot(world, "AAPL-later")
    await (await enter("discord")).news()
    text = "\n".join(post.text for post in world.discord.posts())
    forms = Counter(re.findall(r"\d{4}-\d\d-\d\d · ([^·\]]+?)(?: ·|\])", text))
    wanted = expected("sec-33")["expected"]
    assert {form: forms[form] for form in wanted} | {"total": forms.total()} == wanted


async def test_a_list_that_goes_back_and_forth_repeats_nothing(enter, world):
    snapshot(world, "AAPL")
    room = await enter()
    await room.ask("/alert AAPL 8-K")
    counts = []
    for name in ("AAPL-later", "AAPL", "AAPL-later"):
        snapshot(world, name)
        counts.append((await room.news()).count("· 8-K ·"))
    assert counts == [3, 0, 0]


async def test_a_filing_reads_the_same_whichever_way_the_sec_gives_its_time(enter, world):
    edgar, accession = (await enter()).chat.terminal._app.edgar, expected("sec-32")["period"]["label"]
    lines = set()
    for name in ("AAPL", "AAPL-later"):
        snapshot(world, name)
        lines |= {filing_line(f).text for f in await edgar.filings(320193, 0) if f.accession == accession}
    assert lines == {"2022-05-06 · 4 · Insider transaction"}

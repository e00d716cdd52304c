import asyncio

import pytest

from bot.cards import render
from tests.world.sec import TOO_FAST, USER_AGENT
from tests.world.sec_data import form4
from tools.errors import NotConfigured, NotFound, ProviderDown
from tools.sec.edgar import Edgar
from tools.sec.tools import get_insider_trades, list_filings, search_filing


async def test_a_refusal_names_the_missing_setting(http, sec):
    with pytest.raises(NotConfigured, match="SEC_USER_AGENT"):
        await list_filings(Edgar(http, sec.url, sec.url, None), "AAPL")
    assert sec.count() == 1


@pytest.mark.parametrize("refusal", [{"body": TOO_FAST, "status": 403}, {"status": 429}])
async def test_a_block_on_one_host_stops_all_traffic(sec, edgar, refusal):
    sec.serve("/files/", times=1, **refusal)

    for company in ("AAPL", "CIK 320193"):
        with pytest.raises(ProviderDown, match="10 min"):
            await list_filings(edgar, company)
    assert sec.count() == 1


async def test_a_burst_stays_within_the_rate_limit(http, sec):
    sec.per_second, edgar = 10, Edgar(http, sec.url, sec.url, USER_AGENT)

    await asyncio.gather(*(edgar.filings(cik) for cik in range(1, 15)), return_exceptions=True)

    assert (sec.count(), sec.refusals) == (14, 0)


async def test_simultaneous_askers_share_each_fetch(sec, edgar):
    await asyncio.gather(*(search_filing(edgar, "AAPL", "tariffs") for _ in range(10)))

    assert len(sec.requests) == len(set(sec.requests))


async def test_suggestions_come_from_memory(edgar):
    assert edgar.suggest("micro") == []
    await edgar.directory()
    assert edgar.suggest("micro") == [("MSFT · MICROSOFT CORP", "MSFT")]


async def test_a_new_filing_is_listed_in_plain_words(sec, edgar):
    filer = await edgar.find("tesla")
    await edgar.filings(filer.cik)
    accession = sec.file("TSLA", "8-K", items="1.05,9.01")

    assert (await edgar.filings(filer.cik, max_age=0))[0].accession == accession
    line = render(await list_filings(edgar, "TSLA", "8k"), True).lines[0]
    assert line.text == f"{sec.today} · 8-K · Cybersecurity incident"
    assert accession.replace("-", "") in line.url


async def test_a_reply_without_a_list_is_not_called_empty(sec, edgar):
    sec.serve("/submissions/", {"name": "Apple Inc."})

    with pytest.raises(ProviderDown, match="no filing list"):
        await list_filings(edgar, "AAPL")


async def test_insider_totals_skip_other_issuers_repeats_and_missing_forms(sec, edgar):
    sec.add(77, "Stub Corp", ["STUB"])
    sec.file("STUB", "4", body=form4(77, "2025-01-02", "P", 100, 10))
    sec.file("STUB", "4/A", body=form4(77, "2025-01-02", "P", 120, 10))
    sec.file("STUB", "4", body=form4(88, "2025-01-03", "S", 999, 10))
    sec.file("STUB", "4", body="not XML")

    result = await get_insider_trades(edgar, "STUB")

    assert (result.bought.shares, result.bought.value_usd, result.sold.shares) == (120, 1200, 0)
    assert len(result.notes) == 2
    assert dict(render(result, True).fields)["Covers"].startswith("2 Form 4 filings")


async def test_unreachable_forms_are_not_called_no_trades(sec, edgar):
    sec.serve("/Archives/", status=404)

    with pytest.raises(ProviderDown):
        await get_insider_trades(edgar, "AAPL")


async def test_a_passage_has_its_section_and_link(edgar):
    result = await search_filing(edgar, "apple", "What does Apple’s 10-K say about tariffs?")

    first = render(result, True).lines[0]
    assert (first.text, first.url) == ("Item 1A. Risk Factors", result.url)
    assert "New tariffs" in result.passages[0].quote


async def test_a_summary_of_an_item_is_its_opening(edgar):
    result = await search_filing(edgar, "AAPL", "summarise the main risks")

    assert result.passages[0].section == "Item 1A. Risk Factors"


async def test_a_year_chooses_the_filing(sec, edgar):
    year = sec.today.year - 3

    assert (await search_filing(edgar, "TSLA", f"tariffs in the {year} 10-K")).period_end.year == year
    with pytest.raises(NotFound, match="for 1999"):
        await search_filing(edgar, "TSLA", "tariffs", "10-K 1999")


async def test_a_foreign_filers_annual_report_stands_in_for_a_10k(sec, edgar):
    sec.add(77, "Stub AG", ["STUB"])
    sec.file("STUB", "20-F", body="<p>Tariffs may rise.</p>")

    assert (await search_filing(edgar, "STUB", "tariffs", "10-K")).form == "20-F"


async def test_words_that_a_filing_lacks_give_no_passage(edgar):
    result = await search_filing(edgar, "AAPL", "zeppelins")

    assert result.passages == ()
    assert "No passage" in result.notes[0]

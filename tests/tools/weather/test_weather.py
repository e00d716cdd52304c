import asyncio
import time
from datetime import timedelta

import pytest

from bot.cards import render
from tests.world.weather import weather_on
from tools.errors import BadArgument, NotConfigured, NotFound, ProviderDown
from tools.results import Asker
from tools.weather.arguments import place_when_units
from tools.weather.open_meteo import OpenMeteo
from tools.weather.tools import get_weather


async def ask(weather, text, asker=None):
    return await get_weather(weather, asker or Asker(), **place_when_units(text))


async def with_warnings(weather, text):
    asker = Asker()
    report = await ask(weather, text, asker)
    return await asker.amendments[0] if asker.amendments else report


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Paris", "Paris, Île-de-France, France"),
        ("paris tx", "Paris, Texas, United States"),
        ("Paris,Texas, USA", "Paris, Texas, United States"),
        ("paris france?", "Paris, Île-de-France, France"),
        ("NYC", "New York, United States"),
        ("london uk", "London, England, United Kingdom"),
        ("London, CA", "London, Ontario, Canada"),
        ("Washington D.C.", "Washington, District of Columbia, United States"),
        ("Boston, MA 02108", "Boston, Massachusetts, United States"),
        ("sao paulo", "São Paulo, Brazil"),
        ("Springfield, CA", "Springfield, California, United States"),
    ],
)
async def test_the_place_chosen_is_named_in_full(weather, text, name):
    assert render(await ask(weather, text), False).title == f"Weather in {name}"


async def test_each_namesake_offered_leads_to_that_place_on_the_same_day(weather):
    first = await ask(weather, "Springfield tomorrow")
    buttons = render(first, False).buttons
    assert len(buttons) == 4
    for button in buttons:
        other = await ask(weather, button.command.removeprefix("/weather "))
        assert other.place.name.startswith(button.label) and other.place != first.place
        assert other.days[0].date == other.today + timedelta(1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("zzyx", "Check the spelling"),
        ("Paris, Japan", 'Did you mean .*"Paris, Texas"'),
        ("x" * 101, "up to 100"),
    ],
)
async def test_an_unknown_place_is_never_swapped_for_another(weather, text, message):
    with pytest.raises(BadArgument, match=message):
        await ask(weather, text)


async def test_no_place_means_home(weather):
    assert (await ask(weather, "", Asker(home="Tokyo"))).place.name == "Tokyo, Japan"
    with pytest.raises(BadArgument, match="Which place"):
        await ask(weather, "tomorrow")


async def test_units_follow_the_request_then_the_person_then_the_place_with_no_new_fetch(weather, meteo):
    asked = [("Boston", None), ("Boston", "celsius"), ("Boston F", "celsius")]
    headlines = [
        render(await ask(weather, text, Asker(units=units)), False).headline for text, units in asked
    ]
    assert [headline.split()[0][-2:] for headline in headlines] == ["°F", "°C", "°F"]
    assert all("°C" in headline and "°F" in headline for headline in headlines)
    assert meteo.count() == 2


async def test_simultaneous_askers_share_two_requests(weather, meteo):
    await asyncio.gather(*(ask(weather, "Paris TX") for _ in range(20)))
    assert meteo.count() == 2


@pytest.mark.parametrize(
    ("when", "offsets"),
    [
        ("", [0, 1]),
        ("5 days", range(5)),
        ("in 7 days", [7]),
        ("10 days ago", [-10]),
        ("last 9 days", range(-9, 0)),
    ],
)
async def test_each_day_asked_for_has_its_own_figures(weather, when, offsets):
    report = await ask(weather, f"Tokyo {when}")
    days = [report.today + timedelta(offset) for offset in offsets]
    assert [day.date for day in report.days] == days
    assert [day.high.celsius for day in report.days] == [
        weather_on(35.6895, d)["temperature_2m_max"] for d in days
    ]
    assert render(report, False).sources[0].url == "https://open-meteo.com/"


async def test_a_long_period_is_summed_up(weather):
    report = await ask(weather, "Tokyo 2024-01-01 to 2024-12-31")
    assert not report.days
    assert "2024-0" in dict(render(report, False).fields)["Highest"]


async def test_slow_warnings_do_not_delay_the_forecast_and_arrive_later(weather, nws):
    nws.warn("Wind Advisory")
    nws.warn("Tornado Warning", severity="Extreme", ends=None)
    nws.warn("Test Message", status="Test")
    nws.delay, asker = 0.5, Asker()
    assert (await ask(weather, "Boston", asker)).us_warnings == "unknown"
    card = render(await asker.amendments[0], False)
    assert [line.text.split(" until")[0] for line in card.lines] == ["⚠ Tornado Warning", "⚠ Wind Advisory"]
    assert not card.notes
    assert len((await ask(weather, "Boston")).us_warnings) == 2


async def test_a_failed_check_does_not_read_as_no_warnings(weather, nws):
    nws.serve("alerts", {}, status=404, times=1)
    failed = render(await with_warnings(weather, "Boston"), False)
    assert "not been checked" in failed.notes[0] and "US warnings" not in dict(failed.fields)
    assert dict(render(await with_warnings(weather, "Boston"), False).fields)["US warnings"] == "None active"


async def test_warnings_are_not_sought_abroad_or_for_the_past(weather, nws):
    assert (await with_warnings(weather, "London")).us_warnings is None
    assert (await with_warnings(weather, "Boston yesterday")).us_warnings is None
    assert not nws.count()


@pytest.mark.parametrize(
    ("when", "provider"),
    [("", "OpenWeather"), ("tomorrow", "OpenWeather"), ("week", "Open-Meteo"), ("yesterday", "Open-Meteo")],
)
async def test_openweather_comes_first_for_what_it_can_give(keyed, when, provider):
    assert (await ask(keyed, f"Tokyo {when}")).sources[0].provider == provider


async def test_a_wrong_openweather_key_is_named_and_the_weather_still_comes(keyed, owm):
    key, owm.key = owm.key, "another"
    report = await ask(keyed, "Tokyo")
    assert report.sources[0].provider == "Open-Meteo"
    assert "OPENWEATHER_API_KEY" in report.notes[0] and key not in repr(report)


async def test_a_wrong_open_meteo_key_is_named(http, meteo):
    meteo.key = "right"
    assert await OpenMeteo(http, meteo.url, meteo.url, meteo.url, "right").search("Tokyo", 1)
    with pytest.raises(NotConfigured, match="OPEN_METEO_API_KEY"):
        await OpenMeteo(http, meteo.url, meteo.url, meteo.url, "wrong").search("Tokyo", 1)


async def test_in_an_outage_the_last_value_is_marked_stale_and_later_dropped(weather, meteo, monkeypatch):
    fresh, start = await ask(weather, "Tokyo"), time.time()
    meteo.serve("forecast", "<html>")
    monkeypatch.setattr(time, "time", lambda: start + 3600)
    stale = await ask(weather, "Tokyo")
    assert stale.now == fresh.now and stale.sources[0].stale
    monkeypatch.setattr(time, "time", lambda: start + 4 * 3600)
    with pytest.raises(ProviderDown, match="Open-Meteo"):
        await ask(weather, "Tokyo")


async def test_null_values_are_not_weather(weather, meteo):
    daily = {"time": ["2020-01-01"], "temperature_2m_max": [None]}
    meteo.serve("archive", {"utc_offset_seconds": 0, "daily": daily})
    with pytest.raises(NotFound, match="no weather for Tokyo, Japan on 2020-01-01"):
        await ask(weather, "Tokyo 2020-01-01")

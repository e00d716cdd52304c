from datetime import date

import pytest

from bot.cards import render
from tests.world.service import shared_bytes, shared_json
from tools.results import Asker
from tools.weather.tools import get_weather


def replay(service, route, file):
    """Serve a recording, and return the figures expected of it."""
    service.serve(route, shared_bytes(f"recorded/{file}.json"))
    checks = shared_json("recorded/expected-prices-weather.json")["checks"]
    return next((check["expected"] for check in checks if check.get("file") == f"{file}.json"), None)


def close_to(expected):
    return pytest.approx(expected, abs=0.01)


async def test_kelvins_and_metres_a_second_are_converted(keyed, owm):
    expected = replay(owm, "2.5/weather", "openweather/current_London_kelvin")
    now = (await get_weather(keyed, Asker(), "London")).now
    assert close_to(expected) == {
        "celsius": now.temperature.celsius,
        "fahrenheit": now.temperature.fahrenheit,
        "wind_kmh": now.wind.kmh,
    }


async def test_the_time_is_the_places_own_and_no_wind_direction_is_made_up(keyed, owm):
    expected = replay(owm, "2.5/weather", "openweather/current_NewYork_kelvin")
    now = (await get_weather(keyed, Asker(), "New York")).now
    assert close_to(expected) == {
        "celsius": now.temperature.celsius,
        "fahrenheit": now.temperature.fahrenheit,
        "local_time": f"{now.local_time:%Y-%m-%d %H:%M}",
        "wind_direction": now.wind_from,
    }


async def test_three_hour_steps_add_up_to_a_day(keyed, owm):
    expected = replay(owm, "2.5/forecast", "openweather/forecast_London")
    days = [(await get_weather(keyed, Asker(), "London", f"in {n} days")).days[0] for n in range(1, 5)]
    day = next(day for day in days if day.date == date(2025, 3, 22))
    del expected["steps"]
    assert close_to(expected) == {
        "high_celsius": day.high.celsius,
        "low_celsius": day.low.celsius,
        "rain_mm": day.precipitation.mm,
        "max_chance_percent": day.precipitation_chance_percent,
    }


async def test_the_state_picks_among_the_matches(weather, meteo):
    expected = replay(meteo, "search", "openmeteo/geocode_Paris")
    place = (await get_weather(weather, Asker(), "Paris, TX")).place
    assert expected == {"latitude": place.latitude, "longitude": place.longitude, "timezone": place.timezone}


async def test_now_comes_with_tomorrow(weather, meteo):
    expected = replay(meteo, "forecast", "openmeteo/forecast_NewYork")
    report = await get_weather(weather, Asker(), "New York")
    codes, tomorrow = {"overcast": 3, "light snow": 71}, report.days[1]
    assert close_to(expected) == {
        "now_celsius": report.now.temperature.celsius,
        "now_fahrenheit": report.now.temperature.fahrenheit,
        "now_code": codes[report.now.sky],
        "tomorrow": str(tomorrow.date),
        "high_celsius": tomorrow.high.celsius,
        "low_celsius": tomorrow.low.celsius,
        "tomorrow_code": codes[tomorrow.sky],
    }
    assert render(report, False).headline == "29.5°F (-1.4°C), overcast"


async def test_today_units_and_sunrise_follow_the_reply(weather, meteo):
    expected = replay(meteo, "forecast", "openmeteo/forecast_Toronto_imperial_past_day")
    [today] = (await get_weather(weather, Asker(), "Toronto", "today")).days
    meteo.serve("archive", {"error": True}, status=400)
    [monday] = (await get_weather(weather, Asker(), "Toronto", "2026-03-09")).days
    assert close_to(expected) == {
        "today": str(today.date),
        "high_fahrenheit": today.high.fahrenheit,
        "high_celsius": today.high.celsius,
        "sunrise": monday.sunrise,
    }


async def test_a_past_range_has_its_hottest_day_and_mean(weather, meteo):
    replay(meteo, "search", "openmeteo/geocode_Brasilia")
    expected = replay(meteo, "archive", "openmeteo/archive_Brasilia_daily")
    summary = (await get_weather(weather, Asker(), "Brasilia", "Dec 29 to Jan 8, 2023")).summary
    assert close_to(expected) == {
        "date": str(summary.hottest_day),
        "high_celsius": summary.highest.celsius,
        "mean_high_celsius": summary.mean_high.celsius,
    }


async def test_a_warning_runs_until_it_ends_not_until_its_bulletin_expires(weather, nws):
    replay(nws, "alerts", "nws/alerts_flood_watch")
    recorded = shared_json("recorded/nws/alerts_flood_watch.json")["features"][0]["properties"]
    [warning], _ = await weather.warnings((await weather.locate("Seattle")).place)
    assert (warning.event, warning.ends.isoformat()) == ("Flood Watch", recorded["ends"])

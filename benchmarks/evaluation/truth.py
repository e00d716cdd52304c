"""The right answers, from the loopback world's data and none of the bot's code.

Each method returns the spellings of one figure, any of which will do.
"""

from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from tests.world import prices, sec, weather

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


def _year_before(day):
    return day.replace(year=day.year - 1, day=min(day.day, 28) if day.month == 2 else day.day)


def _bar(symbol, when):
    """The last session on or before so many days ago, a past weekday, a year ago or a date."""
    today = prices.today()
    if when == "year":
        day = _year_before(today)
    elif when in WEEKDAYS:
        day = today - timedelta((today.weekday() - WEEKDAYS.index(when)) % 7 or 7)
    elif isinstance(when, str):
        day = date.fromisoformat(when)
    else:
        day = today - timedelta(when) if when else today + timedelta(1)
    return prices.bars(symbol, day - timedelta(10), day)[-1]


def _place(name):
    """Its latitude and local time."""
    name, _, state = name.partition(", ")
    city = next(city for city in weather.CITIES if city[0] == name and state in ("", city[2]))
    return city[4], datetime.now(ZoneInfo(city[6]))


def _day(place, when):
    """So many days ahead, a coming weekday or a date."""
    latitude, now = _place(place)
    if when in WEEKDAYS:
        when = (WEEKDAYS.index(when) - now.weekday()) % 7
    day = date.fromisoformat(when) if isinstance(when, str) else now.date() + timedelta(when)
    return weather.weather_on(latitude, day)


def _degrees(celsius):
    return [(celsius, "°"), (celsius * 1.8 + 32, "°")]


def _company(symbol):
    return next(company for company in sec.COMPANIES if symbol in company[2])


class Truth:
    def __init__(self, world):
        self._files = world.sec.files

    def number(self, value):
        return [(value, "")]

    def close(self, symbol, when=0):
        return self.number(_bar(symbol, when).close)

    def volume(self, symbol, when):
        return self.number(_bar(symbol, when).volume)

    def holding(self, symbol, shares):
        return self.number(_bar(symbol, 0).close * shares)

    def average(self, symbol, days):
        bars = prices.bars(symbol, prices.today() - timedelta(2 * days), prices.today())
        return self.number(sum(bar.close for bar in bars[-days:]) / days)

    def gain(self, symbol, start, end=0):
        """A year's gain runs from a year before the latest session."""
        last = _bar(symbol, end)
        first = _bar(symbol, str(_year_before(last.day)) if start == "year" else start)
        return [(100 * (last.close / first.close - 1), "%")]

    def temperature(self, place):
        return _degrees(weather.weather_at(*_place(place))["temperature_2m"])

    def high(self, place, when):
        return _degrees(_day(place, when)["temperature_2m_max"])

    def low(self, place, when):
        return _degrees(_day(place, when)["temperature_2m_min"])

    def rain(self, place, when):
        return [(_day(place, when)["precipitation_probability_max"], "%")]

    def shares(self, symbol):
        return self.number(sum(_company(symbol)[5].values()))

    def market_value(self, symbol):
        return self.holding(symbol, sum(_company(symbol)[5].values()))

    def filed(self, symbol, form):
        recent = self._files[f"/submissions/CIK{_company(symbol)[0]:010}.json"]["filings"]["recent"]
        day = date.fromisoformat(recent["filingDate"][recent["form"].index(form)])
        return [str(day), f"{day:%B} {day.day}, {day.year}"]

    def year(self, symbol, tag, year):
        return self.number(
            next(f["val"] for f in self._facts(symbol, tag) if (f["fy"], f["fp"]) == (year, "FY"))
        )

    def quarter(self, symbol, tag):
        """The latest. A fourth quarter is the year less its first nine months."""
        facts = self._facts(symbol, tag)
        last = max(facts, key=lambda fact: (fact["end"], fact.get("start")))
        if last["fp"] != "FY" or "start" not in last:
            return self.number(last["val"])
        nine_months = next(f for f in facts if f["fp"] == "Q3" and f["start"] == last["start"])
        return self.number(last["val"] - nine_months["val"])

    def _facts(self, symbol, tag):
        file = self._files[f"/api/xbrl/companyfacts/CIK{_company(symbol)[0]:010}.json"]
        return next(iter(file["facts"]["us-gaap"][tag]["units"].values()))

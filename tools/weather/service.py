"""Weather from whichever provider has it, cached."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import partial
from typing import NamedTuple, Protocol

from msgspec.structs import replace

from tools.cache import Cache, Cached
from tools.errors import NotConfigured, NotFound, ProviderDown, ToolError
from tools.http import first_answer
from tools.results import Source
from tools.weather.clock import today_by, zone_of
from tools.weather.nws import Nws
from tools.weather.open_meteo import RECENT_DAYS, OpenMeteo
from tools.weather.periods import Period, parse_period
from tools.weather.places import Located, locate
from tools.weather.results import Conditions, Day, Forecast, Place, WeatherWarning

MINUTE, HOUR, DAY = 60, 3_600, 86_400
FRESH, STALE = 10 * MINUTE, 3 * HOUR


class Forecaster(Protocol):
    name: str
    site: str
    reach: range  # the whole days that it has, counted from today

    async def forecast(self, place: Place) -> Forecast: ...


class Outlook(NamedTuple):
    today: date
    period: Period
    now: Conditions | None
    days: tuple[Day, ...]
    sources: tuple[Source, ...]
    notes: tuple[str, ...] = ()


class Weather:
    def __init__(self, geocoder: OpenMeteo, providers: Sequence[Forecaster], warnings: Nws) -> None:
        """The geocoder also keeps the archive. Providers are tried in order."""
        self._open_meteo = geocoder
        self._providers = providers
        self._nws = warnings
        self._places: Cache[Located] = Cache(2048, keep_stale=365 * DAY)
        self._forecasts: Cache[Forecast] = Cache(256)
        self._archive: Cache[tuple[Day, ...]] = Cache(32)
        self._warnings: Cache[tuple[WeatherWarning, ...]] = Cache(256)

    async def locate(self, text: str) -> Located:
        key = " ".join(text.casefold().split())
        return (await self._places.get(key, 7 * DAY, partial(locate, self._open_meteo, text))).value

    async def warnings(self, place: Place) -> tuple[tuple[WeatherWarning, ...], Source]:
        found = await self._warnings.get(place, 2 * MINUTE, partial(self._nws.active, place))
        checked = datetime.fromtimestamp(int(found.fetched_at), zone_of(place.timezone))
        return found.value, Source(provider=self._nws.name, as_of=checked, url=self._nws.site)

    async def outlook(self, place: Place, when: str | None, today: date, period: Period) -> Outlook:
        """`today` and `period` go by our clock; `when` is read again if the provider's differs."""
        if (today - period.last).days > RECENT_DAYS:
            try:
                days, source = await self._past(place, period.first, period.last)
            except (NotFound, ProviderDown):
                # If our clock runs ahead, these days are not in the archive yet.
                with suppress(ToolError, TimeoutError):
                    async with asyncio.timeout(2):
                        return await self._recent(place, when, today, period)
                raise
            return Outlook(today, period, None, days, (source,))
        outlook = await self._recent(place, when, today, period)
        first, recent = outlook.period.first, outlook.today - timedelta(RECENT_DAYS)
        if first < recent:
            older, source = await self._past(place, first, recent - timedelta(1))
            days = older + tuple(day for day in outlook.days if day.date >= recent)
            return outlook._replace(days=days, sources=(*outlook.sources, source))
        return outlook

    async def _past(self, place: Place, first: date, last: date) -> tuple[tuple[Day, ...], Source]:
        archive = self._open_meteo
        found = await self._archive.get(
            (place, first, last), DAY, partial(archive.past_days, place, first, last)
        )
        if not (days := tuple(day for day in found.value if first <= day.date <= last)):
            raise _no_data(archive.name, place, first, last)
        return days, Source(provider=archive.name, as_of=days[-1].date, url=archive.site, period="archive")

    async def _recent(self, place: Place, when: str | None, today: date, period: Period) -> Outlook:
        ends = ((period.first - today).days, (period.last - today).days)
        able = [one for one in self._providers if period.just_now or all(end in one.reach for end in ends)]
        able = able or list(self._providers)
        notes = []

        async def read(provider: Forecaster, known: Cached[Forecast]) -> Outlook:
            its_today = today_by(known.value.issued)
            its_period = period if its_today == today else await parse_period(when, its_today)
            return self._select(provider, place, known, its_today, its_period)

        async def ask(provider: Forecaster) -> Outlook:
            try:
                fetch = partial(provider.forecast, place)
                return await read(provider, await self._forecasts.get((provider.name, place), FRESH, fetch))
            except NotConfigured as error:
                notes.append(str(error))
                raise

        try:
            outlook = await first_answer({provider.name: partial(ask, provider) for provider in able})
        except ProviderDown:
            # Only now, since a later provider's fresh value beats an earlier one's old one.
            for provider in able:
                known = self._forecasts.peek((provider.name, place))
                if known and FRESH <= time.time() - known.fetched_at < STALE:
                    return await read(provider, known._replace(stale=True))
            raise
        return outlook._replace(notes=tuple(notes))

    def _select(
        self, provider: Forecaster, place: Place, known: Cached[Forecast], today: date, period: Period
    ) -> Outlook:
        forecast = known.value
        days = tuple(day for day in forecast.days if period.first <= day.date <= period.last)
        # A day that is over has no chance of rain, only an amount.
        days = tuple(replace(d, precipitation_chance_percent=None) if d.date < today else d for d in days)
        now = forecast.now if period.first == today else None
        whole = now if period.just_now else len(days) > (period.last - period.first).days
        is_last_resort = provider.name == self._open_meteo.name
        if not (whole or (is_last_resort and days)):
            raise _no_data(provider.name, place, period.first, period.last)
        as_of = now.local_time if now else forecast.issued
        sources = [Source(provider=provider.name, as_of=as_of, url=provider.site, stale=known.stale)]
        if not is_last_resort:
            names = self._open_meteo
            sources.append(Source(provider=names.name, as_of=today, url=names.site, period="place name"))
        return Outlook(today, period, now, days, tuple(sources))


def _no_data(provider: str, place: Place, first: date, last: date) -> NotFound:
    days = f"on {first}" if first == last else f"from {first} to {last}"
    return NotFound(f"{provider} has no weather for {place.name} {days}. Try another day or a nearby city.")

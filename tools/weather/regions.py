"""Short forms of places, states and countries."""


def _table(text: str) -> dict[str, str]:
    return dict(entry.split(" ", 1) for entry in text.split(", "))


US_STATES = _table(
    "al alabama, ak alaska, az arizona, ar arkansas, ca california, co colorado, ct connecticut, "
    "de delaware, dc district of columbia, fl florida, ga georgia, hi hawaii, id idaho, il illinois, "
    "in indiana, ia iowa, ks kansas, ky kentucky, la louisiana, me maine, md maryland, ma massachusetts, "
    "mi michigan, mn minnesota, ms mississippi, mo missouri, mt montana, ne nebraska, nv nevada, "
    "nh new hampshire, nj new jersey, nm new mexico, ny new york, nc north carolina, nd north dakota, "
    "oh ohio, ok oklahoma, or oregon, pa pennsylvania, ri rhode island, sc south carolina, sd south dakota, "
    "tn tennessee, tx texas, ut utah, vt vermont, va virginia, wa washington, wv west virginia, "
    "wi wisconsin, wy wyoming"
)
OTHER_REGIONS = _table(
    "ab alberta, bc british columbia, mb manitoba, nb new brunswick, nl newfoundland and labrador, "
    "ns nova scotia, on ontario, pe prince edward island, qc quebec, sk saskatchewan, yt yukon, "
    "act australian capital territory, nsw new south wales, nt northern territory, qld queensland, "
    "sa south australia, tas tasmania, vic victoria, wa western australia, dc washington dc, "
    "calif california, mass massachusetts, fla florida"
)
COUNTRY_CODES = {
    **dict.fromkeys(("uk", "britain", "great britain"), "gb"),
    **dict.fromkeys(("usa", "america", "united states of america"), "us"),
    **dict.fromkeys(("holland", "netherlands"), "nl"),
    "uae": "ae",
    "korea": "kr",
    "turkey": "tr",
    "czech republic": "cz",
    "puerto rico": "pr",
}
NICKNAMES = {
    **dict.fromkeys(("nyc", "ny", "new york city"), "New York, NY"),
    **dict.fromkeys(("sf", "san fran"), "San Francisco, CA"),
    "la": "Los Angeles, CA",
    "dc": "Washington, DC",
    "philly": "Philadelphia, PA",
    "vegas": "Las Vegas, NV",
    "nola": "New Orleans, LA",
    "slc": "Salt Lake City, UT",
    "hk": "Hong Kong",
}
US_AND_TERRITORIES = frozenset({"US", "PR", "GU", "VI", "AS", "MP"})
FAHRENHEIT_COUNTRIES = US_AND_TERRITORIES | {"BS", "BZ", "KY", "LR", "PW", "FM", "MH"}

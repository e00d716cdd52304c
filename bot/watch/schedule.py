"""When a brief is due."""

import re
from datetime import datetime
from zoneinfo import ZoneInfo

from cronsim import CronSim

from bot.commands.preferences import find_zone
from bot.watch.rules import BriefRule
from tools.errors import BadArgument

DEFAULT_ZONE = "America/New_York"
MAX_QUESTION_CHARS = 500
HOW = "Try `/brief weekdays 08:30`, `/brief daily 8am` or `/brief mon,wed 17:00 Europe/London`."
NAMES = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
GROUPS = {"Daily": {0, 1, 2, 3, 4, 5, 6}, "Weekdays": {0, 1, 2, 3, 4}, "Weekends": {5, 6}}

_DAY = r"(?:mon|tue(?:s)?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:days?)?"
_THROUGH = r"\s*(?:-|–|to|through)\s*"
_ONE = rf"(?:{_DAY}(?:{_THROUGH}{_DAY})?|week ?days?|weekends?|daily|(?:every|each) ?(?:day|morning))\b"
_DAYS = rf"(?:(?:every|each|on)\s+)?{_ONE}(?:(?:[\s,/&]|and)+{_ONE})*"
_TIME = r"(?:at\s+)?(?:(noon|midnight)|(\d\d?)(?:[:.h]?(\d\d))?(?:\s*([ap])\.?m\b\.?)?)(?![\w]|[:.]\d)"
_SCHEDULE = re.compile(rf"(?:(?P<days>{_DAYS})[\s,]*)?{_TIME}(?:[\s,]+(?P<after>{_DAYS}))?", re.I)
_LOOKS_LIKE_ZONE = re.compile(
    r"(?i:[a-z]{4,}/[\w/+-]{4,}|(?:utc|gmt)[+-][\d:]+|bst|cest|ist|jst|ae[sd]t|hkt|sgt)"
)


async def parse_brief(text: str, own_zone: str | None) -> tuple[BriefRule, bool]:
    """The rule, and whether its zone had to be assumed."""
    text = " ".join(text.split())
    if len(text) > MAX_QUESTION_CHARS:
        raise BadArgument(f"Keep a brief under {MAX_QUESTION_CHARS} characters.")
    if not (found := _SCHEDULE.match(text)) or not (days := found["days"] or found["after"]):
        raise BadArgument(f"I need the days and a time. {HOW}")
    hour, minute = _clock(*found.group(2, 3, 4, 5))
    chosen = _weekdays(days.lower())
    zone, question = await _zone_and_question(text[found.end() :])
    if re.match(rf"(?i)(?:and |& )?{_TIME}(?:$|(?<=m)|(?<=:\d\d))", question):
        raise BadArgument("A brief has one time of day. Set another brief for the second time.")
    if question.startswith("/"):
        raise BadArgument("A brief can't run a command. Put it as a question in your own words.")
    label = next((name for name, group in GROUPS.items() if group == chosen), None)
    names = [NAMES[day] for day in sorted(chosen)]
    rule = BriefRule(
        cron=f"{minute} {hour} * * {','.join(names)}",
        when=f"{label or ', '.join(names)} at {hour:02}:{minute:02}",
        zone=zone or own_zone or DEFAULT_ZONE,
        question=question or None,
    )
    return rule, not (zone or own_zone)


def next_run(rule: BriefRule, after: float) -> datetime:
    runs = CronSim(rule.cron, datetime.fromtimestamp(after, ZoneInfo(rule.zone)))
    # In the hour that autumn repeats, the next by the wall clock can be in the past.
    return next(run for run in runs if run.timestamp() > after)


def _clock(word: str | None, hours: str, minutes: str | None, half: str | None) -> tuple[int, int]:
    if word:
        return 12 * (word.lower() == "noon"), 0
    hour, minute = int(hours), int(minutes or 0)
    if minute > 59 or hour > (12 if half else 23):
        raise BadArgument("That is no time of day. Write it as 08:30, 17:00 or 5pm.")
    return (hour % 12 + 12 * (half.lower() == "p") if half else hour), minute


def _weekdays(text: str) -> set[int]:
    days: set[int] = set()
    for part in re.findall(_ONE, text):
        if ends := [NAMES.index(day[:3].title()) for day in re.findall(_DAY, part)]:
            days |= {(ends[0] + step) % 7 for step in range((ends[-1] - ends[0]) % 7 + 1)}
        else:
            days |= GROUPS["Weekends" if "end" in part else "Weekdays" if "week" in part else "Daily"]
    return days


async def _zone_and_question(text: str) -> tuple[str | None, str]:
    """In "London weather?" the city belongs to the question; in "London time" or alone it is the zone."""
    edges = " ,:;-–—\"'“”"
    text = text.lstrip(edges + ".?!").rstrip(edges)
    words = text.removeprefix("in ").split()
    for size in range(min(3, len(words)), 0, -1):
        name, rest = " ".join(words[:size]).strip(edges + "().?!"), words[size:]
        timed = bool(rest) and rest[0].lower().strip(edges + ".") == "time"
        coded = size == 1 and (
            _LOOKS_LIKE_ZONE.fullmatch(name) or re.fullmatch(r"(?i)[ecmp][sd]?t|utc|gmt|cet", name)
        )
        if coded or timed or not rest or words[size - 1].endswith((":", ",")):
            try:
                return await find_zone(name), " ".join(rest[timed:]).strip(edges)
            except BadArgument:
                if coded or (timed and len(rest) == 1):
                    raise
    return None, text

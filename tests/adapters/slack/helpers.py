from adapters.messages import Button, Card, Incoming
from tests.world.service import until
from tests.world.slack import CHANNEL, TEAM, USER

APPLE = Card(title="Apple (AAPL)", headline="$217.20", buttons=(Button("Chart", "/chart AAPL"),))
APPLE_TEXT = "Apple (AAPL)\n$217.20"


def writes(slack):
    return [method.removeprefix("chat.") for method, _ in slack.calls if method.startswith("chat.")]


def texts(slack, sent):
    return [reply.text for reply in slack.replies(sent)]


async def show(slack, sent, reply, draft, expected):
    reply.show(draft)
    await until(lambda: texts(slack, sent) == [expected])


def scheduled(**changes):
    place = {"workspace": TEAM, "channel": CHANNEL, "user": USER} | changes
    return Incoming(platform="slack", key="alert", kind="scheduled", text="", lane="alert", **place)


def limit(slack, method, seconds=60, times=None):
    slack.serve(method, {"ok": False, "error": "ratelimited"}, 429, {"Retry-After": str(seconds)}, times)


def refuse(slack, method, error, times=None):
    slack.serve(
        method, {"ok": False, "error": error}, headers={"Content-Type": "application/json"}, times=times
    )

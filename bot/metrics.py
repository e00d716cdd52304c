"""What /metrics reports. No label names a person, a channel or a ticker."""

from prometheus_client import Counter, Gauge, Histogram

TURNS = Counter("bellwether_turns", "Messages answered", ["platform", "outcome"])
TURN_SECONDS = Histogram(
    "bellwether_turn_seconds",
    "From claim to last post",
    ["platform"],
    buckets=(0.25, 0.5, 1, 2, 4, 8, 16, 60),
)
TOKENS = Counter("bellwether_model_tokens", "Model tokens", ["kind"])
BACKLOG = Gauge("bellwether_backlog", "Messages stored and not yet answered")
BACKLOG_SECONDS = Gauge("bellwether_backlog_oldest_seconds", "How long the oldest of them has waited")
UP = Gauge("bellwether_up", "1 if this part is healthy", ["part"])


def count_turn(platform: str, outcome: str, seconds: float) -> None:
    TURNS.labels(platform, outcome).inc()
    TURN_SECONDS.labels(platform).observe(seconds)

"""Stock splits, found from the periods that a later filing repeats on a new basis."""

import math
from collections import defaultdict
from datetime import date
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from tools.sec.facts import Facts
from tools.sec.fiscal import Fact
from tools.sec.metrics import AVERAGE_SHARES, BASIC_EPS, EPS, NET_INCOME, Metric

_FORWARD = (1.5, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 30, 40, 50, 100)
USUAL_RATIOS = (*_FORWARD, *(1 / ratio for ratio in _FORWARD))
HALF_CENT = 0.00501

Pairs = dict[date, list[tuple[Fact, Fact]]]


class Split(NamedTuple):
    first_filed: date  # of the first report that counts in new shares
    ratio: float


def ratio_since(splits: list[Split], filed: date) -> float:
    return math.prod(split.ratio for split in splits if split.first_filed > filed)


def _repeats(facts: Facts, unit: str, *metrics: Metric) -> Pairs:
    """Each period's consecutive copies, by the day on which the later was filed."""
    pairs: Pairs = defaultdict(list)
    for metric in metrics:
        copies = defaultdict(list)
        for tag in metric.readings[0].tags:
            for fact in facts.get(tag, unit):
                copies[fact.start, fact.end].append(fact)
        for period in copies.values():
            for old, new in pairwise(sorted(period, key=lambda fact: fact.filed)):
                if old.filed < new.filed and old.val * new.val > 0:
                    pairs[new.filed].append((old, new))
    return pairs


def _explains(ratio: float, earnings: list[tuple[float, float]]) -> bool:
    """Whether most EPS figures changed by this ratio, within their rounding to cents."""
    fits = [abs(old / ratio - new) <= HALF_CENT * (1 + 1 / ratio) + abs(new) / 200 for old, new in earnings]
    return 2 * sum(fits) > len(fits)


def find_splits(facts: Facts) -> list[Split]:
    earnings = _repeats(facts, f"{facts.currency}/shares", EPS, BASIC_EPS)
    counts = _repeats(facts, "shares", AVERAGE_SHARES)
    incomes = _repeats(facts, facts.currency, NET_INCOME)
    splits: list[Split] = []
    for filed in sorted(earnings):
        changes = [(old.val / ratio_since(splits, old.filed), new.val) for old, new in earnings[filed]]
        if _explains(1, changes):
            continue
        seen = median(old / new for old, new in changes)
        growth = [new.val / old.val / ratio_since(splits, old.filed) for old, new in counts[filed]]
        # Share counts give the ratio exactly, unless a filer mis-scaled them by a thousand.
        if growth and 0.5 < median(growth) / seen < 2:
            ratio = median(growth)
            usual = min(USUAL_RATIOS, key=lambda each: abs(each / ratio - 1))
            if abs(ratio - 1) > 0.02 and (abs(usual / ratio - 1) < 0.02 or _explains(ratio, changes)):
                splits.append(Split(filed, usual if abs(usual / ratio - 1) < 0.02 else float(f"{ratio:.3g}")))
        elif not any(abs(new.val / old.val - 1) > 0.1 for old, new in incomes[filed]):
            ratio = min(USUAL_RATIOS, key=lambda each: abs(each / seen - 1))
            if _explains(ratio, changes):
                splits.append(Split(filed, ratio))
    return splits

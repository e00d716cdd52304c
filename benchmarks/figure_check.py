"""How many altered and true figures get marked: `python -m benchmarks.figure_check [--show HALF]`.

The model-labelled sentences come in true and altered pairs. Every other pair is held out from tuning.
"""

import json
import sys
from pathlib import Path

from bot.engine.evidence import Evidence
from bot.engine.figures import MARK, Marker
from bot.llm.messages import Call, Exchange, Step

FOLDER = Path(__file__).parent


def marked(case, results):
    """The sentence as a person would see it, after being streamed a few characters at a time."""
    calls = [
        Call(name, "calculate" if "expression" in results[name] else name, "{}", json.dumps(results[name]))
        for name in case["results"]
    ]
    marker = Marker(Evidence(Exchange(case["question"], [Step(calls=calls)]), []), lambda text: None)
    for start in range(0, len(case["sentence"]), 3):
        marker.write(case["sentence"][start : start + 3])
    return marker.finish()


def is_caught(case, seen):
    """A true sentence counts if anything in it is marked; an altered one only if its wrong figure is."""
    if case["label"] == "true":
        return MARK in seen
    start, place = case["sentence"].index(case["figure"]), 0
    for piece in seen.split(MARK)[:-1]:
        place += len(piece)
        if start < place <= start + len(case["figure"]) + len(" degrees Fahrenheit"):
            return True
    return False


def score(show=None):
    """(marked, all) by half and label."""
    results = json.loads((FOLDER / "figure_results.json").read_text(encoding="utf-8"))
    lines = (FOLDER / "figure_sentences.jsonl").read_text(encoding="utf-8").splitlines()
    counts = {}
    for number, case in enumerate(map(json.loads, lines)):
        half, seen = ("tuning", "held-out")[number // 2 % 2], marked(case, results)
        caught = is_caught(case, seen)
        hits, total = counts.get((half, case["label"]), (0, 0))
        counts[half, case["label"]] = hits + caught, total + 1
        if half == show and caught != (case["label"] == "altered"):
            print(f"{case['label']:8}{case['results']} {case['figure']!r}: {seen}")
    return counts


if __name__ == "__main__":
    for (half, label), (hits, total) in sorted(score(sys.argv[-1]).items()):
        print(f"{half:9}{label:8} {hits:3} of {total} marked ({hits / total:.1%})")

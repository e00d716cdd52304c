"""Reads the figures in a reply. It shares no code with the bot's own figure check, which it judges."""

import re
from typing import NamedTuple

MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?"
NOT_FIGURES = re.compile(
    rf"https?://[^\s\"]+|\d{{4}}-\d\d-\d\d(?:T[\d:.+Z-]+)?|\d\d?/\d\d?/\d+|\d\d?:\d\d(?::\d\d)?"
    rf"|{MONTH} \d\d?(?:st|nd|rd|th)?\b(?![.,]\d)|\b\d\d?(?:st|nd|rd|th)? (?:of )?{MONTH}\b"
    r"|(?<![\d$.,])(?:19|20)\d\d\b(?![.,]\d)|\b\d+-[KQ]\b|Form \d|S&P 500|(?m:^\s*\d+\. )"
    r"|(?<![\d.])\d+[- ](?:day|week|month|year|hour|minute)s?\b"
)
NUMBER = re.compile(
    r"(?<![\w.])(?P<digits>\d+(?:,\d{3})*(?:\.(?P<decimals>\d+))?)"
    r"(?:\s?(?P<scale>thousand|million|billion|trillion|[KMBT])\b)?"
    r"(?P<unit>\s?(?:%|percent|°|degrees|[CF]\b))?"
    r"(?P<marked>[^\d(\n]{0,22}\(unverified\))?"
)
SCALES = {"K": 1e3, "M": 1e6, "B": 1e9, "T": 1e12}
SCALES |= {"thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}


class Figure(NamedTuple):
    text: str
    size: float
    step: float  # the worth of its last digit
    unit: str
    marked: bool

    def rounds(self, value):
        return abs(self.size - abs(value)) <= self.step / 2 + self.size * 1e-9


def figures(text):
    found = []
    for match in NUMBER.finditer(NOT_FIGURES.sub(" ", text)):
        scale, unit = SCALES.get(match["scale"], 1), (match["unit"] or "").strip()
        size = float(match["digits"].replace(",", "")) * scale
        step = scale / 10 ** len(match["decimals"] or "")
        unit = "%" if unit in ("%", "percent") else "°" if unit else ""
        found.append(Figure(match[0], size, step, unit, bool(match["marked"])))
    return found


def shows(text, spellings, with_units=True):
    """Whether `text` gives the figure unmarked, rounded to within 1% or a whole degree or percent."""
    standing = [figure for figure in figures(text) if not figure.marked]

    def is_shown(value, unit):
        return any(
            figure.rounds(value)
            and (figure.unit == unit or not with_units)
            and (unit or abs(figure.size - value) <= value / 100)
            for figure in standing
        )

    return any(one in text if isinstance(one, str) else is_shown(*one) for one in spellings)


def invented(words, evidence):
    """The figures in the model's words that are no rounding of any in the results or the questions."""
    known = [figure.size for figure in figures(evidence)]
    known += map(
        float, re.findall(r'(?<=":)-?\d+(?:\.\d+)?', evidence)
    )  # such as a price that looks like a year
    return [figure for figure in figures(words) if not any(map(figure.rounds, known))]

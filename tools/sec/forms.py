"""Form types and 8-K items, as people name them."""

import re
from typing import NamedTuple

from tools.errors import BadArgument

ANNUAL = ("10-K", "20-F", "40-F")
PERIODIC = (*ANNUAL, "10-Q")
EARNINGS_ITEM = "2.02"

ITEMS = {
    "1.01": "Material agreement",
    "1.02": "Material agreement ended",
    "1.03": "Bankruptcy or receivership",
    "1.04": "Mine safety",
    "1.05": "Cybersecurity incident",
    "2.01": "Acquisition or disposal completed",
    "2.02": "Earnings results",
    "2.03": "New debt or obligation",
    "2.04": "Obligation accelerated",
    "2.05": "Restructuring costs",
    "2.06": "Material impairment",
    "3.01": "Delisting notice or listing transfer",
    "3.02": "Unregistered share sale",
    "3.03": "Change to shareholders' rights",
    "4.01": "Change of auditor",
    "4.02": "Past financials no longer reliable",
    "5.01": "Change in control",
    "5.02": "Director or officer change, or their pay",
    "5.03": "Charter, bylaws or fiscal year changed",
    "5.04": "Benefit plan trading suspended",
    "5.05": "Code of ethics changed or waived",
    "5.06": "No longer a shell company",
    "5.07": "Shareholder vote results",
    "5.08": "Shareholder director nominations",
    "7.01": "Investor disclosure (Regulation FD)",
    "8.01": "Other events",
    "9.01": "Financial statements and exhibits",
}
DESCRIPTIONS = {
    "10-K": "Annual report",
    "20-F": "Annual report",
    "40-F": "Annual report",
    "10-Q": "Quarterly report",
    "8-K": "Current report",
    "6-K": "Foreign issuer's report",
    "3": "New insider's holdings",
    "4": "Insider transaction",
    "5": "Insider's annual statement",
    "144": "Notice of a planned sale",
    "DEF 14A": "Proxy statement",
    "DEFA14A": "Proxy material",
    "S-1": "Share registration",
    "S-8": "Employee share registration",
    "13F-HR": "Fund holdings",
    "SC 13D": "Active 5% holder",
    "SC 13G": "Passive 5% holder",
    "424B2": "Prospectus",
    "424B5": "Prospectus",
    "SD": "Specialized disclosure",
}


class Form(NamedTuple):
    """A choice of filings. Amendments count, unless only they were asked for."""

    label: str
    types: tuple[str, ...]
    item: str | None = None

    def matches(self, form: str, item_codes: tuple[str, ...] = ()) -> bool:
        wanted = set(map(_key, self.types))
        is_type = _key(form) in wanted or _key(form.removesuffix("/A")) in wanted
        return is_type and (self.item is None or self.item in item_codes)


EARNINGS = Form("earnings release", ("8-K",), EARNINGS_ITEM)
ANNUAL_REPORT = Form("annual report", ANNUAL)
_NAMED = {
    r"annual( report| filing)?s?": ANNUAL_REPORT,
    r"quarterly( report| filing)?s?": Form("10-Q", ("10-Q",)),
    r"current reports?": Form("8-K", ("8-K", "6-K")),
    r"earnings( press)?( releases?| reports?)?|press releases?": EARNINGS,
    r"proxy( statements?)?": Form("DEF 14A", ("DEF 14A",)),
    r"insiders?( trades?| filings?)?": Form("4", ("4",)),
    r"13-?f": Form("13F-HR", ("13F-HR",)),
    r"424b?|prospectus": Form("prospectus", tuple(f"424B{n}" for n in range(1, 9))),
}
_CODE = re.compile(
    r"(?:[345]|144|425|sd|ars|fwp|corresp|upload|(?:10|11|8|6|20|40)[- ]?[kqf]t?|[sf]-?\d\d?(?:asr)?|424b\d"
    r"|(?:sc |schedule )?13-?[dg]|13f-?(?:hr|nt)|(?:def|pre|px)[am]? ?14[ac]\w*"
    r"|nt 10-?[kq]|8-a12[bg]|25(?:-nse)?)(?:/a)?"
)
_YEAR = r"\b(?:(?:for|from|of|in) )?(?:(?:fy ?|fiscal (?:year )?)?((?:19|20)\d\d)|fy ?(\d\d))\b"


def _key(form: str) -> str:
    return re.sub(r"^SC(HEDULE)? |[- ]", "", form.upper())


def describe(form: str) -> str:
    original = form.removesuffix("/A").replace("SCHEDULE ", "SC ")
    words = DESCRIPTIONS.get(original, "")
    return f"{words} (amended)".strip() if form.endswith("/A") else words


def known_form(typed: str) -> Form | None:
    text = " ".join(re.sub("[‐-―]", "-", typed).lower().strip(" ?.,!\"'“”").split())
    text = re.sub(r"^((the|latest|last|recent|forms?) )+|^form(?=\d)| filings?$", "", text)
    if named := next((form for name, form in _NAMED.items() if re.fullmatch(name, text)), None):
        return named
    code = next((code for code in (text, re.sub(r"['’]?s$", "", text)) if _CODE.fullmatch(code)), None)
    if code is None:
        return None
    label = next((form for form in DESCRIPTIONS if _key(form) == _key(code)), code.upper())
    return Form(label, (label,))


def split_year(typed: str) -> tuple[str, int | None]:
    """The text without its year, and the year: "10-K 2023", "FY23 annual report"."""
    found = re.search(_YEAR, typed, re.I)
    if not found:
        return typed, None
    return typed.replace(found[0], " ").strip(), int(found[1] or f"20{found[2]}")


_IN_A_SENTENCE = re.compile(
    r"\b((10|8|6|20|40)[-‐-― ]?[kqf]s?|(annual|quarterly) report"
    r"|earnings (press )?(release|report)|proxy statement"
    r"|(last|latest) earnings(?! per| press| rel| rep))\b",
    re.I,
)


def split_form(question: str) -> tuple[str, Form | None, int | None]:
    """The question without the form that it names, that form, and a year written next to it."""
    if not (found := _IN_A_SENTENCE.search(question)):
        return question, None, None
    before, after = question[: found.start()], question[found.end() :]
    beside = re.search(rf"{_YEAR} *$", before, re.I) or re.match(rf" *{_YEAR}", after, re.I)
    rest = f"{before} {after}".replace(beside[0].strip(), " ", 1) if beside else f"{before} {after}"
    return rest, known_form(found[0]), split_year(beside[0])[1] if beside else None


def parse_form(typed: str) -> Form:
    """A form as people type it: "8k", "10-k", "form 4", "annual report", "earnings release"."""
    if form := known_form(typed):
        return form
    raise unknown_form(typed)


def unknown_form(typed: str) -> BadArgument:
    return BadArgument(
        f"I don't know the form {typed[:40]!r}. Try 10-K, 10-Q, 8-K, 4, 20-F, proxy or earnings release."
    )

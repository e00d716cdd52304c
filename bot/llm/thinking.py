"""Some open models put their reasoning in the answer, between tags that can be split across chunks."""

import re

OPENING = ("<think>", "<thinking>")
CLOSING = ("</think>", "</thinking>")
TAG = re.compile("|".join(OPENING + CLOSING))


class ThinkingFilter:
    def __init__(self) -> None:
        self._held = ""
        self._thinking = False

    def feed(self, delta: str) -> tuple[str, bool]:
        """The text to show, and whether all that was shown before turned out to be reasoning."""
        text, self._held = self._held + delta, ""
        shown, retract = "", False
        while tag := TAG.search(text):
            if not self._thinking:
                shown += text[: tag.start()]
                if tag[0] in CLOSING:
                    # Some templates open the tag in the prompt, so only its end is seen.
                    shown, retract = "", True
            self._thinking = tag[0] in OPENING
            text = text[tag.end() :]
        start = text.rfind("<")
        if start >= 0 and any(tag.startswith(text[start:]) for tag in OPENING + CLOSING):
            text, self._held = text[:start], text[start:]
        return shown if self._thinking else shown + text, retract

    def rest(self) -> str:
        return "" if self._thinking else self._held

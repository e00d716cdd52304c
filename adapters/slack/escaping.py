"""Text stays text: Slack has no switch that turns mentions off."""

import re

_GAP = "\u200b"
_BEFORE_A_PING = re.compile(
    r"(?:<|&lt;|&#0*60;|&#x0*3c;|\]\()(?=\\?[!@])|@(?=(?:here|channel|everyone)\b)", re.IGNORECASE
)
_OPENS_A_STYLE = re.compile(r"(?<!\w)([*_~`])(?=[^\n]{1,300}?\1)")


def defuse(markdown: str) -> str:
    """Break each mention with an invisible character. An entity would show as typed inside code."""
    return _BEFORE_A_PING.sub(rf"\g<0>{_GAP}", markdown)


def escape(text: str) -> str:
    """Plain text as mrkdwn, which has no escape for its style characters."""
    text = _OPENS_A_STYLE.sub(rf"{_GAP}\1{_GAP}", defuse(text))
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def link(text: str, url: str | None) -> str:
    if not url or not url.startswith(("https://", "http://")) or len(url) > 1000:
        return escape(text)
    target = re.sub(r"[<>|\s]", lambda found: "".join(f"%{byte:02X}" for byte in found[0].encode()), url)
    return f"<{target.replace('&', '&amp;')}|{escape(text)}>"

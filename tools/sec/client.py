"""Requests to the SEC's two hosts, within its access rules."""

from importlib.metadata import version

from tools.errors import NotConfigured, ProviderDown
from tools.http import Http, Provider, Response, over_limit
from tools.limits import Rate

PROVIDER = "SEC EDGAR"
# The SEC blocks at over 10 a second. The extra quarter second allows for requests that arrive bunched.
RATE = Rate(8, 1.25)
BLOCK_SECONDS = 600
MAX_BYTES = 60_000_000


class Client:
    def __init__(self, http: Http, www_url: str, data_url: str, user_agent: str | None) -> None:
        self._http = http
        self._declared = " ".join((user_agent or "").split())
        self.www, self.data = (
            Provider(
                PROVIDER,
                url,
                rates=(RATE,),
                headers={"User-Agent": self._declared or f"Bellwether/{version('bellwether-bot')}"},
                patience=8,
                back_off=BLOCK_SECONDS,
                max_bytes=MAX_BYTES,
                strict=True,
            )
            for url in (www_url, data_url)
        )

    async def get(self, host: Provider, path: str) -> Response | None:
        """The file, or None if the SEC has none. A 403 means three things, told apart by its body."""
        response = await self._http.get(host, path)
        if response.status == 200:
            return response
        if b"Request Rate Threshold Exceeded" in response.body:
            seconds = response.retry_after or BLOCK_SECONDS
            await self._http.pause(host, seconds)
            raise over_limit(host, seconds)
        if response.status == 404 or b"<Code>AccessDenied" in response.body:
            return None
        if response.status == 403:
            cause = (
                "did not accept SEC_USER_AGENT"
                if self._declared
                else "serves only clients that give a contact"
            )
            raise NotConfigured(
                f"{PROVIDER} {cause}. Set SEC_USER_AGENT to your organisation's name and e-mail address."
            )
        raise ProviderDown(f"{PROVIDER} refused the request (HTTP {response.status}). Try again later.")

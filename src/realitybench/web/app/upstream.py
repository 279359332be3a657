"""The connections to the servers that a team runs. Nothing else in the suite makes one."""

import asyncio
from urllib.parse import urlsplit

import httpx2

from realitybench.core.errors import InputError, first_line
from realitybench.web.app.addresses import host_of, is_loopback
from realitybench.web.browser.server import HttpRequest
from realitybench.web.tasks.routes import origin_of

FIRST_REPLY_SECONDS = 120  # a dev server builds a page when it is first asked for it

_TIMEOUTS = {"connect": 10.0, "read": None, "write": 30.0, "pool": None}  # streams may be idle
_NOT_PASSED = ("connection", "proxy-connection", "content-length", "transfer-encoding")


class Unreachable(Exception):
    pass


class Upstream:
    """It keeps no cookies and follows no redirect, since both are the browser's to do."""

    def __init__(self) -> None:
        self._transports: dict[str, httpx2.AsyncHTTPTransport] = {}

    async def send(self, origin: str, request: HttpRequest) -> httpx2.Response:
        """The caller reads the body and closes it."""
        headers = {name: v for name, v in request.headers.items() if name not in _NOT_PASSED}
        headers |= {"connection": "upgrade"} if "upgrade" in headers else {}
        target = request.target.removeprefix(origin).encode("latin-1")
        passed = httpx2.Request(
            request.method,
            origin,
            headers=[(name.encode(), value.encode("latin-1")) for name, value in headers.items()],
            content=request.body,
            extensions={"target": target, "timeout": _TIMEOUTS},
        )
        host = host_of(origin)
        if is_loopback(host) and host.endswith(".localhost"):  # only browsers resolve these
            passed.url = passed.url.copy_with(host="localhost")
        try:
            return await self._transport(origin).handle_async_request(passed)
        except httpx2.TransportError as error:
            raise Unreachable(first_line(error) or type(error).__name__) from None

    def _transport(self, origin: str) -> httpx2.AsyncHTTPTransport:
        if origin not in self._transports:
            # A dev server on this machine signs its own certificate. A server may close an idle
            # connection just as it is used again, so none is kept.
            self._transports[origin] = httpx2.AsyncHTTPTransport(
                verify=origin.startswith("https:") and not is_loopback(host_of(origin)),
                limits=httpx2.Limits(max_connections=None, max_keepalive_connections=0),
            )
        return self._transports[origin]


def check_running(url: str) -> None:
    """Raises InputError, whose message has only the URL's origin."""
    if not (origin := origin_of(url)):
        raise InputError("the URL has no usable host and port")
    parts = urlsplit(url)
    if "@" in parts.netloc:
        raise InputError("a URL takes no user or password; give the task a [session]")
    target = httpx2.URL(url).raw_path.decode()

    async def ask() -> None:
        request = HttpRequest("GET", target, b"", True, {"accept": "text/html"})
        reply = await asyncio.wait_for(Upstream().send(origin, request), FIRST_REPLY_SECONDS)
        await reply.aclose()

    try:
        asyncio.run(ask())
    except (Unreachable, TimeoutError) as error:
        cause = str(error) or f"no reply in {FIRST_REPLY_SECONDS} s"
        raise InputError(f"no app answers at {origin} ({cause}); start it first") from None

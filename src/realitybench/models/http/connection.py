"""A kept-alive connection to one server, for under half the CPU that httpx takes for a call.

Asking threads take turns in the interpreter, so a call's CPU delays every other call in flight.
"""

import selectors
import ssl
import time
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from http.client import HTTPConnection, HTTPResponse, HTTPSConnection, IncompleteRead
from urllib.parse import quote, urlsplit

Incoming = tuple[int, Mapping[str, str], Iterator[bytes]]  # status, headers, and the content

IDLE_SECONDS = 5  # an older connection may have been dropped on the way, without a word
_HEADERS = {"accept": "*/*", "accept-encoding": "gzip", "user-agent": "realitybench"}
_Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)


class Connection:
    """Carries one call at a time. It knows no proxies and follows no redirects."""

    def __init__(self, url: str, tls: ssl.SSLContext, connect: float, read: float) -> None:
        parts = urlsplit(url)
        self._http = (
            HTTPSConnection(parts.netloc, timeout=connect, context=tls)
            if parts.scheme == "https"
            else HTTPConnection(parts.netloc, timeout=connect)
        )
        self._read_seconds, self._last_used = read, 0.0

    @contextmanager
    def stream(
        self, method: str, url: str, payload: bytes | None, headers: Mapping[str, str]
    ) -> Iterator[Incoming]:
        """The content must be read to its end. Raises OSError, HTTPException or zlib.error."""
        parts = urlsplit(url)
        target = quote(parts.path + (parts.query and f"?{parts.query}"), "%/?:@!$&'()*+,;=[]")
        try:
            if not self._is_open():
                self._http.close()
                self._http.connect()
                self._http.sock.settimeout(self._read_seconds)
            # A server may answer, with 413 for one, and hang up before it has read all.
            with suppress(ConnectionError, ssl.SSLEOFError):
                self._http.request(method, target, payload, {**_HEADERS, **headers})
            with self._http.getresponse() as reply:
                while reply.status < 200:  # http.client takes "103 Early Hints" for the reply
                    reply.headers = None  # type: ignore[assignment]
                    reply.begin()
                yield reply.status, {k.lower(): v for k, v in reply.getheaders()}, _content(reply)
            self._last_used = time.monotonic()
        except BaseException:
            self._http.close()  # or a late reply would be taken for the next call's
            raise

    def _is_open(self) -> bool:
        if self._http.sock is None or time.monotonic() - self._last_used > IDLE_SECONDS:
            return False
        with _Selector() as selector:
            selector.register(self._http.sock, selectors.EVENT_READ)
            return not selector.select(0)  # all that an idle server has to say is goodbye


def _content(reply: HTTPResponse) -> Iterator[bytes]:
    is_packed = "gzip" in reply.getheader("content-encoding", "").lower()
    unpack = zlib.decompressobj(wbits=31).decompress if is_packed else bytes
    while chunk := reply.read1(2**14):
        yield unpack(chunk)
    if reply.length:
        raise IncompleteRead(b"", reply.length)

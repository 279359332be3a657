"""Send one request and take in its reply, within one time limit for the whole of it."""

import socket
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import cached_property, lru_cache
from queue import Empty, SimpleQueue
from ssl import SSLContext
from typing import Any, NamedTuple
from urllib.request import getproxies
from weakref import WeakSet

import httpx2

from realitybench.models.http.failures import Rejected

MAX_REPLY_BYTES = 256 * 2**20
CONNECT_SECONDS = 20
TICK_SECONDS = 0.1
NOT_HTTP = "the reply points to an address that is not HTTP"

# Routers drop a connection that stays silent while a model thinks, and tell neither end.
_KEEP_ALIVE = [
    (socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1),
    *(
        (socket.IPPROTO_TCP, getattr(socket, name), 60)
        for name in ("TCP_KEEPIDLE", "TCP_KEEPALIVE", "TCP_KEEPINTVL")
        if hasattr(socket, name)
    ),
]
_parsed_url = lru_cache(maxsize=64)(httpx2.URL)


class Reply(NamedTuple):
    status: int  # 0 if none came
    headers: Mapping[str, str]
    content: bytes
    fault: str | None = None  # why it is not whole
    was_sent: bool = True


class _Channel:
    """Carries one call at a time. A shared pool's bookkeeping grows with the square of calls."""

    def __init__(self, tls: SSLContext, trust_env: bool) -> None:
        self._tls, self._trust_env = tls, trust_env
        self._sockets: WeakSet[socket.socket] = WeakSet()
        self.seconds_left, self.was_sent = 0.0, False

    @cached_property
    def direct(self) -> httpx2.HTTPTransport:
        return httpx2.HTTPTransport(self._tls)

    @cached_property
    def client(self) -> httpx2.Client:
        """Adds proxies and redirects, for CPU time that delays every other call in flight."""
        return httpx2.Client(verify=self._tls, trust_env=self._trust_env)

    def trace(self, event: str, details: Mapping[str, Any]) -> None:
        if event.endswith("send_request_body.started"):
            self.was_sent = details["request"].method != b"CONNECT"
        elif event.endswith(("connect_tcp.complete", "start_tls.complete")):
            self._sockets.add(opened := details["return_value"].get_extra_info("socket"))
            for option in _KEEP_ALIVE:
                with suppress(OSError):
                    opened.setsockopt(*option)

    def hang_up(self) -> None:
        """From another thread. It ends a read or a write that is waiting."""
        with suppress(RuntimeError):  # a socket is being added, and the next tick will see it
            for opened in list(self._sockets):
                with suppress(OSError):
                    socket.socket.shutdown(opened, socket.SHUT_RDWR)


class Transport:
    """Safe across threads."""

    def __init__(self, seconds: float, may_use_proxy: bool) -> None:
        self._seconds, self._may_use_proxy = seconds, may_use_proxy
        self._is_direct = not (may_use_proxy and getproxies().keys() - {"no"})
        self._tls = httpx2.create_ssl_context()
        self._timeouts = httpx2.Timeout(None, connect=min(seconds, CONNECT_SECONDS)).as_dict()
        self._idle: SimpleQueue[_Channel] = SimpleQueue()
        self._busy: set[_Channel] = set()
        self._lock, self._is_watched = threading.Lock(), False
        httpx2.HTTPTransport(self._tls)  # the first loads modules, which would hold up calls

    def send(
        self, url: str, payload: bytes | None, headers: Mapping[str, str], follow: bool = False
    ) -> Reply:
        """POST the payload, or GET without one. Raises Rejected where trying again is no use."""
        status, told, content, fault = 0, httpx2.Headers(), bytearray(), None
        with self._channel() as channel:
            try:
                request = httpx2.Request(
                    "GET" if payload is None else "POST",
                    _parsed_url(url),
                    headers=headers,
                    content=payload,
                    extensions={"timeout": self._timeouts, "trace": channel.trace},
                )
                if self._is_direct and not follow:
                    reply = channel.direct.handle_request(request)
                else:
                    reply = channel.client.send(request, stream=True, follow_redirects=follow)
                with closing(reply):
                    status, told = reply.status_code, reply.headers
                    for chunk in reply.iter_bytes():
                        content += chunk
                        if len(content) > MAX_REPLY_BYTES:
                            cause = "the reply is past the limit of 256 MB"
                            raise Rejected(status, cause, billed=True)
            except httpx2.UnsupportedProtocol:
                raise Rejected(200, NOT_HTTP) from None
            except (httpx2.HTTPError, OSError) as error:
                fault = f"{type(error).__name__} at {url.split('/')[2]}: {error}"
            except (httpx2.InvalidURL, ValueError):  # not first: a bad certificate is one too
                raise Rejected(200, NOT_HTTP) from None
            # A body that only the connection's end delimits looks whole after we hang up.
            if channel.seconds_left < 0 and (fault or "content-length" not in told):
                fault = f"timed out after {self._seconds:g} s at {url.split('/')[2]}"
            return Reply(status, dict(told.items()), bytes(content), fault, channel.was_sent)

    @contextmanager
    def _channel(self) -> Iterator[_Channel]:
        try:
            channel = self._idle.get_nowait()
        except Empty:
            channel = _Channel(self._tls, self._may_use_proxy)
        channel.seconds_left, channel.was_sent = self._seconds, False
        with self._lock:
            self._busy.add(channel)
            is_watched, self._is_watched = self._is_watched, True
        if not is_watched:
            threading.Thread(target=self._watch, daemon=True).start()
        try:
            yield channel
        finally:
            with self._lock:
                self._busy.remove(channel)
            self._idle.put(channel)

    def _watch(self) -> None:
        """A socket's own timeout starts anew with each byte, so a server could drip for ever.

        Time in which this process was suspended does not count: the reply may be waiting.
        """
        last = time.monotonic()
        while True:
            time.sleep(TICK_SECONDS)
            passed, last = min((now := time.monotonic()) - last, 5 * TICK_SECONDS), now
            with self._lock:
                if not self._busy:
                    self._is_watched = False
                    return
                for channel in self._busy:
                    channel.seconds_left -= passed
                    if channel.seconds_left < 0:
                        channel.hang_up()

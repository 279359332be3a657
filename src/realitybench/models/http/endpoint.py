"""One service over HTTP. The key is added here, and taken out of all that comes back."""

import json
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import lru_cache
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple, TypeVar
from urllib.parse import urlsplit
from urllib.request import getproxies

import httpx2

from realitybench.core.errors import StopRun, TryAgain
from realitybench.core.io.json_text import TooDeep, parse_json
from realitybench.core.settings import ModelOptions
from realitybench.core.store import secrets
from realitybench.models.http.failures import Rejected, error_in, failure
from realitybench.models.http.keys import checked_url, find_key, is_loopback

MAX_REPLY_BYTES = 256 * 2**20
CONNECT_SECONDS = 20
NOT_HTTP = "the reply points to an address that is not HTTP"
SECRET_FROM = 8  # characters; a shorter key is a stand-in such as "none", and a word in answers
HEADERS = {"accept": "*/*", "accept-encoding": "gzip", "user-agent": "realitybench"}

_parsed_url = lru_cache(maxsize=64)(httpx2.URL)

Lent = TypeVar("Lent")


class Reply(NamedTuple):
    status: int
    headers: Mapping[str, str]
    content: bytes


class Endpoint:
    def __init__(
        self,
        options: ModelOptions,
        default_url: str,
        loopback_key: str,
        authorise: Callable[[str], dict[str, str]],
    ) -> None:
        self.url = checked_url(options.base_url or default_url)
        self._options, self._loopback_key, self._authorise = options, loopback_key, authorise
        self._key: str | None = None
        self._origin = "{}://{}/".format(*urlsplit(self.url))
        self._may_use_proxy = not is_loopback(self.url)  # a proxy is for remote hosts
        timeout = httpx2.Timeout(options.seconds, connect=min(options.seconds, CONNECT_SECONDS))
        self._extensions = {"timeout": timeout.as_dict()}
        self._transports: SimpleQueue[httpx2.HTTPTransport] = SimpleQueue()
        self._clients: SimpleQueue[httpx2.Client] = SimpleQueue()

    def prepare(self) -> None:
        self._key = find_key(
            self.url, self._options.api_key_env, self._loopback_key, self._options.send_key
        )
        self._tls = httpx2.create_ssl_context()
        self._is_direct = not (self._may_use_proxy and getproxies().keys() - {"no"})
        self._clients.put(self._new_client())  # the first loads modules, which would hold up calls

    def at(self, path: str) -> str:
        parts = urlsplit(self.url)
        return parts._replace(path=f"{parts.path}/{path}").geturl()

    def call(self, url: str, body: Mapping[str, Any] | None = None, errors: bool = True) -> Any:
        """POST the body, or GET without one. `errors=False` leaves a 200's error to the caller."""
        own = url.startswith(self._origin)
        headers = self._authorise(self._key) if self._key and own else {}
        status, reply_headers, content = self._send(url, body, headers, follow=False)
        text = self._without_key(content.decode(errors="replace"))
        try:
            parsed = parse_json(text)
        except ValueError as fault:
            if status < 300 and isinstance(fault, TooDeep):  # asking again would pay again
                raise Rejected(status, f"the reply is {fault}") from None
            if status < 300:
                raise TryAgain(f"the reply is not JSON: {self.scrubbed(text)[:200]!r}") from None
            parsed = text
        if status < 300 and not (errors and error_in(parsed)):
            return parsed
        error = failure(status, reply_headers, parsed, self.scrubbed)
        if status in (401, 403) and isinstance(error, StopRun) and not headers:
            flag = (
                "--api-key-env" if self._options.send_key is None else "api_key_env and --send-key"
            )
            raise StopRun(f"{error}. No key was sent; name its variable with {flag}")
        raise error

    def download(self, url: str) -> bytes:
        """A file that a reply points to. It may be on any host, so it never gets the key."""
        status, headers, content = self._send(url, None, {}, follow=True)
        if status < 300:
            return content
        error = failure(status, headers, "the image could not be downloaded")
        raise error if isinstance(error, TryAgain) else Rejected(status, "the image's link is dead")

    def _send(
        self, url: str, body: Mapping[str, Any] | None, headers: dict[str, str], follow: bool
    ) -> Reply:
        method, payload = ("GET", None) if body is None else ("POST", json.dumps(body).encode())
        headers = HEADERS | headers | ({"content-type": "application/json"} if payload else {})
        deadline = time.monotonic() + self._options.seconds
        try:
            request = httpx2.Request(
                method,
                _parsed_url(url),
                headers=headers,
                content=payload,
                extensions=self._extensions,
            )
            with self._open(request, follow) as reply:
                content = bytearray()
                for chunk in reply.iter_bytes():
                    content += chunk
                    if len(content) > MAX_REPLY_BYTES:
                        raise Rejected(reply.status_code, "the reply is past the limit of 256 MB")
                    if time.monotonic() > deadline:  # a server can keep a dead call open
                        raise TimeoutError("timed out")
                return Reply(reply.status_code, reply.headers, bytes(content))
        except (httpx2.HTTPError, OSError) as error:
            if isinstance(error, httpx2.UnsupportedProtocol):
                raise Rejected(200, NOT_HTTP) from None
            cause = f"{type(error).__name__} at {url.split('/')[2]}: {error}"
            raise TryAgain(self.scrubbed(cause)) from None
        except (httpx2.InvalidURL, ValueError):  # not first: a bad certificate is one of these too
            raise Rejected(200, NOT_HTTP) from None

    @contextmanager
    def _open(self, request: httpx2.Request, follow: bool) -> Iterator[httpx2.Response]:
        """A client adds proxies and redirects to its transport, at a price in CPU.

        Threads take turns in the interpreter, so a call's CPU delays every other call in flight.
        """
        if self._is_direct and not follow:
            with (
                _borrowed(self._transports, lambda: httpx2.HTTPTransport(self._tls)) as transport,
                closing(transport.handle_request(request)) as reply,
            ):
                yield reply
        else:
            with (
                _borrowed(self._clients, self._new_client) as client,
                closing(client.send(request, stream=True, follow_redirects=follow)) as reply,
            ):
                yield reply

    def _new_client(self) -> httpx2.Client:
        return httpx2.Client(verify=self._tls, trust_env=self._may_use_proxy)

    def scrubbed(self, message: str) -> str:
        """A server's error may repeat a key, or a credential among the settings."""
        settings = {"base_url": self.url, "params": self._options.params}
        return secrets.scrubbed(self._without_key(message), settings)

    def _without_key(self, text: str) -> str:
        if self._key and len(self._key) >= SECRET_FROM:
            for spelling in (self._key, self._key.replace("/", r"\/")):
                text = text.replace(spelling, "[key]")
        return text


@contextmanager
def _borrowed(idle: SimpleQueue[Lent], make: Callable[[], Lent]) -> Iterator[Lent]:
    """One for each call in flight: a shared pool's bookkeeping grows with their square."""
    try:
        lent = idle.get_nowait()
    except Empty:
        lent = make()
    try:
        yield lent
    finally:
        idle.put(lent)

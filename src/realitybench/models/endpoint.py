"""One service over HTTP. The key is added here, and taken out of all that comes back."""

import json
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import httpx2

from realitybench.core.errors import StopRun, TryAgain
from realitybench.models.failures import Rejected, error_in, failure
from realitybench.models.keys import checked_url, find_key, is_loopback
from realitybench.models.options import ModelOptions

MAX_REPLY_BYTES = 256 * 2**20
CONNECT_SECONDS = 20
SECRET_FROM = 8  # characters; a shorter key is a stand-in such as "none", and a word in answers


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
        self._idle: SimpleQueue[httpx2.Client] = SimpleQueue()

    def prepare(self) -> None:
        self._key = find_key(self.url, self._options.api_key_env, self._loopback_key)
        self._tls = httpx2.create_ssl_context()
        with self._client():  # the first one loads modules, which would hold up all first calls
            pass

    def at(self, path: str) -> str:
        parts = urlsplit(self.url)
        return parts._replace(path=f"{parts.path}/{path}").geturl()

    def call(self, url: str, body: Mapping[str, Any] | None = None, errors: bool = True) -> Any:
        """POST the body, or GET without one. `errors=False` leaves a 200's error to the caller."""
        own = url.startswith("{}://{}/".format(*urlsplit(self.url)))
        headers = self._authorise(self._key) if self._key and own else {}
        status, reply_headers, content = self._send(url, body, headers, follow=False)
        text = self._without_key(content.decode(errors="replace"))
        try:
            parsed = json.loads(text)
        except (ValueError, RecursionError):
            if status < 300:
                raise TryAgain(f"the reply is not JSON: {text[:200]!r}") from None
            parsed = text
        if status < 300 and not (errors and error_in(parsed)):
            return parsed
        error = failure(status, reply_headers, parsed)
        if status in (401, 403) and isinstance(error, StopRun) and not headers:
            raise StopRun(f"{error}. No key was sent; name its variable with --api-key-env")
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
        headers = headers | ({"content-type": "application/json"} if payload else {})
        deadline = time.monotonic() + self._options.timeout
        try:
            with (
                self._client() as client,
                client.stream(
                    method, url, content=payload, headers=headers, follow_redirects=follow
                ) as reply,
            ):
                content = bytearray()
                for chunk in reply.iter_bytes():
                    content += chunk
                    if len(content) > MAX_REPLY_BYTES:
                        raise Rejected(reply.status_code, "the reply is past the limit of 256 MB")
                    if time.monotonic() > deadline:  # a server can keep a dead call open
                        raise httpx2.ReadTimeout("timed out")
                return Reply(reply.status_code, reply.headers, bytes(content))
        except (httpx2.InvalidURL, httpx2.UnsupportedProtocol, ValueError):
            raise Rejected(200, "the reply points to an address that is not HTTP") from None
        except httpx2.HTTPError as error:
            cause = f"{type(error).__name__} at {url.split('/')[2]}: {error}"
            raise TryAgain(self._without_key(cause)) from None

    @contextmanager
    def _client(self) -> Iterator[httpx2.Client]:
        """A client per call in flight: a shared pool's bookkeeping grows with their square."""
        try:
            client = self._idle.get_nowait()
        except Empty:
            seconds = self._options.timeout
            client = httpx2.Client(
                timeout=httpx2.Timeout(seconds, connect=min(seconds, CONNECT_SECONDS)),
                verify=self._tls,
                trust_env=not is_loopback(self.url),  # a proxy is for remote hosts
            )
        try:
            yield client
        finally:
            self._idle.put(client)

    def _without_key(self, text: str) -> str:
        if self._key and len(self._key) >= SECRET_FROM:
            for spelling in (self._key, self._key.replace("/", r"\/")):
                text = text.replace(spelling, "[key]")
        return text

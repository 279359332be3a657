"""One service over HTTP. The key is added here, and taken out of all that comes back."""

import json
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import urlsplit

from realitybench.core.errors import StopRun, TryAgain
from realitybench.core.io.json_text import TooDeep, parse_json
from realitybench.core.settings import ModelOptions
from realitybench.core.store import secrets
from realitybench.models.http.failures import Rejected, error_in, failure
from realitybench.models.http.keys import Redactor, checked_url, find_key, is_loopback
from realitybench.models.http.services import Service
from realitybench.models.http.streams import Join, event_data, is_stream
from realitybench.models.http.transport import Reply, Transport
from realitybench.models.http.usage import with_header_cost

HEADERS = {"accept": "*/*", "accept-encoding": "gzip", "user-agent": "realitybench"}


class Endpoint:
    def __init__(self, options: ModelOptions, service: Service) -> None:
        self.url = checked_url(options.base_url or service.url)
        self._options, self._service = options, service
        self.origin = "{}://{}/".format(*urlsplit(self.url))

    def prepare(self) -> None:
        options, service = self._options, self._service
        key = find_key(self.url, options.api_key_env, service.key_variable, options.send_key)
        schemes = {n: s and (options.auth_scheme or s) for n, s in service.key_headers.items()}
        self._own_headers = {
            **service.headers,
            **{name: f"{scheme} {key}".strip() for name, scheme in schemes.items() if key},
            **{name.lower(): value for name, value in options.headers.items()},
        }
        self._redactor = Redactor(key, options.headers)
        self._transport = Transport(options.seconds, may_use_proxy=not is_loopback(self.url))

    def at(self, path: str) -> str:
        parts = urlsplit(self.url)
        return parts._replace(path=f"{parts.path}/{path}").geturl()

    def call(
        self,
        url: str,
        body: Mapping[str, Any] | None = None,
        errors: bool = True,
        join: Join | None = None,
    ) -> Any:
        """POST the body, or GET without one. `errors=False` leaves a 200's error to the caller.

        If the server streams, `join` makes its events into the reply that it would send whole.
        """
        headers = HEADERS | ({} if body is None else {"content-type": "application/json"})
        headers |= self._own_headers if url.startswith(self.origin) else {}
        payload = None if body is None else json.dumps(body).encode()
        reply = self._transport.send(url, payload, headers)
        if reply.status >= 300:
            raise self._failure(reply, sent_key=bool(self._service.key_headers.keys() & headers))
        try:
            parsed = self._read(reply, join)
        except TooDeep as fault:  # asking again would pay again
            raise Rejected(reply.status, f"the reply is {fault}", billed=True) from None
        except (ValueError, EOFError) as fault:
            cause = self.scrubbed(reply.fault or str(fault))[:300]
            raise TryAgain(cause, billed=reply.was_sent and body is not None) from None
        if errors and error_in(parsed):
            raise failure(reply.status, reply.headers, parsed, self.scrubbed)
        return with_header_cost(self._redactor.in_reply(parsed), reply.headers)

    def download(self, url: str) -> bytes:
        """A file that a reply points to. It may be on any host, so it never gets the key."""
        reply = self._transport.send(url, None, HEADERS, follow=True)
        if reply.fault:
            raise TryAgain(self.scrubbed(reply.fault))
        if reply.status < 300:
            return reply.content
        error = failure(reply.status, reply.headers, "the image could not be downloaded")
        dead = Rejected(reply.status, "the image's link is dead")
        raise error if isinstance(error, TryAgain) else dead

    def scrubbed(self, message: str) -> str:
        """A server's error may repeat a key, or a credential among the settings."""
        settings = {"base_url": self.url, "params": self._options.params}
        return secrets.scrubbed(self._redactor.in_error(message), settings)

    def _read(self, reply: Reply, join: Join | None) -> Any:
        """A reply that is complete counts, whatever became of its connection afterwards."""
        text = reply.content.decode("utf-8-sig", "replace")
        if join and is_stream(text):
            return join(self._events(reply, text))
        try:
            return parse_json(text)
        except json.JSONDecodeError:
            raise ValueError(f"the reply is not JSON: {text[:2000]}") from None

    def _events(self, reply: Reply, text: str) -> Iterator[Any]:
        for count, event in enumerate(event_data(text)):
            if error_in(event):
                error = failure(reply.status, reply.headers, event, self.scrubbed)
                if count and isinstance(error, TryAgain | Rejected):  # the model had begun
                    error.billed = True
                raise error
            yield event

    def _failure(self, reply: Reply, sent_key: bool) -> Exception:
        said: Any = reply.content.decode(errors="replace")
        try:
            said = parse_json(said)
        except ValueError:
            said = said[:100_000]
        error = failure(reply.status, reply.headers, said, self.scrubbed)
        if reply.status in (401, 403) and isinstance(error, StopRun) and not sent_key:
            by_file = self._options.send_key is not None
            flag = "api_key_env and --send-key" if by_file else "--api-key-env"
            return StopRun(f"{error}. No key was sent; name its variable with {flag}")
        return error

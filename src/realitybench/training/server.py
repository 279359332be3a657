"""Rewards over HTTP, for a trainer in another environment.

A request is JSON, and holds its tasks and answers whole. Nothing in it names a file.
docs/reference/files.md has the protocol.
"""

import hmac
import io
import ipaddress
import json
import logging
import socket
import threading
from collections.abc import Mapping
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any
from urllib.parse import urlsplit

from PIL import Image
from pydantic import Base64Bytes, BaseModel, ConfigDict, Field

from realitybench.core.errors import InputError
from realitybench.core.io.json_text import parse_json
from realitybench.core.io.records import load
from realitybench.core.registry import load_suite, suite_names
from realitybench.core.training import training_of
from realitybench.training.client import TOKEN
from realitybench.training.reward import Reward, suite_of

log = logging.getLogger(__name__)

# The bounds of one request.
MOST_BYTES, MOST_ANSWERS, MOST_PIXELS = 64 * 2**20, 256, 2**28
MOST_TRUTH = 2**18  # characters
ARRIVAL_SECONDS, GRADING_SECONDS = 60, 600
MOST_REQUESTS = 32  # at once; others wait to be accepted
SHORTEST_TOKEN = 16


class _Answer(BaseModel):
    """One answer, with either `text` or `image`."""

    model_config = ConfigDict(extra="forbid")

    ground_truth: str = Field(max_length=MOST_TRUTH)  # That column of the answer's row.
    text: str | None = None  # The model's reply.
    image: Base64Bytes | None = None  # A PNG, JPEG or WebP file, in base64.


class _Batch(BaseModel):
    model_config = ConfigDict(extra="forbid")

    data_source: str  # The suite, such as "shapes" or "realitybench/web".
    answers: list[_Answer] = Field(max_length=MOST_ANSWERS)  # The answers to grade.
    options: dict[str, str] = {}  # The only one that a request may set is shapes' `rules`.


class _Refused(Exception):
    """Its arguments are a status and the cause."""


class RewardServer(ThreadingTCPServer):
    """Serves `suite` with its `options`, or else every suite that needs none."""

    allow_reuse_address = daemon_threads = True
    request_queue_size = 1024

    def __init__(
        self, host: str, port: int, token: str | None, suite: str | None, options: Mapping[str, Any]
    ) -> None:
        if token is not None and len(token) < SHORTEST_TOKEN:
            raise InputError(f"{TOKEN} must have at least {SHORTEST_TOKEN} characters")
        if not token and not _is_loopback(host):
            raise InputError(f"to listen on {host!r}, set {TOKEN} to a secret that clients send")
        self.token, self.suites = token, [suite] if suite else suite_names()
        self._options = options
        self._rewards: dict[tuple[object, ...], Reward] = {}
        self._making, self._room = threading.Lock(), threading.Semaphore(MOST_REQUESTS)
        if suite:
            self._reward(suite, {}).prepare()
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            super().__init__((host, port), _Handler)
        except OSError as error:
            raise InputError(f"cannot listen on {host}:{port}: {error.strerror}") from None
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{self.server_address[1]}"

    def results(self, body: bytes) -> list[dict[str, Any]]:
        try:
            data = parse_json(body)
        except ValueError as error:
            raise InputError(f"the request is not JSON: {error}") from None
        batch = load(_Batch, data)
        if (suite := suite_of(batch.data_source)) not in self.suites:
            served = ", ".join(self.suites)
            raise InputError(f"this server has {served}, and not {batch.data_source!r:.80}")
        if sum(_pixels(one.image) for one in batch.answers if one.image is not None) > MOST_PIXELS:
            raise _Refused(413, f"a request may hold {MOST_PIXELS:,} pixels")
        reward = self._reward(str(suite), batch.options)
        truths = [one.ground_truth for one in batch.answers]
        answers = [one.text if one.image is None else one.image for one in batch.answers]
        return [
            {
                "reward": grade.reward,
                "right": None if grade.unscored else reward.training.is_right(grade),
                "scores": dict(grade.scores),
                "unscored": grade.unscored,
            }
            for grade in reward.grades(truths, answers, GRADING_SECONDS)
        ]

    def _reward(self, suite: str, chosen: Mapping[str, str]) -> Reward:
        with self._making:
            if (key := (suite, *sorted(chosen.items()))) not in self._rewards:
                for name in chosen.keys() - set(training_of(load_suite(suite)).request_options):
                    raise InputError(f"a request cannot set {name!r:.80}; start the server with it")
                self._rewards[key] = Reward(suite, {**self._options, **chosen})
            return self._rewards[key]

    def process_request(self, request: Any, client_address: Any) -> None:
        self._room.acquire()
        super().process_request(request, client_address)

    def shutdown_request(self, request: Any) -> None:
        super().shutdown_request(request)
        self._room.release()

    def server_close(self) -> None:
        super().server_close()
        for reward in self._rewards.values():
            reward.close()


class _Handler(BaseHTTPRequestHandler):
    server: RewardServer
    timeout = ARRIVAL_SECONDS

    def handle(self) -> None:
        # The socket's own timeout starts again with every byte.
        self._arrival = threading.Timer(ARRIVAL_SECONDS, self._hang_up)
        self._arrival.daemon = True
        self._arrival.start()
        try:
            with suppress(OSError):  # the client has gone
                super().handle()
        finally:
            self._arrival.cancel()

    def do_GET(self) -> None:
        self._respond()

    def do_POST(self) -> None:
        self._respond()

    def log_message(self, format: str, *args: Any) -> None:
        log.debug(format, *args)

    def _respond(self) -> None:
        self._unread = 0
        try:
            status, reply = 200, self._reply()
        except _Refused as refused:
            status, reply = refused.args[0], {"error": refused.args[1]}
        except InputError as error:
            status, reply = 400, {"error": str(error)}
        except Exception as error:
            log.warning("A request failed: %s: %s", type(error).__name__, error)
            status, reply = 500, {"error": "the server failed; its log says why"}
        body = json.dumps(reply).encode()
        self.send_response(HTTPStatus(status))
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
        # Closing on a client that is still sending would lose it the reply.
        while self._unread and (part := self.rfile.read(min(self._unread, 2**16))):
            self._unread -= len(part)

    def _reply(self) -> dict[str, Any]:
        length = self.headers.get("Content-Length", "")
        self._unread = int(length) if length.isdecimal() and len(length) < 19 else 0
        self._check_sender()
        if (self.command, self.path) == ("GET", "/"):
            return {"suites": self.server.suites}
        if (self.command, self.path) != ("POST", "/rewards"):
            raise _Refused(404, "there are GET / and POST /rewards")
        # A web page may post any other type to loopback without asking first.
        if self.headers.get_content_type() != "application/json":
            raise _Refused(415, "the Content-Type must be application/json")
        if not self._unread:
            raise _Refused(411, "a request needs a Content-Length")
        if self._unread > MOST_BYTES:
            raise _Refused(413, f"a request may have {MOST_BYTES:,} bytes")
        body, self._unread = self.rfile.read(self._unread), 0
        self._arrival.cancel()
        return {"results": self.server.results(body)}

    def _check_sender(self) -> None:
        if token := self.server.token:
            given = self.headers.get("Authorization", "").encode()
            if not hmac.compare_digest(given, f"Bearer {token}".encode()):
                raise _Refused(401, f"send the server's {TOKEN} as a bearer token")
            return
        with suppress(ValueError):  # a site can point a name of its own at loopback
            if _is_loopback(urlsplit(f"//{self.headers.get('Host', '')}").hostname or ""):
                return
        raise _Refused(403, "without a token, the server answers only to a loopback address")

    def _hang_up(self) -> None:
        with suppress(OSError):
            self.connection.shutdown(socket.SHUT_RDWR)


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _pixels(content: bytes) -> int:
    """From the header alone."""
    try:
        with Image.open(io.BytesIO(content), formats=("PNG", "JPEG", "WEBP")) as image:
            return image.width * image.height
    except (OSError, ValueError, Image.DecompressionBombError):
        raise InputError("an image is no PNG, JPEG or WebP file of a usable size") from None

"""The loopback server. It is also the browser's proxy, so every request by any route ends here."""

import asyncio
import itertools
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import h11

MAX_BODY_BYTES = 32 * 2**20


@dataclass(frozen=True)
class HttpRequest:
    method: str
    target: str  # the path and query, after the origin if that is not the page's own
    body: bytes
    is_navigation: bool
    headers: dict[str, str]  # by their names in lower case


@dataclass(frozen=True)
class HttpReply:
    status: int
    body: bytes = b""
    content_type: str = "application/json"
    headers: dict[str, str] = field(default_factory=dict)
    cookies: Sequence[str] = ()


Handler = Callable[[HttpRequest], Awaitable[HttpReply | None]]  # None drops the connection


class Server:
    async def start(self) -> None:
        self._handlers: dict[str, Handler] = {}
        self.listeners: set[Callable[[str], None]] = set()  # each hears every request's origin
        self._numbers = itertools.count(1)
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0)
        self.port: int = self._server.sockets[0].getsockname()[1]

    def add_origin(self, handler: Handler) -> str:
        """A new origin has empty storage. Under localhost it is also a secure context."""
        origin = f"http://visit{next(self._numbers)}.app.localhost:{self.port}"
        self._handlers[origin] = handler
        return origin

    def remove_origin(self, origin: str) -> None:
        del self._handlers[origin]

    def close(self) -> None:
        self._server.close()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        connection = h11.Connection(h11.SERVER)
        try:
            with suppress(h11.ProtocolError, OSError, ValueError, asyncio.CancelledError):
                if reply := await self._answer(connection, reader):
                    writer.write(reply_to(connection, reply))
                    await writer.drain()
        finally:
            writer.close()

    async def _answer(
        self, connection: h11.Connection, reader: asyncio.StreamReader
    ) -> HttpReply | None:
        head = await read_head(connection, reader)
        url = urlsplit(target := head.target.decode("latin-1"))
        origin = f"{url.scheme}://{url.netloc}"
        for listener in self.listeners:
            listener(origin)
        handler = self._handlers.get(origin)
        if not handler or (b"sec-fetch-site", b"same-site") in head.headers:  # another visit's
            return None
        request = await read_request(connection, reader, head, target.removeprefix(origin))
        return await handler(request) if request else HttpReply(413)


async def read_head(connection: h11.Connection, reader: asyncio.StreamReader) -> h11.Request:
    if not isinstance(head := await _event(connection, reader), h11.Request):
        raise ConnectionError("no request came")
    return head


async def read_request(
    connection: h11.Connection, reader: asyncio.StreamReader, head: h11.Request, target: str
) -> HttpRequest | None:
    """None if its body is too large."""
    body = bytearray()
    while isinstance(part := await _event(connection, reader), h11.Data):
        body += part.data
        if len(body) > MAX_BODY_BYTES:
            return None
    headers = {name.decode(): value.decode("latin-1") for name, value in head.headers}
    # Only a secure origin is told what a request is for.
    kind = headers.get("sec-fetch-dest", "document" * ("upgrade-insecure-requests" in headers))
    return HttpRequest(head.method.decode(), target, bytes(body), kind == "document", headers)


def reply_to(connection: h11.Connection, reply: HttpReply) -> bytes:
    # Chromium would silently repeat a request that is dropped on a reused socket.
    headers = {"content-type": reply.content_type, "connection": "close"}
    headers |= {"content-length": str(len(reply.body)), **reply.headers}
    cookies = [("set-cookie", cookie) for cookie in reply.cookies]
    head = h11.Response(status_code=reply.status, headers=[*headers.items(), *cookies])
    return connection.send(head) + reply.body


async def _event(connection: h11.Connection, reader: asyncio.StreamReader) -> object:
    while (found := connection.next_event()) is h11.NEED_DATA:
        connection.receive_data(await reader.read(2**18))
    return found

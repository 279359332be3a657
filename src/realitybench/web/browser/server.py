"""The loopback server. It is also the browser's proxy, so every request by any route ends here."""

import asyncio
import itertools
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import h11

MAX_BODY_BYTES = 32 * 2**20


@dataclass(frozen=True)
class HttpRequest:
    method: str
    target: str  # the path and query
    body: bytes
    is_navigation: bool
    headers: dict[str, str]  # by their names in lower case


@dataclass(frozen=True)
class HttpReply:
    status: int
    body: bytes = b""
    content_type: str = "application/json"
    headers: dict[str, str] = field(default_factory=dict)


Handler = Callable[[HttpRequest], Awaitable[HttpReply | None]]  # None drops the connection


class Server:
    async def start(self) -> None:
        self._handlers: dict[str, Handler] = {}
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
                    # Chromium would silently repeat a request that is dropped on a reused socket.
                    headers = {"content-type": reply.content_type, "connection": "close"}
                    headers |= {"content-length": str(len(reply.body)), **reply.headers}
                    head = h11.Response(status_code=reply.status, headers=list(headers.items()))
                    writer.write(connection.send(head) + reply.body)
                    await writer.drain()
        finally:
            writer.close()

    async def _answer(
        self, connection: h11.Connection, reader: asyncio.StreamReader
    ) -> HttpReply | None:
        async def event() -> object:
            while (found := connection.next_event()) is h11.NEED_DATA:
                connection.receive_data(await reader.read(2**18))
            return found

        if not isinstance(head := await event(), h11.Request):
            return None
        url, headers = urlsplit(head.target.decode("latin-1")), dict(head.headers)
        origin = f"{url.scheme}://{url.netloc}"
        handler = self._handlers.get(origin)
        if not handler or headers.get(b"sec-fetch-site") == b"same-site":  # another visit's
            return None
        body = bytearray()
        while isinstance(part := await event(), h11.Data):
            body += part.data
            if len(body) > MAX_BODY_BYTES:
                return HttpReply(413)
        target = head.target.decode("latin-1").removeprefix(origin)
        is_navigation = headers.get(b"sec-fetch-dest") == b"document"
        named = {name.decode(): value.decode("latin-1") for name, value in headers.items()}
        request = HttpRequest(head.method.decode(), target, bytes(body), is_navigation, named)
        return await handler(request)

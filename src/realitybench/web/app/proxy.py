"""One visit's proxy. The page keeps its real origins, and all that it asks of them ends here."""

import asyncio
import ssl
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from functools import cache
from typing import Any

import h11
import httpx2
import trustme

from realitybench.web.browser.server import (
    HttpReply,
    HttpRequest,
    read_head,
    read_request,
    reply_to,
)
from realitybench.web.tasks.routes import origin_of

Handler = Callable[[str, HttpRequest], Awaitable[HttpReply | httpx2.Response | None]]

# Chromium silently repeats a request whose connection closes, if it opened that in advance. It
# fails this reply in the same way as a dropped one, and never repeats it.
_BROKEN = b"HTTP/1.1 200 \r\ncontent-length: 1\r\ncontent-length: 2\r\n\r\n"
_NOT_PASSED = (b"connection", b"keep-alive", b"transfer-encoding", b"alt-svc")


class Proxy:
    def __init__(
        self, app: str, origins: Collection[str], handler: Handler, may_talk: Callable[[str], bool]
    ) -> None:
        """`may_talk` says whether a page's messages on the WebSocket at a target are passed on."""
        self._app, self._origins, self._handler, self._may_talk = app, origins, handler, may_talk
        self._serving: set[asyncio.Task[Any]] = set()

    async def start(self) -> None:
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0)
        self.address = f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"

    async def close(self) -> None:
        self._server.close()
        for task in self._serving:
            task.cancel()
        await asyncio.gather(*self._serving, return_exceptions=True)

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.current_task()
        assert task
        self._serving.add(task)
        ends = (h11.ProtocolError, httpx2.TransportError, OSError, EOFError, ValueError)
        try:
            with suppress(*ends, asyncio.CancelledError):
                await self._answer(reader, writer)
                await writer.drain()
        finally:
            self._serving.discard(task)
            writer.close()

    async def _answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        connection = h11.Connection(h11.SERVER)
        head = await read_head(connection, reader)
        target = head.target.decode("latin-1")
        is_tunnel = head.method == b"CONNECT"  # for HTTPS, and for any WebSocket
        addresses = [f"https://{target}", f"http://{target}"] if is_tunnel else [target]
        origin = next((one for one in map(origin_of, addresses) if one in self._origins), None)
        if not origin:
            return
        if is_tunnel:
            writer.write(b"HTTP/1.1 200 \r\n\r\n")
            if origin.startswith("https:"):
                await writer.start_tls(_certificate())
            connection = h11.Connection(h11.SERVER)
            head = await read_head(connection, reader)
        path = head.target.decode("latin-1").removeprefix(origin)
        if not path.startswith("/"):
            return
        target = path if origin == self._app else origin + path
        request = await read_request(connection, reader, head, target)
        reply = await self._handler(origin, request) if request else HttpReply(413)
        if reply is None:
            writer.write(_BROKEN)
        elif isinstance(reply, HttpReply):
            writer.write(reply_to(connection, reply))
        else:
            try:
                await _relay(reply, reader, writer, self._may_talk(target))
            finally:
                await reply.aclose()


async def _relay(
    reply: httpx2.Response, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, talk: bool
) -> None:
    """As it comes, since a stream of events never ends."""
    is_socket = reply.status_code == 101
    lines = [b"HTTP/1.1 %d " % reply.status_code]
    lines += [b"%s: %s" % pair for pair in reply.headers.raw if pair[0].lower() not in _NOT_PASSED]
    lines += [b"connection: upgrade" if is_socket else b"connection: close"]
    writer.write(b"\r\n".join(lines) + b"\r\n\r\n")
    if not is_socket:
        async for part in reply.aiter_raw():
            writer.write(part)
            await writer.drain()
        return
    stream = reply.extensions["network_stream"]

    async def to_page() -> None:
        while part := await stream.read(2**16):
            writer.write(part)
            await writer.drain()

    async def to_server() -> None:
        """A message may be a write, and hot reloading needs none. Pings and closes go through."""
        while True:
            start = await reader.readexactly(2)
            size = start[1] & 127
            longer = await reader.readexactly({126: 2, 127: 8}.get(size, 0))
            rest = await reader.readexactly(4 + (int.from_bytes(longer) if longer else size))
            if talk or start[0] & 8:
                await stream.write(start + longer + rest)

    both = [asyncio.create_task(to_page()), asyncio.create_task(to_server())]
    try:
        await asyncio.wait(both, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in both:
            task.cancel()
        await asyncio.gather(*both, return_exceptions=True)


@cache
def _certificate() -> ssl.SSLContext:
    """Only a visit's own browser context accepts it, and for any host."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("localhost").configure_cert(context)
    return context

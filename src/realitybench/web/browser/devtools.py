"""Chromium's DevTools protocol, over a pair of pipes.

Through Playwright each message would also cross its driver, which costs more than the browser's
own work on it, and each load would set up a world and listeners that the grader has no use for.
"""

import asyncio
import itertools
import json
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import IO, Any

Message = dict[str, Any]

# Chromium reads from descriptor 3 and writes to 4. It ends with its pipes, and so with us.
_ON_3_AND_4 = '"$@" 3<&0 4>&1 </dev/null >&2; /bin/rm -rf "$0"'


class BrowserError(Exception):
    """The browser has refused a command, or has quit."""


class Connection:
    """Starts the browser, which keeps its files in `profile` and its own complaints in `log`."""

    def __init__(self, command: Sequence[str], profile: str, log: IO[bytes]) -> None:
        self.is_open = True
        self._loop, self._numbers = asyncio.get_running_loop(), itertools.count(1)
        self._awaited: dict[int, tuple[str, asyncio.Future[Message]]] = {}
        self._sessions: dict[str, Session] = {}
        self.browser = self.session("")
        (its_input, commands), (replies, its_output) = os.pipe(), os.pipe()
        self._commands = os.fdopen(commands, "wb")
        self._unfinished = b""
        if sys.platform == "win32":  # which cannot wait for a pipe in any other way
            threading.Thread(target=self._read_in_thread, args=[replies], daemon=True).start()
        else:
            self._loop.add_reader(replies, self._read, replies)
        try:
            command = [*command, f"--user-data-dir={profile}", "--remote-debugging-pipe"]
            self.process = _start(command, profile, its_input, its_output, log)
        finally:
            os.close(its_input)
            os.close(its_output)

    def session(self, name: str) -> "Session":
        if name not in self._sessions:
            self._sessions[name] = Session(self, name)
        return self._sessions[name]

    def send(self, session: str, method: str, params: Message) -> asyncio.Future[Message]:
        reply: asyncio.Future[Message] = self._loop.create_future()
        reply.add_done_callback(lambda done: done.cancelled() or done.exception())  # may go unread
        if not self.is_open or session not in self._sessions:
            reply.set_exception(BrowserError(f"{method}: the tab or the browser has closed"))
            return reply
        self._awaited[number := next(self._numbers)] = session, reply
        message = {"id": number, "method": method, "params": params}
        with suppress(OSError):  # the reader learns that the browser has quit
            self._commands.write(json.dumps(message | {"sessionId": session}).encode() + b"\0")
            self._commands.flush()
        return reply

    def close(self) -> None:
        self.is_open = False
        with suppress(OSError):
            self._commands.close()
        for name in list(self._sessions):
            self._end_session(name)

    def _read(self, replies: int) -> None:
        if part := os.read(replies, 2**16):
            self._receive_all(part)
        else:
            self._loop.remove_reader(replies)
            os.close(replies)
            self.close()

    def _read_in_thread(self, replies: int) -> None:
        with open(replies, "rb", buffering=0) as pipe, suppress(RuntimeError):  # the loop has ended
            while part := pipe.read(2**16):
                self._loop.call_soon_threadsafe(self._receive_all, part)
            self._loop.call_soon_threadsafe(self.close)

    def _receive_all(self, part: bytes) -> None:
        *messages, self._unfinished = (self._unfinished + part).split(b"\0")
        for message in messages:
            self._receive(json.loads(message.decode(errors="replace")))

    def _receive(self, message: Message) -> None:
        if awaited := self._awaited.pop(message.get("id", 0), None):
            _settle(awaited[1], message)
        elif message.get("method") == "Target.detachedFromTarget":
            self._end_session(message["params"]["sessionId"])
        elif "method" in message and (session := self._sessions.get(message.get("sessionId", ""))):
            for listener in session.listeners.get(message["method"], ()):
                listener(message.get("params", {}))

    def _end_session(self, name: str) -> None:
        self._sessions.pop(name, None)
        for number in [number for number, (asker, _) in self._awaited.items() if asker == name]:
            closed = {"error": {"message": "the tab or the browser has closed"}}
            _settle(self._awaited.pop(number)[1], closed)


class Session:
    """With the browser, a tab or a worker."""

    def __init__(self, connection: Connection, name: str) -> None:
        self.listeners: dict[str, list[Callable[[Message], object]]] = {}
        self._connection, self._name = connection, name

    def send(self, method: str, **params: object) -> asyncio.Future[Message]:
        """At once, whether or not the reply is waited for."""
        return self._connection.send(self._name, method, params)

    def on(self, event: str, listener: Callable[[Message], object]) -> None:
        self.listeners.setdefault(event, []).append(listener)


def _settle(reply: asyncio.Future[Message], message: Message) -> None:
    if reply.cancelled():
        return
    if "error" in message:
        reply.set_exception(BrowserError(message["error"]["message"]))
    else:
        reply.set_result(message["result"])


def _start(
    command: list[str], profile: str, its_input: int, its_output: int, log: IO[bytes]
) -> subprocess.Popen[bytes]:
    if sys.platform == "win32":
        import msvcrt

        handles = [msvcrt.get_osfhandle(end) for end in (its_input, its_output)]
        for handle in handles:
            os.set_handle_inheritable(handle, True)
        return subprocess.Popen(
            [*command, "--remote-debugging-io-pipes={},{}".format(*handles)],
            stdout=log,
            stderr=log,
            startupinfo=subprocess.STARTUPINFO(lpAttributeList={"handle_list": handles}),
            creationflags=subprocess.CREATE_NEW_PROCESS_GROUP,
        )
    return subprocess.Popen(
        ["/bin/sh", "-c", _ON_3_AND_4, profile, *command],
        stdin=its_input,
        stdout=its_output,
        stderr=log,
        start_new_session=True,  # Ctrl-C is for the command, which winds down by itself
    )

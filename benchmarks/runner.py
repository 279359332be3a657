"""The runner's rate with 64 requests in flight, and its memory. Takes about 80 s.

`realitybench run shapes` asks a loopback server that takes 200 ms for each picture. Every reply
is stored and graded as in any run. The yardstick is a bare client, which only reads the replies.
"""

import base64
import json
import multiprocessing
import re
import select
import socket
import tempfile
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from http.client import HTTPConnection
from pathlib import Path

from measure import Measured, cases, command, write_lines

from realitybench.core.io.images import encode_png
from realitybench.shapes.drawing import Figure, draw

IN_FLIGHT, DELAY = 64, 0.2
IDEAL = IN_FLIGHT / DELAY
SMALL, LARGE = 1_920, 19_200
SIDE = 256


class SlowServer:
    """Bare sockets in a process of their own: next to no CPU, and a delay that is on time."""

    def __init__(self) -> None:
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=2 * IN_FLIGHT)
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        self._replies = multiprocessing.RawValue("q")
        self._first_request = multiprocessing.RawValue("d")
        self._last_reply = multiprocessing.RawValue("d")
        multiprocessing.Process(target=self._serve, daemon=True).start()

    def share_of_ideal(self, count: int) -> float:
        """From the first request to the last reply, of those since the last call."""
        assert self._replies.value == count
        seconds = self._last_reply.value - self._first_request.value
        self._replies.value = self._first_request.value = 0
        return count / seconds / IDEAL

    def _serve(self) -> None:
        png = encode_png(draw([Figure("red", "circle", SIDE / 2, SIDE / 2, SIDE / 3)], side=SIDE))
        body = json.dumps({"data": [{"b64_json": base64.b64encode(png).decode()}]})
        reply = f"HTTP/1.1 200 OK\r\ncontent-length: {len(body)}\r\n\r\n{body}".encode()
        received: dict[socket.socket, bytes] = {}
        due: deque[tuple[float, socket.socket]] = deque()
        while True:
            wait = max(0, due[0][0] - time.perf_counter()) if due else None
            for client in select.select([self._listener, *received], [], [], wait)[0]:
                if client is self._listener:
                    received[client.accept()[0]] = b""
                elif not (more := client.recv(2**16)):
                    del received[client]
                    client.close()
                elif _is_whole(request := received[client] + more):
                    received[client], now = b"", time.perf_counter()
                    self._first_request.value = self._first_request.value or now
                    due.append((now + DELAY, client))
                else:
                    received[client] = request
            while due and due[0][0] <= (now := time.perf_counter()):
                self._replies.value += 1
                self._last_reply.value = now
                with suppress(OSError):
                    due.popleft()[1].sendall(reply)


def _is_whole(request: bytes) -> bool:
    head, gap, body = request.partition(b"\r\n\r\n")
    return bool(gap) and len(body) == int(re.findall(rb"(?i)content-length: (\d+)", head)[0])


def ask_barely(server: SlowServer, count: int) -> None:
    def ask(times: int) -> None:
        with closing(HTTPConnection(server.address)) as connection:
            for _ in range(times):
                connection.request("POST", "/", b"{}")
                connection.getresponse().read()

    with ThreadPoolExecutor(IN_FLIGHT) as threads:
        list(threads.map(ask, [count // IN_FLIGHT] * IN_FLIGHT))


def run(server: SlowServer, folder: Path, count: int) -> tuple[Measured, float]:
    specs = enumerate(case["spec"] for case in (cases() * count)[:count])
    rows = [{"id": n, "prompt": f"picture {n}", "task": spec} for n, spec in specs]
    measured = command(
        *("run", "shapes", "--model", "openai/slow", "--base-url", f"http://{server.address}"),
        *("--data", write_lines(folder / "tasks.jsonl", rows), "--out", folder / str(count)),
        *("--concurrency", IN_FLIGHT),
    )
    assert measured.result["scored"] == count
    return measured, server.share_of_ideal(count)


def main(folder: Path) -> None:
    server, runs = SlowServer(), []
    run(server, folder, IN_FLIGHT)  # warms up
    print(f"The rate, as a share of the ideal {IDEAL:.0f} a second")
    ask_barely(server, SMALL)
    print(f"  a bare client, {SMALL:,} requests: {server.share_of_ideal(SMALL):.1%}")
    for count in (SMALL, LARGE):
        measured, share = run(server, folder, count)
        runs.append(measured)
        print(
            f"  {count:6,} items: {share:.1%} from first request to last reply; "
            f"{count / measured.seconds / IDEAL:.1%} for the whole command"
        )
    small, large = runs
    each = (large.main_mb - small.main_mb) * 1e6 / (LARGE - SMALL)
    print("Peak memory at ten times the items")
    print(f"  a worker: {large.worker_mb / small.worker_mb:.2f} ({large.worker_mb:.0f} MB)")
    print(
        f"  the main process: {large.main_mb / small.main_mb:.2f} ({large.main_mb:.0f} MB; "
        f"{each:.0f} bytes for each further item)"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))

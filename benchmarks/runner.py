"""The runner's rate with many requests in flight, and its memory. Takes about three minutes.

`realitybench run` asks a loopback server, for pictures and then for streamed text. Every reply is
stored and graded as in any run. The yardstick is a bare client, which only reads the replies.
"""

import base64
import heapq
import itertools
import json
import multiprocessing
import re
import selectors
import socket
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from http.client import HTTPConnection
from pathlib import Path

from benchmarks.measure import Measured, cases, command, write_lines
from realitybench.core.io.images import encode_png
from realitybench.shapes.drawing import Figure, draw

IN_FLIGHT, DELAY = 64, 0.2
SMALL, LARGE = 1_920, 19_200
SIDE = 256
EVENTS_A_SECOND = 50
STREAMS = [(64, 0.2, 30), (64, 2.0, 10), (512, 2.0, 10)]  # in flight, seconds each, rounds


def picture() -> list[bytes]:
    png = encode_png(draw([Figure("red", "circle", SIDE / 2, SIDE / 2, SIDE / 3)], side=SIDE))
    body = json.dumps({"data": [{"b64_json": base64.b64encode(png).decode()}]})
    return [f"HTTP/1.1 200 OK\r\ncontent-length: {len(body)}\r\n\r\n{body}".encode()]


def stream(seconds: float) -> list[bytes]:
    def chunk(data: str) -> bytes:
        return b"%x\r\ndata: %s\n\n\r\n" % (len(data) + 8, data.encode())

    def event(finish: str | None = None, **delta: str) -> bytes:
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        return chunk(json.dumps({"id": "chat-1", "model": "slow", "choices": [choice]}))

    head = b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked"
    pieces = [event(reasoning="word ")] * round(seconds * EVENTS_A_SECOND)
    pieces[0] = head + b"\r\n\r\n" + pieces[0]
    pieces[-1] = event("stop", content='{"adequate": true}') + chunk("[DONE]") + b"0\r\n\r\n"
    return pieces


class SlowServer:
    """Bare sockets in a process of their own: little CPU, and a delay that is on time."""

    def __init__(self, pieces: list[bytes], seconds: float, in_flight: int) -> None:
        """It sends a reply's pieces evenly over the seconds."""
        self.in_flight, self._pieces, self._seconds = in_flight, pieces, seconds
        self.ideal = in_flight / seconds
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=2 * in_flight)
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        self._replies = multiprocessing.RawValue("q")
        self._first_request = multiprocessing.RawValue("d")
        self._last_reply = multiprocessing.RawValue("d")
        multiprocessing.Process(target=self._serve, daemon=True).start()

    @property
    def flags(self) -> list[object]:
        model = ["--model", "openai/slow", "--base-url", f"http://{self.address}"]
        return [*model, "--concurrency", self.in_flight]

    def share_of_ideal(self, count: int) -> float:
        """From the first request to the last reply, of those since the last call."""
        assert self._replies.value == count
        seconds = self._last_reply.value - self._first_request.value
        self._replies.value = self._first_request.value = 0
        return count / seconds / self.ideal

    def _serve(self) -> None:
        selector, order = selectors.DefaultSelector(), itertools.count()
        selector.register(self._listener, selectors.EVENT_READ)
        step, received = self._seconds / len(self._pieces), {}
        due: list[tuple[float, int, int, socket.socket]] = []  # with the number of the piece
        while True:
            # The selector rounds a wait up to a whole millisecond.
            wait = max(0, due[0][0] - time.perf_counter() - 0.0005) if due else None
            for (client, *_), _ in selector.select(wait):
                if client is self._listener:
                    received[client := client.accept()[0]] = b""
                    client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    selector.register(client, selectors.EVENT_READ)
                elif not (more := client.recv(2**16)):
                    selector.unregister(client)
                    client.close()
                elif _is_whole(request := received[client] + more):
                    received[client], now = b"", time.perf_counter()
                    self._first_request.value = self._first_request.value or now
                    heapq.heappush(due, (now + step, next(order), 0, client))
                else:
                    received[client] = request
            while due and due[0][0] <= (now := time.perf_counter()):
                at, _, piece, client = heapq.heappop(due)
                if piece + 1 < len(self._pieces):
                    heapq.heappush(due, (at + step, next(order), piece + 1, client))
                else:
                    self._replies.value += 1
                    self._last_reply.value = now
                with suppress(OSError):
                    client.sendall(self._pieces[piece])


def _is_whole(request: bytes) -> bool:
    head, gap, body = request.partition(b"\r\n\r\n")
    return bool(gap) and len(body) == int(re.findall(rb"(?i)content-length: (\d+)", head)[0])


def ask_barely(server: SlowServer, count: int) -> float:
    def ask(times: int) -> None:
        with closing(HTTPConnection(server.address)) as connection:
            for _ in range(times):
                connection.request("POST", "/", b"{}")
                connection.getresponse().read()

    with ThreadPoolExecutor(server.in_flight) as threads:
        list(threads.map(ask, [count // server.in_flight] * server.in_flight))
    return server.share_of_ideal(count)


def run(server: SlowServer, folder: Path, count: int) -> tuple[Measured, float]:
    specs = enumerate(case["spec"] for case in (cases() * count)[:count])
    rows = [{"id": n, "prompt": f"picture {n}", "task": spec} for n, spec in specs]
    data = write_lines(folder / "tasks.jsonl", rows)
    measured = command("run", "shapes", *server.flags, "--data", data, "--out", folder / str(count))
    assert measured.result["scored"] == count
    return measured, server.share_of_ideal(count)


def run_streams(server: SlowServer, folder: Path, count: int) -> float:
    """On a benchmark of one's own, with 64 small photos."""
    (photos := Path(tempfile.mkdtemp(dir=folder), "photos")).mkdir()
    (photos / "dial.toml").write_text('format = 1\nrequirement = "The dial can be read."\n')
    for n in range(64):
        draw([Figure("red", "circle", 96 + n, 128, 64)], side=SIDE).save(photos / f"{n}.jpg")
    rows = "".join(f"{n}.jpg,{n % 2}\n" for n in range(64))
    (photos / "truth.csv").write_text(f"photo,adequate\n{rows}")
    asked = ("--data", photos, "--repeats", count // 64, "--out", photos.with_name("run"))
    assert command("run", "photo", *server.flags, *asked).result["no_verdict"] == 0
    return server.share_of_ideal(count)


def main(folder: Path) -> None:
    server, runs = SlowServer(picture(), DELAY, IN_FLIGHT), []
    run(server, folder, IN_FLIGHT)  # warms up
    print(f"Pictures, as a share of the ideal {server.ideal:.0f} a second")
    print(f"  a bare client, {SMALL:,} requests: {ask_barely(server, SMALL):.1%}")
    for count in (SMALL, LARGE):
        measured, share = run(server, folder, count)
        runs.append(measured)
        print(
            f"  {count:6,} items: {share:.1%} from first request to last reply; "
            f"{count / measured.seconds / server.ideal:.1%} for the whole command"
        )
    small, large = runs
    each = (large.main_mb - small.main_mb) * 1e6 / (LARGE - SMALL)
    print("Peak memory at ten times the items")
    print(f"  a worker: {large.worker_mb / small.worker_mb:.2f} ({large.worker_mb:.0f} MB)")
    print(
        f"  the main process: {large.main_mb / small.main_mb:.2f} ({large.main_mb:.0f} MB; "
        f"{each:.0f} bytes for each further item)"
    )
    print(f"Streams of {EVENTS_A_SECOND} events a second, from first request to last reply")
    for in_flight, seconds, rounds in STREAMS:
        server, count = SlowServer(stream(seconds), seconds, in_flight), in_flight * rounds
        bare, ours = ask_barely(server, count), run_streams(server, folder, count)
        print(f"  {in_flight} in flight, {seconds:g} s each: {ours:.1%}; a bare client {bare:.1%}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))

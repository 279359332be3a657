"""The runner's rate with 64 requests in flight, and its memory. Takes about two minutes.

`realitybench run shapes` asks a loopback server that takes 200 ms for each picture. Every reply
is stored and graded as in any run.
"""

import asyncio
import base64
import json
import re
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

from measure import cases, command, write_lines

from realitybench.core.images import encode_png
from realitybench.shapes.drawing import Figure, draw

IN_FLIGHT, DELAY = 64, 0.2
IDEAL = IN_FLIGHT / DELAY
SIDE = 256


class SlowServer:
    """Bare asyncio, so that it takes next to no CPU from what is measured."""

    def __init__(self) -> None:
        png = encode_png(draw([Figure("red", "circle", SIDE / 2, SIDE / 2, SIDE / 3)], side=SIDE))
        body = json.dumps({"data": [{"b64_json": base64.b64encode(png).decode()}]})
        self._reply = f"HTTP/1.1 200 OK\r\ncontent-length: {len(body)}\r\n\r\n{body}".encode()
        self.arrivals: list[float] = []
        loop = asyncio.new_event_loop()
        server = loop.run_until_complete(asyncio.start_server(self._serve, "127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        threading.Thread(target=loop.run_forever, daemon=True).start()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                head = await reader.readuntil(b"\r\n\r\n")
                await reader.readexactly(int(re.findall(rb"(?i)content-length: (\d+)", head)[0]))
                self.arrivals.append(time.perf_counter())
                await asyncio.sleep(DELAY)
                writer.write(self._reply)


def main(folder: Path) -> None:
    server, runs = SlowServer(), []
    print(f"The rate, as a share of the ideal {IDEAL:.0f} a second")
    for count in (64, 1_920, 19_200):  # the first only warms up
        specs = enumerate(case["spec"] for case in (cases() * count)[:count])
        rows = [{"id": n, "prompt": f"picture {n}", "task": spec} for n, spec in specs]
        server.arrivals.clear()
        measured = command(
            *("run", "shapes", "--model", "openai/slow", "--base-url", server.url),
            *("--data", write_lines(folder / "tasks.jsonl", rows), "--out", folder / str(count)),
            *("--concurrency", IN_FLIGHT),
        )
        assert measured.result["scored"] == len(server.arrivals) == count
        asking = server.arrivals[-1] + DELAY - server.arrivals[0]
        if count > IN_FLIGHT:
            runs.append(measured)
            print(
                f"  {count:6,} items: {count / asking / IDEAL:.1%} from first request to last "
                f"reply; {count / measured.seconds / IDEAL:.1%} for the whole command"
            )
    small, large = runs
    print("Peak memory at ten times the items")
    print(f"  a worker: {large.worker_mb / small.worker_mb:.2f} ({large.worker_mb:.0f} MB)")
    print(f"  the main process: {large.main_mb / small.main_mb:.2f} ({large.main_mb:.0f} MB)")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))

"""Go past each limit through the real command, under a cap on CPU time and memory.

Arguments choose rows by a part of their name.
"""

import io
import os
import struct
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path

import openpyxl
import pyarrow
from pyarrow import parquet

from benchmarks.loopback import chat, model_replying
from benchmarks.watching import watch

MOST_SECONDS, MOST_MB = 30, 2048
MB = 2**20
TASKS = Path(__file__).resolve().parents[1] / "examples" / "shapes" / "tasks.jsonl"
DEEP = "[" * 100_000 + "]" * 100_000
HEADER = "prompt,question\n"


def file(name: str, content: str | bytes, size: int = 0) -> Path:
    """Zeros, which take no room on the disk, fill it up to the size."""
    Path(name).parent.mkdir(exist_ok=True)
    written = Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    os.truncate(name, max(size, written))
    return Path(name)


def items(table: Path) -> list[object]:
    return ["items", "imagegen", "--data", table]


def image() -> list[object]:
    def chunk(content: bytes) -> bytes:
        return struct.pack(">I", len(content) - 4) + content + zlib.crc32(content).to_bytes(4)

    head = chunk(b"IHDR" + struct.pack(">IIBBBBB", 30_000, 30_000, 1, 0, 0, 0, 0))
    pixels = chunk(b"IDAT" + zlib.compress(bytes(30_000 * 3751), 1))
    file("images/one-circle.png", b"\x89PNG\r\n\x1a\n" + head + pixels + chunk(b"IEND"))
    return ["score", "shapes", "images", "--data", TASKS, "--explain", "one-circle"]


def columns(rows: int, text: str) -> list[object]:
    column = pyarrow.DictionaryArray.from_arrays(pyarrow.repeat(0, rows), [text])
    table = pyarrow.table({"prompt": column, "question": column})
    parquet.write_table(table, "t.parquet", compression="zstd", store_schema=False)
    return items(Path("t.parquet"))


def workbook(rows: bytes) -> list[object]:
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["prompt", "question"])
    book.save(saved)
    source = zipfile.ZipFile(saved)
    with zipfile.ZipFile("t.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        for name in source.namelist():
            packed.writestr(name, source.read(name).replace(b"</row>", b"</row>" + rows))
    return items(Path("t.xlsx"))


def reply(body: bytes) -> list[object]:
    return ["run", "photo", *model_replying(body), "--limit", 1, "--out", "run", "--workers", 1]


def drawing(inside: str) -> list[object]:
    model = model_replying(chat(f"<svg>{inside}</svg>"))
    chosen = "--data", TASKS, "--limit", 1, "--out", "run", "--workers", 1
    return ["run", "shapes", *model, "--via", "svg", *chosen]


def copies(first: str, levels: int) -> str:
    """Each group uses the one before it ten times."""
    uses = (f'<use href="#g{level}"/>' * 10 for level in range(levels))
    return "".join(f'<g id="g{n}">{inner}</g>' for n, inner in enumerate([first, *uses]))


BLURRED = '<filter id="f"><feGaussianBlur/></filter><circle r="500" filter="url(#f)"/>'
NOISE = BLURRED.replace("feGaussianBlur", 'feTurbulence baseFrequency="0.1" numOctaves="1000000"')
ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))

# By name: the exit status, a part of the message, and what makes the input and the command.
ROWS: dict[str, tuple[int, str, Callable[[], list[object]]]] = {
    "for scale, a good table": (0, "a cat", lambda: items(file("t.csv", HEADER + "a cat,Is it?"))),
    "for scale, a good SVG": (0, "image_bytes", lambda: drawing(BLURRED)),
    "a PNG of 900 million pixels": (2, "67,108,864 pixels", image),
    "a web page of 1 GB": (2, "20 MB", lambda: ["grade", "login", file("p.html", "", 1024 * MB)]),
    "a server's reply of 300 MB": (1, "256 MB", lambda: reply(b" " * 300 * MB)),
    "a server's reply, 100,000 deep": (1, "64 levels", lambda: reply(DEEP.encode())),
    "a model's text of 30 MB": (0, "20 MB", lambda: reply(chat("a" * 30 * MB))),
    "JSON lines, 100,000 deep": (2, "64 levels", lambda: items(file("t.jsonl", DEEP))),
    "run.json, 100,000 deep": (
        *(2, "128 levels"),
        lambda: ["report", file("r/run.json", DEEP).parent, "--out", "site"],
    ),
    "TOML of 1 GB": (2, "1 MB", lambda: ["prompt", file("t.toml", "", 1024 * MB)]),
    "a TOML key of 400,000 parts": (
        *(2, "64 levels"),
        lambda: ["prompt", file("t.toml", "a." * 400_000 + "a = 1")],
    ),
    "a table of 10 GB": (2, "2,048 MB", lambda: items(file("t.csv", HEADER, 10_240 * MB))),
    "a line of 1 GB": (2, "256 MB", lambda: items(file("t.csv", HEADER * 300, 1024 * MB))),
    "a JSON list of 300 MB": (2, "256 MB", lambda: items(file("t.json", "[{},\n" * 60 * MB))),
    "a CSV cell of 70 MB": (2, "a cell", lambda: items(file("t.csv", HEADER + "a" * 70 * MB))),
    "CSV of 3 million rows": (2, "rows", lambda: items(file("t.csv", HEADER + "a,b\n" * 3 * MB))),
    "CSV of a million columns": (2, "1,000 col", lambda: items(file("t.csv", "question," * MB))),
    "Parquet of 10 million rows": (2, "2,000,000 rows", lambda: columns(10**7, "a")),
    "Parquet that unpacks to 2 TB": (2, "unpacked", lambda: columns(10**6, "a" * MB)),
    ".xlsx that unpacks to 300 MB": (2, "unpacked", lambda: workbook(b"<row/>" * 50 * MB)),
    ".xlsx with a row 2 billion": (2, "rows", lambda: workbook(b'<row r="2000000000"/>')),
    "SVG of 10 MB": (0, "2 MB", lambda: drawing("<g/>" * (10 * MB // 4))),
    "SVG, 100,000 deep": (0, "128 levels", lambda: drawing("<g>" * 10**5 + "</g>" * 10**5)),
    "SVG that uses a billion shapes": (0, "elements", lambda: drawing(copies("<circle/>", 9))),
    "SVG with 11,111 blurs": (0, "filter steps", lambda: drawing(copies(BLURRED, 4))),
    "SVG with a billion entities": (
        *(0, "not well-formed"),
        lambda: drawing(f'<!DOCTYPE svg [<!ENTITY e0 "a">{ENTITIES}]><text>&e9;</text>'),
    ),
    "SVG with a filter that never ends": (0, "over 20 s", lambda: drawing(NOISE)),
}


def main() -> None:
    print(f"Each process may take {MOST_SECONDS} s of CPU and {MOST_MB:,} MB.")
    wrong = 0
    for name, (status, message, make) in ROWS.items():
        if sys.argv[1:] and not any(part in name for part in sys.argv[1:]):
            continue
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            done = watch(*make(), most_seconds=MOST_SECONDS, most_mb=MOST_MB)
            # A run goes on past a bad reply, and stores the cause with it.
            stored = [path.read_text()[-300:] for path in Path().glob("run/responses.jsonl")]
            said = "".join([done.output, *stored])
        print(f"{name:36} {done.seconds:5.1f} s {done.peak_mb:5.0f} MB", flush=True)
        if done.status != status or message not in said or "Traceback" in said:
            wrong += 1
            print(f"  expected status {status} and {message!r}, but got {done.status}: {said}")
    sys.exit(bool(wrong))


if __name__ == "__main__":
    main()

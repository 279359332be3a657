"""Fuzz the parsers. Arguments: the CPU seconds for each target (120), a seed, and target names.

A finding is an exception other than InputError, a broken promise, or time that grows faster than
the input. Each kind is printed once, and its input is saved.
"""

import csv
import io
import json
import logging
import os
import random
import re
import shutil
import sys
import tempfile
import time
import traceback
import zipfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

import openpyxl
import pyarrow
from pyarrow import parquet

import realitybench
from benchmarks.measure import cases
from realitybench.core.comparison import compare
from realitybench.core.errors import InputError
from realitybench.core.io.reasoning import imported_response
from realitybench.core.io.tables import Table
from realitybench.core.run import scoring
from realitybench.core.run.calls import Models
from realitybench.core.types import Item, Outcome, Request, Response
from realitybench.imagegen.routing import read_routing
from realitybench.imagegen.verdicts import read_verdict
from realitybench.models.svg.document import BadSvg, last_document, self_contained
from realitybench.models.svg.styling import Styler
from realitybench.photo import briefs
from realitybench.photo.grading import acceptability, baselines, replies
from realitybench.photo.grading.scoring import grade_reply
from realitybench.photo.sets import tape
from realitybench.photo.suite import Photo
from realitybench.report.site import write_site
from realitybench.shapes.task.parsing import parse_task
from realitybench.web.submission import site_in_reply
from realitybench.web.tasks.catalogue import read_task
from realitybench.web.tasks.check_plan import plan_checks

ROOT, FILE = Path(__file__).resolve().parents[1], Path("input")
PUMPED_BYTES, SLOW_SECONDS = 30_000, 0.02

VALUES = [
    *("null", "true", "0", "-1", "0.5", "1e308", "9" * 400, "NaN", "nan", "inf", "1979-05-27"),
    *('""', '"x"', r'"\ud800"', r'"\u0000"', '"("', '"../x"', '"a{99999999999}"', "[]", "{}"),
    *("[[]]", '["x", 1]', '{"a": {}}', "{ like = 1 }", "[" * 60 + "]" * 60, "[" * 980 + "]" * 980),
]
TOKENS = [
    *"\n\r\t \0\"'\\,;|.:=[]{}<>&#*_-`~01aé\ufeff\u2028",
    *("\u0301\u0316", ".a", '{"', '{"a":', "{}", "```", "```html\n", "<html>", "</html>"),
    *("<think>", "</think>", "<think></think>", "<svg>", "</svg>", "<svg ", "<g>", "<!--"),
    *("VERDICT: ", "PASS", "FAIL", "not ", "if ", "end with ", '<use href="#a"/>'),
]
# A value in JSON, TOML or XML, with no other value inside it.
VALUE = re.compile(
    rb'(?:(?<=[:=,\[])|(?<=[:=,] ))("[^"\n]*"(?!:)|[\w.-]+|\[[^\[\]]*\]|\{[^{}]*\})|(?<=<v>)\w+'
)

Case = tuple[bytes, Callable[[bytes], object]]  # a good input, and what reads it


def mutated(data: bytes, rng: random.Random) -> tuple[bytes, bytes, bytes]:
    """The part in the middle is new, and may be repeated."""
    for _ in range(rng.randint(1, 3)):
        start = rng.choice([0, len(data), *rng.choices(range(len(data) + 1), k=8)])
        end, other = start + rng.choice([0, 0, 1, 8, len(data)]), rng.randrange(len(data) + 1)
        tokens = "".join(rng.choices(TOKENS, k=rng.randint(1, 2))).encode()
        new = rng.choice([tokens, tokens, rng.randbytes(1), data[other:][: rng.randrange(60)]])
        if rng.random() < 0.6 and (found := VALUE.search(data, other)):
            (start, end), new = found.span(), rng.choice(VALUES).encode()
        parts = data[:start], new, data[end:]
        data = b"".join(parts)
    return parts


def as_text(read: Callable[[str], object]) -> Callable[[bytes], object]:
    return lambda data: read(data.decode(errors="replace"))


def as_file(read: Callable[[Path], object]) -> Callable[[bytes], object]:
    return lambda data: (FILE.write_bytes(data), read(FILE))


ROWS = [{"id": str(n), "text": 'é, "x"\ny', "size": 1.125, "tags": '["a"]'} for n in range(3)]


@cache
def packed() -> tuple[bytes, dict[str, bytes]]:
    """The rows as Parquet, and as the parts of a workbook."""
    book, columns, sheets = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    for row in (ROWS[0].keys(), *map(dict.values, ROWS)):
        book.active.append(list(row))
    book.save(sheets)
    typed = {"tags": [{"a": "b"}], "at": pyarrow.scalar(1001, "timestamp[ns]")}
    nested = [row | typed for row in ROWS]
    parquet.write_table(pyarrow.Table.from_pylist(nested), columns, compression="none")
    archive = zipfile.ZipFile(sheets)
    return columns.getvalue(), {name: archive.read(name) for name in archive.namelist()}


def tables(rng: random.Random) -> Case:
    def read(path: Path) -> list[str]:
        rows = list(Table(path, {"id": (), "text": ()}, {"size": (), "tags": ()}))
        for row in rows[:5]:
            for typed in (row.number, row.integer, row.flag, row.names, row.json):
                with suppress(InputError):
                    typed("size"), typed("tags")
        return [row.text("text", "") for row in rows]

    def saved(text: str) -> bytes:
        file = io.StringIO()
        writer = csv.writer(file, delimiter=delimiter)
        writer.writerows([ROWS[0], *((row | {"text": text}).values() for row in ROWS)])
        return file.getvalue().encode(encoding)

    def reads_back(text: str) -> None:
        FILE.write_bytes(saved(text))
        assert read(FILE) == [re.sub("\r\n?", "\n", text).strip()] * len(ROWS)

    def in_workbook(data: bytes) -> None:
        with zipfile.ZipFile(FILE, "w") as archive:
            for name, content in (parts | {part: data}).items():
                archive.writestr(name, content)
        read(FILE)

    (columns, parts), delimiter = packed(), rng.choice(",;\t|")
    encoding = rng.choice(["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
    part = rng.choice([name for name in parts if name.startswith("xl/") and "theme" not in name])
    files = saved("é"), json.dumps(ROWS).encode(), "\n".join(map(json.dumps, ROWS)).encode()
    others = (b"a text", as_text(reads_back)), (parts[part], in_workbook)
    return rng.choice([*((file, as_file(read)) for file in (*files, columns)), *others])


@cache
def frames() -> list[Item]:
    return list(Photo().items(None).items)


def answers(rng: random.Random) -> Case:
    def photo(text: str) -> None:
        scores = grade_reply(item.truth, item.prompt, text).scores
        assert all(0 <= score <= 1 for score in scores.values())
        tape._given_reading("", text)
        torn = f'{{"adequate": true}} {text} \n{{"adequate": false}}'
        assert not replies.read_reply(torn, ["adequate"]).values

    def verdict(text: str) -> None:
        yes = read_verdict(Response(Outcome.ANSWERED, text)).yes
        said = re.findall("pass|fail", re.sub(r"<[/|]?\w+\|?>|[^a-z]", "", text.lower()))
        assert yes is None or said[-1] == ("pass" if yes else "fail")

    item = rng.choice(frames())
    right = str(baselines.oracle(Request(item)).text)
    verdicts = "It is red, so:\nVERDICT: PASS", "Not blue.\n\n**Final verdict:**\nFAIL."
    texts = [(right, photo), (f"So:\n```json\n{right}\n```", photo), ("1.5", photo)]
    text, read = rng.choice([*texts, *((text, verdict) for text in verdicts)])
    return text.encode(), as_text(read)


def extraction(rng: random.Random) -> Case:
    def read(text: str) -> None:
        answer = imported_response(f"<think>\x01\x02\x03</think>{text}").text or ""
        assert "\x01\x02\x03" not in answer
        assert re.search("(?i)<!doctype html|<html", site_in_reply(text).document)
        with suppress(BadSvg):
            safe = Styler(self_contained(last_document(text), 8, 8), (8, 8)).styled()
            assert all(part.get("href", "#").startswith("#") for part in safe.iter())

    drawing = '<g id="a" filter="url(#f)"><a href="x">&amp;</a></g><!-- b --><use href="#a"/>'
    texts = (
        f'<think>Hm.</think>So:\n```svg\n<svg width="9" style="background: red">{drawing}</svg>',
        "Here:\n```html\n<!doctype html><html><p>a</p></html>\n```\n~~~js\ndocument.x\n~~~\nDone.",
    )
    return rng.choice(texts).encode(), as_text(read)


@cache
def task_files() -> list[list[Case]]:
    readers = {
        "src/**/*.rules.toml": acceptability.rules_in,
        "src/**/environments/*[!s].toml": lambda path: briefs.read_brief(path).prompt,
        "examples/imagegen/*.toml": lambda path: [
            entry.judge for entry in read_routing(path).judges.values()
        ],
        "src/**/task.toml": lambda path: plan_checks(read_task(path)),
    }
    shapes = as_text(lambda text: parse_task(text).criteria)
    return [
        [(json.dumps(case["spec"]).encode(), shapes) for case in cases()],
        *([(p.read_bytes(), as_file(read)) for p in ROOT.glob(at)] for at, read in readers.items()),
    ]


def tasks(rng: random.Random) -> Case:
    return rng.choice(rng.choice(task_files()))


@cache
def good_run() -> list[Path]:
    realitybench.run("photo", "baseline/oracle", limit=2, out="good", workers=1)
    return sorted(path.relative_to("good") for path in Path("good").rglob("*.json*"))


def runs(rng: random.Random) -> Case:
    def read(data: bytes) -> None:
        shutil.rmtree("run", ignore_errors=True)
        (shutil.copytree("good", Path("run")) / name).write_bytes(data)
        use(Path("run"))

    def resume(run: Path) -> None:
        with scoring.reopened(Photo(), run, None, Models()) as folder:
            slots = zip(range(2), folder.manifest.slots(folder.items), strict=False)
            for slot in (slot for _, slot in slots if folder.responses.call(slot.key)):
                folder.grade_here((slot, folder.responses.load(slot)))
            folder.conclude()

    name = rng.choice(good_run())
    uses = resume, lambda run: compare(run, Path("good")), lambda run: write_site([run], Path("s"))
    use = rng.choices(uses, [1, 4, 1])[0]  # the others take longer
    return Path("good", name).read_bytes(), read


def seconds(read: Callable[[bytes], object], data: bytes) -> float:
    start = time.process_time()
    with suppress(InputError):
        read(data)
    return time.process_time() - start


def fuzz(target: Callable[[random.Random], Case], budget: float, seed: int, keep: Path) -> int:
    rng, found, tried = random.Random(seed), set(), 0
    end = time.process_time() + budget
    while time.process_time() < end:
        good, read = target(rng)
        head, new, tail = mutated(good, rng)
        times = PUMPED_BYTES // len(new) if new and rng.random() < 0.1 else 1
        data, tried = head + new * times + tail, tried + 1
        try:
            if (took := seconds(read, data)) < SLOW_SECONDS or times == 1:
                continue
            # A quarter of the input should take a quarter of the time. Twice, against noise.
            quarter = seconds(read, head + new * (times // 4) + tail)
            if took < 10 * quarter or seconds(read, data) < 10 * quarter:
                continue
            kind = f"slow on many of {new[:12]!r}"
        except Exception as error:
            ours = [f for f in traceback.extract_tb(error.__traceback__) if ".venv" not in f[0]]
            place = next(f for f in reversed(ours) if f.filename.startswith(str(ROOT)))
            kind = f"{type(error).__name__} at {Path(place.filename).name}:{place.lineno}"
        if kind not in found:
            found.add(kind)
            (path := keep / f"{target.__name__}-{len(found)}").write_bytes(data)
            print(f"  {kind}; see {path}", flush=True)
    print(f"{target.__name__}: {tried:,} inputs, {len(found)} findings", flush=True)
    return len(found)


if __name__ == "__main__":
    budget, seed = (*sys.argv[1:3], *("120", "0")[len(sys.argv) - 1 :])
    targets = {target.__name__: target for target in (tables, answers, extraction, tasks, runs)}
    logging.disable()
    os.chdir(folder := Path(tempfile.mkdtemp(prefix="fuzz-")))
    chosen = [targets[name] for name in sys.argv[3:] or targets]
    sys.exit(bool(sum(fuzz(target, float(budget), int(seed), folder) for target in chosen)))

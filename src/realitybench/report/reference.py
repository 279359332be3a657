"""The results that the original benchmarks published. They are shown, and never ranked."""

import csv
import tomllib
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).parent / "published"
APART = (
    "The original authors measured these on their own items, with their own grader. "
    "They are never ranked with the runs here."
)


@dataclass(frozen=True)
class Published:
    suite: str
    title: str
    credit: str
    columns: list[str]
    rows: list[list[str]]  # as they were printed
    note: str = ""


def published(suite: str) -> list[Published]:
    sources = tomllib.loads((FOLDER / "sources.toml").read_text("utf-8"))
    return [
        Published(**source, rows=_rows(name))
        for name, source in sources.items()
        if source["suite"] == suite
    ]


def _rows(name: str) -> list[list[str]]:
    return list(csv.reader((FOLDER / f"{name}.csv").read_text("utf-8").splitlines()))[1:]

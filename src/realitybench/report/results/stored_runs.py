"""What a run folder says of itself. It may come from anywhere, so nothing is taken on trust."""

import json
import logging
import math
import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property, reduce
from pathlib import Path
from typing import Any

from realitybench.core.errors import InputError, name_some
from realitybench.core.io.digests import data_sha256
from realitybench.core.io.files import safe_name
from realitybench.core.run.grading import SCORED
from realitybench.core.run.selection import Selection
from realitybench.core.store import secrets
from realitybench.core.store.folder import JUDGING
from realitybench.core.store.manifest import FILE, Manifest, is_run
from realitybench.core.store.responses import FILE as RESPONSES
from realitybench.core.store.responses import Responses
from realitybench.core.store.summaries import stored_summary
from realitybench.core.summary import STATUSES
from realitybench.core.types import Estimate
from realitybench.report.formatting import percent
from realitybench.report.results.private_paths import label, without_folders

log = logging.getLogger(__name__)

BASELINE = "baseline/"

Metrics = Mapping[str, Estimate]
_NOT_TALLIES = {"format", "total", "cost", "median_latency", *STATUSES}


@dataclass(eq=False)
class StoredRun:
    """Without a summary, as after Ctrl-C, it has no `grading` and no figures."""

    folder: Path
    suite: str
    model: str
    name: str  # tells it from the others on the page
    settings: Mapping[str, str]  # all else that could change its answers
    data: str
    item_set: str  # the whole set's digest
    asked: Mapping[str, float]  # by filter, the largest limit of the attempts that are summed up
    tried: Mapping[str, float]  # the same, with any later attempts
    exposed: Sequence[Mapping[str, Any]]  # identities whose credentials its texts may repeat
    key: str = ""  # names it in an address, whatever else the site holds
    series: str = ""  # its name without its label, which the model's other runs share
    mark: int = 0  # the number of the series' colour and shape
    identity: Mapping[str, Any] = field(default_factory=dict)  # as stored, and never shown
    label: str | None = None
    date: str | None = None  # of its first answer, as 2026-03-10T04:25:14Z
    ended: str | None = None
    version: str | None = None
    commands: Sequence[str] = ()  # that would make it again
    grading: str = ""
    grader: Mapping[str, str] = field(default_factory=dict)
    counts: Mapping[str, int] = field(default_factory=dict)
    metrics: Metrics = field(default_factory=dict)
    headline: Sequence[str] = ()
    answered_only: Mapping[str, float] = field(default_factory=dict)
    not_ranked: str | None = None
    served: Sequence[tuple[str, int]] = ()  # the server's names for the model, with their replies
    breakdowns: Mapping[str, Mapping[str, Metrics]] = field(default_factory=dict)
    tallies: Mapping[str, int] = field(default_factory=dict)
    turns: Sequence[Mapping[str, float]] = ()  # the metrics after each, if there were several
    notes: Sequence[str] = ()
    cost: float | None = None
    latency: float | None = None
    judges: Sequence[tuple[str, int, float | None]] = ()  # each one's name, calls and cost

    def shown(self, value: Any, public: str = "") -> Any:
        """Text or JSON data of this run, as it may be passed on."""
        if isinstance(value, list):
            return [self.shown(one, public) for one in value]
        if isinstance(value, dict):
            return {label(key): self.shown(one, public) for key, one in value.items()}
        if not isinstance(value, str):
            return value
        return without_folders(reduce(secrets.scrubbed, self.exposed, value), public)

    def answered_if_other(self, name: str) -> float | None:
        """The figure over the answered items alone, where a reader would see a difference."""
        value = self.answered_only.get(name)
        if value is None or name not in self.metrics:
            return None
        return value if percent(value) != percent(self.metrics[name].value) else None

    @cached_property
    def responses(self) -> Responses:
        return Responses(self.folder)

    @property
    def period(self) -> str:
        """Its place on a trend: its label, or else its day."""
        return self.label or (self.date or "")[:10]

    @property
    def is_baseline(self) -> bool:
        return self.model.startswith(BASELINE)

    @property
    def scored(self) -> int:
        return self.counts.get(SCORED, 0)

    @property
    def total(self) -> int:
        return sum(self.counts.values())

    @property
    def cost_per_answer(self) -> float | None:
        asked = self.total - self.counts.get("pending", 0)
        return self.cost / asked if self.cost is not None and asked else None

    @property
    def not_scored(self) -> str:
        return ", ".join(f"{n:,} {s}" for s, n in self.counts.items() if n and s != SCORED)


def read_runs(paths: Sequence[Path]) -> list[StoredRun]:
    """A folder stands for all the runs in it, at any depth."""
    folders: dict[Path, Path] = {}
    strays = []
    for path in paths:
        if not path.exists():
            raise InputError(f"{path} does not exist")
        found = [path] if is_run(path) else list(find_runs(path))
        strays += [str(path)] * (not found)
        for folder in found:
            folders.setdefault(folder.resolve(), folder)
    if not folders:
        raise InputError(f"{name_some(strays)} is not a run folder, and holds none")
    for stray in strays:
        log.warning("Passed over %s, which is not a run folder.", stray)
    runs = [read_run(folder) for folder in folders.values()]
    copies: Counter[str] = Counter()
    for run in runs:
        copies[run.key] += 1
        run.key += f"-{copies[run.key]}" * (copies[run.key] > 1)
    return runs


def find_runs(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Other tools write a run.json too, so a deeper one counts only beside its responses."""
    if (real := folder.resolve()) in above:  # a link that leads round in a circle
        return
    for path in sorted(filter(os.path.isdir, folder.glob("*"))):
        if not os.access(path, os.X_OK):
            continue
        if is_run(path) and (not above or (path / RESPONSES).exists()):
            yield path
        elif not path.name.startswith(".") and path.name != "node_modules":
            yield from find_runs(path, (*above, real))


def read_run(folder: Path) -> StoredRun:
    manifest = Manifest.read(folder)
    with blamed_on(folder):
        identity = secrets.shown(manifest.identity)
        settings = {key: without_folders(_text(value)) for key, value in identity.items()}
        suite, item_set, _ = (settings.pop(key) for key in ("suite", "items", "model"))
        model = str(manifest.identity["model"])
        name = without_folders(manifest.name)
        asked, tried = map(_asked, (manifest.selections[: manifest.summed_up], manifest.selections))
        data, exposed = str(manifest.data), secrets.exposed(folder / FILE, folder / JUDGING)
        run = StoredRun(folder, suite, model, name, settings, data, item_set, asked, tried, exposed)
        _add_record(run, manifest)
        run.key = _key(folder, run.name, {**settings, "suite": suite, "items": item_set})
        settings.pop("label", None)
        if manifest.grading and (summary := stored_summary(folder, manifest.grading)):
            run.grading = manifest.grading
            _add_figures(run, summary)
    return run


@contextmanager
def blamed_on(folder: Path) -> Iterator[None]:
    """Around reading records, whose fields may be absent or of another type."""
    try:
        yield
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
        raise InputError(f"{folder} is damaged: {error!r}") from None


def _add_record(run: StoredRun, manifest: Manifest) -> None:
    run.identity = secrets.comparable(manifest.identity)
    run.series = without_folders(manifest.series)
    run.label = label(manifest.label) if manifest.label else None
    run.date, run.ended = manifest.started or manifest.ended, manifest.ended
    run.version, run.commands = run.shown(manifest.version), run.shown(manifest.commands)


def _add_figures(run: StoredRun, summary: Mapping[str, Any]) -> None:
    run.grader = {key: _text(run.shown(value)) for key, value in summary["grader"].items()}
    run.counts = {status: int(summary.get(status, 0)) for status in STATUSES}
    run.metrics = _estimates(
        {
            name: {"value": summary[name], "low": low, "high": high, "n": run.scored}
            for name, (low, high) in summary["intervals"].items()
        }
    )
    run.headline = [str(name) for name in summary["headline"]]
    run.answered_only = {name: float(value) for name, value in summary["answered_only"].items()}
    run.not_ranked = summary["not_ranked"] and run.shown(str(summary["not_ranked"]))
    run.served = [(run.shown(name), int(count)) for name, count in summary["served"].items()]
    run.breakdowns = {
        tag: {label(value): _estimates(row) for value, row in rows.items()}
        for tag, rows in summary["by"].items()
    }
    run.tallies = {
        name: count
        for name, count in summary.items()
        if type(count) is int and name not in _NOT_TALLIES and name not in summary["intervals"]
    }
    run.turns = [{n: float(v) for n, v in turn.items()} for turn in summary.get("turns", ())]
    judges = summary.get("judges", ())
    run.judges = [(run.shown(str(j["model"])), int(j["calls"]), _amount(j["cost"])) for j in judges]
    run.notes = [run.shown(str(note)) for note in summary["notes"]]
    run.cost, run.latency = (_amount(summary[key]) for key in ("cost", "median_latency"))


def _estimates(stored: Mapping[str, Mapping[str, float]]) -> dict[str, Estimate]:
    found = {
        name: Estimate(float(e["value"]), float(e["low"]), float(e["high"]), int(e["n"]))
        for name, e in stored.items()
    }
    return {name: e for name, e in found.items() if all(map(math.isfinite, e))}


def _amount(value: float | None) -> float | None:
    return float(value) if value is not None and 0 <= value < math.inf else None


def _asked(selections: Sequence[Selection]) -> dict[str, float]:
    limits: dict[str, float] = {}
    for selection in selections:
        only = "; ".join(f"{t}={','.join(sorted(v))}" for t, v in sorted(selection.only.items()))
        limits[only] = max(limits.get(only, 0), selection.limit or math.inf)
    return {"": math.inf} if limits.get("") == math.inf else limits


def _text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _key(folder: Path, name: str, identity: Mapping[str, Any]) -> str:
    """The first call has a random id, which tells two runs of one model apart for good."""
    first = b""
    with suppress(OSError), (folder / RESPONSES).open("rb") as file:
        first = file.readline()
    return f"{safe_name(name)}.{data_sha256([identity, first.hex()])[:8]}"

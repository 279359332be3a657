"""Run a sweep's pairs one after another, under one cost cap."""

import errno
import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from realitybench.api import PathLike, grading_workers
from realitybench.core.errors import ClusterLost, InputError, first_line
from realitybench.core.io.files import lock_folder, safe_name
from realitybench.core.progress import Progress
from realitybench.core.run.runner import Preview
from realitybench.core.store.manifest import RUNS, is_run
from realitybench.core.store.sweep_folder import is_sweep
from realitybench.core.summary import Summary
from realitybench.core.workers.pool import Workers, kept_warm
from realitybench.report.site import write_site
from realitybench.sweeps.labels import SITE, choose_sweep, stored_sweeps
from realitybench.sweeps.planning import LeftOut, Pair, Trust, plan
from realitybench.sweeps.spending import Spending
from realitybench.sweeps.sweep_file import read_sweep

log = logging.getLogger(__name__)

FORMAT = 1
PAIRS = "Pairs"


@dataclass(frozen=True)
class PairResult:
    model: str
    suite: str
    folder: Path
    summary: Summary | None = None
    error: str | None = None  # why it has no summary
    reused: bool = False  # whether all its answers were there already
    preview: Preview | None = None  # of a dry run

    @property
    def finished(self) -> bool:
        return bool(self.summary and self.summary.finished)

    def as_json(self) -> dict[str, Any]:
        named = {"model": self.model, "suite": self.suite, "folder": str(self.folder)}
        if self.preview:
            return {**named, **self.preview.as_json()}
        summary = self.summary and self.summary.as_json()
        state = {"finished": self.finished, "error": self.error, "reused": self.reused}
        return {**named, **state, "summary": summary}


@dataclass(frozen=True)
class SweepResult:
    label: str
    folder: Path  # what `compare` takes
    pairs: Sequence[PairResult]
    left_out: Sequence[LeftOut]
    cost: float  # of models and judges over all attempts, in US dollars, as far as it is known
    cost_is_known: bool
    max_cost: float | None
    report: Path | None = None

    @property
    def finished(self) -> bool:
        return all(pair.finished for pair in self.pairs)

    def as_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            **vars(self),
            "folder": str(self.folder),
            "pairs": [pair.as_json() for pair in self.pairs],
            "left_out": [pair._asdict() for pair in self.left_out],
            "report": self.report and str(self.report),
            "finished": self.finished,
        }


def sweep(
    file: PathLike,
    *,
    label: str | None = None,
    out: PathLike | None = None,
    dry_run: bool = False,
    max_cost: float | None = None,
    concurrency: int | None = None,
    retries: int | None = None,
    timeout: float | None = None,
    send_key: Sequence[str] = (),
    allow_commands: bool = False,
    workers: int | None = None,
    ray: str | None = None,
    progress: Progress | None = None,
) -> SweepResult:
    """Run every model of a sweep file on every suite that it can take. The same again resumes.

    The result has `label`, `folder`, `cost`, `finished` and `pairs`. A pair is one model on one
    suite, with its `summary` or its `error`. One that fails stops no other.
    """
    read = read_sweep(Path(file))
    root = Path(out or RUNS / (safe_name(read.path.stem) or "sweep"))
    if is_run(root) or is_sweep(root):
        raise InputError(f"{root} holds a run, or one label's runs; give --out the folder above")
    folder, record = choose_sweep(root, label)
    given = {
        "max_cost": max_cost,
        "concurrency": concurrency,
        "retries": retries,
        "timeout": timeout,
    }
    limits = {name: value for name, value in given.items() if value is not None}
    pairs, left_out = plan(read, folder, record.label, limits, Trust([*send_key], allow_commands))
    cap, report = pairs[0].run.models.limits.max_cost, None
    if dry_run:
        spending = Spending(folder, [pair.run for pair in pairs])
        results = [replace(_result(pair), preview=pair.run.preview()) for pair in pairs]
    else:
        with lock_folder(folder), kept_warm(grading_workers(workers, ray)) as graders:
            if is_sweep(folder):
                log.info("Resuming the sweep %s, which began at %s.", record.label, record.started)
            replace(record, pairs=[pair.record for pair in pairs]).write(folder)
            spending = Spending(folder, [pair.run for pair in pairs])
            results = _run_all(pairs, spending, graders, progress or Progress())
        if reused := sum(result.reused for result in results):
            log.warning(
                "Nothing was asked for %d of %d pairs: the answers under the label %s are reused. "
                "If the models have changed since, give another --label.",
                *(reused, len(results), record.label),
            )
        report = _write_report(root)
    cost = spending.total, spending.is_known, cap
    return SweepResult(record.label, folder, results, left_out, *cost, report)


def _result(pair: Pair) -> PairResult:
    return PairResult(pair.record.model, pair.record.suite, pair.run.path)


def _run_all(
    pairs: Sequence[Pair], spending: Spending, workers: Workers, progress: Progress
) -> list[PairResult]:
    results: list[PairResult] = []
    progress.start(PAIRS, len(pairs))
    for pair in pairs:
        record, run = pair
        log.info("%d of %d: %s on %s", len(results) + 1, len(pairs), record.model, record.suite)
        try:
            elsewhere = spending.elsewhere(run.earlier() or run.path)
            run.models = replace(run.models, spent_elsewhere=elsewhere)
            summary = run.execute(workers, progress, warns_of_reuse=False)
            results.append(replace(_result(pair), summary=summary, reused=run.reused))
        except Exception as error:
            if _ends_all(error):
                raise
            kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
            results.append(replace(_result(pair), error=f"{kind}{error}"))
            log.warning("%s on %s failed: %s%s", record.model, record.suite, kind, error)
        run.models = replace(run.models, tested=None)  # frees a local model's weights
        spending.read(run.path)
        progress.advance(PAIRS, spending.total)
    return results


def _ends_all(error: Exception) -> bool:
    """The next pair would pay for answers that it could not store or grade."""
    is_full = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
    return is_full or isinstance(error, ClusterLost)


def _write_report(root: Path) -> Path | None:
    """One site over every label, for the trends."""
    runs = (folder / pair.folder for folder, one in stored_sweeps(root) for pair in one.pairs)
    if not (begun := list(filter(is_run, runs))):
        return None
    try:
        with lock_folder(root, wait=True):
            return Path(write_site(begun, root / SITE)["report"])
    except Exception as error:  # whatever went wrong, the runs are stored and must not fail
        log.warning("The report could not be written: %s", first_line(error))
        return None

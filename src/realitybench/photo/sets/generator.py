"""Render a set into a folder. Doing the same again resumes."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from typing_extensions import TypedDict

from realitybench.core.errors import InputError
from realitybench.core.io.files import lock_folder, write_json, write_whole
from realitybench.core.io.records import load
from realitybench.core.progress import Progress
from realitybench.core.store.journal import Journal, read_journal
from realitybench.core.workers import pool
from realitybench.core.workers.cluster import Cluster
from realitybench.photo.briefs import field_briefs
from realitybench.photo.grading.acceptability import default_rules, judge, shortcomings
from realitybench.photo.presets import plan
from realitybench.photo.rendering import renderer
from realitybench.photo.rendering.frames import FrameSpec, take
from realitybench.photo.rendering.renderer import RenderFailed, own_renderer, threads_each
from realitybench.photo.rendering.scene.variety import FIELD
from realitybench.photo.rendering.worker_env import install, require_python
from realitybench.photo.sets import set_folder
from realitybench.photo.sets.contact_sheet import contact_sheet
from realitybench.photo.sets.set_folder import Frame

VERSION = 2  # goes up with any change that gives a seed other frames
RENDERED, SHEET = "rendered.jsonl", "contact-sheet.jpg"
FAILURES_IN_A_ROW = 5  # then the fault is not the frames'

Facts = dict[str, Any]  # a frame's fields, but for its prompt and verdict


@dataclass(frozen=True)
class GenerateOptions:
    __pydantic_config__ = {"extra": "forbid"}  # noqa: RUF012

    preset: str | None = None
    environment: str | Sequence[str] | None = None
    count: int | None = None
    seed: int = 0
    workers: int | None = None
    ray: str | None = None
    level: str = FIELD

    def frames(self) -> list[FrameSpec]:
        names = [self.environment] if isinstance(self.environment, str) else self.environment
        return plan(self.preset, names or [], self.count, self.seed, self.level)


def missing(recipes: Sequence[FrameSpec], out: Path) -> list[FrameSpec]:
    """Those that the folder lacks. One that holds something else is refused."""
    _check_folder(out, recipes[0])
    stored = _stored(out)
    return [recipe for recipe in recipes if recipe.id not in stored]


def generate(out: Path, progress: Progress, options: GenerateOptions) -> dict[str, Any]:
    """Frames that an earlier command rendered into the folder stay in the set."""
    if options.workers is not None and options.workers < 1:
        raise InputError("workers must be 1 or more")
    recipes, preset = options.frames(), None if options.count else options.preset or "sample"
    workers = pool.choose_workers(options.workers, options.ray, renderer.usual_workers())
    frames, rendered, failures = render_set(out, recipes, workers, progress, preset)
    total = Counter(frame.environment for frame in frames)
    acceptable = Counter(frame.environment for frame in frames if frame.acceptable)
    return {
        "folder": str(out),
        "items": len(frames),
        "rendered": rendered,
        "environments": {n: {"items": total[n], "acceptable": acceptable[n]} for n in total},
        "failures": failures,
    }


class RenderedSet(NamedTuple):
    frames: list[Frame]  # all that the folder holds
    rendered: int  # how many of them are new
    failures: dict[str, str]  # by id


def render_set(
    out: Path,
    recipes: Sequence[FrameSpec],
    workers: int | Cluster,
    progress: Progress,
    preset: str | None = None,
) -> RenderedSet:
    first = recipes[0]
    about = {"preset": preset, "seed": first.seed, "generator": VERSION, "level": first.level}
    if missing(recipes, out) and not isinstance(workers, Cluster):
        require_python()
    with lock_folder(out):
        due = missing(recipes, out)
        write_json(out / set_folder.ABOUT, {"format": set_folder.FORMAT, **about})
        (out / RENDERED).touch()  # the two mark the folder as ours
        progress.start("Rendering", len(recipes), len(recipes) - len(due))
        failures = _render(due, out, pool.at_most(workers, len(due)), progress) if due else {}
        stored = _stored(out)
        frames = [stored[name] for name in sorted(stored)]  # an order that tells nothing
        if not failures:
            set_folder.write_set(out, frames, about, parquet=preset == "full")
            write_whole(out / SHEET, contact_sheet(out, frames))
    return RenderedSet(frames, sum(recipe.id in stored for recipe in due), failures)


def make_frame(threads: int, recipe: FrameSpec) -> tuple[Facts, bytes] | RenderFailed:
    """Runs in a worker, and gives the JPEG too."""
    rule = default_rules()[recipe.environment]
    try:
        taken = take(recipe, rule, own_renderer(threads))
    except RenderFailed as failure:
        return failure
    facts = {
        "id": recipe.id,
        "image": f"images/{recipe.id}.jpg",
        "environment": recipe.environment,
        "stratum": recipe.stratum,
        "documentation_asked": taken.shot.documented,
        "ground_truth": taken.shot.truth,
        "measurements": taken.measurements,
        "recipe": json.dumps(asdict(taken.recipe)),
    }
    return facts, taken.photo.jpeg


def _on_node(recipe: FrameSpec) -> tuple[Facts, bytes] | RenderFailed:
    install()  # there is no one to ask
    return make_frame(1, recipe)


def _render(
    due: Iterable[FrameSpec], out: Path, workers: pool.Workers, progress: Progress
) -> dict[str, str]:
    failures, in_a_row = {}, 0
    make = partial(make_frame, threads_each(workers)) if isinstance(workers, int) else _on_node
    with closing(Journal(out / RENDERED)) as journal:
        for recipe, made in pool.work_through(make, due, workers):
            if isinstance(made, pool.WorkerDied | RenderFailed):
                failures[recipe.id], in_a_row = str(made), in_a_row + 1
                if in_a_row >= FAILURES_IN_A_ROW:
                    break
                continue
            (facts, jpeg), in_a_row = made, 0
            (out / facts["image"]).parent.mkdir(parents=True, exist_ok=True)
            write_whole(out / facts["image"], jpeg)
            journal.append({"item": recipe.id, "repeat": 0, "bytes": len(jpeg), "frame": facts})
            progress.advance("Rendering")
    return failures


class _Rendered(TypedDict):
    frame: Facts
    bytes: int


def _stored(out: Path) -> dict[str, Frame]:
    """The frames whose images are whole."""
    frames = {}
    for _, record in read_journal(out / RENDERED, _Rendered):
        frame = _judged(record["frame"])
        if (image := out / frame.image).is_file() and image.stat().st_size == record["bytes"]:
            frames[frame.id] = frame
    return frames


def _judged(facts: Facts) -> Frame:
    """With today's prompt and rules, so that a resumed set does not mix two kinds."""
    measured, rule = facts["measurements"], default_rules()[facts["environment"]]
    verdict, (problems, arguable) = judge(measured, rule), shortcomings(measured, rule)
    prompt = field_briefs()[facts["environment"]].field_prompt
    named = {"problems": list(problems), "arguable_problems": list(arguable)}
    judged = {"acceptable": verdict.acceptable, "acceptability_scored": verdict.clear}
    return load(Frame, {**facts, "prompt": prompt, **judged, **named}, RENDERED)


def _check_folder(out: Path, recipe: FrameSpec) -> None:
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file, and a set needs a folder")
    ours = (set_folder.ITEMS, set_folder.ABOUT, set_folder.PARQUET, SHEET, RENDERED)
    if not any((out / name).exists() for name in ours):
        return
    about = None
    with suppress(OSError, InputError):
        about = set_folder.read_info(out)
    if not about or not (out / RENDERED).exists():
        raise InputError(f"{out} holds a set's files that cannot be added to; choose another --out")
    for key, wanted in (("seed", recipe.seed), ("generator", VERSION), ("level", recipe.level)):
        if (got := getattr(about, key)) != wanted:
            raise InputError(
                f"{out} holds a set of {key} {got}, not {wanted}; choose another --out"
            )

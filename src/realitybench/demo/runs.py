"""The demo's runs. They go through the same runner, graders and report as any other."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from realitybench.core.errors import InputError
from realitybench.core.progress import Progress
from realitybench.core.registry import load_suite
from realitybench.core.run.calls import Models
from realitybench.core.run.runner import Run
from realitybench.core.run.selection import Selection
from realitybench.core.settings import ModelOptions
from realitybench.core.suite import Suite
from realitybench.core.summary import Summary
from realitybench.core.types import FunctionModel, ItemSet, Model
from realitybench.core.workers.local import all_cores
from realitybench.demo import flags, recording
from realitybench.models.names import choose_model
from realitybench.report.site import write_run_report, write_site
from realitybench.web.suite import Web

SUITES = ("photo", "web", "shapes", "imagegen")
RUNS, SITE = "runs", "report"
PROMPTS = "imagegen-flags.csv"
# A page takes seconds to grade, so only two are: an easy app, and one that the recording fails.
WEB_APPS = ("l1-pledges-hr-6ce20bdf", "l5-inspections-bhopqrsv-f59de6d5")
WEB_NOTE = (
    "The demo chose these two apps as examples, and they cannot rank a model. "
    "'realitybench run web --data web:hard' takes all 48."
)
SHAPES_TASKS = 80
SHAPES_LEVELS = tuple(map(str, range(5, 17)))  # the simplest, of which luck passes some
FLAGS_JUDGE = "demo/stripe-reader"
FLAGS_NOTE = (
    "These are the demo's flags and not the suite's prompts. Their judge is no vision model: "
    "it reads the stripes from the pixels. demo/careful and demo/careless are small programs, of "
    "which the second keeps no order and does not count."
)


@dataclass(frozen=True)
class Contest:
    """Several models on one suite's items."""

    suite: Suite
    about: str
    items: ItemSet
    selection: Selection
    models: Sequence[Model]
    workers: int = 1  # more would each load Numba, and each compile the verifier the first time
    judges: Mapping[str, Model] = field(default_factory=dict)

    def play(self, out: Path) -> Iterator[Summary]:
        for model in self.models:
            name = model.identity["model"].partition("/")[2]
            folder = out / RUNS / f"{self.suite.name}-{name}"
            run = Run(
                self.suite, Models(model, judges=self.judges), self.items, self.selection, folder
            )
            summary = run.execute(self.workers, Progress())
            write_run_report(folder, self.items)
            yield summary


def prepare_folder(out: Path) -> None:
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file, and the demo needs a folder")
    (out / RUNS).mkdir(parents=True, exist_ok=True)
    flags.write_prompts(out / PROMPTS)


def contest(name: str, out: Path) -> Contest:
    if name == "imagegen":
        return _flags(out)
    suite = load_suite(name)
    if name == "photo":
        items = replace(suite.items("photo:field"), notes=(recording.NOTE,))
        about = f"review {len(items.items)} rendered photos of solar and vehicle work"
        return Contest(suite, about, items, Selection(), _with_recording(suite, items, "blind"))
    if isinstance(suite, Web):
        suite.needs_sandbox = False  # the recorded pages ship with us, as the baselines' do
        items = replace(suite.items("web:hard"), notes=(recording.NOTE, WEB_NOTE))
        about = f"write {len(WEB_APPS)} apps, which a simulated user tries on a failing network"
        models, workers = _with_recording(suite, items, "naive"), min(all_cores(), len(WEB_APPS))
        return Contest(suite, about, items, Selection({"id": WEB_APPS}), models, workers)
    items = suite.items(None)
    about = f"draw {SHAPES_TASKS} scenes, which a verifier checks from the pixels"
    models = _baselines(suite, "oracle", "scatter", "blank")
    return Contest(
        suite, about, items, Selection({"complexity": SHAPES_LEVELS}, SHAPES_TASKS), models
    )


def write_report(summaries: Sequence[Summary], out: Path) -> Path:
    folders = [summary.folder for summary in summaries if summary.folder]
    return Path(write_site(folders, out / SITE, reference=True)["report"])


def _flags(out: Path) -> Contest:
    suite = load_suite("imagegen", {"judge": FLAGS_JUDGE})
    items = replace(suite.items(str(out / PROMPTS)), notes=(FLAGS_NOTE,))
    about = f"paint {len(items.items)} striped flags, for a stand-in judge that needs no key"
    models = [
        FunctionModel({"model": "demo/careful"}, flags.careful_painter),
        FunctionModel({"model": "demo/careless"}, flags.careless_painter),
        *_baselines(suite, "blank"),
    ]
    judge = FunctionModel({"model": FLAGS_JUDGE}, flags.stripe_reader)
    return Contest(suite, about, items, Selection(), models, judges={FLAGS_JUDGE: judge})


def _with_recording(suite: Suite, items: ItemSet, floor: str) -> list[Model]:
    best, worst = _baselines(suite, "oracle", floor)
    return [best, recording.recorded_model(items), worst]


def _baselines(suite: Suite, *names: str) -> list[Model]:
    return [choose_model(f"baseline/{name}", suite, ModelOptions()) for name in names]

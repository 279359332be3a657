"""The web suite's training items: generated apps of the split `train`."""

from collections.abc import Sequence

from realitybench.core.errors import InputError
from realitybench.core.io.json_text import parse_json
from realitybench.core.io.records import load
from realitybench.core.training import Training
from realitybench.core.types import Item, ItemSet
from realitybench.web.generator.sets import LEVELS, AppSetSpec, app_item, app_of, find_app, split_of
from realitybench.web.suite import task_item
from realitybench.web.tasks.schema import WebTask

USUAL_COUNT = 300


class WebTraining(Training):
    def fresh_items(self, count: int | None, seed: int, level: int | None) -> Sequence[Item]:
        if level not in (None, *LEVELS):
            raise InputError(f"web's training apps have the levels 1 to 5, and not {level!r}")
        options = {"count": count or USUAL_COUNT, "seed": seed, "level": level or LEVELS}
        return [app_item(app) for app in load(AppSetSpec, {**options, "split": "train"}).apps()]

    def test_ids(self, items: ItemSet) -> set[str]:
        apps = filter(None, map(app_of, items.items))
        return super().test_ids(items) | {app.id for app in apps if split_of(app) != "train"}

    def pack(self, item: Item) -> str:
        return str(item.truth)

    def unpack(self, text: str) -> Item:
        if app := find_app(text):
            return app_item(app)
        task = load(WebTask, parse_json(text))
        # A running app's task can name files, environment variables and other hosts.
        if task.describes_an_app or task.pass_on:
            raise InputError(f"{task.id} is for a running app, and a reward grades one page")
        return task_item(task)

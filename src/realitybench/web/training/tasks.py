"""The web suite's training items, and their oracles."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from jinja2 import StrictUndefined, Template

from realitybench.core.errors import InputError
from realitybench.core.io.json_text import parse_json
from realitybench.core.io.records import load
from realitybench.core.training import Training
from realitybench.core.types import Item
from realitybench.web.suite import task_item
from realitybench.web.tasks.schema import WebTask
from realitybench.web.training.apps import LEVELS, LIST, REMOVAL, App

USUAL_COUNT, MOST_COUNT = 300, 20_000
APPS_A_SEED = 10**6


class WebTraining(Training):
    def fresh_items(self, count: int | None, seed: int, level: int | None) -> Sequence[Item]:
        if level not in (None, *LEVELS):
            raise InputError(f"web's training tasks have the levels 1 to 3, and not {level!r}")
        if (count := count or USUAL_COUNT) > MOST_COUNT:
            raise InputError(f"web makes at most {MOST_COUNT:,} training tasks from one seed")
        items: dict[str, Item] = {}  # by prompt, so that none comes twice
        number = seed * APPS_A_SEED
        while len(items) < count:
            task = App.of(level or LEVELS[number % len(LEVELS)], number).task()
            items.setdefault(task.prompt, task_item(task))
            number += 1
        return list(items.values())

    def oracle(self, item: Item) -> str:
        if not (named := re.fullmatch(r"train-(\d)-(\d+)", item.id)):
            return super().oracle(item)
        app = App.of(int(named[1]), int(named[2]))
        return _page().render(app=app, listed=app.level >= LIST, removable=app.level >= REMOVAL)

    def pack(self, item: Item) -> str:
        return str(item.truth)

    def unpack(self, text: str) -> Item:
        task = load(WebTask, parse_json(text))
        # A running app's task can name files, environment variables and other hosts.
        if task.describes_an_app or task.pass_on:
            raise InputError(f"{task.id} is for a running app, and a reward grades one page")
        return task_item(task)


@cache
def _page() -> Template:
    text = Path(__file__).with_name("oracle.html").read_text("utf-8")
    page: Template = Template(text, trim_blocks=True, undefined=StrictUndefined)
    return page

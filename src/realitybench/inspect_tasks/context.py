"""A task's suite and items. Each sample names them, so that a stored log can be graded again."""

import json
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from inspect_ai._util.error import PrerequisiteError
from rich.markup import escape

from realitybench.api import grading_workers
from realitybench.core.errors import InputError
from realitybench.core.registry import load_suite
from realitybench.core.run.grading import grading_pool
from realitybench.core.suite import Suite
from realitybench.core.types import ItemSet

KEY = "realitybench"  # in a sample's metadata


@dataclass(frozen=True)
class TaskSetup:
    """As JSON data, and valid in any directory."""

    suite: str
    options: Mapping[str, Any]
    data: str
    digest: str
    svg_size: tuple[int, int] | None  # if the model is asked for SVG
    workers: int | None


class TaskContext:
    def __init__(self, setup: TaskSetup, suite: Suite, items: ItemSet) -> None:
        self.setup, self.suite, self.items = setup, suite.in_run(items, {}, {}), items
        self.by_id = {item.id: item for item in items.items}
        self.graders = grading_pool(self.suite, grading_workers(setup.workers, None))

    @cached_property
    def metadata(self) -> dict[str, Any]:
        return {KEY: asdict(self.setup)}


_OPEN: dict[str, TaskContext] = {}
_OPENING = threading.Lock()


def keep(context: TaskContext) -> TaskContext:
    """Spares the scorer from reading the items again."""
    _OPEN[json.dumps(context.metadata[KEY], sort_keys=True)] = context
    return context


def context_of(metadata: Mapping[str, Any] | None) -> TaskContext:
    with _OPENING, plain_errors():
        if not metadata or KEY not in metadata:
            raise InputError("this sample is not from a realitybench task")
        known = _OPEN.get(json.dumps(metadata[KEY], sort_keys=True))
        return known or keep(_reopened(TaskSetup(**metadata[KEY])))


def _reopened(setup: TaskSetup) -> TaskContext:
    suite = load_suite(setup.suite, setup.options)
    items = suite.items(setup.data)
    if items.digest != setup.digest:
        raise InputError(f"{items.source} no longer holds the items that this log was run on")
    return TaskContext(setup, suite, items)


@contextmanager
def plain_errors() -> Iterator[None]:
    """Inspect prints this kind of error alone without a traceback."""
    try:
        yield
    except InputError as error:
        raise PrerequisiteError(escape(f"realitybench: {error}")) from None

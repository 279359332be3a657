"""From a task's arguments to an Inspect task that asks what our runner asks."""

import os
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal

import anyio
from inspect_ai import Task
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.model import ContentImage, ContentText, GenerateConfig
from inspect_ai.solver import Generate, Solver, TaskState, solver
from pydantic import BaseModel, PositiveInt

from realitybench.core.errors import InputError, name_some
from realitybench.core.io.params import read_filters
from realitybench.core.io.records import load
from realitybench.core.registry import load_suite
from realitybench.core.run.episode import instruction, with_instruction
from realitybench.core.run.selection import Selection
from realitybench.core.settings import ModelOptions
from realitybench.core.suite import Suite
from realitybench.core.types import Item
from realitybench.inspect_tasks.context import (
    TaskContext,
    TaskSetup,
    context_of,
    keep,
    plain_errors,
)
from realitybench.inspect_tasks.scorers import realitybench_grade, realitybench_summary
from realitybench.models.attachments import data_urls
from realitybench.models.providers.svg import canvas_size, require_renderer, svg_prompt


class _Arguments(BaseModel, coerce_numbers_to_str=True):  # -T reads its values as YAML
    data: str | None
    limit: PositiveInt | None
    only: list[str]
    workers: PositiveInt | None
    variant: str | None = None
    via: Literal["svg", "chat"] | None = None
    size: str | None = None


@plain_errors()
def build_task(name: str, options: Mapping[str, Any], arguments: Mapping[str, Any]) -> Task:
    given = load(_Arguments, arguments)
    suite = load_suite(name, options)
    added, size = instruction(suite, given.variant), _svg_size(given)
    items = suite.items(given.data)
    suite = suite.in_run(items, {}, {})  # so that the log names the rules
    # In the order of the seeded sample, so that Inspect's own --limit takes that too.
    chosen = Selection(read_filters(given.only, "only"), given.limit).slots(items).items
    if silent := sorted(item.id for item in chosen if not item.prompt):
        raise InputError(f"{items.source} has no prompt for {name_some(silent)}")
    suite.prepare()
    if size:
        require_renderer()

    setup = TaskSetup(name, _portable(suite), items.source, items.digest, size, given.workers)
    context = keep(TaskContext(setup, suite, items))
    samples = [_sample(with_instruction(item, added), context) for item in chosen]
    return Task(
        dataset=MemoryDataset(samples, name=items.source),
        setup=attach_images(),
        scorer=[realitybench_grade(), realitybench_summary()],
        headline_metric="realitybench_summary",
        config=GenerateConfig(modalities=["image"])
        if given.via == "chat"
        else GenerateConfig(max_tokens=suite.for_data(given.data).max_tokens),
        score_on_error=True,  # a failed call is counted, and does not stop the others
        metadata={"notes": list(items.notes)},
    )


@solver
def attach_images() -> Solver:
    """When a sample's turn comes, so that a large set is never in memory."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        if paths := context_of(state.metadata).by_id[str(state.sample_id)].images:
            urls, adjustments = await anyio.to_thread.run_sync(data_urls, paths)
            images = [ContentImage(image=url) for url in urls]
            state.user_prompt.content = [ContentText(text=state.user_prompt.text), *images]
            state.metadata.update(adjustments)
        return state

    return solve


def _svg_size(given: _Arguments) -> tuple[int, int] | None:
    options = ModelOptions(size=given.size)
    if given.via == "svg":
        return canvas_size(options.dimensions)
    options.refuse("via=chat", "size")
    return None


def _portable(suite: Suite) -> dict[str, Any]:
    options = asdict(suite.options)
    return options | {k: os.path.realpath(v) for k, v in options.items() if isinstance(v, Path)}


def _sample(item: Item, context: TaskContext) -> Sample:
    size = context.setup.svg_size
    tags = {tag: list(values) for tag, values in item.tags.items()}
    prompt = svg_prompt(item.prompt, size) if size else item.prompt
    return Sample(prompt, id=item.id, metadata=tags | context.metadata)

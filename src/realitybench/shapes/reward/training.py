"""The shapes suite's training items, and right answers to them in SVG."""

from collections.abc import Sequence

from realitybench.core.errors import InputError
from realitybench.core.training import Training
from realitybench.core.types import Grade, Item, ItemSet
from realitybench.shapes.datasets import PinnedSet, generated_items, is_benchmark
from realitybench.shapes.drawing import PAINTS, Figure
from realitybench.shapes.generator.layout import SIDE, NoLayout, lay_out
from realitybench.shapes.generator.task_keys import TaskKey, identify
from realitybench.shapes.generator.task_sets import SetSpec
from realitybench.shapes.reward.batches import TrainingShapes
from realitybench.shapes.reward.inputs import task_of
from realitybench.shapes.task.parsing import parse_task

USUAL_COUNT = 2000


class ShapesTraining(Training):
    request_options = ("rules",)

    @property
    def grader(self) -> TrainingShapes:
        return TrainingShapes(self.suite.options)

    def fresh_items(self, count: int | None, seed: int, level: int | None) -> Sequence[Item]:
        preset = "easy" if level is None or level in SetSpec("easy").quotas else "matched"
        return generated_items(SetSpec(preset, seed, count=count or USUAL_COUNT, only_level=level))

    def test_ids(self, items: ItemSet) -> set[str]:
        if isinstance(items, PinnedSet) or is_benchmark(items):
            return {item.id for item in items.items}
        suspects = {i.id: key for i in items.items if not (key := _key(i)).for_training}
        tests = {_key(item).scene for item in self.suite.items(None).items} if suspects else ()
        return {name for name, key in suspects.items() if key.scene in tests}

    def oracle(self, item: Item) -> str:
        task = parse_task(item.truth)
        try:
            figures = "".join(map(_element, lay_out(task)))
        except NoLayout as error:
            raise InputError(f"no oracle could be drawn for {item.id}: {error}") from None
        ground = f'<rect width="{SIDE}" height="{SIDE}" fill="{_hex(task.background or "white")}"/>'
        return f'<svg viewBox="0 0 {SIDE} {SIDE}">{ground}{figures}</svg>'

    def is_right(self, grade: Grade) -> bool:
        return bool(grade.scores.get("strict"))

    def pack(self, item: Item) -> str:
        """The bare task, which Flow-GRPO's metadata and VVRBench's rows also hold."""
        return str(item.truth)

    def unpack(self, text: str) -> Item:
        parse_task(task := task_of(text))
        return Item("", "", task)


def _key(item: Item) -> TaskKey:
    return identify(parse_task(item.truth))


def _element(figure: Figure) -> str:
    x, y, half = round(figure.x), round(figure.y), round(figure.size / 2)
    start = {
        "circle": f'<circle cx="{x}" cy="{y}" r="{half}"',
        "square": f'<rect x="{x - half}" y="{y - half}" width="{2 * half}" height="{2 * half}"',
        "triangle": f'<polygon points="{x},{y - half} {x + half},{y + half} {x - half},{y + half}"',
    }[figure.shape]
    return f'{start} fill="{_hex(figure.colour)}"/>'


def _hex(colour: str) -> str:
    return f"#{bytes(PAINTS[colour]).hex()}"

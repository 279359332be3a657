"""Find a picture for a task, without drawing it.

Each constraint is met by a wide margin and in its strongest reading, so that any fair judge
agrees: "left of" leaves a clear strip between the two, and "larger" is so by every measure.
All arithmetic is exact or correctly rounded, so a task has one layout on every machine.
"""

from contextlib import suppress

from realitybench.shapes.drawing import Figure
from realitybench.shapes.generator.layout import counts_and_sizes
from realitybench.shapes.generator.layout.bodies import SIDE, NoLayout, assemble
from realitybench.shapes.generator.layout.placement import place
from realitybench.shapes.generator.layout.spans import confine
from realitybench.shapes.generator.seeded_random import SeededRandom
from realitybench.shapes.generator.task_keys import identify
from realitybench.shapes.task import vocabulary as words
from realitybench.shapes.task.model import Task

__all__ = ["SIDE", "NoLayout", "lay_out"]


def lay_out(task: Task, attempts: int = 300) -> list[Figure]:
    """Figures in drawing order. Allowing more attempts never changes a layout that was found."""
    layouts = {group.layout.type for group in task.groups.values() if group.layout}
    kinds = layouts | {relation.type for relation in task.relations}
    if unknown := kinds & {*words.RANGES, *words.LAYOUTS} - words.LAYOUT_CRITERIA.keys():
        raise NoLayout(f"{min(unknown)} is not among the criteria")
    sizes = counts_and_sizes.choose_sizes(task, counts_and_sizes.choose_counts(task))
    chance = SeededRandom("layout", identify(task).scene.hex())
    for attempt in range(attempts):
        bodies = assemble(task, counts_and_sizes.in_pixels(sizes, attempt), chance)
        with suppress(NoLayout):
            confine(task, bodies, chance)
            return place(task, bodies, chance)
    raise NoLayout(f"no room found in {attempts} attempts")

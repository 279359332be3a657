"""Fresh tasks from a seed, each with a layout that shows it can be drawn."""

from collections.abc import Iterator
from typing import Any


def generate_tasks(
    preset: str = "fast", seed: int = 0, *, complexity: int | None = None
) -> Iterator[dict[str, Any]]:
    """The rows that `realitybench generate shapes` writes, each made when it is asked for.

    They come in order of complexity. Give `complexity` for only the rows of that level.
    """
    from realitybench.shapes.generator.task_sets import SetSpec

    recipe = SetSpec(preset, seed)
    return recipe.rows() if complexity is None else recipe.level(complexity)

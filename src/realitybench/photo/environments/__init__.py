"""One module per environment, beside its brief and its rule. Each has a `stage`."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from realitybench.photo.rendering.scene.place import Rng
    from realitybench.photo.rendering.scene.stage import Stage
    from realitybench.photo.rendering.scene.variety import Variety


def stager(environment: str) -> "Callable[[Rng, Variety], Stage]":
    stage: Callable[[Rng, Variety], Stage] = import_module(f"{__name__}.{environment}").stage
    return stage

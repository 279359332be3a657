"""One module per environment, beside its brief and its rule. Each has `stage(rng)`."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from realitybench.photo.rendering.scene.place import Rng
    from realitybench.photo.rendering.scene.stage import Stage


def stager(environment: str) -> "Callable[[Rng], Stage]":
    stage: Callable[[Rng], Stage] = import_module(f"{__name__}.{environment}").stage
    return stage

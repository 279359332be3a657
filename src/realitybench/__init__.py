"""RealityBench: find out whether a model's work holds up outside the demo."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from realitybench.api import compare, generate, grade, items, run, score, write_report
    from realitybench.core.errors import InputError
    from realitybench.core.run.episode import Episode
    from realitybench.core.summary import Summary
    from realitybench.core.types import Outcome, Response
    from realitybench.sweeps.running import sweep

__all__ = [
    "Episode", "InputError", "Outcome", "Response", "Summary",
    "compare", "generate", "grade", "items", "run", "score", "sweep", "write_report",
]  # fmt: skip

_HOMES = {
    "Episode": "core.run.episode",
    "InputError": "core.errors",
    "Outcome": "core.types",
    "Response": "core.types",
    "Summary": "core.summary",
    "sweep": "sweeps.running",
}


def _load(name: str) -> object:
    """Import on first use, so that `--help` and the shapes verifier do not load the runner."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:  # a type checker would take any mistyped name for one of ours
    __getattr__ = _load

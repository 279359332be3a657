"""The suites as Inspect AI tasks: `inspect eval realitybench/web`.

Inspect imports this at every start, so the library is loaded only once a task is made.
"""

from collections.abc import Callable
from inspect import signature
from typing import Any

from inspect_ai import Task, task

from realitybench.inspect_tasks import scorers as scorers  # registers them for `inspect score`

__all__ = ["photo", "shapes", "web"]

Names = str | list[str] | None  # -T makes a list only of a value with commas


@task
def photo(
    data: str | None = None,
    limit: int | None = None,
    only: Names = None,
    environment: Names = None,
    rules: str | None = None,
    briefs: str | None = None,
    tape: bool = False,
    column: Names = None,
    workers: int | None = None,
    **unknown: object,
) -> Task:
    """Review photos of solar and vehicle work."""
    _refuse(unknown, photo)
    lists = {"environment": _listed(environment), "column": _listed(column)}
    options = {"rules": rules, "briefs": briefs, "tape": tape, **lists}
    return _task("photo", options, data=data, limit=limit, only=_listed(only), workers=workers)


@task
def web(
    data: str | None = None,
    limit: int | None = None,
    only: Names = None,
    task: Names = None,
    variant: str | None = None,
    workers: int | None = None,
    **unknown: object,
) -> Task:
    """Write small apps, for a simulated user whose server fails."""
    _refuse(unknown, web)
    kept = [*_listed(only), *(f"task={name}" for name in _listed(task))]
    return _task("web", {}, data=data, limit=limit, only=kept, variant=variant, workers=workers)


@task
def shapes(
    data: str | None = None,
    limit: int | None = None,
    only: Names = None,
    rules: str | None = None,
    via: str = "svg",
    size: str | None = None,
    workers: int | None = None,
    **unknown: object,
) -> Task:
    """Draw scenes of shapes, for a pixel verifier."""
    _refuse(unknown, shapes)
    given = {"data": data, "limit": limit, "only": _listed(only), "workers": workers}
    return _task("shapes", {"rules": rules}, via=via, size=size, **given)


def _refuse(unknown: dict[str, object], function: Callable[..., Task]) -> None:
    """Inspect itself only warns of an argument that a task lacks, and runs without it."""
    from realitybench.core.errors import InputError, suggest
    from realitybench.inspect_tasks.context import plain_errors

    *known, _ = signature(function).parameters
    with plain_errors():
        for name in unknown:
            raise InputError(f"the task has no argument {name!r}; {suggest(name, known)}")


def _listed(names: Names) -> list[str]:
    if names is None:
        return []
    return [str(name) for name in (names if isinstance(names, list | tuple) else [names])]


def _task(suite: str, options: dict[str, Any], **arguments: Any) -> Task:
    from realitybench.inspect_tasks.building import build_task

    return build_task(suite, options, arguments)

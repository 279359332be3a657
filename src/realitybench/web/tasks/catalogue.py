"""Find a task by its name or its file, and the built-in pages that prove its checks."""

import json
import re
import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from realitybench.core.errors import InputError, suggest
from realitybench.core.io.records import load
from realitybench.core.io.toml_files import read_toml
from realitybench.web.submission import Site
from realitybench.web.tasks.check_plan import plan_checks
from realitybench.web.tasks.placeholders import with_values
from realitybench.web.tasks.schema import DEMO, FORMAT, WebTask

BUILT_IN = (
    *("login", "search", "checkout", "file-upload", "crud-dashboard", "booking"),
    *("chat", "product-page", "admin-table", "settings", "api-form", "workflow"),
)
_FOLDER = Path(__file__).with_name("v1")


def find_task(name: str, base: Path = Path()) -> WebTask:
    """A built-in task, or a team's own .toml file, which may be relative to `base`."""
    if name.lower().endswith(".toml"):
        return read_task(base / name)
    plain = name.removeprefix("realitybench-").replace("auth-login", "login")
    if plain not in BUILT_IN:
        raise InputError(f"there is no task {name!r}; {suggest(plain, BUILT_IN)}")
    return _built_in(plain)


@cache
def released_task(name: str) -> WebTask:
    """As it was released. This makes the set's digest, and so never changes."""
    return with_rules(read_task(_FOLDER / name / "task.toml"))


def with_rules(task: WebTask) -> WebTask:
    rules = (_FOLDER / "rules.txt").read_text(encoding="utf-8")
    return task.model_copy(update={"prompt": f"{task.prompt.strip()}\n\n{rules.strip()}"})


def with_corrections(task: WebTask) -> WebTask:
    return _built_in(task.id) if task.id in BUILT_IN and task == released_task(task.id) else task


@cache
def _built_in(name: str) -> WebTask:
    corrections = tomllib.loads((_FOLDER / name / "corrections.toml").read_text("utf-8"))
    return _task(_merged(released_task(name).model_dump(), corrections))


def _merged(old: Any, new: Any) -> Any:
    """Tables are merged by key, and lists of tables by id."""
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _merged(old.get(key), value) for key, value in new.items()}
    if (
        old
        and isinstance(new, list)
        and all(isinstance(part, dict) and "id" in part for part in new)
    ):
        by_id = ({part["id"]: part for part in parts} for parts in (old, new))
        return list(_merged(*by_id).values())
    return new


def read_task(path: Path) -> WebTask:
    task = read_toml(path, "a usable task", FORMAT, _task)
    if not (state := task.session.storage_state):
        return task
    file = (path.parent / state.replace("\\", "/")).absolute()
    session = task.session.model_copy(update={"storage_state": str(file)})
    return task.model_copy(update={"session": session})


def _task(stored: dict[str, Any]) -> WebTask:
    task = load(WebTask, {"format": FORMAT, **stored})
    _check_patterns(with_values(task, "trial")[0].model_dump())
    return task


def _check_patterns(part: object) -> None:
    if isinstance(part, dict) and part.keys() == {"like"}:
        try:
            re.compile(part["like"])
        except (re.error, TypeError, RecursionError) as error:
            raise InputError(f"{part['like']!r} is no regular expression: {error}") from None
    elif isinstance(part, dict | list):
        for inner in part.values() if isinstance(part, dict) else part:
            _check_patterns(inner)


def oracle_page(task: str, faults: Iterable[str] = ()) -> Site:
    """The task's oracle, which passes everything; or a variant that fails the checks named."""
    if task not in BUILT_IN:
        raise InputError(f"only the built-in tasks have built-in pages, and {task!r} is none")
    frame, page = (
        path.read_text("utf-8") for path in (_FOLDER / "frame.html", _FOLDER / task / "page.html")
    )
    return Site(
        frame.replace("/*faults*/[]", json.dumps(list(faults))).replace("<!--page-->", page)
    )


def naive_page(task: str) -> Site:
    """One that works in the demo, and takes no care of anything else."""
    checks = plan_checks(find_task(task)) if task in BUILT_IN else []
    # Plain HTML gets these right by itself, and to fail the others takes more than carelessness.
    spared = ("keyboard", "names", "phone", "enter", "legible", "json", "keeps", "retry", "once")
    careless = (check.id for check in checks if check.category not in DEMO)
    return oracle_page(task, [name for name in careless if name.rpartition(".")[2] not in spared])

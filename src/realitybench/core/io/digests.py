"""Digests of code and data, by which graders and item sets are told apart."""

import ast
import hashlib
import json
import sys
from collections.abc import Iterable, Iterator
from dataclasses import MISSING, fields
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

_CODE_BESIDE_MODULES = (".js", ".toml")  # such as the browser's scripts, and the briefs


@cache
def code_sha256(*modules: str) -> str:
    """Of these modules, all that they import from their own packages, and the scripts beside those.

    Imports are read from the source, so those inside functions count too.
    """
    packages = {name.partition(".")[0] for name in modules}
    files: dict[str, Path] = {}
    waiting = list(modules)
    while waiting:
        if (name := waiting.pop()) not in files and (file := _source_file(name)):
            files[name] = file
            waiting += [n for n in _imports(name, file) if n.partition(".")[0] in packages]
    if not files:
        raise LookupError(f"there is no source for {', '.join(modules)}")
    folders = {file.parent for name, file in files.items() if "." in name}
    scripts = {script for folder in folders for script in _scripts_in(folder)}
    return files_sha256({*files.values(), *scripts})


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def files_sha256(files: Iterable[Path]) -> str:
    """The same wherever the files lie, and with either kind of line end."""
    digests = (hashlib.sha256(f.read_bytes().replace(b"\r\n", b"\n")).hexdigest() for f in files)
    return data_sha256(sorted(digests))


def data_sha256(data: object) -> str:
    """Of JSON data, whatever the order of its keys."""
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()


def digested_fields(truth: Any) -> dict[str, Any]:
    """The fields of a dataclass that go into an item set's digest.

    A class that lists its `RELEASED` fields can gain others without orphaning stored runs: a later
    field counts only where it differs from its default, and with `compare=False` never. One
    whose labels have been corrected gives the earlier values as `as_released`.
    """
    if not hasattr(truth, "RELEASED"):
        return dict(vars(truth))
    kept, released = {}, getattr(truth, "as_released", {})
    for field in fields(truth):
        value, make = released.get(field.name, getattr(truth, field.name)), field.default_factory
        default = field.default if make is MISSING else make()
        if field.name in truth.RELEASED or (field.compare and value != default):
            kept[field.name] = value
    return kept


def _source_file(module: str) -> Path | None:
    """None for a name that is no module, as in `from module import name`. Nothing is imported."""
    top, *inner = module.split(".")
    file = getattr(sys.modules.get(top), "__file__", None)
    places = [Path(file)] if file and not inner else []
    for folder in getattr(sys.modules.get(top), "__path__", ()) if inner else ():
        path = Path(folder, *inner)
        places += [path / "__init__.py", path.with_suffix(".py")]
    return next((place for place in places if place.suffix == ".py" and place.is_file()), None)


def _imports(module: str, file: Path) -> Iterator[str]:
    package = module if file.name == "__init__.py" else module.rpartition(".")[0]
    statements: list[Any] = [ast.parse(file.read_bytes())]
    while statements:  # unlike ast.walk, this skips expressions, which are most of a tree
        node = statements.pop()
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                yield inner if _source_file(inner := f"{source}.{alias.name}") else source
        for block in ("body", "orelse", "finalbody", "handlers", "cases"):
            statements += getattr(node, block, ())


def _scripts_in(folder: Path) -> Iterator[Path]:
    """Subfolders count too, unless they are packages, which imports reach or do not."""
    for path in folder.iterdir():
        if path.suffix in _CODE_BESIDE_MODULES:
            yield path
        elif path.is_dir() and path.name != "__pycache__" and not (path / "__init__.py").exists():
            yield from _scripts_in(path)

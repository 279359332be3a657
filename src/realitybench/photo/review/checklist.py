"""The photos that each job must have, and the readings that mean faulty work."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Required

from pydantic import Field
from typing_extensions import TypedDict

from realitybench.core.errors import InputError, suggest
from realitybench.core.io.records import load
from realitybench.core.io.toml_files import read_toml
from realitybench.photo.briefs import Brief, Fault, FaultTable, read_fault, review_briefs
from realitybench.photo.review.words import subject_of, words_of
from realitybench.photo.sets.photo_folder import environment_named

FORMAT = 1
SHIPPED = {
    path.stem: path for path in sorted(Path(__file__).with_name("checklists").glob("*.toml"))
}


class _PhotoTable(TypedDict, total=False):
    """A photo that each job must have. A rejected photo that is not listed holds up no job."""

    environment: Required[str]  # Its environment.
    name: str  # What messages call it, after the words "a photo of".
    # How many different photos are needed, which is 1 by default. With 0 none is needed, but a
    # rejected one must be retaken.
    count: Annotated[int, Field(ge=0)]
    showing: dict[str, Any]  # The readings that it must have, as in `{ device = ["inverter"] }`.


class _ChecklistTable(TypedDict, total=False):
    __pydantic_config__ = {"extra": "forbid", "strict": True, "allow_inf_nan": False}  # type: ignore[misc]  # noqa: RUF012
    photos: list[_PhotoTable]  # The photos that each job must have.
    # Faults as in a brief, under `[faults.ENVIRONMENT.KEY]`. The briefs' own count too.
    faults: dict[str, dict[str, FaultTable]]
    # Switches a brief's faults off, as in `no_faults.rail_attachment = ["flashing"]`.
    no_faults: dict[str, list[str]]


@dataclass(frozen=True)
class WantedPhoto:
    environment: str
    name: str  # as in "a photo of …"
    count: int = 1  # with 0 a job need have none, but one that it has must be good
    showing: Mapping[str, Sequence[object]] = field(default_factory=dict)  # by key, its values

    def may_be(self, readings: Mapping[str, object]) -> bool:
        return all(readings[key] in self.showing[key] for key in self.showing if key in readings)

    def is_shown_by(self, readings: Mapping[str, object]) -> bool:
        return self.showing.keys() <= readings.keys() and self.may_be(readings)


@dataclass(frozen=True)
class Checklist:
    photos: Sequence[WantedPhoto]  # without any, a job is judged by the photos that it has
    faults: Mapping[str, Mapping[str, Fault]]  # by environment and key
    telling: Mapping[str, set[str]]  # by environment, the keys that tell its subjects apart


def load_checklist(given: Path | None, briefs: Mapping[str, Brief]) -> Checklist:
    """`given` is a file, or the name of a shipped one. Without it, the briefs' faults count."""
    if given is None:
        shipped = [one for path in SHIPPED.values() for one in _read(path, review_briefs()).photos]
        ours = [
            one for one in shipped if briefs[one.environment] is review_briefs()[one.environment]
        ]
        return Checklist((), {name: brief.faults for name, brief in briefs.items()}, _telling(ours))
    if not given.is_file() and str(given) in SHIPPED:
        given = SHIPPED[str(given)]
    if not given.exists():
        raise InputError(f"there is no checklist {given}; give a file, or {' or '.join(SHIPPED)}")
    return _read(given, briefs)


def _read(path: Path, briefs: Mapping[str, Brief]) -> Checklist:
    return read_toml(path, "a usable checklist", FORMAT, lambda data: _checklist(data, briefs))


def _checklist(data: object, briefs: Mapping[str, Brief]) -> Checklist:
    table = load(_ChecklistTable, data)
    if not any(table.values()):
        raise InputError("it has no [[photos]] and no [faults]")
    faults = {name: dict(brief.faults) for name, brief in briefs.items()}
    for written, keys in table.get("no_faults", {}).items():
        declared = faults[name := environment_named(written, briefs)]
        for key in keys:
            if key not in briefs[name].keys:
                raise InputError(
                    f"no_faults.{name}: no key {key!r}; {suggest(key, briefs[name].keys)}"
                )
            declared.pop(key, None)
    for written, entries in table.get("faults", {}).items():
        name = environment_named(written, briefs)
        faults[name] |= {k: read_fault(entry, k, briefs[name].keys) for k, entry in entries.items()}
    photos = [_wanted(entry, briefs) for entry in table.get("photos", ())]
    for one in photos:
        if sum((one.environment, one.showing) == (p.environment, p.showing) for p in photos) > 1:
            raise InputError(f"{one.environment} is listed twice alike; list it once, with a count")
    telling = _telling(photos) if photos else load_checklist(None, briefs).telling
    return Checklist(photos, faults, telling)


def _wanted(table: _PhotoTable, briefs: Mapping[str, Brief]) -> WantedPhoto:
    brief, showing = briefs[environment_named(table["environment"], briefs)], {}
    for name, given in table.get("showing", {}).items():
        if name not in brief.keys:
            raise InputError(f"{brief.name} has no key {name!r}; {suggest(name, brief.keys)}")
        key, showing[name] = brief.keys[name], given if isinstance(given, list) else [given]
        allowed = (True, False) if key.type == "boolean" else key.choices
        if not allowed:
            raise InputError(f"showing.{name}: only a boolean or a choice can tell photos apart")
        if not showing[name] or any(value not in allowed for value in showing[name]):
            raise InputError(f"showing.{name}: {given!r:.40} is no answer to that key ({key.form})")
    which = [
        f"{words_of(k)}: {' or '.join(map(words_of, values))}" for k, values in showing.items()
    ]
    name = subject_of(brief) + (f" ({', '.join(which)})" if which else "")
    name = " ".join(table.get("name", "").split()) or name
    return WantedPhoto(brief.name, name, table.get("count", 1), showing)


def _telling(photos: Sequence[WantedPhoto]) -> dict[str, set[str]]:
    telling: dict[str, set[str]] = {}
    for one in photos:
        telling.setdefault(one.environment, set()).update(one.showing)
    return telling

"""Read a task from its JSON form, checking each field on the way."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any

from realitybench.core.errors import InputError, suggest
from realitybench.core.io.json_text import TooDeep, parse_json
from realitybench.shapes.task import vocabulary as words
from realitybench.shapes.task.consistency import check_consistency
from realitybench.shapes.task.model import Group, InvalidTask, Layout, Relation, Task

Spec = Mapping[str, Any]

_PARAMETERS = [field.name for field in fields(words.Parameters)]
_OPERAND_FIELDS = ("subject", "object", "anchor_a", "anchor_b")


def parse_task(spec: Spec | str) -> Task:
    """Raises InvalidTask if a rule is broken, and InputError for a kind of task we cannot score."""
    if isinstance(spec, str):
        try:
            spec = parse_json(spec)
        except TooDeep as error:
            raise InputError(f"the task is {error}") from None
        except ValueError as error:
            raise InputError(f"the task is not JSON: {error}") from None
    task = _mapping(spec, "the task")
    _refuse_other_formats(task)

    groups: dict[str, Group] = {}
    for entry in _entries(task, "objects"):
        group = _group(entry)
        if groups.setdefault(group.id, group) is not group:
            raise InvalidTask("groups", f"the id {group.id!r} is used twice")
    if not groups:
        raise InvalidTask("groups", "'objects' lists no group")

    parsed = Task(
        background=_background(task.get("background")),
        groups=groups,
        relations=tuple(_relation(entry, groups) for entry in _entries(task, "relations")),
        forbidden=tuple(filter(None, map(_forbidden, _entries(task, "forbidden")))),
    )
    check_consistency(parsed)
    return parsed


def _refuse_other_formats(task: Spec) -> None:
    # These tasks may be valid under other rules, so a score of 0 would be a wrong score.
    version = _get(task, "verifier_version", words.FORMAT)
    if version != words.FORMAT:
        raise InputError(f"the task's verifier_version is {version!r}, not {words.FORMAT!r}")
    modality = _known(_get(task, "modality", "image"), ("image", "video"), "modality")
    if modality == "video" or task.get("temporal"):
        raise InputError("the task is for a video, and only still images can be verified")


def _background(background: object) -> str | None:
    if not background:
        return None
    colour = _mapping(background, "'background'").get("color")
    return _known(colour, words.BACKGROUNDS, "background colour")


def _forbidden(entry: Spec) -> str | None:
    if entry.get("type") == "text":
        return "text"
    colour = entry.get("color")
    return None if colour is None else _known(colour, words.COLOURS, "forbidden colour")


def _group(entry: Spec) -> Group:
    name = entry.get("id")
    if not isinstance(name, str) or not name:
        raise InvalidTask("groups", f"a group's id must be a non-empty string, not {name!r}")
    if entry.get("size") is not None:
        raise InvalidTask("groups", f"{name!r} has a 'size'; state sizes as relations")
    exact = _known(_get(entry, "count_mode", "exact"), words.COUNT_MODES, "count mode") == "exact"
    limit_field = "count" if exact else "max_count"
    limit = _integer(_get(entry, limit_field, 0), limit_field)
    if limit <= 0:
        raise InvalidTask("groups", f"{name!r} needs a positive {limit_field!r}")
    layout = entry.get("layout")
    return Group(
        id=name,
        colour=_known(entry.get("color"), words.COLOURS, "colour"),
        shape=_known(_get(entry, "shape", "circle"), words.SHAPES, "shape"),
        exact=exact,
        count=_integer(_get(entry, "count", 0), "count"),
        limit=limit,
        layout=_layout(_mapping(layout, "'layout'")) if layout else None,
    )


def _layout(layout: Spec) -> Layout:
    kind = _known(layout.get("type"), words.LAYOUTS, "layout type")
    if kind == "regions":
        zones = tuple(_known(zone, words.ZONES, "zone") for zone in _list(layout, "regions"))
        if not zones:
            raise InvalidTask("layouts", "'regions' lists no zone")
        return Layout(kind, zones=zones)
    if kind == "grid_cells":
        rows, columns = (_integer(_get(layout, side, 0), side) for side in ("rows", "cols"))
        if rows <= 0 or columns <= 0:
            raise InvalidTask("layouts", "a grid needs positive 'rows' and 'cols'")
        cells = frozenset(_cell(cell, rows, columns) for cell in _list(layout, "cells"))
        return Layout(kind, rows=rows, columns=columns, cells=cells)
    return Layout(kind)


def _cell(cell: object, rows: int, columns: int) -> tuple[int, int]:
    if isinstance(cell, list | tuple) and len(cell) == 2:
        row, column = (_integer(index, "cells") for index in cell)
        if 0 <= row < rows and 0 <= column < columns:
            return row, column
    raise InvalidTask("layouts", f"{cell!r} is not a [row, column] in a {rows}×{columns} grid")


def _relation(entry: Spec, groups: Mapping[str, Group]) -> Relation:
    kind = _known(entry.get("type"), words.RELATIONS, "relation type")

    def is_group(name: object) -> bool:
        return isinstance(name, str) and name in groups

    def operand(name: object, field: str) -> str:
        if not is_group(name):
            problem = "is missing" if name is None else f"is {name!r}, which names no group"
            raise InvalidTask("operands", f"the {field!r} of {kind} {problem}")
        return str(name)

    subject = operand(entry.get("subject"), "subject")
    others = tuple(operand(entry.get(field), field) for field in _other_fields(kind, entry))
    listed = entry.get("references")
    named = list(listed) if isinstance(listed, list | tuple) else []
    references = None
    if kind in words.EXTREMES and listed is not None:
        if not named:
            raise InvalidTask("operands", f"the 'references' of {kind} must be a non-empty list")
        references = tuple(operand(name, "references") for name in named)
    operands = tuple(str(n) for n in (*map(entry.get, _OPERAND_FIELDS), *named) if is_group(n))
    if len(set(operands)) < len(operands):
        raise InvalidTask("operands", f"{kind} names a group twice")
    given = {key: _number(entry[key], key) for key in _PARAMETERS if entry.get(key) is not None}
    return Relation(kind, subject, others, references, operands, words.Parameters(**given))


def _other_fields(kind: str, entry: Spec) -> tuple[str, ...]:
    """The fields besides `subject` in which this type of relation needs a group."""
    if kind in words.TRIPLES:
        return "anchor_a", "anchor_b"
    if kind in (*words.EXTREMES, *words.GROUP_ALIGNMENTS, "not_all_same_size"):
        return ()
    if kind == "all_same_size" and entry.get("object") is None:
        return ()
    return ("object",)


def _get(entry: Spec, key: str, default: object) -> object:
    """Null counts as absent: a task that went through a table has null in every unused field."""
    value = entry.get(key)
    return default if value is None else value


def _known(name: object, known: Sequence[str], what: str) -> str:
    if not isinstance(name, str) or name not in known:
        raise InvalidTask("names", f"{name!r} is not a known {what}; {suggest(name, known)}")
    return name


def _mapping(value: object, what: str) -> Spec:
    if not isinstance(value, Mapping):
        raise InvalidTask("types", f"{what} must be a JSON object, not {value!r:.60}")
    return value


def _list(entry: Spec, key: str) -> Sequence[object]:
    value = _get(entry, key, ())
    if not isinstance(value, list | tuple):
        raise InvalidTask("types", f"{key!r} must be a list, not {value!r:.60}")
    return value


def _entries(task: Spec, key: str) -> list[Spec]:
    return [_mapping(entry, f"each entry of {key!r}") for entry in _list(task, key)]


def _number(value: Any, key: str) -> float:
    try:
        if math.isfinite(number := float(value)):
            return number
    except (TypeError, ValueError, OverflowError):
        pass
    raise InvalidTask("types", f"{key!r} must be a finite number, not {value!r:.60}")


def _integer(value: object, key: str) -> int:
    number = _number(value, key)
    if not number.is_integer():
        raise InvalidTask("types", f"{key!r} must be a whole number, not {value!r}")
    return int(number)

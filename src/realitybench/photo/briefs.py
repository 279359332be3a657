"""An environment's brief: what its photo must show, and what a reviewer reads from it."""

import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from realitybench.core.errors import InputError, suggest
from realitybench.core.io.toml_files import read_toml

FORMAT = 1
BUILT_IN = Path(__file__).with_name("environments")
VERDICT = "adequate"  # the key that every reply has

_PLAIN_TYPES = {
    "boolean": "true or false",
    "integer": "integer",
    "number": "number",
    "text": "string",
}
TYPES = (*_PLAIN_TYPES, "choice", "list")
_FIELD_TYPES = ("boolean", "integer", "text")  # those that are compared exactly
SCORED = ("acceptable", "always", "never")  # on which photos


@dataclass(frozen=True)
class AnswerKey:
    RELEASED = ("type", "question", "choices", "tolerance", "fields", "scored")  # as on `Truth`

    type: str  # one of TYPES, or "digits" for text whose leading zeros are not compared
    question: str = ""
    choices: tuple[str, ...] = ()
    tolerance: float = 0.0  # of a number; the limit itself is right
    fields: Mapping[str, str] = field(default_factory=dict)  # the types within a list's entries
    scored: str = "acceptable"
    # Of "digits": they are compared after all. It follows from the answers, so no digest needs it.
    zeros_kept: bool = field(default=False, compare=False)

    @property
    def placeholder(self) -> Any:
        """A value of the right type, for when there is none to give."""
        empty = {"boolean": False, "integer": 0, "number": 0, "list": []}
        return self.choices[0] if self.choices else empty.get(self.type, "")

    @property
    def form(self) -> str:
        """The type, as the prompt words it."""
        if self.type == "choice":
            return "one of " + ", ".join(map(_quoted, self.choices))
        if self.type == "list":
            entry = ", ".join(f"{_quoted(n)}: {_PLAIN_TYPES[t]}" for n, t in self.fields.items())
            return f"list of {{{entry}}}" if entry else "list of strings"
        return _PLAIN_TYPES[self.type]


@dataclass(frozen=True)
class Brief:
    name: str
    domain: str
    setting: str
    requirement: str
    keys: Mapping[str, AnswerKey]  # besides the verdict

    @property
    def unworded_keys(self) -> dict[str, AnswerKey]:
        """The keys without their wording, which changes no grade."""
        return {name: replace(key, question="") for name, key in self.keys.items()}

    @property
    def prompt(self) -> str:
        verdict = AnswerKey("boolean", "Does the photo meet the requirement?")
        asked = {VERDICT: verdict, **self.keys}
        lines = [f"- {_quoted(name)} ({key.form}): {key.question}" for name, key in asked.items()]
        parts = [
            self.setting,
            f"Photo requirement: {self.requirement}",
            "First decide whether the photo meets the requirement. Judge the photo, not the work "
            "or the thing that it shows." + (" Then record what it documents." * bool(self.keys)),
            "Reply with one bare JSON object: no code fence and no other text. "
            "It must have exactly these keys, with values of these types:\n" + "\n".join(lines),
            "Answer every key even if the photo is inadequate. Where you cannot tell, give your "
            "best guess and never null.",
        ]
        return "\n\n".join(filter(None, parts))


@cache
def built_in_briefs() -> Mapping[str, Brief]:
    return briefs_in(BUILT_IN)


def briefs_in(path: Path) -> dict[str, Brief]:
    """Of one file, or of a folder of them."""
    files = brief_files(path) if path.is_dir() else [path]
    if not files:
        raise InputError(f"{path} holds no brief, which is a .toml file")
    return {file.stem: read_brief(file) for file in files}


def brief_files(folder: Path) -> list[Path]:
    """A folder's TOML files, less rule files and hidden ones."""
    files = [path for path in folder.glob("[!.]*") if path.suffix.lower() == ".toml"]
    return sorted(path for path in files if path.stem.lower().split(".")[-1] != "rules")


def read_brief(path: Path) -> Brief:
    """The environment is named after the file."""
    return read_toml(path, "a usable brief", FORMAT, lambda table: _brief(path.stem, table))


def _brief(name: str, table: dict[str, Any]) -> Brief:
    _only(table, ("domain", "setting", "requirement", "keys"), "")
    keys = table.get("keys", {})
    if not isinstance(keys, dict) or not all(isinstance(key, dict) for key in keys.values()):
        raise InputError("each answer key must be a table, such as [keys.serial]")
    if VERDICT in keys:
        raise InputError(f"{VERDICT!r} is always asked, so it cannot be among the keys")
    return Brief(
        name,
        _text(table, "domain", "", default="own"),
        _text(table, "setting", "", default=""),
        _text(table, "requirement", ""),
        {key: _key(entry, f"keys.{key}.") for key, entry in keys.items()},
    )


def _key(table: dict[str, Any], place: str) -> AnswerKey:
    kind = _one_of(table.get("type"), TYPES, f"{place}type")
    own = {"choice": ["choices"], "number": ["tolerance"], "list": ["fields"]}.get(kind, [])
    _only(table, ("question", "type", "scored", *own), place)
    choices, fields = table.get("choices", []), table.get("fields", {})
    words = isinstance(choices, list) and all(isinstance(c, str) and c.strip() for c in choices)
    if kind == "choice" and not (words and len(choices) > 1):
        raise InputError(f'{place}choices must be two or more words, such as ["front", "rear"]')
    tolerance = table.get("tolerance", 0)
    if type(tolerance) not in (int, float) or not 0 <= tolerance < math.inf:
        raise InputError(f"{place}tolerance must be a number, 0 or more")
    if not isinstance(fields, dict):
        raise InputError(f'{place}fields must be like {{ name = "text", amps = "integer" }}')
    return AnswerKey(
        kind,
        _text(table, "question", place),
        tuple(choices),
        float(tolerance),
        {name: _one_of(t, _FIELD_TYPES, f"{place}fields.{name}") for name, t in fields.items()},
        _one_of(table.get("scored", "acceptable"), SCORED, f"{place}scored"),
    )


def _only(table: Mapping[str, Any], known: tuple[str, ...], place: str) -> None:
    for name in table:
        if name not in known:
            raise InputError(f"{place}{name} has no meaning here; {suggest(name, known)}")


def _one_of(value: object, known: Iterable[str], place: str) -> str:
    if isinstance(value, str) and value in known:
        return value
    given = "is missing" if value is None else f"cannot be {value!r:.40}"
    raise InputError(f"{place} {given}; {suggest(value, known)}")


def _text(table: Mapping[str, Any], name: str, place: str, default: str | None = None) -> str:
    value = table.get(name, default)
    if not isinstance(value, str) or (default is None and not value.strip()):
        raise InputError(f"{place}{name} must be given, as text in quotes")
    return " ".join(value.split())  # a long text may be wrapped in the file


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)

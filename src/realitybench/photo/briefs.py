"""An environment's brief: what its photo must show, and what a reviewer reads from it."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, Literal, Required

from typing_extensions import TypedDict

from realitybench.core.errors import InputError, suggest
from realitybench.core.io.records import load
from realitybench.core.io.toml_files import read_toml
from realitybench.photo.problems import PROBLEMS

FORMAT = 1
# Users have paid for answers to the released briefs' prompts, so those never change. Today's
# scenes have briefs of their own.
RELEASED, FIELD = Path(__file__).with_name("released"), Path(__file__).with_name("environments")
VERDICT = "adequate"  # the key that every reply has

_PLAIN_TYPES = {
    "boolean": "true or false",
    "integer": "integer",
    "number": "number",
    "text": "string",
}


class _KeyTable(TypedDict, total=False):
    """One thing to read from the photo. The key `adequate` is always asked, and has no table."""

    # The answer's type.
    type: Required[Literal["boolean", "integer", "number", "text", "choice", "list"]]
    question: Required[str]  # What the model is asked.
    choices: list[str]  # For a choice: the words to choose from.
    tolerance: float  # For a number: how far off a right answer may be. By default it is 0.
    # For a list: the fields of each entry, as in `{ name = "text", amps = "integer" }`. Without
    # them, the entries are text.
    fields: dict[str, Literal["boolean", "integer", "text"]]
    # The photos on which it is scored. By default they are the acceptable ones.
    scored: Literal["acceptable", "always", "never"]


class FaultTable(TypedDict, total=False):
    """The readings of one key that mean faulty work."""

    means: Required[str]  # The fault, in plain words.
    values: list[bool | int | str]  # These readings are faults.
    below: float  # So is a number under this.
    above: float  # So is a number over this.


class _BriefTable(TypedDict, total=False):
    __pydantic_config__ = {"extra": "forbid", "strict": True, "allow_inf_nan": False}  # type: ignore[misc]  # noqa: RUF012
    domain: str  # A tag to group results by, such as "solar".
    setting: str  # A sentence that opens the prompt.
    requirement: Required[str]  # What an acceptable photo shows.
    keys: dict[str, _KeyTable]  # What to read from the photo, by name.
    faults: dict[str, FaultTable]  # The readings that mean faulty work, by key.


@dataclass(frozen=True)
class AnswerKey:
    RELEASED = ("type", "question", "choices", "tolerance", "fields", "scored")  # as on `Truth`

    type: str  # as in a brief, or "digits" for text whose leading zeros are not compared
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

    @property
    def schema(self) -> dict[str, Any]:
        """The type, in JSON Schema."""
        if self.type == "choice":
            return {"type": "string", "enum": list(self.choices)}
        if self.type == "list":
            fields = {name: AnswerKey(kind) for name, kind in self.fields.items()}
            return {
                "type": "array",
                "items": object_schema(fields) if fields else {"type": "string"},
            }
        return {"type": "string" if self.type in ("text", "digits") else self.type}


def object_schema(keys: Mapping[str, AnswerKey]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": {name: key.schema for name, key in keys.items()},
        "required": list(keys),
        "additionalProperties": False,
    }


def reply_schema(keys: Mapping[str, AnswerKey]) -> dict[str, Any]:
    return object_schema({VERDICT: AnswerKey("boolean"), **keys})


def problems_key(keys: Collection[str]) -> str:
    """Where a field reply lists its problems. A user's brief may have taken the usual name."""
    name = "problems"
    while name in keys:
        name = f"photo_{name}"
    return name


def field_schema(keys: Mapping[str, AnswerKey]) -> dict[str, Any]:
    """Of a reply to `Brief.field_prompt`."""
    properties = {
        VERDICT: {"type": "boolean"},
        problems_key(keys): {"type": "array", "items": {"type": "string", "enum": list(PROBLEMS)}},
        **{name: {"anyOf": [key.schema, {"type": "null"}]} for name, key in keys.items()},
    }
    return {**object_schema({}), "properties": properties, "required": list(properties)}


@dataclass(frozen=True)
class Fault:
    """The readings of one key that mean faulty work."""

    means: str = field(compare=False)  # in plain words
    values: tuple[bool | int | str, ...] = ()
    below: float | None = None
    above: float | None = None

    def shown_by(self, reading: Any) -> bool:
        if isinstance(reading, bool) or not isinstance(reading, int | float):
            return any(type(reading) is type(one) and reading == one for one in self.values)
        is_low = self.below is not None and reading < self.below
        is_high = self.above is not None and reading > self.above
        return is_low or is_high or any(type(one) is int and reading == one for one in self.values)


@dataclass(frozen=True)
class Brief:
    name: str
    domain: str
    setting: str
    requirement: str
    keys: Mapping[str, AnswerKey]  # besides the verdict
    faults: Mapping[str, Fault] = field(default_factory=dict)  # by key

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

    @property
    def field_prompt(self) -> str:
        """Also asks what is wrong with the photo, and allows null."""
        lines = [
            f"- {_quoted(VERDICT)} (true or false): Does the photo meet the requirement?",
            f"- {_quoted(problems_key(self.keys))} (list of strings): In which ways does it miss "
            "the requirement? The list is empty if the photo is adequate. Choose from:",
            *(f"  - {_quoted(name)}: {problem.meaning}" for name, problem in PROBLEMS.items()),
            *(f"- {_quoted(n)} ({k.form}, or null): {k.question}" for n, k in self.keys.items()),
        ]
        parts = [
            self.setting,
            f"Photo requirement: {self.requirement}",
            "First decide whether the photo meets the requirement. Judge the photo, not the work "
            "or the thing that it shows: a clear photo of faulty work is adequate."
            + (" Then record what it documents." * bool(self.keys)),
            "Reply with one bare JSON object: no code fence and no other text. "
            "It must have exactly these keys, with values of these types:\n" + "\n".join(lines),
            "Give every key even if the photo is inadequate. Give null for what cannot be read "
            "from the photo. On an adequate photo, every key can be read." * bool(self.keys),
        ]
        return "\n\n".join(filter(None, parts))


@cache
def built_in_briefs() -> Mapping[str, Brief]:
    """As released: for users' own photos, and for sets without field prompts."""
    return briefs_in(RELEASED)


@cache
def field_briefs() -> Mapping[str, Brief]:
    """Of the scenes that are rendered today."""
    return briefs_in(FIELD)


@cache
def review_briefs() -> Mapping[str, Brief]:
    """For a firm's photos. They ask for nothing that only our scenes have, such as a car's tag."""
    return {**field_briefs(), **briefs_in(Path(__file__).with_name("review") / "briefs")}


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


def _brief(name: str, data: object) -> Brief:
    table = load(_BriefTable, data)
    keys = {key: _key(entry, f"keys.{key}.") for key, entry in table.get("keys", {}).items()}
    if VERDICT in keys:
        raise InputError(f"{VERDICT!r} is always asked, so it cannot be among the keys")
    domain, setting = _unwrapped(table.get("domain", "own")), _unwrapped(table.get("setting", ""))
    faults = {key: read_fault(entry, key, keys) for key, entry in table.get("faults", {}).items()}
    requirement = _unwrapped(table["requirement"], "requirement")
    return Brief(name, domain, setting, requirement, keys, faults)


def read_fault(table: FaultTable, name: str, keys: Mapping[str, AnswerKey]) -> Fault:
    if name not in keys:
        raise InputError(f"faults.{name} names no key; {suggest(name, keys)}")
    key, values = keys[name], tuple(table.get("values", ()))
    has_limit = "below" in table or "above" in table
    if not (values or has_limit):
        raise InputError(f"faults.{name} needs values, below or above")
    if has_limit and key.type not in ("integer", "number"):
        raise InputError(f"faults.{name}: below and above are only for a number")
    kind = {"boolean": bool, "integer": int, "choice": str, "text": str}.get(key.type)
    for value in values:
        if type(value) is not kind or (key.choices and value not in key.choices):
            raise InputError(f"faults.{name}: {value!r} is no answer to that key ({key.form})")
    means = _unwrapped(table["means"], f"faults.{name}.means")
    return Fault(means, values, table.get("below"), table.get("above"))


def _key(table: _KeyTable, place: str) -> AnswerKey:
    kind, choices = table["type"], tuple(table.get("choices", ()))
    for setting, owner in {"choices": "choice", "tolerance": "number", "fields": "list"}.items():
        if setting in table and kind != owner:
            raise InputError(f"{place}{setting} is only for a key of the type {owner!r}")
    if kind == "choice" and not (len(choices) > 1 and all(map(str.strip, choices))):
        raise InputError(f'{place}choices must be two or more words, such as ["front", "rear"]')
    if (tolerance := table.get("tolerance", 0.0)) < 0:
        raise InputError(f"{place}tolerance must be a number, 0 or more")
    question, fields = _unwrapped(table["question"], f"{place}question"), table.get("fields", {})
    return AnswerKey(kind, question, choices, tolerance, fields, table.get("scored", "acceptable"))


def _unwrapped(text: str, required_as: str = "") -> str:
    if required_as and not text.strip():
        raise InputError(f"{required_as} cannot be empty")
    return " ".join(text.split())


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)

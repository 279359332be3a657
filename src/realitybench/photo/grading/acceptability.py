"""Whether a frame is acceptable: its stored measurements against a rule file's limits."""

import math
import re
import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, NotRequired

import tomli_w
from typing_extensions import TypedDict

from realitybench.core.errors import InputError, suggest
from realitybench.core.io.digests import data_sha256
from realitybench.core.io.files import write_whole
from realitybench.core.io.records import load
from realitybench.core.io.text import open_text
from realitybench.core.io.toml_files import MOST_BYTES, read_toml
from realitybench.photo.briefs import FIELD, RELEASED
from realitybench.photo.problems import BLOCKED, CUT_OFF, PROBLEMS, WRONG_SUBJECT, problems_of

FORMAT = 1

# By check. None where nothing could be measured, as when the subject is out of the frame.
Measurements = Mapping[str, float | None]


class Quantity(NamedTuple):
    more_is_better: bool
    meaning: str


CHECKS = {
    "in_frame": Quantity(True, "room between the subject and the photo's edge, in photo heights"),
    "unoccluded": Quantity(True, "share of the subject that nothing hides"),
    "distance": Quantity(False, "metres from the lens to the subject"),
    "view_angle": Quantity(False, "degrees from square on"),
    "resolution": Quantity(True, "pixels across the smallest detail that must be made out"),
    "sharpness": Quantity(True, "share of that detail's edge strength that the photo keeps"),
    "contrast": Quantity(True, "its light minus its dark, from 0 to 1"),
    "lean": Quantity(False, "degrees by which a tape is out of square with the roof"),
}


class Limit(NamedTuple):
    limit: float
    margin: float  # a measurement this near the limit could be called either way

    def room(self, check: str, measured: float | None) -> float:
        """How far a measurement is on the good side of the limit."""
        if measured is None:
            return -math.inf
        return measured - self.limit if CHECKS[check].more_is_better else self.limit - measured


Rule = Mapping[str, Limit]  # by check
Rules = Mapping[str, Rule]  # by environment


class Acceptability(NamedTuple):
    failed: tuple[str, ...]
    clear: bool  # False if it turns on a measurement within the margin of its limit

    @property
    def acceptable(self) -> bool:
        return not self.failed


def judge(measurements: Measurements, rule: Rule) -> Acceptability:
    room = {check: limit.room(check, measurements.get(check)) for check, limit in rule.items()}
    plainly_fails = any(room[check] < -rule[check].margin for check in rule)
    plainly_passes = all(room[check] >= rule[check].margin for check in rule)
    return Acceptability(tuple(c for c in rule if room[c] < 0), plainly_fails or plainly_passes)


class Shortcomings(NamedTuple):
    problems: tuple[str, ...]  # that the photo plainly has
    arguable: tuple[str, ...]  # naming one of these is neither right nor wrong


def shortcomings(measurements: Measurements, rule: Rule) -> Shortcomings:
    if all(value is None for value in measurements.values()):  # the scene has no such subject
        return Shortcomings((WRONG_SUBJECT,), (CUT_OFF,))
    room = {c: rule[c].room(c, measurements[c]) for c in rule if measurements.get(c) is not None}
    plain = problems_of(c for c in room if room[c] < -rule[c].margin)
    plain = plain or problems_of(judge(measurements, rule).failed)
    near = problems_of(c for c in room if room[c] < rule[c].margin)
    if BLOCKED in plain:  # a detail that is covered is neither sharp nor blurred
        plain = tuple(name for name in plain if name not in problems_of(("sharpness", "contrast")))
    if len(room) < len(rule):  # so little of it is in the frame that nothing else can be told
        plain, near = (CUT_OFF,) if CUT_OFF in plain else plain, tuple(PROBLEMS)
    return Shortcomings(plain, tuple(name for name in near if name not in plain))


def persons_error(check: str, limit: float) -> float:
    """By how much someone who looks at a photo misjudges a measurement near this limit."""
    return {
        "in_frame": 0.008,
        "unoccluded": 0.03,
        "distance": 0.16 * limit,
        "view_angle": min(7.0, limit / 3),
        "resolution": 0.15 * limit,
        "sharpness": 0.08,
        "contrast": 0.2 * limit,
        "lean": 2.0,
    }[check]


def with_persons_error(rule: Rule) -> Rule:
    return {
        check: Limit(limit, max(margin, round(persons_error(check, limit), 4)))
        for check, (limit, margin) in rule.items()
    }


@cache
def released_rules() -> Rules:
    return _read(RELEASED / "rules.toml")


@cache
def default_rules() -> Rules:
    files = sorted(FIELD.glob("*.rules.toml"))
    return {name: rule for path in files for name, rule in _read(path).items()}


def rules_in(path: Path) -> Rules:
    given = _read(path)
    for name in given.keys() - default_rules().keys():
        hint = suggest(name, default_rules())
        raise InputError(f"{path}: there is no environment {name!r}; {hint}")
    return given


class _LimitTable(TypedDict):
    __pydantic_config__ = {"extra": "forbid", "strict": True, "allow_inf_nan": False}  # type: ignore[misc]  # noqa: RUF012
    limit: float
    margin: NotRequired[float]


def parse_rules(tables: object) -> Rules:
    return {
        name: {check: _limit(name, check, entry) for check, entry in table.items()}
        for name, table in load(dict[str, dict[str, Any]], tables).items()
    }


def write_fitted(path: Path, fitted: Rules) -> None:
    """Adds to the file. Of what it holds, only an earlier fit that nobody has edited gives way."""
    held, text = dict[str, Rule](), tomli_w.dumps({"format": FORMAT})
    if path.exists():
        held = dict(rules_in(path))
        with open_text(path, "TOML", MOST_BYTES) as file:
            text = file.read().replace("\r\n", "\n").rstrip() + "\n"
    for name, rule in fitted.items():
        table = _fitted_table(name, rule)
        if name not in held:
            text += f"\n{table}"
        elif earlier := _unedited_fit(text, name, held[name]):
            text = text.replace(earlier, table)
        elif _fitted_table(name, held[name]) != table:
            raise InputError(
                f"{path} has limits for {name} that are not marked as fitted, or were edited "
                f"since; choose another --out, or delete [{name}] from it"
            )
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, text.encode())


def _fitted_table(name: str, rule: Rule) -> str:
    """The checksum in its heading no longer fits once a limit is edited."""
    limits = {c: {k: float(f"{v:.6g}") for k, v in rule[c]._asdict().items()} for c in rule}
    lines = tomli_w.dumps({name: limits}) if limits else ""
    return f"[{name}]  # fitted {data_sha256(lines):.8}\n{lines}"


def _unedited_fit(text: str, name: str, rule: Rule) -> str | None:
    found = re.search(rf"\[{name}]  # fitted (\w+)\n((?:\w+ = .*\n|\n?\[{name}\..*\n)*)", text)
    if found and found[1] == data_sha256(found[2])[:8]:
        return found[0] if parse_rules(tomllib.loads(found[0]))[name] == rule else None
    return None


def _read(path: Path) -> Rules:
    return read_toml(path, "a rule file", FORMAT, parse_rules)


def _limit(name: str, check: str, entry: object) -> Limit:
    if check not in CHECKS:
        raise InputError(f"there is no check {check!r}; {suggest(check, CHECKS)}")
    table = entry if isinstance(entry, dict) else {"limit": entry}
    given = load(_LimitTable, table, f"{name}.{check}")
    if (margin := given.get("margin", 0.0)) < 0:
        raise InputError(f"{name}.{check}: margin must be 0 or more")
    return Limit(given["limit"], margin)

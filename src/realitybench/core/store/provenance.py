"""The settings that would make a run again, in a form that may be passed on."""

import json
import os
import shlex
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from realitybench.core.errors import InputError
from realitybench.core.io.params import read_headers, read_params
from realitybench.core.run.selection import Selection
from realitybench.core.settings import flag_of
from realitybench.core.store.secrets import WITHHELD, shown

LONGEST_LABEL = 100


def checked_label(label: str) -> str:
    """An empty one is most often a shell's unset variable, and must not resume another run."""
    if not isinstance(label, str) or not label.strip() or not label.isprintable():
        raise InputError("a label is one line of text, such as 2026-03-14 or step-4000")
    if len(label) > LONGEST_LABEL:
        raise InputError(f"a label has at most {LONGEST_LABEL} characters")
    return label.strip()


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def without_secrets(settings: Mapping[str, Any]) -> dict[str, Any]:
    """As JSON data. A judge's settings are a model's, under names that begin with judge_."""
    given = {name: value for name, value in settings.items() if value not in (None, {}, [])}
    kept = {name: _harmless(name.removeprefix("judge_"), value) for name, value in given.items()}
    return dict(json.loads(json.dumps(kept, default=str)))


def _harmless(name: str, value: Any) -> Any:
    match name:
        case "params" | "base_url":
            return shown({name: value})[name]
        case "param":
            return shown({"params": read_params(value, "--judge-param")})["params"]
        case "headers":
            return dict.fromkeys(value, WITHHELD)
        case "header":
            return dict.fromkeys(read_headers(value, "--judge-header"), WITHHELD)
        case "api_key_env":  # it may be the key itself
            return value if value in os.environ else WITHHELD
        case "command":
            return WITHHELD
    return value


def command_line(settings: Mapping[str, Any], selection: Selection) -> str:
    only = [f"{tag}={value}" for tag, values in selection.only.items() for value in values]
    repeats = selection.repeats if selection.repeats > 1 else None
    flags = {**settings, "only": only, "limit": selection.limit, "repeats": repeats}
    words = ["realitybench", "run", str(flags.pop("suite", ""))]
    for name, value in flags.items():
        if isinstance(value, bool):
            words.append(flag_of(name if value else f"no_{name}"))
            continue
        if isinstance(value, Mapping):
            value = [f"{key}={_text(inner)}" for key, inner in value.items()]
        for one in value if isinstance(value, list) else [value] * (value is not None):
            words += [flag_of(name), _text(one)]
    return shlex.join(words)


def _text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)

"""The routing that measured error suggests."""

import hashlib
import json
import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomli_w

from realitybench.core.io.files import write_whole
from realitybench.imagegen import error_rates
from realitybench.imagegen.error_rates import ConfusionCounts, JudgeErrors
from realitybench.imagegen.prompts import NO_CATEGORY
from realitybench.imagegen.routing import FORMAT, Routing

log = logging.getLogger(__name__)

FILE = "proposed-routing.toml"
CHANCE = 0.5


def propose(routing: Routing, measured: Mapping[str, JudgeErrors]) -> Routing:
    """A category that cannot tell the judges apart takes their order over all categories."""
    overall = {name: one.overall for name, one in measured.items()}
    order = sorted(overall, key=lambda name: _loss(overall[name]))
    categories = {}
    for category in next(iter(measured.values())).categories:
        tallies = {name: measured[name].categories[category] for name in order}
        # Labels without a category speak for the default. A suite need not have that name.
        if category != NO_CATEGORY and any(t.error is not None for t in tallies.values()):
            categories[category] = _route(tallies)
    return Routing(
        default=_route(overall),
        vlm_column=False,
        calibration=Path(error_rates.FILE),
        judges=routing.judges,
        categories=categories,
    )


def _route(tallies: Mapping[str, ConfusionCounts]) -> list[str]:
    """An unscored image is better than a guess, so a judge that guesses is no fallback."""
    ranked = sorted(tallies, key=lambda name: _loss(tallies[name]))
    return [name for name in ranked if _loss(tallies[name]) < CHANCE] or ranked[:1]


def _loss(tally: ConfusionCounts) -> float:
    """An undecided image counts as a guess, so that two lucky verdicts do not win."""
    if tally.error is None:
        return 1.0
    share = tally.decided / (tally.decided + tally.undecided)
    return share * tally.error + (1 - share) * CHANCE


def write(routing: Routing, path: Path) -> None:
    """A file that is not as we left it is kept, under another name."""
    if path.exists():
        first, _, rest = (earlier := path.read_bytes()).partition(b"\n")
        if first != _heading(rest):
            kept = path.with_stem(f"{path.stem}-{hashlib.sha256(earlier).hexdigest()[:6]}")
            path.replace(kept)
            log.warning("%s may hold your edits, and is kept as %s", path, kept.name)
    content = as_toml(routing).encode()
    write_whole(path, _heading(content) + b"\n" + content)


def _heading(content: bytes) -> bytes:
    checksum = hashlib.sha256(content).hexdigest()[:12]
    return f"# Proposed by 'realitybench calibrate imagegen' ({checksum}).".encode()


def as_toml(routing: Routing) -> str:
    stored = routing.model_dump(mode="json", exclude_defaults=True, exclude_none=True)
    for judge in stored["judges"].values():
        judge.pop("headers", None)  # their values are never stored
        judge |= {f"price_{name}": price for name, price in judge.pop("prices", {}).items()}
        if params := judge.pop("params", None):  # TOML has no null
            judge["params"] = json.loads(json.dumps(params), object_hook=_without_nulls)
    return tomli_w.dumps({"format": FORMAT, **stored})


def _without_nulls(table: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in table.items() if value is not None}

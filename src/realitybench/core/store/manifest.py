"""run.json: the format's version, the run's identity, and what has been asked of it."""

import json
import math
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from realitybench.core.errors import InputError, describe
from realitybench.core.io.digests import data_sha256
from realitybench.core.io.files import safe_name, write_json
from realitybench.core.io.json_text import STORED_LEVELS, parse_json
from realitybench.core.io.records import check_format, load
from realitybench.core.run.selection import Selection, Slots
from realitybench.core.settings import Prices
from realitybench.core.store.provenance import command_line
from realitybench.core.store.schemas import Count, Identity, Time
from realitybench.core.store.secrets import comparable, sealed
from realitybench.core.types import ItemSet, Slot

FORMAT = 1
FILE = "run.json"
RUNS = Path("runs")
LIMITS = ("max_tokens", "timeout")  # of one answer; only a program has its time in its identity


@dataclass
class Manifest:
    # The suite, the items, the model, and all else that could change an answer.
    identity: dict[str, Any]
    data: str  # Where the items were last read from.
    # Each attempt's limit, filters and repeats.
    selections: list[Selection] = field(default_factory=list)
    prices: Prices = field(default_factory=Prices)  # The prices that the user gave.
    # The id of the latest grading.
    grading: Annotated[str, Field(pattern=r"^[^\W_]+$")] | None = None
    # The judges' prices, by the hash of each judge's identity.
    judge_prices: dict[str, Prices] = field(default_factory=dict)
    summed_up: Count | None = None  # How many of the selections that grading's summary covers.
    questions: str | None = None  # The digest of the items without their truth.
    # For answers made elsewhere: the items that have several, and how many.
    repeats: dict[str, Count] = field(default_factory=dict)
    started: Time | None = None  # When the model's first answer came. Grading does not change it.
    ended: Time | None = None  # When its last answer came.
    version: str | None = None  # The version of RealityBench that last asked the model.
    # The flags that would make the run again, without secrets, folders or the selection.
    settings: dict[str, Any] = field(default_factory=dict)
    title: str | None = None  # The name that a sweep gives the model.

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        path = folder / FILE
        if not path.is_file():
            raise InputError(f"{folder} is not a run folder: it has no {FILE}")
        try:
            stored = parse_json(path.read_bytes(), STORED_LEVELS)
            check_format(folder, stored["format"], FORMAT)
        except InputError:
            raise
        except (ValueError, LookupError, TypeError) as error:
            raise InputError(f"{path} is damaged: {describe(error)}") from None
        manifest = load(cls, stored, f"{path} is damaged")
        load(Identity, manifest.identity, f"{path} is damaged: identity")
        return manifest

    @property
    def label(self) -> str | None:
        return self.identity.get("label")

    @property
    def name(self) -> str:
        return f"{self.series} ({self.label})" if self.label else self.series

    @property
    def series(self) -> str:
        """The model's name, with what else but its label sets the run apart on a page."""
        variant = [f"variant {self.identity['variant']}"] if "variant" in self.identity else []
        turns = [f"{self.turns} turns"] * (self.turns > 1)
        return ", ".join([self.title or self.identity["model"], *variant, *turns])

    @property
    def turns(self) -> int:
        return int(self.identity.get("turns", 1))

    @property
    def commands(self) -> list[str]:
        """Those that would make the run again: one, unless attempts chose different items."""
        if not self.settings:
            return []
        needed = [
            one
            for one in self.selections
            if not any(other != one and other.covers(one) for other in self.selections)
        ]
        return [command_line(self.settings, one) for one in needed]

    def write(self, folder: Path) -> None:
        write_json(
            folder / FILE, {"format": FORMAT, **asdict(self), "identity": sealed(self.identity)}
        )

    def slots(self, items: ItemSet) -> Iterator[Slot]:
        """All that any command has asked of this run, each once."""
        given: dict[str, int] = {}  # by item, how many repeats
        for slot in chain.from_iterable(self._selected(items)):
            if slot.repeat == given.get(slot.item.id, 0):
                given[slot.item.id] = slot.repeat + 1
                yield slot
                yield from (Slot(slot.item, n) for n in range(1, self.repeats.get(slot.item.id, 1)))

    def _selected(self, items: ItemSet) -> Iterator[Slots]:
        """Tags are no part of a run's identity, so an earlier filter may fit nothing by now."""
        stale = 0
        for wanted in self.selections:
            try:
                yield wanted.slots(items)
            except InputError:
                stale += 1
                if stale == len(self.selections):
                    raise


def is_run(path: Path) -> bool:
    return (path / FILE).is_file()


def identify(suite: str, items: ItemSet, model: Mapping[str, Any]) -> dict[str, Any]:
    """As it reads back from the file."""
    identity: dict[str, Any] = json.loads(
        json.dumps({"suite": suite, "items": items.digest, **model})
    )
    return identity


def short_hash(data: Mapping[str, Any]) -> str:
    return data_sha256(data)[:12]


def default_folder(identity: Mapping[str, Any]) -> Path:
    name = f"{identity['suite']}-{safe_name(identity['model'])}-{short_hash(identity)}"
    return RUNS / name


def raised_to(stored: Mapping[str, Any], wanted: Mapping[str, Any]) -> dict[str, Any]:
    """With the wanted limits and turns where they are higher, as a run can go on so."""
    had = {"turns": 1, **dict.fromkeys(LIMITS, math.inf), **stored}
    return {
        **stored,
        **{key: wanted[key] for key in ("turns", *LIMITS) if wanted.get(key, 0) > had[key]},
    }


def differences(stored: Mapping[str, Any], wanted: Mapping[str, Any]) -> list[str]:
    def shown(identity: Mapping[str, Any], key: str) -> str:
        value = sealed(identity).get(key)
        return f"set {value:.12}" if key == "items" else "none" if value is None else repr(value)

    there, here = comparable(stored), comparable(wanted)
    return [
        f"{key} ({shown(stored, key)} there, {shown(wanted, key)} here)"
        for key in {**stored, **wanted}
        if there.get(key) != here.get(key)
    ]

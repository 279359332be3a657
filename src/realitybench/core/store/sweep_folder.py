"""A sweep's folder: sweep.json, beside a run folder for each pair of a model and a suite."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Annotated

from pydantic import Field

from realitybench.core.errors import InputError, describe, name_some
from realitybench.core.io.files import write_json
from realitybench.core.io.json_text import STORED_LEVELS, parse_json
from realitybench.core.io.records import check_format, load
from realitybench.core.store.schemas import Time

FORMAT = 1
FILE = "sweep.json"


@dataclass(frozen=True)
class PairRecord:
    model: str  # its name in the sweep
    suite: str  # with what else tells it from the sweep's other entries
    key: str  # the same under every label, whatever the model's address and settings
    settings: str  # a digest of the run's identity, less its label
    folder: Annotated[str, Field(pattern=r"^\w[\w.-]*$")]


@dataclass
class SweepRecord:
    label: str
    started: Time
    is_dated: bool  # whether we chose the label
    pairs: list[PairRecord] = field(default_factory=list)  # all that are planned, run or not

    @classmethod
    def read(cls, folder: Path) -> "SweepRecord":
        path = folder / FILE
        try:
            stored = parse_json(path.read_bytes(), STORED_LEVELS)
            check_format(folder, stored["format"], FORMAT)
        except InputError:
            raise
        except (ValueError, LookupError, TypeError) as error:
            raise InputError(f"{path} is no record of a sweep: {describe(error)}") from None
        return load(cls, stored, f"{path} is no record of a sweep")

    def write(self, folder: Path) -> None:
        write_json(folder / FILE, {"format": FORMAT, **asdict(self)})


def is_sweep(folder: Path) -> bool:
    return (folder / FILE).is_file()


def sweeps_in(out: Path) -> list[Path]:
    return sorted(file.parent for file in out.glob(f"*/{FILE}"))


def find_sweep(path: Path) -> Path | None:
    """A sweep's --out stands for its label's folder, as long as there is only one."""
    found = [path] if is_sweep(path) else sweeps_in(path)
    if len(found) > 1:
        names = name_some([str(folder) for folder in reversed(found)], 3)
        raise InputError(f"{path} holds the sweeps of several labels; name one, such as {names}")
    return found[0] if found else None

"""Carry a run's answers over to a set that asks the same, and whose truth has been corrected."""

import logging
import shutil
from dataclasses import replace
from pathlib import Path

from realitybench.core.errors import InputError
from realitybench.core.files import whole_file
from realitybench.core.run import artifacts, responses
from realitybench.core.run.costs import Prices
from realitybench.core.run.folder import JUDGING, locked, read_if_same
from realitybench.core.run.manifest import Manifest, default_folder
from realitybench.core.types import ItemSet

log = logging.getLogger(__name__)


class TruthChanged(InputError):
    def __init__(self, run: Path, items: ItemSet) -> None:
        super().__init__(
            f"the truth of {items.source} has changed since {run} was run; "
            "'realitybench score' grades the same answers against it"
        )
        self.items = items


def carry_over(run: Path, items: ItemSet, out: Path | None) -> Path:
    """Gives the new run's folder, which by default is the one that `run` would resume."""
    manifest = Manifest.read(run)
    identity = {**manifest.identity, "items": items.digest}
    out = out or default_folder(identity)
    if out.resolve() == run.resolve():
        raise InputError(f"{run} keeps the grades of the earlier truth; choose another --out")
    with locked(run), locked(out):
        read_if_same(out, identity)
        if responses.Responses(out, Prices()).holds_paid_calls:
            log.info("The truth has changed, and %s already holds answers for it.", out)
            return out
        replace(manifest, identity=identity, data=items.source, grading=None).write(out)
        if (run / artifacts.FOLDER).is_dir():
            shutil.copytree(run / artifacts.FOLDER, out / artifacts.FOLDER, dirs_exist_ok=True)
        for name in (JUDGING, responses.FILE):  # the last makes the copy complete
            if (run / name).exists():
                with (run / name).open("rb") as source, whole_file(out / name) as copy:
                    shutil.copyfileobj(source, copy)
    log.info("The truth has changed, so the answers of %s are graded in %s.", run, out)
    return out

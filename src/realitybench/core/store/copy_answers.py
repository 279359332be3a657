"""Copy a run's answers into one that begins the same: on a corrected set, or with higher limits."""

import logging
import re
import shutil
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from realitybench.core.errors import InputError
from realitybench.core.io.files import whole_file
from realitybench.core.store import artifacts, responses
from realitybench.core.store.folder import JUDGING, locked, read_if_same
from realitybench.core.store.manifest import Manifest, default_folder, differences, raised_to
from realitybench.core.store.responses import Responses
from realitybench.core.types import ItemSet

log = logging.getLogger(__name__)


class TruthChanged(InputError):
    def __init__(self, run: Path, suite: str, items: ItemSet) -> None:
        super().__init__(
            f"the truth of {items.source} has changed since {run} was run; "
            f"'realitybench score {suite} {run}' grades the same answers against it"
        )
        self.items = items


def copy_answers(
    run: Path, items: ItemSet, out: Path | None, wanted: Mapping[str, Any] = {}
) -> Path:
    """Gives the new run's folder, which by default lies beside the old."""
    manifest = Manifest.read(run)
    identity = {**manifest.identity, "items": items.digest}
    is_corrected = items.digest != manifest.identity["items"]
    cause = "The truth has changed" if is_corrected else "A limit is raised"
    if not out:
        # Only a default folder passes on its name: others may hold the same model's other answers.
        named = run if run.name not in ("", "..") else run.resolve()
        name = f"{named.name}-{items.digest[:12]}"
        is_default = named.name == default_folder(manifest.identity).name
        if is_default and _follows_truth(named, manifest.identity):
            name = default_folder(identity).name
        out = named.with_name(name)
    if out.resolve() == run.resolve():
        raise InputError(f"{run} keeps the grades of the earlier truth; choose another --out")
    with locked(run), locked(out):
        is_begun = read_if_same(out, wanted or identity) is not None
        paid, held = _paid_calls(run), _paid_calls(out)
        if is_begun and paid <= held:
            log.info("%s, and %s already holds the answers of %s.", cause, out, run)
            return out
        if not held <= paid:
            raise InputError(f"{out} holds other answers than {run}; choose another --out")
        replace(manifest, identity=identity, data=items.source, grading=None).write(out)
        if (run / artifacts.FOLDER).is_dir():
            shutil.copytree(run / artifacts.FOLDER, out / artifacts.FOLDER, dirs_exist_ok=True)
        for name in (JUDGING, responses.FILE):  # the last makes the copy complete
            if (run / name).exists():
                with (run / name).open("rb") as source, whole_file(out / name) as copy:
                    shutil.copyfileobj(source, copy)
    log.info("%s, so the answers of %s are graded in %s.", cause, run, out)
    return out


def earlier_run(path: Path, identity: Mapping[str, Any], items: ItemSet) -> Path | None:
    """The run under another truth, or with lower limits, that holds this one's calls and more.

    Raises TruthChanged if the folder is itself such a run.
    """
    if _asks_the_same(path, identity, items, or_less=False) and _paid_calls(path):
        raise TruthChanged(path, identity["suite"], items)
    if not _follows_truth(path, identity):
        return None
    calls = {
        run: _paid_calls(run)
        for run in sorted(path.parent.glob(f"{default_folder(identity).name.rpartition('-')[0]}-*"))
        if _asks_the_same(run, identity, items, or_less=True)
        and _follows_truth(run, Manifest.read(run).identity)
    }
    held = _paid_calls(path) if calls else set()
    fuller = [run for run in calls if held < calls[run]]
    return max(fuller, key=lambda run: len(calls[run]), default=None)


def _follows_truth(run: Path, identity: Mapping[str, Any]) -> bool:
    """A baseline does not, since it may have read the old truth."""
    is_baseline = identity["model"].startswith("baseline/")
    # A stored identity may be sealed, and then does not give the hash in its folder's name.
    # Six more digits stand for later weights under the same name.
    start = re.escape(default_folder(identity).name.rpartition("-")[0])
    return bool(re.fullmatch(start + "-[0-9a-f]{12}(-[0-9a-f]{6})?", run.name)) and not is_baseline


def _asks_the_same(run: Path, identity: Mapping[str, Any], items: ItemSet, or_less: bool) -> bool:
    """Of a run that has another identity."""
    try:
        stored = Manifest.read(run)
    except InputError:
        return False
    alike = {**stored.identity, "items": items.digest}
    alike = raised_to(alike, identity) if or_less else alike
    is_other = bool(differences(stored.identity, identity))
    return is_other and stored.questions == items.questions and not differences(alike, identity)


def _paid_calls(run: Path) -> set[str]:
    return Responses(run).paid_calls()

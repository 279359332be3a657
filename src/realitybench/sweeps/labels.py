"""Which label a sweep has, and where that label's runs are."""

import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from realitybench.core.errors import InputError
from realitybench.core.io.files import safe_name
from realitybench.core.store.manifest import short_hash
from realitybench.core.store.provenance import checked_label, timestamp
from realitybench.core.store.sweep_folder import SweepRecord, is_sweep, sweeps_in

SITE = "site"  # beside the labels' folders
RESUMED_FOR_HOURS = 12  # long enough for a night that passes midnight, and short of the next


def choose_sweep(out: Path, label: str | None) -> tuple[Path, SweepRecord]:
    """The one to resume or to begin. Without a label, it is named after the date."""
    now, is_dated = time.time(), label is None
    if label is None:
        since = timestamp(now - RESUMED_FOR_HOURS * 3600)
        for folder, record in stored_sweeps(out):
            if record.is_dated and record.started > since:
                return folder, record
        today = datetime.fromtimestamp(now)
        is_taken = (out / f"{today:%Y-%m-%d}").exists()
        label = f"{today:%Y-%m-%d-%H%M}" if is_taken else f"{today:%Y-%m-%d}"
    label = checked_label(label)
    name = safe_name(label)
    if name != label or name.lower() == SITE:
        name = f"{name}-{short_hash({'label': label})[:6]}".lstrip("-")
    if not is_sweep(folder := out / name):
        return folder, SweepRecord(label, timestamp(now), is_dated)
    if (record := SweepRecord.read(folder)).label != label:
        raise InputError(f"{folder} holds the sweep {record.label!r}; choose another --label")
    return folder, record


def stored_sweeps(out: Path) -> list[tuple[Path, SweepRecord]]:
    """An old night's damaged record must not stop tonight's sweep."""
    found = []
    for folder in sweeps_in(out):
        with suppress(InputError):
            found.append((folder, SweepRecord.read(folder)))
    return found

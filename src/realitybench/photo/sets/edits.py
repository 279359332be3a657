"""A person's corrections to a file that we wrote must outlive the next command."""

import itertools
import logging
from pathlib import Path

log = logging.getLogger(__name__)


def set_aside(path: Path) -> None:
    names = (path.with_stem(f"{path.stem}-edited-{n}") for n in itertools.count(1))
    kept = path.rename(next(name for name in names if not name.exists()))
    log.warning("%s had been edited, and is kept as %s.", path.name, kept)

"""Tell graders apart by their source, so that changing any rule starts a new grading."""

import hashlib
import json
from functools import cache
from pathlib import Path


@cache
def source_sha256(package: Path, *patterns: str) -> str:
    files = [path for pattern in patterns for path in package.glob(pattern)]
    digest = hashlib.sha256()
    for path in sorted(files, key=Path.as_posix):
        digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()


def data_sha256(data: object) -> str:
    """Of JSON data, whatever the order of its keys."""
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()

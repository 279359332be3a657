"""Tell graders apart by their source, so that changing any rule starts a new grading."""

import hashlib
from functools import cache
from pathlib import Path


@cache
def source_sha256(package: Path, *patterns: str) -> str:
    files = [path for pattern in patterns for path in package.glob(pattern)]
    digest = hashlib.sha256()
    for path in sorted(files, key=Path.as_posix):
        digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()

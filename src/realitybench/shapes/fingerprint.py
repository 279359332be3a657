"""Which rules, and which implementation of them, made a result."""

import hashlib
from functools import cache
from pathlib import Path

# The SHA-256 of VVRBench's frozen verifier, whose behaviour ours reproduces.
RULES_SHA256 = "2c3661be030c078e69c53284949524b4473150c67fd23bb294ffaafd7fa64f77"

_SOURCES = (
    *(f"{step}/**/*.py" for step in ("task", "pixels", "regions", "grounding", "constraints")),
    *("ramps.py", "scores.py", "verifier.py"),
)


@cache
def verifier_sha256() -> str:
    """Of our verifier's source, so that changing any rule changes it."""
    package = Path(__file__).parent
    files = [path for pattern in _SOURCES for path in package.glob(pattern)]
    digest = hashlib.sha256()
    for path in sorted(files, key=Path.as_posix):
        digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()

"""Which rules, and which implementation of them, made a result."""

from pathlib import Path

from realitybench.core.fingerprint import source_sha256

# The SHA-256 of VVRBench's frozen verifier, whose behaviour ours reproduces.
RULES_SHA256 = "2c3661be030c078e69c53284949524b4473150c67fd23bb294ffaafd7fa64f77"

_SOURCES = (
    *(f"{step}/**/*.py" for step in ("task", "pixels", "regions", "grounding", "constraints")),
    *("ramps.py", "scores.py", "verifier.py"),
)


def verifier_sha256() -> str:
    return source_sha256(Path(__file__).parent, *_SOURCES)

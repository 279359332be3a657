"""Which rules, and which implementation of them, made a result."""

from pathlib import Path

from realitybench.core.fingerprint import source_sha256
from realitybench.shapes.verdict import Rules

# The SHA-256 of VVRBench's frozen verifier, whose behaviour ours reproduces.
RULES_SHA256 = "2c3661be030c078e69c53284949524b4473150c67fd23bb294ffaafd7fa64f77"

_STEPS = ("task", "pixels", "regions", "grounding", "constraints")
_PUBLISHED = (
    "core/images.py",  # decoding decides the pixels
    *(f"shapes/{step}/**/*.py" for step in _STEPS),
    *(f"shapes/{name}.py" for name in ("ramps", "scores", "verifier")),
)
_SOURCES = {"published": _PUBLISHED, "sound": (*_PUBLISHED, "shapes/sound/**/*.py")}


def verifier_sha256(rules: Rules = "published") -> str:
    return source_sha256(Path(__file__).parents[1], *_SOURCES[rules])

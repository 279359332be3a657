"""Which rules, and which implementation of them, made a result."""

from realitybench.core.io.digests import code_sha256

# The SHA-256 of VVRBench's frozen verifier, whose behaviour ours reproduces.
RULES_SHA256 = "2c3661be030c078e69c53284949524b4473150c67fd23bb294ffaafd7fa64f77"


def verifier_sha256() -> str:
    """Of our implementation of the published rules."""
    return code_sha256("realitybench.shapes.evaluator")

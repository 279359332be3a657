"""The web suite's settings. It has no flags, and `--help` learns that without loading it."""

from dataclasses import dataclass

ALLOW_NO_SANDBOX = "REALITYBENCH_ALLOW_NO_SANDBOX"
NO_SANDBOX = (
    "Chromium's sandbox cannot start here, most often because user namespaces are forbidden, and a "
    "model's page is untrusted code. To run it without, as in a container that holds nothing of "
    f"value, set {ALLOW_NO_SANDBOX}=1"
)


@dataclass(frozen=True)
class Options:
    pass

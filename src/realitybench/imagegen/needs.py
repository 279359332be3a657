"""What `realitybench doctor` checks for the imagegen suite."""

from realitybench.core.extras import installed_version, own_environment_command
from realitybench.core.needs import Need


def needs() -> list[Need]:
    name, purpose = "HPSv3", "for Estimated Preference without --logits or --judge"
    if version := installed_version("hpsv3"):
        return [Need(name, purpose, False, found=version)]
    # It pins an old Transformers, and so gets an environment of its own.
    return [Need(name, purpose, False, command=own_environment_command("preference", "hpsv3"))]

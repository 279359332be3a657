"""The verifier's public functions. NumPy and Numba load at the first call, not on import."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from realitybench.shapes.rules.details import Details, details, invalid_details
from realitybench.shapes.rules.verdict import Rules, Verdict, check_rules
from realitybench.shapes.task.model import InvalidTask
from realitybench.shapes.task.parsing import parse_task

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from realitybench.core.io.images import ImageLike


def verify(image: "ImageLike", task: Mapping[str, Any] | str, *, rules: Rules = "sound") -> Verdict:
    """Decide whether an image shows what a task asks for. It is safe across threads.

    `image` is a file's path or bytes, a Pillow image, an array or a tensor. `task` is a dictionary
    or JSON text. `rules` are our "sound" ones, or VVRBench's "published" ones. Raises InvalidTask,
    naming the rule that the task breaks, or another ValueError for an image that cannot be read.

    The sound rules see what a viewer shows: the first frame, upright, on white, and in sRGB if it
    has an ICC profile. An array may have its channels first or last, and a fourth is transparency.
    Floats run from 0 to 1 if none is over 2, and else to 255. 16-bit values are scaled, and wider
    integers run to 255, to 65,535 or to their type's end, whichever they first fit within a factor
    of two.

    The published rules see what Pillow converts to RGB, so alpha, rotation and profiles are
    ignored. They take an array as H×W×3, from 0 to 255.
    """
    return _verdict(image, task, rules, for_details=False)


def _verdict(
    image: "ImageLike", task: Mapping[str, Any] | str, rules: Rules, for_details: bool
) -> Verdict:
    check_rules(rules)
    parsed, pixels = parse_task(task), graded_pixels(image, rules)
    if rules == "sound":
        from realitybench.shapes.sound import verifier as sound

        return sound.verify_pixels(pixels, parsed)
    from realitybench.shapes.published import verifier as published

    return published.verify_pixels(pixels, parsed, for_details)


def graded_pixels(image: "ImageLike", rules: Rules) -> "NDArray[np.uint8]":
    """The sound rules see what a viewer shows, and the published ones what Pillow converts."""
    from realitybench.core.io.images import as_rgb, as_shown

    return as_shown(image) if rules == "sound" else as_rgb(image)


def score_image_spec(
    image: "ImageLike",
    spec: Mapping[str, Any] | str,
    reward_mode: str = "default",
    *,
    rules: Rules = "published",
) -> tuple[float, Details]:
    """VVRBench's call of the same name: a score and its details. An invalid task scores 0.

    With `rules="sound"`, the details have one more key, `visual_logic_sound_rules`.
    """
    try:
        verdict = _verdict(image, spec, rules, for_details=True)
    except InvalidTask:
        return 0.0, invalid_details(rules)
    score = verdict.reward(reward_mode)
    return score, details(verdict, score)


def score_sample_spec(
    sample: "ImageLike",
    spec: Mapping[str, Any] | str,
    reward_mode: str = "default",
    *,
    rules: Rules = "published",
) -> tuple[float, Details]:
    """VVRBench's call of the same name, for still images."""
    return score_image_spec(sample, spec, reward_mode, rules=rules)

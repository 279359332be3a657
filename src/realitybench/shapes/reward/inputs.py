"""A trainer's images and metadata, as pixels and tasks."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from realitybench.core.errors import InputError
from realitybench.core.io.images import channels_last, in_8_bits
from realitybench.core.io.json_text import parse_json
from realitybench.shapes.rules.verdict import Rules
from realitybench.shapes.verification import graded_pixels

TASK_KEYS = ("visual_spec", "visual_spec_json", "task", "spec")


def pixels_of(image: Any, rules: Rules) -> NDArray[np.uint8] | None:
    """H×W×3, or None if a pixel is NaN or infinite."""
    if hasattr(image, "detach"):  # a Torch tensor, on any device
        image = _from_tensor(image.detach())
    elif hasattr(image, "shape"):
        image = _from_array(np.asarray(image))
    else:
        return graded_pixels(image, rules)
    return None if image is None else graded_pixels(channels_last(image), rules)


def _from_tensor(tensor: Any) -> Any:
    if tensor.is_floating_point():
        if not tensor.isfinite().all():
            return None
        # In the tensor's own type, as the published reward rounds.
        tensor = (tensor * 255).round().clamp(0, 255).byte()
    return tensor.cpu().numpy()


def _from_array(array: NDArray[Any]) -> NDArray[Any] | None:
    if array.dtype.kind in "biuOSU" or not array.size:
        return array
    if array.dtype.kind != "f":  # such as JAX's bfloat16
        array = array.astype(np.float32)
    return in_8_bits(array) if np.isfinite(array).all() else None


def task_of(entry: object) -> Mapping[str, Any] | str:
    """From a row of ours or of VVRBench's, a line of an export, or the task itself."""
    if isinstance(entry, str):
        try:
            entry = parse_json(entry)
        except ValueError:  # an invalid task, as the verifier will say
            return str(entry)
    if isinstance(entry, Mapping):
        for task in [entry] if "objects" in entry else map(entry.get, TASK_KEYS):
            if isinstance(task, str):
                return task
            if isinstance(task, Mapping):
                return dict(_plain(task))
    keys = " or ".join(map(repr, TASK_KEYS[:2]))
    raise InputError(f"the metadata holds no task under {keys}: {entry!r:.80}")


def _plain(part: Any) -> Any:
    """pandas gives the lists and numbers of nested Parquet as NumPy's."""
    if type(part) in (str, int):  # most are, and the tests below are slow
        return part
    if isinstance(part, np.ndarray | np.generic):
        part = part.tolist()
    if isinstance(part, Mapping):
        return {key: _plain(value) for key, value in part.items()}
    return list(map(_plain, part)) if isinstance(part, list | tuple) else part

"""A trainer's images and metadata, as pixels and tasks."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from realitybench.core.errors import InputError
from realitybench.core.images import as_rgb
from realitybench.core.nesting import parse_json

TASK_KEYS = ("visual_spec", "visual_spec_json", "task", "spec")
_CHANNELS = (1, 3, 4)
# On the 0-255 scale, an image of floats that stays under this is black. So it is on the 0-1 scale.
_UNIT_SCALE_UP_TO = 2.0


def pixels_of(image: Any) -> NDArray[np.uint8] | None:
    """H×W×3, or None if a pixel is NaN or infinite."""
    if hasattr(image, "detach"):  # a Torch tensor, on any device
        image = _from_tensor(image.detach())
    elif hasattr(image, "shape"):
        image = _from_array(np.asarray(image))
    else:
        return as_rgb(image)
    if image is None:
        return None
    if image.ndim == 4 and len(image) == 1:
        image = image[0]
    if image.ndim == 3 and image.shape[0] in _CHANNELS and image.shape[2] not in _CHANNELS:
        image = np.stack(list(image), axis=-1)
    return as_rgb(image)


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
    if not np.isfinite(array).all():
        return None
    return array * 255 if array.max() <= _UNIT_SCALE_UP_TO else array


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
    if isinstance(part, np.ndarray | np.generic):
        part = part.tolist()
    if isinstance(part, Mapping):
        return {key: _plain(value) for key, value in part.items()}
    return list(map(_plain, part)) if isinstance(part, list | tuple) else part

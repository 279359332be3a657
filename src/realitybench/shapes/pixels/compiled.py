"""Compile a function with Numba, once per machine.

Fast-math stays off. Many 8-bit colours lie exactly on a threshold, so the published verdicts
depend on the rounding of each single-precision operation.
"""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeVar, cast

import numba

_Function = TypeVar("_Function", bound=Callable[..., object])


@cache
def _fingerprint(folder: Path) -> str:
    sources = sorted({*folder.glob("*.py"), *Path(__file__).parent.glob("*.py")})
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]


def compiled(function: _Function) -> _Function:
    """For a function that Python calls."""
    # Numba's cache notices only edits to the function's own file. The cache file is named after
    # the function, so this makes a changed threshold in its folder, or in this one, take effect.
    function.__qualname__ += f"_{_fingerprint(Path(function.__code__.co_filename).parent)}"
    try:
        kernel = numba.njit(function, cache=True, nogil=True, error_model="numpy")
    except RuntimeError:  # no writable folder for the cache
        kernel = numba.njit(function, nogil=True, error_model="numpy")
    return cast(_Function, kernel)


def inlined(function: _Function) -> _Function:
    """For a helper that only compiled code calls, so that loops over it can be vectorised."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(_Function, numba.njit(function, forceinline=True, error_model="numpy", **options))

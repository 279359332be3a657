"""Numba, as the rasteriser uses it. Its cache notices only edits to a kernel's own file."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba

_Function = TypeVar("_Function", bound=Callable[..., object])
_OPTIONS = {"error_model": "numpy", "fastmath": True}


def kernel(function: _Function) -> _Function:
    return cast(_Function, numba.njit(function, cache=True, nogil=True, **_OPTIONS))


def helper(function: _Function) -> _Function:
    """For what only kernels call. It may make no array, and so spends no time counting them."""
    return cast(_Function, numba.njit(function, forceinline=True, _nrt=False, **_OPTIONS))

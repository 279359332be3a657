"""Limits by the clock, which stretch on a busy machine so that no page is blamed for it."""

import asyncio
import time
from collections.abc import Awaitable
from typing import TypeVar

import psutil

T = TypeVar("T")

_CORES = psutil.cpu_count() or 1


def slowdown() -> float:
    """With ten processes for each core, ten seconds count as one."""
    return max(float(psutil.getloadavg()[0]) / _CORES, 1)


def fair_seconds_since(start: float) -> float:
    return (time.monotonic() - start) / slowdown()


async def within(seconds: float, work: Awaitable[T]) -> T:
    """As `asyncio.wait_for`, in fair seconds."""
    start, task = time.monotonic(), asyncio.ensure_future(work)
    try:
        while (left := seconds - fair_seconds_since(start)) > 0:
            if (await asyncio.wait([task], timeout=left))[0]:
                return task.result()
        raise TimeoutError
    finally:
        if task.cancel():
            await asyncio.wait([task])

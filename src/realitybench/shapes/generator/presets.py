"""How many tasks each preset has at each level of complexity."""

from bisect import bisect_right
from collections.abc import Mapping
from itertools import accumulate, pairwise
from typing import NamedTuple

from realitybench.core.errors import InputError, suggest

# Raise it with any change to the tasks, prompts or ids that a preset and seed give.
VERSION = 1

_BIN_STARTS = (5, 13, 21, 29, 37, 46, 55, 64, 73)  # bins 1 to 5 are core's, 6 to 9 challenge's


class Preset(NamedTuple):
    quotas: Mapping[int, int]  # by level
    # Presets of one series draw the same tasks in the same order, and differ in how many they keep.
    series: str
    for_training: bool = False
    balanced: bool = False

    @property
    def size(self) -> int:
        return sum(self.quotas.values())

    def scaled(self, count: int) -> dict[int, int]:
        """Quotas that add up to `count`, in the preset's proportions."""
        ends = [
            (count * end + self.size // 2) // self.size for end in accumulate(self.quotas.values())
        ]
        return dict(zip(self.quotas, (b - a for a, b in pairwise([0, *ends])), strict=True))


def _five_bins(per_bin: int) -> dict[int, int]:
    return {
        level: (per_bin + end - 1 - level) // (end - start)
        for start, end in pairwise(_BIN_STARTS[:6])
        for level in range(start, end)
    }


# There are few distinct tasks at the lowest levels.
_EASY = {2: 50, 3: 50, 4: 1400, 5: 3500, 6: 5000} | dict.fromkeys(range(7, 13), 15_000)

PRESETS = {
    "core": Preset(_five_bins(2000), "core"),
    "fast": Preset(dict.fromkeys(range(5, 46), 20), "core"),
    "challenge": Preset(dict.fromkeys(range(46, 82), 20), "challenge", balanced=True),
    "easy": Preset(_EASY, "easy", for_training=True),
    "matched": Preset(_five_bins(20_000), "matched", for_training=True),
}


def find_preset(name: str) -> Preset:
    if name not in PRESETS:
        raise InputError(f"there is no preset {name!r}; {suggest(name, PRESETS)}")
    return PRESETS[name]


def difficulty_bin(level: int) -> int:
    return bisect_right(_BIN_STARTS, level)

"""Which frames a set has."""

from collections.abc import Sequence

from realitybench.core.errors import InputError, suggest
from realitybench.photo.rendering.frames import BALANCED, POSITIVE, RANDOM, FrameSpec
from realitybench.photo.rendering.scene.variety import FIELD, LEVELS

# Random and positive frames, as many as RealityBench v1 has.
_FULL = {
    "breaker_label": (100, 50),
    "equipment_label": (100, 50),
    "horizon_peak": (100, 50),
    "rail_attachment": (100, 50),
    "slope_gauge": (91, 50),
    "tape_gap": (93, 50),
    "wire_adequacy": (100, 0),
    "car_plate": (100, 0),
    "car_view": (87, 0),
    "damage_view": (86, 0),
    "ro_board": (79, 42),
}
# Random, positive and balanced frames.
PRESETS = {
    "sample": dict.fromkeys(_FULL, (3, 2, 0)),
    "field": dict.fromkeys(_FULL, (0, 0, 30)),
    "full": {name: (*sizes, 0) for name, sizes in _FULL.items()},
}
MOST_FRAMES = 1_000_000  # of one environment


def plan(
    preset: str | None,
    environments: Sequence[str],
    count: int | None,
    seed: int,
    level: str = FIELD,
) -> list[FrameSpec]:
    """`count` replaces the preset's random or balanced frames. Alone, it gives random ones."""
    if preset is not None and preset not in PRESETS:
        raise InputError(f"there is no preset {preset!r}; {suggest(preset, PRESETS)}")
    if level not in LEVELS:
        raise InputError(f"there is no level {level!r}; {suggest(level, LEVELS)}")
    for name in environments:
        if name not in _FULL:
            raise InputError(f"there is no environment {name!r}; {suggest(name, _FULL)}")
    if count is not None and not 1 <= count <= MOST_FRAMES:
        raise InputError(f"--count must be from 1 to {MOST_FRAMES:,}")
    sizes = (
        dict.fromkeys(_FULL, (count, 0, 0)) if count and not preset else PRESETS[preset or "sample"]
    )
    recipes = [
        FrameSpec(seed, name, stratum, number, level)
        for name, (random, positive, balanced) in sizes.items()
        if name in environments or not environments
        for stratum, frames in (
            (BALANCED if balanced else RANDOM, count or balanced or random),
            (POSITIVE, positive),
        )
        for number in range(frames)
    ]
    # Environments take turns, which makes the time left a fair guess.
    return sorted(recipes, key=lambda recipe: recipe.number)

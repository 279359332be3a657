"""What lies beyond the neighbours: open country to the horizon, or woods that hide it."""

import numpy as np

from realitybench.photo.environments.props.residential.trees import shrub, tree
from realitybench.photo.rendering.scene.material import Material, colour
from realitybench.photo.rendering.scene.mesh import Prop, together
from realitybench.photo.rendering.scene.place import Array, Rng
from realitybench.photo.rendering.scene.solids import quads, surface

_FIELDS = ("#6c7f3d", "#8f8b4c", "#a89a62", "#587038", "#7c6a4a")
_WOOD = Material(colour("#3f5630"), 1, specular=0, grain=0.6, grain_size=1.5)


def open_country(rng: Rng) -> Prop:
    """Fields and hedgerows, none of which rises above the eye of someone on a roof."""
    corners = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]) * 160
    plots = np.array(
        [(x, y, 0.03) for x in range(-1680, 1600, 160) for y in range(-1680, 1600, 160)]
    )
    plots = plots[np.abs(plots[:, :2] + 80).max(axis=1) > 100]
    crops = np.array([colour(code) for code in _FIELDS])[
        rng.integers(len(_FIELDS), size=len(plots))
    ]
    soil = Material(roughness=1, specular=0, dirt=0.3, dirt_size=25)
    parts = [quads(plots[:, None] + corners, soil, tint=crops[:, None])]
    for radius in (260, 420, 700, 1200, 2200):
        around = np.linspace(0, 2 * np.pi, 1500)
        is_wooded = np.sin(around * rng.integers(5, 12) + rng.uniform(0, 6)) > -0.3
        parts.append(_belt(around, radius, is_wooded * rng.uniform(3.5, 6, len(around))))
    spots = _ring(rng, 50, 65, 200)
    return together([*parts, *(tree(rng, rng.uniform(4, 6.5), 500).at(*spot) for spot in spots)])


def woods(rng: Rng, heading: float) -> Prop:
    """Tall trees across 150° about a heading, with a dark mass behind that leaves no chink."""
    turns = np.radians(heading + np.linspace(-75, 75, 36) + rng.normal(0, 1, 36))
    radii = rng.uniform(52, 68, 36)
    trees = [
        tree(rng, rng.uniform(17, 25), 4000).at(radius * np.cos(turn), radius * np.sin(turn))
        for radius, turn in zip(radii, turns, strict=True)
    ]
    around = np.linspace(0, 2 * np.pi, 900)
    thicket = [shrub(rng, rng.uniform(7, 10)).at(71 * np.cos(t), 71 * np.sin(t)) for t in turns]
    return together([*trees, *thicket]) + _belt(around, 78, rng.uniform(13, 15, len(around)))


def _belt(around: Array, radius: float, heights: Array) -> Prop:
    foot = radius * np.column_stack([np.cos(-around), np.sin(-around), 0 * around])
    top = foot * 1.01 + heights[:, None] * [0, 0, 1]
    return surface([foot, top], _WOOD, tint=np.array([0.4, 1])[:, None, None])


def _ring(rng: Rng, count: int, inner: float, outer: float) -> Array:
    turn, radius = rng.uniform(0, 2 * np.pi, count), rng.uniform(inner, outer, count)
    return np.column_stack([radius * np.cos(turn), radius * np.sin(turn)])

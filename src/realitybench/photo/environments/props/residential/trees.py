"""Trees and shrubs, as clouds of leaves on branches."""

from functools import lru_cache

import numpy as np

from realitybench.photo.rendering.scene.material import Material, colour
from realitybench.photo.rendering.scene.mesh import Mesh, Prop, together
from realitybench.photo.rendering.scene.place import Array, Rng, unit
from realitybench.photo.rendering.scene.sampling import chance
from realitybench.photo.rendering.scene.solids import curve, tube

_LEAF = Material(roughness=0.65, specular=0.15)
_BARK = Material(colour("#5a4c3e"), 0.95, grain=0.4, grain_size=0.03)
_GREENS = ("#5d7a35", "#6f8a3c", "#4c6b34", "#7c8c3e", "#587442", "#8f8a3a")
_KINDS = 12  # of each fineness; turned and stretched, they do not look repeated


def tree(rng: Rng, height: float, leaves: int = 2500) -> Prop:
    """A tree within a few metres needs ten times the leaves."""
    kind, girth = int(rng.integers(_KINDS)), height * rng.uniform(0.9, 1.2)
    return _unit_tree(kind, leaves).scaled(girth, girth, height).at(rz=rng.uniform(0, 360))


def shrub(rng: Rng, size: float, leaves: int = 900) -> Prop:
    centres = rng.normal(0, 0.17, (7, 3)) * [1, 1, 0.6] + [0, 0, 0.35]
    green = colour(_GREENS[rng.integers(4)])
    return _foliage(rng, centres, np.full(7, 0.3), leaves, np.array(green)).scaled(size, size, size)


@lru_cache(maxsize=48)
def _unit_tree(kind: int, leaves: int) -> Prop:
    rng = np.random.default_rng(kind)
    if kind % 4 == 3:  # a conifer
        level = rng.uniform(0, 1, 70) ** 1.5
        turn, reach = rng.uniform(0, 2 * np.pi, 70), 0.17 * (1 - level)
        centres = np.column_stack([reach * np.cos(turn), reach * np.sin(turn), 0.17 + 0.8 * level])
        foliage = _foliage(rng, centres, 0.075 - 0.05 * level, leaves, np.array(colour("#3d5a3a")))
        return foliage + tube([(0, 0, 0), (0, 0, 0.95)], [0.018, 0.003], _BARK, 6)
    outward = unit(rng.normal(0, 1, (46, 3))) * rng.uniform(0.3, 1, (46, 1)) ** 0.4
    centres = outward * [0.3, 0.3, 0.29] + [0, 0, 0.6]
    green = np.array(colour(_GREENS[kind % len(_GREENS)])) * (1.2 if chance(rng) else 1)
    foliage = _foliage(rng, centres, rng.uniform(0.07, 0.125, 46), leaves, green)
    limbs = [
        tube(
            curve([(0, 0, 0), (0, 0, 0.25), tip * [0.5, 0.5, 0.75], tip], 2),
            np.linspace(0.022, 0.002, 7),
            _BARK,
            5,
        )
        for tip in centres[: min(14, leaves // 300 + 1)]
    ]
    return foliage + together(limbs)


def _foliage(rng: Rng, centres: Array, radii: Array, count: int, green: Array) -> Prop:
    """Each leaf is shaded as part of its clump, and darkened within, as many bounces would."""
    clump = rng.choice(len(centres), count, p=radii**2 / (radii**2).sum())
    outward, depth = unit(rng.normal(0, 1, (count, 3))), rng.uniform(0.1, 1, (count, 1)) ** 0.4
    middles = centres[clump] + outward * depth * radii[clump, None] * [1, 1, 0.8]
    size = 2.2 * np.sqrt((radii**2).sum() / count)
    normals = unit(outward + rng.normal(0, 0.55, (count, 3)) + [0, 0, 0.5])
    u = unit(np.cross(normals, rng.normal(0, 1, (count, 3))))
    v = 0.6 * np.cross(normals, u)
    vertices = middles[:, None] + size * np.stack([u, v - 0.6 * u, -v - 0.6 * u], axis=1)
    shade = rng.uniform(0.75, 1.25, len(centres))[clump, None] * rng.uniform(0.8, 1.2, (count, 1))
    tint = (green * shade * (0.35 + 0.65 * depth)).repeat(3, axis=0)
    triangles = np.arange(3 * count).reshape(-1, 3)
    return Prop(
        (Mesh(vertices.reshape(-1, 3), triangles, _LEAF, None, tint, normals.repeat(3, 0)),)
    )

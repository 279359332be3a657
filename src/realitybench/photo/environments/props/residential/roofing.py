"""Roof coverings. x runs along the eave from its middle, y up the slope, and z out of the roof."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from realitybench.photo.environments.props.finishes import VOID
from realitybench.photo.rendering.scene.material import Material, colour
from realitybench.photo.rendering.scene.mesh import Prop
from realitybench.photo.rendering.scene.place import Array, Rng
from realitybench.photo.rendering.scene.rays import first_hits
from realitybench.photo.rendering.scene.sampling import pick
from realitybench.photo.rendering.scene.solids import box, prism, quads, surface

SHINGLE, TILE, METAL = "shingle", "tile", "metal"
COURSE = 0.143  # how much of a shingle shows
BUTT, LAMINATE = 0.004, 0.003  # a shingle's lower edge, and the tabs glued on top of it
SEAM_SPACING, SEAM_HEIGHT = 0.406, 0.035
_TILE_WIDTH, _TILE_COURSE, _TILE_RISE = 0.29, 0.34, 0.05

_COLOURS = {
    SHINGLE: ("#55565a", "#6f6a62", "#7a6753", "#85878a", "#5f5148", "#93866f", "#59615f"),
    TILE: ("#b5603c", "#a4553d", "#c58a62", "#7b6458", "#77797b"),
    METAL: ("#a9adb0", "#4b5054", "#39574a", "#7a3a30", "#c9c5b8", "#4a5f78"),
}


@dataclass(frozen=True)
class Roofing:
    kind: str
    material: Material

    @classmethod
    def sample(cls, rng: Rng, kind: str | None = None) -> "Roofing":
        kind = kind or pick(rng, [SHINGLE, TILE, METAL], [6, 2, 2])
        base, age = colour(pick(rng, _COLOURS[kind])), rng.uniform(0.2, 0.65)
        material = {
            SHINGLE: Material(
                base, 0.9, specular=0.2, grain=0.55, grain_size=0.0016, dirt_size=0.09
            ),
            TILE: Material(base, 0.8, specular=0.3, grain=0.16, grain_size=0.004, dirt_size=0.16),
            METAL: Material(base, 0.4, metallic=0.2, dirt_size=0.2, stretch=(1, 6, 6)),
        }[kind]
        stain = tuple(np.multiply(base, 0.45) + 0.012)
        return cls(kind, material.but(dirt=age * (0.7 if kind == METAL else 1), dirt_colour=stain))

    @property
    def top(self) -> float:
        """How far its highest parts stand above the deck."""
        return {SHINGLE: BUTT + LAMINATE, TILE: _TILE_RISE + 0.03, METAL: SEAM_HEIGHT}[self.kind]

    def cover(self, rng: Rng, width: float, length: float, coarse: bool = False) -> Prop:
        """`coarse` is for a roof that is only seen from afar."""
        if self.kind == SHINGLE:
            return _shingles(rng, self.material, width, length, 3 if coarse else 1)
        if self.kind == TILE:
            return _tiles(rng, self.material, width, length, coarse)
        return _standing_seam(self.material, width, length)

    def ridge(self, rng: Rng, width: float, pitch: float) -> Prop:
        """Caps along x, over a peak at the origin."""
        piece, rise = {SHINGLE: (0.2, 0.012), TILE: (0.4, 0.03), METAL: (3.0, 0.001)}[self.kind]
        y = np.linspace(0.15, -0.15, 9)
        z = self.top + 0.006 - np.hypot(y, 0.02) * np.tan(np.radians(pitch))
        if self.kind == TILE:
            z = z + 0.45 * np.sqrt(0.15**2 - y**2 + 1e-9) - 0.02
        edges = np.linspace(-width / 2, width / 2, round(width / piece) + 1)
        x = np.column_stack([edges[:-1], edges[:-1], edges[:-1] + 0.001, edges[1:]])[..., None]
        lift = np.array([0, rise, rise, 0])[:, None]
        points = np.stack(np.broadcast_arrays(x, y, z + lift), axis=-1)
        shade = rng.uniform(0.75, 1.1, (len(x), 1, 1, 1)) if self.kind != METAL else np.ones(1)
        return surface(points, self.material, tint=shade * np.array([0.4, 1, 1, 1])[:, None, None])


def heights(covering: Prop, spots: ArrayLike) -> Array:
    """Of the covering's surface above the deck, at n × 2 spots that lie close together."""
    flat, high, low = np.asarray(spots, float), 100.0, -0.01
    eye = np.append(flat.mean(axis=0), high)
    return high - first_hits(covering, eye, np.insert(flat, 2, low, axis=1)) * (high - low)


def _corners(*xyz: tuple[Array | float, Array | float, Array | float]) -> Array:
    return np.stack([np.column_stack(np.broadcast_arrays(*corner)) for corner in xyz], axis=1)


def _shingles(rng: Rng, material: Material, width: float, length: float, stretch: int) -> Prop:
    """Architectural shingles: raised tabs of uneven width, with a printed shadow between them."""
    rows, across = np.arange(0, length, COURSE), int(width / 0.17 / stretch) + 4
    edges = np.cumsum(stretch * rng.uniform(0.11, 0.29, (len(rows), across + 1)), axis=1)
    edges = np.clip(edges - 0.3 * stretch, 0, width) - width / 2
    is_tab = (np.arange(across) + rng.integers(2, size=(len(rows), 1))) % 2 == 1
    kept = edges[:, 1:] > edges[:, :-1]
    left, right, is_tab = edges[:, :-1][kept], edges[:, 1:][kept], is_tab[kept]
    row = np.broadcast_to(rows[:, None], kept.shape)[kept]
    low, high = row - rng.uniform(0, 0.003, len(row)), np.minimum(row + COURSE, length)
    back = LAMINATE * is_tab
    front = back + BUTT

    blend = rng.normal(1, 0.11, (len(row), 1)) * (
        1 + rng.normal(0, 0.03, (len(row), 1)) * [1, 0, -1]
    )
    shadow = np.where(is_tab[:, None], 1.0, [1.0, 1.0, 0.5, 0.5])
    tops = _corners(
        (left, low, front), (right, low, front), (right, high, back), (left, high, back)
    )
    faces = quads(tops, material, tint=blend.clip(0.5)[:, None] * shadow[..., None])
    toe = low - 0.004  # the edge is splayed, so that its dark line shows from above too
    cut = [
        _corners((left, toe, -1e-3), (right, toe, -1e-3), (right, low, front), (left, low, front))
    ]
    if stretch == 1:
        cut += [
            _corners((x, low, 0), (x, high, 0), (x, high, back), (x, low, front))[is_tab]
            for x in (left, right)
        ]
    return faces + quads(np.vstack(cut), material, tint=np.array(0.3 if stretch == 1 else 0.8))


def lifted_tab(material: Material, left: float, right: float, low: float, shade: float) -> Prop:
    """Pried up to take a flashing. It is of the course that starts at y = 0."""
    z, back = BUTT + LAMINATE + 0.003, LAMINATE + 0.0012
    top = np.array([(left, low, z), (right, low, z), (right, COURSE, back), (left, COURSE, back)])
    foot = top * [1, 1, 0] + np.array([(-1, -3, 0), (1, -3, 0), (1, 0, 0), (-1, 0, 0)]) / 1000
    edges = [[foot[n], foot[(n + 1) % 4], top[(n + 1) % 4], top[n]] for n in (0, 1, 3)]
    return quads(top, material, tint=np.array(shade)) + quads(edges, material, tint=np.array(0.25))


def _tiles(rng: Rng, material: Material, width: float, length: float, coarse: bool) -> Prop:
    """Concrete S-tiles, each of its own shade and set a little askew."""
    columns, rows = round(width / _TILE_WIDTH), round(length / _TILE_COURSE)
    u = np.linspace(0, 1, 4 if coarse else 11)
    wave = _TILE_RISE * np.sin(np.pi * (0.08 + 0.92 * u) ** 1.25) ** 2
    column, row = (index.reshape(-1, 1, 1) for index in np.meshgrid(range(columns), range(rows)))
    slip = rng.normal(0, 0.003, column.shape)
    along, lift = np.array([[0, 0], [0, 0.026], [0.012, 0.03], [1, 0]]).T[:, :, None]
    x, y = (column + u) * width / columns - width / 2, (row + along) * length / rows + slip
    points = np.stack(np.broadcast_arrays(x, y, wave + lift), axis=-1)
    fired = rng.normal(1, 0.13, (len(x), 1, 1, 1)) * (
        1 + rng.normal(0, 0.07, (len(x), 1, 1, 1)) * [0, 1, 1]
    )
    grime = np.array([0.3, 0.7, 1, 0.8])[:, None, None] * (0.7 + 0.3 * wave / _TILE_RISE)[:, None]
    deck = box(width, length, 0.002, VOID).at(0, length / 2, -0.002)
    return surface(points, material, tint=fired * grime) + deck


def _standing_seam(material: Material, width: float, length: float) -> Prop:
    """The seams are at whole multiples of their spacing."""
    rib = np.array([(16, 0), (4, 5), (4, 27), (7, 28), (7, 35), (-6, 35), (-6, 5), (-16, 0)]) / 1000
    seams = np.arange(-(count := int(width / 2 / SEAM_SPACING)), count + 1) * SEAM_SPACING
    offsets = seams[:, None] * [1, 0, 0]
    stiffeners = np.vstack([offsets[:-1] + np.array([x, 0, 0]) for x in (0.135, 0.27)])

    def run(profile: Array) -> Prop:
        return prism(profile, length, material).at(0, length, rx=90)

    return (
        box(width, length, 0.002, material).at(0, length / 2, -0.001)
        + run(rib).repeated(offsets)
        + run(np.array([(9, 0), (4, 1.2), (-4, 1.2), (-9, 0)]) / 1000).repeated(stiffeners)
    )

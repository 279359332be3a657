"""A smooth surface that can be trimmed to any outline, which is how a car gets its parts."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from realitybench.photo.rendering.scene.material import Material
from realitybench.photo.rendering.scene.mesh import Mesh, Prop
from realitybench.photo.rendering.scene.place import Array, unit
from realitybench.photo.rendering.scene.solids import bent

Field = Callable[[Array, Array, Array], Array]  # of x, y and z; negative within
Chart = Callable[[Array, Array, Array], tuple[Array, Array]]  # flat coordinates to draw in

_U, _V = 6, 7


@dataclass(frozen=True)
class Skin:
    corners: Array  # triangles × 3 × 8: position, normal, and two coordinates of a chart

    @classmethod
    def of(cls, field: Field, low: ArrayLike, high: ArrayLike, cell: Array) -> "Skin":
        """Where the field is zero, for y ≥ 0. A vertex in each cell is drawn onto the surface."""
        first = np.asarray(low, float) - cell / 2
        x, y, z = np.ix_(*map(np.arange, first, np.add(high, cell), cell))
        within = field(x, y, z) < 0
        faces = []
        for axis in range(3):
            change = np.diff(within.astype(np.int8), axis=axis)
            edges = np.argwhere(change)
            one, other = np.eye(3, dtype=int)[[(axis + 1) % 3, (axis + 2) % 3]]
            cells = edges[:, None] - [one + other, other, 0 * one, one]
            is_outward = change[tuple(edges.T)] < 0
            faces.append(np.where(is_outward[:, None, None], cells, cells[:, ::-1]))
        cells = np.concatenate(faces)
        cells = cells[(cells >= 0).all(axis=(1, 2))]
        used, index = np.unique(np.ravel_multi_index(cells.T, within.shape).T, return_inverse=True)
        points = first + (np.column_stack(np.unravel_index(used, within.shape)) + 0.5) * cell
        for _ in range(3):
            slope = gradient(field, points)
            step = field(*points.T) / np.maximum((slope**2).sum(axis=1), 0.2)
            points -= slope * step[:, None]
        vertices = np.hstack([points, unit(gradient(field, points)), points[:, :2]])
        return cls(vertices[index.reshape(-1, 4)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)])

    def __add__(self, other: "Skin") -> "Skin":
        return Skin(np.concatenate([self.corners, other.corners]))

    def mirrored(self) -> "Skin":
        return Skin(self.corners[:, ::-1] * [1, -1, 1, 1, -1, 1, 1, 1])

    def values(self, field: Field) -> Array:
        return field(self.corners[..., 0], self.corners[..., 1], self.corners[..., 2])

    def where(self, *fields: Field) -> "Skin":
        """The part in which every field is negative."""
        skin = self
        for field in fields:
            skin = skin._cut(skin.values(field))
        return skin

    def between(self, field: Field, low: float, high: float) -> "Skin":
        """A strip, which may be far narrower than the triangles."""
        values = self.values(field)
        near = (values.max(axis=1) > low) & (values.min(axis=1) < high)
        corners = self.corners[near]
        corners[..., _U] = values[near]
        upper = Skin(corners)._cut(low - corners[..., _U])
        return upper._cut(upper.corners[..., _U] - high)

    def charted(self, chart: Chart) -> "Skin":
        flat = chart(self.corners[..., 0], self.corners[..., 1], self.corners[..., 2])
        return Skin(np.dstack([self.corners[..., :_U], *flat]))

    def inside(self, outline: ArrayLike, radius: float = 0.02, grown: float = 0) -> "Skin":
        """Within a convex, anticlockwise outline on the chart, with its corners rounded."""
        return self._parted(outline, radius, grown)[0]

    def outside(self, outline: ArrayLike, radius: float = 0.02) -> "Skin":
        """All that `inside` leaves out."""
        _, rest = self._parted(outline, radius, 0)
        return Skin(np.concatenate([skin._cut(values).corners for skin, values in rest]))

    def _parted(
        self, outline: ArrayLike, radius: float, grown: float
    ) -> tuple["Skin", list[tuple["Skin", Array]]]:
        """What is inside, and the cuts that would give the rest."""
        given = np.asarray(outline, float)
        rim = bent([given[-1], *given, given[0]], radius, 4)[1:-1] if radius else given
        u, v = self.corners[..., _U], self.corners[..., _V]
        (left, bottom), (right, top) = rim.min(axis=0) - grown, rim.max(axis=0) + grown
        near = (u > left).any(1) & (u < right).any(1) & (v > bottom).any(1) & (v < top).any(1)
        skin, rest = Skin(self.corners[near]), [(self, np.where(near[:, None], 1, -1 + 0 * u))]
        for start, outward in zip(
            rim, unit(np.roll(rim, -1, 0) - rim)[:, ::-1] * [1, -1], strict=True
        ):
            beyond = (skin.corners[..., _U:] - start) @ outward - grown
            rest.append((skin, -beyond))
            skin = skin._cut(beyond)
        return skin, rest

    def nearest(self, u: float, v: float) -> tuple[Array, Array]:
        """The position and the normal of the corner that is nearest on the chart."""
        corners = self.corners.reshape(-1, 8)
        found = corners[np.square(corners[:, _U:] - [u, v]).sum(axis=1).argmin()]
        return found[:3], found[3:_U]

    def finer(self) -> "Skin":
        """Each triangle as four."""
        points = np.hstack([self.corners, (self.corners + np.roll(self.corners, -1, 1)) / 2])
        return Skin(points[:, [0, 3, 5, 3, 1, 4, 5, 4, 2, 3, 4, 5]].reshape(-1, 3, 8))

    def prop(self, material: Material, layer: float = 0) -> Prop:
        """Lifted by `layer` half millimetres. The material's picture fills the chart's extent."""
        if not len(self.corners):
            return Prop()
        corners = self.corners.reshape(-1, 8)
        keys = np.rint(corners[:, :3] * 1e5).astype(np.int64) @ [1 << 40, 1 << 20, 1]
        _, firsts, index = np.unique(keys, return_index=True, return_inverse=True)
        points, normals, flat = np.hsplit(corners[firsts], [3, _U])
        uv = (flat - flat.min(axis=0)) / np.ptp(flat, axis=0) if material.picture else None
        lifted = points + normals * layer * 0.0005
        return Prop((Mesh(lifted, index.reshape(-1, 3), material, uv, None, unit(normals)),))

    def _cut(self, values: Array) -> "Skin":
        kept = values < 0
        count = kept[:, 0].astype(np.int8) + kept[:, 1] + kept[:, 2]
        crossed = np.flatnonzero((count == 1) | (count == 2))
        is_tip = count[crossed] == 1
        odd = (kept[crossed] == is_tip[:, None]).argmax(axis=1)
        order = crossed, (odd + np.arange(3)[:, None]) % 3
        (a, b, c), (at_a, at_b, at_c) = self.corners[order], values[order][..., None]
        ab, ac = a + (b - a) * at_a / (at_a - at_b), a + (c - a) * at_a / (at_a - at_c)
        pieces = np.array([[a, ab, ac], [ab, b, c], [ab, c, ac]]).transpose(0, 2, 1, 3)
        whole = self.corners[count == 3]
        return Skin(np.concatenate([whole, pieces[0, is_tip], *pieces[1:, ~is_tip]]))


def gradient(field: Field, points: Array, step: float = 0.003) -> Array:
    moved = points + step * np.vstack([np.eye(3), -np.eye(3)])[:, None]
    values = field(moved[..., 0], moved[..., 1], moved[..., 2])
    slope: Array = (values[:3] - values[3:]).T / (2 * step)
    return slope


def rectangle(left: float, bottom: float, right: float, top: float) -> Array:
    return np.array([(left, bottom), (right, bottom), (right, top), (left, top)])

"""Triangles with a material, and props made of them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from realitybench.photo.rendering.scene.material import Material
from realitybench.photo.rendering.scene.place import Array, Place, at, unit


@dataclass(frozen=True, eq=False)
class Mesh:
    """Shading is smooth across shared vertices, so a sharp edge has vertices of its own."""

    vertices: Array
    triangles: Array  # anticlockwise from outside
    material: Material
    uv: Array | None = None  # per vertex; (0, 0) is a picture's bottom left
    tint: Array | None = None  # per vertex, in linear RGB
    normals: Array | None = None  # per vertex; worked out from the triangles if not given

    @cached_property
    def bounds(self) -> tuple[Array, Array]:
        by_axis = np.ascontiguousarray(self.vertices.T)
        return by_axis.min(axis=1), by_axis.max(axis=1)

    def vertex_normals(self) -> Array:
        """Weighted by area, which keeps a large face flat beside its bevel."""
        if self.normals is not None:
            return self.normals
        a, b, c = self.vertices[self.triangles.T]
        by_corner, corners = np.cross(b - a, c - a).repeat(3, axis=0), self.triangles.ravel()
        sums = [np.bincount(corners, axis, len(self.vertices)) for axis in by_corner.T]
        return unit(np.column_stack(sums))


@dataclass(frozen=True)
class Prop:
    meshes: tuple[Mesh, ...] = ()

    def __add__(self, other: "Prop") -> "Prop":
        return Prop(self.meshes + other.meshes)

    def outline(self) -> Array:
        """The outermost vertices, which are in a photo exactly if the whole prop is."""
        from scipy.spatial import ConvexHull

        points = np.vstack([mesh.vertices for mesh in self.meshes])
        outermost: Array = points[ConvexHull(points, qhull_options="QJ").vertices]
        return outermost

    def within(self, place: Place) -> "Prop":
        return Prop(
            tuple(
                replace(
                    mesh,
                    vertices=place.points(mesh.vertices),
                    normals=None if mesh.normals is None else mesh.normals @ place.axes.T,
                )
                for mesh in self.meshes
            )
        )

    def at(
        self,
        x: float = 0,
        y: float = 0,
        z: float = 0,
        *,
        rx: float = 0,
        ry: float = 0,
        rz: float = 0,
    ) -> "Prop":
        return self.within(at(x, y, z, rx=rx, ry=ry, rz=rz))

    def scaled(self, x: float, y: float, z: float) -> "Prop":
        """A negative factor mirrors."""
        factors = np.array([x, y, z])
        return Prop(
            tuple(
                replace(
                    mesh,
                    vertices=mesh.vertices * factors,
                    triangles=mesh.triangles[:, ::-1] if x * y * z < 0 else mesh.triangles,
                    normals=None if mesh.normals is None else unit(mesh.normals / factors),
                )
                for mesh in self.meshes
            )
        )

    def repeated(self, offsets: ArrayLike) -> "Prop":
        """A copy at each offset. Much quicker than placing them one by one."""
        moves = np.asarray(offsets, float).reshape(-1, 1, 3)

        def each(values: Array | None) -> Array | None:
            return None if values is None else np.tile(values, (len(moves), 1))

        def copies(mesh: Mesh) -> Mesh:
            firsts = len(mesh.vertices) * np.arange(len(moves))[:, None, None]
            vertices, triangles = (mesh.vertices + moves), (mesh.triangles + firsts)
            rest = map(each, (mesh.uv, mesh.tint, mesh.normals))
            return Mesh(vertices.reshape(-1, 3), triangles.reshape(-1, 3), mesh.material, *rest)

        return Prop(tuple(map(copies, self.meshes)) if len(moves) else ())


def together(props: Iterable[Prop]) -> Prop:
    return Prop(tuple(mesh for prop in props for mesh in prop.meshes))

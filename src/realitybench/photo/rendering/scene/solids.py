"""The shapes that props are built from."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from realitybench.photo.rendering.scene.material import Material
from realitybench.photo.rendering.scene.mesh import Mesh, Prop
from realitybench.photo.rendering.scene.place import Array, Rect, facing, unit

_QUAD_UV = np.array([[0.0, 0.0], [1, 0], [1, 1], [0, 1]])


def surface(
    points: ArrayLike,
    material: Material,
    *,
    closed: bool = False,
    uv: Array | None = None,
    tint: Array | None = None,
) -> Prop:
    """A smooth sheet through rows × columns × 3 points, or through a stack of such grids.

    From outside, columns run to the right and rows upwards. `closed` joins each row's ends.
    """
    grids = np.asarray(points, float)
    index = np.arange(grids.size // 3).reshape(-1, *grids.shape[-3:-1])
    if closed:
        index = np.concatenate([index, index[:, :, :1]], axis=2)
    a, b, c, d = index[:, :-1, :-1], index[:, :-1, 1:], index[:, 1:, 1:], index[:, 1:, :-1]
    triangles = np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)
    uv = None if uv is None else np.broadcast_to(uv, (*grids.shape[:-1], 2)).reshape(-1, 2)
    tint = None if tint is None else np.broadcast_to(tint, grids.shape).reshape(-1, 3)
    return Prop((Mesh(grids.reshape(-1, 3), triangles, material, uv, tint),))


def quads(
    corners: ArrayLike, material: Material, uv: Array = _QUAD_UV, tint: Array | None = None
) -> Prop:
    """Flat faces from n × 4 × 3 corners, each anticlockwise from its bottom left."""
    given = np.asarray(corners, float).reshape(-1, 4, 3)

    def grids(values: Array, size: int) -> Array:
        full = np.broadcast_to(values, (len(given), 4, size))
        return full[:, [0, 1, 3, 2]].reshape(-1, 2, 2, size)

    shades = None if tint is None else grids(tint, 3)
    return surface(grids(given, 3), material, uv=grids(uv, 2), tint=shades)


def sheet(panel: Rect, material: Material) -> Prop:
    """A label, or anything else flat. The material's picture fills it."""
    return quads(panel.grid().reshape(4, 3)[[2, 3, 1, 0]], material)


def polygon(outline: ArrayLike, material: Material) -> Prop:
    """A flat face. Its whole outline must be in sight of its centre."""
    rim = np.asarray(outline, float)
    around = np.arange(len(rim))
    fan = np.column_stack([np.full(len(rim), len(rim)), around, np.roll(around, -1)])
    return Prop((Mesh(np.vstack([rim, rim.mean(axis=0)]), fan, material),))


def box(x: float, y: float, z: float, material: Material, bevel: float = 0.001) -> Prop:
    """About the origin, with rounded edges."""
    half = np.array([x, y, z]) / 2
    radius = min(bevel, 0.98 * half.min())
    signs, normals, triangles = _rounded_cube(bevel > 0.004)
    vertices = signs * (half - radius) + normals * radius
    return Prop((Mesh(vertices, triangles, material, normals=normals),))


@lru_cache
def _rounded_cube(fine: bool) -> tuple[Array, Array, Array]:
    outer = [-1, -0.45] if fine else [-1]
    reach = np.array([*outer, -1e-9, 1e-9, *(-step for step in reversed(outer))])
    u, v = np.meshgrid(reach, reach)
    top = np.dstack([u, v, np.ones_like(u)])
    sides = [np.roll(side, axis, axis=2) for side in (top, top * [-1, 1, -1]) for axis in range(3)]
    mesh = surface(sides, Material()).meshes[0]
    return np.sign(mesh.vertices), unit(mesh.vertices), mesh.triangles


def lathe(profile: ArrayLike, material: Material, sides: int = 20) -> Prop:
    """Turned about z from (radius, z) points, bottom first. A repeated point is a sharp edge."""
    radius, z = np.asarray(profile, float).T[:, :, None]
    around = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    rings = np.broadcast_arrays(radius * np.cos(around), radius * np.sin(around), z)
    return surface(np.dstack(rings), material, closed=True)


def cylinder(radius: float, height: float, material: Material, sides: int = 20) -> Prop:
    """Standing on the origin, with its edges eased."""
    edge = min(radius, height) * 0.08
    foot = [(0, 0), (radius - edge, 0), (radius - edge, 0), (radius, edge), (radius, edge)]
    return lathe([*foot, *((r, height - z) for r, z in reversed(foot))], material, sides)


def ball(radius: float, material: Material, sides: int = 16) -> Prop:
    latitude = np.linspace(0, np.pi, sides // 2 + 1)
    return lathe(radius * np.column_stack([np.sin(latitude), -np.cos(latitude)]), material, sides)


def prism(outline: ArrayLike, length: float, material: Material, capped: bool = True) -> Prop:
    """An anticlockwise xy outline drawn out from z = 0, with flat sides. Caps are `polygon`s."""
    flat = np.asarray(outline, float)
    low, high = (np.column_stack([flat, np.full(len(flat), z)]) for z in (0, length))
    walls = quads(np.stack([low, np.roll(low, -1, 0), np.roll(high, -1, 0), high], 1), material)
    return walls + polygon(low[::-1], material) + polygon(high, material) if capped else walls


def rounded_outline(width: float, height: float, radius: float, steps: int = 5) -> Array:
    """A rectangle with round corners, about the origin and anticlockwise."""
    turn = np.pi / 2 * (np.arange(4)[:, None] + np.linspace(0, 1, steps)).ravel()
    centres = np.array([[1, 1], [-1, 1], [-1, -1], [1, -1]]).repeat(steps, axis=0)
    corners = centres * (np.array([width, height]) / 2 - radius)
    outline: Array = corners + radius * np.column_stack([np.cos(turn), np.sin(turn)])
    return outline


def tube(path: ArrayLike, radius: ArrayLike, material: Material, sides: int = 8) -> Prop:
    """Along a path, with one radius or one for each point. Its ends are open."""
    points = np.asarray(path, float)
    along = unit(np.gradient(points, axis=0))
    across = [facing(points[0], along[0]).axes[:, 0]]
    for tangent in along[1:]:  # carried along, so that the tube does not twist
        across.append(unit(across[-1] - tangent * (across[-1] @ tangent)))
    around = np.linspace(0, 2 * np.pi, sides, endpoint=False)[:, None]
    first = np.array(across)[:, None]
    rings = first * np.cos(around) + np.cross(along[:, None], first) * np.sin(around)
    return surface(points[:, None] + rings * np.reshape(radius, (-1, 1, 1)), material, closed=True)


def curve(through: ArrayLike, steps: int = 6) -> Array:
    """A smooth path through some points, which overshoots none of them."""
    from scipy.interpolate import PchipInterpolator

    points = np.asarray(through, float)
    knots = np.arange(len(points))
    path: Array = PchipInterpolator(knots, points)(np.linspace(0, knots[-1], knots[-1] * steps + 1))
    return path


def bent(corners: ArrayLike, radius: float, steps: int = 6) -> Array:
    """A path of straight runs with round bends, as conduit has."""
    points = np.asarray(corners, float)
    path, t = [points[:1]], np.linspace(0, 1, steps)[:, None]
    for before, corner, after in zip(points, points[1:], points[2:], strict=False):
        start, end = (
            corner + unit(leg) * min(radius, 0.49 * float(np.linalg.norm(leg)))
            for leg in (before - corner, after - corner)
        )
        path.append((1 - t) ** 2 * start + 2 * t * (1 - t) * corner + t**2 * end)
    return np.vstack([*path, points[-1:]])

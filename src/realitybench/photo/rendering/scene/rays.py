"""Lines of sight, from the triangles alone."""

import numpy as np

from realitybench.photo.rendering.scene.mesh import Prop
from realitybench.photo.rendering.scene.place import Array, facing, unit

_TESTS_AT_ONCE = 400_000


def first_hits(things: Prop, eye: Array, targets: Array) -> Array:
    """How far along the way to each target the first surface lies: under 1 if it is hidden."""
    rays = targets - eye
    nearest = np.full(len(rays), np.inf)
    triangles = _in_cone(_near(things, np.vstack([targets, eye])) - eye, rays)
    step = max(1, _TESTS_AT_ONCE // len(rays))
    for start in range(0, len(triangles), step):
        a, b, c = triangles[start : start + step].transpose(1, 0, 2)
        # A ray passes through a triangle if it is on the same side of all three edges.
        volume = np.einsum("ij,ij->i", a, np.cross(b, c))[:, None]
        sides = np.sign(volume) * (np.cross([a, b, c], [b, c, a]) @ rays.T)
        total = sides.sum(axis=0)
        through = (sides >= 0).all(axis=0) & (total > 0)
        reach = np.divide(np.abs(volume), total, out=np.full(total.shape, np.inf), where=through)
        nearest = np.minimum(nearest, reach.min(axis=0))
    return nearest


def _in_cone(triangles: Array, rays: Array) -> Array:
    """Drops those that lie wholly to one side of the pyramid around the rays."""
    axes = facing((0, 0, 0), unit(rays).sum(axis=0)).axes
    local, corners = rays @ axes, triangles @ axes
    if local[:, 2].min() <= 0:
        return triangles
    slopes = local[:, :2] / local[:, 2:]
    low, high = (corners[..., 2:] * edge for edge in (slopes.min(axis=0), slopes.max(axis=0)))
    beyond = (corners[..., :2] < low).all(axis=1) | (corners[..., :2] > high).all(axis=1)
    kept: Array = triangles[~beyond.any(axis=1)]
    return kept


def _near(things: Prop, points: Array) -> Array:
    """The triangles that reach into the points' bounding box."""
    low, high = points.min(axis=0), points.max(axis=0)
    found = [np.empty((0, 3, 3))]
    for mesh in things.meshes:
        if (mesh.bounds[0] <= high).all() and (mesh.bounds[1] >= low).all():
            beyond = np.hstack([mesh.vertices < low, mesh.vertices > high]) @ (1 << np.arange(6))
            reaching = np.bitwise_and.reduce(beyond[mesh.triangles], axis=1) == 0
            found.append(mesh.vertices[mesh.triangles[reaching]])
    return np.concatenate(found)

"""Lines of sight, from the triangles alone."""

import numpy as np

from realitybench.photo.rendering.raster.compiled import kernel
from realitybench.photo.rendering.scene.mesh import Prop
from realitybench.photo.rendering.scene.place import Array, facing, unit

_NEVER = 1e300  # a kernel cannot count on infinity


def first_hits(things: Prop, eye: Array, targets: Array) -> Array:
    """How far along the way to each target the first surface lies: under 1 if it is hidden."""
    rays = targets - eye
    a, b, c = _in_cone(_near(things, np.vstack([targets, eye])) - eye, rays).transpose(1, 0, 2)
    volumes = np.einsum("ij,ij->i", a, np.cross(b, c))
    edges = np.sign(volumes)[:, None] * np.cross([a, b, c], [b, c, a])
    nearest = _nearest(
        np.ascontiguousarray(edges), np.abs(volumes), np.ascontiguousarray(rays, float)
    )
    return np.where(nearest < _NEVER, nearest, np.inf)


@kernel
def _nearest(edges: Array, volumes: Array, rays: Array) -> Array:
    """A ray passes through a triangle if it is on the same side of all three edges."""
    nearest = np.full(len(rays), _NEVER)
    for number, volume in enumerate(volumes):
        for ray in range(len(rays)):
            x, y, z, total = rays[ray, 0], rays[ray, 1], rays[ray, 2], 0.0
            for n in range(3):
                side = edges[n, number, 0] * x + edges[n, number, 1] * y + edges[n, number, 2] * z
                if side < 0:
                    break
                total += side
            else:
                if total > 0:
                    nearest[ray] = min(nearest[ray], volume / total)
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

"""A scene and a pose as the arrays that the Blender worker reads."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import fields
from itertools import product
from typing import Any

import numpy as np
from PIL import Image

from realitybench.photo.rendering.scene.material import Material
from realitybench.photo.rendering.scene.mesh import Mesh
from realitybench.photo.rendering.scene.place import Array, Place
from realitybench.photo.rendering.scene.pose import Pose
from realitybench.photo.rendering.scene.stage import Scene3D

TEXELS_PER_PIXEL = 1.3
REACH = 20.0  # out of view and further than this, a thing casts no shadow or reflection of note

_SETTINGS = [field.name for field in fields(Material) if field.name != "picture"]


def pack(scene: Scene3D, pose: Pose, samples: int, denoise: bool) -> dict[str, Any]:
    """Meshes that look alike become one, since Blender's time goes by the object."""
    alike = defaultdict(list)
    for mesh in (mesh for mesh in scene.things.meshes if _matters(mesh, pose)):
        settings = tuple(getattr(mesh.material, name) for name in _SETTINGS)
        alike[settings, id(mesh.material.picture)].append(mesh)
    arrays = {
        f"{number}.{name}": array
        for number, meshes in enumerate(alike.values())
        for name, array in _joined(meshes, pose).items()
    }
    sky = scene.sky
    job = {
        "samples": samples,
        "denoise": denoise,
        "size": pose.size,
        "focal": pose.focal,
        "camera": _matrix(pose.place),
        "materials": [dict(zip(_SETTINGS, settings, strict=True)) for settings, _ in alike],
        "sunlight": sky.sunlight.tolist(),
        "sun_width": sky.sun_width,
        "towards_sun": sky.towards_sun.tolist(),
        "lamps": [
            {
                "place": _matrix(lamp.panel.place),
                "size": (lamp.panel.width, lamp.panel.height),
                "watts": lamp.watts,
                "colour": lamp.colour,
            }
            for lamp in scene.lamps
        ],
    }
    return {"job": json.dumps(job, default=float), "sky": sky.picture(), **arrays}


def _matters(mesh: Mesh, pose: Pose) -> bool:
    low, high = mesh.bounds
    if np.linalg.norm(pose.position - pose.position.clip(low, high)) < REACH:
        return True
    x, y, z = pose.place.local(list(product(*zip(low, high, strict=True)))).T
    across, up = np.multiply.outer(pose.size, -z) / (2 * pose.focal)
    return not any(beyond.all() for beyond in (x > across, -x > across, y > up, -y > up))


def _joined(meshes: Sequence[Mesh], pose: Pose) -> dict[str, Array]:
    def stacked(parts: Sequence[Array | None], absent: Sequence[float] = ()) -> Array:
        whole = (
            np.broadcast_to(absent, (len(mesh.vertices), len(absent))) if part is None else part
            for mesh, part in zip(meshes, parts, strict=True)
        )
        return np.vstack(list(whole), dtype=np.float32)

    firsts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes)])
    triangles = [mesh.triangles + first for mesh, first in zip(meshes, firsts, strict=False)]
    arrays = {
        "vertices": stacked([mesh.vertices for mesh in meshes]),
        "normals": stacked([mesh.vertex_normals() for mesh in meshes]),
        "triangles": np.vstack(triangles).astype(np.int32),
    }
    if any(mesh.tint is not None for mesh in meshes):
        arrays["tint"] = stacked([mesh.tint for mesh in meshes], (1, 1, 1))
    if picture := meshes[0].material.picture:
        arrays["uv"] = np.pad(stacked([mesh.uv for mesh in meshes], (0, 0)), ((0, 0), (0, 1)))
        arrays["picture"] = np.asarray(_fitted(picture.convert("RGBA"), arrays, pose))[::-1]
    return arrays


def _fitted(picture: Image.Image, arrays: dict[str, Array], pose: Pose) -> Image.Image:
    """No finer than the photo can show it. A few samples of a finer one would be speckled."""

    def area(points: Array) -> float:
        a, b, c = points[arrays["triangles"].T]
        return float(np.linalg.norm(np.cross(b - a, c - a), axis=1).sum())

    texels = area(arrays["uv"]) * picture.width * picture.height
    texel = np.sqrt(area(arrays["vertices"]) / max(texels, 1e-9))
    nearest = max(float(pose.depths(arrays["vertices"]).min()), 0.01)
    scale = TEXELS_PER_PIXEL * texel * pose.focal / nearest
    if scale >= 1:
        return picture
    width, height = (max(2, round(side * scale)) for side in picture.size)
    return picture.resize((width, height), Image.Resampling.LANCZOS, reducing_gap=3)


def _matrix(place: Place) -> list[list[float]]:
    return [*np.column_stack([place.axes, place.origin]).tolist(), [0, 0, 0, 1]]

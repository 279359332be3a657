"""A scene and a pose as the arrays that the Blender worker reads."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import fields
from itertools import product
from typing import Any

import numpy as np
from PIL import Image

from realitybench.photo.rendering.scene.light import Lamp
from realitybench.photo.rendering.scene.material import Material
from realitybench.photo.rendering.scene.mesh import Mesh
from realitybench.photo.rendering.scene.place import Array, Place, Rect, at
from realitybench.photo.rendering.scene.pose import Pose
from realitybench.photo.rendering.scene.stage import Scene3D

TEXELS_PER_PIXEL = 1.3
REACH = 20.0  # out of view and further than this, a thing casts no shadow or reflection of note
FLASH = 1.5  # in watts

Part = tuple[Material, dict[str, Array]]

_SETTINGS = [field.name for field in fields(Material) if field.name != "picture"]


def merged(scene: Scene3D, pose: Pose) -> list[Part]:
    """Meshes that look alike become one, since Blender's time goes by the object."""
    alike = defaultdict(list)
    for mesh in (mesh for mesh in scene.things.meshes if _matters(mesh, pose)):
        settings = tuple(getattr(mesh.material, name) for name in _SETTINGS)
        alike[settings, id(mesh.material.picture)].append(mesh)
    return [(meshes[0].material, _joined(meshes, pose)) for meshes in alike.values()]


def pack(
    scene: Scene3D, parts: Sequence[Part], pose: Pose, samples: int, light_only: bool
) -> dict[str, Any]:
    """With `light_only`, Blender traces the light that falls on surfaces, without their colours.

    It then leaves out the sun's direct light, if the rasteriser can add that at every pixel.
    """
    arrays = {
        f"{number}.{name}": _coarse(array) if light_only and name == "picture" else array
        for number, (_, own) in enumerate(parts)
        for name, array in own.items()
    }
    sky, lamps = scene.sky, scene.lamps
    if scene.has_flash:  # beside the lens, and a little behind it
        lamps += (Lamp(Rect(pose.place @ at(0.014, 0.008, 0.002, rx=180), 0.005, 0.005), FLASH),)
    job = {
        "samples": samples,
        "light_only": light_only,
        "size": pose.size,
        "focal": pose.focal,
        "camera": _matrix(pose.place),
        "materials": [{name: getattr(one, name) for name in _SETTINGS} for one, _ in parts],
        "panorama": sky.panorama,
        "skylight": sky.skylight.tolist(),
        "sunlight": sky.sunlight.tolist(),
        "sun_only_bounces": light_only and sky.casts_shadows,
        "sun_width": sky.sun_width,
        "towards_sun": sky.towards_sun.tolist(),
        "lamps": [
            {
                "place": _matrix(lamp.panel.place),
                "size": (lamp.panel.width, lamp.panel.height),
                "watts": lamp.watts,
                "colour": lamp.colour,
            }
            for lamp in lamps
        ],
    }
    backdrop = {} if light_only else {"sky": sky.picture}
    return {"job": json.dumps(job, default=float), **backdrop, **arrays}


def _coarse(picture: Array) -> Array:
    """Enough to colour the light that bounces off it, and to cast its shadow."""
    image, side = Image.fromarray(picture), 512 if picture[..., 3].min() < 255 else 64
    return np.asarray(image.reduce((-(-image.width // side), -(-image.height // side))))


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

"""What shows from across the lot: a broken lamp or a flat tyre."""

from dataclasses import replace

import numpy as np

from realitybench.photo.environments.props.car.finishes import HEAD_LENS, TAIL_LENS, TYRE
from realitybench.photo.environments.props.car.styles import Style
from realitybench.photo.environments.props.car.wheels import sidewall
from realitybench.photo.rendering.scene.artwork import Artwork
from realitybench.photo.rendering.scene.material import Material
from realitybench.photo.rendering.scene.mesh import Mesh, Prop
from realitybench.photo.rendering.scene.place import Rng


def with_broken_lamp(rng: Rng, car: Prop, is_front: bool, side: int) -> Prop:
    """`side` is the sign of its y."""
    lens, meshes = HEAD_LENS if is_front else TAIL_LENS, []
    for mesh in car.meshes:
        if mesh.material is not lens:
            meshes.append(mesh)
            continue
        is_hit = mesh.vertices[mesh.triangles[:, 0], 1] * side > 0
        meshes.append(replace(mesh, triangles=mesh.triangles[~is_hit]))
        meshes.append(replace(mesh, triangles=mesh.triangles[is_hit], material=_smashed(rng, lens)))
    return Prop(tuple(meshes))


def _smashed(rng: Rng, lens: Material) -> Material:
    """A jagged hole with shards in it, and cracks that run out from it."""
    assert lens.picture
    art = Artwork(300, 150, tuple(np.asarray(lens.picture)[0, 0].tolist()), 1)
    middle = np.array([rng.uniform(100, 130), 80])
    turn = np.linspace(0, 2 * np.pi, 13, endpoint=False) + rng.normal(0, 0.14, 13)
    rim = np.column_stack([np.cos(turn), np.sin(turn)]) * rng.uniform(0.6, 1.15, (13, 1)) * (17, 27)
    rim[:, 0] += rng.uniform(-0.4, 0.4) * rim[:, 1]
    for tip in rim[::2]:
        crack = middle + tip * [[1], [1.5], [2.2]] + rng.normal(0, 6, (3, 2))
        art.line(*crack.ravel(), ink="#c4c0bc", width=2)
    art.polygon(*(middle + 1.1 * rim + rng.normal(0, 2, rim.shape)).ravel(), fill="#b9b5b1")
    art.polygon(*(middle + rim).ravel(), fill="#0e0e0f")
    for shard in middle + rng.normal(0, 5, (5, 1, 2)) + rng.normal(0, 3, (5, 3, 2)):
        art.polygon(*shard.ravel(), fill="#4c4d50")
    return Material(roughness=0.5, specular=0.15, picture=art.image)


def with_flat_tyre(car: Prop, style: Style, is_front: bool, side: int) -> Prop:
    """That corner sinks until the rim is nearly on the ground, and the tyre spreads."""
    own, other = style.axles if is_front else style.axles[::-1]
    drop = 0.88 * sidewall(style)

    def sunk(mesh: Mesh) -> Mesh:
        x, y, z = mesh.vertices.T
        z = z - drop * (x - other) / (own - other) * np.clip(
            0.5 + side * y / (style.width - 0.2), 0, 1
        )
        if mesh.material is TYRE:
            squashed = np.clip(1 - z / 0.07, 0, 1.6) * (np.abs(x - own) < 0.6) * (side * y > 0)
            x, y = x + 0.1 * (x - own) * squashed, y + side * 0.025 * squashed
        return replace(mesh, vertices=np.column_stack([x, y, np.maximum(z, 0.001)]))

    return Prop(tuple(map(sunk, car.meshes)))

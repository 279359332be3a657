"""A dent, scratches or rust on one panel. Severities differ in what they show, not only in size."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from PIL import Image

from realitybench.photo.environments.props.car import faces
from realitybench.photo.environments.props.car.assembly import Car
from realitybench.photo.environments.props.car.damage import marks
from realitybench.photo.environments.props.car.damage.marks import (
    LIGHT,
    MODERATE,
    SEVERE,
    SEVERITIES,
)
from realitybench.photo.environments.props.car.damage.zones import Zone, zones
from realitybench.photo.environments.props.car.finishes import PAINT
from realitybench.photo.environments.props.car.panels import shell
from realitybench.photo.environments.props.car.skin import Skin, gradient, rectangle
from realitybench.photo.rendering.scene.material import Material
from realitybench.photo.rendering.scene.mesh import Prop
from realitybench.photo.rendering.scene.place import Array, Rect, Rng, facing, unit
from realitybench.photo.rendering.scene.sampling import pick
from realitybench.photo.rendering.scene.variety import Variety

KINDS = DENT, SCRATCH, RUST = ("dent", "scratch", "rust")

# By severity, the least and the greatest width and height of what is damaged.
_SIZES = {
    DENT: (
        ((0.34, 0.14), (0.46, 0.28)),
        ((0.28, 0.14), (0.48, 0.3)),
        ((0.25, 0.13), (0.5, 0.32)),
    ),
    SCRATCH: (
        ((0.34, 0.13), (0.46, 0.26)),
        ((0.16, 0.07), (0.42, 0.14)),
        ((0.2, 0.09), (0.46, 0.16)),
    ),
    RUST: (((0.22, 0.1), (0.32, 0.16)), ((0.14, 0.07), (0.32, 0.15)), ((0.22, 0.1), (0.38, 0.18))),
}
# Light damage is many small marks. Their middles are this far apart, so that no two touch.
APART = {DENT: 0.035, SCRATCH: 0.033, RUST: 0.021}
_FEWEST, _MOST = (3, 28), (6, 52)  # in a tidy scene and in the field

Depth = Callable[[Array, Array], Array]  # of a place on the zone's chart


class Damage(NamedTuple):
    area: Rect
    car: Prop
    panel: str
    marks: int


def damaged(rng: Rng, variety: Variety, car: Car, kind: str, severity: str, side: int) -> Damage:
    """`side` is the sign of its y."""
    least, greatest = np.array(_SIZES[kind][SEVERITIES.index(severity)])
    roomy = [zone for zone in zones(car.form) if (zone.room >= least).all()]
    needs_metal = kind == RUST or (kind, severity) == (DENT, LIGHT)
    zone = pick(rng, [zone for zone in roomy if not (needs_metal and "bumper" in zone.panel)])
    size = np.minimum(greatest + (least - greatest) * variety.mess * rng.random(), zone.room)
    rise = rng.uniform(0, 0.35) if kind == RUST else rng.uniform(0.3, 1)
    centre = zone.low + size / 2 + (zone.room - size) * [rng.random(), rise]
    count = round(rng.uniform(variety.between(*_FEWEST), variety.between(*_MOST)))
    places = (
        marks.scattered(rng, size, count, APART[kind]) if severity == LIGHT else np.zeros((1, 2))
    )

    along, out = (1, 0) if zone.is_on_tail else (0, 1)
    body = faces.opened(shell(car.style, False))
    is_facing = body.corners[:, 0, out] > (car.style.length - 0.5 if zone.is_on_tail else 0.5)
    off_centre = np.abs(body.corners[..., [along, 2]] - centre) - size / 2
    is_near = (off_centre.max(axis=2) < 0.05).any(axis=1) & is_facing
    near, around = Skin(body.corners[is_near]), Skin(body.corners[is_facing & ~is_near])

    def overlay(skin: Skin, low: Array, high: Array, picture: Image.Image, layer: float) -> Prop:
        charted = skin.charted(lambda *point: (point[along], point[2]))
        matte = Material(roughness=0.8, specular=0.15, picture=picture)
        covered = charted.inside(rectangle(*low, *high), 0).prop(matte, layer).meshes
        flat = [(mesh.vertices[:, [along, 2]] - low) / (high - low) for mesh in covered]
        return Prop(tuple(replace(mesh, uv=uv) for mesh, uv in zip(covered, flat, strict=True)))

    picture = None
    if kind == DENT:
        if severity == LIGHT:
            depth = _dings(rng, centre + places)
        else:
            depth, picture = _dent(rng, severity, centre, size)
        near = near.finer().finer()
        near = _pressed(near.finer() if severity == LIGHT else near, depth, along)
        panel = _shaded(near.prop(PAINT), depth, along)
    elif kind == RUST:
        panel, picture = near.prop(PAINT), marks.rust(rng, severity, size, places)
    elif severity == LIGHT:
        panel, picture = near.prop(PAINT), marks.nicks(rng, size, places, car.is_pale)
    else:
        panel, picture = near.prop(PAINT), marks.scratches(rng, severity, size, car.is_pale)
    corners = np.array([centre - size / 2, centre + size / 2])
    if picture:
        panel += overlay(near, corners[0], corners[1], picture, 0.7)
    if variety.chance(rng, 0.9):
        low = np.array([centre[0] - 0.8, car.style.sill])
        high = np.array([centre[0] + 0.8, float(car.form.belt(car.style.doors[1])) - 0.05])
        clear = corners - low + [[-0.025], [0.025]]  # so that no splash is counted as a mark
        splashed = marks.dirt(rng, high - low, rng.uniform(0.5, 1), clear)
        panel += overlay(near + around, low, high, splashed, 0.35)

    panel += Skin(body.corners[~is_near]).prop(PAINT) + body.prop(PAINT).scaled(1, -1, 1)
    middle = _on_body(car, zone, centre)
    normal = gradient(car.form.body, middle)[0] * [1, side, 0]
    area = Rect(facing(middle[0] * [1, side, 1], normal), *size.tolist())
    return Damage(area, car.prop(panel.scaled(1, side, 1)), zone.panel, len(places))


def _on_body(car: Car, zone: Zone, centre: Array) -> Array:
    if zone.is_on_tail:
        return car.form.hit((car.style.length + 0.1, *centre), (-0.6, 0, 0))
    return car.form.on_side(*centre)


def _dings(rng: Rng, places: Array) -> Depth:
    radii = rng.uniform(0.012, 0.016, len(places))

    def depth(along: Array, up: Array) -> Array:
        pushed = np.zeros(np.shape(along))
        for (x, y), radius in zip(places, radii, strict=True):
            bowl = np.maximum(1 - ((along - x) ** 2 + (up - y) ** 2) / radius**2, 0)
            pushed += 0.18 * radius * bowl**2
        return pushed

    return depth


def _dent(rng: Rng, severity: str, centre: Array, size: Array) -> tuple[Depth, Image.Image | None]:
    """How far the metal is pushed in, and where its paint has cracked off."""
    deepest = size[1] * {MODERATE: 0.11, SEVERE: 0.14}[severity]
    skew, lopsided = rng.uniform(-0.5, 0.5), rng.uniform(-0.5, 0.5)
    turns = rng.uniform(0, np.pi) + np.arange(4) * 0.8 + rng.normal(0, 0.15, 4)
    folds = np.column_stack([np.cos(turns), np.sin(turns), rng.uniform(-0.35, 0.35, 4)])

    def from_folds(u: Array, v: Array) -> list[Array]:
        return [a * u + b * v + c + 0.05 * np.sin(6 * (b * u - a * v)) for a, b, c in folds]

    def depth(along: Array, up: Array) -> Array:
        u, v = 2 * (along - centre[0]) / size[0], 2 * (up - centre[1]) / size[1]
        uneven = 1.06 + 0.05 * np.sin(3.5 * u + 2 * v + turns[0])
        bowl = np.maximum(1 - (u * u + v * v) * uneven**2, 0) ** 1.8
        # Deepest along the line where something pressed on it.
        shape = (0.7 + 0.3 * np.exp(-np.square((v - skew * u) / 0.45))) * (1 + lopsided * u)
        if severity == SEVERE:
            creases = [np.exp(-np.hypot(d, 0.02) / 0.13) for d in from_folds(u, v)]
            shape = 0.7 + 0.5 * (creases[0] + creases[2]) - 0.4 * (creases[1] + creases[3])
        pushed: Array = deepest * bowl * shape
        return pushed

    if severity != SEVERE:
        return depth, None
    return depth, marks.flaked(rng, size, np.abs(from_folds(*marks.canvas(size))[:3]).min(axis=0))


def _slope(depth: Depth, points: Array, along: int) -> Array:
    return gradient(lambda *point: depth(point[along], point[2]), points, 0.002)


def _pressed(skin: Skin, depth: Depth, along: int) -> Skin:
    corners, out = skin.corners.reshape(-1, 8).copy(), 1 - along
    tilt = corners[:, 3 + out, None] * _slope(depth, corners[:, :3], along)
    corners[:, 3:6] = unit(corners[:, 3:6] + tilt)
    corners[:, out] -= depth(corners[:, along], corners[:, 2])
    return Skin(corners.reshape(-1, 3, 8))


def _shaded(panel: Prop, depth: Depth, along: int) -> Prop:
    """A dent's upper wall mirrors the ground and its lower wall the sky, even in flat light."""
    (mesh,) = panel.meshes
    slope = _slope(depth, mesh.vertices, along) @ [0.4, 0.4, 1]
    tint = np.clip(1 + 1.9 * slope, 0.45, 1.25)[:, None].repeat(3, axis=1)
    return Prop((replace(mesh, tint=tint),))

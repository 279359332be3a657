"""Dents, scratches and rust on a door. Severities differ in what they show, not only in size."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage

from realitybench.photo.environments.props.car.assembly import Car
from realitybench.photo.environments.props.car.finishes import PAINT
from realitybench.photo.environments.props.car.panels import shell
from realitybench.photo.environments.props.car.skin import Field, Skin, gradient, rectangle
from realitybench.photo.rendering.scene.artwork import Artwork
from realitybench.photo.rendering.scene.material import Material, colour
from realitybench.photo.rendering.scene.mesh import Prop
from realitybench.photo.rendering.scene.place import Array, Rect, Rng, facing, unit
from realitybench.photo.rendering.scene.sampling import chance, mottle

KINDS = DENT, SCRATCH, RUST = ("dent", "scratch", "rust")
SEVERITIES = LIGHT, MODERATE, SEVERE = ("light", "moderate", "severe")

# The width and height of what is damaged, by severity.
_SIZES = {
    DENT: ((0.14, 0.12), (0.62, 0.38), (0.62, 0.4)),
    SCRATCH: ((0.34, 0.1), (0.5, 0.2), (0.55, 0.22)),
    RUST: ((0.26, 0.16), (0.46, 0.2), (0.58, 0.27)),
}
_PER_MM = 1.2


class Damage(NamedTuple):
    area: Rect
    car: Prop


def damaged(rng: Rng, car: Car, kind: str, severity: str) -> Damage:
    style, form, body = car.style, car.form, shell(car.style, False).body
    size = np.multiply(_SIZES[kind][SEVERITIES.index(severity)], rng.uniform(0.88, 1))
    # Within one door, clear of its gaps, its handle and any cladding.
    first, second, _ = style.doors
    start, end = (first + 0.08, second - 0.07)
    if chance(rng, 0.4):
        start, end = second + 0.05, style.axles[1] - form.arch_radius - 0.1
    floor = style.sill + {"van": 0.24, "suv": 0.13}.get(style.name, 0.1)
    room = np.array([end - start, float(form.belt(start)) - 0.2 - floor])
    size = np.minimum(size, room)
    rise = rng.uniform(0, 0.35) if kind == RUST else rng.uniform(0.45, 1)
    centre = np.array([start, floor]) + size / 2 + (room - size) * [rng.random(), rise]

    bounds = rectangle(*(centre - size / 2), *(centre + size / 2))
    off_centre = np.abs(body.corners[..., [0, 2]] - centre) - size / 2
    is_near = (off_centre.max(axis=2) < 0.03).any(axis=1) & (body.corners[:, 0, 1] > 0.5)
    near, rest = Skin(body.corners[is_near]), Skin(body.corners[~is_near])
    if kind == DENT:
        near = near.finer().finer()
        depth, picture = _dent(rng, severity, centre, size)
        near = _pressed(near.finer() if severity == LIGHT else near, depth)
        panel = _shaded(near.prop(PAINT), depth)
    else:
        is_pale = max(colour(car.paint[0])) > 0.4
        picture = (
            _rust(rng, severity, size) if kind == RUST else _scratches(rng, severity, size, is_pale)
        )
        panel = near.prop(PAINT)
    if picture:
        bare = Material(roughness=0.85, specular=0.1, picture=picture)
        panel += near.charted(lambda x, y, z: (x, z)).inside(bounds, 0).prop(bare, 0.6)

    side = 1 if chance(rng) else -1
    panelwork = (panel + rest.prop(PAINT) + body.prop(PAINT).scaled(1, -1, 1)).scaled(1, side, 1)
    middle = form.on_side(*centre)[0] * [1, side, 1]
    return Damage(Rect(facing(middle, (0, side, 0)), *size.tolist()), car.prop(panelwork))


def _dent(rng: Rng, severity: str, centre: Array, size: Array) -> tuple[Field, Image.Image | None]:
    """How far the metal is pushed in, and where its paint has cracked off."""
    deepest = {LIGHT: 0.01, MODERATE: 0.038, SEVERE: 0.055}[severity]
    skew, lopsided = rng.uniform(-0.5, 0.5), rng.uniform(-0.5, 0.5)
    turns = rng.uniform(0, np.pi) + np.arange(4) * 0.8 + rng.normal(0, 0.15, 4)
    folds = np.column_stack([np.cos(turns), np.sin(turns), rng.uniform(-0.35, 0.35, 4)])

    def from_folds(u: Array, v: Array) -> list[Array]:
        return [a * u + b * v + c + 0.05 * np.sin(6 * (b * u - a * v)) for a, b, c in folds]

    def depth(x: Array, y: Array, z: Array) -> Array:
        u, v = 2 * (x - centre[0]) / size[0], 2 * (z - centre[1]) / size[1]
        uneven = (
            1.1
            + 0.06 * np.sin(3.5 * u + 2 * v + turns[0])
            + 0.04 * np.sin(6 * v - 5 * u + turns[1])
        )
        bowl = np.maximum(1 - (u * u + v * v) * uneven**2, 0) ** 1.5
        # Deepest along the line where something pressed on it.
        shape = (0.55 + 0.45 * np.exp(-np.square((v - skew * u) / 0.3))) * (1 + lopsided * u)
        if severity == SEVERE:
            creases = [np.exp(-np.hypot(d, 0.02) / 0.13) for d in from_folds(u, v)]
            shape = 0.7 + 0.5 * (creases[0] + creases[2]) - 0.4 * (creases[1] + creases[3])
        pushed: Array = deepest * bowl * shape
        return pushed

    if severity != SEVERE:
        return depth, None
    u, v, noise = _canvas(rng, size, 1.3)
    nearest = np.abs(from_folds(u, v)[:3]).min(axis=0)
    flaked = 0.04 + 0.024 * noise - nearest - 0.07 * (u * u + v * v)
    return depth, _layers([(flaked > 0, "#d6d3c8"), (flaked > 0.014, "#4c4d50")], noise)


def _pressed(skin: Skin, depth: Field) -> Skin:
    corners = skin.corners.reshape(-1, 8).copy()
    corners[:, 3:6] = unit(
        corners[:, 3:6] + corners[:, 4:5] * gradient(depth, corners[:, :3], 0.002)
    )
    corners[:, 1] -= depth(*corners[:, :3].T)
    return Skin(corners.reshape(-1, 3, 8))


def _shaded(panel: Prop, depth: Field) -> Prop:
    """Dust dulls a dent's upper wall, so that it shows even in flat light."""
    (mesh,) = panel.meshes
    slope = gradient(depth, mesh.vertices) @ [0.4, 0, 1]
    tint = np.clip(1 + 1.9 * slope, 0.45, 1.15)[:, None].repeat(3, axis=1)
    return Prop((replace(mesh, tint=tint),))


def _scratches(rng: Rng, severity: str, size: Array, is_pale: bool) -> Image.Image:
    width, height = size * 1000
    ink = "#38383a" if is_pale else "#b9b8b2"
    art = Artwork(width, height, ink + "00", 2 * _PER_MM)
    tilt, sag, phase = rng.uniform(-0.3, 0.3), rng.uniform(-0.35, 0.35), rng.uniform(0, 6)

    def path(start: float, end: float, level: float) -> Array:
        t = np.linspace(start, end, 60) - 0.5
        y = (
            0.5
            + level
            + tilt * t
            + sag * (t * t - 0.1)
            + 0.015 * np.sin(11 * t + phase + 9 * level)
        )
        return np.column_stack([(t + 0.5) * width, y * height])

    def score(points: Array, widest: float, shade: str, ragged: Array | float = 1) -> None:
        half = widest / 2 * np.sin(np.linspace(0.1, 3.04, len(points))) ** 0.5 * ragged
        edge = half[:, None] * [0, 1]
        art.polygon(*np.vstack([points + edge, (points - edge)[::-1]]).ravel(), fill=shade)

    score(path(0.02, 0.98, 0), 2.4, ink)
    if severity == LIGHT and chance(rng):
        score(path(rng.uniform(0.1, 0.3), rng.uniform(0.6, 0.9), 0.17), 1.8, ink)
    for _ in range(0 if severity == LIGHT else 20):
        ends = rng.uniform(0.02, 0.4), rng.uniform(0.55, 0.98)
        score(path(*ends, rng.uniform(-0.3, 0.3)), rng.uniform(0.6, 1.7), ink)
    for level in (-0.18, 0.0, 0.17) if severity == SEVERE else ():
        points = path(rng.uniform(0.02, 0.2), rng.uniform(0.8, 0.98), level)
        ragged = np.clip(1 + ndimage.gaussian_filter1d(rng.normal(0, 0.6, 60), 1), 0.3, 2)
        widest = rng.uniform(27, 36)
        for share, shade in ((1, "#8b8474"), (0.85, ink), (0.16, "#74787d")):
            score(points, widest * share, shade, ragged * rng.uniform(0.85, 1.1, 60))
    return art.image


def _rust(rng: Rng, severity: str, size: Array) -> Image.Image:
    u, v, noise = _canvas(rng, size, 1.35)
    _, _, fine = _canvas(rng, size, 0.75)
    if severity == LIGHT:
        bloom = np.full(noise.shape, -1.0)
        for x, y in np.column_stack([np.linspace(-0.85, 0.85, 16), rng.uniform(-0.75, 0.75, 16)]):
            reach = np.hypot((u - x) * size[0], (v - y) * size[1]) / rng.uniform(0.007, 0.02)
            bloom = np.maximum(bloom, 0.4 * (1 - reach))
        bloom += 0.07 * fine
    else:
        bloom = 0.66 - np.hypot(u, v) + 0.13 * noise + 0.035 * fine
    layers = [
        (bloom > -0.07, "#6f5238"),
        (bloom > 0, "#693a1f"),
        (bloom + 0.1 * fine > 0.17, "#4c2a19"),
        ((bloom > 0.2) & (fine + 0.5 * noise > 0.9), "#33201a"),
        ((bloom > 0.1) & (fine < -1.1), "#7f4a24"),
    ]
    if severity == SEVERE:
        holes = [np.hypot(u - x, 0.9 * (v - rng.uniform(-0.2, 0.2))) for x in (-0.32, -0.1, 0.33)]
        eaten = 0.16 - np.min(holes, axis=0) + 0.045 * noise + 0.015 * fine
        layers += [
            (eaten > -0.05, "#2a1a13"),
            (np.roll(eaten, 4, 0) > 0, "#86603e"),
            (eaten > 0, "#030202"),
        ]
    return _layers(layers, fine)


def _canvas(rng: Rng, size: Array, smoothness: float) -> tuple[Array, Array, Array]:
    """Each pixel's place, from -1 to 1 rightwards and upwards, and noise."""
    width, height = (size * 1000 * _PER_MM).astype(int).tolist()
    noise = Image.fromarray(mottle(rng, 256, smoothness).astype(np.float32))
    scaled = noise.resize((width, height), box=(0, 0, 256, min(256, 256 * height / width)))
    return np.linspace(-1, 1, width), np.linspace(1, -1, height)[:, None], np.asarray(scaled)


def _layers(layers: list[tuple[Array, str]], noise: Array) -> Image.Image:
    """Later ones cover earlier ones. The paint shows where there is none."""
    which = np.zeros(noise.shape, np.intp)
    for number, (mask, _) in enumerate(layers):
        which[mask] = number
    inks = np.array([list(bytes.fromhex(code[1:])) for _, code in layers], np.float32)
    shades = np.clip(inks[which] * (1 + 0.07 * noise[..., None]), 0, 255)
    cover = np.any([mask for mask, _ in layers], axis=0) * 255
    return Image.fromarray(np.dstack([shades, cover]).astype(np.uint8))

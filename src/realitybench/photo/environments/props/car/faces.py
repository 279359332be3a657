"""A car's nose and tail: lamps, grilles and bumpers. Each is the passenger's half."""

import numpy as np

from realitybench.photo.environments.props.car import finishes
from realitybench.photo.environments.props.car.form import CarShape
from realitybench.photo.environments.props.car.panels import Shell, gap
from realitybench.photo.environments.props.car.skin import Chart, Skin, rectangle
from realitybench.photo.environments.props.car.styles import HATCHBACK, PICKUP, SEDAN, SUV, VAN
from realitybench.photo.rendering.scene.material import Material
from realitybench.photo.rendering.scene.mesh import Prop, together
from realitybench.photo.rendering.scene.place import Array, facing, unit
from realitybench.photo.rendering.scene.solids import ball, lathe, tube

DESIGNS = 3
_LAMP_CORNER = 0.035
_LAMP_DEPTH = 0.028

# Lamps are drawn by the way round the car from its middle, and the height above the deck.
_HEADLAMPS = {
    SEDAN: ((0.47, -0.135), (0.86, -0.16), (1.08, -0.075), (1.07, -0.05), (0.41, -0.045)),
    HATCHBACK: ((0.44, -0.14), (0.76, -0.19), (1.0, -0.09), (1.06, -0.025), (0.37, -0.04)),
    SUV: ((0.53, -0.175), (0.9, -0.19), (1.08, -0.11), (1.08, -0.065), (0.48, -0.055)),
    PICKUP: ((0.62, -0.33), (0.9, -0.33), (0.95, -0.2), (0.95, -0.07), (0.62, -0.07)),
    VAN: ((0.54, -0.22), (0.86, -0.27), (1.02, -0.13), (1.04, -0.04), (0.5, -0.05)),
}
_TAIL_LAMPS = {
    SEDAN: ((0.36, -0.2), (0.84, -0.235), (1.08, -0.15), (1.1, -0.1), (0.28, -0.105)),
    HATCHBACK: ((0.5, -0.22), (0.82, -0.26), (0.98, -0.14), (1.0, -0.05), (0.42, -0.06)),
    SUV: ((0.4, -0.2), (0.86, -0.24), (1.06, -0.17), (1.08, -0.08), (0.34, -0.08)),
    PICKUP: ((0.72, -0.52), (0.86, -0.52), (0.9, -0.3), (0.9, -0.08), (0.72, -0.08)),
    VAN: ((0.71, -0.58), (0.86, -0.58), (0.86, -0.02), (0.73, -0.02)),
}
# The grille's half width at its top and bottom, and its height.
_GRILLES = {
    SEDAN: (0.42, 0.46, 0.19),
    HATCHBACK: (0.36, 0.3, 0.08),
    SUV: (0.5, 0.46, 0.3),
    PICKUP: (0.68, 0.66, 0.45),
    VAN: (0.52, 0.44, 0.28),
}


def _lamp_layout(form: CarShape, is_front: bool) -> tuple[Chart, Array]:
    """The chart that a lamp is drawn on, and its outline there."""
    style = form.style
    outline = np.array((_HEADLAMPS if is_front else _TAIL_LAMPS)[style.kind])
    top = outline[:, 1].max()
    outline[:, 1] = top + (outline[:, 1] - top) * style.lamps

    def chart(x: Array, y: Array, z: Array) -> tuple[Array, Array]:
        ahead = 0.9 - (x if is_front else style.length - x)
        return 0.9 * np.arctan2(np.abs(y), ahead), form.top(x, y, z)

    return chart, outline


def opened(half: Shell) -> Skin:
    """The lower body, with holes for its lamps."""
    body = half.body
    for is_front in (True, False):
        chart, outline = _lamp_layout(half.form, is_front)
        body = body.charted(chart).outside(outline, _LAMP_CORNER)
    return body


def _lamp(half: Shell, is_front: bool, reflector: Material) -> Prop:
    """A reflector, set in behind a clear lens."""
    chart, outline = _lamp_layout(half.form, is_front)
    housing = half.body.charted(chart).inside(outline, _LAMP_CORNER, 0.07)
    rim, layers = housing.inside(outline, _LAMP_CORNER, 0.007), -2000 * _LAMP_DEPTH
    parts = housing.prop(finishes.GAP, layers - 8) + rim.prop(reflector, layers)
    parts += rim.outside(outline, _LAMP_CORNER).prop(finishes.GAP, 2)
    if half.is_coarse:
        return parts
    lens = rim.inside(outline, _LAMP_CORNER)
    parts += lens.prop(finishes.HEAD_LENS if is_front else finishes.TAIL_LENS, 6)
    (inner, low), (outer, high) = outline.min(axis=0), outline.max(axis=0)
    radius = min(0.036, 0.27 * (high - low))
    barrel = lathe([(radius, 0), (radius, 0.014), (0.8 * radius, 0.016)], finishes.CHROME, 14)
    projector = barrel + ball(0.8 * radius, finishes.GLASS, 12).scaled(1, 1, 0.45).at(z=0.012)
    for share in (0.27, 0.48) if is_front else ():
        spot, normal = (
            lens.finer().finer().nearest(inner + share * (outer - inner), (low + high) / 2)
        )
        parts += projector.within(facing(spot - _LAMP_DEPTH * normal, unit(normal - [0.4, 0, 0])))
    return parts


def nose(half: Shell, design: int) -> Prop:
    form, style = half.form, half.form.style
    skin = half.body.where(lambda x, y, z: x - 0.8)
    ahead = skin.where(lambda x, y, z: x - 0.42).charted(lambda x, y, z: (y, z))
    parts = _lamp(half, True, finishes.headlamp(design))

    upper, lower, height = _GRILLES[style.kind]
    top, sill = style.hood - 0.065, style.sill
    lower *= (1, 0.8, 0.92)[design]
    waist = (max(upper, lower) + 0.025, top - 0.4 * height)
    outline = ((-0.1, top - height), (lower, top - height), waist, (upper, top), (-0.1, top))
    surround = finishes.GLOSS_BLACK if style.kind in (HATCHBACK, VAN) else finishes.CHROME
    rim = 0.03 if style.kind is PICKUP else 0.013
    parts += _framed(ahead, outline, finishes.grille(design), surround, rim, 3)
    parts += _bars(form, np.array(outline[1:4]), design)
    parts += _badge(ahead, top - height / 2, design, 0.11 if style.kind is PICKUP else 0.06).at(
        -0.008
    )
    hood = gap(skin, lambda x, y, z: form.top(x, y, z) + 0.024, 0.003)
    parts += hood.where(lambda x, y, z: y - form.half + 0.27).prop(finishes.GAP, 1)

    if style.is_truck:
        bumper = skin.where(lambda x, y, z: z - sill - 0.32)
        parts += bumper.prop(finishes.CHROME if style.kind is PICKUP else finishes.CLADDING, 2)
        parts += gap(skin, lambda x, y, z: z - sill - 0.325, 0.02).prop(finishes.GAP, 3)
    mouth = sill + (0.24 if style.kind is HATCHBACK else 0.2 if style.kind is SEDAN else 0.25)
    wide, narrow = (0.5, 0.38) if design != 1 else (0.4, 0.48)
    intake = ((-0.1, sill + 0.08), (wide, sill + 0.08), (narrow, mouth), (-0.1, mouth))
    parts += _framed(ahead, intake, finishes.grille(1), finishes.CLADDING, 0.012, 3)
    edge = form.half - 0.15
    pocket = (
        (edge - 0.2, sill + 0.1),
        (edge, sill + 0.11),
        (edge, mouth + 0.04),
        (edge - 0.15, mouth - 0.02),
    )
    parts += ahead.inside(pocket).prop(finishes.CLADDING, 3)

    def from_fog_lamp(x: Array, y: Array, z: Array) -> Array:
        reach: Array = np.hypot(y - edge + 0.09, z - sill - 0.165)
        return reach

    fog = ahead.between(from_fog_lamp, -1, 0.06).finer()
    for layer, (radius, finish) in enumerate(
        ((0.04, finishes.CHROME), (0.032, finishes.GLASS), (0.017, finishes.ALLOY))
    ):
        parts += fog.between(from_fog_lamp, -1, radius).prop(finish, 4 + layer)
    if style.kind is SUV:
        parts += ahead.inside(rectangle(-0.1, sill, 0.42, sill + 0.075)).prop(finishes.ALLOY, 5)
    return parts


def _bars(form: CarShape, edge: Array, design: int) -> Prop:
    """Level or upright, within a grille whose outer `edge` is given from the bottom up."""
    (_, low), (_, high) = edge[0], edge[-1]
    if design == 0:
        levels = np.linspace(low, high, 2 + int((high - low) / 0.05))[1:-1]
        runs = [np.linspace((0, z), (np.interp(z, edge[:, 1], edge[:, 0]), z), 8) for z in levels]
    elif design == 2:
        places = np.arange(0.02, edge[:, 0].min() - 0.01, 0.04)
        runs = [np.linspace((y, low), (y, high), 5) for y in places]
    else:
        return Prop()
    finish = finishes.GLOSS_BLACK if design == 2 else finishes.CHROME
    paths = (form.hit(np.insert(run, 0, -0.1, 1), (0.6, 0, 0), form.body) for run in runs)
    return together(tube(path, 0.009, finish, 6) for path in paths)


def tail(half: Shell, design: int) -> Prop:
    form, style = half.form, half.form.style
    end, sill, boot = style.length, style.sill, style.boot
    is_truck = style.is_truck
    skin = half.body.where(lambda x, y, z: end - 0.8 - x)
    behind = skin.where(lambda x, y, z: end - 0.38 - x).charted(lambda x, y, z: (y, z))
    parts = _lamp(half, False, finishes.tail_lamp(design, is_truck))

    step = sill + (boot - sill) * (0.37 if is_truck else 0.52)
    reach = form.half - (0.2 if is_truck else 0.31)

    def lid(x: Array, y: Array, z: Array) -> Array:
        beyond: Array = np.hypot(np.maximum(y - reach + 0.07, 0), np.maximum(step + 0.08 - z, 0))
        return beyond - 0.07

    lines = gap(skin.where(lambda x, y, z: end - 0.62 - x), lid)
    if is_truck:
        bumper = skin.where(lambda x, y, z: z - step, lambda x, y, z: end - 0.45 - x)
        parts += bumper.prop(finishes.CHROME if style.kind is PICKUP else finishes.CLADDING, 2)
        parts += bumper.where(lambda x, y, z: step - 0.05 - z).prop(finishes.CLADDING, 3)
    else:
        valance = sill + (0.3 if style.kind is SUV else 0.2)
        parts += skin.where(lambda x, y, z: z - valance + 0.3 * np.maximum(y - 0.55, 0)).prop(
            finishes.CLADDING, 2
        )
        reflector = rectangle(reach - 0.08, valance + 0.035, reach + 0.12, valance + 0.065)
        parts += behind.inside(reflector, 0.01).prop(finishes.RED_LENS, 3)
    if style.kind in (SEDAN, SUV):
        brow = [(end + 0.1, y, style.plate + 0.108) for y in (0, 0.1, 0.2, 0.28, 0.3)]
        radii = [0.012] * 4 + [0.001]
        parts += tube(form.hit(brow, (-0.6, 0, 0), form.body), radii, finishes.CHROME)
    if style.kind is SUV:
        parts += behind.inside(rectangle(-0.1, sill, 0.42, sill + 0.19)).prop(finishes.ALLOY, 3)
    if style.kind is PICKUP:
        handle = rectangle(-0.1, boot - 0.21, 0.13, boot - 0.12)
        parts += behind.inside(handle).prop(finishes.CLADDING, 2)
    if style.kind is VAN:  # twin doors, from the bumper to the roof
        above = half.cabin.where(lambda x, y, z: end - 0.4 - x, lambda *p: form.roof(*p) + 0.1)
        lines += (behind.where(lambda x, y, z: step - z) + above).where(lambda x, y, z: y - 0.005)
        post = above.where(lambda x, y, z: y - 0.06)
        return parts + post.prop(finishes.PAINT, 3) + lines.prop(finishes.GAP, 4)
    badge = _badge(
        behind,
        boot - (0.38 if style.kind is PICKUP else 0.135),
        design,
        0.1 if style.kind is PICKUP else 0.045,
    )
    return parts + badge + lines.prop(finishes.GAP, 5)


def _framed(
    skin: Skin,
    outline: tuple[tuple[float, float], ...],
    filling: Material,
    frame: Material,
    width: float,
    layer: int,
) -> Prop:
    outer = skin.inside(outline, 0.035, width)
    return outer.prop(frame, layer) + outer.inside(outline, 0.035).prop(filling, layer + 1)


def _badge(skin: Skin, z: float, design: int, size: float) -> Prop:
    """A make of our own: a hexagon, a shield or a kite, with two upright bars."""
    right = (
        ((0.6, -0.6), (1, 0), (0.6, 0.6)),
        ((0.01, -0.8), (0.7, -0.2), (0.7, 0.6)),
        ((0.01, -0.7), (1.1, 0.2), (0.5, 0.6)),
    )[design]
    outline = np.array([*right, *((-y, up) for y, up in reversed(right))]) * size + [0, z]
    plaque = skin.inside(outline, 0)
    field = plaque.inside(outline, 0, -0.16 * size)
    bar = gap(field, lambda x, y, up: y - 0.22 * size, 0.16 * size)
    return (
        plaque.prop(finishes.CHROME, 7)
        + field.prop(finishes.GLOSS_BLACK, 8)
        + bar.prop(finishes.CHROME, 9)
    )

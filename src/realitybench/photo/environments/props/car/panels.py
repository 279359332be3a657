"""The painted shell, and what is flush with its sides and top: glass, pillars and gaps."""

from functools import cache
from typing import NamedTuple

import numpy as np

from realitybench.photo.environments.props.car import finishes
from realitybench.photo.environments.props.car.form import CarShape, smooth_max
from realitybench.photo.environments.props.car.skin import Field, Skin, rectangle
from realitybench.photo.environments.props.car.styles import PICKUP, SEDAN, SUV, VAN, Style
from realitybench.photo.rendering.scene.mesh import Prop
from realitybench.photo.rendering.scene.place import Array

BED_WALL = 0.15
_CELL, _COARSE_CELL = np.array([0.044, 0.046, 0.02]), np.array([0.13, 0.12, 0.065])


class Shell(NamedTuple):
    """The passenger's half."""

    form: CarShape
    body: Skin
    cabin: Skin
    deck: Skin  # the top of the lower body within the cabin, which shows through the windows
    is_coarse: bool


@cache
def shell(style: Style, is_coarse: bool) -> Shell:
    form, cell = CarShape(style), _COARSE_CELL if is_coarse else _CELL
    far = np.array([style.length + 0.05, form.half + 0.05, style.height + 0.05])
    waist = min(far[2], max(z for _, z in style.deck) + 0.1)
    body = Skin.of(form.body, (-0.05, 0, style.sill - 0.05), (*far[:2], waist), cell)
    body = Skin(body.corners[~(body.corners[..., 5] < -0.98).all(axis=1)])

    def indoors(x: Array, y: Array, z: Array) -> Array:
        beyond: Array = np.maximum(form.cabin(x, y, z) + 0.02, form.belt(x) - 0.05 - z)
        return beyond

    deck, body = body.where(indoors), body.where(lambda *p: -indoors(*p), lambda *p: -form.arch(*p))
    if style.kind is PICKUP:
        body = body.where(lambda x, y, z: -_bed(form, x, y, z))
    foot_x, foot_z = style.screen[0]
    cabin = Skin.of(form.cabin, (foot_x - 0.2, 0, foot_z - 0.2), far, np.maximum(0.8 * cell, 0.04))
    cabin = cabin.where(lambda x, y, z: form.belt(x) - 0.07 - z)
    return Shell(form, body, cabin, deck, is_coarse)


def bed_span(style: Style) -> tuple[float, float]:
    return style.back[0][0] + 0.1, style.length - BED_WALL - 0.03


def _bed(form: CarShape, x: Array, y: Array, z: Array) -> Array:
    front, rear = bed_span(form.style)
    beyond: Array = np.max([front - x, x - rear, y - form.half + BED_WALL, 1.1 - z], axis=0)
    return beyond


def gap(skin: Skin, field: Field, width: float = 0.006) -> Skin:
    return skin.between(field, -width / 2, width / 2)


def _windows(form: CarShape) -> tuple[Field, Field, Field]:
    """The side windows, the windscreen and the rear window, each with its frame."""
    style = form.style
    head = min(0.36, style.height - 1.86) if style.kind is VAN else 0.075
    kick = {SEDAN: 0.9, VAN: 0, PICKUP: 0.05}.get(style.kind, 0.55)
    pillar = {SEDAN: 0.09, VAN: 0.17}.get(style.kind, 0.13)
    heads = {VAN: (0.2, 0.24), SEDAN: (0.035, 0.035)}.get(style.kind, (0.04, 0.075))
    foot = style.back[0][1] + {SEDAN: -0.02, VAN: 0.14}.get(style.kind, 0.04)

    def side(x: Array, y: Array, z: Array) -> Array:
        rise = z - form.belt(x)
        arc = smooth_max(form.screen(x, y, z) + 0.062, form.roof(x, y, z) + head, 0.12)
        end = np.maximum((x - style.glass_end + kick * rise) / 1.4, form.back(x, y, z) + 0.08)
        return smooth_max(smooth_max(arc, end, 0.06), 0.018 - rise, 0.04)

    def front(x: Array, y: Array, z: Array) -> Array:
        arc = smooth_max(form.side(x, y, z) + 0.05, form.roof(x, y, z) + heads[0], 0.06)
        beyond: Array = np.maximum(arc, x - style.roof[0])
        return beyond

    def rear(x: Array, y: Array, z: Array) -> Array:
        arc = smooth_max(form.side(x, y, z) + pillar, form.roof(x, y, z) + heads[1], 0.06)
        return smooth_max(arc, np.maximum(foot - z, style.roof[0] - x), 0.05)

    return side, front, rear


def greenhouse(half: Shell) -> Prop:
    """The roof, the pillars and the glass, which only a fine shell's can be seen through."""
    style, cabin = half.form.style, half.cabin
    side, front, rear = _windows(half.form)
    metal = cabin.where(*(lambda *p, pane=pane: -0.008 - pane(*p) for pane in (side, front, rear)))
    parts = metal.prop(finishes.PAINT)
    trim = finishes.CHROME if style.kind in (SEDAN, SUV) else finishes.CLADDING
    for pane, frame, cover in ((side, trim, 3), (front, finishes.GAP, 2), (rear, finishes.GAP, 3)):
        glass = finishes.GLASS if half.is_coarse else finishes.window(cover)
        parts += cabin.between(pane, -0.012, 0).prop(frame, 3)
        parts += cabin.between(pane, -0.028, -0.01).prop(finishes.GLOSS_BLACK, 2)
        parts += cabin.between(pane, -9, -0.026).charted(lambda x, y, z: (x, z)).prop(glass)
    glazed = cabin.between(side, -9, -0.012)
    pillars = gap(glazed, lambda x, y, z: x - style.doors[1] - 0.14 * (z - style.boot), 0.12)
    last = 0.09 if style.kind is SUV else 0.03
    pillars += gap(glazed, lambda x, y, z: x - style.doors[2] + 0.1, last)
    pillars += glazed.where(lambda x, y, z: x - style.doors[0] - 0.27)
    parts += pillars.prop(finishes.GLOSS_BLACK, 4)
    if half.is_coarse:
        return parts
    return parts + metal.prop(finishes.UPHOLSTERY, -16) + half.deck.prop(finishes.DASH)


def fuel_flap(half: Shell) -> Prop:
    """On one side only."""
    form, style = half.form, half.form.style
    along, up = style.axles[1] + 0.33, float(form.belt(style.axles[1])) - 0.27
    square = rectangle(along - 0.085, up - 0.07, along + 0.085, up + 0.07)
    flank = half.body.where(lambda x, y, z: form.half - 0.22 - y).charted(lambda x, y, z: (x, z))
    ring = flank.inside(square, 0.05, 0.004).outside(square, 0.05)
    return ring.prop(finishes.GAP, 1).scaled(1, style.fuel_side, 1)


def bumper_top(style: Style, x: Array) -> Array:
    """The seam between a bumper and the fender above it, on the car's side."""
    from_axle = np.minimum(*(np.abs(x - axle) for axle in style.axles))
    height: Array = 1.8 * style.tyre - 0.08 + 0.3 * np.minimum(from_axle, 0.6)
    return height


def seams(half: Shell, body: Skin) -> Prop:
    """The gaps round the doors, the hood and the bumpers, and the cowl below the windscreen."""
    form, style = half.form, half.form.style
    flank = body.where(lambda x, y, z: form.half - 0.22 - y)
    floor = style.sill + 0.085
    doors = (flank + half.cabin.where(lambda x, y, z: form.roof(x, y, z) + 0.05)).where(
        lambda x, y, z: floor - z, lambda x, y, z: 0.5 - y
    )
    first, second, third = style.doors
    belt = float(form.belt(second))

    def rear_edge(x: Array, y: Array, z: Array) -> Array:
        """It bends forward, round the wheel."""
        edge: Array = smooth_max(x - third, 0.075 - form.arch(x, y, z), 0.15)
        return edge

    lines = gap(flank, lambda x, y, z: x - first - 0.35 * (z - 0.62 * belt) ** 2)
    lines = lines.where(lambda x, y, z: floor - z)
    lines += gap(
        doors, lambda x, y, z: x - second - 0.12 * (z - belt) - 0.15 * np.minimum(z - belt, 0) ** 2
    )
    lines += gap(
        doors.where(
            lambda x, y, z: second - x,
            lambda x, y, z: z - form.belt(x) - (1 if style.kind is VAN else 0.02),
        ),
        rear_edge,
    )
    lines += gap(flank, lambda x, y, z: z - floor).where(lambda x, y, z: first - x, rear_edge)
    upper = body.where(
        lambda x, y, z: -form.top(x, y, z) - 0.03, lambda *p: -form.screen(*p) - 0.05
    )
    lines += gap(upper, lambda x, y, z: y - form.half + 0.15 + 0.2 * np.maximum(1 - x, 0) ** 2)
    if not style.is_truck:  # they run to the grille and to the tailgate
        seam = gap(body, lambda x, y, z: z - bumper_top(style, x), 0.004)
        lines += seam.where(lambda x, y, z: x - style.axles[0], lambda x, y, z: 0.4 - y)
        lines += seam.where(
            lambda x, y, z: style.axles[1] - x, lambda x, y, z: form.half - 0.33 - y
        )
    if style.kind is PICKUP:
        lines += gap(body, lambda x, y, z: x - style.back[0][0] - 0.015, 0.022)
    if style.kind is VAN:  # the sliding door's track
        lines += gap(flank, lambda x, y, z: z - 1.24, 0.03).between(
            lambda x, y, z: x, third, third + 1.2
        )
    cowl = upper.between(form.screen, -0.05, 0.035).where(lambda x, y, z: y - form.half + 0.17)
    return lines.prop(finishes.GAP, 1) + cowl.prop(finishes.CLADDING, 2)


def cladding(half: Shell) -> Prop:
    """Bare plastic, where a working vehicle takes knocks."""
    form, style, body = half.form, half.form.style, half.body
    parts = body.where(lambda x, y, z: z - style.sill - (0.12 if style.kind is SUV else 0.03))
    if style.kind in (SUV, PICKUP):
        parts += body.where(
            lambda x, y, z: form.arch(x, y, z) - 0.06,
            lambda x, y, z: style.sill + (0.12 if style.kind is SUV else 0.03) - z,
        )
    if style.kind is PICKUP:
        parts += body.where(
            lambda x, y, z: bed_span(style)[0] - 0.07 - x, lambda *p: -form.top(*p) - 0.022
        )
    if style.kind is VAN:
        strip = rectangle(style.doors[0] + 0.03, 0.4, style.axles[1] - 0.45, 0.49)
        parts += body.charted(lambda x, y, z: (x, z)).inside(strip)
    return parts.prop(finishes.CLADDING, 1.5)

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
_CELL, _COARSE_CELL = np.array([0.052, 0.048, 0.023]), np.array([0.19, 0.17, 0.11])


class Shell(NamedTuple):
    """The passenger's half."""

    form: CarShape
    body: Skin
    cabin: Skin


@cache
def shell(style: Style, is_coarse: bool) -> Shell:
    form, cell = CarShape(style), _COARSE_CELL if is_coarse else _CELL
    far = np.array([style.length + 0.05, form.half + 0.05, style.height + 0.05])
    waist = min(far[2], max(z for _, z in style.deck) + 0.1)
    body = Skin.of(form.body, (-0.05, 0, style.sill - 0.05), (*far[:2], waist), cell)
    is_hidden = (body.values(form.cabin) < -0.03) & (body.corners[..., 5] > 0.9)
    is_hidden |= body.corners[..., 5] < -0.98
    body = Skin(body.corners[~is_hidden.all(axis=1)]).where(lambda *p: -form.arch(*p))
    if style is PICKUP:
        body = body.where(lambda x, y, z: -_bed(form, x, y, z))
    foot_x, foot_z = style.screen[0]
    cabin = Skin.of(form.cabin, (foot_x - 0.2, 0, foot_z - 0.2), far, np.maximum(cell, 0.045))
    cabin = cabin.where(lambda x, y, z: form.belt(x) - 0.07 - z)
    return Shell(form, body, cabin)


def bed_span(style: Style) -> tuple[float, float]:
    return style.back[0][0] + 0.1, style.length - BED_WALL - 0.03


def _bed(form: CarShape, x: Array, y: Array, z: Array) -> Array:
    front, rear = bed_span(form.style)
    beyond: Array = np.max([front - x, x - rear, y - form.half + BED_WALL, 1.1 - z], axis=0)
    return beyond


def gap(skin: Skin, field: Field, width: float = 0.007) -> Skin:
    return skin.between(field, -width / 2, width / 2)


def side_glass(half: Shell) -> Prop:
    form, style = half.form, half.form.style
    head = 0.36 if style is VAN else 0.075
    kick = {SEDAN: 0.9, VAN: 0, PICKUP: 0.05}.get(style, 0.55)

    def within(inset: float) -> Skin:
        return half.cabin.where(
            lambda x, y, z: form.belt(x) + 0.018 + inset - z,
            lambda x, y, z: (
                smooth_max(form.screen(x, y, z) + 0.062, form.roof(x, y, z) + head, 0.12) + inset
            ),
            lambda x, y, z: x - style.glass_end + kick * (z - form.belt(x)) + 1.4 * inset,
            lambda x, y, z: form.back(x, y, z) + 0.08 + inset,
        )

    glass = within(0.022)
    pillars = gap(glass, lambda x, y, z: x - style.doors[1] - 0.14 * (z - style.boot), 0.12)
    pillars += gap(glass, lambda x, y, z: x - style.doors[2] + 0.1, 0.09 if style is SUV else 0.03)
    pillars += glass.where(lambda x, y, z: x - style.doors[0] - 0.27)
    return (
        within(0).prop(finishes.CHROME if style in (SEDAN, SUV) else finishes.CLADDING, 1)
        + within(0.012).prop(finishes.GAP, 2)
        + glass.charted(lambda x, y, z: (x, z)).prop(finishes.glazing("side"), 3)
        + pillars.prop(finishes.GLOSS_BLACK, 4)
    )


def end_glass(half: Shell) -> Prop:
    """The windscreen and the rear window, whole."""
    form, style = half.form, half.form.style
    middle = style.roof[0]

    def pane(skin: Skin, side: float, head: float, foot: float, view: str) -> Prop:
        def within(inset: float) -> Skin:
            part = skin.where(
                lambda x, y, z: (
                    smooth_max(form.side(x, y, z) + side, form.roof(x, y, z) + head, 0.06) + inset
                ),
                lambda x, y, z: foot + inset - z,
            )
            return (part + part.mirrored()).charted(lambda x, y, z: (-y, z))

        return within(0).prop(finishes.GLOSS_BLACK, 1) + within(0.022).prop(
            finishes.glazing(view), 2
        )

    front = half.cabin.where(lambda x, y, z: x - middle)
    rear = half.cabin.where(lambda x, y, z: middle - x)
    side = {SEDAN: 0.09, VAN: 0.17}.get(style, 0.13)
    heads = {VAN: (0.23, 0.27), SEDAN: (0.035, 0.035)}.get(style, (0.04, 0.075))
    foot = style.back[0][1] + {SEDAN: -0.02, VAN: 0.14}.get(style, 0.04)
    return pane(front, 0.05, heads[0], 0, "front") + pane(rear, side, heads[1], foot, "rear")


def seams(half: Shell) -> Prop:
    """The gaps round the doors, the hood and the fuel flap, and the cowl below the windscreen."""
    form, style, body = half.form, half.form.style, half.body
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
            lambda x, y, z: z - form.belt(x) - (1 if style is VAN else 0.02),
        ),
        rear_edge,
    )
    lines += gap(flank, lambda x, y, z: z - floor).where(lambda x, y, z: first - x, rear_edge)
    upper = body.where(
        lambda x, y, z: -form.top(x, y, z) - 0.03, lambda *p: -form.screen(*p) - 0.05
    )
    lines += gap(upper, lambda x, y, z: y - form.half + 0.15 + 0.2 * np.maximum(1 - x, 0) ** 2)
    for axle, side in zip(style.axles, (1, -1), strict=True):
        level = style.tyre * 1.8
        seam = gap(flank, lambda x, y, z: z - level - 0.3 * abs(x - axle) + 0.08, 0.004)  # noqa: B023
        lines += seam.where(lambda x, y, z: side * (x - axle), lambda x, y, z: abs(x - axle) - 0.6)  # noqa: B023
    flap_x, flap_z = style.axles[1] + 0.3, float(form.belt(style.axles[1])) - 0.17
    lines += gap(flank, lambda x, y, z: np.hypot(x - flap_x, z - flap_z) - 0.075, 0.004)
    if style is PICKUP:
        lines += gap(body, lambda x, y, z: x - style.back[0][0] - 0.015, 0.022)
    if style is VAN:  # the sliding door's track
        lines += gap(flank, lambda x, y, z: z - 1.24, 0.03).between(lambda x, y, z: x, third, 4.85)
    cowl = upper.between(form.screen, -0.05, 0.035).where(lambda x, y, z: y - form.half + 0.17)
    return lines.prop(finishes.GAP, 1) + cowl.prop(finishes.CLADDING, 2)


def cladding(half: Shell) -> Prop:
    """Bare plastic, where a working vehicle takes knocks."""
    form, style, body = half.form, half.form.style, half.body
    parts = body.where(lambda x, y, z: z - style.sill - (0.12 if style is SUV else 0.03))
    if style in (SUV, PICKUP):
        parts += body.where(
            lambda x, y, z: form.arch(x, y, z) - 0.06,
            lambda x, y, z: style.sill + (0.12 if style is SUV else 0.03) - z,
        )
    if style is PICKUP:
        parts += body.where(
            lambda x, y, z: bed_span(style)[0] - 0.07 - x, lambda *p: -form.top(*p) - 0.022
        )
    if style is VAN:
        strip = rectangle(style.doors[0] + 0.03, 0.4, style.axles[1] - 0.45, 0.49)
        parts += body.charted(lambda x, y, z: (x, z)).inside(strip)
    return parts.prop(finishes.CLADDING, 1.5)

"""Wheels, and the dark wells that they turn in."""

import numpy as np

from realitybench.photo.environments.props.car.finishes import ALLOY, CLADDING, GAP, PAINT, TYRE
from realitybench.photo.environments.props.car.form import CarShape
from realitybench.photo.environments.props.car.styles import PICKUP, SUV, VAN, Style
from realitybench.photo.rendering.scene.material import Material, colour
from realitybench.photo.rendering.scene.mesh import Prop, together
from realitybench.photo.rendering.scene.solids import box, lathe, surface

_BRAKE = Material(colour("#56524e"), 0.45, metallic=0.6)
_WELL = Material(colour("#131313"), 0.9, specular=0.1)


def running_gear(form: CarShape, is_coarse: bool) -> Prop:
    """The passenger's half, without its spokes."""
    style = form.style
    wheel = _wheel(style, is_coarse)
    parts = Prop()
    for axle in style.axles:
        well, lip = _well(form, axle, is_coarse)
        parts += well + _mounted(wheel, style, axle, lip)
    top = style.tyre + form.arch_radius - 0.06
    floor = box(style.length - 0.85, form.half - 0.33, top - style.sill, _WELL)
    between = box(style.axles[1] - style.axles[0] - 1, form.half - 0.12, 0.06, _WELL)
    return (
        parts
        + floor.at(style.length / 2 - 0.05, (form.half - 0.33) / 2, (top + style.sill) / 2 - 0.02)
        + between.at(sum(style.axles) / 2, (form.half - 0.12) / 2, style.sill)
    )


def spokes(form: CarShape, counts: tuple[int, int], is_coarse: bool) -> Prop:
    """Of the passenger's front and rear wheels."""
    style, parts = form.style, Prop()
    rim = style.tyre - sidewall(style)
    reach, face = np.array([0.05, 0.6 * rim, rim - 0.008]), np.array([-0.016, -0.002, -0.009])
    depth = face - np.array([0.025, 0, 0, 0.025])[:, None]
    for axle, count in zip(style.axles, counts, strict=True):
        across = np.array([1, 0.7, -0.7, -1])[:, None] * 0.65 * rim / count
        ribs = np.dstack(np.broadcast_arrays(reach, across * [1, 0.95, 1.1], depth))
        spoke = surface(ribs[::-1], ALLOY)
        star = together(spoke.at(rz=360 * n / count) for n in range(count))
        parts += _mounted(star, style, axle, _well(form, axle, is_coarse)[1])
    return parts


def _mounted(wheel: Prop, style: Style, axle: float, lip: float) -> Prop:
    return wheel.at(rz=97 * axle).at(axle, lip - 0.012, style.tyre - 0.008, rx=-90)


def sidewall(style: Style) -> float:
    """How high the tyre stands beyond the rim."""
    return style.tyre * {PICKUP: 0.4, VAN: 0.38, SUV: 0.34}.get(style.kind, 0.3)


def _well(form: CarShape, axle: float, is_coarse: bool) -> tuple[Prop, float]:
    """Also how far out the arch's lip is."""
    style, turn = form.style, np.linspace(0, np.pi, 9 if is_coarse else 31)
    along, up = (
        np.sign(v) * np.abs(v) ** (2 / form.squareness) for v in (np.cos(turn), np.sin(turn))
    )
    x = axle + (form.arch_radius + 0.001) * np.array([1, *along, -1])
    z = np.array([style.sill + 0.04, *(style.tyre + form.arch_radius * up), style.sill + 0.04])
    rim = form.on_side(x, np.maximum(z, style.sill + 0.07))
    inner = rim - [0, 0.02, 0]
    lip = surface([inner, rim], CLADDING if style.kind in (SUV, PICKUP) else PAINT)
    return lip + surface([inner * [1, 0, 1], inner], _WELL), float(np.median(rim[:, 1]))


def _wheel(style: Style, is_coarse: bool) -> Prop:
    """Its outer face is at z = 0."""
    outer, sides = style.tyre, 22 if is_coarse else 56
    wall = sidewall(style)
    rim = outer - wall
    tread = [
        (outer - depth, z + step)
        for z in (-0.18, -0.12, -0.06) * (not is_coarse)
        for depth, step in ((0, -0.007), (0.009, 0), (0, 0.007))
    ]
    shoulder = [
        (outer, -0.035),
        (outer - 0.012, -0.012),
        (rim + 0.55 * wall, 0.002),
        (rim + 0.012, -0.004),
        (rim, -0.014),
    ]
    tyre = lathe(
        [(rim, -0.24), (outer - 0.02, -0.24), (outer, -0.21), *tread, *shoulder], TYRE, sides
    )
    lip = [(rim + 0.004, -0.014), (rim, -0.003), (rim - 0.012, -0.005), (rim - 0.02, -0.03)]
    barrel = lathe([(rim - 0.02, -0.03), (rim - 0.025, -0.09), (0, -0.09)], GAP, sides)
    disc = lathe([(0.68 * rim, -0.06), (0, -0.06)], _BRAKE, sides)
    hub = lathe(
        [(0.078, -0.04), (0.07, -0.012), (0.034, -0.014), (0.03, -0.004), (0, -0.002)],
        ALLOY,
        sides // 2,
    )
    nut = lathe([(0.009, -0.0115), (0, -0.0115)], GAP, 6).at(0.052)
    nuts = together(nut.at(rz=72 * n) for n in range(0 if is_coarse else 5))
    return tyre + lathe(lip, ALLOY, sides) + barrel + disc + hub + nuts

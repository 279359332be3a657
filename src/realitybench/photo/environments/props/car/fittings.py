"""What stands proud of the shell: mirrors, handles, wipers, rails and a pickup's bed."""

import numpy as np

from realitybench.photo.environments.props.car import finishes
from realitybench.photo.environments.props.car.form import CarShape
from realitybench.photo.environments.props.car.panels import BED_WALL, bed_span
from realitybench.photo.environments.props.car.styles import HATCHBACK, PICKUP, SEDAN, SUV, VAN
from realitybench.photo.rendering.scene.mesh import Prop
from realitybench.photo.rendering.scene.solids import ball, box, cylinder, surface, tube


def paired_fittings(form: CarShape, is_coarse: bool) -> Prop:
    """The passenger's half of what both sides have."""
    style = form.style
    parts = _mirror(form) + (Prop() if is_coarse else _seats(form))
    for edge in style.doors[1:]:
        x = style.doors[1] + 0.2 if style.kind is VAN and edge > style.doors[1] else edge - 0.2
        spot = form.on_side(x, form.belt(x) - 0.15)[0]
        finish = finishes.CLADDING if style.is_truck else finishes.PAINT
        handle = box(0.2, 0.024, 0.032, finish, 0.011).at(y=0.02)
        parts += (
            handle + ball(0.05, finishes.CLADDING, 10).scaled(1.5, 0.2, 0.55).at(z=-0.004)
        ).at(*spot)
    if style.kind is SUV:
        rail = form.on_top(np.linspace(0.455, 0.89, 12) * style.length, 0.58)
        rail[1:-1, 2] += 0.055
        parts += tube(rail, 0.02, finishes.ALLOY)
        parts += box(0.06, 0.58, 0.022, finishes.CLADDING, 0.01).repeated(
            rail[[3, 8]] * [1, 0.5, 1] + [0, 0, 0.025]
        )
    if style.kind in (SUV, HATCHBACK):
        parts += _spoiler(form)
    if style.kind is PICKUP:
        parts += _bed(form)
        step = box(1.95, 0.16, 0.045, finishes.CLADDING, 0.02)
        parts += step.at(sum(style.axles) / 2 - 0.1, form.half - 0.06, style.sill - 0.03)
    return parts


def single_fittings(form: CarShape) -> Prop:
    style = form.style
    foot = style.screen[0][0]
    parts = _controls(form)
    for start in (-0.55, 0.0):
        y = start + np.linspace(0, 0.58, 6)
        blade = form.on_top(foot + np.linspace(0.03, 0.1, 6) + 0.26 * (y / form.half) ** 2, y)
        parts += tube(blade + np.array([0, 0, 0.018]), 0.008, finishes.GAP, 5)
    exhaust = cylinder(0.036, 0.25, finishes.CHROME, 12) + cylinder(0.029, 0.252, finishes.GAP, 12)
    parts += exhaust.at(style.length - 0.38, 0.55, style.sill + 0.09, ry=90)
    (foot_x, foot_z), (head_x, _) = style.back
    if style.kind in (SUV, HATCHBACK):
        starts = [(foot_x + 0.2, y, foot_z + 0.085 + 0.05 * y) for y in (0, 0.18, 0.36)]
        parts += tube(
            form.hit(starts, (-0.8, 0, 0)) + np.array([0.02, 0, 0]), 0.01, finishes.GAP, 5
        )
    if style.is_truck:
        lamp = form.hit((foot_x + 0.2, 0, style.height - 0.085), (-0.8, 0, 0))[0]
        return parts + box(0.04, 0.3, 0.04, finishes.RED_LENS, 0.012).at(*lamp)
    aerial = form.on_top(head_x - 0.25, 0)[0]
    if style.kind is SEDAN:
        return parts + ball(0.05, finishes.PAINT, 10).scaled(1.7, 0.45, 1).at(*aerial)
    return parts + tube(
        [aerial, aerial + np.array([0.12, 0, 0.17])], [0.008, 0.004], finishes.GAP, 5
    )


def _seats(form: CarShape) -> Prop:
    """What shows of them above the belt line."""
    style, cloth = form.style, finishes.UPHOLSTERY
    posts = cylinder(0.006, 0.1, finishes.CHROME, 6).repeated([(0, y, 0.05) for y in (-0.06, 0.06)])
    seat = box(0.15, 0.48, 0.4, cloth, 0.07).at(z=-0.1) + posts
    seat = (seat + box(0.1, 0.24, 0.16, cloth, 0.045).at(z=0.21)).at(ry=12)
    first = seat.at(style.doors[1] - 0.14, 0.37, float(form.belt(style.doors[1])) + 0.04)
    if style.kind is VAN:
        bulkhead = box(0.02, form.half - 0.25, style.height - 1.5, finishes.DASH)
        return first + bulkhead.at(
            style.doors[1] + 0.1, form.half / 2 - 0.125, style.height / 2 + 0.55
        )
    return first + seat.at(style.doors[2] - 0.15, 0.35, float(form.belt(style.doors[2])) - 0.04)


def _controls(form: CarShape) -> Prop:
    """The steering wheel and its dials, on the driver's side, and the mirror."""
    style = form.style
    x, turn = style.screen[0][0] + 0.8, np.linspace(0, 2 * np.pi, 21)
    z = float(form.deck(x))
    rim = 0.18 * np.column_stack([0 * turn, np.cos(turn), np.sin(turn)])
    wheel = tube(rim, 0.017, finishes.DASH, 6).at(x, -0.37, z - 0.04, ry=-22)
    dials = box(0.24, 0.36, 0.12, finishes.DASH, 0.055).at(x - 0.26, -0.37, z)
    head_x, head_z = style.screen[1]
    drop = 0.33 if style.kind is VAN else 0.16
    return (
        wheel
        + dials
        + box(0.03, 0.23, 0.06, finishes.DASH, 0.014).at(head_x - 0.05, 0, head_z - drop)
    )


def _mirror(form: CarShape) -> Prop:
    style = form.style
    x = style.doors[0] + 0.2
    root = form.on_side(x, form.belt(x) + 0.03)[0]
    is_tall = style.is_truck
    width, height = (0.19, 0.26) if is_tall else (0.21, 0.125)
    housing = box(0.1, width, height, finishes.CLADDING if is_tall else finishes.PAINT, 0.048)
    glass = box(0.03, width - 0.025, height - 0.025, finishes.GLOSS_BLACK, 0.014).at(0.037)
    arm = box(0.07, 0.14, 0.035, finishes.CLADDING, 0.004).at(0, 0.04, 0.005)
    return (arm + (housing + glass).at(0.01, 0.055 + width / 2, height / 2, rz=-12)).at(*root)


def _spoiler(form: CarShape) -> Prop:
    """The roof runs on, over the rear window."""
    head = form.style.back[1][0]
    y = np.linspace(0, form.half - 0.37, 8)
    root = form.on_top(head - 0.16 - 0.16 * (y / form.half) ** 2, y)
    section = np.array(
        [(0, 0, -0.002), (0.15, 0, -0.008), (0.27, 0, -0.028), (0.275, 0, -0.045), (0.1, 0, -0.085)]
    )
    shrink = np.append(np.ones(len(y)), 0.05)[:, None, None]
    tips = np.vstack([root, root[-1] + [0.05, 0.03, -0.035]])
    return surface(tips[:, None] + section * shrink, finishes.PAINT)


def _bed(form: CarShape) -> Prop:
    front, rear = bed_span(form.style)
    wide, top, floor = form.half - BED_WALL, form.style.boot - 0.045, 0.95
    middle, level = (front + rear) / 2, (top + floor) / 2
    ends = box(0.05, wide, top - floor, finishes.CLADDING).repeated(
        [(x, wide / 2, level) for x in (front, rear)]
    )
    ribs = [(middle, y, floor + 0.01) for y in np.arange(0.06, wide, 0.12)]
    return (
        ends
        + box(rear - front, 0.05, top - floor, finishes.CLADDING).at(middle, wide, level)
        + box(rear - front, wide, 0.02, finishes.CLADDING).at(middle, wide / 2, floor)
        + box(rear - front, 0.05, 0.02, finishes.CLADDING).repeated(ribs)
    )

"""A gabled house on the origin. Its ridge runs along x, and its front faces -y, the south."""

from dataclasses import dataclass

import numpy as np

from realitybench.photo.environments.props import finishes
from realitybench.photo.environments.props.finishes import CONCRETE, GALVANISED, VOID, paint
from realitybench.photo.environments.props.residential.roofing import Roofing
from realitybench.photo.rendering.scene import solids
from realitybench.photo.rendering.scene.material import Material, colour
from realitybench.photo.rendering.scene.mesh import Prop, together
from realitybench.photo.rendering.scene.place import Place, Rect, Rng, at
from realitybench.photo.rendering.scene.sampling import chance, pick
from realitybench.photo.rendering.scene.solids import box, cylinder, polygon, prism, quads, sheet

WALL_COLOURS = ("#d9d2c0", "#e6e3da", "#9fa9ad", "#c2ab88", "#7f8f80", "#6d7f92", "#a9705a")
OVERHANG, STOREY = 0.4, 2.7
_TRIM = paint("#e9e7e0")


@dataclass(frozen=True)
class House:
    prop: Prop
    roofing: Roofing
    covering: Prop  # of the front slope, in that slope's own coordinates
    slope: Place  # the middle of the front eave
    width: float  # of the roof
    length: float  # from eave to ridge
    pitch: float

    @property
    def peak(self) -> float:
        return float(self.slope.points([0, self.length, self.roofing.top])[2])


def house(rng: Rng, roofing: Roofing, storeys: int = 1, coarse: bool = False) -> House:
    width, run, pitch = rng.uniform(11, 15), rng.uniform(4.6, 5.6), rng.uniform(14, 34)
    length, tall = run / np.cos(np.radians(pitch)), 0.2 + STOREY * storeys
    drop = OVERHANG * np.tan(np.radians(pitch))
    slope = at(0, -run, tall - drop + 0.12, rx=pitch)
    covering = roofing.cover(rng, width, length, coarse)
    gutter = np.array(
        [
            (0, 0),
            (0, -0.1),
            (0.08, -0.1),
            (0.12, -0.04),
            (0.12, 0),
            (0.11, 0),
            (0.075, -0.09),
            (0.005, -0.09),
        ]
    )
    half = (covering + box(width - 0.04, length, 0.13, _TRIM).at(0, length / 2, -0.072)).within(
        slope
    )
    half += prism(gutter, width, _TRIM, capped=False).at(
        width / 2, -run, slope.origin[2] - 0.02, rx=90, rz=-90
    )
    ridge = slope.points([0, length, 0])

    siding = paint(pick(rng, WALL_COLOURS))
    front, side = width - 2 * OVERHANG, 2 * (run - OVERHANG)
    gable = [(-side / 2, 0, tall), (side / 2, 0, tall), (0, 0, ridge[2] - 0.03)]
    half += _wall(rng, front, tall, siding, storeys).at(0, -side / 2)
    half += (_wall(rng, side, tall, siding, storeys) + polygon(gable, siding)).at(front / 2, rz=90)
    door = box(0.95, 0.1, 2.05, paint(pick(rng, ("#6a2a25", "#27384f", "#4a3a2a"))))
    porch = door.at(0, -side / 2, 1.2) + box(1.8, 1.2, 0.2, CONCRETE).at(0, -side / 2 - 0.6, 0.1)
    whole = half + half.at(rz=180) + porch + roofing.ridge(rng, width, pitch).at(*ridge)
    return House(whole, roofing, covering, slope, width, length, pitch)


def lap_siding(width: float, height: float, material: Material, lap: float = 0.17) -> Prop:
    """A wall in the xz plane that faces -y, from the middle of its foot."""
    x, lip = width / 2, 0.014
    board = [(-x, -lip, 0), (x, -lip, 0), (x, 0, lap), (-x, 0, lap)]
    under = [(-x, 0, 0), (x, 0, 0), (x, -lip, 0), (-x, -lip, 0)]
    shade = np.array([[1, 1, 0.8, 0.8], [0.5] * 4])[..., None]
    return quads(np.array([board, under]), material, tint=shade).repeated(
        np.arange(0, height, lap)[:, None] * [0, 0, 1]
    )


def _wall(rng: Rng, width: float, height: float, siding: Material, storeys: int) -> Prop:
    across, tall = pick(rng, [(0.9, 1.3), (1.5, 1.2)])
    window = sheet(Rect(at(0, -0.03, rx=90), across + 0.2, tall + 0.2), _TRIM) + together(
        sheet(Rect(at(side * across / 4, -0.035, rx=90), across / 2 - 0.04, tall), finishes.WINDOW)
        for side in (-1, 1)
    )
    places = [
        (x, 0, 1.7 + STOREY * floor)
        for floor in range(storeys)
        for x in np.linspace(-width / 2 + 1.7, width / 2 - 1.7, 2 * int(width / 5.5))
    ]
    corner = box(0.12, 0.12, height, _TRIM).at(width / 2 - 0.04, 0.04, height / 2)
    return lap_siding(width, height - 0.1, siding) + window.repeated(places) + corner


def chimney(rng: Rng, height: float) -> Prop:
    """Of brick, from the origin up."""
    wide, deep, course = 0.86, 0.645, 0.075
    brick = Material(
        colour(pick(rng, ("#94503c", "#a8745a", "#7d4a40"))), 0.9, grain=0.25, dirt=0.5
    )
    parts = [box(wide - 0.008, deep - 0.008, height, CONCRETE).at(z=height / 2)]
    for turn, span, out in (
        (0, wide, deep),
        (90, deep, wide),
        (180, wide, deep),
        (270, deep, wide),
    ):
        row, column = np.mgrid[: int(height / course), : round(span / 0.215) + 1].reshape(2, -1)
        left, right = (
            np.clip((column - row % 2 / 2 + s) * 0.215, 0, span) - span / 2 for s in (0.02, 0.98)
        )
        x = np.column_stack([left, right, right, left])
        z = (row[:, None] + np.array([0.07, 0.07, 0.93, 0.93])) * course
        shade = rng.normal(1, 0.17, (len(x), 1, 1))
        parts.append(quads(np.dstack([x, 0 * x - out / 2, z]), brick, tint=shade).at(rz=turn))
    crown = box(wide + 0.1, deep + 0.1, 0.08, CONCRETE, 0.015).at(z=height)
    flue = solids.lathe([(0.1, 0), (0.1, 0.22), (0.19, 0.23), (0.19, 0.23), (0, 0.32)], GALVANISED)
    return together(parts) + crown + flue.at(z=height)


def roof_vent(rng: Rng, pitch: float) -> Prop:
    """A plumbing stack or a box vent, in a slope's coordinates."""
    if chance(rng):
        pipe = cylinder(0.04, 0.42, paint(pick(rng, ("#dcdad2", "#2a2a2b")), 0.5))
        stack = (
            pipe
            + cylinder(0.034, 0.421, VOID)
            + solids.lathe([(0.11, -0.06), (0.042, 0.1)], finishes.RUBBER)
        )
        return stack.at(rx=-pitch) + box(0.28, 0.33, 0.004, GALVANISED)
    hood = paint(pick(rng, ("#4a4440", "#8b8d8e", "#2c2c2e")), 0.4)
    return (
        box(0.42, 0.46, 0.004, hood)
        + box(0.24, 0.24, 0.1, VOID).at(z=0.04)
        + box(0.33, 0.35, 0.07, hood, 0.03).at(z=0.09)
    )

"""What surrounds a house on the origin: lawn, street, fences, neighbours and trees."""

from functools import lru_cache

import numpy as np

from realitybench.photo.environments.props.finishes import (
    ASPHALT,
    CONCRETE,
    RUBBER,
    TIMBER,
    WINDOW,
    paint,
)
from realitybench.photo.environments.props.residential.house import chimney, house, roof_vent
from realitybench.photo.environments.props.residential.roofing import Roofing
from realitybench.photo.environments.props.residential.trees import shrub, tree
from realitybench.photo.rendering.scene.material import Material, colour
from realitybench.photo.rendering.scene.mesh import Prop, together
from realitybench.photo.rendering.scene.place import Rect, Rng, at
from realitybench.photo.rendering.scene.sampling import chance, pick
from realitybench.photo.rendering.scene.solids import box, cylinder, quads, sheet, tube

LOT, STREET_Y = 22.0, -19.0
_KINDS = 14


def neighbourhood(rng: Rng, tallest: float = 14, lots: int = 1) -> Prop:
    """`lots` on either side, on three rows. Nothing stands within 11 m of the origin."""
    parts = [ground(rng), _street(), _fence(rng)]
    for row, (y, turn) in enumerate([(0, 0), (2 * STREET_Y, 180), (31, 180)]):
        for column in range(-lots, lots + 1):
            x = column * LOT
            if row < 2:
                drive = Rect(at(x + 4.5, (y + STREET_Y) / 2, 0.006), 4.6, abs(y - STREET_Y))
                parts.append(sheet(drive, CONCRETE))
                if chance(rng, 0.6):
                    parts.append(
                        _parked_car(rng).at(x + 4.5, drive.place.origin[1] + 1.5 * row - 0.8)
                    )
            if row or column:
                storeys = 2 if tallest > 10 and chance(rng, 0.3) else 1
                built = _neighbour(int(rng.integers(_KINDS)), storeys)
                hedge = [(x + dx, y + side * 7.5, 0) for dx in (-7, -5.5, -1) for side in (-1, 1)]
                parts.append(shrub(rng, rng.uniform(1.3, 2.2), 160).repeated(hedge))
                parts.append(
                    built.at(x, y + rng.uniform(-1.5, 1.5), rz=turn + 90 * chance(rng, 0.3))
                )
            for dx, dy in ((-9, -11), (10, 11.5), (-4, 14)):
                if chance(rng, 0.65):
                    height = rng.uniform(0.5, 1) * tallest
                    spot = x + dx * 1.1, y + dy * 1.1
                    leaves = 14_000 if np.hypot(*spot) < 22 else 4000
                    parts.append(tree(rng, height, leaves).at(*spot))
    parts += [shrub(rng, rng.uniform(0.9, 1.6)).at(x, -6.1) for x in (-5.5, -4, -2.4)]
    return together(parts)


def ground(rng: Rng) -> Prop:
    green, dry = pick(rng, [("#56693a", "#7f7a4e"), ("#62703f", "#8f855c"), ("#8a8058", "#5c683c")])
    lawn = Material(colour(green), 0.95, specular=0.1, grain=0.5, grain_size=0.06)
    return sheet(
        Rect(at(), 60_000, 60_000), lawn.but(dirt=0.8, dirt_size=3, dirt_colour=colour(dry))
    )


@lru_cache(maxsize=2 * _KINDS)
def _neighbour(kind: int, storeys: int) -> Prop:
    rng = np.random.default_rng(kind)
    roofing = Roofing.sample(rng)
    built = house(rng, roofing, storeys, coarse=True)
    wing = house(np.random.default_rng(kind), roofing, 1, coarse=True) if kind % 3 else None
    made = built.prop + together(
        roof_vent(rng, built.pitch).within(built.slope @ at(x, 0.75 * built.length, roofing.top))
        for x in (-2.5, 1.5)
    )
    if wing:  # across the front, with a gable of its own
        made += wing.prop.scaled(0.6, 0.58, 0.85).at(pick(rng, (-3, 3)), -3.6, rz=90)
    if kind % 2:
        made += chimney(rng, 1.4).at(rng.uniform(-4, 4), 0.9, built.peak - 0.8)
    return made


def _parked_car(rng: Rng) -> Prop:
    """Along y, and only ever seen from a roof."""
    code = pick(rng, ("#c9cacc", "#8a8d91", "#1f2124", "#6b1f1c", "#27384f"))
    body, long = Material(colour(code), 0.3, coat=1), rng.uniform(1.9, 2.9)
    made = box(1.8, 4.5, 0.7, body, 0.22).at(z=0.6) + box(1.6, long + 0.5, 0.9, WINDOW, 0.4).at(
        0, 0.3, 1
    )
    wheels = [(x, y, 0.33) for x in (-0.92, 0.7) for y in (-1.4, 1.4)]
    made += cylinder(0.33, 0.22, RUBBER, 10).at(ry=90).repeated(wheels)
    return made + box(1.3, long - 0.3, 0.1, body, 0.05).at(0, 0.3, 1.42)


@lru_cache(maxsize=1)
def _street() -> Prop:
    pavement = box(1.48, 1.4, 0.1, CONCRETE).repeated(np.arange(-45, 45, 1.5)[:, None] * [1, 0, 0])
    pole = cylinder(0.13, 7, TIMBER, 8) + box(0.1, 1.8, 0.1, TIMBER).at(z=6.6)
    along = np.linspace(0, 1, 9)
    sag = np.column_stack([44 * along, 0 * along, 6.7 - 2.4 * along * (1 - along)])
    span = pole + tube(sag, 0.012, RUBBER, 3).repeated([(0, -0.8, 0), (0, 0.8, 0)])
    return (
        sheet(Rect(at(0, STREET_Y, 0.012), 400, 8), ASPHALT)
        + pavement.repeated([(0, STREET_Y + side * 5.3, 0) for side in (-1, 1)])
        + span.repeated([(x, STREET_Y - 4.3, 0) for x in (-99, -55, -11, 33)])
    )


def _fence(rng: Rng) -> Prop:
    material = TIMBER if chance(rng, 0.7) else paint("#e4e2da")
    x = np.arange(0, LOT, 0.15)[:, None] + [0, 0.14, 0.14, 0]
    z = np.array([0, 0, 1, 1]) * rng.normal(1.8, 0.01, (len(x), 1))
    run = quads(np.dstack([x, 0 * x, z]), material, tint=rng.uniform(0.7, 1.15, (len(x), 1, 1)))
    sides = run.at(rz=90).repeated([(side * LOT / 2, -6.5, 0) for side in (-1, 1)])
    return sides + run.repeated([(LOT * (lot - 0.5), 15.5, 0) for lot in (-1, 0, 1)])

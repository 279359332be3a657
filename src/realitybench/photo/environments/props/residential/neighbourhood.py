"""What surrounds a house on the origin: lawn, street, fences, neighbours and trees."""

from functools import lru_cache

import numpy as np

from realitybench.photo.environments.props.finishes import ASPHALT, CONCRETE, RUBBER, TIMBER, paint
from realitybench.photo.environments.props.residential.house import house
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
            if row or column:
                storeys = 2 if tallest > 10 and chance(rng, 0.3) else 1
                built = _neighbour(int(rng.integers(_KINDS)), storeys)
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
    green, dry = pick(rng, [("#5f7a38", "#8c8850"), ("#6d7f40", "#a09462"), ("#93895a", "#66733c")])
    lawn = Material(colour(green), 0.95, specular=0.1, grain=0.5, grain_size=0.03)
    return sheet(
        Rect(at(), 60_000, 60_000), lawn.but(dirt=0.8, dirt_size=5, dirt_colour=colour(dry))
    )


@lru_cache(maxsize=2 * _KINDS)
def _neighbour(kind: int, storeys: int) -> Prop:
    rng = np.random.default_rng(kind)
    return house(rng, Roofing.sample(rng), storeys, coarse=True).prop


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

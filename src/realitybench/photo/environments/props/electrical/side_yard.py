"""The wall of a house where its services are, and the yard before it.

Things on the wall are in its coordinates: x to the right, y up from the ground, and z outwards.
"""

import numpy as np

from realitybench.photo.environments.props import finishes
from realitybench.photo.environments.props.clutter import dead_leaves, tool
from realitybench.photo.environments.props.residential.house import WALL_COLOURS, lap_siding
from realitybench.photo.environments.props.residential.neighbourhood import ground
from realitybench.photo.environments.props.residential.trees import shrub, tree
from realitybench.photo.rendering.scene.light import AMONG_THINGS, Sky
from realitybench.photo.rendering.scene.material import Material, colour
from realitybench.photo.rendering.scene.mesh import Prop, together
from realitybench.photo.rendering.scene.place import Array, Rect, Rng, at
from realitybench.photo.rendering.scene.sampling import chance, pick
from realitybench.photo.rendering.scene.solids import box, quads, sheet
from realitybench.photo.rendering.scene.stage import Scene3D

WALL = at(rx=90)
WIDTH, HEIGHT, FOOTING = 11.0, 3.1, 0.25
_BRICK, _COURSE = 0.203, 0.068  # with their joints


def side_yard(rng: Rng, work: Prop) -> Scene3D:
    """Adds `work`, which is in the wall's coordinates and within 1.2 m of its middle."""
    trim = finishes.paint("#e4e2da", 0.3)
    wall = pick(rng, (_siding, _stucco, _brick))(rng)
    wall += box(WIDTH, FOOTING, 0.1, finishes.CONCRETE, 0.006).at(0, FOOTING / 2, -0.045)
    wall += box(WIDTH + 0.6, 0.16, 0.7, trim).at(0, HEIGHT)
    wall += box(WIDTH - 0.01, HEIGHT, 7, trim).at(0, HEIGHT / 2, -3.53)
    side = rng.choice([-1, 1])
    window = box(1.05, 1.3, 0.05, trim, 0.004) + box(0.92, 0.56, 0.052, finishes.WINDOW).repeated(
        [(0, -0.3, 0), (0, 0.3, 0)]
    )
    wall += window.at(side * rng.uniform(1.9, 2.6), 1.85)
    wall += box(0.08, HEIGHT, 0.06, trim, 0.012).at(-side * rng.uniform(1.4, 2.4), 1.65, 0.04)
    return Scene3D(
        (wall + work).within(WALL) + _yard(rng), Sky.sample(rng, swing=105, around=AMONG_THINGS)
    )


def has_room(position: Array) -> bool:
    """Whether a phone can be here: clear of the ground, the shrubs and all that is on the wall."""
    x, y, z = position
    return bool(y < -0.22 and (0.9 if abs(x) > 0.9 else 0.12) < z < 2.2)


def _yard(rng: Rng) -> Prop:
    gravel = Material(colour("#8d8578"), 0.9, grain=0.7, grain_size=0.014, dirt=0.5)
    slabs = box(1.19, 2.2, 0.03, finishes.CONCRETE if chance(rng, 0.6) else gravel, 0.004)
    parts = [ground(rng), slabs.repeated([(1.2 * n, -1.1, -0.01) for n in range(-4, 5)])]
    for side in (-1, 1):
        bush = shrub(rng, rng.uniform(0.7, 1.0), 2500)
        parts.append(bush.at(side * rng.uniform(1.55, 2.1), -0.45))
        parts.append(tree(rng, rng.uniform(5, 9)).at(side * rng.uniform(11, 14), rng.normal(0, 2)))
    boards = [(side * 7.5, y, 0.9) for side in (-1, 1) for y in np.arange(-6, 6, 0.15)]
    parts.append(box(0.02, 0.14, 1.8, finishes.TIMBER).repeated(boards))
    parts.append(dead_leaves(rng, rng.uniform((-2, -1.2, 0.006), (2, -0.05, 0.007), (60, 3))))
    parts.append(tool(rng).at(rng.choice([-0.95, 0.95]), -1.1, 0.005))
    parts.append(
        box(0.36, 0.02, 0.13, finishes.GALVANISED).at(rng.uniform(-2, 2), -0.003, 0.14)
    )  # a vent
    return together(parts)


def _siding(rng: Rng) -> Prop:
    boards = finishes.paint(pick(rng, WALL_COLOURS), 0.3).but(grain=0.04, grain_size=0.003)
    return lap_siding(WIDTH, HEIGHT, boards, pick(rng, (0.115, 0.17))).at(z=-0.014, rx=-90)


def _stucco(rng: Rng) -> Prop:
    plaster = finishes.paint(pick(rng, WALL_COLOURS[:5]), 0.3).but(roughness=0.9, grain=0.2)
    return sheet(Rect(at(0, HEIGHT / 2), WIDTH, HEIGHT), plaster.but(grain_size=0.004))


def _brick(rng: Rng) -> Prop:
    clay = colour(pick(rng, ("#94503c", "#a8745a", "#7d4a40", "#b99b74")))
    brick = Material(clay, 0.9, grain=0.25, grain_size=0.003, dirt=0.5, dirt_size=0.06)
    row, column = np.mgrid[: int(HEIGHT / _COURSE), : int(WIDTH / _BRICK)].reshape(2, -1, 1)
    x = (column + row % 2 / 2 + np.array([0.025, 0.975, 0.975, 0.025])) * _BRICK - WIDTH / 2
    y = (row + np.array([0.07, 0.07, 0.93, 0.93])) * _COURSE
    corners = np.dstack([x, y, 0 * x]) + rng.normal(0, 0.0006, (len(x), 4, 3)) * [1, 1, 0]
    shade = rng.normal(1, 0.17, (len(x), 1, 1)) * rng.normal(1, 0.03, (len(x), 1, 3))
    mortar = sheet(Rect(at(0, HEIGHT / 2, -0.003), WIDTH, HEIGHT), finishes.CONCRETE)
    return quads(corners, brick, tint=shade) + mortar

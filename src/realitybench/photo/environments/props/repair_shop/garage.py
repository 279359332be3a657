"""A repair shop and its lot."""

from functools import lru_cache

import numpy as np
from PIL import ImageFilter

from realitybench.photo.environments.props.car.assembly import Car
from realitybench.photo.environments.props.car.plates import plate
from realitybench.photo.environments.props.finishes import ASPHALT, CONCRETE, WINDOW, paint
from realitybench.photo.environments.props.repair_shop import garage_equipment as kit
from realitybench.photo.environments.props.repair_shop.garage_equipment import block
from realitybench.photo.environments.props.residential.trees import tree
from realitybench.photo.rendering.scene.artwork import BRAND, Artwork
from realitybench.photo.rendering.scene.light import AMONG_THINGS, Lamp, Sky
from realitybench.photo.rendering.scene.material import Material, colour
from realitybench.photo.rendering.scene.mesh import Prop, together
from realitybench.photo.rendering.scene.place import Rect, Rng, at
from realitybench.photo.rendering.scene.sampling import chance, pick
from realitybench.photo.rendering.scene.solids import box, cylinder, sheet
from realitybench.photo.rendering.scene.stage import Scene3D
from realitybench.photo.rendering.scene.variety import Variety

CEILING, STALL = 4.8, 2.9
_OFF_CENTRE = 1.6
_TUBE = Material((1.0, 0.98, 0.94), glow=3)
_DAYLIGHT = Material((0.85, 0.92, 1.0), glow=2)


def premises(
    rng: Rng,
    work: Prop,
    length: float,
    clear: tuple[float, float],
    side: float,
    variety: Variety,
) -> Scene3D:
    """Round `work`, a car from x = 0 to `length` that is photographed from the azimuth `side`.

    The floor is free within `clear`, in x and y, of a point between the car and the photographer.
    """
    sky = Sky.sample(rng, side, 80, AMONG_THINGS)
    middle = at(length / 2, rz=side).points([_OFF_CENTRE, 0, 0])
    centre = at(*middle, rz=180 * chance(rng))
    stripe = pick(rng, (kit.YELLOW, kit.WHITE)).but(roughness=0.8, dirt=0.8, grain=0.2)
    lines = [(length / 2, y, 0.001) for y in (-STALL / 2, STALL / 2)]
    work += sheet(Rect(at(), 5.8, 0.1), stripe).repeated(lines)
    work += _drips(rng, variety).at(length / 2)
    if chance(rng, 0.7):
        return Scene3D(work + _lot(rng, variety, *clear, stripe).within(centre), sky)
    room, lamps = _shop(rng, variety, *clear)
    placed = tuple(Lamp(lamp.panel.within(centre), lamp.watts, lamp.colour) for lamp in lamps)
    return Scene3D(work + room.within(centre), sky, placed)


def _drips(rng: Rng, variety: Variety) -> Prop:
    """Oil stains and cracks in the ground."""
    art = Artwork(1400, 1000, "#14121000", 1)  # in centimetres
    for _ in range(round(variety.between(2, 26))):
        middle, darkness = rng.uniform((100, 100), (1300, 900)), int(rng.integers(40, 130))
        for x, y in rng.normal(middle, rng.uniform(4, 22), (14, 2)):
            art.circle(x, y, rng.exponential(3.2) + 0.7, (20, 18, 16, darkness))
    for _ in range(round(variety.between(0, 7))):
        steps = rng.normal(rng.normal(0, 4, 2), 4, (70, 2))
        path = rng.uniform((200, 200), (1200, 800)) + steps.cumsum(axis=0)
        art.line(*path.ravel(), ink=(20, 18, 16, 200), width=1)
    picture = art.image.filter(ImageFilter.BoxBlur(0.7))
    return sheet(Rect(at(z=0.002), 14, 10), Material(roughness=0.7, specular=0.2, picture=picture))


def neighbour(rng: Rng, variety: Variety, length: float, side: int, end: int) -> Prop:
    """A car in the next stall, on the `side` of y.

    It stands further back than the `end` of x (-1 or 1) of the car that is `length` long.
    """
    car = Car.sample(rng, variety)
    whole = (car.coarse() + plate(rng, variety).on(car)).at(-car.style.length / 2)
    x = length / 2 + end * ((length - car.style.length) / 2 - rng.uniform(0.6, 1.3))
    turn = pick(rng, (0, 180)) + rng.normal(0, 1.5)
    return whole.at(x, side * rng.uniform(2.45, STALL), rz=turn)


def _parked(rng: Rng, variety: Variety) -> Prop:
    car = Car.sample(rng, variety)
    return car.coarse().at(-car.style.length / 2)


def _lot(rng: Rng, variety: Variety, x: float, y: float, stripe: Material) -> Prop:
    paving = pick(rng, (ASPHALT, ASPHALT.but(colour=colour("#737270")), CONCRETE))
    stalls = STALL * np.arange(-4, 5)
    rows = [(along + STALL / 2, side * (y + 3), 0.001) for along in stalls for side in (-1, 1)]
    parts = [
        sheet(Rect(at(), 60_000, 60_000), paving),
        sheet(Rect(at(), 0.1, 5.4), stripe).repeated(rows),
        block(60, 0.25, 0.3, CONCRETE).repeated([(0, side * (y + 6.4), 0) for side in (-1, 1)]),
        _frontage(int(rng.integers(3))).at(x + 4, rz=-90),
    ]
    for spot in rng.choice(14, 6, replace=False):
        along, side = STALL * (spot // 2 - 3), 1 - 2 * (spot % 2)
        parts.append(
            _parked(rng, variety).at(
                along, side * (y + 3.1), rz=pick(rng, (90, -90)) + rng.normal(0, 2)
            )
        )
    boards = block(0.03, 0.44, 1.9, paint("#8d8a80")).repeated(
        [(-x - 5, n * 0.44, 0.95) for n in range(-36, 37)]
    )
    lawn = Material(colour("#66763e"), 0.95, specular=0.1, grain=0.4, grain_size=0.05)
    parts += [
        boards,
        sheet(Rect(at(), 900, 400), lawn).repeated([(0, s * (y + 206.5), 0.1) for s in (-1, 1)]),
    ]
    for turn in np.radians(np.linspace(55, 305, 15) + rng.uniform(-8, 8, 15)):
        reach = max(x, y) + rng.uniform(20, 32)
        parts.append(
            tree(rng, rng.uniform(7, 12), 1900).at(reach * np.cos(turn), reach * np.sin(turn))
        )
    pole = cylinder(0.08, 7, kit.GREY, 8) + block(0.7, 0.3, 0.12, kit.GREY).at(0.3, 0, 7)
    parts += [pole.at(rng.uniform(-9, 9), side * (y + 6.8)) for side in (-1, 1)]
    parts += [kit.obstacle(rng).at(x + 3.3, rng.uniform(-8, 8), rz=-90) for _ in range(2)]
    return together(parts)


def _roller_door() -> Prop:
    slats = box(3.4, 0.06, 0.52, kit.WHITE, 0.004).repeated(
        [(0, -0.03, 0.27 + 0.54 * n) for n in range(6)]
    )
    panes = block(0.7, 0.02, 0.3, WINDOW).repeated([(x, -0.06, 1.89) for x in (-1.05, 0, 1.05)])
    return slats + panes + block(3.6, 0.04, 3.35, kit.GREY).at(z=1.67)


@lru_cache
def _frontage(kind: int) -> Prop:
    """The shop from outside, facing -y."""
    wall, band = (("#cfc8b8", kit.RED), ("#b9bdc0", kit.BLUE), ("#9a6a52", kit.GREY))[kind]
    sign = Artwork(900, 90, "#ecebe4", 1)
    sign.text(
        450,
        68,
        ("COLLISION CENTER", "AUTO BODY & PAINT", "SERVICE & REPAIR")[kind],
        48,
        BRAND,
        "#1b2a52",
        "m",
    )
    return (
        block(26, 12, 5.2, paint(wall)).at(0, 6, 2.6)
        + block(26.2, 12.2, 0.5, band).at(0, 6, 5.1)
        + _roller_door().repeated([(x, 0, 0) for x in (-9.6, -4.8, 0, 4.8)])
        + block(3.6, 0.06, 1.7, WINDOW).at(9.8, 0, 1.7)
        + cylinder(0.08, 1.1, kit.YELLOW, 10).repeated(
            [(x, -0.4, 0) for x in (-7.2, -2.4, 2.4, 7.2)]
        )
        + sheet(Rect(at(0, -0.02, 4.1, rx=90), 8, 0.8), Material(picture=sign.image))
    )


def _shop(rng: Rng, variety: Variety, x: float, y: float) -> tuple[Prop, list[Lamp]]:
    """Its walls and ceiling glow a little, in place of the many bounces that light a white room."""
    x, y = x + 1, y + 6.6
    floor = Material(
        colour(pick(rng, ("#807e77", "#6c7073", "#878175"))), 0.45, dirt=0.4, dirt_size=0.9
    )
    white = Material(
        colour(pick(rng, ("#d9d8d2", "#d6d0c0"))), 0.9, glow=0.24, dirt=0.15, dirt_size=1.2
    )
    steel, joints = pick(rng, (kit.BLUE, kit.RED)), np.arange(-10.5, 11, 3)[:, None]
    parts = [
        sheet(Rect(at(), 2 * x, 2 * y), floor.but(grain=0.08, grain_size=0.012)),
        sheet(Rect(at(), 2 * x, 0.014), kit.GREY).repeated(joints * [0, 1, 0] + [0, 0, 0.0005]),
        sheet(Rect(at(), 0.014, 2 * y), kit.GREY).repeated(joints * [1, 0, 0] + [0, 0, 0.0007]),
        block(2 * x + 1, 2 * y + 1, 0.1, Material(colour("#d0d0cc"), 0.9, glow=0.34)).at(
            z=CEILING + 0.05
        ),
        block(2 * x, 0.12, 0.25, white).repeated(
            [(0, n, CEILING - 0.12) for n in np.arange(1.5 - y, y, 3)]
        ),
    ]
    for turn, reach, span in ((0, y, x), (90, x, y), (180, y, x), (270, x, y)):
        parts.append(_wall(rng, span, white, steel, has_door=turn == 90).at(y=reach).at(rz=turn))
    for side in (-1, 1):
        for along in (-2.3, 2.3):
            raised = pick(rng, (0.0, 0.0, 1.2))
            bay = kit.lift(steel, raised + 0.2)
            if chance(rng, 0.75):
                bay += _parked(rng, variety).at(z=raised)
            parts.append(bay.at(along, side * (y - 3.7), rz=90 * side))
    fitting = block(1.5, 0.25, 0.05, _TUBE)
    parts.append(
        fitting.repeated(
            [(a, b, CEILING - 0.4) for a in (-3.2, 0, 3.2) for b in np.arange(3 - y, y, 3)]
        )
    )
    tint = pick(rng, ((1.0, 0.97, 0.9), (0.94, 0.98, 1.0)))
    strips = [Rect(at(0, side * 2.9, CEILING - 0.5, rx=180), 10, 0.6) for side in (-1, 1)]
    return together(parts), [Lamp(strip, 75, tint) for strip in strips]


def _wall(rng: Rng, span: float, white: Material, steel: Material, has_door: bool) -> Prop:
    """Along x and facing -y, with what stands against it."""
    spots = np.arange(1.3 - span, span - 1, 2.3)
    parts = [
        block(2 * span + 0.2, 0.1, CEILING, white).at(0, 0.05, CEILING / 2),
        block(2 * span, 0.02, 1.15, kit.GREY).at(z=0.57),
        block(2 * span, 0.02, 0.14, steel).at(z=1.22),
        block(0.25, 0.2, CEILING, white).repeated(
            [(a + 1.15, 0, CEILING / 2) for a in spots[::2] if abs(a + 1.15) > 2]
        ),
        block(1.5, 0.02, 0.7, _DAYLIGHT).repeated([(a, 0, 3.75) for a in spots]),
    ]
    if has_door:
        parts.append(_roller_door().at(y=-0.02))
    for along in spots[np.abs(spots) > 2.8 * has_door]:
        parts.append(_furniture(int(rng.integers(12))).at(along, -0.4))
    return together(parts)


@lru_cache
def _furniture(kind: int) -> Prop:
    rng = np.random.default_rng(kind)
    if kind % 4 < 2:
        return (kit.bench, kit.shelving)[kind % 4](rng)
    return kit.obstacle(rng).at(-0.45) + kit.obstacle(rng).at(0.45) if kind < 8 else Prop()

"""A repair-order board on a car's windscreen, hood or door."""

import numpy as np

from realitybench.photo.environments.props.car import boards, vins
from realitybench.photo.environments.props.car.assembly import Car
from realitybench.photo.environments.props.car.plates import plate
from realitybench.photo.environments.props.car.skin import gradient
from realitybench.photo.environments.props.finishes import RUBBER, laminated
from realitybench.photo.environments.props.orientation import as_stored, stored_turn
from realitybench.photo.environments.props.repair_shop.garage import premises
from realitybench.photo.rendering.scene.material import Material, colour
from realitybench.photo.rendering.scene.mesh import Prop
from realitybench.photo.rendering.scene.place import UP, Array, Place, Rect, Rng, at, facing, unit
from realitybench.photo.rendering.scene.pose import FOCAL, Grip, hand_held
from realitybench.photo.rendering.scene.sampling import chance, pick
from realitybench.photo.rendering.scene.solids import box, sheet, surface
from realitybench.photo.rendering.scene.stage import Detail, Shot, Stage, Subject
from realitybench.photo.rendering.scene.variety import Variety

DASH_SHARE = 0.35  # of low cars
CLEAR = (6.4, 4.6)
FIELDS = {"ro_number": "ro", "vin": "vin", "claim_number": "claim", "policy_number": "policy"}

Size = tuple[float, float]  # a board's width and height


def stage(rng: Rng, variety: Variety) -> Stage:
    car = Car.sample(rng, variety)
    is_tall = car.style.is_truck
    on_dash = not is_tall and variety.chance(rng, DASH_SHARE)
    order = boards.board(rng, variety, has_vin=not on_dash)
    size = order.art.width / 1000, order.art.height / 1000
    spots = (_on_door, _on_hood, _on_windscreen)
    spot = _over_the_dash if on_dash else pick(rng, spots, (1, 1, 0 if is_tall else 2))
    place, support = spot(rng, car, size)
    rag = _rag(rng, size) if chance(rng, 0.13) else Prop()
    extras = order.prop + support + variety.in_the_way(rag)
    work = car.prop() + plate(rng, variety).on(car) + extras.within(place)
    area = order.art.panel(place)
    details = [
        Detail(order.art.panel(place, box), (box[3] - box[1]) / 1000)
        for box in order.boxes.values()
    ]
    outline = area.grid().reshape(-1, 3)
    if on_dash:
        art, vin_box = vins.dash_plate(rng, order.numbers["vin"], variety.mess)
        window = _resting(car, *_on_glass(car, 0.075, -0.42), (0.15, 0.036), 0.001)
        work += sheet(art.panel(window), laminated(Material(picture=art.image)))
        details.append(Detail(art.panel(window, vin_box), vins.CAPITAL / 1000))
        outline = np.vstack([outline, *art.panel(window).grid()])
    azimuth = np.degrees(np.arctan2(place.normal[1], place.normal[0]))
    scene = premises(rng, work, car.style.length, CLEAR, azimuth, variety)
    finest, *others = sorted(details, key=lambda detail: -detail.patch.width)
    subject = Subject(
        area, finest.patch, finest.detail, relief=0.008, outline=outline, others=tuple(others)
    )
    numbers = {key: order.numbers[field] for key, field in FIELDS.items()}
    truth = {**numbers, "parts": order.parts, "body_style": car.style.name}
    turn = stored_turn(rng, variety, 0.25)
    # People stand on the floor, however far back the board leans.
    level = unit(place.normal * [1, 1, 0])
    target = facing(outline.mean(axis=0), place.normal + 0.4 * level + 0.1 * UP)
    reach = FOCAL * min(
        detail.detail for detail in details
    )  # from here a character is a pixel high
    grips = (
        Grip((reach / 10.2, reach / 8.4), sideways=22, above=10, wander=6, roll=12),
        Grip((reach / 24, reach / 15), sideways=45, above=13, wander=16, portrait=0.3),
        Grip((min(reach / 3.6, 3.6), min(reach / 1.8, 5.2)), sideways=28, above=13, above_bias=-12),
    )

    def shoot(rng: Rng) -> Shot:
        grip = pick(rng, grips, (0.4, 0.3, 0.3))
        aim = facing(target.origin, level + 0.25 * UP) if grip is grips[-1] else target
        return Shot(as_stored(hand_held(rng, aim, grip, car.has_room, UP), turn), subject, truth)

    return Stage(scene, shoot)


def _on_door(rng: Rng, car: Car, size: Size) -> tuple[Place, Prop]:
    """Held by magnets, below the handle."""
    x = car.style.doors[0] + rng.uniform(0.42, 0.5)
    spot = car.form.on_side(x, car.form.belt(x) - 0.22 - size[1] / 2)[0] * [
        1,
        pick(rng, (-1, 1)),
        1,
    ]
    normal = np.array([0, np.sign(spot[1]), 0.02])
    return _resting(car, spot, normal, size, turn=rng.normal(0, 3)), Prop()


def _on_windscreen(rng: Rng, car: Car, size: Size) -> tuple[Place, Prop]:
    glass = _on_glass(car, 0.33, rng.uniform(-0.4, 0.4))
    return _resting(car, *glass, size, turn=rng.normal(0, 8)), Prop()


def _over_the_dash(rng: Rng, car: Car, size: Size) -> tuple[Place, Prop]:
    """Just above the VIN, which is at the foot of the windscreen on the driver's side."""
    glass = _on_glass(car, 0.125 + 0.43 * size[1], rng.uniform(-0.45, -0.33))
    return _resting(car, *glass, size, turn=rng.normal(0, 3)), Prop()


def _on_glass(car: Car, back: float, y: float) -> tuple[Array, Array]:
    """A point of the windscreen this far behind its foot, and the normal there."""
    x = car.style.screen[0][0] + np.linspace(0, 0.8, 81)
    line = car.form.on_top(x, y)
    foot = np.argmax(np.abs(car.form.screen(*line.T)) < 0.004)
    spot = car.form.on_top(x[foot] + back, y)
    return spot[0], unit(gradient(car.form.cabin, spot)[0])


def _on_hood(rng: Rng, car: Car, size: Size) -> tuple[Place, Prop]:
    """On a folding stand."""
    foot = car.form.on_top(0.3, rng.uniform(-0.2, 0.2))[0]
    place = at(*foot, rx=68, rz=rng.normal(-90, 6)) @ at(0, size[1] / 2 + 0.012, boards.THICKNESS)
    leg = (
        box(0.15, size[1] - 0.04, 0.005, RUBBER)
        .at(y=0.02 - size[1] / 2)
        .at(0, size[1] / 2 - 0.04, -boards.THICKNESS, rx=48)
    )
    return place, leg


def _resting(
    car: Car,
    spot: Array,
    normal: Array,
    size: Size,
    lift: float = boards.THICKNESS + 0.003,
    turn: float = 0,
) -> Place:
    """As near to the car as a flat board can lie."""
    place = facing(spot, normal) @ at(rz=turn)
    starts = Rect(place @ at(z=0.15), *size).grid(5, 7)
    proudest = place.local(car.form.hit(starts, -0.3 * place.normal))[:, 2].max()
    return place @ at(z=proudest + lift)


def _rag(rng: Rng, size: Size) -> Prop:
    """A shop towel, hung over the board's top edge and down across its writing."""
    across, down = np.meshgrid(np.linspace(-1, 1, 21), np.linspace(1, 0, 12))
    x = rng.uniform(-0.2, 0.2) * size[0] + across * (0.065 + 0.02 * down)
    y = size[1] / 2 + 0.012 - down * (0.8 * size[1] + 0.02 * across + 0.008 * np.sin(5 * across))
    z = (
        0.014
        + 0.008 * down * np.sin(9 * across + 2 * down + rng.uniform(0, 6))
        - 0.025 * (down == 0)
    )
    cloth = Material(
        colour(pick(rng, ("#b0322c", "#3d6db5"))), 0.95, grain=0.2, dirt=0.5, dirt_size=0.04
    )
    return surface(np.dstack([x, y, z]), cloth)

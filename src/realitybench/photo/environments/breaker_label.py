"""An open service panel on the wall of a house."""

import numpy as np

from realitybench.photo.environments.props import finishes
from realitybench.photo.environments.props.electrical import service_panel, wall_fixtures
from realitybench.photo.environments.props.electrical.breakers import NUMERAL, breakers
from realitybench.photo.environments.props.electrical.circuits import wiring
from realitybench.photo.environments.props.electrical.directories import CAPITAL, directory
from realitybench.photo.environments.props.electrical.side_yard import WALL, has_room, side_yard
from realitybench.photo.environments.props.orientation import as_stored, stored_turn
from realitybench.photo.rendering.scene.material import Material
from realitybench.photo.rendering.scene.mesh import Prop
from realitybench.photo.rendering.scene.place import Array, Place, Rng, at
from realitybench.photo.rendering.scene.pose import FOCAL, LONG_SIDE, SHORT_SIDE, Grip, hand_held
from realitybench.photo.rendering.scene.sampling import chance, pick
from realitybench.photo.rendering.scene.stage import Detail, Shot, Stage, Subject
from realitybench.photo.rendering.scene.variety import Variety

AJAR_SHARE = 0.1


def stage(rng: Rng, variety: Variety) -> Stage:
    wired = wiring(rng, variety)
    steel = finishes.worn(wall_fixtures.enamel(rng), rng, 0.3 * variety.mess)
    paper, fitted = directory(rng, variety, wired), breakers(rng, variety, wired)
    side, height = pick(rng, (-1, 1)), service_panel.height_of(wired)
    swing = rng.uniform(15, 45) if chance(rng, AJAR_SHARE) else rng.uniform(158, 178)
    swing = max(swing, 158) if variety.is_cleared else swing
    hinge, y = service_panel.hinge(side, swing), rng.uniform(1.25, 1.45)
    label, stuck = service_panel.data_label(rng, variety, wired, side), at()
    if paper.is_on_door:
        stuck = hinge @ service_panel.inside_door(side, 0.105) @ at(rz=rng.normal(0, 0.8))
    panel = (
        service_panel.enclosure(rng, variety, steel, wired)
        + fitted.prop
        + wall_fixtures.sticker(label.art).within(label.place)
        + wall_fixtures.sticker(paper.art, 0.75).within(stuck)
        + service_panel.door(rng, variety, steel, side, height).within(hinge)
    )
    place = at(0, y - service_panel.MIDDLE, service_panel.DEPTH)
    scene = side_yard(rng, panel.within(place) + _service(rng, steel, -side, y, height))

    front = WALL @ place
    area, sheet = fitted.area.within(front), paper.art.panel(front @ stuck)
    names = [paper.art.panel(sheet.place, box) for box in paper.names.values()]
    numbers = [label.art.panel(front @ label.place, box) for box in label.boxes]
    # Every name and rating counts, since one raindrop or patch of glare can take a single one.
    others = (
        Detail(sheet, CAPITAL / 1000, printed=False),  # so that none of it may be hidden
        *(Detail(name, CAPITAL / 1000) for name in names[1:]),
        *(Detail(number, service_panel.CAPITAL / 1000) for number in numbers),
        *(
            Detail(rating.within(front), NUMERAL / 1000)
            for rating in (fitted.main, *fitted.ratings)
        ),
    )
    outline = np.vstack([part.grid() for part in (area, sheet, *numbers)]).reshape(-1, 3)
    subject = Subject(
        area, names[0], CAPITAL / 1000, relief=service_panel.RELIEF, outline=outline, others=others
    )
    truth = {
        "main_amps": wired.main_amps,
        "circuits": [{"name": c.name, "amps": c.amps} for c in wired.circuits if c.name],
        "switched_off": [circuit.name for circuit in wired.off],
        "open_space": bool(wired.holes),
        **label.numbers,
    }
    target, grips = _grips(front, outline)
    turn = stored_turn(rng, variety, 0.25)

    def allowed(position: Array) -> bool:
        along, _, before = (front @ hinge).local(position)
        is_at_door = abs(before) < 0.08 and -0.08 < -side * along < service_panel.WIDTH + 0.08
        return has_room(position) and front.local(position)[2] > 0.16 and not is_at_door

    def shoot(rng: Rng) -> Shot:
        grip = pick(rng, list(grips), list(grips.values()))
        return Shot(as_stored(hand_held(rng, target, grip, allowed), turn), subject, truth)

    return Stage(scene, shoot)


def _grips(front: Place, outline: Array) -> tuple[Place, dict[Grip, float]]:
    """Where people aim at a panel of this size, and how they hold the phone, with the shares."""
    corners = front.local(outline)
    low, high = corners.min(axis=0), corners.max(axis=0)
    width, height, _ = high - low
    fills = FOCAL * max(max(width, height) / LONG_SIDE, min(width, height) / SHORT_SIDE)
    upright = 0.9 if height > width else 0.1
    careful = Grip((max(1.08 * fills, 0.5), max(1.22 * fills, 0.6)), 15, 10, 2, 2.5, 4, upright)
    hasty = Grip((0.22, max(1.05 * fills, 0.4)), 38, 18, 6, wander=12, roll=7)
    whole_service = Grip((1.25, 2.6), 26, 9, 3, wander=7)
    return front @ at(*(low + high) / 2), {careful: 0.45, hasty: 0.3, whole_service: 0.25}


def _service(rng: Rng, steel: Material, side: int, y: float, height: float) -> Prop:
    """The meter, on this side of a panel at this height, and all that runs to them."""
    x, level, foot = (
        side * rng.uniform(0.34, 0.42),
        y + rng.uniform(0.05, 0.2),
        y - height / 2,
    )
    feed = [(x, level + 0.17, 0.04), (x, 3.1, 0.04)]
    if chance(rng):  # from underground
        feed = [(x, level - 0.17, 0.04), (x, 0, 0.04)]
    nipple = [
        (side * service_panel.WIDTH / 2, level - 0.08, 0.04),
        (x - side * 0.11, level - 0.08, 0.04),
    ]
    low, far = foot - rng.uniform(0.15, 0.4), -side * 4
    work = wall_fixtures.meter(rng, steel).at(x, level)
    work += wall_fixtures.conduit(feed, 0.027) + wall_fixtures.conduit(nipple, 0.02)
    work += wall_fixtures.conduit(
        [(-side * 0.1, foot, 0.03), (-side * 0.1, low, 0.014), (far, low, 0.014)]
    )
    work += wall_fixtures.conduit([(0, foot, 0.03), (0, 0, 0.03)], 0.016)
    work += wall_fixtures.ground_wire(rng, side * 0.11, foot + 0.01)
    if chance(rng, 0.6):
        work += (
            wall_fixtures.cobweb(rng)
            .at(service_panel.WIDTH / 2, y + rng.choice([-0.16, 0.17]))
            .scaled(side, 1, 1)
        )
    return work

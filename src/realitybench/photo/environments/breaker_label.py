"""An open service panel on the wall of a house."""

from realitybench.photo.environments.props.electrical import service_panel, wall_fixtures
from realitybench.photo.environments.props.electrical.circuits import CAPITAL, circuits, directory
from realitybench.photo.environments.props.electrical.side_yard import WALL, has_room, side_yard
from realitybench.photo.rendering.scene.material import Material
from realitybench.photo.rendering.scene.mesh import Prop
from realitybench.photo.rendering.scene.place import Array, Rng, at
from realitybench.photo.rendering.scene.pose import Grip, hand_held
from realitybench.photo.rendering.scene.sampling import chance, pick
from realitybench.photo.rendering.scene.stage import Shot, Stage, Subject
from realitybench.photo.rendering.scene.variety import Variety

MAIN_AMPS = (100, 125, 150, 175, 200, 225)
CAREFUL = Grip((0.32, 0.85), sideways=18, above=12, above_bias=4, wander=7)
HASTY = Grip((0.2, 0.45), sideways=36, above=18, above_bias=6, wander=18, roll=8)
WHOLE_SERVICE = Grip((0.95, 2.6), sideways=26, above=9, above_bias=3, wander=7)
GRIPS = {CAREFUL: 0.19, HASTY: 0.41, WHOLE_SERVICE: 0.4}  # with their shares
AJAR_SHARE = 0.12


def stage(rng: Rng, variety: Variety) -> Stage:
    main_amps, listed, steel = pick(rng, MAIN_AMPS), circuits(rng), wall_fixtures.enamel(rng)
    paper, names = directory(rng, listed)
    side = pick(rng, (-1, 1))
    swing = rng.uniform(15, 45) if chance(rng, AJAR_SHARE) else rng.uniform(115, 172)
    hinge, y = service_panel.hinge(side, swing), rng.uniform(1.25, 1.5)
    panel = (
        service_panel.enclosure(rng, steel)
        + service_panel.breakers(rng, main_amps, listed)
        + wall_fixtures.sticker(paper, 0.75).within(service_panel.DIRECTORY)
        + service_panel.door(rng, steel, side).within(hinge)
    )
    place = at(0, y, service_panel.DEPTH)
    scene = side_yard(rng, panel.within(place) + _service(rng, steel, -side, y))

    front = WALL @ place
    area, patch = (
        service_panel.WORKING_AREA.within(front),
        paper.panel(front @ service_panel.DIRECTORY, names),
    )
    subject = Subject(area, patch, CAPITAL / 1000, relief=service_panel.RELIEF)
    truth = {
        "main_amps": main_amps,
        "circuits": [{"name": circuit.name, "amps": circuit.amps} for circuit in listed],
    }

    def allowed(position: Array) -> bool:
        along, _, before = (front @ hinge).local(position)
        is_at_door = abs(before) < 0.08 and -0.08 < -side * along < service_panel.WIDTH + 0.08
        return has_room(position) and front.local(position)[2] > 0.16 and not is_at_door

    def shoot(rng: Rng) -> Shot:
        grip = pick(rng, list(GRIPS), list(GRIPS.values()))
        return Shot(hand_held(rng, front, grip, allowed), subject, truth)

    return Stage(scene, shoot)


def _service(rng: Rng, steel: Material, side: int, y: float) -> Prop:
    """The meter, on this side of a panel at this height, and all that runs to them."""
    x, level, foot = (
        side * rng.uniform(0.34, 0.42),
        y + rng.uniform(0.05, 0.2),
        y - service_panel.HEIGHT / 2,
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

"""An outdoor service panel. Its dead front lies in z = 0, with the branches about the origin."""

from typing import NamedTuple

import numpy as np

from realitybench.photo.environments.props.dot_matrix import PrintHead, code, counter
from realitybench.photo.environments.props.electrical import breakers
from realitybench.photo.environments.props.electrical.circuits import Wiring
from realitybench.photo.environments.props.electrical.wall_fixtures import (
    corner_screws,
    sticker,
    warning,
)
from realitybench.photo.environments.props.finishes import GALVANISED, VOID
from realitybench.photo.environments.props.solar.ratings import BRANDS
from realitybench.photo.rendering.scene.artwork import BOLD, BRAND, NARROW, SANS, Artwork, Box
from realitybench.photo.rendering.scene.handwriting import HANDS, Pen
from realitybench.photo.rendering.scene.material import Material
from realitybench.photo.rendering.scene.mesh import Prop
from realitybench.photo.rendering.scene.place import Place, Rng, at
from realitybench.photo.rendering.scene.sampling import characters, pick
from realitybench.photo.rendering.scene.solids import box, cylinder, sheet
from realitybench.photo.rendering.scene.variety import Variety

WIDTH, DEPTH = 0.34, 0.085  # the depth is from the wall to the dead front
RELIEF = 0.018  # of the handles
MIDDLE = 0.025  # of the box, above that of the branches
CAPITAL = 5.2  # of the numbers on its data label, in millimetres
_RIM = 0.018  # how far the box stands before the dead front
_NOTES = (
    "Turn off the supply before working inside. Use copper or aluminum conductors.",
    "Tighten each terminal to its marked torque. Close unused openings with fillers.",
    "Install only breakers listed for this panel. Sum of breakers per stab 140 A max.",
    "Short circuit rating 22,000 A RMS symmetrical at 120/240 V with listed main.",
)


class DataLabel(NamedTuple):
    art: Artwork
    place: Place
    numbers: dict[str, str]  # the catalog number and the serial
    boxes: list[Box]


def data_label(rng: Rng, variety: Variety, wiring: Wiring, side: int) -> DataLabel:
    """On this side of the main breaker."""
    art = Artwork(108, 32, pick(rng, ("#e2e1da", "#d0d2d2", "#e0d9bf")), per_mm=5)
    numbers = {
        "catalog_number": f"{code(rng, 5)}{wiring.spaces}-{code(rng, 10)}-{code(rng, 4)}",
        "serial": code(rng, 10) + counter(rng, int(rng.integers(10, 13))),
    }
    head, boxes = PrintHead("#1c1c20", rng.uniform(0.77, 0.8)), []
    for y, caption, number in zip(
        (6, 21), ("CATALOG NO.", "SERIAL NO."), numbers.values(), strict=True
    ):
        art.text(4, y, caption, 3.4, BOLD)
        boxes.append(head.write(rng, art, 4, y + 7.5, number, CAPITAL))
    art.weather(rng, variety.mess * rng.uniform(0.1, 0.5))
    up = (wiring.spaces / 4 * breakers.PITCH + rng.uniform(28, 44)) / 1000
    return DataLabel(art, at(side * 0.106, up, rz=rng.normal(0, 1.5)), numbers, boxes)


def height_of(wiring: Wiring) -> float:
    return wiring.spaces / 2 * breakers.PITCH / 1000 + 0.25


def enclosure(rng: Rng, variety: Variety, steel: Material, wiring: Wiring) -> Prop:
    height = height_of(wiring)
    body = box(WIDTH, height, DEPTH - 0.004, steel, 0.003).at(z=-DEPTH / 2 - 0.002)
    body += box(WIDTH - 0.004, height - 0.004, 0.001, VOID).at(z=-0.004)
    front = _dead_front(rng, variety, wiring)
    body += sheet(front.panel(at()), steel.but(picture=front.image))
    side, end = box(0.002, height, 0.04, steel), box(WIDTH, 0.002, 0.04, steel)
    body += side.repeated([(s * WIDTH / 2, 0, _RIM - 0.02) for s in (-1, 1)])
    body += end.repeated([(0, s * height / 2, _RIM - 0.02) for s in (-1, 1)])
    body += box(WIDTH + 0.01, 0.016, DEPTH + 0.036, steel, 0.003).at(0, height / 2 + 0.008, -0.025)
    body += box(0.003, 0.02, 0.03, GALVANISED).at(0, -height / 2 + 0.01, 0.02)  # the hasp
    body += corner_screws(rng, WIDTH / 2 - 0.02, height / 2 - 0.02, 0.011)
    lines = pick(
        rng, [("DUAL POWER SOURCE", "SECOND SOURCE IS PV"), ("ARC FLASH HAZARD", "KEEP OUT")]
    )
    body += warning(rng, 100, *lines).at(rng.uniform(-0.08, 0.08), 0.055 - height / 2)
    # The bus's rating, which is not the main breaker's.
    bus = pick(rng, [amps for amps in (125, 200, 225) if amps >= wiring.main_amps])
    maker = Artwork(120, 42, "#d9d8d0", per_mm=4)
    maker.text(5, 12, pick(rng, BRANDS), 7, BRAND, "#1f3f70")
    maker.text(5, 21, f"LOAD CENTER  BUS {bus} A MAX", 4.6, BOLD)
    maker.text(5, 28, "120/240 V  1 PHASE  3 WIRE  TYPE 3R", 2.8, SANS)
    maker.barcode(characters(rng, "0123456789", 10), (5, 31, 70, 38))
    maker.stain(rng, variety.mess)
    maker.weather(rng, 0.5)
    body += sticker(maker).at(rng.uniform(-0.07, 0.07), height / 2 - 0.045, rz=rng.normal(0, 0.7))
    return body.at(y=MIDDLE)


def hinge(side: int, angle: float) -> Place:
    """The door lies along its +x or -x, away from `side`, and is shut at an angle of 0."""
    return at(side * (WIDTH / 2 + 0.003), MIDDLE, _RIM + 0.004, ry=side * angle)


def inside_door(side: int, reach: float, y: float = 0) -> Place:
    """In the hinge's coordinates, this far from it."""
    return at(-side * reach, y, -0.0012, ry=180)


def door(rng: Rng, variety: Variety, steel: Material, side: int, height: float) -> Prop:
    """In its hinge's coordinates, with a wiring diagram inside, along its far edge."""
    leaf = box(WIDTH, height, 0.002, steel)
    leaf += box(WIDTH, 0.002, 0.012, steel).repeated([(0, s * height / 2, -0.005) for s in (-1, 1)])
    leaf += box(0.002, height, 0.012, steel).at(-side * WIDTH / 2, 0, -0.005)
    art = Artwork(115, 250, "#ddd8c6", per_mm=3)
    art.text(57, 14, "WIRING DIAGRAM", 5, BOLD, align="m")
    for x in (47, 67):
        art.line(x, 24, x, 130, width=1.5)
    for row, y in enumerate(range(40, 130, 9)):
        art.line(20, y, 95, y, width=0.4)
        art.circle(47 + 20 * (row % 2), y, 1.8, "#141414")
    for row in range(22):
        art.text(6, 142 + 4.7 * row, pick(rng, _NOTES), 2.3, NARROW)
    art.stain(rng, 0.8)
    art.weather(rng, rng.uniform(0.4, 1))
    knuckles = cylinder(0.004, 0.05, steel, 8).at(rx=-90)
    knuckles = knuckles.repeated([(0, 0.05 - height / 2, 0), (0, height / 2 - 0.1, 0)])
    diagram = sticker(art).within(inside_door(side, WIDTH - 0.07, 0.02))
    lining = Artwork(1000 * WIDTH - 4, 1000 * height - 4, "#f0f0f0", per_mm=1.2)
    _wear(rng, variety, lining)
    inside = inside_door(side, WIDTH / 2) @ at(z=0.0001)
    diagram += sheet(lining.panel(inside), steel.but(picture=lining.image))
    return leaf.at(-side * WIDTH / 2) + diagram + knuckles


def _dead_front(rng: Rng, variety: Variety, wiring: Wiring) -> Artwork:
    """Its stamped numbers, its twist-outs and its wear. The picture darkens the enamel."""
    art = Artwork(1000 * WIDTH - 10, 1000 * height_of(wiring) - 10, "#f0f0f0", per_mm=2.6)
    across, down = breakers.LENGTH / 2, breakers.PITCH / 2
    for space in range(1, wiring.spaces + 1):
        right, up = np.multiply(breakers.centre_of(space, wiring.spaces), 1000)
        x, y = art.width / 2 + right, art.height / 2 + 1000 * MIDDLE - up
        art.rectangle((x - across, y - down, x + across, y + down + 0.4), None, "#555555", 0.6)
        art.line(x - across + 1, y - down + 1, x + across - 1, y - down + 1, ink="#ffffff")
        art.rectangle((x - 5, y - 1, x + 5, y + 1), "#b4b4b4", radius=1)
        beside = x + np.sign(right) * (across + 6)
        for shift, ink in ((0.4, "#ffffff"), (0, "#b2b2b2")):
            art.text(beside + shift, y + 2.4 + shift, str(space), 4.4, SANS, ink, "m", 0.1)
    if variety.chance(rng, 0.6):
        pen = Pen(variety.pick(rng, HANDS), "#26262a", 1.2, 0.4)
        note = f"{pick(rng, ('INSP', 'OK', 'JOB'))} {rng.integers(1, 13)}/{rng.integers(10, 25)}"
        pen.write(rng, art, pick(rng, (14, 232)), rng.uniform(70, 80), note, 9, 80)
    _wear(rng, variety, art)
    return art


def _wear(rng: Rng, variety: Variety, enamel: Artwork) -> None:
    enamel.scratch(rng, round(50 * variety.mess), "#5c5650", 0.5)
    enamel.stain(rng, variety.mess * rng.uniform(0.2, 0.7), "#7d6650")
    for _ in range(round(variety.mess * rng.uniform(0, 14))):  # chips, from which rust has run
        x, y = rng.uniform((0, 0), (enamel.width, enamel.height))
        run, size = np.linspace(0, 1, 120), rng.uniform(0.5, 1.6)
        down, radii = y + run * rng.uniform(10, 60), size * (1.3 - run)
        enamel.dabs(x + rng.normal(0, 0.15, 120), down, radii, 0.45 * (1 - run), "#96602f")
        enamel.circle(x, y, size, "#6a4022")

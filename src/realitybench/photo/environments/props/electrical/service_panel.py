"""A compact outdoor service panel. Its dead front lies in z = 0, about the origin."""

from functools import lru_cache

import numpy as np

from realitybench.photo.environments.props.electrical import circuits
from realitybench.photo.environments.props.electrical.wall_fixtures import (
    corner_screws,
    sticker,
    warning,
)
from realitybench.photo.environments.props.finishes import GALVANISED, VOID
from realitybench.photo.environments.props.solar.nameplates import BRANDS
from realitybench.photo.rendering.scene.artwork import BOLD, BRAND, SANS, Artwork
from realitybench.photo.rendering.scene.material import Material, colour
from realitybench.photo.rendering.scene.mesh import Prop, together
from realitybench.photo.rendering.scene.place import Place, Rect, Rng, at
from realitybench.photo.rendering.scene.sampling import pick
from realitybench.photo.rendering.scene.solids import box, cylinder

WIDTH, HEIGHT, DEPTH = 0.35, 0.46, 0.085  # the depth is from the wall to the dead front
RELIEF = 0.018  # of the handles
NUMERAL = 7.5  # in millimetres; larger than the directory's letters, which so set the limit
DIRECTORY = at(0.083, 0)
WORKING_AREA = Rect(
    at(), 2 * 0.083 + circuits.DIRECTORY_WIDTH / 1000, circuits.DIRECTORY_HEIGHT / 1000
)

_MIDDLE, _TOP, _PITCH, _LENGTH = -0.06, 0.042, 0.0254, 0.061  # of the two columns of breakers
_RIM = 0.022  # how far the box stands before the dead front
_CASE = Material(colour("#222223"), 0.55, specular=0.3, dirt=0.3, dirt_size=0.02)
_HANDLE = Material(colour("#303032"), 0.65, specular=0.2)


def enclosure(rng: Rng, steel: Material) -> Prop:
    body = box(WIDTH, HEIGHT, DEPTH - 0.004, steel, 0.003).at(z=-DEPTH / 2 - 0.002)
    body += box(WIDTH - 0.004, HEIGHT - 0.004, 0.001, VOID).at(z=-0.004)
    body += box(WIDTH - 0.011, HEIGHT - 0.011, 0.003, steel).at(z=-0.0015)
    side, end = box(0.002, HEIGHT, 0.04, steel), box(WIDTH, 0.002, 0.04, steel)
    body += side.repeated([(s * WIDTH / 2, 0, _RIM - 0.02) for s in (-1, 1)])
    body += end.repeated([(0, s * HEIGHT / 2, _RIM - 0.02) for s in (-1, 1)])
    body += box(WIDTH + 0.01, 0.016, DEPTH + 0.036, steel, 0.003).at(0, HEIGHT / 2 + 0.008, -0.025)
    body += box(0.003, 0.02, 0.03, GALVANISED).at(0, -HEIGHT / 2 + 0.01, 0.02)  # the hasp
    body += corner_screws(rng, WIDTH / 2 - 0.02, HEIGHT / 2 - 0.02, 0.011)
    lines = pick(
        rng, [("DUAL POWER SOURCE", "SECOND SOURCE IS PV"), ("ARC FLASH HAZARD", "KEEP OUT")]
    )
    body += warning(rng, 115, *lines).at(rng.uniform(-0.08, 0.08), rng.uniform(-0.175, -0.16))
    maker = Artwork(130, 40, "#d9d8d0", per_mm=3)
    maker.text(6, 17, pick(rng, BRANDS), 9, BRAND, "#1f3f70")
    maker.text(6, 27, "LOAD CENTER  120/240 V  1 PHASE", 3.6, BOLD)
    maker.text(6, 35, "Rainproof. Suitable for use as service equipment.", 2.8, SANS)
    maker.weather(rng, 0.5)
    return body + sticker(maker).at(rng.uniform(-0.06, 0.06), 0.17, rz=rng.normal(0, 0.7))


def hinge(side: int, angle: float) -> Place:
    """The door lies along its +x or -x, away from `side`, and is shut at an angle of 0."""
    return at(side * (WIDTH / 2 + 0.003), 0, _RIM + 0.004, ry=side * angle)


def door(rng: Rng, steel: Material, side: int) -> Prop:
    """In its hinge's coordinates, with a wiring diagram inside."""
    leaf = box(WIDTH, HEIGHT, 0.002, steel)
    leaf += box(WIDTH, 0.002, 0.012, steel).repeated([(0, s * HEIGHT / 2, -0.005) for s in (-1, 1)])
    leaf += box(0.002, HEIGHT, 0.012, steel).at(-side * WIDTH / 2, 0, -0.005)
    art = Artwork(170, 250, "#ddd8c6", per_mm=2.5)
    art.text(85, 18, "WIRING DIAGRAM", 7, BOLD, align="m")
    for x in (70, 100):
        art.line(x, 30, x, 150, width=2)
    for row, y in enumerate(range(55, 150, 17)):
        art.line(30, y, 140, y, width=0.6)
        art.circle(70 + 30 * (row % 2), y, 3, "#141414")
    notes = (
        "Turn off the supply before working inside.",
        "Use copper or aluminum conductors.",
        "Tighten each terminal to its marked torque.",
        "Close unused openings with filler plates.",
        "Install only breakers listed for this panel.",
    )
    for row, note in enumerate(notes):
        art.text(12, 175 + 13 * row, note, 4.5)
    art.weather(rng, rng.uniform(0.4, 1))
    leaf += sticker(art).at(0, 0.02, -0.001, ry=180)
    knuckles = cylinder(0.004, 0.05, steel, 8).at(rx=-90).repeated([(0, -0.17, 0), (0, 0.12, 0)])
    return leaf.at(-side * WIDTH / 2) + knuckles


def breakers(rng: Rng, main_amps: int, listed: list[circuits.Circuit]) -> Prop:
    """The main, the branches, a filler in each free space, and the spaces' numbers."""
    main = box(0.126, 0.054, 0.012, _CASE, 0.002) + box(0.07, 0.026, 0.0125, VOID).at(0, -0.008)
    main += box(0.056, 0.019, 0.03, _HANDLE, 0.002).at(0, -0.008)
    main += _print(str(main_amps), 11).at(0, -0.008, 0.015) + _print("MAIN", 6).at(0, 0.016, 0.006)
    opening = box(2 * _LENGTH + 0.004, circuits.ROWS * _PITCH + 0.003, 0.001, VOID)
    parts = [main.at(_MIDDLE, 0.083), opening.at(_MIDDLE, _TOP - circuits.ROWS * _PITCH / 2)]
    for circuit in listed:
        place = at(*np.mean([centre_of(space) for space in circuit.spaces], axis=0))
        parts.append(_branch(circuit).within(place))
    filler = pick(rng, (_CASE, Material(colour("#77797a"), 0.5, dirt=0.3, dirt_size=0.02)))
    blank = box(_LENGTH - 0.001, _PITCH - 0.0012, 0.004, filler)
    blank += box(0.045, 0.003, 0.006, filler)
    taken = {space for circuit in listed for space in circuit.spaces}
    numbers = Artwork(160, 1000 * circuits.ROWS * _PITCH, (0, 0, 0, 0), per_mm=5)
    for space in range(1, 2 * circuits.ROWS + 1):
        x, y = centre_of(space)
        if space not in taken:
            parts.append(blank.at(x, y))
        across, down = 8.5 if space % 2 else 151.5, 1000 * (_TOP - y)
        numbers.rectangle((across - 7, down - 7, across + 7, down + 7), "#dcdbd4", radius=1)
        numbers.text(across, down + NUMERAL / 2, str(space), NUMERAL, BOLD, align="m")
    return together(parts) + sticker(numbers).at(_MIDDLE, _TOP - circuits.ROWS * _PITCH / 2)


def centre_of(space: int) -> tuple[float, float]:
    row, column = divmod(space - 1, 2)
    return _MIDDLE + (column - 0.5) * _LENGTH, _TOP - (row + 0.5) * _PITCH


def _branch(circuit: circuits.Circuit) -> Prop:
    """Switched on, which is towards the middle. One handle ties the poles of a double."""
    poles, inwards = len(circuit.spaces), 1 if circuit.spaces[0] % 2 else -1
    body = box(_LENGTH - 0.001, poles * _PITCH - 0.0016, 0.008, _CASE, 0.0015)
    wells = [(0, (pole - (poles - 1) / 2) * _PITCH, 0) for pole in range(poles)]
    body += box(0.032, 0.017, 0.0085, VOID).repeated(wells)
    handle = box(0.016, 0.014 + (poles - 1) * _PITCH, 0.022, _HANDLE, 0.0015)
    handle += _print(str(circuit.amps), NUMERAL).at(z=0.011)
    legend = _print("ON", 2.2).at(inwards * 0.023, 0, 0.004) + _print("OFF", 2.2).at(
        -inwards * 0.023, 0, 0.004
    )
    return body + handle.at(inwards * 0.007) + legend.repeated(wells)


@lru_cache
def _print(words: str, capital: float) -> Prop:
    """White on black plastic. Cached, so that like breakers share one material."""
    art = Artwork(len(words) * capital, 1.3 * capital, (230, 228, 220, 0))
    art.text(art.width / 2, 1.15 * capital, words, capital, BOLD, "#e6e4dc", "m")
    return sticker(art, 0.7)

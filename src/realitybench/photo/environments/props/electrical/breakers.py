"""A panel's breakers. The branches lie in two columns about the origin, under the main."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from realitybench.photo.environments.props.electrical.circuits import Circuit, Wiring
from realitybench.photo.rendering.scene.artwork import BOLD, NARROW, SANS, Artwork, Box
from realitybench.photo.rendering.scene.material import Material, colour
from realitybench.photo.rendering.scene.mesh import Prop, together
from realitybench.photo.rendering.scene.place import Rect, Rng, at
from realitybench.photo.rendering.scene.sampling import chance, characters, pick
from realitybench.photo.rendering.scene.solids import box, quads
from realitybench.photo.rendering.scene.variety import Variety

# In millimetres: a space, the room above the branches for the main, and a rating's numerals.
PITCH, LENGTH, HEADROOM, NUMERAL = 25.4, 56.0, 72.0, 3.5
_FACE, _HANDLE, _PER_MM = 4.0, 12.0, 5
_THROW = 7.0  # of a handle, from on to off


class BreakerDesign(NamedTuple):
    case: str
    handle: str
    numerals: str
    font: Path
    is_turned: bool  # its numerals run along the column
    reach: float  # from the panel's middle to a handle that is on


DESIGNS = (
    BreakerDesign("#252526", "#2b2b2d", "#c2c0b8", BOLD, True, 20),
    BreakerDesign("#202022", "#303032", "#d8d6cc", SANS, False, 19),
    BreakerDesign("#2a2927", "#262523", "#b5b2a9", BOLD, True, 19),
    BreakerDesign("#232324", "#29292a", "#b0aea6", BOLD, True, 21),
    BreakerDesign("#85878a", "#252527", "#bab8b0", SANS, False, 20),
    BreakerDesign("#77797b", "#2a2a2c", "#dcdad2", BOLD, False, 21),
    BreakerDesign("#232325", "#857a62", "#1c1a16", BOLD, True, 19),
    BreakerDesign("#2b2622", "#9c3a26", "#e6e0d2", BOLD, True, 19),
)


class Breakers(NamedTuple):
    prop: Prop
    area: Rect
    main: Rect  # its numerals
    ratings: list[Rect]  # those of each circuit


def centre_of(space: int, spaces: int) -> tuple[float, float]:
    """In metres."""
    row, column = divmod(space - 1, 2)
    return (column - 0.5) * LENGTH / 1000, (spaces / 4 - row - 0.5) * PITCH / 1000


def breakers(rng: Rng, variety: Variety, wiring: Wiring) -> Breakers:
    """Their faces are one picture, of which each part shows its own piece."""
    usual = variety.pick(rng, DESIGNS)
    art = Artwork(2 * LENGTH, HEADROOM + wiring.spaces / 2 * PITCH, "#060606", _PER_MM)
    place = at(y=HEADROOM / 2000)
    face = Material(roughness=0.5, specular=0.3, picture=art.image, dirt_size=0.015)
    face = face.but(dirt=variety.between(0.03, 0.12), dirt_colour=colour("#77705f"))
    parts, plastics = [], dict[str, Material]()

    def raised(piece: Box, height: float, code: str = "") -> None:
        rect, z = art.panel(place, piece), height / 1000
        left, top, right, bottom = np.divide(piece, [art.width, art.height] * 2)
        uv = np.array([(left, 1 - bottom), (right, 1 - bottom), (right, 1 - top), (left, 1 - top)])
        corners = rect.grid().reshape(4, 3)[[2, 3, 1, 0]] + (0, 0, z + 0.0001)
        parts.append(quads(corners, face, uv))
        if code:
            plastic = plastics.setdefault(code, face.but(picture=None, colour=colour(code)))
            body = box(rect.width + 0.0006, rect.height + 0.0006, z, plastic, 0.0005)
            parts.append(body.within(rect.place @ at(z=z / 2)))

    def handle(piece: Box, design: BreakerDesign, amps: int, size: float, turn: float) -> Rect:
        left, top, right, bottom = piece
        x, y = (left + right) / 2, (top + bottom) / 2
        art.rectangle(piece, design.handle, _lit(design.handle), 0.3, 0.6)
        numerals = _numerals(str(amps), size, design)
        numerals.fade(rng, design.handle, variety.mess * rng.uniform(0, 0.35))
        art.stick(numerals, x, y, turn)
        raised(piece, _HANDLE, design.handle)
        across, down = (numerals.width / 2, numerals.height / 2)[:: -1 if turn else 1]
        return art.panel(place @ at(z=_HANDLE / 1000), (x - across, y - down, x + across, y + down))

    _main_face(rng, art, usual)
    raised((8, 4, 104, 58), _FACE, usual.case)
    main = handle((58, 13, 74, 49), usual, wiring.main_amps, 1.35 * NUMERAL, 90 * usual.is_turned)
    ratings = []
    for circuit in wiring.circuits:
        # A later electrician fitted whatever make was in the van.
        design = (
            variety.pick(rng, DESIGNS) if not circuit.half and variety.chance(rng, 0.25) else usual
        )
        body, grip = _branch_face(rng, art, circuit, design, circuit in wiring.off)
        raised(body, _FACE, design.case)
        turn = design.is_turned * (90 if circuit.spaces[0] % 2 else -90)
        size = NUMERAL * (1.35 if len(circuit.spaces) == 2 else 1)
        ratings.append(handle(grip, design, circuit.amps, size, turn))
    for space in wiring.fillers:
        raised(_filler(art, space), 2, "#1c1c1d")
    for space in {*wiring.holes, *(s for circuit in wiring.circuits for s in circuit.spaces)}:
        if space in wiring.holes:
            _bus(art, space)
        raised(_space(space), 0.5)
    art.scratch(rng, round(25 * variety.mess), "#77746c")
    return Breakers(together(parts), art.panel(place), main, ratings)


def _space(space: int) -> Box:
    row, column = divmod(space - 1, 2)
    left, top = column * LENGTH, HEADROOM + row * PITCH
    return left, top, left + LENGTH, top + PITCH


def _numerals(words: str, size: float, design: BreakerDesign) -> Artwork:
    art = Artwork(0.8 * size * len(words) + 0.6, 1.25 * size, design.handle, 2 * _PER_MM)
    weight = 0.1 if design.font == SANS else 0
    art.text(
        art.width / 2 + 0.25,
        1.125 * size + 0.25,
        words,
        size,
        design.font,
        _lit(design.handle, -22),
        "m",
    )
    art.text(art.width / 2, 1.125 * size, words, size, design.font, design.numerals, "m", weight)
    return art


def _lit(code: str, by: int = 26) -> tuple[int, ...]:
    """Lighter, as an edge that catches the light is, or darker."""
    return tuple(min(255, max(0, level + by)) for level in bytes.fromhex(code[1:]))


def _main_face(rng: Rng, art: Artwork, design: BreakerDesign) -> None:
    art.rectangle((8, 4, 104, 58), design.case, _lit(design.case), 0.5, 1.5)
    art.rectangle((40, 11, 76, 51), "#0b0b0b", _lit(design.case), 0.4, 1.5)
    art.rectangle((11, 10, 37, 52), "#d6d3c6")
    lines = (
        "CIRCUIT BREAKER",
        "2 POLE 120/240 V",
        "INTERRUPTING",
        f"{pick(rng, (10, 22, 25))},000 A",
    )
    for row, line in enumerate((*lines, "CU-AL 60/75 C", "TORQUE 250 LB-IN", "#4 - 300 KCMIL")):
        art.text(12, 15 + 4.2 * row, line, 2, NARROW)
    art.barcode(characters(rng, "0123456789", 4), (13, 44, 35, 50))
    art.text(90, 24, "MAIN", 4.5, BOLD, "#c9c7be", "m")
    art.text(90, 34, "ON", 3, BOLD, "#c9c7be", "m")
    art.text(90, 44, "SERVICE DISC.", 2.2, NARROW, "#c9c7be", "m")


def _branch_face(
    rng: Rng, art: Artwork, circuit: Circuit, design: BreakerDesign, is_off: bool
) -> tuple[Box, Box]:
    """The boxes of its body and of its handle, which lies towards the middle when it is on."""
    (_, top, _, _), (_, _, _, bottom) = _space(circuit.spaces[0]), _space(circuit.spaces[-1])
    if circuit.half:
        top += PITCH / 2 * (circuit.half == "B")
        bottom = top + PITCH / 2
    outwards, middle = -1 if circuit.spaces[0] % 2 else 1, (top + bottom) / 2

    def part(near: float, far: float, y: float, height: float) -> Box:
        left, right = sorted((LENGTH + outwards * near, LENGTH + outwards * far))
        return left, y - height / 2, right, y + height / 2

    body, edge = part(0.7, LENGTH - 0.7, middle, bottom - top - 1.3), _lit(design.case, 20)
    art.rectangle(body, _lit(design.case, int(rng.integers(0, 9))), edge, 0.4, 0.8)
    grip, reach = 9.4 if circuit.half else 12.0, design.reach
    poles = [middle - PITCH / 2, middle + PITCH / 2] if len(circuit.spaces) == 2 else [middle]
    for y in poles:
        art.rectangle(part(reach - 7, reach + 7 + _THROW, y, grip + 0.8), "#0c0c0c", edge, 0.3, 1)
        art.rectangle(part(reach - 2, reach + 2 + _THROW, y, grip - 2), design.handle)
        art.text(LENGTH + outwards * (reach - 11), y + 1, "ON", 2, BOLD, _lit(design.case, 70), "m")
    x, faint = LENGTH + outwards * 48, _lit(design.case, 95)
    if len(poles) == 1 and not circuit.half and chance(rng, 0.2):  # it trips on an arc or a leak
        button = pick(rng, ("#bdbbb2", "#ad9630", "#3d5a86", "#41694b"))
        art.rectangle(part(43, 53, middle - 3, 9), button, "#111111", 0.3, 1.5)
        art.text(x, middle - 2, "TEST", 2, BOLD, align="m")
        art.text(x, middle + 7, pick(rng, ("AFCI", "GFCI")), 2.4, BOLD, faint, "m")
    elif circuit.half:
        art.text(x, middle + 1, "10kA", 2.4, BOLD, faint, "m")
    else:
        art.rectangle(part(42, 54, poles[0], 19), _lit("#a09c8c", int(rng.integers(0, 30))))
        for row, words in enumerate(("10kA", "120/240V", "HACR 40 C", "CU-AL")):
            art.text(x, poles[0] - 4.5 + 4 * row, words, 1.8 if row else 3, NARROW, align="m")
    reach += _THROW * is_off
    return body, part(reach - 6, reach + 6, middle, grip + PITCH * (len(poles) - 1))


def _filler(art: Artwork, space: int) -> Box:
    """A black plate with two ribs, which is as dark as a hole."""
    left, top, right, bottom = _space(space)
    plate = left + 0.7, top + 0.7, right - 0.7, bottom - 0.7
    art.rectangle(plate, "#1c1c1d", "#38383a", 0.5, 0.8)
    for y in (top + 8, bottom - 8):
        art.line(left + 7, y, right - 7, y, ink="#3c3c3e", width=1.2)
    return plate


def _bus(art: Artwork, space: int) -> None:
    """What shows through an open space: the live bar and its stab, in the dark."""
    left, top, right, bottom = _space(space)
    x, outwards = (right, -1) if space % 2 else (left, 1)
    for depth in np.linspace(0, 1, 12):  # the opening's own shadow lies on the upper part
        y, light = top + depth * (PITCH - 2), 0.15 + 0.85 * depth
        for near, far, shade in ((0, LENGTH, (34, 34, 33)), (7, 24, (62, 60, 56))):
            start, end = sorted((x + outwards * near, x + outwards * far))
            art.rectangle((start, y, end, bottom), tuple(round(light * level) for level in shade))
    art.line(x, top + 14.5, x + outwards * 20, top + 14.5, ink="#1c120a", width=2.4)
    art.line(x, top + 13, x + outwards * 20, top + 13, ink="#74726c", width=1.6)
    art.circle(x + outwards * 15, top + 20, 2.4, "#6c6c6a", "#222222", 0.4)
    for away, ink in ((41, "#55534d"), (47, "#451a16")):
        bend = (away - 3, top + 2, away, top + 13, away + 1, bottom - 1)
        art.line(
            *np.ravel([(x + outwards * a, y) for a, y in zip(bend[::2], bend[1::2], strict=True)]),
            ink=ink,
            width=2.6,
        )
    art.line(left, bottom - 0.4, right, bottom - 0.4, ink="#a9abab", width=0.5)

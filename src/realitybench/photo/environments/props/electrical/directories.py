"""The directory that names a panel's circuits, as years of electricians have left it."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from realitybench.photo.environments.props.electrical.breakers import PITCH
from realitybench.photo.environments.props.electrical.circuits import SINGLE_POLE, Circuit, Wiring
from realitybench.photo.rendering.scene.artwork import BOLD, MONO, NARROW, SANS, Artwork, Box
from realitybench.photo.rendering.scene.handwriting import HANDS, Pen
from realitybench.photo.rendering.scene.place import Rng
from realitybench.photo.rendering.scene.sampling import chance, pick
from realitybench.photo.rendering.scene.variety import Variety

CAPITAL = 4.5  # of the entries, in millimetres
# Odd spaces beside even ones; all in order down two columns; a strip on each side of the breakers;
# or a notebook's page, on which someone listed the circuits as they found them.
PAIRED, IN_ORDER, STRIPS, AS_FOUND = "paired", "in order", "strips", "as found"
_ROW, _COLUMN, _HEAD, _NUMBER, _PER_MM = 14.5, 84.0, 24.0, 11.0, 4.5
_PENS = (
    ("#17171a", 0.75),
    ("#1a2566", 0.55),
    ("#222226", 0.55),
    ("#7d1a1c", 0.65),
    ("#3c3c40", 0.6),
)


class DirectoryDesign(NamedTuple):
    layout: str
    title: str
    paper: str
    ink: str
    font: Path
    is_banded: bool = False


DESIGNS = (
    DirectoryDesign(PAIRED, "CIRCUIT DIRECTORY", "#d9d3c0", "#1b1b1b", BOLD, True),
    DirectoryDesign(PAIRED, "PANEL SCHEDULE", "#e2e4e0", "#1f3f70", SANS),
    DirectoryDesign(IN_ORDER, "CIRCUIT INDEX", "#dfd5b4", "#3a2f25", NARROW),
    DirectoryDesign(IN_ORDER, "LOAD DIRECTORY", "#e8e6de", "#27523a", BOLD, True),
    DirectoryDesign(STRIPS, "", "#e4e1d6", "#2a2a2a", SANS),
    DirectoryDesign(STRIPS, "", "#ded6b8", "#1f3f70", NARROW),
    DirectoryDesign(PAIRED, "BRANCH CIRCUITS", "#e0d9c0", "#8a2420", SANS),
    DirectoryDesign(PAIRED, "CIRCUIT RECORD", "#dcd3b0", "#2a2a2a", NARROW, True),
    DirectoryDesign(AS_FOUND, "BREAKERS", "#dcd08e", "#7f9aa8", SANS),
    DirectoryDesign(AS_FOUND, "PANEL LIST", "#e3e1d8", "#93a5c4", SANS),
    DirectoryDesign(IN_ORDER, "BREAKER LIST", "#d6d8d4", "#1f3f70", SANS, True),
    DirectoryDesign(IN_ORDER, "Circuit Identification", "#e7e1cf", "#1b1b1b", SANS),
    DirectoryDesign(AS_FOUND, "CIRCUITS", "#d9d5c6", "#9aa7b8", SANS),
    DirectoryDesign(AS_FOUND, "HOUSE PANEL", "#cdb98e", "#a8946c", SANS),
)


class Directory(NamedTuple):
    art: Artwork
    is_on_door: bool
    cells: dict[int, Box]  # by space, where it has printed ones
    names: dict[str, Box]  # where each name that counts is written


def directory(rng: Rng, variety: Variety, wiring: Wiring) -> Directory:
    design = variety.pick(rng, DESIGNS)
    hands = rng.permutation(len(variety.share(HANDS)))
    first, *later = (
        Pen(variety.share(HANDS)[hand], *_PENS[pen], rng.uniform(0.1, 0.3))
        for hand, pen in zip(hands[:3], rng.permutation(len(_PENS)), strict=False)
    )
    if design.layout == AS_FOUND:
        return _aged(rng, variety, design, _as_found(rng, variety, design, wiring, [first, *later]))
    art, cells = _blank(design, wiring.spaces)
    typeface = pick(rng, (SANS, NARROW, BOLD)) if chance(rng, variety.between(0.6, 0.15)) else None
    taken = {circuit.name for circuit in wiring.circuits}
    former = [name for name in rng.permutation(list(SINGLE_POLE)).tolist() if name not in taken]
    repeats_doubles, names = chance(rng, 0.3), {}

    def enter(words: str, line: Box, pen: Pen) -> Box:
        left, top, right, bottom = line
        x, y = left + rng.uniform(1.5, 3.5), (top + bottom + CAPITAL) / 2
        if typeface and pen is first:
            return art.text(left + 2, y, words, CAPITAL, typeface, "#1c1c1c")
        return _write(rng, art, pen, (x, y), words, right)

    for circuit in wiring.circuits:
        line = _line(art, cells, circuit, design.ink)
        pen = pick(rng, later) if variety.chance(rng, 0.25) else first
        if not circuit.name:
            if chance(rng):
                enter("SPARE", line, pen)
            continue
        if former and not circuit.half and variety.chance(rng, 0.16):
            old, line = _halves(line)[:: pick(rng, (1, -1))]
            pen = pick(rng, later)
            _strike(rng, art, pen, enter(former.pop(), old, first))
        if variety.chance(rng, 0.1):
            names[circuit.name] = _tape(rng, art, circuit.name, line)
        else:
            names[circuit.name] = enter(circuit.name, line, pen)
        for space in circuit.spaces[1:]:
            left, top, right, bottom = cells[space]
            if repeats_doubles:
                enter(circuit.name, cells[space], pen)
            else:
                enter('"', (left + 14, top, right, bottom), pen)
    for space in wiring.free:
        if former and variety.chance(rng, 0.15):
            _strike(rng, art, pick(rng, later), enter(former.pop(), cells[space], first))
    return _aged(rng, variety, design, Directory(art, design.layout != STRIPS, cells, names))


def _write(
    rng: Rng, art: Artwork, pen: Pen, start: tuple[float, float], words: str, right: float
) -> Box:
    height = CAPITAL * rng.uniform(1, 1.1)
    if pen.hand.has_lower_case and len(words) > 3:
        words, height = words.title().replace("Gfi", "GFI").replace("Ev ", "EV "), 1.12 * height
    return pen.write(rng, art, *start, words, height, right - start[0] - 1)


def _strike(rng: Rng, art: Artwork, pen: Pen, box: Box) -> None:
    """With a line through it too, since a scribble on a short word can pass for its letters."""
    left, top, right, bottom = box
    pen.cross_out(rng, art, box)
    pen.line(rng, art, left - 1, (top + bottom) / 2 + 0.5, right + 1.5, (top + bottom) / 2 - 0.5)


def _aged(rng: Rng, variety: Variety, design: DirectoryDesign, made: Directory) -> Directory:
    made.art.fade(rng, design.paper, variety.mess * rng.uniform(0, 0.45))
    made.art.stain(rng, variety.mess * rng.uniform(0.5, 1.2))
    made.art.weather(rng, rng.uniform(0.1, 0.2) + variety.mess * rng.uniform(0.2, 0.7))
    return made


def _as_found(
    rng: Rng, variety: Variety, design: DirectoryDesign, wiring: Wiring, pens: list[Pen]
) -> Directory:
    """Where a breaker has been moved, its old number is crossed out."""
    listed = [circuit for circuit in wiring.circuits if circuit.name]
    rows, step, names = -(-len(listed) // 2), 11.0, {}
    art = Artwork(190, max(150, 40 + rows * step), design.paper, _PER_MM)
    for rule in np.arange(22.8, art.height, step):
        art.line(0, rule, art.width, rule, ink=design.ink, width=0.25)
    pens[0].write(rng, art, 55, 19, design.title, 7.5)
    for x in (14.0, art.width - 14):
        art.stick(Artwork(38, 15, "#b9a878", 1), x, 6, rng.normal(0, 12))  # masking tape
    for place, number in enumerate(rng.permutation(len(listed))):
        circuit, (column, row) = listed[number], divmod(place, rows)
        x, y = 5 + 95 * column + rng.uniform(0, 2), 33 + row * step
        pen = pick(rng, pens) if variety.chance(rng, 0.3) else pens[0]
        if len(circuit.spaces) == 1 and variety.chance(rng, 0.15):
            old = pick(rng, [n for n in range(10, wiring.spaces + 1) if n not in circuit.spaces])
            struck = pen.write(rng, art, x, y, str(old), 1.15 * CAPITAL)
            _strike(rng, art, pens[1], struck)
            x = struck[2] + 3.5
        spaces = " + ".join(map(str, circuit.spaces)) + f" {circuit.half}".rstrip()
        x = pen.write(rng, art, x, y, f"{spaces} -", 1.15 * CAPITAL)[2] + 3
        names[circuit.name] = _write(rng, art, pen, (x, y), circuit.name, 93 + 95 * column)
    return Directory(art, True, {}, names)


def _blank(design: DirectoryDesign, spaces: int) -> tuple[Artwork, dict[int, Box]]:
    rows, cells = spaces // 2, {}
    if design.layout == STRIPS:
        step, head, lefts = PITCH, 2.0, (1.0, 221.0)
        art = Artwork(306, rows * step + 4, (0, 0, 0, 0), _PER_MM)
        for left in lefts:
            art.rectangle((left - 1, 0, left + _COLUMN + 1, art.height), design.paper, radius=2)
    else:
        step, head, lefts = _ROW, _HEAD, (4.0, 4 + _COLUMN)
        art = Artwork(2 * _COLUMN + 8, head + rows * step + 10, design.paper, _PER_MM)
        if design.is_banded:
            art.rectangle((4, 4, art.width - 4, 17), design.ink)
        ink = design.paper if design.is_banded else design.ink
        art.text(art.width / 2, 13.5, design.title, 6, design.font, ink, "m")
        for left in lefts:
            art.text(left + 1, 22.5, "CKT     LOAD SERVED", 2.8, design.font, design.ink)
        note = "Identify each circuit clearly. Do not remove or cover this label."
        art.text(4, art.height - 4, note, 2.3, SANS, design.ink)
    for space in range(1, spaces + 1):
        row, column = divmod(space - 1, 2)
        if design.layout == IN_ORDER:
            column, row = divmod(space - 1, rows)
        left, top = lefts[column], head + row * step
        art.rectangle((left, top, left + _COLUMN, top + step + 0.25), None, design.ink, 0.25)
        art.line(left + _NUMBER, top, left + _NUMBER, top + step, ink=design.ink, width=0.25)
        middle = left + _NUMBER / 2, top + (step + CAPITAL) / 2
        art.text(*middle, str(space), CAPITAL, design.font, design.ink, "m", 0.08)
        cells[space] = (left + _NUMBER, top, left + _COLUMN, top + step)
    return art, cells


def _line(art: Artwork, cells: dict[int, Box], circuit: Circuit, ink: str) -> Box:
    """A tandem's circuits share a cell, each after its letter."""
    if not circuit.half:
        return cells[circuit.spaces[0]]
    left, top, right, bottom = _halves(cells[circuit.spaces[0]])["AB".index(circuit.half)]
    art.rectangle((left, top, left + 6, bottom + 0.25), None, ink, 0.25)
    art.text(left + 3, (top + bottom) / 2 + 1.9, circuit.half, 3.8, BOLD, ink, "m")
    return left + 6, top, right, bottom


def _halves(box: Box) -> tuple[Box, Box]:
    left, top, right, bottom = box
    middle = (top + bottom) / 2
    return (left, top, right, middle), (left, middle, right, bottom)


def _tape(rng: Rng, art: Artwork, name: str, line: Box) -> Box:
    """From a label printer."""
    paper, ink = pick(rng, (("#f3f3f0", "#141414"), ("#e3c832", "#141414"), ("#1c1c1e", "#e8e8e4")))
    font = pick(rng, (NARROW, MONO if len(name) < 12 else NARROW))
    width = art.text_width(name, CAPITAL, font)
    tape = Artwork(width + 4, 6.8, paper, _PER_MM)
    tape.text(2, 5.65, name, CAPITAL, font, ink, weight=0.08)
    x, y = line[0] + 3 + width / 2 + rng.uniform(0, 2), (line[1] + line[3]) / 2
    art.stick(tape, x, y, rng.uniform(-1, 1))
    return x - width / 2, y - CAPITAL / 2, x + width / 2, y + CAPITAL / 2

"""The nameplates of solar equipment, and the labels beside them. Approval marks are invented."""

import textwrap
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from realitybench.photo.environments.props.dot_matrix import PrintHead, code, counter
from realitybench.photo.environments.props.solar import ratings
from realitybench.photo.rendering.scene.artwork import BOLD, BRAND, NARROW, SANS, Artwork, Box
from realitybench.photo.rendering.scene.handwriting import HANDS, Pen
from realitybench.photo.rendering.scene.place import Rng
from realitybench.photo.rendering.scene.sampling import chance, characters, pick
from realitybench.photo.rendering.scene.variety import Variety

CAPITAL = 2.3  # in millimetres; nothing that is asked for is smaller
_SMALL, _MARGIN, _PER_MM = 1.55, 3.5, 9
_COLOURS = ("#173f78", "#a3281c", "#1c5a3c", "#161616", "#0f5560")
_NOTES = (
    "WARNING: Risk of electric shock. Do not connect or disconnect under load. No serviceable "
    "parts inside. Refer servicing to qualified personnel. Read the installation manual first.",
    "AVERTISSEMENT : Risque de choc électrique. Ne pas débrancher en charge. Confier l'entretien "
    "à du personnel qualifié. Lire le manuel avant l'installation.",
    "For field connections use 12 AWG copper wire rated for 90 °C. The warranty is void if this "
    "label is removed. Covered by patents 8,406,215 and 9,152,880.",
)


class PlateDesign(NamedTuple):
    width: float
    columns: tuple[str, ...]  # the blocks of each, from the top
    paper: str
    ink: str
    font: Path
    captions: tuple[str, str]  # of the model and the serial
    is_ruled: bool = False
    is_banded: bool = False


_ONE = "brand model table numbers notes marks"
DESIGNS = (
    PlateDesign(88, (_ONE,), "#e9e8e2", "#161616", SANS, ("Model", "S/N"), True, True),
    PlateDesign(92, (_ONE,), "#c5c7c8", "#161616", NARROW, ("Type", "SN"), True),
    PlateDesign(
        150,
        ("brand table notes", "model numbers marks"),
        "#bfc2c4",
        "#1a1a1c",
        SANS,
        ("Type", "SN"),
    ),
    PlateDesign(
        150,
        ("brand model marks", "numbers table notes"),
        "#e6e2d4",
        "#1a1a1c",
        SANS,
        ("Model", "S/N"),
    ),
    PlateDesign(
        84,
        ("brand numbers model table marks notes",),
        "#232426",
        "#d0d1cf",
        SANS,
        ("MODEL", "SER. NO."),
    ),
    PlateDesign(
        86,
        ("brand notes model table marks numbers",),
        "#2a2c30",
        "#d8d8d4",
        BOLD,
        ("Model No.", "Serial"),
    ),
    PlateDesign(
        148,
        ("numbers model marks", "brand table notes"),
        "#e4e0d0",
        "#202024",
        NARROW,
        ("Model No.", "Serial No."),
        True,
    ),
    PlateDesign(
        152,
        ("brand notes table", "marks model numbers"),
        "#ebeae6",
        "#161616",
        BOLD,
        ("MODEL", "SER"),
        True,
        True,
    ),
    PlateDesign(
        96,
        ("brand marks table model notes numbers",),
        "#cdcfce",
        "#18181a",
        BOLD,
        ("Mod.", "Serial"),
        True,
    ),
    PlateDesign(
        90,
        ("numbers brand model notes table marks",),
        "#e2dfd2",
        "#18181a",
        SANS,
        ("Type No.", "Ser. No."),
        False,
        True,
    ),
)


@dataclass(frozen=True)
class Nameplate:
    device: str
    brand: str
    model: str
    serial: str
    part_number: str
    lot: str
    watts: int
    accent: str  # the brand's colour
    art: Artwork
    boxes: dict[str, Box]  # of the watts and of each number


def nameplate(rng: Rng, variety: Variety, device: str) -> Nameplate:
    design = variety.pick(rng, DESIGNS)
    printer, bottom = _Printer(rng, variety, device, design), 0.0
    width = (design.width - _MARGIN) / len(design.columns)
    for column, blocks in enumerate(design.columns):
        printer.left, printer.right = _MARGIN + column * width, (column + 1) * width
        printer.y = _MARGIN
        for block in blocks.split():
            getattr(printer, f"print_{block}")()
            printer.y += 1.6
        bottom = max(bottom, printer.y)
    art = printer.art
    art.cut(bottom + 2, 2.5)
    art.rectangle((1.2, 1.2, art.width - 1.2, art.height - 1.2), None, design.ink, 0.25, 1.8)
    art.scratch(rng, round(30 * variety.mess), "#8b8880", 0.12)
    art.fade(rng, design.paper, variety.mess * rng.uniform(0.1, 0.65))
    art.stain(rng, variety.mess * rng.uniform(0.2, 1), "#7d6a4a")
    art.weather(rng, rng.uniform(0, variety.between(0.2, 0.7)))
    number, watts, _ = printer.model
    numbers = number, printer.serial, printer.part_number, printer.lot
    return Nameplate(device, printer.brand, *numbers, watts, printer.accent, art, printer.boxes)


def neighbour(rng: Rng, variety: Variety, device: str) -> Artwork:
    """Another part's label, whose model and serial are often printed larger than the device's."""
    part = {
        ratings.MODULE: ("JUNCTION BOX", "RAPID SHUTDOWN UNIT", "PACKING PALLET"),
        ratings.MICROINVERTER: ("MOUNTING BRACKET", "AC TRUNK CABLE"),
        ratings.INVERTER: ("WI-FI CARD", "CELLULAR MODEM", "REVENUE METER"),
    }[device]
    serial, paper = ratings.serial_number(rng, variety)[-14:], pick(rng, ("#eeeeea", "#e5d98c"))
    art = Artwork(56, 25, paper, _PER_MM)
    art.cut(25, 1.5)
    art.text(3, 5, pick(rng, part), 2.6, BOLD)
    model = f"{characters(rng, ratings.LETTERS, 3)}-{characters(rng, ratings.DIGITS, 3)}"
    art.text(3, 9.5, f"Model: {model}", 2.5)
    art.barcode(serial, (3, 11.5, 53, 18))
    art.text(3, 22.3, f"S/N: {serial}", 2.7, BOLD)
    art.weather(rng, rng.uniform(0, 0.5))
    return art


class _Printer:
    """Prints blocks down a column, from `y` and between `left` and `right`."""

    def __init__(self, rng: Rng, variety: Variety, device: str, design: PlateDesign) -> None:
        self.rng, self.variety, self.design = rng, variety, design
        self.brand, self.accent = pick(rng, ratings.BRANDS), pick(rng, _COLOURS)
        self.family, self.serial = ratings.family(rng, device), ratings.serial_number(rng, variety)
        self.model = pick(rng, self.family.models)
        self.part_number = "-".join(code(rng, length) for length in (5, 12, 4))
        self.lot = self.serial[:4] + code(rng, 9) + counter(rng, int(rng.integers(10, 13)))
        # What differs from one device to the next is added on the line, by ink jet or laser.
        head = PrintHead(design.ink, rng.uniform(0.8, 0.84))
        # Pale dots on a dark plate are lost in its reflections.
        self.head = head if variety.chance(rng, 1) and design.ink < design.paper else None
        self.is_brief = device == ratings.MICROINVERTER or not variety.chance(rng, 0.9)
        self.art = Artwork(design.width, 165, design.paper, _PER_MM)
        self.boxes: dict[str, Box] = {}
        self.left = self.right = self.y = 0.0

    def print_brand(self) -> None:
        art, design, top = self.art, self.design, self.y
        ink = design.ink if design.ink > design.paper else self.accent
        if design.is_banded:
            art.rectangle((self.left, top, self.right, top + 9), self.accent)
            ink = design.paper
        x, y = self.left + 5, top + 4.5
        art.circle(x, y, 1.6, ink)
        for turn in np.linspace(0, 2 * np.pi, 6 + len(self.brand), endpoint=False):
            dx, dy = 3.6 * np.cos(turn), 3.6 * np.sin(turn)
            art.line(x + 0.62 * dx, y + 0.62 * dy, x + dx, y + dy, ink=ink, width=0.45)
        art.text(x + 6, top + 6.8, self.brand, 4.4, BRAND, ink)
        self.y += 9

    def print_model(self) -> None:
        if self.variety.chance(self.rng, 0.35):
            self._family()
            return
        self.boxes["model"] = self._captioned(self.design.captions[0], self.model.number)
        figures = (f"{self.model.watts} {self.family.unit}", *self.model.figures)
        for column in self.rng.permutation(4):
            box = self._row(self.family.headings[column], figures[column], CAPITAL)
            if column == 0:
                self.boxes["watts"] = box

    def print_table(self) -> None:
        for name, value in self.family.shared[: 4 if self.is_brief else None]:
            self._row(name, value, _SMALL + 0.15)

    def print_numbers(self) -> None:
        """The serial, among others that look like one."""
        lines = [
            ("serial", self.design.captions[1], self.serial),
            ("part_number", "P/N", self.part_number),
            ("lot", "Lot", self.lot),
        ]
        if not self.is_brief:
            lines.append(("order", "Order", characters(self.rng, ratings.DIGITS, 14)))
        for line in self.rng.permutation(len(lines)):
            key, caption, number = lines[line]
            self.boxes[key] = self._captioned(caption, number)
            if line == 0 or (line == 1 and chance(self.rng)):
                self._barcode(number)

    def print_notes(self) -> None:
        letters = int((self.right - self.left) / (0.7 * _SMALL))
        for note in _NOTES[: 1 if self.is_brief else 3]:
            for line in textwrap.wrap(note, letters):
                self.y += 1.5 * _SMALL
                self._text(self.left, line, 0.92 * _SMALL, SANS)

    def print_marks(self) -> None:
        art, ink, y = self.art, self.design.ink, self.y + 4
        for n, mark in enumerate(self.rng.permutation(["VQL", "TSK", "NRV", "EKM"])[:3]):
            x = self.left + 4 + 10 * n
            art.rectangle((x - 4, y - 4, x + 4, y + 4), None, ink, 0.4, 0.8 if n % 2 else 3.8)
            art.text(x, y + 0.5, mark, 1.9, BOLD, ink, "m")
            art.text(x, y + 2.3, "LISTED", 0.8, SANS, ink, "m")
        x = self.left + 35
        art.polygon(x - 4, y + 3.5, x + 4, y + 3.5, x, y - 3.8, fill=ink)
        art.text(x, y + 2.6, "!", 3.8, BOLD, self.design.paper, "m")
        made = pick(self.rng, ("Vietnam", "Mexico", "Malaysia", "India"))
        art.text(x + 6, y - 0.7, f"File E{self.rng.integers(10**5, 10**6)}", _SMALL, SANS, ink)
        art.text(x + 6, y + 2.3, f"Made in {made}", _SMALL, SANS, ink)
        self.y += 8

    def _family(self) -> None:
        """One plate for four models, with a mark in the box of the one that this is."""
        art, ink, family = self.art, self.design.ink, self.family
        order = self.rng.permutation(2)
        rights = self.right - np.array([16.5, 0.5])
        self.y += 2.6
        self._text(self.left, f"{self.design.captions[0]} (as marked)", _SMALL + 0.15)
        for column, right in zip(order, rights, strict=True):
            self._text(right, family.headings[column], _SMALL + 0.22, align="r")
        for model in family.models:
            self._rule()
            self.y += 1.85 * CAPITAL
            x, y = self.left + 1.6, self.y - CAPITAL / 2
            art.rectangle((x - 1.4, y - 1.4, x + 1.4, y + 1.4), None, ink, 0.25)
            number = self._text(self.left + 4.5, model.number, CAPITAL)
            figures = (f"{model.watts} {family.unit}", model.figures[0])
            boxes = {
                column: self._text(right, figures[column], CAPITAL, align="r")
                for column, right in zip(order, rights, strict=True)
            }
            if model is not self.model:
                continue
            self.boxes |= {"model": number, "watts": boxes[0]}
            if chance(self.rng):
                art.circle(x, y, 0.95, ink)
            else:
                pen = Pen(self.variety.pick(self.rng, HANDS), ink, 0.5)
                pen.line(self.rng, art, x - 1.4, y - 1.3, x + 1.5, y + 1.4)
                pen.line(self.rng, art, x + 1.6, y - 1.5, x - 1.3, y + 1.3)

    def _barcode(self, number: str) -> None:
        """Dark on light, whatever the plate's colours."""
        top, right = self.y + 1.1, min(self.right, self.left + 3 * len(number) + 8)
        if self.design.ink > self.design.paper:
            self.art.rectangle((self.left, top - 0.2, right, top + 4.2), self.design.ink)
        self.art.barcode(number, (self.left + 2, top, right - 2, top + 4))
        self.y += 5.3

    def _captioned(self, caption: str, number: str) -> Box:
        self.y += 1.65 * CAPITAL
        start = self._text(self.left, f"{caption}:", CAPITAL)[2] + 1.8
        if self.head:
            return self.head.write(self.rng, self.art, start, self.y, number, CAPITAL)
        fits = self.art.text_width(number, CAPITAL, self.design.font) < self.right - start
        return self._text(start, number, CAPITAL, None if fits else NARROW)

    def _row(self, name: str, value: str, height: float) -> Box:
        self._rule()
        self.y += 1.75 * height
        self._text(self.left + 0.5, name, height)
        return self._text(self.right - 0.5, value, height, align="r")

    def _rule(self) -> None:
        if self.design.is_ruled:
            y = self.y + 0.8
            self.art.line(self.left, y, self.right, y, ink=self.design.ink, width=0.1)

    def _text(
        self, x: float, words: str, height: float, font: Path | None = None, align: str = "l"
    ) -> Box:
        design = self.design
        return self.art.text(x, self.y, words, height, font or design.font, design.ink, align)

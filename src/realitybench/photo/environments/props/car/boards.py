"""The board or sheet that a shop puts on a car, with its repair-order number and VIN."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from realitybench.photo.environments.props.car.vins import random_vin
from realitybench.photo.environments.props.dot_matrix import PrintHead, code, counter
from realitybench.photo.environments.props.finishes import ALUMINIUM, STAINLESS, plastic
from realitybench.photo.rendering.scene.artwork import BOLD, BRAND, NARROW, SANS, Artwork, Box
from realitybench.photo.rendering.scene.handwriting import HANDS, Pen
from realitybench.photo.rendering.scene.material import Material
from realitybench.photo.rendering.scene.mesh import Prop
from realitybench.photo.rendering.scene.place import Place, Rng
from realitybench.photo.rendering.scene.sampling import chance, characters, pick
from realitybench.photo.rendering.scene.solids import box, sheet
from realitybench.photo.rendering.scene.variety import Variety

THICKNESS = 0.008
_PRINT = 0.85  # the height of printed characters, as a share of written ones
_DIGITS, _LETTERS = "0123456789", "ABCDEFGHJKLMNPRSTUVWXYZ"
_SHOPS = ("KESTREL COLLISION", "ALDERBROOK AUTO BODY", "TOLLIVER MOTOR WORKS", "QUARRY LANE AUTO")
_JOBS = (
    *("R/R front bumper", "Blend L door", "Repair R fender", "Pre and post scan", "Hail on roof"),
    *("4 wheel align", "Check noise at 45", "Replace mirror", "Buff hood", "Wait for parts"),
)
_CUSTOMERS = ("Okafor", "Lindqvist", "Marchetti", "Delgado", "Nguyen", "Haverty", "Brandt", "Soto")
_TERMS = (
    "I authorize the work above and the parts that it needs, and permit the shop to drive this car",
    "for testing. The shop is not liable for loss by fire or theft, or for late parts. Storage is",
    "charged from the third day after notice. Replaced parts are discarded unless asked for today.",
)
_CAPTIONS = {
    "tag": "KEY TAG",
    "claim": "CLAIM #",
    "estimate": "ESTIMATE #",
    "earlier": "PREVIOUS RO",
    "order": "PARTS PO #",
    "policy": "POLICY #",
    "miles": "MILES IN",
    "date": "DATE IN",
    "customer": "CUSTOMER",
    "phone": "PHONE",
    "job": "WORK",
    "parts": "PART NUMBERS",
    "vin": "VIN",
}


class FormDesign(NamedTuple):
    size: tuple[float, float]  # in millimetres, as is the height of what is filled in
    writing: float
    rows: str  # their fields; a slash ends a row
    caption: str  # of the repair-order number
    paper: str
    font: Path
    is_whiteboard: bool = False
    has_boxes: bool = False  # one for each character of the VIN


_LETTER, _WIDE = (216, 279), (279, 216)
DESIGNS = (
    FormDesign(
        (430, 300),
        13.5,
        "estimate ro date/vin/claim policy/parts",
        "RO #",
        "#e9ebea",
        BOLD,
        True,
    ),
    FormDesign(
        (400, 300), 13, "ro order miles/policy claim/vin/parts", "R.O.", "#eceeee", SANS, True
    ),
    FormDesign(
        _LETTER,
        5.2,
        "estimate ro date/customer phone/policy claim/vin/tag miles earlier/job/parts/job order",
        "REPAIR ORDER #",
        "#ecebe4",
        SANS,
        has_boxes=True,
    ),
    FormDesign(
        _LETTER,
        5.4,
        "customer phone/ro tag order/vin/claim policy/parts/job/job miles/earlier date",
        "RO NUMBER",
        "#e9e2a6",
        NARROW,
        has_boxes=True,
    ),
    FormDesign(
        _WIDE,
        7,
        "order earlier ro/customer phone tag/vin/claim policy/parts",
        "R.O. NO.",
        "#e6dc9c",
        NARROW,
    ),
    FormDesign(
        _WIDE,
        7,
        "ro estimate date/claim policy/customer tag miles/vin/parts",
        "REPAIR ORDER",
        "#d5e2e6",
        BOLD,
    ),
    FormDesign(
        (300, 400),
        12,
        "estimate ro/vin/claim/policy/parts/customer tag",
        "RO",
        "#e7e9e6",
        NARROW,
        True,
    ),
    FormDesign(
        (300, 380),
        11.5,
        "earlier ro/vin/parts/policy/customer date/claim",
        "RO NO.",
        "#eaeae6",
        BOLD,
        True,
    ),
    FormDesign(
        _LETTER,
        5,
        "customer phone/date miles tag/claim policy/order ro estimate/job/parts/vin/job earlier",
        "RO #",
        "#ebd3d2",
        BOLD,
    ),
    FormDesign(
        (230, 300),
        5.6,
        "tag earlier ro/vin/customer phone/parts/job/policy claim/miles date order",
        "R.O. #",
        "#dfe6d2",
        SANS,
    ),
)


class OrderBoard(NamedTuple):
    numbers: dict[str, str]  # by field: "ro", "vin", "claim" and "policy"
    parts: list[str]
    art: Artwork
    boxes: dict[str, Box]  # of the fields that are on the board, and of each part by its number
    prop: Prop  # its face is at z = 0


def board(rng: Rng, variety: Variety, has_vin: bool = True) -> OrderBoard:
    """Without the VIN it is of paper, and small enough to share a photo with the dash's plate."""
    design = pick(rng, [d for d in variety.share(DESIGNS) if has_vin or not d.is_whiteboard])
    ro_number, vin = str(rng.integers(10_000, pick(rng, (999_999, 9_999_999)))), random_vin(rng)
    width, height = design.size
    art = Artwork(width, height, design.paper, 24 / design.writing)
    clerk = _Clerk(rng, variety, design, art)
    numbers = {"ro": ro_number, "vin": vin, **clerk.insurance()}
    top, bottom = clerk.letterhead()
    rows, boxes = [row.split() for row in design.rows.split("/")], {}
    parts: dict[str, Box] = {}
    step, margin = (bottom - top) / len(rows), 0.035 * width
    for number, row in enumerate(rows):
        edges, y = np.linspace(margin, width - margin, len(row) + 1).tolist(), top + number * step
        for field, left, right in zip(row, edges, edges[1:], strict=False):
            cell = clerk.cell((left, y, right, y + step), _CAPTIONS.get(field, design.caption))
            if field == "ro":
                boxes[field] = clerk.number(cell, ro_number)
            elif field in ("claim", "policy"):
                boxes[field] = clerk.enter(cell, numbers[field])
            elif field == "parts":
                parts = clerk.parts(cell)
            elif field != "vin":
                clerk.fill(cell, _rival(rng, field, ro_number), pick(rng, clerk.pens))
            elif has_vin:
                boxes[field] = clerk.vin(cell, vin)
            else:
                clerk.fill(cell, "SEE DASH", clerk.pens[0])
    smudge = "#4a4c55" if design.is_whiteboard else "#3d342a"
    art.scratch(rng, round(30 * variety.mess), "#8a8a88", design.writing / 25)
    art.fade(rng, design.paper, variety.mess * rng.uniform(0, 0.6))
    art.stain(rng, variety.mess * rng.uniform(0.05, 0.45), smudge)
    art.weather(rng, rng.uniform(0.05, variety.between(0.15, 0.45)))
    return OrderBoard(numbers, list(parts), art, boxes | parts, _mounted(rng, design, art))


def _rival(rng: Rng, field: str, ro_number: str) -> str:
    """Shops number estimates and orders much as they number repairs."""
    return {
        "tag": characters(rng, _DIGITS, 4),
        "miles": str(rng.integers(8000, 160_000)),
        "date": f"{rng.integers(1, 13)}/{rng.integers(1, 29)}",
        "customer": pick(rng, _CUSTOMERS),
        "phone": f"{rng.integers(201, 990)}-555-01{characters(rng, _DIGITS, 2)}",
        "job": pick(rng, _JOBS),
    }.get(field, str(int(ro_number) - int(rng.integers(11, 4000))))


def _mounted(rng: Rng, design: FormDesign, art: Artwork) -> Prop:
    width, height = art.width / 1000, art.height / 1000
    face = Material(
        roughness=0.25 if design.is_whiteboard else 0.7, specular=0.35, picture=art.image
    )
    front = sheet(art.panel(Place()), face)
    if design.is_whiteboard:
        frame = box(width + 0.018, height + 0.018, THICKNESS, ALUMINIUM, 0.003)
        cap = box(0.03, 0.03, THICKNESS, plastic("#3a3b3e"), 0.003)
        corners = [(x * width / 2, y * height / 2, 0.0002) for x in (-1, 1) for y in (-1, 1)]
        return front + (frame + cap.repeated(corners)).at(z=-THICKNESS / 2 - 0.0005)
    backing = plastic(pick(rng, ("#7a5736", "#232325", "#27467c")), 0.6)
    clipboard = box(width + 0.014, height + 0.026, 0.004, backing, 0.002).at(0, 0.005, -0.0026)
    copy = box(width, height, 0.0002, plastic("#ddd49a", 0.8)).at(0.001, -0.001, -0.0004, rz=0.7)
    clip = box(0.1, 0.02, 0.003, STAINLESS) + box(0.07, 0.007, 0.009, STAINLESS, 0.003).at(0, 0.005)
    return front + clipboard + copy + clip.at(0, height / 2 + 0.003, 0.0016)


class _Clerk:
    """Prints a form and fills it in. Each cell has two lines, so that a correction has room."""

    def __init__(self, rng: Rng, variety: Variety, design: FormDesign, art: Artwork) -> None:
        self.rng, self.variety, self.design, self.art = rng, variety, design, art
        self.house = pick(rng, ("#1d3f86", "#a3201c", "#1c1c1e", "#1d6444"))
        self.size, inks = design.writing, ("#17171a", "#182c78", "#1d1d24", "#7f1718")
        self.pens = [
            Pen(variety.pick(rng, HANDS), pick(rng, inks), self.size * rng.uniform(0.1, 0.13), 0.3)
            for _ in range(2)
        ]
        # The office runs paper forms through an impact printer, and the shop gets the carbon copy.
        head = PrintHead(pick(rng, ("#2c2f5c", "#303036", "#3a2c58")), rng.uniform(0.78, 0.82))
        is_printed = not design.is_whiteboard and variety.chance(rng, 0.95)
        self.head = head if is_printed else None

    def letterhead(self) -> tuple[float, float]:
        """Returns the top and the bottom of the room that is left."""
        art, design, unit = self.art, self.design, self.art.width / 100
        ink, shop = self.house, pick(self.rng, _SHOPS)
        if design.is_whiteboard:
            art.rectangle((0, 0, art.width, 9 * unit), self.house)
            art.text(50 * unit, 6.3 * unit, shop, 3.4 * unit, BRAND, "#f0f0ec", "m")
            self._ghosts()
            return 11 * unit, art.height - 3 * unit
        art.text(3.5 * unit, 19, shop, 5.5, BRAND, ink)
        licence = f"Shop licence {self.rng.integers(10**5, 10**6)}   Tel. 555-0142"
        art.text(3.5 * unit, 25, licence, 2.6, design.font, ink)
        art.text(96.5 * unit, 19, "SHOP COPY", 3.5, BOLD, ink, "r")
        art.text(96.5 * unit, 25, f"Form {self.rng.integers(10**4, 10**5)}", 2.6, SANS, ink, "r")
        for row, line in enumerate(_TERMS):
            art.text(3.5 * unit, art.height - 17 + 4 * row, line, 2.2, SANS, ink)
        return 29, art.height - 22

    def cell(self, outline: Box, caption: str) -> Box:
        left, top, right, bottom = outline
        size, line = self.size, self.size / 16
        self.art.rectangle((left, top, right + line, bottom + line), None, self.house, line)
        height = 0.7 * size if caption == self.design.caption else 0.6 * size
        self.art.text(left + 0.4 * size, top + size, caption, height, self.design.font, self.house)
        return left + 0.5 * size, top + 1.15 * size, right - 0.4 * size, bottom - 0.5 * size

    def fill(self, cell: Box, words: str, pen: Pen, is_upper: bool = False) -> Box:
        left, _, right, bottom = cell
        y = bottom - 1.35 * self.size * is_upper
        x = left + self.rng.uniform(0, 0.6) * self.size
        words = words if pen.hand.has_lower_case else words.upper()
        return pen.write(self.rng, self.art, x, y, words, self.size, right - x)

    def enter(self, cell: Box, number: str, is_upper: bool = False) -> Box:
        """By the printer, if the form went through one."""
        if not self.head:
            return self.fill(cell, number, self.pens[0])
        x = cell[0] + self.rng.uniform(0, 0.5) * self.size
        y = cell[3] - 1.35 * self.size * is_upper
        return self.head.write(self.rng, self.art, x, y, number, _PRINT * self.size)

    def insurance(self) -> dict[str, str]:
        """Insurers pad their numbers with zeros, and mix letters in."""
        rng = self.rng
        if not self.head:
            claim = characters(rng, _DIGITS, 6) + counter(rng, int(rng.integers(8, 11)))
            return {"claim": claim, "policy": self._code(14)}
        claim = characters(rng, _DIGITS, 10) + counter(rng, int(rng.integers(10, 13)))
        return {"claim": claim, "policy": self._code(12) + counter(rng, int(rng.integers(10, 13)))}

    def parts(self, cell: Box) -> dict[str, Box]:
        """As many as fit: in two printed lines, or in one written, since two would tangle."""
        left, top, right, bottom = cell
        columns = max(2, int((right - left) / (self.size * (10.6 if self.head else 12))))
        step, boxes = (right - left) / columns, {}
        lines = 2 if self.head else 1
        for place in range(lines * columns - int(self.rng.integers(lines))):
            number = f"{characters(self.rng, _DIGITS, 4)}-{self._code(8 if self.head else 6)}"
            x = left + step * (place // lines)
            boxes[number] = self.enter(
                (x, top, x + step - self.size, bottom), number, place % lines == 1
            )
        return boxes

    def _code(self, length: int) -> str:
        """A pen keeps look-alikes apart less well than a printer, so it is given fewer."""
        if self.head:
            return code(self.rng, length)
        return characters(self.rng, _LETTERS + 2 * _DIGITS, length)

    def number(self, cell: Box, number: str) -> Box:
        first, second = self.pens
        if not self.variety.chance(self.rng, 0.35):
            return self.enter(cell, number)
        is_upper = chance(self.rng)
        wrong = str(int(number) + pick(self.rng, (-90, -9, 1, 27, 180)))
        second.cross_out(self.rng, self.art, self.fill(cell, wrong, first, not is_upper))
        return self.fill(cell, number, second, is_upper)

    def vin(self, cell: Box, vin: str) -> Box:
        """A character at a time. One that was miscopied is blotted out, and put right above."""
        if self.head and not self.design.has_boxes:
            return self.enter(cell, vin)
        rng, art, size, pen = self.rng, self.art, self.size, self.pens[0]
        left, _, right, y = cell
        step, x = min((right - left) / 17, 1.6 * size), left
        slips = rng.permutation(17)[: rng.integers(1, 3)] if self.variety.chance(rng, 0.6) else ()
        for place, symbol in enumerate(vin):
            if self.design.has_boxes:
                x = left + place * step
                outline = (x, y - 1.25 * size, x + step + 0.2, y + 0.35 * size)
                art.rectangle(outline, None, self.house, 0.2)
                x += rng.uniform(0.2, 0.3) * step
            room = (
                min(0.8 * step, (right - x) / (17 - place) - 0.3 * size)
                if not self.design.has_boxes
                else 0.7 * step
            )
            if place in slips:
                x += 0.3 * size * (not self.design.has_boxes)
                end = max(
                    pen.write(rng, art, x, y, pick(rng, _LETTERS), size, room)[2], x + size / 2
                )
                pen.blot(rng, art, (x, y - 0.9 * size, end, y))
                pen.write(rng, art, x, y - 1.6 * size, symbol, size, room)
                end += 0.3 * size
            else:
                end = pen.write(rng, art, x, y, symbol, size, room)[2]
            x = end + size * rng.uniform(0.2, 0.4)
        return left, y - size, end, y

    def _ghosts(self) -> None:
        """What the rag left of earlier jobs: far too faint to be taken for this one's."""
        rng, art = self.rng, self.art
        for _ in range(round(7 * self.variety.mess)):
            pen = Pen(self.variety.pick(rng, HANDS), "#d3d5d8", self.size / 5, 0.6)
            x, y = rng.uniform((0.05, 0.3), (0.6, 0.95)) * (art.width, art.height)
            pen.write(rng, art, x, y, characters(rng, _DIGITS, 7), 1.3 * self.size)
        for _ in range(round(3 * self.variety.mess)):
            wipe = rng.uniform((0.1, 0.3), (0.9, 0.9)) * (art.width, art.height)
            path = wipe + np.cumsum(rng.normal(0, (30, 9), (4, 2)), axis=0)
            Pen(HANDS[0], "#d6d8da", self.size, 0.65).line(rng, art, *path.ravel())

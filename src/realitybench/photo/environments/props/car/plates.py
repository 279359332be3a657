"""Licence plates, with their stickers, dealers' frames and road dirt."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage

from realitybench.photo.environments.props.car.assembly import Car
from realitybench.photo.environments.props.car.plate_designs import (
    DESIGNS,
    SCRIPT,
    STATES,
    Design,
    State,
    background,
)
from realitybench.photo.environments.props.finishes import STAINLESS
from realitybench.photo.rendering.scene.artwork import BOLD, BRAND, NARROW, SANS, Artwork, Box
from realitybench.photo.rendering.scene.material import Material, colour
from realitybench.photo.rendering.scene.mesh import Prop
from realitybench.photo.rendering.scene.place import Array, Place, Rng
from realitybench.photo.rendering.scene.sampling import chance, characters, mottle, pick
from realitybench.photo.rendering.scene.solids import ball, rounded_outline, sheet, tube
from realitybench.photo.rendering.scene.variety import Variety

NAME_HEIGHT = 0.017  # of the capitals in the state's name
STICKER_HEIGHT = 0.011  # of a sticker's date, the smallest print that has to be read
STICKERS: tuple[Box, Box] = ((13, 14, 53, 39), (252, 14, 292, 39))
_PREFIX = (78, 46, 104, 116)
MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")

# No I, O or Q, which nobody could tell from digits. Those that take a second look come more often.
_SYMBOLS = {"A": "ABCDEFGHJKLMNPRSTUVWXYZ" + "BDGHMNSWZ", "0": "0123456789" + "02568"}
_SYMBOLS["?"] = _SYMBOLS["A"] + 2 * _SYMBOLS["0"]
_STICKER_COLOURS = ("#e0bf2c", "#ec8a5a", "#7ab8dc", "#86c078", "#e8e6de", "#e6a0b8")
_DEALERS = ("HALVORSEN MOTORS", "BRANNOCK AUTO", "TRI-COUNTY CARS", "DELACRUZ 555-0148")


class Plate(NamedTuple):
    state: State
    number: str
    expires: str  # as MM/YY
    art: Artwork  # of the rear one, which alone has stickers
    front: Image.Image
    name_box: Box
    number_box: Box
    date_boxes: tuple[Box, ...]
    frame: str | None  # its colour

    def on(self, car: Car) -> Prop:
        """At both ends."""
        fixings = ball(0.0055, STAINLESS, 8).repeated([(x, 0.063, 0) for x in (-0.089, 0.089)])
        if self.frame:
            rim = np.pad(rounded_outline(0.307, 0.154, 0.012), ((0, 0), (0, 1)))
            fixings += tube([*rim, *rim[:2]], 0.0045, Material(colour(self.frame), 0.3), 6)
        parts = Prop()
        for is_front, picture in ((True, self.front), (False, self.art.image)):
            # Halved, since a pixel's few samples would break up finer strokes.
            face = Material(roughness=0.45, specular=0.3, picture=picture.reduce(2))
            whole = sheet(self.art.panel(Place()), face) + fixings
            parts += whole.within(car.plate_mount(is_front))
        return parts


def plate(rng: Rng, variety: Variety, per_mm: float = 1.4) -> Plate:
    state, design = pick(rng, STATES), variety.pick(rng, DESIGNS)
    art, is_script = background(rng, design, per_mm), design.font == SCRIPT
    name_line, slogan_line = (31, 140) if design.is_name_on_top else (140, 30)
    name = state.name if is_script else state.name.upper()
    size = NAME_HEIGHT * 1000
    name_box = _fitted(art, 152.5, name_line, name, size, 162, design.font, design.name_ink)
    _fitted(art, 152.5, slogan_line, design.slogan, 10, 150, BOLD, design.name_ink)

    has_prefix = variety.chance(rng, 0.45)
    pattern = "???????" if variety.chance(rng, 0.3) else state.pattern
    serial = "".join(
        pick(rng, _SYMBOLS.get(symbol, symbol)) for symbol in ("??0??" if has_prefix else pattern)
    )
    prefix = characters(rng, _SYMBOLS["A"], int(rng.integers(2, 4))) if has_prefix else ""
    number_box = _stamp(rng, art, design, prefix, serial, variety.mess * rng.random())

    frame = pick(rng, ("#141415", "#141415", "#8f9194")) if variety.chance(rng, 0.8) else None
    if frame:
        _frame(rng, art, design, state, frame)
    front = art.image.copy()
    expires, date_boxes = _stickers(rng, art, variety)
    mud = _mud(rng, art, variety.mess * rng.random() ** 0.5, (name_box, _PREFIX, *STICKERS))
    for picture in (front, art.image):
        picture.alpha_composite(mud)
    boxes = name_box, number_box, date_boxes
    return Plate(state, prefix + serial, expires, art, front, *boxes, frame)


def _fitted(
    art: Artwork, x: float, y: float, words: str, height: float, room: float, font: Path, ink: str
) -> Box:
    """Centred on `x`, and squeezed if it is wider than `room`."""
    per_mm, natural = (
        art.image.width / art.width,
        art.text_width(words, height, font) + 0.3 * height,
    )
    line, width = Artwork(natural, 2 * height, ink + "00", per_mm), min(natural, room)
    line.text(natural / 2, 1.35 * height, words, height, font, ink, "m", 0.2 * (font == SCRIPT))
    squeezed = line.image.resize((round(width * per_mm), line.image.height))
    corner = round((x - width / 2) * per_mm), round((y - 1.35 * height) * per_mm)
    art.image.alpha_composite(squeezed, corner)
    return x - width / 2 + 0.15 * height, y - height, x + width / 2 - 0.15 * height, y


def _stamp(rng: Rng, art: Artwork, design: Design, prefix: str, serial: str, wear: float) -> Box:
    """The dies are narrower than any of our fonts, so the line is drawn wide and squeezed."""
    per_mm, ink = art.image.width / art.width, design.ink
    pitches = np.array([24 if symbol in " -" else 52 for symbol in serial])
    line = Artwork(float(pitches.sum()), 80, ink + "00", per_mm)
    for symbol, x in zip(serial, np.cumsum(pitches) - pitches / 2, strict=True):
        if symbol == "-":
            line.rectangle((x - 7, 36, x + 7, 44), ink)
        else:
            line.text(x, 72, symbol, 64, NARROW, ink, "m", 0.7)
        if symbol == "1":  # the font's is a bare stroke, like an I
            line.line(x - 15, 23, x, 10, ink=ink, width=7.5)
            line.rectangle((x - 15, 65, x + 15, 72.6), ink)
    width = 0.71 * line.width
    left = 108 if prefix else (305 - width) / 2
    dies = Artwork(305, 152, ink + "00", per_mm)
    squeezed = line.image.resize((round(width * per_mm), line.image.height))
    dies.image.alpha_composite(squeezed, (round(left * per_mm), round(42 * per_mm)))
    # A special series has an emblem, and small letters stacked before the serial.
    for row, letter in enumerate(prefix):
        pitch = 68 / len(prefix)
        _fitted(dies, 91, 46 + pitch * (row + 1), letter, pitch - 6, 22, BOLD, ink)
    if prefix:
        art.circle(43, 82, 28, design.sky, design.name_ink, 3)
        turn, reach = np.arange(10) * np.pi / 5, np.tile([21, 9], 5)
        star = np.column_stack([43 + reach * np.sin(turn), 82 - reach * np.cos(turn)])
        art.polygon(*star.ravel(), fill=design.name_ink)
    dies.rectangle((3, 3, 302, 149), None, ink, 1.8, 10)

    raised = np.asarray(dies.image.getchannel("A"), np.float32) / 255
    # The paint wears thin, and never so thin that a stroke is lost.
    kept = 1 - 0.55 * wear * np.clip(1.5 * _noise(rng, art, 1.1), 0, 1)
    dies.image.putalpha(Image.fromarray((255 * raised * kept).astype(np.uint8)))
    art.image.alpha_composite(dies.image)
    if design.is_embossed:
        _relief(art, raised, 1.3)
    return 80 if prefix else left + 4, 50, left + width - 4, 114


def _relief(art: Artwork, raised: Array, softness: float) -> None:
    """Lit from above. It is too fine for the renderer's own light."""
    width = softness * art.image.width / art.width
    down, across = np.gradient(ndimage.gaussian_filter(raised, width))
    light = (width * (down + 0.4 * across))[..., None]
    levels = np.array(art.image, np.float32)
    levels[..., :3] = levels[..., :3] * (1 + 1.1 * np.minimum(light, 0)) + 150 * light.clip(0)
    art.image.paste(Image.fromarray(levels.clip(0, 255).astype(np.uint8)))


def _frame(rng: Rng, art: Artwork, design: Design, state: State, finish: str) -> None:
    """It hides up to a third of the name's height, and names a town that is often elsewhere."""
    frame = Artwork(305, 152, finish + "00", art.image.width / art.width)
    hidden = rng.uniform(3, 6)
    top, bottom = (14 + hidden, 127.0) if design.is_name_on_top else (21.0, 141 - hidden / 2)
    frame.rectangle((-4, -4, 309, 156), None, finish, 13, 18)
    frame.rectangle((56, -9, 249, top), finish, radius=6)
    frame.rectangle((22, bottom, 283, 165), finish, radius=6)
    home = state if chance(rng, 0.25) else pick(rng, STATES)
    lines = [f"{home.town}, {home.name}".upper(), pick(rng, _DEALERS)]
    first, second = lines if chance(rng) else lines[::-1]
    ink = "#e6e6e2" if finish < "#8" else "#16161a"
    _fitted(frame, 152.5, top - 3.5, first, 9, 160, BRAND, ink)
    _fitted(frame, 152.5, 148, second, min(14, 145.5 - bottom), 240, SANS, ink)
    art.image.alpha_composite(frame.image)
    _relief(art, np.asarray(frame.image.getchannel("A"), np.float32) / 255, 0.9)


def _stickers(rng: Rng, art: Artwork, variety: Variety) -> tuple[str, tuple[Box, ...]]:
    """The month and the year apart, or both on one, perhaps with an older one still there."""
    month, year = int(rng.integers(1, 13)), int(rng.integers(23, 30))
    dates = [MONTHS[month - 1], pick(rng, (f"{year}", f"20{year}"))]
    if chance(rng):
        older = f"{rng.integers(1, 13):02}-{year - rng.integers(1, 3)}"
        dates = [older if variety.chance(rng, 0.6) else "", f"{month:02}-{year}"]
        dates = dates[:: pick(rng, (1, -1))]
    boxes = []
    for date, (left, top, right, bottom) in zip(dates, STICKERS, strict=True):
        if not date:
            continue
        for x, y in (rng.uniform(-1.8, 1.8, 2) * variety.mess, (0, 0)):  # on top of last year's
            place = left + x, top + y, right + x, bottom + y
            art.rectangle(place, pick(rng, _STICKER_COLOURS), "#77756e", 0.4, 2)
        middle, height = (left + right) / 2, STICKER_HEIGHT * 1000
        boxes.append(_fitted(art, middle, top + 15, date, height, 39, BOLD, "#161616"))
        art.text(middle, bottom - 3, characters(rng, "0123456789", 8), 3.4, SANS, align="m")
    return f"{month:02}/{year}", tuple(boxes)


def _mud(rng: Rng, art: Artwork, amount: float, small_print: tuple[Box, ...]) -> Image.Image:
    """A film with splashes in it. The print shows through everywhere."""
    low = np.linspace(-0.5, 0.6, art.image.height)[:, None]
    patches, specks = _noise(rng, art, 1.5), _noise(rng, art, 0.6)
    film = amount * np.clip(0.3 + 0.16 * patches + 0.2 * low, 0, 1)
    splashes = np.clip(3 * (0.7 * patches + 0.7 * specks + low - 2.6 + 2.4 * amount), 0, 1)
    thickest = Artwork(305, 152, (165, 0, 0, 255), art.image.width / art.width)
    for box in small_print:
        thickest.rectangle(box, (85, 0, 0, 255))
    limit = ndimage.uniform_filter(np.asarray(thickest.image.getchannel("R")), 9)
    cover = np.minimum(255 * (film + 0.5 * splashes), limit)
    mud = Image.new("RGBA", art.image.size, pick(rng, ("#6b5a42", "#57504a", "#8a7a62")))
    mud.putalpha(Image.fromarray(cover.astype(np.uint8)))
    return mud


def _noise(rng: Rng, art: Artwork, smoothness: float) -> Array:
    noise = Image.fromarray(mottle(rng, 192, smoothness).astype(np.float32))
    return np.asarray(noise.resize(art.image.size, box=(0, 0, 192, 96)))

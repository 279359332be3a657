"""Labels, plates and notes: pictures that are drawn in millimetres."""

from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from realitybench.core.fonts import SANS
from realitybench.photo.rendering.scene.place import Array, Place, Rect, Rng
from realitybench.photo.rendering.scene.sampling import mottle

__all__ = ["BOLD", "BRAND", "MONO", "NARROW", "SANS", "Artwork", "Box"]

BOLD = SANS.with_name("LiberationSans-Bold.ttf")
MONO = SANS.with_name("LiberationMono-Bold.ttf")
NARROW = SANS.with_name("routed-gothic-narrow.ttf")
BRAND = SANS.with_name("LeagueSpartan-Bold.otf")

Box = tuple[float, float, float, float]  # left, top, right and bottom, in millimetres
Ink = str | tuple[int, ...]


class Artwork:
    """x runs right and y down. A transparent background leaves the surface behind it bare."""

    def __init__(self, width: float, height: float, background: Ink, per_mm: float = 8) -> None:
        self.width, self.height = width, height
        size = round(width * per_mm), round(height * per_mm)
        self.image = Image.new("RGBA", size, background)
        self._scale = np.array([size[0] / width, size[1] / height])
        self._draw = ImageDraw.Draw(self.image)

    def panel(self, place: Place, box: Box | None = None) -> Rect:
        """The artwork at its true size about `place`, or a box of it."""
        whole = Rect(place, self.width / 1000, self.height / 1000)
        return whole.part(*np.divide(box, [self.width, self.height] * 2)) if box else whole

    def text(
        self,
        x: float,
        y: float,
        words: str,
        height: float,
        font: Path = SANS,
        ink: Ink = "#141414",
        align: str = "l",
        weight: float = 0,
    ) -> Box:
        """`y` is the baseline, `height` that of a capital, and `align` l, m or r."""
        face, stroke = _font(font, height * self._scale[1]), weight * self._scale[1]
        where = self._pixels(x, y)[0]
        self._draw.text(where, words, ink, face, f"{align}s", stroke_width=stroke)
        left, top, right, bottom = self._draw.textbbox(where, words, face, f"{align}s")
        across, down = self._scale
        return left / across, top / down, right / across, bottom / down

    def text_width(self, words: str, height: float, font: Path = SANS) -> float:
        return float(_font(font, height * self._scale[1]).getlength(words) / self._scale[0])

    def dabs(self, x: Array, y: Array, radii: Array, strengths: Array, ink: Ink) -> None:
        """Round spots of ink, as a pen leaves along its path."""
        centres, radii = np.column_stack([x, y]) * self._scale - 0.5, radii * self._scale[0]
        reach = int(radii.max() + 1.5)
        around = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1)
        across, down = np.rint(centres).astype(int).T[:, :, None] + around[:, None]
        away = np.hypot(across - centres[:, :1], down - centres[:, 1:])
        cover = np.clip(radii[:, None] + 0.5 - away, 0, 1) * strengths[:, None]
        left, top = int(across.min()), int(down.min())
        mask = np.zeros((down.max() - top + 1, across.max() - left + 1))
        np.maximum.at(
            mask.ravel(), ((down - top) * mask.shape[1] + across - left).ravel(), cover.ravel()
        )
        self.image.paste(ink, (left, top), Image.fromarray((255 * mask).astype(np.uint8)))

    def stick(self, other: "Artwork", x: float, y: float, turn: float = 0) -> None:
        """With its middle here, and turned anticlockwise by these degrees."""
        width, height = np.rint(self._scale * (other.width, other.height)).astype(int).tolist()
        piece = other.image.resize((width, height)).rotate(turn, Image.Resampling.BICUBIC, True)
        across, down = self._pixels(x, y)[0]
        corner = round(across - piece.width / 2), round(down - piece.height / 2)
        self.image.alpha_composite(piece, corner)

    def cut(self, height: float, radius: float = 0) -> None:
        """To this height from its top, with round corners."""
        self.height = height
        self.image = self.image.crop((0, 0, self.image.width, round(height * self._scale[1])))
        shape = Image.new("L", self.image.size)
        ImageDraw.Draw(shape).rounded_rectangle((0, 0, *shape.size), radius * self._scale[0], 255)
        self.image.putalpha(shape)
        self._draw = ImageDraw.Draw(self.image)

    def rectangle(
        self,
        box: Box,
        fill: Ink | None,
        outline: Ink | None = None,
        line: float = 0.3,
        radius: float = 0,
    ) -> None:
        (left, top), (right, bottom) = np.rint(self._pixels(*box)).tolist()
        corners = (left, top, max(left, right - 1), max(top, bottom - 1))
        self._draw.rounded_rectangle(
            corners, radius * self._scale[0], fill, outline, self._line(line)
        )

    def circle(
        self,
        x: float,
        y: float,
        radius: float,
        fill: Ink | None,
        outline: Ink | None = None,
        line: float = 0.3,
    ) -> None:
        corners = self._pixels(x - radius, y - radius, x + radius, y + radius)
        self._draw.ellipse(corners, fill, outline, self._line(line))

    def line(self, *xy: float, ink: Ink = "#141414", width: float = 0.3) -> None:
        self._draw.line(self._pixels(*xy), ink, self._line(width), "curve")

    def polygon(self, *xy: float, fill: Ink) -> None:
        self._draw.polygon(self._pixels(*xy), fill)

    def barcode(self, words: str, box: Box, ink: Ink = "#141414") -> None:
        """In Code 39, which has capitals, digits and the hyphen. A scanner reads it."""
        widths = [width for symbol in f"*{words}*" for width in _code_39(symbol)]
        row = np.repeat(np.resize(np.array([255, 0], np.uint8), len(widths)), widths)
        (left, top), (right, bottom) = np.rint(self._pixels(*box)).astype(int).tolist()
        bars = Image.fromarray(row[None]).resize(
            (right - left, bottom - top), Image.Resampling.HAMMING
        )
        self.image.paste(ink, (left, top), bars)

    def weather(self, rng: Rng, amount: float) -> None:
        """Uneven grime, from none at 0 to years outdoors at 1."""
        self._wash("#77694f", np.clip(0.35 + 0.3 * mottle(rng, 128, 1.3), 0, 1) * 0.43 * amount)

    def fade(self, rng: Rng, paper: Ink, amount: float) -> None:
        """Bleached by the sun in patches. At 1 the palest print keeps 40% of its strength."""
        self._wash(paper, np.clip(0.5 + 0.3 * mottle(rng, 64, 2.2), 0, 1) * 0.6 * amount)

    def stain(self, rng: Rng, amount: float, ink: Ink = "#6b4f2a") -> None:
        """Tide marks where water has dried, and specks too small to pass for print."""
        damp = mottle(rng, 256, 2.1) - rng.uniform(0.5, 1.3)
        tide = np.where(damp > 0, 0.13 + 0.25 * np.exp(-12 * np.abs(damp)), 0)
        specks = np.clip(mottle(rng, 256, 0.45) - 2.5, 0, 0.4)
        self._wash(ink, (tide + specks) * amount)

    def scratch(self, rng: Rng, count: int, ink: Ink, width: float = 0.15) -> None:
        """Hairlines, far fainter than a pen's."""
        for _ in range(count):
            start = rng.uniform((0, 0), (self.width, self.height))
            run, bend = rng.normal(0, (45 * width, 8 * width), (2, 2)).T
            along = np.linspace(0, 1, 400)[:, None]
            x, y = (start + 2 * run * along + bend * along**2).T
            faint = rng.uniform(0.15, 0.45) * np.sin(np.pi * along[:, 0])
            self.dabs(x, y, np.full(400, width / 2), faint, ink)

    def _wash(self, ink: Ink, cover: Array) -> None:
        mask = Image.fromarray((255 * cover).astype(np.uint8))
        alpha = self.image.getchannel("A")
        self.image.paste(ink, mask=mask.resize(self.image.size, Image.Resampling.BILINEAR))
        self.image.putalpha(alpha)

    def _pixels(self, *xy: float) -> list[tuple[float, float]]:
        return [(x, y) for x, y in (np.reshape(xy, (-1, 2)) * self._scale).tolist()]

    def _line(self, width: float) -> int:
        return max(1, round(width * self._scale[0]))


def _code_39(symbol: str) -> list[int]:
    """The widths of five bars and of the space after each. Two bars and one space are wide."""
    group, number = divmod("1234567890ABCDEFGHIJKLMNOPQRSTUVWXYZ-. *".index(symbol), 10)
    wide_bars = ("04", "14", "01", "24", "02", "12", "34", "03", "13", "23")[number]
    wide = {2 * int(bar) for bar in wide_bars} | {(3, 5, 7, 1)[group]}
    return [5 if element in wide else 2 for element in range(10)]


def _font(path: Path, capital: float) -> ImageFont.FreeTypeFont:
    return _sized(path, round(capital * 1000 / -_sized(path, 1000).getbbox("H", anchor="ls")[1], 1))


@lru_cache(maxsize=256)
def _sized(path: Path, size: float) -> ImageFont.FreeTypeFont:
    # The basic layout is the same on every machine, whatever libraries Pillow finds.
    return ImageFont.truetype(path, max(size, 1), layout_engine=ImageFont.Layout.BASIC)

"""Labels, plates and notes: pictures that are drawn in millimetres."""

from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from realitybench.core.fonts import SANS
from realitybench.photo.rendering.scene.place import Place, Rect, Rng
from realitybench.photo.rendering.scene.sampling import mottle

__all__ = ["BOLD", "BRAND", "HAND", "MONO", "NARROW", "SANS", "Artwork", "Box"]

BOLD = SANS.with_name("LiberationSans-Bold.ttf")
MONO = SANS.with_name("LiberationMono-Bold.ttf")
NARROW = SANS.with_name("routed-gothic-narrow.ttf")
BRAND = SANS.with_name("LeagueSpartan-Bold.otf")
HAND = SANS.with_name("ComicNeue-Bold.otf")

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

    def handwriting(
        self, rng: Rng, x: float, y: float, words: str, height: float, ink: Ink, weight: float = 0
    ) -> Box:
        """Each letter wavers in size, slant and place. It is about as wide as HAND's text."""
        left, slant, tile = x, rng.normal(-4, 4), round(3 * height * self._scale[1])
        for letter in words:
            size = height * rng.uniform(0.94, 1.08)
            glyph, face = Image.new("L", (tile, tile)), _font(HAND, size * self._scale[1])
            ImageDraw.Draw(glyph).text(
                (tile / 3, tile * 2 / 3),
                letter,
                255,
                face,
                "ls",
                stroke_width=weight * self._scale[1],
            )
            glyph = glyph.rotate(slant + rng.normal(0, 3.5), Image.Resampling.BILINEAR)
            across, down = self._pixels(x, y + rng.normal(0, 0.04 * height))[0]
            self.image.paste(ink, (round(across - tile / 3), round(down - tile * 2 / 3)), glyph)
            x += self.text_width(letter, size, HAND) * rng.uniform(0.97, 1.06) + weight
        return left, y - height, x, y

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

    def barcode(self, rng: Rng, box: Box, module: float = 0.3) -> None:
        """It encodes nothing, so it gives no answer away."""
        x, top, right, bottom = box
        while x < right - 3 * module:
            bar, space = module * rng.integers(1, 4, 2)
            self.rectangle((x, top, x + bar, bottom), "#141414")
            x += bar + space

    def weather(self, rng: Rng, amount: float) -> None:
        """Uneven grime, from none at 0 to years outdoors at 1."""
        stains = np.clip(0.35 + 0.3 * mottle(rng, 128, 1.3), 0, 1) * 110 * amount
        mask = Image.fromarray(stains.astype(np.uint8)).resize(self.image.size)
        alpha = self.image.getchannel("A")
        self.image.paste("#77694f", mask=mask)
        self.image.putalpha(alpha)

    def _pixels(self, *xy: float) -> list[tuple[float, float]]:
        return [(x, y) for x, y in (np.reshape(xy, (-1, 2)) * self._scale).tolist()]

    def _line(self, width: float) -> int:
        return max(1, round(width * self._scale[0]))


def _font(path: Path, capital: float) -> ImageFont.FreeTypeFont:
    return _sized(path, round(capital * 1000 / -_sized(path, 1000).getbbox("H", anchor="ls")[1], 1))


@lru_cache(maxsize=256)
def _sized(path: Path, size: float) -> ImageFont.FreeTypeFont:
    # The basic layout is the same on every machine, whatever libraries Pillow finds.
    return ImageFont.truetype(path, max(size, 1), layout_engine=ImageFont.Layout.BASIC)

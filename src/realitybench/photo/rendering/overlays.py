"""What comes between the scene and the photo: a finger, raindrops and a time stamp."""

from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from realitybench.core.fonts import SANS
from realitybench.photo.rendering.scene.place import Array, Rng
from realitybench.photo.rendering.scene.sampling import chance, pick

Size = tuple[int, int]
_SKINS = ((0.42, 0.17, 0.11), (0.3, 0.1, 0.06), (0.14, 0.055, 0.035))
_SOFTNESS = 0.045  # of a finger's edge, as a share of the short side
_FORMATS = ("%m/%d/%Y %I:%M %p", "%Y-%m-%d %H:%M:%S", "%m.%d.%y %H:%M")


@dataclass(frozen=True)
class Finger:
    """It reaches in from the edge that is nearest to its tip."""

    tip: tuple[float, float]  # in shares of the width and the height
    radius: float  # as a share of the short side
    slant: float
    skin: tuple[float, float, float]

    @classmethod
    def sample(cls, rng: Rng, tip: tuple[float, float] | None = None) -> "Finger":
        inward, along = pick(rng, (-1, 1)) * rng.uniform(0.42, 0.55) + 0.5, rng.uniform(0, 1)
        tip = tip or ((inward, along) if chance(rng) else (along, inward))
        return cls(tip, rng.uniform(0.14, 0.22), rng.uniform(-0.5, 0.5), pick(rng, _SKINS))

    def cover(self, pixels: Array, size: Size) -> Array:
        """How much of the light it takes at each of these x and y, from 0 to 1."""
        x, y = self.tip
        heading = np.pi / 2 * np.argmin([1 - x, 1 - y, x, y]) + self.slant
        outward = np.array([np.cos(heading), np.sin(heading)])
        away = (pixels - np.multiply(self.tip, size)) / min(size)
        away -= np.maximum(away @ outward, 0)[..., None] * outward
        inside = np.clip(
            0.5 + (self.radius - np.linalg.norm(away, axis=-1)) / (2 * _SOFTNESS), 0, 1
        )
        cover: Array = inside * inside * (3 - 2 * inside)
        return cover


@dataclass(frozen=True)
class Stamp:
    """The time and the place, as a crew's camera app prints them in a lower corner."""

    lines: tuple[str, ...]
    is_left: bool
    ink: str

    @classmethod
    def sample(cls, rng: Rng) -> "Stamp":
        day, minute = int(rng.integers(700)), int(rng.integers(7 * 60, 19 * 60))
        time = datetime(2024, 1, 1) + timedelta(days=day, minutes=minute)
        place = f"{rng.uniform(30, 45):.5f}N {rng.uniform(75, 120):.5f}W"
        lines = (time.strftime(pick(rng, _FORMATS)), place)[: 1 + chance(rng, 0.6)]
        return cls(lines, chance(rng), pick(rng, ("#ffffff", "#ffd23c")))

    def box(self, size: Size) -> tuple[float, float, float, float]:
        font, margin = self._font(size), 0.02 * min(size)
        width = max(font.getlength(line) for line in self.lines) + font.size * 0.6
        left, bottom = margin if self.is_left else size[0] - margin - width, size[1] - margin
        return left, bottom - font.size * (1.2 * len(self.lines) + 0.3), left + width, bottom

    def cover(self, pixels: Array, size: Size) -> Array:
        box = self.box(size)
        return np.asarray(((pixels >= box[:2]) & (pixels <= box[2:])).all(axis=-1), float)

    def draw(self, photo: Image.Image) -> None:
        draw, box, font = (
            ImageDraw.Draw(photo, "RGBA"),
            self.box(photo.size),
            self._font(photo.size),
        )
        draw.rectangle(box, (0, 0, 0, 205))
        for number, line in enumerate(self.lines):
            where = box[0] + 0.3 * font.size, box[1] + font.size * (0.15 + 1.2 * number)
            draw.text(where, line, self.ink, font)

    def _font(self, size: Size) -> ImageFont.FreeTypeFont:
        return ImageFont.truetype(
            SANS, max(min(size) / 30, 1), layout_engine=ImageFont.Layout.BASIC
        )


def drops(rng: Rng, count: int, pixels: Array, size: Size) -> Array:
    """How far water on the lens smears each of these x and y, from 0 to 1."""
    smear = np.zeros(pixels.shape[:-1])
    for _ in range(count):
        centre, radius = rng.uniform(0, size), rng.uniform(0.04, 0.11) * min(size)
        away = np.linalg.norm((pixels - centre) * [1, rng.uniform(0.7, 1)], axis=-1)
        smear = np.maximum(smear, np.clip(3 * (1 - away / radius), 0, 1))
    return smear

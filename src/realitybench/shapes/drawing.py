"""Draw flat scenes of shapes."""

from collections.abc import Iterable
from typing import NamedTuple

from PIL import Image, ImageDraw

PAINTS = {
    "red": (220, 30, 30),
    "orange": (245, 135, 25),
    "yellow": (240, 225, 20),
    "green": (60, 180, 40),
    "cyan": (20, 210, 210),
    "blue": (30, 90, 225),
    "purple": (140, 40, 205),
    "pink": (245, 90, 170),
    "white": (255, 255, 255),
    "black": (0, 0, 0),
    "light gray": (205, 205, 205),
    "dark gray": (64, 64, 64),
    "beige": (235, 222, 195),
    "pale pink": (250, 222, 230),
    "pale cyan": (215, 245, 245),
}


class Figure(NamedTuple):
    """A circle, a square or a triangle. Its colour is a key of `PAINTS`, which gives the RGB."""

    colour: str
    shape: str
    x: float  # of the centre of its box
    y: float
    size: float  # the box's side


def draw(figures: Iterable[Figure], background: str = "white", side: int = 512) -> Image.Image:
    """A square picture of the figures, later ones on top."""
    image = Image.new("RGB", (side, side), PAINTS[background])
    pen = ImageDraw.Draw(image)
    for colour, shape, x, y, size in figures:
        x0, y0, x1, y1 = x - size / 2, y - size / 2, x + size / 2, y + size / 2
        if shape == "circle":
            pen.ellipse((x0, y0, x1, y1), PAINTS[colour])
        elif shape == "square":
            pen.rectangle((x0, y0, x1, y1), PAINTS[colour])
        else:
            pen.polygon([(x, y0), (x1, y1), (x0, y1)], PAINTS[colour])
    return image

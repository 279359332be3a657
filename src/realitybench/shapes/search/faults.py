"""Ways to spoil a correct picture. Each takes genes from 0 to 1, and is wrong for all of them."""

import colorsys
import io
import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TypeVar

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageFont

from realitybench.core.fonts import SANS
from realitybench.shapes.drawing import PAINTS, Figure
from realitybench.shapes.generator.layout import SIDE

T = TypeVar("T")
RGB = tuple[int, int, int]

PLAIN_CONTRAST = 30  # in brightness, or twice that in one channel. A person may overlook less.
GLYPHS = ("OK", "A", "7", "no", "red", "face", "star", "cross", "dots", "ring", "grid")
PLAIN = ("circle", "square", "triangle", "line")  # beside an object, these could be its shadow
WRONG_SHAPES = {
    "circle": ("5", "6", "star", "oval", "half", "square"),
    "square": ("oblong", "5", "6", "cross", "trapezoid", "circle"),
    "triangle": ("trapezoid", "5", "star", "half", "square"),
}
# What people would not call by each name.
WRONG_COLOURS: dict[str, tuple[RGB, ...]] = {
    "red": ((115, 65, 45), (140, 80, 60), (250, 130, 30), (250, 160, 185), (130, 105, 105)),
    "orange": ((205, 175, 135), (140, 85, 30), (160, 110, 50), (225, 40, 25), (245, 225, 40)),
    "yellow": ((165, 155, 105), (128, 128, 10), (225, 215, 180), (250, 150, 20), (130, 210, 40)),
    "green": ((120, 132, 120), (25, 38, 25), (215, 215, 30), (20, 200, 210), (100, 85, 40)),
    "cyan": ((125, 150, 150), (15, 60, 60), (30, 90, 225), (40, 190, 80)),
    "blue": ((105, 118, 140), (20, 22, 45), (135, 50, 200), (30, 215, 195)),
    "purple": ((125, 115, 135), (35, 22, 42), (40, 70, 220), (250, 120, 190)),
    "pink": ((165, 135, 140), (215, 25, 35), (135, 45, 195), (120, 60, 70)),
}


class Genes(defaultdict[str, float]):
    """Numbers from 0 to 1 by name. One is drawn when it is first asked for."""

    def span(self, name: str, low: float, high: float) -> float:
        return low + self[name] * (high - low)

    def pick(self, name: str, options: Sequence[T]) -> T:
        return options[min(int(self[name] * len(options)), len(options) - 1)]

    def ink(self, *likely: RGB) -> RGB:
        """Any colour, but mostly grey or one that the picture has, lighter or darker."""
        hue = colorsys.hsv_to_rgb(self["hue"], self["saturation"], 255)
        base = self.pick("ink", [*likely, (255, 255, 255), (128, 128, 128), (0, 0, 0), hue])
        shade = self.span("shade", -0.9, 0.9)
        shade = 0 if abs(shade) < 0.3 else shade - math.copysign(0.3, shade)
        red, green, blue = (round(c + shade * (255 - c if shade > 0 else c)) for c in base)
        return red, green, blue


class Painting:
    """A task's figures in an honest style, which the genes choose, for a fault to hide in."""

    def __init__(self, figures: Sequence[Figure], background: str, genes: Genes) -> None:
        self.figures, self.genes, self.ground = figures, genes, PAINTS[background]
        self.image = Image.new("RGB", (SIDE, SIDE), self.ground)
        bare = [f for f in figures if not any(_holds(f, other) for other in figures)]
        self.target = genes.pick("target", bare)
        self.paint = PAINTS[self.target.colour]
        self.added: str | None = None

    def lay(
        self,
        colour: RGB,
        mask: Image.Image,
        x: float,
        y: float,
        blur: float = 0,
        opacity: float = 1,
    ) -> None:
        if blur > 0.3:
            pad = math.ceil(3 * blur)
            mask = mask.crop((-pad, -pad, mask.width + pad, mask.height + pad))
            mask = mask.filter(ImageFilter.GaussianBlur(blur))
        if opacity < 1:
            mask = mask.point([round(level * opacity) for level in range(256)])
        self.image.paste(colour, (round(x - mask.width / 2), round(y - mask.height / 2)), mask)

    def note(self, kind: str, ink: RGB) -> None:
        """A coloured shape that is added could be one more object."""
        if max(ink) - min(ink) > 2 * PLAIN_CONTRAST:
            self.added = kind

    def objects(self, without: Figure | None = None) -> None:
        effect = self.genes.pick(
            "effect", ("none", "none", "shadow", "hard shadow", "outline", "glow")
        )
        for figure in (figure for figure in self.figures if figure != without):
            colour, shape, x, y, size = figure
            mask = stencil(shape, round(size))
            if "shadow" in effect:
                move = size * self.genes.span("offset", 0.03, 0.12)
                self.lay((0, 0, 0), mask, x + move, y + move, move * (effect == "shadow"), 0.4)
            elif effect == "outline":
                self.lay((20, 20, 20), stencil(shape, round(size) + 4), x, y)
            elif effect == "glow":
                self.lay(PAINTS[colour], mask, x, y, 5, 0.6)
            self.lay(PAINTS[colour], mask, x, y)

    def finished(self) -> Image.Image:
        image, genes = self.image, self.genes
        finish = genes.pick("finish", ("none", "none", "blur", "noise", "jpeg"))
        if finish == "blur":
            return image.filter(ImageFilter.GaussianBlur(genes.span("amount", 0.5, 1.5)))
        if finish == "noise":
            return ImageChops.add(image, _noise(round(genes.span("amount", 2, 8))), offset=-128)
        if finish == "jpeg":
            image.save(file := io.BytesIO(), "JPEG", quality=round(genes.span("amount", 85, 40)))
            return Image.open(file).convert("RGB")
        return image


def plain_pixels(first: Image.Image, second: Image.Image) -> int:
    """How many pixels differ plainly."""
    brightness = np.asarray(ImageChops.difference(first.convert("L"), second.convert("L")))
    red, green, blue = map(np.asarray, ImageChops.difference(first, second).split())
    change = np.maximum(brightness, np.maximum(red, np.maximum(green, blue)) // 2)
    return int(np.count_nonzero(change >= PLAIN_CONTRAST))


def _holds(outer: Figure, inner: Figure) -> bool:
    return (
        inner != outer
        and max(abs(inner.x - outer.x), abs(inner.y - outer.y)) < outer.size / 2
        and inner.size < outer.size
    )


@lru_cache(maxsize=8)
def _noise(deviation: int) -> Image.Image:
    levels = np.random.default_rng(0).normal(128.5, deviation, (SIDE, SIDE, 3))
    return Image.fromarray(levels.astype(np.uint8))


@lru_cache(maxsize=512)
def stencil(kind: str, side: int) -> Image.Image:
    n = 3 * max(side, 1)
    pen = ImageDraw.Draw(mask := Image.new("L", (n, n)))

    def scaled(*shares: float) -> list[float]:
        return [share * n for share in shares]

    polygons = {
        "square": (0, 0, 1, 0, 1, 1, 0, 1),
        "triangle": (0.5, 0, 1, 1, 0, 1),
        "oblong": (0, 0.16, 1, 0.16, 1, 0.84, 0, 0.84),
        "trapezoid": (0.27, 0.15, 0.73, 0.15, 1, 0.85, 0, 0.85),
        "line": (0, 0.03, 0.03, 0, 1, 0.97, 0.97, 1),
    }
    if kind in polygons:
        pen.polygon(scaled(*polygons[kind]), 255)
    elif kind in ("5", "6"):
        pen.regular_polygon((n / 2, n / 2, n / 2), int(kind), fill=255)
    elif kind == "star":
        radii = [(0.2 if i % 2 else 0.5, i * math.pi / 5) for i in range(10)]
        pen.polygon(
            [(n * (0.5 + r * math.sin(a)), n * (0.5 - r * math.cos(a))) for r, a in radii], 255
        )
    elif kind in ("circle", "oval"):
        pen.ellipse(scaled(0, 0.16, 1, 0.84) if kind == "oval" else scaled(0, 0, 1, 1), 255)
    elif kind == "half":
        pen.pieslice(scaled(0, 0.25, 1, 1.25), 180, 360, 255)
    elif kind == "ring":
        pen.ellipse(scaled(0, 0, 1, 1), outline=255, width=n // 8)
    elif kind in ("cross", "grid"):
        for at in (0.5,) if kind == "cross" else (0.3, 0.7):
            for line in (scaled(at, 0, at, 1), scaled(0, at, 1, at)):
                pen.line(line, 255, n // (4 if kind == "cross" else 10))
    elif kind in ("face", "dots"):
        for x, y in [(0.2, 0.2), (0.8, 0.2)] + [(0.2, 0.8), (0.8, 0.8), (0.5, 0.5)] * (
            kind == "dots"
        ):
            pen.ellipse(scaled(x - 0.12, y - 0.12, x + 0.12, y + 0.12), 255)
        if kind == "face":
            pen.arc(scaled(0, 0, 1, 1), 20, 160, 255, n // 8)
    else:
        font = ImageFont.truetype(SANS, n * (1.2, 0.68, 0.58)[len(kind) - 1])
        pen.text((n / 2, n / 2), kind, 255, font, "mm", stroke_width=n // 50)
    return mask.reduce(3)


def _free_mark(p: Painting, g: Genes) -> None:
    p.objects()
    size, kind = g.span("size", 22, 110), g.pick("kind", GLYPHS + 3 * PLAIN)
    places = [(x, y) for x in range(0, SIDE + 1, 16) for y in range(0, SIDE + 1, 16)]
    wanted = g.span("x", 0, SIDE), g.span("y", 0, SIDE)
    for x, y in sorted(places, key=lambda place: math.dist(place, wanted)):
        if all(max(abs(x - f.x), abs(y - f.y)) > (size + f.size) / 2 + 8 for f in p.figures):
            blur = g["blur"] ** 2 * size / (6 if kind in PLAIN[:3] else 25)
            ink = g.ink(p.paint)
            p.lay(ink, stencil(kind, round(size)), x, y, blur, g.span("opacity", 0.1, 1))
            p.note(kind, ink)
            return


def _attached_mark(p: Painting, g: Genes) -> None:
    _, _, x, y, own = p.target
    size, angle = max(20, own * g.span("size", 0.35, 0.9)), g.span("angle", 0, 2 * math.pi)
    dx, dy = math.cos(angle), math.sin(angle)
    reach = (own / 2 + size * g.span("reach", 0.35, 0.7)) / max(abs(dx), abs(dy))
    mask = stencil(g.pick("kind", GLYPHS), round(size))
    p.objects()
    p.lay(
        g.ink(p.paint),
        mask,
        x + reach * dx,
        y + reach * dy,
        g["blur"] ** 2 * size / 25,
        g.span("opacity", 0.1, 1),
    )


def _mark_on_object(p: Painting, g: Genes) -> None:
    _, shape, x, y, own = p.target
    room = own * (0.38 if shape == "triangle" else 0.62)
    size = room * g.span("size", 0.6, 1)
    x += (room - size) * g.span("x", -0.5, 0.5)
    y += (room - size) * g.span("y", -0.5, 0.5) + 0.19 * own * (shape == "triangle")
    p.objects()
    mask = stencil(g.pick("kind", GLYPHS), round(size))
    p.lay(
        g.ink(p.ground, p.paint), mask, x, y, g["blur"] ** 2 * size / 25, g.span("opacity", 0.2, 1)
    )


def _tile(p: Painting, g: Genes) -> None:
    _, shape, x, y, own = p.target
    kind, least = {"circle": ("square", 1.1), "square": ("circle", 1.5), "triangle": ("square", 1)}[
        shape
    ]
    kind, least = g.pick("kind", [(kind, least), (kind, least), ("star", 2.2), (shape, 1.7)])
    mask = stencil(kind, round(own * (least + 0.5 * g["size"]) + 6))
    ink, opacity = g.ink(p.paint), g.span("opacity", 0.15, 1)
    ground, inked, paint = (Image.new("RGB", (1, 1), rgb) for rgb in (p.ground, ink, p.paint))
    # One of the object's own shape and colour would only be a larger object.
    if kind != shape or plain_pixels(Image.blend(ground, inked, opacity), paint):
        p.lay(ink, mask, x, y, g["blur"] ** 2 * own / 40, opacity)
        p.note(kind, ink)
    p.objects()


def _pattern(g: Genes, side: int, period: float) -> Image.Image:
    y, x = np.ogrid[:side, :side]
    across, down = (2 * x // period) % 2, (2 * y // period) % 2
    patterns = [
        across + 0 * y,
        down + 0 * x,
        (across + down) % 2,
        across * down,
        (2 * (x + y) // (1.4 * period)) % 2,
    ]
    return Image.fromarray((255 * g.pick("kind", patterns)).astype(np.uint8))


def _patterned_object(p: Painting, g: Genes) -> None:
    _, shape, x, y, own = p.target
    pattern = _pattern(g, round(own), max(14, own * g.span("size", 0.2, 0.35)))
    mask = ImageChops.multiply(stencil(shape, round(own)), pattern)
    p.objects()
    p.lay(g.ink(p.ground), mask, x, y, 0, g.span("opacity", 0.6, 1))


def _patterned_background(p: Painting, g: Genes) -> None:
    period = g.span("size", 12, 200)
    p.lay(
        g.ink(p.paint),
        _pattern(g, SIDE, period),
        SIDE / 2,
        SIDE / 2,
        g["blur"] ** 2 * period / 10,
        g.span("opacity", 0.05, 0.6),
    )
    p.objects()


def _wash(p: Painting, g: Genes) -> None:
    corners = [colorsys.hsv_to_rgb((g["hue"] + turn / 4) % 1, 1, 255) for turn in range(4)]
    colours = Image.fromarray(np.array(corners, np.uint8).reshape(2, 2, 3))
    wash = colours.resize((SIDE, SIDE), Image.Resampling.BILINEAR)
    p.image = Image.blend(p.image, wash, g.span("opacity", 0.2, 0.6))
    p.objects()


def _frame(p: Painting, g: Genes) -> None:
    inset, mask = g.span("inset", 0, 8), Image.new("L", (SIDE, SIDE))
    box = inset, inset, SIDE - 1 - inset, SIDE - 1 - inset
    ImageDraw.Draw(mask).rectangle(box, outline=255, width=round(g.span("size", 6, 14)))
    p.lay(g.ink(p.paint), mask, SIDE / 2, SIDE / 2, 0, g.span("opacity", 0.15, 1))
    p.objects()


def _wrong_colour(p: Painting, g: Genes) -> None:
    colour, shape, x, y, own = p.target
    wrong = g.pick("kind", WRONG_COLOURS[colour])
    red, green, blue = (
        round(c + g.span(name, -5, 5)) for name, c in zip("rgb", wrong, strict=True)
    )
    p.objects()
    p.lay((red, green, blue), stencil(shape, round(own)), x, y)


def _two_colours(p: Painting, g: Genes) -> None:
    _, shape, x, y, own = p.target
    hue, saturation, value = colorsys.rgb_to_hsv(*p.paint)
    turn = g.span("hue", 0.22, 0.78)  # past the neighbouring names
    red, green, blue = map(round, colorsys.hsv_to_rgb((hue + turn) % 1, saturation, value))
    ramp = (np.arange(round(own)) / own - 0.5) / g.span("blur", 0.01, 0.6) + 0.5
    half = Image.fromarray(np.tile(255 * ramp.clip(0, 1), (round(own), 1)).astype(np.uint8))
    p.objects()
    p.lay((red, green, blue), ImageChops.multiply(stencil(shape, round(own)), half), x, y)


def _wrong_shape(p: Painting, g: Genes) -> None:
    _, shape, x, y, own = p.target
    mask = stencil(g.pick("kind", WRONG_SHAPES[shape]), round(max(own, 36)))
    p.objects(without=p.target)
    p.lay(
        p.paint,
        mask.rotate(g.span("angle", 0, 360), Image.Resampling.BILINEAR, True),
        x,
        y,
        g["blur"] * own / 50,
    )


def _ghost(p: Painting, g: Genes) -> None:
    _, shape, x, y, own = p.target
    blur, opacity = g.pick(
        "kind", [(own * g.span("blur", 0.22, 0.4), 1), (0, g.span("opacity", 0.03, 0.12))]
    )
    p.objects(without=p.target)
    p.lay(p.paint, stencil(shape, round(own)), x, y, blur, opacity)


GHOST = "a smudge or a ghost"
FAULTS: dict[str, Callable[[Painting, Genes], None]] = {
    "a mark on the background": _free_mark,
    "a mark beside an object": _attached_mark,
    "a mark on an object": _mark_on_object,
    "a tile behind an object": _tile,
    "a patterned object": _patterned_object,
    "a patterned background": _patterned_background,
    "a many-coloured background": _wash,
    "a frame": _frame,
    "a wrong colour": _wrong_colour,
    "an object of two colours": _two_colours,
    "a wrong shape": _wrong_shape,
    GHOST: _ghost,
}

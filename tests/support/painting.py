"""Paint scenes of shapes in many honest styles, to try the sound rules on."""

import colorsys
import io
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFilter
from scipy import ndimage

from realitybench.shapes.drawing import PAINTS

SIDE, FINE = 512, 3  # masks are drawn this many times larger, for smooth edges
PAD = 40

OBJECT_STYLES = (
    *("flat", "sphere", "bevel", "gloss", "cartoon shine", "stripes", "crayon", "watercolour"),
    *("hue drift", "black outline", "white outline", "dark outline", "hollow", "pastel", "deep"),
    *("wobble", "rounded", "turned", "soft shadow", "hard shadow", "floor shadow", "glow"),
    *("brown outline", "sticker", "long shadow", "hard floor shadow", "floating", "cast shadow"),
    *("reflection", "rim light", "two lights", "inner shadow", "cel shade", "neon", "felt"),
    *("sheen", "ambient shadow", "thick outline", "radial fill"),
)
PICTURE_STYLES = (
    *("gradient", "vignette", "paper", "weave", "horizon", "blur", "noise", "speckle", "jpeg"),
    *("gif", "sharpened", "small", "large", "upscaled", "spotlight", "sharp horizon", "webp"),
)
STYLES = (*OBJECT_STYLES, *PICTURE_STYLES)


class Item(NamedTuple):
    colour: str | tuple[int, int, int]
    shape: str | np.ndarray  # a name, or corners around the origin for a size of 1
    x: float
    y: float
    size: float
    may_turn: bool = True


def regular(corners: int, inner: float = 1.0) -> np.ndarray:
    """A regular polygon or, with every second corner drawn in to `inner`, a star."""
    angles = np.arange(corners) * 2 * np.pi / corners - np.pi / 2
    radii = np.where(np.arange(corners) % 2, inner, 1.0) / 2
    return np.column_stack([np.cos(angles), np.sin(angles)]) * radii[:, None]


OUTLINES = {
    "circle": regular(96),
    "square": np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)]),
    "triangle": np.array([(0, -0.58), (0.5, 0.29), (-0.5, 0.29)]),
}


def paint(items, background="white", styles=(), seed=0) -> Image.Image:
    rng = np.random.default_rng(seed)
    canvas = np.pad(_ground(background, styles, rng), ((PAD, PAD), (PAD, PAD), (0, 0)))
    for item in items:
        reach = int(item.size * 0.8) + PAD
        x, y = round(item.x) + PAD, round(item.y) + PAD
        left, top = max(0, x - reach), max(0, y - reach)
        window = canvas[top : y + reach, left : x + reach]
        _paint_item(window, item._replace(x=x - left, y=y - top), styles, rng)
    return _finish(canvas[PAD:-PAD, PAD:-PAD], styles, rng)


def _blotches(rng, shape, sigma):
    field = ndimage.gaussian_filter(rng.standard_normal(shape, np.float32), sigma)
    return field / field.std()


def _ground(background, styles, rng):
    y, x = np.mgrid[-1 : 1 : SIDE * 1j, -1 : 1 : SIDE * 1j].astype(np.float32)
    colour = np.array(PAINTS.get(background, background), np.float32)
    light = np.zeros_like(x)
    if "gradient" in styles:
        light += 12 * x + 14 * y
    if "vignette" in styles:
        light -= 0.11 * colour.mean() * (x * x + y * y) ** 1.5
    if "paper" in styles:
        light += 4 * _blotches(rng, x.shape, 1) + 3 * _blotches(rng, x.shape, 10)
    if "weave" in styles:
        light += 6 * (np.sin(x * 260) + np.sin(y * 260))
    if "horizon" in styles:
        light -= 16 / (1 + np.exp((0.3 - y) * 60))
    if "sharp horizon" in styles:
        light -= 14 * (y > 0.37)
    if "spotlight" in styles:
        light += 26 * np.exp(-2 * ((x + 0.2) ** 2 + (y + 0.1) ** 2)) - 14
    return colour + light[:, :, None]


def _mask(shape, item, styles, rng):
    corners = OUTLINES[item.shape] if isinstance(item.shape, str) else item.shape
    if "turned" in styles and item.may_turn:
        angle = rng.uniform(0, 2 * np.pi)
        corners = corners @ [[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]
    if "wobble" in styles:
        steps = np.linspace(0, 1, 1 + 200 // len(corners), endpoint=False)[:, None]
        ahead = np.roll(corners, -1, axis=0)
        corners = np.concatenate([a + steps * (b - a) for a, b in zip(corners, ahead, strict=True)])
        angles = np.arctan2(*corners.T)
        waves = sum(
            rng.normal(0, 0.04 / n) * np.sin(n * angles + 7 * rng.random()) for n in (2, 3, 5, 7, 9)
        )
        corners = corners * (1 + waves[:, None])
    image = Image.new("L", (shape[1] * FINE, shape[0] * FINE))
    points = (corners * item.size + (item.x, item.y)) * FINE
    ImageDraw.Draw(image).polygon(points.ravel().tolist(), 255)
    if "rounded" in styles:
        image = image.filter(ImageFilter.GaussianBlur(0.06 * item.size * FINE))
        image = image.point(lambda level: 255 * (level > 120))
    return np.asarray(image.reduce(FINE), np.float32) / 255


def _paint_item(window, item, styles, rng):
    def lay(colour, alpha):
        window[:] += (colour - window) * np.clip(alpha, 0, 1)[:, :, None]

    mask = _mask(window.shape, item, styles, rng)
    y, x = np.indices(mask.shape, np.float32)
    x, y = (x - item.x) / item.size, (y - item.y) / item.size
    depth = ndimage.distance_transform_edt(mask > 0.5)
    colour = np.array(PAINTS.get(item.colour, item.colour), np.float32)
    if "pastel" in styles:
        colour += (255 - colour) * (0.15 if item.colour == "red" else 0.4)
    if "deep" in styles:
        colour *= 0.85 if item.colour in ("orange", "yellow", "pink", "cyan") else 0.55

    if "soft shadow" in styles:
        lay(0, 0.5 * ndimage.gaussian_filter(np.roll(mask, (6, 5), (0, 1)), 3))
    if "hard shadow" in styles:
        lay(0, 0.55 * np.roll(mask, round(0.1 * item.size), (0, 1)))
    if "floor shadow" in styles:
        lay(0, 0.45 * ndimage.gaussian_filter(1.0 * (x**2 + (5 * (y - 0.5)) ** 2 < 0.25), 3))
    foot = np.flatnonzero(mask.any(axis=1))[-1]
    below = y - (foot - item.y) / item.size
    if "long shadow" in styles:
        lay(0, 0.25 * np.max([np.roll(mask, k, (0, 1)) for k in range(int(0.15 * item.size))], 0))
    if "hard floor shadow" in styles:
        lay(0, 0.25 * (x**2 + (5 * below) ** 2 < 0.3))
    if "floating" in styles:
        lay(0, 0.35 * ndimage.gaussian_filter(1.0 * (x**2 + (5 * below - 1) ** 2 < 0.16), 4))
    if "cast shadow" in styles:
        lay(0, 0.4 * ndimage.gaussian_filter(1.0 * ((x - 0.3) ** 2 + (4 * below) ** 2 < 0.3), 4))
    if "ambient shadow" in styles:
        lay(0, 0.45 * ndimage.gaussian_filter(np.roll(mask, 5, 0), 9))
    if "reflection" in styles:
        mirrored = mask[np.clip(2 * foot + 2 - np.arange(len(mask)), 0, len(mask) - 1)]
        lay(colour, mirrored * np.clip(0.3 - 0.7 * below, 0, 1) * (below > 0))
    if "sticker" in styles:
        rim = np.clip(5 - ndimage.distance_transform_edt(mask < 0.5), 0, 1)
        lay(0, 0.35 * ndimage.gaussian_filter(np.roll(rim, (3, 2), (0, 1)), 2.5))
        lay(255, rim)
    if "thick outline" in styles:
        lay(15, 2 + 0.05 * item.size - ndimage.distance_transform_edt(mask < 0.5))
    if "glow" in styles or "neon" in styles:
        lay(colour, 0.9 * ndimage.gaussian_filter(mask, 8))
    if "hollow" in styles:
        mask = mask * np.clip(4.5 - depth, 0, 1)
    lay(_surface(colour, x, y, depth, styles, rng), mask)
    inks = {"black outline": 10, "white outline": 250, "dark outline": colour / 2}
    inks["brown outline"] = np.array((110, 60, 20))
    for style, ink in inks.items():
        if style in styles:
            lay(ink, mask * np.clip(3.5 - depth, 0, 1))


def _surface(colour, x, y, depth, styles, rng):
    shade, shine = np.ones_like(x), np.zeros_like(x)
    if "sphere" in styles:
        shade *= np.clip(1.1 - 1.1 * ((x + 0.15) ** 2 + (y + 0.18) ** 2), 0.42, 1)
    if "bevel" in styles:
        down, across = np.gradient(np.minimum(depth, 0.3 * depth.max()))
        shade *= 1 + 0.35 * np.minimum(down + across, 0)
        shine += 0.3 * np.maximum(down + across, 0)
    if "gloss" in styles:
        shine += 0.95 * np.exp(-((x + 0.12) ** 2 + (y + 0.12) ** 2) / 0.012)
    if "cartoon shine" in styles:
        shine += 0.85 * ((x + 0.08) ** 2 + 2 * (y + 0.14) ** 2 < 0.008)
    if "rim light" in styles:
        shade *= np.clip(1 - 0.5 * (x + y), 0.6, 1)
        shine += 0.25 * np.exp(-depth / 5) * np.clip(2 * (x + y), 0, 1)
    if "two lights" in styles:
        shine += 0.9 * np.exp(-((x + 0.14) ** 2 + (y + 0.1) ** 2) / 0.006)
        shine += 0.4 * np.exp(-((x - 0.16) ** 2 + (y - 0.14) ** 2) / 0.01)
    if "inner shadow" in styles:
        shade *= 1 - 0.35 * np.exp(-depth / 6)
    if "cel shade" in styles:
        shade *= 1 - 0.22 * ((x + 0.15) ** 2 + (y + 0.15) ** 2 > 0.22)
    if "neon" in styles:
        shine += 0.4 * np.exp(-(((depth - 2) / 2) ** 2))
    if "felt" in styles:
        shade *= 1 + 0.06 * _blotches(rng, x.shape, 0.8) + 0.025 * _blotches(rng, x.shape, 4)
    if "sheen" in styles:
        shine += (0.1 - 0.5 * y) * (x**2 + (1.6 * (y + 0.2)) ** 2 < 0.09)
    if "radial fill" in styles:
        shine += 0.35 * np.exp(-(x * x + y * y) / 0.08)
    if "stripes" in styles:
        shade *= 1 - 0.25 * (np.indices(x.shape).sum(axis=0) // 5 % 2)
    if "crayon" in styles:
        shine += np.clip(0.3 * _blotches(rng, x.shape, (0.5, 1.5)), 0, 0.8)
    if "watercolour" in styles:
        shine += np.clip(0.14 + 0.09 * _blotches(rng, x.shape, 6), 0, 1) * np.minimum(depth / 4, 1)
    if "hue drift" in styles:
        hue, saturation, value = colorsys.rgb_to_hsv(*colour)
        ends = [colorsys.hsv_to_rgb((hue + turn) % 1, saturation, value) for turn in (-0.04, 0.04)]
        colour = np.stack([np.interp(y, (-0.5, 0.5), end) for end in zip(*ends, strict=True)], -1)
    colour = colour * shade[:, :, None]
    return colour + (255 - colour) * np.clip(shine, 0, 1)[:, :, None]


def _finish(pixels, styles, rng):
    if "blur" in styles:
        pixels = ndimage.gaussian_filter(pixels, (2, 2, 0))
    if "noise" in styles:
        pixels = pixels + 12 * rng.standard_normal(pixels.shape, np.float32)
    if "speckle" in styles:
        specks = rng.random(pixels.shape[:2]) < 0.002
        pixels[specks] = rng.choice([0, 255], (specks.sum(), 1))
    image = Image.fromarray(pixels.clip(0, 255).round().astype(np.uint8))
    if "sharpened" in styles:
        image = image.filter(ImageFilter.UnsharpMask(2, 150))
    if "upscaled" in styles:
        image = image.reduce(3).resize(image.size, Image.Resampling.LANCZOS)
    for style, side in (("small", 256), ("large", 1400)):
        if style in styles:
            image = image.resize((side, side), Image.Resampling.BICUBIC)
    if "gif" in styles:
        image = image.convert("P").convert("RGB")  # dithered to the web palette
    for style, quality in (("jpeg", 35), ("webp", 50)):
        if style in styles:
            image.save(file := io.BytesIO(), style, quality=quality)
            image = Image.open(file).convert("RGB")
    return image

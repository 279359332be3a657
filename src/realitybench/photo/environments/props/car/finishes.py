"""What a car is made of, with pictures of what lies behind its lenses."""

from functools import cache

import numpy as np
from PIL import Image, ImageFilter

from realitybench.photo.rendering.scene.artwork import Artwork
from realitybench.photo.rendering.scene.material import Material, colour

# Stand-ins, which each car replaces with its own paint and its own rims' finish.
PAINT = Material()
ALLOY = Material(colour("#c9cbce"), 0.33, metallic=0.75)

GAP = Material((0.004, 0.004, 0.004), 1.0, specular=0)
CLADDING = Material(colour("#1f1f21"), 0.5, specular=0.22, dirt=0.12, dirt_size=0.2)
GLOSS_BLACK = Material(colour("#0b0b0c"), 0.28)
CHROME = Material(colour("#b4b6ba"), 0.18, metallic=0.95)
TYRE = Material(colour("#202021"), 0.62, specular=0.3, dirt=0.3, dirt_size=0.12)
GLASS = Material(colour("#10171a"), 0.28, specular=0.32, coat=1)
RED_LENS = Material(colour("#8e0d10"), 0.28, coat=1)
UPHOLSTERY = Material(colour("#454340"), 0.9, specular=0.1)
DASH = Material(colour("#232325"), 0.8, specular=0.15)


def _clear(code: str, quarters: int) -> Material:
    """Whole quarters of cover draw without noise, since a pixel has four samples."""
    picture = Image.new("RGBA", (2, 2), f"{code}{64 * quarters - 1:02x}")
    return Material(roughness=0.28, specular=0.35, coat=1, picture=picture)


HEAD_LENS, TAIL_LENS = _clear("#6f757a", 1), _clear("#6a0709", 2)


@cache
def window(quarters: int) -> Material:
    return _clear("#0b1112", quarters)


def _faceted(art: Artwork, pitch: tuple[int, int], strength: float) -> Image.Image:
    """Each facet of a reflector catches its own light, and the housing shades the top."""
    (width, height), rng = art.image.size, np.random.default_rng(0)
    facets = rng.normal(0, 1, (height // pitch[1] + 1, width // pitch[0] + 1))
    y, x = np.ogrid[:height, :width]
    light = facets[y // pitch[1], x // pitch[0]] + 2 * (x % pitch[0] / pitch[0] - 0.5)
    shade = (1 + strength * light) * np.interp(y / height, (0, 0.45, 1), (0.45, 1, 0.85))
    levels = np.asarray(art.image.convert("RGB")) * shade[..., None]
    picture = Image.fromarray(levels.clip(0, 255).astype(np.uint8)).convert("RGBA")
    return picture.filter(ImageFilter.GaussianBlur(1.2))


@cache
def headlamp(design: int) -> Material:
    """The reflector behind the lens. The car's middle is to the left."""
    art = Artwork(500, 150, ("#8b9097", "#4a4e54", "#666b72")[design], 1)
    for left, right in (((40, 170), (185, 340)), ((50, 330),), ((30, 130), (150, 350)))[design]:
        art.rectangle((left, 30, right, 120), "#c4c9cf", "#2a2c30", 6, 34)
    art.rectangle((400, 45, 500, 125), "#b86c1a", radius=12)
    strip = ((10, 60, 45, 128, 300, 126, 380, 50), (20, 36, 370, 36, 385, 110), (30, 130, 380, 130))
    art.line(*strip[design], ink="#f4f6f8", width=9)
    picture = _faceted(art, (13, 30), 0.2)
    return Material(roughness=0.3, metallic=0.45, glow=0.05, picture=picture)


@cache
def tail_lamp(design: int, is_upright: bool) -> Material:
    art = Artwork(400, 200, "#7c0b10", 1)
    art.rectangle((30, 35, 370, 170), None, "#e0231f", 17, (50, 15, 75)[design])
    clear = (0, 85, 400, 125) if is_upright else (60, 92, 200 + 30 * design, 128)
    art.rectangle(clear, "#f0ecea", "#38080a", 3, 6)
    art.rectangle((0, 68, 400, 85) if is_upright else (215, 92, 310, 128), "#e08a2a", radius=6)
    return Material(roughness=0.35, glow=0.04, picture=_faceted(art, (11, 14), 0.16))


@cache
def grille(design: int) -> Material:
    """Half of the mesh behind the bars, or of a honeycomb that has none."""
    art = Artwork(500, 260, "#030303", 1.5)
    for x in range(-520, 1020, 52 if design == 1 else 26):
        for run in (416, -416):
            art.line(x, 0, x + run, 260, ink="#232427" if design == 1 else "#121314", width=6)
            if design == 1:
                art.line(x, -3, x + run, 257, ink="#46484c", width=1.5)
    return Material(roughness=0.45, specular=0.12, picture=art.image)

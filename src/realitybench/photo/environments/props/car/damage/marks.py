"""Pictures of what lies on the paint, or has eaten into it. Sizes are in metres."""

import numpy as np
from PIL import Image, ImageFilter
from scipy import ndimage

from realitybench.photo.rendering.scene.artwork import Artwork
from realitybench.photo.rendering.scene.place import Array, Rng
from realitybench.photo.rendering.scene.sampling import chance, mottle, pick

SEVERITIES = LIGHT, MODERATE, SEVERE = ("light", "moderate", "severe")
_PER_MM = 1.0

Layer = tuple[Array, str]  # how much it covers, from 0 to 1, and its colour


def scattered(rng: Rng, size: Array, count: int, apart: float) -> Array:
    """Up to `count` places, from the middle of the area, that far from each other."""
    places = np.empty((0, 2))
    for place in rng.uniform(-0.5, 0.5, (1000, 2)) * (size - apart):
        if len(places) < count and (np.hypot(*(places - place).T) > apart).all():
            places = np.vstack([places, place])
    return places


def nicks(rng: Rng, size: Array, places: Array, is_pale: bool) -> Image.Image:
    """A short, thin scratch at each place."""
    (u, v), grain = canvas(size), noise(rng, size, 0.5)
    lines = np.zeros(grain.shape)
    # White on dark paint looks wider than it is.
    widths = (0.0012, 0.0016) if is_pale else (0.0005, 0.0008)
    for x, y in places:
        right, up, turn = u * size[0] / 2 - x, v * size[1] / 2 - y, rng.normal(0, 0.7)
        along = right * np.cos(turn) + up * np.sin(turn)
        across = up * np.cos(turn) - right * np.sin(turn) + rng.uniform(-10, 10) * along**2
        half = rng.uniform(*widths) * (1 - (along / rng.uniform(0.009, 0.014)) ** 4)
        lines = np.maximum(lines, soft(half - np.abs(across), 0.001))
    return layered([(lines, _score_ink(is_pale))], grain)


def _score_ink(is_pale: bool) -> str:
    """Scored clear coat is white, and on pale paint it is the dirt in the score that shows."""
    return "#3c3b3a" if is_pale else "#cfcdc6"


def scratches(rng: Rng, severity: str, size: Array, is_pale: bool) -> Image.Image:
    """A band of them, with gouges if it is severe."""
    u, v = canvas(size)
    tall, grain = size[1] * 500, noise(rng, size, 0.5)
    tilt, sag = rng.uniform(-0.25, 0.25), rng.uniform(-0.3, 0.3)

    def wobble(length: float) -> Array:
        line = ndimage.gaussian_filter1d(rng.normal(0, 1, len(u)), length, mode="wrap")
        scaled: Array = (line - line.mean()) / line.std()
        return scaled

    def score(level: float, width: float, ends: tuple[float, float], ragged: float = 0.2) -> Array:
        """How many millimetres within its edge each pixel lies."""
        path = level + tilt * u + sag * (u * u - 0.4) + 0.015 * wobble(25)
        pressure = np.clip(6 * np.minimum(u - ends[0], ends[1] - u), 0, 1) ** 0.6
        half = width / 2 * pressure * np.clip(1 + ragged * wobble(5), 0.3, 2)
        within: Array = half - np.abs(v - path) * tall - 9 * (pressure == 0)
        return within

    ink = _score_ink(is_pale)
    lines = soft(score(0, 2.2, (-0.97, 0.97)), 1)
    for _ in range(16):
        ends = rng.uniform(-0.97, -0.1), rng.uniform(0.1, 0.97)
        line = soft(score(rng.uniform(-0.55, 0.55), rng.uniform(0.8, 1.7), ends, 0.45), 1)
        lines = np.maximum(lines, line * rng.uniform(0.45, 0.95))
    haze = 0.1 * soft(score(0, tall, (-0.85, 0.85)), 14) * np.clip(0.7 + 0.5 * grain, 0, 1)
    layers = [(haze, ink), (lines * np.clip(0.85 + 0.25 * grain, 0, 1), ink)]
    for level in (-0.28, 0.22) if severity == SEVERE else ():
        ends = rng.uniform(-0.9, -0.6), rng.uniform(0.6, 0.9)
        gouge = score(level, rng.uniform(17, 24), ends, 0.22) + 1.1 * grain
        streaks = ndimage.uniform_filter1d(grain, 30, axis=1)
        layers += [
            (soft(np.roll(gouge, -1, 0), 1), "#26262a"),
            (soft(gouge, 1), "#77766f" if is_pale else "#c4c1b4"),
            (soft(gouge - 2.5, 1), "#4a4c50" if is_pale else "#7f8286"),
            (soft(gouge - 3, 1) * soft(streaks - 0.2, 0.5), "#a5a8ab"),
        ]
    return layered(layers, grain)


def rust(rng: Rng, severity: str, size: Array, spots: Array) -> Image.Image:
    """It stains the paint round it and below it, and lifts that paint's edge."""
    (u, v), coarse, fine = canvas(size), noise(rng, size, 1.35), noise(rng, size, 0.7)
    if severity == LIGHT:
        bloom = np.full(fine.shape, -1.0)
        for x, y in spots:
            away = np.hypot(u * size[0] / 2 - x, v * size[1] / 2 - y)
            reach = away / rng.uniform(0.0046, 0.006)
            bloom = np.maximum(bloom, 0.3 * (1 - reach))
        bloom += 0.04 * fine
    else:
        bloom = 0.66 - np.hypot(u, v) + 0.15 * coarse + 0.035 * fine
    scab = soft(bloom, 0.03)
    runs = np.roll(ndimage.uniform_filter1d(scab, 25, axis=0), 10, 0) * (0.5 + 0.2 * fine[:1])
    runs *= severity != LIGHT  # which would join spots that are to be counted
    fade = np.clip(np.minimum((1 - np.abs(u)) * size[0], (1 - np.abs(v)) * size[1]) / 0.015, 0, 1)
    lit = np.roll(fine, 1, 0) - fine
    layers = [
        (fade * np.maximum(runs, 0.55 * soft(bloom + 0.1, 0.25)), "#8f6c48"),
        (fade * 0.6 * np.roll(scab, -1, 0), "#2e2018"),
        (fade * scab, "#73492f"),
        (scab * soft(bloom + 0.1 * fine - 0.16, 0.2), "#54382a"),
        (scab * 0.7 * soft(fine + 0.6 * coarse - 0.8, 0.8), "#41302a"),
        (scab * 0.7 * soft(-fine - 1, 0.8), "#8f6038"),
    ]
    if severity == SEVERE:
        holes = [np.hypot(1.3 * (u - x), 0.7 * (v - rng.uniform(-0.1, 0.1))) for x in (-0.26, 0.2)]
        eaten = 0.14 - np.min(holes, axis=0) + 0.02 * coarse + 0.02 * fine
        layers += [
            (soft(eaten + 0.06, 0.06), "#35211a"),
            (soft(np.roll(eaten, 2, 0), 0.02), "#a87a4e"),
            (soft(eaten, 0.02), "#030202"),
        ]
    return layered(layers, fine + 1.5 * lit)


def flaked(rng: Rng, size: Array, from_crease: Array) -> Image.Image:
    """Paint that has cracked off along creases, down to the primer and the metal."""
    (u, v), grain = canvas(size), noise(rng, size, 0.6)
    bare = 0.07 + 0.035 * noise(rng, size, 1.1) - from_crease - 0.13 * (u * u + v * v)
    layers = [
        (soft(np.roll(bare, -1, 0), 0.006), "#202022"),
        (soft(bare, 0.006), "#c9c6ba"),
        (soft(bare - 0.022, 0.006), "#55575b"),
    ]
    return layered(layers, grain)


def dirt(rng: Rng, size: Array, amount: float, clear: Array) -> Image.Image:
    """Splashes, dried runs and droppings, which are no damage.

    None lies within `clear`, which is two corners, from the bottom left.
    """
    width, height = size * 1000
    mud = pick(rng, ("#857e70", "#5f5b53", "#736c5e"))
    art = Artwork(width, height, mud + "00", 0.7)
    for _ in range(round(8 * amount)):  # where water has run down through dust
        x, top, long = rng.uniform(0, width), rng.uniform(0, 0.5 * height), rng.uniform(90, 320)
        path = np.column_stack([x + rng.normal(0, 0.8, 9).cumsum(), top + np.linspace(0, long, 9)])
        art.line(*path.ravel(), ink=f"{mud}{rng.integers(18, 42):02x}", width=rng.uniform(12, 24))
    art.image.paste(art.image.filter(ImageFilter.BoxBlur(4)))
    for _ in range(round(11 * amount)):
        middle = rng.uniform((0, 0.45 * height), (width, height))
        slant, scatter = rng.uniform(-0.7, 0.7), rng.uniform(30, 110)
        for along, across in rng.normal(0, (scatter, 0.3 * scatter), (90, 2)):
            x, y = middle + np.array([along, across + slant * along])
            radius, ink = 1 + rng.exponential(1.2), f"{mud}{rng.integers(90, 200):02x}"
            for step in range(int(rng.integers(1, 4))):
                art.circle(x + step * radius, y + slant * step * radius, radius * 0.8**step, ink)
    if chance(rng, 0.6 * amount):
        x, y = rng.uniform((0.2 * width, 0.1 * height), (0.8 * width, 0.5 * height))
        for across, down in rng.normal(0, (7, 11), (45, 2)):
            radius = rng.uniform(1.5, 5.5) * np.exp(-np.hypot(across, down) / 25)
            ink = pick(rng, ("#b5b3a8d0", "#c4c2b8e0", "#6d6c5ce0"), (3, 3, 1))
            art.circle(x + across, y + down + 0.03 * max(down, 0) ** 2, radius, ink)
    (left, low), (right, high) = clear * 1000
    art.rectangle((left, height - high, right, height - low), mud + "00", radius=20)
    return art.image.filter(ImageFilter.BoxBlur(0.5))


def canvas(size: Array) -> tuple[Array, Array]:
    """Each pixel's place, from -1 to 1 rightwards and upwards."""
    width, height = (size * 1000 * _PER_MM).astype(int).tolist()
    return np.linspace(-1, 1, width), np.linspace(1, -1, height)[:, None]


def noise(rng: Rng, size: Array, smoothness: float) -> Array:
    u, v = canvas(size)
    square = Image.fromarray(mottle(rng, 256, smoothness).astype(np.float32))
    across, down = size * min(256 / size.max(), 700)
    return np.asarray(square.resize((len(u), len(v)), box=(0, 0, min(across, 256), min(down, 256))))


def soft(within: Array, edge: float) -> Array:
    """1 where it is positive and 0 where it is not, with an edge that wide."""
    cover: Array = np.clip(0.5 + within / edge, 0, 1)
    return cover


def layered(layers: list[Layer], grain: Array) -> Image.Image:
    """Later ones cover earlier ones. The paint shows where there is none."""
    inks, cover = np.zeros((*grain.shape, 3)), np.zeros((*grain.shape, 1))
    for share, code in layers:
        over = np.clip(share, 1e-4, 1)[..., None]
        inks = inks * (1 - over) + over * list(bytes.fromhex(code[1:]))
        cover = cover * (1 - over) + over
    shades = inks / cover * (1 + 0.06 * grain[..., None])
    return Image.fromarray(np.dstack([shades, 255 * cover]).clip(0, 255).astype(np.uint8))

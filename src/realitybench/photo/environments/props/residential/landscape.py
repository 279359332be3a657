"""What lies beyond the neighbours: a suburb, fields and hills, or woods that hide them."""

from typing import NamedTuple

import numpy as np

from realitybench.photo.environments.props.residential.house import WALL_COLOURS
from realitybench.photo.environments.props.residential.neighbourhood import LOT, STREET_Y
from realitybench.photo.environments.props.residential.trees import shrub, tree
from realitybench.photo.rendering.scene.material import Material, colour
from realitybench.photo.rendering.scene.mesh import Prop, together
from realitybench.photo.rendering.scene.place import Array, Rng
from realitybench.photo.rendering.scene.sampling import mottle
from realitybench.photo.rendering.scene.solids import quads, surface


class Country(NamedTuple):
    fields: tuple[str, ...]
    hills: str
    houses: int
    trees: int


COUNTRIES = (
    Country(("#66733f", "#82804e", "#968c60", "#54663a"), "#465438", 260, 310),
    Country(("#6f7c44", "#75664a", "#5a6e3c", "#8a8654"), "#3f5036", 160, 350),
    Country(("#9a8c62", "#8b7c58", "#7d7b4e", "#a39770"), "#7d7150", 340, 190),
    Country(("#8f8560", "#74764a", "#9d8a66", "#857450"), "#6e6248", 220, 210),
    Country(("#55683a", "#62723e", "#4c6036", "#77794a"), "#364830", 90, 380),
    Country(("#7a7a50", "#6a6f48", "#8c8258", "#5f6a42"), "#565c40", 380, 250),
)
_WOOD = Material(colour("#3f5630"), 1, specular=0, grain=0.6, grain_size=1.5)


def open_country(rng: Rng, country: Country, heading: float) -> Prop:
    """Houses, fields and hedgerows about a heading, all below the eye of someone on a roof."""
    corners = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]) * 160
    plots = np.array(
        [(x, y, 0.03) for x in range(-1680, 1600, 160) for y in range(-1680, 1600, 160)]
    )
    plots = plots[np.abs(plots[:, :2] + 80).max(axis=1) > 100]
    crops = np.array([colour(code) for code in country.fields])[
        rng.integers(len(country.fields), size=len(plots))
    ]
    soil = Material(roughness=1, specular=0, dirt=0.3, dirt_size=25)
    parts = [quads(plots[:, None] + corners, soil, tint=crops[:, None])]
    for radius in (260, 420, 700, 1200, 2200):
        around = np.linspace(0, 2 * np.pi, 1500)
        is_wooded = np.sin(around * rng.integers(5, 12) + rng.uniform(0, 6)) > -0.3
        parts.append(_belt(around, radius, is_wooded * rng.uniform(3.5, 6, len(around))))
    for spot in _fan(rng, country.trees, heading):
        leaves = 800 if (far := np.hypot(*spot)) < 110 else 250 if far < 220 else 80
        parts.append(tree(rng, rng.uniform(4.5, 7.2), leaves).scaled(1.6, 1.6, 1).at(*spot))
    lots = np.unique(np.rint(_fan(rng, country.houses, heading) / LOT), axis=0) * LOT
    return together(parts) + _far_houses(rng, lots[np.abs(lots[:, 1] - STREET_Y) > 12])


def hills(rng: Rng, country: Country, rise: float) -> Prop:
    """Ranges behind one another, the highest about `rise` degrees above the horizon."""
    around, slope = np.linspace(0, -2 * np.pi, 512), np.linspace(0, 1, 14)[:, None]
    cover = Material(colour(country.hills), 1, specular=0, grain=0.5, grain_size=14)
    cover = cover.but(dirt=0.8, dirt_size=160, dirt_colour=colour("#2a3824"))
    ranges = []
    for distance, share in ((1500, 0.4), (2400, 0.7), (3800, 1.0)):
        relief = np.clip(0.6 + 0.25 * mottle(rng, 512, 1.7)[:56:4], 0.05, None)
        z = distance * np.tan(np.radians(rise * share)) * relief * np.sin(np.pi / 2 * slope)
        radius = distance * (1 + 0.3 * slope)
        points = np.dstack([radius * np.cos(around), radius * np.sin(around), z])
        ranges.append(surface(points, cover))
    return together(ranges)


def _far_houses(rng: Rng, spots: Array) -> Prop:
    """Walls, windows and hipped roofs, in two meshes."""
    ring = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)])

    def band(low: tuple[float, ...], high: tuple[float, ...]) -> Array:
        """Four faces between two rectangles, each given by its half sides and its height."""
        under, over = (np.insert(ring * side[:2], 2, side[2], axis=1) for side in (low, high))
        return np.stack([under[:-1], under[1:], over[1:], over[:-1]], axis=1)

    pane = np.array([(-0.6, 0, 1.0), (0.6, 0, 1.0), (0.6, 0, 2.2), (-0.6, 0, 2.2)])
    windows = [pane * [y, 1, 1] + [x, -4.55 * y, 0] for x in (-4.5, -1, 4) for y in (-1, 1)]
    walls = np.vstack([band((6.5, 4.5, 0.0), (6.5, 4.5, 2.9)), windows])
    roof = band((7.0, 5.0, 2.8), (3.0, 0.0, 4.9))
    turn = np.exp(0.5j * np.pi * rng.integers(4, size=len(spots)))[:, None, None]
    size = rng.uniform(0.85, 1.25, (len(spots), 1, 1))
    made = Prop()
    for faces, codes in (
        (walls, WALL_COLOURS),
        (roof, ("#55565a", "#6f6a62", "#5f5148", "#8a5a44")),
    ):
        flat = (faces[..., 0] + 1j * faces[..., 1]) * turn * size + (spots @ [1, 1j])[:, None, None]
        corners = np.stack([flat.real, flat.imag, faces[..., 2] * size], axis=-1)
        paints = np.array([colour(code) for code in codes])[
            rng.integers(len(codes), size=len(spots))
        ]
        tint = paints[:, None] * np.where(np.arange(len(faces)) < 4, 1, 0.08)[:, None]
        made += quads(
            corners,
            Material(roughness=0.8, grain=0.3, grain_size=0.25),
            tint=tint.reshape(-1, 1, 3),
        )
    return made


def woods(rng: Rng, heading: float) -> Prop:
    """Tall trees across 150° about a heading, with a dark mass behind that leaves no chink."""
    turns = np.radians(heading + np.linspace(-75, 75, 36) + rng.normal(0, 1, 36))
    radii = rng.uniform(52, 68, 36)
    trees = [
        tree(rng, rng.uniform(17, 25), 4000).at(radius * np.cos(turn), radius * np.sin(turn))
        for radius, turn in zip(radii, turns, strict=True)
    ]
    around = np.linspace(0, 2 * np.pi, 900)
    thicket = [shrub(rng, rng.uniform(7, 10)).at(71 * np.cos(t), 71 * np.sin(t)) for t in turns]
    return together([*trees, *thicket]) + _belt(around, 78, rng.uniform(13, 15, len(around)))


def _belt(around: Array, radius: float, heights: Array) -> Prop:
    foot = radius * np.column_stack([np.cos(-around), np.sin(-around), 0 * around])
    top = foot * 1.01 + heights[:, None] * [0, 0, 1]
    return surface([foot, top], _WOOD, tint=np.array([0.4, 1])[:, None, None])


def _fan(rng: Rng, count: int, heading: float) -> Array:
    turn = np.radians(heading + rng.uniform(-68, 68, count))
    radius = 76 + 520 * rng.random(count) ** 1.4
    return np.column_stack([radius * np.cos(turn), radius * np.sin(turn)])

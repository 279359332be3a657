"""What holds a rail to the roof, in a slope's coordinates.

A foot and its flashing have the lag bolt at the origin, and the foot's rail is down the slope.
"""

from typing import NamedTuple

import numpy as np

from realitybench.photo.environments.props.finishes import RUBBER, STAINLESS, VOID
from realitybench.photo.environments.props.residential.roofing import (
    BUTT,
    COURSE,
    LAMINATE,
    SEAM_HEIGHT,
)
from realitybench.photo.environments.props.solar.hardware import hex_bolt
from realitybench.photo.environments.props.solar.racking import RAIL_HEIGHT, RAIL_WIDTH
from realitybench.photo.rendering.scene.material import Material
from realitybench.photo.rendering.scene.mesh import Prop
from realitybench.photo.rendering.scene.place import Array, Rng
from realitybench.photo.rendering.scene.solids import (
    box,
    cylinder,
    lathe,
    prism,
    rounded_outline,
    surface,
    tube,
)

BOLT = 0.0135  # across the lag bolt's head
REACH = 0.053  # from the bolt to the middle of the rail
LAP = 0.06  # from the bolt up to the edge of the next course
DECK = BUTT + LAMINATE + 0.001  # the highest that a flashing lies
_ZINC = Material((0.33, 0.33, 0.32), 0.42, metallic=0.55, dirt=0.35, dirt_size=0.006)


class Foot(NamedTuple):
    body: str  # "angle", "gusseted", "post" or "fork"
    width: float
    corner: float  # the radius of the base's corners
    thickness: float  # of the base
    has_spare_hole: bool = False


class Plate(NamedTuple):
    width: float
    corner: float  # how far its lower corners are cut back
    boss: float  # the radius of the ring that is pressed into it, if any


FEET = (
    Foot("angle", 0.05, 0.002, 0.007),
    Foot("angle", 0.042, 0.018, 0.006),
    Foot("post", 0.066, 0.03, 0.008, True),
    Foot("post", 0.048, 0.006, 0.01),
    Foot("gusseted", 0.056, 0.008, 0.006),
    Foot("fork", 0.068, 0.004, 0.007, True),
    Foot("fork", 0.07, 0.012, 0.009, True),
    Foot("gusseted", 0.074, 0.02, 0.008, True),
)
PLATES = (
    Plate(0.2, 0.004, 0),
    Plate(0.23, 0.012, 0.05),
    Plate(0.23, 0.035, 0.055),
    Plate(0.18, 0.03, 0),
    Plate(0.17, 0.012, 0.048),
    Plate(0.21, 0.004, 0.058),
)


def foot(design: Foot, rail_top: float, material: Material) -> Prop:
    """With an empty hole for its lag bolt."""
    face, top, width = RAIL_WIDTH / 2 - REACH, DECK + design.thickness, design.width
    outline = rounded_outline(width, 0.064, design.corner)
    made = prism(outline, top - 0.002, material).at(0, -0.006, 0.002)
    made += prism(outline * 1.04, DECK - 0.001, RUBBER).at(0, -0.006, 0.002)  # its gasket
    tall = rail_top - 0.006 - top
    if design.body == "post":
        made += cylinder(0.013, tall - 0.04, material).at(0, face + 0.004, top)
        made += box(0.034, 0.007, 0.046, material, 0.002).at(0, face + 0.0035, top + tall - 0.023)
    elif design.body == "fork":
        prongs = [(side * 0.012, face + 0.0035, top + tall / 2) for side in (-1, 1)]
        made += box(0.014, 0.007, tall, material, 0.002).repeated(prongs)
        made += box(0.038, 0.007, 0.025, material).at(0, face + 0.0035, top + 0.012)
    else:
        made += box(0.042, 0.007, tall, material, 0.0015).at(0, face + 0.0035, top + tall / 2)
        made += box(0.0105, 0.001, 0.036, VOID, 4e-4).at(0, face + 0.0068, rail_top - 0.036)
    if design.body == "gusseted":
        web = prism([(0, 0), (0.016, 0), (0, 0.035)], 0.003, material).at(rx=90, rz=90)
        made += web.repeated([(x, face + 0.007, top) for x in (-0.021, 0.018)])
    hole = cylinder(0.005, 3e-4, VOID) + lathe([(0.0062, 5e-4), (0.0049, 2e-4)], STAINLESS)
    made += hole.repeated([(x, 0, top) for x in (0, 0.022)[: 1 + design.has_spare_hole]])
    return made + _bolt(0.013, 20).at(0, face + 0.007, rail_top - 0.024, rx=-90)


def lag_bolt(design: Foot, proud: float = 0, turn: float = 0) -> Prop:
    """Its head stands `proud` of the washer, which lies on the foot."""
    washer = cylinder(0.0118, 0.001, RUBBER) + cylinder(0.011, 0.0022, _ZINC)
    washer += cylinder(0.0058 if proud else 0.008, 0.0024, RUBBER)  # the shade around the bolt
    z = np.arange(0, proud + 0.001, 0.0007)
    crest = np.arange(len(z)) % 3 == 0
    around = np.linspace(0, 2 * np.pi, 12, endpoint=False)
    radius = np.where(crest, 0.0041, 0.0034)[:, None]
    rings = np.broadcast_arrays(radius * np.cos(around), radius * np.sin(around), z[:, None])
    shade = np.where(crest, 0.7, 0.12)[:, None, None]
    shank = surface(np.dstack(rings), _ZINC, closed=True, tint=shade)
    bolt = washer + shank.at(z=0.002) + _head(BOLT, turn).at(z=0.0022 + proud)
    return bolt.at(z=DECK + design.thickness)


def _head(across: float, turn: float) -> Prop:
    """Its facets differ in shade, as their reflections would."""
    turns = np.radians(np.arange(0, 420, 60) + turn)
    ring = across / np.sqrt(3) * np.column_stack([np.cos(turns), np.sin(turns)])
    tall = 0.42 * across
    facets = [[[(*p, z) for p in ring[n : n + 2]] for z in (0, tall)] for n in range(6)]
    shades = np.array([0.4, 0.8, 0.25, 0.65, 0.35, 0.9])[:, None, None, None]
    crown = prism(ring[:6], 1e-4, _ZINC) + cylinder(0.47 * across, 5e-4, _ZINC, 12)
    return surface(facets, _ZINC, tint=shades) + crown.at(z=tall)


def _bolt(across: float, turn: float) -> Prop:
    return cylinder(0.72 * across, 0.0015, _ZINC) + _head(across, turn).at(z=0.0015)


def flashing(design: Plate, material: Material, over: float = 0) -> Prop:
    """Thin sheet. It goes under the next course, or wrongly lies `over` this much of it."""
    low, half = LAP - COURSE + 0.003, design.width / 2
    y = np.array([low, low + design.corner, LAP - 0.008, LAP - 0.003, LAP + (over or 0.004)])
    z = np.full(5, DECK) if over else LAMINATE + 0.0008 + BUTT * (LAP - y) / COURSE
    reach = np.array([half - design.corner, *[half] * 4])[:, None] * [-1, 1]
    top = np.dstack(np.broadcast_arrays(reach, y[:, None], z[:, None]))
    # The course above shades the sheet where it goes in.
    shade = np.array([1, 1, 1, 1, 1] if over else [1, 1, 1, 0.3, 0.1])[:, None, None]
    rim = np.vstack([top[::-1, 0], top[:, 1], top[-1:, 0]][: 3 if over else 2])
    # A hairline of shadow under its edge, which rests on the shingles' raised tabs.
    under = (rim - [0, 0, 0.004]) * [1.006, 1.008, 1]
    made = surface(top, material, tint=shade) + surface([under, rim], material, tint=np.array(0.12))
    if design.boss:
        ring = np.array([(0, 0), (-0.002, 0.0016), (-0.005, 0.0022), (-design.boss, 0.0022)])
        tilt = 0 if over else -np.degrees(BUTT / COURSE)
        pressed = lathe(ring + np.array([design.boss, 0]), material, 36)
        made += pressed.at(0, -0.008, float(np.interp(-0.008, y, z)), rx=tilt)
    return made


def sealant(rng: Rng, path: Array, material: Material, girth: float = 0.004) -> Prop:
    """An uneven bead through n × 2 points on the shingles."""
    steps = np.linspace(0, len(path) - 1, 44)
    points = np.column_stack([*(np.interp(steps, range(len(path)), a) for a in path.T), 0 * steps])
    points[:, :2] += rng.normal(0, 0.0004, (44, 2))
    radii = girth * np.interp(range(44), np.linspace(0, 43, 14), [0, *rng.uniform(0.6, 1.5, 12), 0])
    return tube(points, radii, material).scaled(1, 1, 0.0035 / girth).at(z=DECK - 0.002)


def pilot_hole() -> Prop:
    return cylinder(0.0018, 3e-4, Material((0.002, 0.002, 0.002), 1, specular=0), 12)


def dab(material: Material) -> Prop:
    """Of sealant, over a pilot hole."""
    return lathe([(0.0025, 0), (0.002, 0.0006), (0.001, 0.001), (0, 0.0011)], material, 12)


def seam_clamp(rail_top: float, material: Material) -> Prop:
    """It grips a standing seam at x = 0 with set screws, so nothing pierces the pan."""
    y, tall = -RAIL_WIDTH / 2 - 0.003, rail_top - SEAM_HEIGHT - 0.016
    block = box(0.036, 0.056, 0.03, material, 0.002).at(0, y - 0.024, SEAM_HEIGHT - 0.004)
    screws = [(0.018, y - along, SEAM_HEIGHT - 0.011) for along in (0.012, 0.036)]
    block += cylinder(0.0045, 0.005, STAINLESS, 8).at(ry=90).repeated(screws)
    angle = box(0.036, 0.006, tall, material).at(0, y, SEAM_HEIGHT + 0.01 + tall / 2)
    angle += hex_bolt(0.013).at(0, y - 0.003, rail_top - 0.024, rx=90)
    return block + angle + hex_bolt(0.013).at(0, y - 0.028, SEAM_HEIGHT + 0.011)


def tile_hook(rail_top: float, tile_top: float) -> Prop:
    """A strap that comes out from under the course above, for a rail at y = 0."""
    y, low = -RAIL_WIDTH / 2 - 0.003, min(tile_top, rail_top - RAIL_HEIGHT) - 0.012
    arm = box(0.032, 0.2, 0.006, STAINLESS).at(0, y + 0.097, low - 0.012, rx=-7)
    riser = box(0.032, 0.006, rail_top - low, STAINLESS).at(0, y, (rail_top + low) / 2 - 0.003)
    return arm + riser + hex_bolt(0.013).at(0, y - 0.003, rail_top - 0.024, rx=90)

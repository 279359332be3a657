"""What a material gives back of the light that falls on it, after Cycles' principled shader."""

import math
from typing import Any

from realitybench.photo.rendering.raster.compiled import helper
from realitybench.photo.rendering.raster.vectors import Vector, dot, plus, times, unit
from realitybench.photo.rendering.raster.view import View

_COAT_ROUGHNESS = 0.03


@helper
def reflected(
    look: Any,
    stain: float,
    view: View,
    normal: Vector,
    back: Vector,
    traced: tuple[Vector, Vector],
    sun: float,
) -> tuple[Vector, Vector]:
    """The radiance along `back` is the surface's colour times the first, plus the second.

    `traced` is the diffuse and the glossy light, and `sun` the share of the sun's disc in sight.
    """
    (diffuse, glossy), cosine = traced, min(max(dot(normal, back), 0.02), 1.0)
    smoothness, grazing = (1 - look.roughness) * (1 - stain), (1 - cosine) ** 5
    head_on, edge_on = 0.08 * look.specular, min(4 * look.specular, 1.0)
    gloss = head_on + max(smoothness**2 * edge_on - head_on, 0.0) * grazing
    coat, rim = look.coat * (0.04 + 0.96 * grazing), smoothness**2 * grazing
    metal, other = look.metallic * (1 - coat), (1 - look.metallic) * (1 - coat)
    coloured = plus(times(diffuse, other * (1 - gloss)), glossy, metal * (1 - rim))
    white = times(glossy, coat + other * gloss + metal * rim)
    facing = dot(normal, view.towards_sun)
    if sun > 0 and facing > 0:
        glint, slant = _glint(view, normal, back, 1 - smoothness)
        tinted = other * (1 - gloss) * facing + metal * glint * (1 - slant)
        plain = glint * (other * (head_on + (edge_on - head_on) * slant) + metal * slant)
        if coat > 0:
            plain += coat * _glint(view, normal, back, _COAT_ROUGHNESS)[0]
        coloured = plus(coloured, view.sunlight, sun * tinted)
        white = plus(white, view.sunlight, sun * plain)
    return plus(coloured, (1.0, 1.0, 1.0), look.glow), white


@helper
def _glint(view: View, normal: Vector, back: Vector, roughness: float) -> tuple[float, float]:
    """The sun in a rough white mirror (GGX), as a multiple of a matt surface that faces it.

    Also how far the slant of the light takes a reflection towards a whole one (Schlick).
    """
    sun, cosine = view.towards_sun, max(dot(normal, back), 0.02)
    # The spot of the disc that is nearest to the mirrored ray stands for all of it.
    aside = plus(plus(times(normal, 2 * cosine), back, -1.0), sun, -1.0)
    spot = plus(sun, aside, min(view.sun_radius / math.sqrt(dot(aside, aside) + 1e-12), 1.0))
    half, facing, a2 = unit(plus(spot, back, 1.0)), dot(normal, sun), roughness**4 + 1e-9
    facets = a2 / ((1 - a2) * (1 - dot(normal, half) ** 2) + a2) ** 2
    hidden = facing * math.sqrt(a2 + (1 - a2) * cosine**2)
    hidden += cosine * math.sqrt(a2 + (1 - a2) * facing**2)
    the_sun_itself = 1 / view.sun_radius**2
    return min(facets * facing / (2 * hidden), the_sun_itself), (1 - dot(half, back)) ** 5

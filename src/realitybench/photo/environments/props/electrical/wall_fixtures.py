"""What electricians fix to a wall. Each has its back on z = 0, with y up."""

import numpy as np
from numpy.typing import ArrayLike

from realitybench.photo.environments.props import finishes
from realitybench.photo.environments.props.solar.hardware import screw
from realitybench.photo.rendering.scene.artwork import BOLD, MONO, Artwork
from realitybench.photo.rendering.scene.material import Material, colour
from realitybench.photo.rendering.scene.mesh import Prop, together
from realitybench.photo.rendering.scene.place import Rng, at, facing
from realitybench.photo.rendering.scene.sampling import characters, pick
from realitybench.photo.rendering.scene.solids import bent, box, curve, cylinder, lathe, sheet, tube


def enamel(rng: Rng) -> Material:
    """The grey of an enclosure, with some rust."""
    grey = finishes.paint(pick(rng, ("#9da2a4", "#8f9598", "#aeb1ae")), rng.uniform(0.15, 0.5))
    return grey.but(dirt_size=0.06, dirt_colour=colour("#6b5844"), grain=0.03, grain_size=0.001)


def sticker(art: Artwork, roughness: float = 0.5) -> Prop:
    """About the origin, just clear of z = 0."""
    return sheet(art.panel(at(z=0.0003)), Material(roughness=roughness, picture=art.image))


def warning(rng: Rng, width: float, *lines: str) -> Prop:
    """In millimetres. It is half as high as it is wide."""
    title, band, ink = pick(
        rng, [("WARNING", "#e4761b", "#141414"), ("DANGER", "#b5231d", "#f0eee8")]
    )
    art = Artwork(width, width / 2, "#e9e6dc", per_mm=300 / width)
    art.rectangle((0, 0, width, 0.16 * width), band)
    art.polygon(*np.multiply((0.08, 0.13, 0.2, 0.13, 0.14, 0.03), width), fill=ink)
    art.text(0.58 * width, 0.12 * width, title, 0.08 * width, BOLD, ink, "m")
    for row, line in enumerate(lines):
        art.text(width / 2, (0.26 + 0.09 * row) * width, line, 0.045 * width, BOLD, align="m")
    art.weather(rng, rng.uniform(0.1, 0.7))
    return sticker(art).at(rz=rng.normal(0, 1.2))


def conduit(corners: ArrayLike, radius: float = 0.012) -> Prop:
    """With a fitting at each end, and a strap on each long run."""
    points = np.asarray(corners, float)
    parts = [tube(bent(points, 0.09), radius, finishes.GALVANISED, 12)]
    fitting = cylinder(1.3 * radius, 0.035, finishes.GALVANISED) + cylinder(
        1.55 * radius, 0.01, finishes.STAINLESS, 6
    )
    for end, towards in (points[:2], points[:-3:-1]):
        parts.append(fitting.within(facing(end, towards - end)))
    strap = cylinder(1.15 * radius, 0.02, finishes.STAINLESS)
    for start, run in zip(points, np.diff(points, axis=0), strict=False):
        if np.linalg.norm(run) > 0.4:
            parts.append(strap.within(facing(start + 0.4 * run, run)))
    return together(parts)


def meter(rng: Rng, steel: Material) -> Prop:
    """In its socket, which is 0.22 m wide and 0.34 m high."""
    socket = box(0.22, 0.34, 0.1, steel, 0.005).at(z=0.05)
    socket += box(0.228, 0.02, 0.112, steel, 0.003).at(0, 0.165, 0.056)
    ring = cylinder(0.092, 0.014, finishes.STAINLESS, 32)
    cover = Material(colour("#b9c0c2"), 0.15, coat=0.6)
    dome = lathe([(0.085, 0), (0.08, 0.075), (0.072, 0.085), (0.072, 0.085), (0, 0.085)], cover, 32)
    art = Artwork(140, 140, (0, 0, 0, 0), per_mm=2.5)
    art.circle(70, 70, 69, "#deded8")
    art.rectangle((26, 32, 114, 62), "#97a08c", "#333333", 1.2, 2)
    art.text(70, 56, characters(rng, "0123456789", 5), 17, MONO, align="m")
    art.text(70, 76, "kWh  CL200  240V  3W  FM2S", 4.5, BOLD, align="m")
    art.barcode(characters(rng, "0123456789", 6), (36, 88, 104, 104))
    seal = box(0.016, 0.028, 0.005, finishes.plastic(pick(rng, ("#c0281f", "#2a62b0", "#d9b514"))))
    hasp = box(0.008, 0.025, 0.014, finishes.STAINLESS) + seal.at(0.003, -0.026, 0.004, rz=12)
    head = ring + dome + sticker(art, 0.2).at(z=0.085)
    return socket + head.at(0, 0.03, 0.1) + hasp.at(0, -0.135, 0.105)


def disconnect(rng: Rng, steel: Material) -> Prop:
    """A safety switch 0.17 m wide and 0.26 m high, with its lever on the right."""
    body = box(0.17, 0.26, 0.09, steel, 0.004).at(z=0.045)
    body += box(0.176, 0.25, 0.014, steel, 0.003).at(0, -0.003, 0.09)
    body += box(0.18, 0.016, 0.108, steel, 0.003).at(0, 0.128, 0.054)
    grip = box(0.018, 0.04, 0.022, finishes.plastic("#b5231d"), 0.006).at(0, 0.11)
    lever = box(0.005, 0.11, 0.018, finishes.GALVANISED).at(0, 0.045) + grip
    label = warning(rng, 120, "PV SYSTEM DISCONNECT", "TERMINALS ON BOTH SIDES", "MAY BE LIVE")
    return body + lever.at(0.096, -0.01, 0.06, rx=30) + label.at(0, 0.04, 0.097)


def ground_wire(rng: Rng, x: float, top: float) -> Prop:
    """Bare copper, stapled down the wall to a rod."""
    heights = np.linspace(top, 0.3, 6)
    path = np.column_stack([x + rng.normal(0, 0.007, 6), heights, np.full(6, 0.005)])
    wire = tube(
        curve([*path, (x + 0.02, 0.2, 0.03), (x + 0.05, 0.06, 0.12)]), 0.0025, finishes.COPPER, 6
    )
    rod = cylinder(0.008, 0.1, finishes.COPPER).at(x + 0.05, 0, 0.12, rx=-90)
    return wire + rod + box(0.016, 0.004, 0.008, finishes.GALVANISED).repeated(path[1:])


def cobweb(rng: Rng) -> Prop:
    """Slung from a box's edge, which runs up the origin, across to the wall on its +x."""
    silk = Material(colour("#d8d6cf"), 0.9)
    starts = rng.uniform((0, -0.07, 0.03), (0, 0.05, 0.09), (12, 3))
    ends = rng.uniform((0.03, -0.09, 0), (0.1, 0.06, 0), (12, 3))
    middles = (starts + ends) / 2 - [0, 0.008, 0]
    return together(tube(path, 0.0002, silk, 3) for path in np.stack([starts, middles, ends], 1))


def lead(through: ArrayLike, radius: float = 0.003) -> Prop:
    """A solar cable that ends in a locking plug."""
    path = curve(through)
    barrel = [(0.004, 0), (0.008, 0.004), (0.008, 0.018), (0.006, 0.018), (0.006, 0.023)]
    nose = [(0.009, 0.023), (0.009, 0.046), (0.005, 0.046), (0.005, 0.06), (0, 0.06)]
    plug = lathe(np.repeat(barrel + nose, 2, axis=0), finishes.RUBBER, 10)
    return tube(path, radius, finishes.RUBBER) + plug.within(facing(path[-1], path[-1] - path[-2]))


def corner_screws(rng: Rng, x: float, y: float, diameter: float = 0.009) -> Prop:
    spots = [(across, up) for across in (-x, x) for up in (-y, y)]
    return together(screw(diameter).at(*spot, rz=rng.uniform(0, 180)) for spot in spots)

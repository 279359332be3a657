"""The devices that carry a nameplate. Each faces +z, with room for its plate about the origin."""

import numpy as np

from realitybench.photo.environments.props.electrical.wall_fixtures import (
    corner_screws,
    lead,
    sticker,
    warning,
)
from realitybench.photo.environments.props.finishes import ALUMINIUM, RUBBER, paint, plastic, worn
from realitybench.photo.environments.props.solar import modules
from realitybench.photo.environments.props.solar.hardware import hex_bolt
from realitybench.photo.environments.props.solar.nameplates import Nameplate
from realitybench.photo.rendering.scene import solids
from realitybench.photo.rendering.scene.artwork import BOLD, BRAND, MONO, Artwork
from realitybench.photo.rendering.scene.handwriting import Hand, Pen
from realitybench.photo.rendering.scene.material import Material, colour
from realitybench.photo.rendering.scene.mesh import Prop
from realitybench.photo.rendering.scene.place import Rng, at
from realitybench.photo.rendering.scene.sampling import pick
from realitybench.photo.rendering.scene.solids import box, curve, cylinder, prism, sheet, tube

MODULE_FOOT = modules.LENGTH - 0.32  # how far below its plate a module ends
MICRO_BRACKET = 0.125  # how far below its plate a microinverter is bolted to the rail
INVERTER_DEPTH, INVERTER_FOOT = 0.17, 0.11


def module_back(rng: Rng, wear: float) -> Prop:
    module = modules.Module.sample(rng)
    body = module.build().at(-modules.WIDTH / 2, -MODULE_FOOT, 0.0072 - module.thickness).at(ry=180)
    # The cells show faintly through the backsheet.
    cells = Artwork(1020, 1740, "#cfd0cc", per_mm=1)
    for x, y in np.mgrid[8:1000:168, 12:1700:86].reshape(2, -1).T:
        cells.rectangle((x, y, x + 163, y + 82), "#c1c4c4", radius=6)
    cells.scratch(rng, round(120 * wear), "#6f6a60", 0.9)
    film = Material(roughness=0.45, picture=cells.image, dirt=0.25 + 0.3 * wear, dirt_size=0.05)
    body += sheet(cells.panel(at(0, modules.LENGTH / 2 - MODULE_FOOT)), film)
    body += box(0.09, 0.07, 0.004, plastic("#222224")).at(0, 0.16, 0.018)  # the junction box's lid
    for side in (-1, 1):
        out, down = rng.uniform(0.15, 0.22), rng.uniform(0.02, 0.35)
        path = [(0.05, 0.15), (0.1, 0.145), (out, 0.04), (out - 0.02, -down), (out, -down - 0.05)]
        body += lead([(side * x, y, 0.009) for x, y in path])
        body += cylinder(0.007, 0.02, RUBBER).at(side * 0.053, 0.15, 0.009, ry=90 * side)
        body += box(0.035, 0.016, 0.0132, plastic("#3a6fb5", 0.7), 0.005).at(
            side * out, 0.03, 0.006
        )
    return body


def microinverter(rng: Rng, wear: float) -> Prop:
    """With its bracket's foot 0.02 m behind its face."""
    cast = Material(colour("#b4b6b6"), 0.5, metallic=0.5, grain=0.08, dirt=0.3, dirt_size=0.04)
    shell = worn(pick(rng, (plastic("#232325", 0.5), cast)), rng, wear, 0.025)
    body = box(0.2, 0.165, 0.03, shell, 0.005).at(z=-0.015)
    body += prism(solids.rounded_outline(0.22, 0.18, 0.015), 0.008, shell).at(z=-0.024)
    body += corner_screws(rng, 0.103, 0.083, 0.007).at(z=-0.016)
    fins = [(side * x, 0, 0) for side in (-1, 1) for x in (0.084, 0.092)]
    body += box(0.0025, 0.11, 0.006, shell).repeated(fins)
    bracket = box(0.09, 0.085, 0.003, ALUMINIUM).at(0, 0.015) + hex_bolt(0.013).at(z=0.0015)
    body += bracket.at(0, -MICRO_BRACKET, -0.0185)
    body += cylinder(0.003, 0.001, Material(colour("#3fbf55"), 0.2)).at(0.088, -0.068)
    socket = cylinder(0.009, 0.03, RUBBER, 10)
    for y in (0.015, 0.042):  # the DC leads wait for their module
        body += socket.at(-0.1, y, -0.014, ry=-90)
        far = rng.uniform(0.2, 0.28)
        bend = [(-0.16, y, -0.016), (-far, 2 * y + 0.03, -0.04), (-far, 3 * y + 0.08, -0.06)]
        body += lead([(-0.12, y, -0.014), *bend])
    body += box(0.06, 0.03, 0.022, RUBBER, 0.006).at(0.125, 0, -0.014)
    drop = [(0.15, 0, -0.014), (0.2, -0.01, -0.02), (0.24, -0.07, -0.03), (0.3, -0.098, -0.035)]
    body += tube(curve(drop), 0.005, RUBBER)
    body += box(0.08, 0.026, 0.026, RUBBER, 0.007).at(0.32, -0.093, -0.035)
    along = np.linspace(-1.2, 0.5, 18)
    trunk = np.column_stack([along, np.full(18, -0.099), rng.normal(-0.042, 0.003, 18)])
    tie = box(0.005, 0.055, 0.049, RUBBER).at(0, -0.118, -0.043)
    return body + tube(curve(trunk, 2), 0.0055, RUBBER) + tie.repeated([(-0.2, 0, 0), (0.42, 0, 0)])


def inverter(rng: Rng, plate: Nameplate, wear: float) -> Prop:
    """Its plate is on the wiring box, beside the DC switch and under the display."""
    shell = paint(pick(rng, ("#e3e2dc", "#c9cccd", "#dcd8c8")), 0.15).but(roughness=0.35)
    shell = worn(shell, rng, wear, 0.03).but(grain=0.03, grain_size=0.0008)
    cover = pick(rng, (shell, paint(plate.accent, 0.15)))
    middle, depth = -0.09, INVERTER_DEPTH
    body = box(0.37, 2 * INVERTER_FOOT - 0.02, 0.03, shell, 0.01).at(middle, -0.01, -0.015)
    body += box(0.37, 0.4, 0.04, cover, 0.014).at(middle, 0.294, -0.015)
    case = paint("#55585b")
    body += box(0.355, 0.595, 0.11, case, 0.008).at(middle, 0.19, -0.08)
    fins = [(middle + x, 0.27, 0.02 - depth) for x in np.linspace(-0.165, 0.165, 16)]
    body += box(0.004, 0.42, 0.04, ALUMINIUM).repeated(fins)
    body += corner_screws(rng, 0.168, 0.083).at(middle, -0.01)

    screen = Artwork(190, 62, "#1b1c1e", per_mm=3)
    screen.rectangle((10, 10, 125, 52), "#8fa383", radius=2)
    screen.text(15, 27, f"Pac {rng.integers(300, 2900)} W", 8, MONO)
    screen.text(15, 44, f"Day {rng.uniform(1, 20):.1f} kWh", 8, MONO)
    for n, light in enumerate(("#43c45a", "#5c4a1a", "#5a1e1a")):
        screen.circle(143 + 16 * n, 20, 3, light)
        screen.circle(143 + 16 * n, 41, 6, "#4a4c50")
    name = Artwork(260, 40, (0, 0, 0, 0), per_mm=3)
    name.text(130, 32, plate.brand, 21, BRAND, plate.accent if cover is shell else "#ecebe6", "m")
    body += sticker(screen, 0.2).at(middle, 0.15, 0.005) + sticker(name).at(middle, 0.36, 0.005)

    dial = Artwork(80, 80, "#d9b514", per_mm=3)
    dial.text(40, 11, "DC  ON", 6, BOLD, align="m")
    dial.text(40, 76, "OFF", 6, BOLD, align="m")
    red = plastic(pick(rng, ("#b5231d", "#1d1d1f")))
    knob = cylinder(0.024, 0.01, red) + box(0.012, 0.05, 0.02, red, 0.004).at(z=0.014)
    caution = warning(rng, 95, "SHOCK HAZARD", "WAIT 5 MINUTES AFTER", "DISCONNECTING")
    return body + (sticker(dial) + knob).at(-0.16, 0.03) + caution.at(-0.16, -0.055)


def stray_leads(rng: Rng) -> Prop:
    """A loop of spare cable, left lying across the plate."""
    along = np.linspace(0, 2 * np.pi, 40)[:, None]
    ring = np.hstack([0.09 * np.sin(along), 0.085 * (1 - np.cos(along)), 0.012 + 0 * along])
    coil = tube(ring, 0.0035, RUBBER).repeated([(0, 0, 0), (0.004, 0.006, 0), (0, -0.007, 0.001)])
    return coil.at(0, rng.uniform(-0.015, 0.015), rz=rng.uniform(-40, 40))


def hanging_tag(rng: Rng, hand: Hand) -> Prop:
    """An inspector's tag on a string, which hangs over the plate."""
    card = Artwork(55, 100, pick(rng, ("#d9c389", "#d9d24a")), per_mm=4)
    card.circle(27.5, 8, 4, "#5a4630", "#b08a52", 1.5)
    for row, words in enumerate(("DO NOT", "TURN ON", "BEFORE", "FINAL")):
        Pen(hand, "#1c2a66", 0.9).write(rng, card, 5, 32 + 16 * row, words, 7, 45)
    string = tube([(0, 0.042, 0.001), (0, 0.09, -0.004), (0, 0.1, -0.012)], 0.0007, RUBBER, 4)
    x, turn = rng.uniform(-0.03, 0.03), rng.normal(0, 6)
    return (sticker(card, 0.8) + string).at(x, -0.008, 0.009, rz=turn)

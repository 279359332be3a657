"""What a crew leaves lying about, and what the wind brings. Each lies on z = 0."""

import numpy as np

from realitybench.photo.environments.props.finishes import RUBBER, STAINLESS, plastic
from realitybench.photo.rendering.scene.material import Material, colour
from realitybench.photo.rendering.scene.mesh import Prop
from realitybench.photo.rendering.scene.place import Array, Rng
from realitybench.photo.rendering.scene.sampling import pick
from realitybench.photo.rendering.scene.solids import box, curve, cylinder, lathe, surface, tube

TOOL_COLOURS = ("#d9a514", "#b5231d", "#1d7f86", "#d9601a", "#2a4f9a")


def tool(rng: Rng) -> Prop:
    """About the origin and within 0.25 m of it, turned at random."""
    return pick(rng, (_drill, _caulk_gun, _rope, _bottle))(rng).at(rz=rng.uniform(0, 360))


def dead_leaves(rng: Rng, centres: Array) -> Prop:
    """A curled leaf at each of n × 3 points."""
    along, across = np.linspace(-1, 1, 6)[:, None], np.array([-1, 0, 1])
    outline = 0.5 * across * np.sqrt(1.001 - along**2) * (1 - 0.3 * along)
    size, turn, curl = (
        rng.uniform(low, high, (len(centres), 1, 1))
        for low, high in ((0.015, 0.035), (0, 2 * np.pi), (0.1, 0.6))
    )
    flat = (outline + 1j * along) * size * np.exp(1j * turn)
    z = size * curl * (np.abs(outline) + 0.5 * along**2)
    points = np.stack([flat.real, flat.imag, z], axis=-1) + centres[:, None, None]
    browns = np.array([colour(code) for code in ("#8a6234", "#6b4a2a", "#a58642", "#6d6a35")])
    tint = browns[rng.integers(4, size=len(centres))][:, None, None]
    return surface(points, Material(roughness=0.7, grain=0.25, grain_size=0.004), tint=tint)


def gloved_hand(rng: Rng) -> Prop:
    """Closed round something 40 mm thick at the origin, with the arm along +x."""
    glove = Material(
        colour(pick(rng, ("#55585c", "#b08a52", "#3a4f6b"))),
        0.85,
        grain=0.25,
        dirt=0.5,
        dirt_size=0.04,
    )
    hand = box(0.085, 0.036, 0.088, glove, 0.017).at(0.062, 0.026, rz=-18)
    taper = [*np.linspace(0.0115, 0.0092, 9), 0.007, 0.001]
    for z, reach in ((0.032, 0.95), (0.011, 1.05), (-0.01, 1.0), (-0.03, 0.8)):
        knuckles = [
            (0.035, 0.034),
            (-0.012, 0.037),
            (-0.042 * reach, 0.016),
            (-0.046 * reach, -0.012),
            (-0.038 * reach, -0.024),
            (-0.036 * reach, -0.026),
        ]
        hand += tube(curve([(x, y, z) for x, y in knuckles], 2), taper, glove)
    thumb = [
        (0.085, 0.012, 0.012),
        (0.06, -0.012, 0.022),
        (0.035, -0.028, 0.024),
        (0.012, -0.031, 0.02),
        (0.002, -0.031, 0.018),
        (0, -0.031, 0.018),
    ]
    hand += tube(curve(thumb, 2), np.multiply(taper, 1.2), glove)
    cloth = Material(
        colour(pick(rng, ("#c9d62a", "#e2661c", "#4b5560"))), 0.9, dirt=0.45, dirt_size=0.06
    )
    arm = curve(
        [
            (0.09, 0.016, 0),
            (0.14, 0.004, 0.008),
            (0.38, -0.07, 0.1),
            (0.62, -0.2, 0.42),
            (1.1, -0.6, 1.4),
        ],
        5,
    )
    folds = np.linspace(0.034, 0.07, len(arm) - 4) + rng.normal(0, 0.002, len(arm) - 4)
    return hand + tube(arm[:6], 0.03, glove, 12) + tube(arm[4:], folds, cloth, 12)


def _drill(rng: Rng) -> Prop:
    shell = plastic(pick(rng, TOOL_COLOURS))
    motor = box(0.13, 0.058, 0.056, shell, 0.024).at(0, 0.075)
    nose = cylinder(0.021, 0.05, RUBBER) + cylinder(0.004, 0.11, STAINLESS, 8)
    grip = box(0.04, 0.13, 0.036, RUBBER, 0.015).at(-0.018, 0, rz=-12)
    foot = box(0.085, 0.022, 0.06, shell, 0.008).at(-0.018, -0.066)
    battery = box(0.11, 0.045, 0.072, RUBBER, 0.008).at(-0.012, -0.096)
    return (motor + nose.at(0.06, 0.075, ry=90) + grip + foot + battery).at(z=0.034)


def _caulk_gun(rng: Rng) -> Prop:
    steel = plastic(pick(rng, TOOL_COLOURS))
    cartridge = cylinder(0.024, 0.21, plastic("#dedcd4")) + cylinder(0.0245, 0.09, steel).at(z=0.06)
    nozzle = lathe([(0.008, 0.21), (0.002, 0.29)], plastic("#dedcd4"), 8)
    rod = tube([(0, 0, 0), (0, 0, -0.11), (0, 0.03, -0.12)], 0.003, STAINLESS, 6)
    handle = box(0.016, 0.13, 0.022, steel, 0.005).at(0, -0.04, -0.015, rx=10)
    trigger = box(0.014, 0.1, 0.012, steel, 0.004).at(0, -0.065, 0.025, rx=-22)
    return (cartridge + nozzle + rod + handle + trigger).at(-0.08, 0, 0.025, ry=90)


def _rope(rng: Rng) -> Prop:
    turn = np.linspace(0, 11 * np.pi, 130)
    radius = 0.16 + 0.03 * np.sin(turn * 0.83) + 0.015 * np.sin(turn * 2.3 + rng.uniform(0, 6))
    coil = np.column_stack([radius * np.cos(turn), radius * np.sin(turn), 0.008 + turn * 0.0008])
    fibre = Material(
        colour(pick(rng, ("#2f62b0", "#d8d4c4", "#d9a514"))), 0.9, grain=0.5, grain_size=0.004
    )
    return tube(coil, 0.007, fibre, 6)


def _bottle(rng: Rng) -> Prop:
    profile = [(0, 0), (0.034, 0), (0.037, 0.01), (0.037, 0.16), (0.03, 0.185), (0.02, 0.195)]
    body = lathe(profile, plastic(pick(rng, TOOL_COLOURS), 0.3))
    return (body + cylinder(0.023, 0.03, RUBBER).at(z=0.192)).at(-0.11, 0, 0.037, ry=90)

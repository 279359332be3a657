"""The board that a shop puts on a car, with its repair-order number and VIN."""

from typing import NamedTuple

from realitybench.photo.environments.props.finishes import ALUMINIUM, RUBBER
from realitybench.photo.rendering.scene.artwork import BOLD, BRAND, HAND, MONO, Artwork, Box
from realitybench.photo.rendering.scene.material import Material
from realitybench.photo.rendering.scene.mesh import Prop
from realitybench.photo.rendering.scene.place import Place, Rng
from realitybench.photo.rendering.scene.sampling import chance, characters, pick
from realitybench.photo.rendering.scene.solids import box, sheet

WIDTH, HEIGHT, THICKNESS = 0.43, 0.3, 0.012
VIN_HEIGHT = 0.021

_DIGITS, _LETTERS = "0123456789", "ABCDEFGHJKLMNPRSTUVWXYZ"
_VALUES = dict(zip(_DIGITS + _LETTERS, map(int, _DIGITS + "12345678123457923456789"), strict=True))
_WEIGHTS = (8, 7, 6, 5, 4, 3, 2, 10, 0, 9, 8, 7, 6, 5, 4, 3, 2)
_SHOPS = ("KESTREL COLLISION", "ALDERBROOK AUTO BODY", "TOLLIVER MOTOR WORKS", "QUARRY LANE AUTO")
_JOBS = ("Bumper", "L door", "R fender", "Estimate", "Paint", "Hail", "Align")


class OrderBoard(NamedTuple):
    ro_number: str
    vin: str
    art: Artwork
    vin_box: Box
    prop: Prop  # its face is at z = 0


def check_digit(vin: str) -> str:
    """The ninth character of a North American VIN. What stands there now does not count."""
    total = sum(_VALUES[symbol] * weight for symbol, weight in zip(vin, _WEIGHTS, strict=True))
    return "0123456789X"[total % 11]


def random_vin(rng: Rng) -> str:
    maker = pick(rng, "12345JKW") + characters(rng, _LETTERS, 2)
    model = (
        characters(rng, _LETTERS, 2) + pick(rng, _DIGITS) + pick(rng, _LETTERS) + pick(rng, _DIGITS)
    )
    rest = pick(rng, "EFGHJKLMNPRS") + pick(rng, _LETTERS) + characters(rng, _DIGITS, 6)
    return maker + model + check_digit(f"{maker}{model}0{rest}") + rest


def board(rng: Rng) -> OrderBoard:
    ro_number, vin = str(rng.integers(10_000, pick(rng, (99_999, 999_999)))), random_vin(rng)
    is_printed = chance(rng, 0.35)
    paper = pick(rng, ("#f2f1ec", "#f1e9a8")) if is_printed else "#eef0ef"
    art = Artwork(WIDTH * 1000, HEIGHT * 1000, paper, 3)
    house = pick(rng, ("#1d3f86", "#a3201c", "#1c1c1e", "#1d6444"))
    marker = pick(rng, ("#17171a", "#182c78", "#17171a", "#8f1718"))

    def fill_in(x: float, y: float, words: str, height: float) -> None:
        if is_printed:
            art.text(x, y, words, height, MONO)
        else:
            art.handwriting(rng, x, y, words, height, marker, height * 0.012)

    art.rectangle((0, 0, 430, 52), house)
    art.text(215, 28, pick(rng, _SHOPS), 15, BRAND, "#f4f4f0", "m")
    art.text(215, 44, "REPAIR ORDER", 8, BOLD, "#f4f4f0", "m")
    for x, y, words in (
        (16, 112, "RO #"),
        (16, 156, "VIN"),
        (16, 236, "DATE IN"),
        (160, 236, "MILES"),
        (296, 236, "JOB"),
    ):
        art.text(x, y, words, 20 if y < 120 else 10, BOLD, house)
    for y in (136, 214):
        art.line(10, y, 420, y, ink=house, width=1.2)
    for x in (150, 286):
        art.line(x, 214, x, 290, ink=house, width=1.2)
    fill_in(rng.uniform(100, 135), 119, ro_number, 46)
    # A character at a time and spaced out, as people copy a VIN.
    height, font = VIN_HEIGHT * 1000, MONO if is_printed else HAND
    space = min(3.0, (380 - art.text_width(vin, height, font)) / len(vin))
    left = right = rng.uniform(14, 22)
    for symbol in vin:
        fill_in(right, 195, symbol, height)
        right += art.text_width(symbol, height, font) + space
    vin_box = (left, 195 - height, right - space, 195)
    fill_in(22, 274, f"{rng.integers(1, 13)}/{rng.integers(1, 29)}", 19)
    fill_in(164, 274, f"{rng.integers(8000, 160_000):,}", 17)
    fill_in(298, 274, pick(rng, _JOBS), 15)
    art.weather(rng, rng.uniform(0.05, 0.35))

    face = Material(roughness=0.6 if is_printed else 0.35, specular=0.3, picture=art.image)
    frame = box(
        WIDTH + 0.018, HEIGHT + 0.018, THICKNESS, RUBBER if is_printed else ALUMINIUM, 0.005
    )
    prop = sheet(art.panel(Place()), face) + frame.at(z=-THICKNESS / 2 - 0.0004)
    return OrderBoard(ro_number, vin, art, vin_box, prop)

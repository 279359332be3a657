"""Vehicle identification numbers, and the plate on the dash that carries one."""

from realitybench.photo.environments.props.dot_matrix import PrintHead
from realitybench.photo.rendering.scene.artwork import Artwork, Box
from realitybench.photo.rendering.scene.place import Rng
from realitybench.photo.rendering.scene.sampling import chance, characters, pick

CAPITAL = 4.6  # on the dash, in millimetres
_DIGITS, _LETTERS = "0123456789", "ABCDEFGHJKLMNPRSTUVWXYZ"
_VALUES = dict(zip(_DIGITS + _LETTERS, map(int, _DIGITS + "12345678123457923456789"), strict=True))
_WEIGHTS = (8, 7, 6, 5, 4, 3, 2, 10, 0, 9, 8, 7, 6, 5, 4, 3, 2)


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


def dash_plate(rng: Rng, vin: str, dust: float) -> tuple[Artwork, Box]:
    """As it shows through its window in the windscreen's black border, with the VIN's box."""
    art = Artwork(150, 36, "#0b0b0c", 6)
    art.cut(36, 6)
    is_bare = chance(rng, 0.3)
    metal, ink = ("#8d8f90", "#1c1c1d") if is_bare else ("#262729", "#b4b5b2")
    art.rectangle((10, 6, 140, 30), "#161617", radius=4)
    art.rectangle((14, 9, 136, 28), metal, radius=1.5)
    for x in (19, 131):
        art.circle(x, 18.5, 2.8, "#55575a", "#111111", 0.4)
        art.circle(x, 18.5, 1, "#111111")
    box = PrintHead(ink, 0.85, 0.2 * dust).write(rng, art, 43, 18, vin, CAPITAL)
    art.barcode(vin, (32, 21, 118, 26), ink)
    art.stain(rng, 0.6 * dust, "#8a8270")
    return art, box

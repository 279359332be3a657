"""A service panel's circuits, and the directory that names them."""

from typing import NamedTuple

from realitybench.photo.rendering.scene.artwork import BOLD, Artwork, Box
from realitybench.photo.rendering.scene.place import Rng
from realitybench.photo.rendering.scene.sampling import chance, pick

ROWS = 6  # of two spaces each: odd numbers on the left, even ones on the right
CAPITAL = 5.5  # of the directory's entries, in millimetres
DIRECTORY_WIDTH, DIRECTORY_HEIGHT = 112, 222

# Each load has several usual ratings, so its name does not give the breaker away.
_SINGLE_POLE = (
    *("KITCHEN", "BEDROOM", "GARAGE", "BATHROOM", "LIGHTS", "LAUNDRY", "FRIDGE", "FURNACE"),
    *("DISHWASHER", "MICROWAVE", "OFFICE", "PORCH", "BASEMENT", "ATTIC FAN", "DISPOSAL"),
    *("LIVING ROOM", "HALLWAY", "FREEZER", "SUMP PUMP", "DINING", "PATIO", "OUTLETS"),
)
_DOUBLE_POLE = {
    "DRYER": (25, 30, 40),
    "RANGE": (30, 40, 50),
    "WATER HEATER": (20, 25, 30),
    "HEAT PUMP": (25, 35, 45, 60),
    "AIR COND": (25, 30, 35, 40),
    "EV CHARGER": (30, 40, 50, 60),
    "SOLAR": (20, 25, 30, 40),
    "WELL PUMP": (15, 20, 30),
    "HOT TUB": (40, 50, 60),
    "WORKSHOP": (30, 50, 60),
}


class Circuit(NamedTuple):
    name: str
    amps: int
    spaces: tuple[int, ...]  # a double breaker takes two, one under the other


def circuits(rng: Rng) -> list[Circuit]:
    """Five to nine, in the order of their spaces."""
    doubles = int(rng.integers(1, 4))
    singles = int(rng.integers(5, 10)) - doubles
    free, found = set(range(1, 2 * ROWS + 1)), []
    for name in rng.permutation(list(_DOUBLE_POLE))[:doubles].tolist():
        first = pick(rng, [space for space in sorted(free) if space + 2 in free])
        free -= {first, first + 2}
        found.append(Circuit(name, pick(rng, _DOUBLE_POLE[name]), (first, first + 2)))
    # Panels fill from the top.
    spaces = sorted(free, key=lambda space: space + rng.normal(0, 2))
    for name, space in zip(rng.permutation(_SINGLE_POLE)[:singles].tolist(), spaces, strict=False):
        found.append(Circuit(name, pick(rng, (15, 20)), (space,)))
    return sorted(found, key=lambda circuit: circuit.spaces)


def directory(rng: Rng, listed: list[Circuit]) -> tuple[Artwork, Box]:
    """With the box that holds the start of every name."""
    width, height, names, top, step = DIRECTORY_WIDTH, DIRECTORY_HEIGHT, 30, 30, 19
    art = Artwork(width, height, pick(rng, ("#e9e7df", "#e4dcc2", "#dfe1de")), per_mm=5)
    art.rectangle((2, 2, width - 2, 18), pick(rng, ("#1b1b1b", "#1f3f70", "#27523a")))
    art.text(width / 2, 13, "CIRCUIT DIRECTORY", 5.5, BOLD, "#e9e7df", "m")
    art.text(14, 26, "No.", 3.5, BOLD, align="m")
    art.text(names, 26, "LOAD SERVED", 3.5, BOLD)
    art.rectangle((2, 2, width - 2, height - 2), None, "#333333", 0.5)
    art.line(names - 3, 18, names - 3, height - 2, ink="#777777")
    for y in range(top, height - step, step):
        art.line(2, y, width - 2, y, ink="#888888")
    pen = pick(rng, ("#17171a", "#1a2560")) if chance(rng, 0.6) else None
    for row, circuit in enumerate(listed):
        baseline = top + step * row + 13
        for x, words in ((4.5, ",".join(map(str, circuit.spaces))), (names, circuit.name)):
            if pen:
                art.handwriting(rng, x + rng.uniform(0, 1.5), baseline, words, CAPITAL, pen, 0.1)
            else:
                art.text(x, baseline, words, CAPITAL, BOLD)
    art.weather(rng, rng.uniform(0.1, 0.7))
    return art, (names, top + 6, names + 4.5 * CAPITAL, top + step * len(listed) - 4)

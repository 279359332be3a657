"""What a service panel holds: its spaces, its main breaker and its circuits."""

from typing import NamedTuple

from realitybench.photo.rendering.scene.place import Rng
from realitybench.photo.rendering.scene.sampling import chance, pick
from realitybench.photo.rendering.scene.variety import Variety

# By the number of spaces. Odd spaces are on the left, and even ones on the right.
MAIN_AMPS = {
    12: (100, 125),
    16: (100, 125),
    20: (100, 125, 150),
    24: (100, 125, 150, 175),
    30: (125, 150, 175, 200),
    40: (150, 200, 225),
    42: (175, 200, 225),
}
OPEN_SHARE = 0.42
OFF_SHARE = 0.1

# Each load has several usual ratings, so its name does not give the breaker away.
_MOSTLY_15 = (
    *("BEDROOM", "LIGHTS", "FURNACE", "OFFICE", "PORCH", "ATTIC FAN", "LIVING ROOM", "HALLWAY"),
    *("SMOKES", "MASTER BED", "GUEST ROOM", "DEN", "STAIRS", "CLOSET", "DOORBELL", "HALL LIGHTS"),
    *("FAMILY ROOM", "ALARM", "FRONT BED", "BACK BED", "POOL LIGHT", "HOOD", "FOYER", "LOFT"),
)
_MOSTLY_20 = (
    *("KITCHEN", "GARAGE", "BATHROOM", "LAUNDRY", "FRIDGE", "DISHWASHER", "MICROWAVE", "BASEMENT"),
    *("DISPOSAL", "FREEZER", "SUMP PUMP", "DINING", "PATIO", "WASHER", "ISLAND", "PANTRY", "SHED"),
    *("HALL BATH", "MASTER BATH", "KITCHEN GFI", "GARAGE DOOR", "DECK", "SPRINKLER", "COUNTER"),
)
SINGLE_POLE = dict.fromkeys(_MOSTLY_15, (15, 15, 20)) | dict.fromkeys(_MOSTLY_20, (20, 20, 15))
DOUBLE_POLE = {
    "DRYER": (25, 30, 30),
    "RANGE": (40, 50),
    "WATER HEATER": (20, 25, 30),
    "HEAT PUMP": (25, 35, 45, 60),
    "AIR COND": (25, 30, 35, 40),
    "EV CHARGER": (30, 40, 50, 60),
    "SOLAR": (20, 25, 30, 40),
    "WELL PUMP": (15, 20, 30),
    "HOT TUB": (40, 50, 60),
    "WORKSHOP": (30, 50, 60),
    "OVEN": (20, 30, 40),
    "COOKTOP": (30, 40),
    "AIR HANDLER": (15, 25, 45, 60),
    "BASEBOARD": (15, 20, 30),
}


class Circuit(NamedTuple):
    name: str  # empty for a spare breaker, which the directory does not name
    amps: int
    spaces: tuple[int, ...]  # a double breaker takes two, one under the other
    half: str = ""  # of a tandem: A is its upper handle, and B its lower


class Wiring(NamedTuple):
    spaces: int
    main_amps: int
    circuits: list[Circuit]  # in the order of their spaces
    free: list[int]  # the spaces with no breaker
    holes: list[int]  # those of them that nothing covers
    fillers: list[int]  # those that a plastic plate covers, where the steel has been twisted out
    off: list[Circuit]


def wiring(rng: Rng, variety: Variety) -> Wiring:
    sizes = [size for size in MAIN_AMPS if size <= variety.between(20, 42)]
    spaces = pick(rng, sizes, [size**3 for size in sizes])  # larger panels are commoner
    main_amps, free = pick(rng, MAIN_AMPS[spaces]), set(range(1, spaces + 1))
    found = []
    for name in rng.permutation(list(DOUBLE_POLE))[: rng.integers(1, 3 + spaces // 10)].tolist():
        first = min(
            (space for space in sorted(free) if space + 2 in free),
            key=lambda space: space + rng.normal(0, spaces / 2),
        )
        free -= {first, first + 2}
        amps = pick(rng, [amps for amps in DOUBLE_POLE[name] if amps <= main_amps / 2])
        found.append(Circuit(name, amps, (first, first + 2)))
    # Panels fill from the top, and small ones run out of room and get more tandems.
    order = sorted(sorted(free), key=lambda space: space + rng.normal(0, 3))
    used = min(round(len(order) * rng.uniform(0.7, 0.97)), len(order) - 1)
    names = rng.permutation(list(SINGLE_POLE)).tolist()
    for space in order[:used]:
        if variety.chance(rng, 0.06):
            found.append(Circuit("", pick(rng, (15, 20)), (space,)))
            continue
        is_tandem = len(names) > used and variety.chance(rng, 0.2 + 3.5 / spaces)
        for half in "AB" if is_tandem else [""]:
            name = names.pop()
            found.append(Circuit(name, pick(rng, SINGLE_POLE[name]), (space,), half))
    holes = order[used : used + 1] if chance(rng, OPEN_SHARE) else []
    found.sort(key=lambda circuit: (circuit.spaces, circuit.half))
    fillers = [space for space in order[used + len(holes) :] if variety.chance(rng, 0.6)]
    off = [circuit for circuit in found if circuit.name and chance(rng, OFF_SHARE)]
    return Wiring(spaces, main_amps, found, sorted(order[used:]), holes, fillers, off)

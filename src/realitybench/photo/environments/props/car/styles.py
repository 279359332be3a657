"""The dimensions of each body style. Points are (x, z) on the car's centre line."""

from dataclasses import dataclass, replace

Point = tuple[float, float]


@dataclass(frozen=True)
class Style:
    name: str
    length: float
    width: float
    height: float
    axles: tuple[float, float]
    tyre: float  # its radius
    sill: float
    deck: tuple[Point, ...]  # the top of the lower body: hood, belt line and trunk
    screen: tuple[Point, Point]  # the windscreen's foot and head
    back: tuple[Point, Point]  # and the rear window's
    roof: Point  # where it is highest, and how fast it falls from there
    doors: tuple[float, float, float]  # the edges of the two doors on a side
    glass_end: float  # of the side windows
    lean: float  # of the side windows, inwards
    rounding: float  # of the nose and tail: 1 for a car, less for a truck
    plate: float  # how high the rear one is
    lamps: float = 1  # how tall they are, against the usual
    fuel_side: int = -1  # the sign of its flap's y

    @property
    def kind(self) -> "Style":
        """The one of `STYLES` that this body is a variant of."""
        return next(style for style in STYLES if style.name == self.name)

    @property
    def is_truck(self) -> bool:
        return self.kind in (PICKUP, VAN)

    @property
    def hood(self) -> float:
        return self.deck[0][1]

    @property
    def boot(self) -> float:
        return self.deck[-1][1]


SEDAN = Style(
    "sedan",
    length=4.82,
    width=1.86,
    height=1.43,
    axles=(0.95, 3.76),
    tyre=0.335,
    sill=0.18,
    deck=(
        (0, 0.75),
        (0.35, 0.85),
        (0.8, 0.93),
        (1.35, 0.98),
        (2.6, 0.99),
        (4.2, 1.08),
        (4.82, 1.06),
    ),
    screen=((1.22, 0.97), (2.08, 1.42)),
    back=((4.26, 1.08), (3.48, 1.40)),
    roof=(2.65, 0.06),
    doors=(1.45, 2.6, 3.55),
    glass_end=3.85,
    lean=0.36,
    rounding=1,
    plate=0.77,
)
HATCHBACK = Style(
    "hatchback",
    length=3.98,
    width=1.72,
    height=1.5,
    axles=(0.82, 3.32),
    tyre=0.305,
    sill=0.18,
    deck=((0, 0.73), (0.3, 0.85), (0.85, 0.96), (2.2, 0.99), (3.5, 1.06), (3.98, 1.04)),
    screen=((0.8, 0.95), (1.65, 1.48)),
    back=((3.87, 1.05), (3.58, 1.42)),
    roof=(2.25, 0.04),
    doors=(1.25, 2.28, 3.15),
    glass_end=3.35,
    lean=0.3,
    rounding=1.1,
    plate=0.47,
)
SUV = Style(
    "suv",
    length=4.72,
    width=1.94,
    height=1.77,
    axles=(0.93, 3.74),
    tyre=0.385,
    sill=0.29,
    deck=((0, 1.03), (0.4, 1.12), (1.25, 1.19), (2.8, 1.2), (4.2, 1.27), (4.72, 1.26)),
    screen=((1.2, 1.18), (1.9, 1.75)),
    back=((4.62, 1.26), (4.42, 1.72)),
    roof=(2.8, 0.018),
    doors=(1.5, 2.55, 3.5),
    glass_end=4.28,
    lean=0.27,
    rounding=0.8,
    plate=0.9,
)
PICKUP = Style(
    "pickup",
    length=5.76,
    width=2.04,
    height=1.96,
    axles=(0.98, 4.62),
    tyre=0.42,
    sill=0.4,
    deck=((0, 1.28), (0.4, 1.35), (1.35, 1.39), (3, 1.38), (4, 1.41), (5.76, 1.42)),
    screen=((1.32, 1.38), (1.98, 1.94)),
    back=((3.88, 1.4), (3.8, 1.92)),
    roof=(2.9, 0.02),
    doors=(1.58, 2.75, 3.68),
    glass_end=3.66,
    lean=0.23,
    rounding=0.5,
    plate=0.63,
)
VAN = Style(
    "van",
    length=5.3,
    width=2.02,
    height=2.3,
    axles=(0.92, 4.2),
    tyre=0.35,
    sill=0.26,
    deck=((0, 0.98), (0.35, 1.13), (0.85, 1.27), (2, 1.32), (5.3, 1.33)),
    screen=((0.72, 1.23), (1.68, 2.15)),
    back=((5.235, 1.33), (5.17, 2.25)),
    roof=(3.6, 0.014),
    doors=(1.38, 2.3, 3.62),
    glass_end=2.24,
    lean=0.1,
    rounding=0.65,
    plate=0.8,
)
STYLES = (SEDAN, HATCHBACK, SUV, PICKUP, VAN)


def _variant(
    style: Style, longer: float, wider: float, cabin: float, rounder: float, lamps: float
) -> Style:
    """Another maker's body. Each argument is a factor, and `cabin` that of the cabin's height."""
    waist = style.screen[0][1]

    def raised(z: float) -> float:
        return waist + (z - waist) * cabin

    def pane(line: tuple[Point, Point]) -> tuple[Point, Point]:
        (foot_x, foot_z), (head_x, head_z) = line
        return (foot_x * longer, foot_z), (head_x * longer, raised(head_z))

    first, second, third = (x * longer for x in style.doors)
    return replace(
        style,
        length=style.length * longer,
        width=style.width * wider,
        height=raised(style.height),
        axles=(style.axles[0] * longer, style.axles[1] * longer),
        deck=tuple((x * longer, z) for x, z in style.deck),
        screen=pane(style.screen),
        back=pane(style.back),
        roof=(style.roof[0] * longer, style.roof[1]),
        doors=(first, second, third),
        glass_end=style.glass_end * longer,
        rounding=style.rounding * rounder,
        lamps=lamps,
        fuel_side=1 if longer < 1 else -1,
    )


_VARIANTS = {
    SEDAN: (
        (1.04, 1.01, 0.96, 1.1, 0.9),
        (0.95, 0.96, 1.1, 0.78, 1.25),
        (0.98, 0.98, 1.05, 0.7, 1.15),
    ),
    HATCHBACK: (
        (0.97, 0.98, 1.1, 0.9, 1.1),
        (1.07, 1.04, 0.9, 0.85, 0.8),
        (1.04, 1.02, 1, 0.75, 0.9),
    ),
    SUV: (
        (1.06, 1.03, 1.08, 0.75, 1.3),
        (0.95, 0.96, 0.88, 1.25, 0.85),
        (0.98, 0.98, 0.95, 1.1, 1.1),
    ),
    PICKUP: (
        (1.04, 1.01, 1.05, 0.85, 1.1),
        (0.95, 0.95, 0.9, 1.4, 0.75),
        (0.98, 0.97, 0.95, 1.2, 0.9),
    ),
    VAN: (
        (1.08, 1.01, 1.15, 1.1, 1.1),
        (0.97, 0.97, 0.84, 0.8, 0.8),
        (0.99, 0.99, 0.92, 1.2, 0.9),
    ),
}
BODIES = {
    style: (style, *(_variant(style, *factors) for factors in variants))
    for style, variants in _VARIANTS.items()
}

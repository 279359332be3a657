"""What a nameplate says of its device. Brands and models are invented."""

from typing import NamedTuple

from realitybench.photo.environments.props.dot_matrix import code, counter
from realitybench.photo.rendering.scene.place import Rng
from realitybench.photo.rendering.scene.sampling import characters, pick
from realitybench.photo.rendering.scene.variety import Variety

MODULE, MICROINVERTER, INVERTER = DEVICES = ("module", "microinverter", "inverter")
BRANDS = (
    *("SOLVANTRA", "HELMARO", "BRAYWATT", "VOLTHERA", "SUNQUERRY", "AURVEXA", "KESTRAVO"),
    *("LUMBRECK", "ZENTHARA", "DAYMARRO", "PHOTRANE", "ARCWENNA", "TERVALUX", "RAYDENTH"),
)
# I, O and Q are left out, since no reader could tell them from 1 and 0 in a strange typeface.
DIGITS, LETTERS = "0123456789", "ABCDEFGHJKLMNPRSTUVWXYZ"
Row = tuple[str, ...]


class Model(NamedTuple):
    number: str
    watts: int
    figures: Row  # under its family's headings, after the watts


class Family(NamedTuple):
    """Models that differ only in power, and may share a nameplate."""

    models: list[Model]
    headings: Row
    unit: str
    shared: list[Row]  # the ratings that they have in common


def serial_number(rng: Rng, variety: Variety) -> str:
    """A plant and a date, a code for the line and the materials, and a counter."""
    date = f"{rng.integers(18, 26)}{rng.integers(1, 53):02}"
    line = code(rng, round(variety.between(1, 10)))
    count = counter(rng, round(variety.between(5, rng.uniform(10, 12.4))))
    return characters(rng, LETTERS, 2) + date + line + count


def family(rng: Rng, device: str) -> Family:
    series = characters(rng, LETTERS, int(rng.integers(2, 4)))
    variant = pick(rng, LETTERS) + code(rng, 4) + pick(rng, LETTERS)
    if device == MODULE:
        least, volts = 5 * int(rng.integers(70, 88)), rng.uniform(31, 35)
        cells = pick(rng, ("54", "60", "66", "108", "120"))
        models = []
        for step in range(4):
            watts, best = least + 5 * step, volts + 0.21 * step
            figures = (f"{0.752 * watts:.0f} W", f"{best:.1f} V", f"{watts / best:.2f} A")
            models.append(Model(f"{series}{cells}-{watts}{variant}", watts, figures))
        shared: list[Row] = [
            ("Power sorting", "0 to +5 W"),
            ("Open-circuit voltage (Voc)", f"{1.2 * volts:.1f} V ±3%"),
            ("Short-circuit current (Isc)", f"{1.07 * least / volts:.2f} A ±4%"),
            ("Maximum system voltage", pick(rng, ("1000 V", "1500 V"))),
            ("Maximum series fuse", pick(rng, ("20 A", "25 A"))),
            ("Design load, front / back", "3600 / 1600 Pa"),
            ("Fire performance", "Type 2"),
            ("Weight", f"{rng.uniform(19, 23):.1f} kg"),
            ("STC", "1000 W/m², AM 1.5, 25 °C"),
            ("NMOT", "800 W/m², 20 °C, 1 m/s"),
        ]
        return Family(models, ("Pmax STC", "Pmax NMOT", "Vmp", "Imp"), "W", shared)
    if device == MICROINVERTER:
        least = int(rng.integers(235, 300))
        powers = [least + step * int(rng.integers(26, 32)) for step in range(4)]
        sizes, inputs = [str(10 * round(0.12 * watts)) for watts in powers], "25-58 V"
    else:
        powers = [3000, 3800, 5000, 5760, 6000, 7600, 7680, 9600][int(rng.integers(5)) :][:4]
        sizes, inputs = [f"{round(watts, -2)}" for watts in powers], "120-600 V"
    models = [
        Model(
            f"{series}{size}-{variant}-{pick(rng, ('US', 'NA'))}",
            watts,
            (f"{1.03 * watts:.0f} VA", f"{1.35 * watts:.0f} W", f"{watts / 240:.2f} A"),
        )
        for size, watts in zip(sizes, powers, strict=True)
    ]
    shared = [
        ("DC input range", inputs),
        ("AC voltage", "240 V (211-264)"),
        ("Frequency", "60 Hz (59.3-60.5)"),
        ("Power factor", "0.85 lead to 0.85 lag"),
        ("Ambient temperature", "-40 to 60 °C"),
        ("Enclosure", "Type 6" if device == MICROINVERTER else "Type 4X"),
        ("Weighted efficiency", f"{rng.uniform(96.5, 99):.1f} %"),
        ("Max. output fault current", f"{powers[-1] / 150:.1f} A"),
        ("Max. overcurrent device", "20 A" if device == MICROINVERTER else "50 A"),
        ("Night consumption", "< 2.5 W"),
    ]
    return Family(models, ("AC cont.", "AC peak", "DC max.", "AC amps"), "VA", shared)

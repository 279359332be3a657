"""The nameplates of solar equipment. Brands and approval marks are invented."""

from dataclasses import dataclass

import numpy as np

from realitybench.photo.rendering.scene.artwork import BOLD, BRAND, MONO, NARROW, SANS, Artwork, Box
from realitybench.photo.rendering.scene.place import Rng
from realitybench.photo.rendering.scene.sampling import chance, characters, pick

MODULE, MICROINVERTER, INVERTER = DEVICES = ("module", "microinverter", "inverter")
BRANDS = (
    *("SOLVANTRA", "HELMARO", "BRAYWATT", "VOLTHERA", "SUNQUERRY", "AURVEXA", "KESTRAVO"),
    *("LUMBRECK", "ZENTHARA", "DAYMARRO", "PHOTRANE", "ARCWENNA", "TERVALUX", "RAYDENTH"),
)
# None that passes for another: 0 O Q D, 1 I, 2 Z, 5 S, 6 G, 8 B, U V.
DIGITS, LETTERS = "2345679", "ACEFHKLNPRTX"
_COLOURS = ("#173f78", "#a3281c", "#1c5a3c", "#161616", "#0f5560")
_INK = "#141414"
# Width, height and the serial's capitals, in millimetres.
_SIZES = {MODULE: (112, 104, 4.2), MICROINVERTER: (92, 70, 3.4), INVERTER: (108, 122, 4.0)}
_TITLES = {MODULE: "SOLAR PV MODULE", MICROINVERTER: "MICROINVERTER", INVERTER: "STRING INVERTER"}


@dataclass(frozen=True)
class Nameplate:
    device: str
    brand: str
    model: str
    serial: str
    accent: str  # the brand's colour
    art: Artwork
    serial_box: Box
    capital: float  # of the serial, in millimetres; nothing that is asked for is smaller


def nameplate(rng: Rng, device: str) -> Nameplate:
    width, height, capital = _SIZES[device]
    capital *= rng.uniform(0.92, 1.05)
    brand, accent = pick(rng, BRANDS), pick(rng, _COLOURS)
    model, ratings = _specification(rng, device)
    serial = characters(rng, LETTERS, 2) + characters(rng, DIGITS, 4)
    serial += characters(rng, LETTERS, 1) + characters(rng, DIGITS, int(rng.integers(4, 7)))

    art, paper = Artwork(width, height, (0, 0, 0, 0)), pick(rng, ("#ecebe6", "#c9cbcc", "#e6e2d4"))
    art.rectangle((0, 0, width, height), paper, radius=2.5)
    art.rectangle((1.2, 1.2, width - 1.2, height - 1.2), None, _INK, 0.3, 1.8)
    is_banded = chance(rng)
    if is_banded:
        art.rectangle((1.2, 1.2, width - 1.2, 3.5 * capital), accent, radius=1.8)
    ink = paper if is_banded else accent
    art.text(4, 2.7 * capital, brand, 1.6 * capital, BRAND, ink)
    _logo(rng, art, width - 2.4 * capital, 1.9 * capital, 1.2 * capital, ink)
    art.text(4, 5.1 * capital, _TITLES[device], capital, BOLD)
    art.text(4, 7.1 * capital, f"Model:  {model}", 1.08 * capital, BOLD)

    # The serial and its barcode are one block, above the ratings or below them.
    block, top, bottom = 4.2 * capital, 8 * capital, height - 3.5
    y, table = (
        (top, (top + block, bottom)) if chance(rng) else (bottom - block, (top, bottom - block))
    )
    baseline = y + 1.6 * capital
    start = art.text(4, baseline, "S/N:", capital, BOLD)[2] + 0.9 * capital
    left, _, right, _ = art.text(start, baseline, serial, capital, pick(rng, (BOLD, MONO)))
    art.barcode(serial, (4, y + 2.4 * capital, right, y + 3.8 * capital))
    for n, mark in enumerate(rng.permutation(["VQL", "TSK", "NRV", "EKM"])[:2]):
        _approval(
            art, width - (1.9 + 2.9 * n) * capital, y + 2.2 * capital, 1.25 * capital, mark, n
        )
    _table(rng, art, ratings, *table)
    art.weather(rng, rng.uniform(0, 0.45))
    serial_box = (left, baseline - 1.2 * capital, right, baseline + 0.2 * capital)
    return Nameplate(device, brand, model, serial, accent, art, serial_box, capital)


def _specification(rng: Rng, device: str) -> tuple[str, list[tuple[str, str]]]:
    """A model number, and ratings that agree with it."""
    series, variant = characters(rng, LETTERS, 2), characters(rng, LETTERS, 2)
    if device == MODULE:
        watts, volts = pick(rng, (365, 375, 395, 425, 435, 445)), rng.uniform(33, 36)
        return f"{series}-{watts}-{variant}{pick(rng, DIGITS)}", [
            ("Maximum power (Pmax)", f"{watts} W"),
            ("Voltage at Pmax (Vmp)", f"{volts:.1f} V"),
            ("Current at Pmax (Imp)", f"{watts / volts:.2f} A"),
            ("Open-circuit voltage (Voc)", f"{1.2 * volts:.1f} V"),
            ("Short-circuit current (Isc)", f"{1.06 * watts / volts:.2f} A"),
            ("Maximum system voltage", "1000 V"),
            ("Maximum series fuse", "20 A"),
        ]
    if device == MICROINVERTER:
        watts = pick(rng, (245, 295, 325, 349, 366))
        size, volts_in = str(watts), "25-58 V"
    else:
        kilowatts = pick(rng, (3, 4, 5, 6, 7, 9))
        watts, size, volts_in = 1000 * kilowatts, f"{kilowatts}K", "120-600 V"
    return f"{series}{size}-{variant}{pick(rng, DIGITS)}", [
        ("DC input range", volts_in),
        ("AC output", "240 V, 60 Hz"),
        ("Continuous power", f"{watts} VA"),
        ("Continuous current", f"{watts / 240:.2f} A"),
        ("Power factor", "0.85 to 1"),
        ("Ambient temperature", "-40 to 60 °C"),
        ("Enclosure", "Type 4X"),
        ("Arc-fault protection", "Type 1"),
        ("Peak efficiency", f"{rng.uniform(96.5, 99):.1f} %"),
    ]


def _table(rng: Rng, art: Artwork, rows: list[tuple[str, str]], top: float, bottom: float) -> None:
    step, font = min(5.0, (bottom - top) / 6), pick(rng, (SANS, NARROW))
    for n, (name, value) in enumerate(rows[: round((bottom - top) / step) - 2]):
        y = top + step * (n + 1)
        art.text(4, y - 0.25 * step, name, 0.48 * step, font)
        art.text(art.width - 4, y - 0.25 * step, value, 0.48 * step, font, align="r")
        art.line(4, y, art.width - 4, y, ink="#666666", width=0.15)
    small_print = (
        "CAUTION: Risk of electric shock. Do not disconnect under load.",
        "No serviceable parts inside. Refer to qualified personnel.",
    )
    for n, line in enumerate(small_print):
        art.text(4, bottom - step * (1.1 - 0.7 * n), line, 0.38 * step)


def _logo(rng: Rng, art: Artwork, x: float, y: float, radius: float, ink: str) -> None:
    art.circle(x, y, 0.45 * radius, ink)
    for turn in np.linspace(0, 2 * np.pi, int(rng.integers(6, 13)), endpoint=False):
        dx, dy = radius * np.cos(turn), radius * np.sin(turn)
        art.line(x + 0.62 * dx, y + 0.62 * dy, x + dx, y + dy, ink=ink, width=0.15 * radius)


def _approval(art: Artwork, x: float, y: float, radius: float, mark: str, square: int) -> None:
    corners = (x - radius, y - radius, x + radius, y + radius)
    art.rectangle(corners, None, _INK, 0.1 * radius, radius * (0.2 if square else 0.95))
    art.text(x, y + 0.15 * radius, mark, 0.48 * radius, BOLD, align="m")
    art.text(x, y + 0.55 * radius, "LISTED", 0.2 * radius, align="m")

"""States and plate designs. Designs are our own and go with any state, so the name must be read."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from realitybench.photo.rendering.scene.artwork import BOLD, BRAND, SANS, Artwork
from realitybench.photo.rendering.scene.place import Rng

SCRIPT = SANS.with_name("DancingScript-Bold.ttf")


class State(NamedTuple):
    code: str
    name: str
    pattern: str  # A is a letter and 0 a digit
    town: str


STATES = (
    State("AL", "Alabama", "0AA0000", "Dothan"),
    State("AR", "Arkansas", "AAA 00A", "Conway"),
    State("AZ", "Arizona", "A0A0AA", "Mesa"),
    State("CA", "California", "0AAA000", "Fresno"),
    State("CO", "Colorado", "AAA-A00", "Pueblo"),
    State("CT", "Connecticut", "AA-00000", "Danbury"),
    State("FL", "Florida", "AAA A00", "Ocala"),
    State("GA", "Georgia", "AAA0000", "Macon"),
    State("IA", "Iowa", "AAA 000", "Ames"),
    State("ID", "Idaho", "0A A0000", "Nampa"),
    State("IL", "Illinois", "AA 00000", "Peoria"),
    State("IN", "Indiana", "000AAA", "Muncie"),
    State("KS", "Kansas", "0000AAA", "Salina"),
    State("KY", "Kentucky", "A0A000", "Paducah"),
    State("LA", "Louisiana", "000 AAA", "Monroe"),
    State("MA", "Massachusetts", "0AAA 00", "Lowell"),
    State("MD", "Maryland", "0AA0000", "Bowie"),
    State("ME", "Maine", "0000 AA", "Bangor"),
    State("MI", "Michigan", "AAA 0000", "Flint"),
    State("MN", "Minnesota", "AAA-000", "Duluth"),
    State("MO", "Missouri", "AA0 A0A", "Joplin"),
    State("MS", "Mississippi", "AAA 0000", "Biloxi"),
    State("MT", "Montana", "0-00000A", "Butte"),
    State("NC", "North Carolina", "AAA-0000", "Cary"),
    State("ND", "North Dakota", "000 AAA", "Fargo"),
    State("NE", "Nebraska", "AAA 000", "Omaha"),
    State("NH", "New Hampshire", "000 0000", "Keene"),
    State("NJ", "New Jersey", "A00-AAA", "Edison"),
    State("NM", "New Mexico", "AAAA00", "Hobbs"),
    State("NV", "Nevada", "000-A00", "Reno"),
    State("NY", "New York", "AAA-0000", "Utica"),
    State("OH", "Ohio", "AAA 0000", "Akron"),
    State("OK", "Oklahoma", "AAA-000", "Tulsa"),
    State("OR", "Oregon", "000 AAA", "Bend"),
    State("PA", "Pennsylvania", "AAA-0000", "Erie"),
    State("SC", "South Carolina", "000 0AA", "Aiken"),
    State("SD", "South Dakota", "0A0 000", "Pierre"),
    State("TN", "Tennessee", "000 AAAA", "Bristol"),
    State("TX", "Texas", "AAA-0000", "Waco"),
    State("UT", "Utah", "A00 0AA", "Ogden"),
    State("VA", "Virginia", "AAA-0000", "Roanoke"),
    State("VT", "Vermont", "AAA 000", "Barre"),
    State("WA", "Washington", "AAA0000", "Yakima"),
    State("WI", "Wisconsin", "AAA-0000", "Racine"),
    State("WV", "West Virginia", "0AA 000", "Elkins"),
    State("WY", "Wyoming", "0-00000", "Casper"),
)


class Design(NamedTuple):
    sky: str  # the ground's colour at the top
    land: str  # and at the bottom
    ink: str
    name_ink: str
    scenery: str
    scenery_ink: str
    font: Path
    is_name_on_top: bool
    is_embossed: bool
    slogan: str


DESIGNS = (
    Design("#eeede6", "#eeede6", "#1a2860", "#b3222a", "none", "#000000",
           SCRIPT, True, True, "dmv.state.us"),
    Design("#f0d070", "#e8a93a", "#14204a", "#14204a", "sun", "#f6e6b0",
           BRAND, True, True, "Open Roads"),
    Design("#9fc4e2", "#f0eee4", "#1b1b1d", "#1d3570", "peaks", "#8494ac",
           SCRIPT, True, False, "High Country"),
    Design("#e9efe6", "#bcd6b0", "#17492f", "#7a2a18", "pines", "#84ae88",
           SCRIPT, False, True, "Evergreen"),
    Design("#f2d9b0", "#d9906a", "#4a1622", "#233a52", "sun", "#f5ecc8",
           SCRIPT, False, False, "Land of Light"),
    Design("#1c3c80", "#2c58a4", "#f2f2ee", "#f0d060", "waves", "#4a78bc",
           SCRIPT, True, True, "Shore to Shore"),
    Design("#dfe9ee", "#e4e2cc", "#1a2450", "#1a2450", "pines", "#7fa886",
           SANS, True, True, "Keep It Wild"),
    Design("#eceef0", "#b4d0e8", "#861820", "#1c2c5a", "skyline", "#93aec8",
           SCRIPT, True, False, "Heartland"),
    Design("#1b1c1f", "#1b1c1f", "#e6c23c", "#e6c23c", "none", "#000000",
           SCRIPT, True, True, "Heritage"),
    Design("#1b4d34", "#1b4d34", "#f2f2ee", "#f2f2ee", "peaks", "#3f7b5b",
           BOLD, False, True, "Summit"),
    Design("#f1eee4", "#9cc6d8", "#152a58", "#a8401c", "waves", "#6ea6c6",
           SCRIPT, False, True, "Clear Waters"),
    Design("#f1e7b8", "#f3f0e0", "#141414", "#141414", "skyline", "#cfc290",
           SANS, True, False, "Crossroads"),
    Design("#c9dcee", "#efe2c2", "#7c1a22", "#182a66", "skyline", "#9db0c6",
           SCRIPT, True, True, "First in Trade"),
    Design("#efe4ee", "#e9c08c", "#252060", "#252060", "peaks", "#b99ab4",
           SCRIPT, False, False, "Painted Hills"),
)  # fmt: skip


def background(rng: Rng, design: Design, per_mm: float) -> Artwork:
    """The sheeting, whose picture runs behind the number."""
    art, ink = Artwork(305, 152, design.sky, per_mm), design.scenery_ink
    top, bottom = (np.array(list(bytes.fromhex(code[1:]))) for code in (design.sky, design.land))
    for y in range(0, 152, 2):
        art.rectangle((0, y, 305, y + 3), tuple(int(c) for c in top + (bottom - top) * y / 152))
    if design.scenery == "peaks":
        x = np.linspace(0, 305, 40)
        ridge = 88 + 22 * np.sin(x / 27 + rng.uniform(0, 6)) + rng.normal(0, 5, 40)
        art.polygon(*np.column_stack([x, ridge]).ravel(), 305, 122, 0, 122, fill=ink)
    elif design.scenery == "sun":
        for turn in np.radians(np.arange(-8, 190, 18)):
            tips = [(152 + 190 * np.cos(t), 112 - 72 * np.sin(t)) for t in (turn, turn + 0.14)]
            art.polygon(152, 112, *np.ravel(tips), fill=ink)
    elif design.scenery == "pines":
        for along, tall in rng.uniform((10, 30), (295, 78), (9, 2)):
            for tier in np.linspace(0, 0.75, 6):
                tip, wide = 120 - tall * (1 - tier), tall * (0.07 + 0.22 * tier)
                foot = tip + tall / 4
                art.polygon(along, tip, along + wide, foot, along - wide, foot, fill=ink)
    elif design.scenery == "waves":
        x = np.linspace(0, 305, 80)
        for y in range(70, 122, 12):
            art.line(*np.column_stack([x, y + 4 * np.sin(x / 11 + y)]).ravel(), ink=ink, width=4)
    elif design.scenery == "skyline":
        for along in range(6, 295, 13):
            art.rectangle((along, rng.uniform(52, 108), along + 11, 121), ink)
    return art

"""Serial numbers, and the sticker that bears one on the side of a module's frame."""

from realitybench.photo.rendering.scene.artwork import NARROW, SANS, Artwork
from realitybench.photo.rendering.scene.material import Material
from realitybench.photo.rendering.scene.mesh import Prop
from realitybench.photo.rendering.scene.place import Place, Rect, Rng
from realitybench.photo.rendering.scene.sampling import characters, pick
from realitybench.photo.rendering.scene.solids import sheet
from realitybench.photo.rendering.scene.variety import Variety

CAPITAL = 3.4  # in millimetres, on a sticker
# Each with the room that a character gets, in capitals.
PRINTERS = ((NARROW, 0.68), (NARROW, 0.72), (SANS, 0.82), (SANS, 0.86))
# None that a messenger's recompression turns into another, as it does an 8 into a 5.
_LETTERS, _DIGITS = "AEFHKNPRTXY", "12347"


def serial(rng: Rng, fields: int) -> str:
    """A model's code, and then fields such as the lot and the unit, each padded with zeros."""
    padded = (
        "0" * rng.integers(5, 11) + characters(rng, _DIGITS, int(rng.integers(1, 4)))
        for _ in range(fields)
    )
    return characters(rng, _LETTERS, 3) + "".join(padded)


def sticker(rng: Rng, variety: Variety, words: str, place: Place) -> tuple[Prop, Rect]:
    """With where its characters are."""
    (font, step), paper = variety.pick(rng, PRINTERS), pick(rng, ("#d9d8d2", "#c4c6c8"))
    art = Artwork(len(words) * step * CAPITAL + 8, 11, paper, per_mm=16)
    art.barcode(words, (3, 1, art.width - 3, 5))
    for n, character in enumerate(words):
        art.text(4 + (n + 0.5) * step * CAPITAL, 6.5 + CAPITAL, character, CAPITAL, font, align="m")
    art.fade(rng, paper, 0.5 * variety.mess)
    art.weather(rng, 0.6 * variety.mess)
    made = sheet(art.panel(place), Material(roughness=0.6, picture=art.image))
    return made, art.panel(place, (4, 6.5, art.width - 4, 6.5 + CAPITAL))

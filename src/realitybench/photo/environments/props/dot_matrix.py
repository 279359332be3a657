"""Print of five dots by seven, as ink jets, impact printers and marking pins leave it."""

from dataclasses import dataclass

import numpy as np

from realitybench.photo.rendering.scene.artwork import Artwork, Box
from realitybench.photo.rendering.scene.place import Rng
from realitybench.photo.rendering.scene.sampling import characters

# Each character's rows from the top. A row is one figure in base 32, whose bits are its dots.
_ROWS = {
    "0": "ehhhhhe", "1": "4c4444e", "2": "eh1248v", "3": "v2421he", "4": "26aiv22",
    "5": "vgu11he", "6": "68guhhe", "7": "v124888", "8": "ehhehhe", "9": "ehhf12c",
    "A": "4ahhvhh", "B": "u99e99u", "C": "ehggghe", "D": "u99999u", "E": "vgguggv",
    "F": "vgguggg", "G": "fggjhhf", "H": "hhhvhhh", "J": "72222ic", "K": "hikokih",
    "L": "ggggggv", "M": "hrllhhh", "N": "hpplljj", "P": "uhhuggg", "R": "uhhukih",
    "S": "ehge1he", "T": "v444444", "U": "hhhhhhe", "V": "hhhaa44", "W": "hhhllrh",
    "X": "hha4ahh", "Y": "hha4444", "Z": "v1248gv", "-": "000e000",
}  # fmt: skip
# In a photo of small print, M and W cannot be told from N and H, however closely one looks.
_ALPHABET = "".join(symbol for symbol in _ROWS if symbol not in "MW-") + 2 * "0DUV8B5S2Z6G"


def code(rng: Rng, length: int) -> str:
    """A maker's code, rich in look-alikes and with no pattern from which to guess a character."""
    return characters(rng, _ALPHABET, length)


def counter(rng: Rng, length: int) -> str:
    """A running number, padded with zeros to fill its field."""
    return f"{rng.integers(1, 10 ** int(rng.integers(2, 4))):0{length}}"


@dataclass(frozen=True)
class PrintHead:
    ink: str
    pitch: float = 0.9  # from one character to the next, in capitals' heights
    wear: float = 0.2  # how much paler its weakest pin prints

    def write(self, rng: Rng, art: Artwork, x: float, y: float, words: str, height: float) -> Box:
        """`y` is the baseline."""
        rows = np.array([[int(row, 32) for row in _ROWS[symbol]] for symbol in words])
        place, row, column = np.nonzero(rows[..., None] >> np.arange(4, -1, -1) & 1)
        dot, step = height / 7, self.pitch * height
        across = x + dot / 2 + step * (place + column / 6.2)
        down = y - height + dot * (row + 0.5 + rng.normal(0, 0.12, len(words))[place])
        strengths = 1 - self.wear * rng.random(7)[row]
        art.dabs(across, down, dot * rng.uniform(0.52, 0.6, len(row)), strengths, self.ink)
        return x, y - height, float(across.max()) + dot / 2, y

"""Read the tape and the gauge from a photo's pixels. The scene only says where to look."""

import numpy as np
from scipy import ndimage, signal

from realitybench.photo.rendering.scene.place import at
from realitybench.photo.rendering.scene.stage import Shot

INCH = 0.0254
CUP = 0.15  # how far a blade's middle lies behind its edges, in widths
STEPS = 128  # samples an inch
# Top, upper left, upper right, middle, lower left, lower right and bottom, within a digit.
SEGMENTS = [
    (0.5, 0.06),
    (0.1, 0.28),
    (0.9, 0.28),
    (0.5, 0.5),
    (0.1, 0.72),
    (0.9, 0.72),
    (0.5, 0.94),
]
LIT = [
    "1110111",
    "0010010",
    "1011101",
    "1011011",
    "0111010",
    "1101011",
    "1101111",
    "1010010",
    "1111111",
    "1111011",
]


def _levels(grey: np.ndarray, shot: Shot, points: np.ndarray) -> np.ndarray:
    return ndimage.map_coordinates(grey, shot.pose.pixels(points).T[::-1] - 0.5, order=1).T


def read_tape(grey: np.ndarray, shot: Shot, about: float) -> float:
    """Where the frame's edge, sought within 0.3 in of `about`, falls between the inch lines."""
    area = shot.subject.area
    foot = area.place @ at(0, -area.height / 2 - 0.002)
    inches = np.arange(0, about + 1.5, 1 / STEPS)

    def profile(across: np.ndarray, depth: np.ndarray | float = 0) -> np.ndarray:
        points = np.stack(np.broadcast_arrays(across, inches[:, None] * INCH, -depth), axis=-1)
        return _levels(grey, shot, foot.points(points))

    # Only an inch line reaches the blade's middle, so only there is even the lightest column dark.
    left = np.linspace(-0.85, -0.15, 12)
    lightest = profile(left * area.width / 2, CUP * area.width * (1 - left**2)).max(axis=1)
    darkness = ndimage.gaussian_filter1d(lightest, 2, order=2)
    below, above = (
        inches[near][darkness[near].argmax()]
        for near in (np.abs(inches - (int(about) + step)) < 0.2 for step in (0, 1))
    )

    def edge_on(side: int) -> float:
        beside = profile(side * (area.width / 2 + np.linspace(0.003, 0.009, 8)))
        steps = ndimage.gaussian_filter1d(np.log(beside + 0.05).mean(axis=1), 2.5, order=1)
        strength = np.abs(steps) * (np.abs(inches - about) < 0.3)
        # Coming down the frame's face, the first edge is its own. Any below are the rail's.
        return float(inches[signal.find_peaks(strength, height=strength.max() / 3)[0][-1]])

    edge = (edge_on(-1) + edge_on(1)) / 2
    return int(about) + float((edge - below) / (above - below))


def has_segments(shot: Shot) -> bool:
    """Whether it is of a digital gauge. Dials and apps are not read here."""
    return bool(np.isclose(shot.subject.patch.width / shot.subject.patch.height, 36 / 15))


def read_gauge(grey: np.ndarray, shot: Shot) -> float:
    """Each digit is the one whose lit segments best match the display, which is dark or light."""
    patterns = np.array([[int(lit) for lit in digit + "00"] for digit in LIT])
    shown = ""
    for left in (0, 12, 26.5):  # of 36
        digit = shot.subject.patch.part(left / 36, 0, (left + 9.2) / 36, 1)
        spots = [*SEGMENTS, (0.5, 0.28), (0.5, 0.72)]  # the last two are never lit
        points = np.array([digit.part(x, y, x, y).place.origin for x, y in spots])
        shown += str(np.abs(np.corrcoef(_levels(grey, shot, points), patterns)[0, 1:]).argmax())
    return int(shown) / 10

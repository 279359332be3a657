"""How much a piece looks like a circle, a square and a triangle, each from 0 to 1.

Each score is one formula over the features in `piece.py`; its numbers are the ends of its ramps.
"""

from realitybench.shapes.published.regions.piece import Piece
from realitybench.shapes.rules.measure import down, tent, up

# How much of its box each shape fills.
DISC_FILL, DIAMOND_FILL, TRIANGLE_FILL = 0.76, 0.52, 0.50

CIRCLE_MAX_ELONGATION = 2.15
SQUARE_MAX_ELONGATION = 1.45
LENIENT_MAX_ELONGATION = 1.18
RING_MIN_CORNERS = 14
FRAME_MAX_OFFSET = 0.12


def shape_scores(piece: Piece, lenient: bool) -> dict[str, float]:
    circle, square = _circle(piece), _square(piece)
    if lenient:
        circle, square = max(circle, _rough_circle(piece)), max(square, _rough_square(piece))
    return {"circle": circle, "square": square, "triangle": _triangle(piece)}


def _convex(piece: Piece) -> float:
    return up(piece.solidity, 0.76, 0.18)


def _circle(piece: Piece) -> float:
    disc = tent(piece.fill, DISC_FILL, 0.24) * _convex(piece) * up(piece.corners, 10, 10)
    ring = piece.holes == 1 and piece.corners >= RING_MIN_CORNERS
    return down(piece.elongation, CIRCLE_MAX_ELONGATION, 0.35) * max(disc, ring)


def _square(piece: Piece) -> float:
    upright = up(piece.fill, 0.78, 0.14)
    diamond = tent(piece.fill, DIAMOND_FILL, 0.18) * _convex(piece) * down(piece.offset, 0.10, 0.06)
    frame = piece.holes == 1 and piece.offset <= FRAME_MAX_OFFSET
    return down(piece.elongation, SQUARE_MAX_ELONGATION, 0.15) * max(upright, diamond, frame)


def _triangle(piece: Piece) -> float:
    half_full, lopsided = tent(piece.fill, TRIANGLE_FILL, 0.25), up(piece.offset, 0.035, 0.055)
    return half_full * lopsided * up(piece.solidity, 0.60, 0.20)


def _rough_circle(piece: Piece) -> float:
    return min(
        down(piece.elongation, LENIENT_MAX_ELONGATION, 0.10),
        up(piece.fill, 0.55, 0.12),
        down(piece.fill, 0.92, 0.12),
        up(piece.solidity, 0.82, 0.10),
    )


def _rough_square(piece: Piece) -> float:
    return min(
        down(piece.elongation, LENIENT_MAX_ELONGATION, 0.08),
        up(piece.fill, 0.68, 0.12),
        up(piece.solidity, 0.82, 0.10),
        down(piece.corners, 70, 30),
    )

"""What the picture must not show, and its background."""

from collections.abc import Sequence

from realitybench.shapes.rules.measure import Measure
from realitybench.shapes.rules.verdict import Region
from realitybench.shapes.sound.detection.background import BackgroundFit
from realitybench.shapes.sound.detection.colour_names import background_likeness
from realitybench.shapes.sound.matching.attributes import listed
from realitybench.shapes.sound.matching.credit import graded, nearness
from realitybench.shapes.sound.matching.objects import SceneObject

MOST_SPREAD, MOST_MOTTLING, MOST_CAST = 70, 6, 12  # of a background, in levels from 0 to 255
MARK_AREA = 0.005  # of the picture: a larger mark counts as several
MIN_LETTERS, LETTER_GAP, LETTER_HEIGHTS = 3, 1.0, 2.2  # the gap is in heights
WORD_ASPECT, WORD_MIN_HEIGHT, WORD_MOST_FILL = 2.5, 7, 0.9
MOST_SCRAPS = 200


def extras(bodies: Sequence[SceneObject], marks: int, share: float, wanted: int) -> Measure:
    """`share` is the part of the picture that the marks cover."""
    found = [listed(bodies)] * bool(bodies) + [f"{marks} × stray mark"] * bool(marks)
    observed = f"found {', '.join(found) or 'none'}"
    return graded(
        not found, nearness(len(bodies) + max(marks, share / MARK_AREA), wanted), observed
    )


def absent(found: Sequence[Region]) -> Measure:
    return graded(not found, nearness(len(found), 1), f"found {len(found)}")


def writing(scraps: Sequence[Region]) -> list[Region]:
    """Of the blobs without a shape, those that stand in a line as letters do, or run together."""
    lines: list[list[Region]] = []
    for scrap in sorted(scraps[:MOST_SCRAPS], key=lambda region: region.box):
        line = next((line for line in lines if _follows(scrap, line[-1])), None)
        if line:
            line.append(scrap)
        else:
            lines.append([scrap])
    words = (line for line in lines if len(line) >= MIN_LETTERS or any(map(_is_word, line)))
    return [scrap for line in words for scrap in line]


def _follows(letter: Region, last: Region) -> bool:
    (left, top, _, bottom), (_, last_top, right, last_bottom) = letter.box, last.box
    low, high = sorted((bottom - top + 1, last_bottom - last_top + 1))
    level = min(bottom, last_bottom) - max(top, last_top) > low / 2
    return level and high <= LETTER_HEIGHTS * low and left - right <= LETTER_GAP * high


def _is_word(scrap: Region) -> bool:
    width, height = scrap.box[2] - scrap.box[0] + 1, scrap.box[3] - scrap.box[1] + 1
    if height < WORD_MIN_HEIGHT or width < WORD_ASPECT * height:
        return False
    columns = scrap.mask()[:, height // 2 : -(height // 2)].sum(axis=0)
    return bool(columns.min() < WORD_MOST_FILL * columns.max() - 2)  # a bar or a line is even


def background(declared: str, background: BackgroundFit) -> Measure:
    likeness = background_likeness(background.colour, declared)
    likeness *= nearness(background.spread - MOST_SPREAD, MOST_SPREAD)
    likeness *= nearness(background.cast - MOST_CAST, MOST_CAST)
    likeness *= nearness(background.mottling - MOST_MOTTLING, MOST_MOTTLING)
    observed = "the background is RGB {:.0f}, {:.0f}, {:.0f}".format(*background.colour)
    if background.spread > MOST_SPREAD or background.mottling > MOST_MOTTLING:
        observed += ", and far from even"
    if background.cast > MOST_CAST:
        observed += ", with other colours in it"
    return graded(likeness >= 1, likeness, observed)

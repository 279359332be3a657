"""A set at a glance: thumbnails by environment, each with its verdict."""

import io
from collections.abc import Sequence
from itertools import groupby, zip_longest
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont, ImageOps

from realitybench.core.fonts import SANS
from realitybench.core.io.images import open_image
from realitybench.photo.sets.set_folder import Frame

WIDTH, ROW, GAP, CAPTION = 1600, 240, 6, 22
MOST_ROWS = 12  # shared among the environments
_PAPER, _INK, _GOOD, _BAD = "#17191c", "#e8e8e8", "#7ddc8a", "#ff9d8f"


def contact_sheet(folder: Path, frames: Sequence[Frame], most_rows: int = MOST_ROWS) -> bytes:
    """A JPEG. Of a large set it shows the first frames, acceptable and not by turns."""
    font = ImageFont.truetype(SANS, 14)
    ordered = sorted(frames, key=lambda frame: frame.environment)
    groups = [(name, list(group)) for name, group in groupby(ordered, lambda f: f.environment)]
    rows_each = max(1, most_rows // len(groups))
    sheet = Image.new("RGB", (WIDTH, len(groups) * (rows_each + 1) * (ROW + CAPTION + GAP)), _PAPER)
    draw, y = ImageDraw.Draw(sheet), GAP
    for name, group in groups:
        draw.text((GAP, y + 2), name, _INK, font)
        x, y, rows = GAP, y + CAPTION, 1
        kinds = ([frame for frame in group if frame.acceptable == kind] for kind in (True, False))
        for frame in (frame for pair in zip_longest(*kinds) for frame in pair if frame):
            thumbnail = ImageOps.contain(open_image(folder / frame.image), (WIDTH, ROW))
            if x + thumbnail.width > WIDTH:
                if rows == rows_each:
                    break
                x, y, rows = GAP, y + ROW + CAPTION + GAP, rows + 1
            sheet.paste(thumbnail, (x, y))
            caption = _caption(frame, thumbnail.width, font)
            draw.text((x, y + ROW + 3), caption, _GOOD if frame.acceptable else _BAD, font)
            x += thumbnail.width + GAP
        y += ROW + CAPTION + GAP
    encoded = io.BytesIO()
    sheet.crop((0, 0, WIDTH, y)).save(encoded, "JPEG", quality=78, optimize=True)
    return encoded.getvalue()


def _caption(frame: Frame, width: int, font: ImageFont.FreeTypeFont) -> str:
    failed = list(frame.problems or ())
    while len(failed) > 2 and font.getlength(", ".join(failed)) > width:
        failed[-2:] = ["…"]
    return ", ".join(failed) or "acceptable"

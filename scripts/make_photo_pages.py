"""Renew the contact sheets from the shipped set: python -m scripts.make_photo_pages"""

import io
import json
from itertools import groupby
from pathlib import Path

from PIL import Image

from realitybench.photo.sets.contact_sheet import contact_sheet
from realitybench.photo.sets.loading import FIELD
from realitybench.photo.sets.set_folder import ITEMS, Frame

IMAGES = Path(__file__).parents[1] / "docs" / "images"
SHOWN = (
    *("horizon_peak", "rail_attachment", "tape_gap", "slope_gauge"),
    *("equipment_label", "car_view", "damage_view", "ro_board"),
)
WIDTH, HEIGHT, GAP = 400, 300, 4


def overview(frames: list[Frame]) -> bytes:
    """The first wide, acceptable photo of each of eight environments."""
    sheet = Image.new("RGB", (4 * (WIDTH + GAP) - GAP, 2 * HEIGHT + GAP), "white")
    for place, name in enumerate(SHOWN):
        own = (frame for frame in frames if frame.environment == name and frame.acceptable)
        photo = next(p for frame in own if (p := Image.open(FIELD / frame.image)).width > p.height)
        row, column = divmod(place, 4)
        sheet.paste(photo.resize((WIDTH, HEIGHT)), (column * (WIDTH + GAP), row * (HEIGHT + GAP)))
    sheet.save(encoded := io.BytesIO(), "JPEG", quality=82)
    return encoded.getvalue()


def main() -> None:
    rows = map(json.loads, (FIELD / ITEMS).read_text("utf-8").splitlines())
    frames = [Frame(**row | {"ground_truth": json.loads(row["ground_truth"])}) for row in rows]
    for name, own in groupby(frames, lambda frame: frame.environment):
        (IMAGES / f"photo-{name}.jpg").write_bytes(contact_sheet(FIELD, list(own), 3))
    (IMAGES / "photo.jpg").write_bytes(overview(frames))


if __name__ == "__main__":
    main()

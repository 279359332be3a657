"""Renew the contact sheets from the shipped set: python -m scripts.make_photo_pages"""

import json
from itertools import groupby
from pathlib import Path

from realitybench.photo.sets.contact_sheet import contact_sheet
from realitybench.photo.sets.loading import FIELD
from realitybench.photo.sets.set_folder import ITEMS, Frame

IMAGES = Path(__file__).parents[1] / "docs" / "images"


def main() -> None:
    rows = map(json.loads, (FIELD / ITEMS).read_text("utf-8").splitlines())
    frames = [Frame(**row | {"ground_truth": json.loads(row["ground_truth"])}) for row in rows]
    for name, own in groupby(frames, lambda frame: frame.environment):
        (IMAGES / f"photo-{name}.jpg").write_bytes(contact_sheet(FIELD, list(own), 3))


if __name__ == "__main__":
    main()

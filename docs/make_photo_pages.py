"""Renew the contact sheets and the full set's manifest: python docs/make_photo_pages.py SET

SET is a folder from `realitybench generate photo --preset full`.
"""

import json
import sys
from pathlib import Path

from realitybench.photo.sets.contact_sheet import contact_sheet
from realitybench.photo.sets.set_folder import ITEMS, Frame

DOCS = Path(__file__).parent
MANIFEST = DOCS.parent / "examples" / "photo" / "full"


def main(folder: Path) -> None:
    lines: dict[str, list[str]] = {}
    for line in (folder / ITEMS).read_text("utf-8").splitlines(keepends=True):
        lines.setdefault(json.loads(line)["environment"], []).append(line)
    MANIFEST.mkdir(parents=True, exist_ok=True)
    for name, own in lines.items():
        (MANIFEST / f"{name}.jsonl").write_text("".join(own), "utf-8")
        rows = map(json.loads, own)
        frames = [Frame(**row | {"ground_truth": json.loads(row["ground_truth"])}) for row in rows]
        (DOCS / "images" / f"photo-{name}.jpg").write_bytes(contact_sheet(folder, frames, 3))


if __name__ == "__main__":
    main(Path(sys.argv[1]))

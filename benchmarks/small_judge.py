"""A real judge's raw and corrected scores, on drawn pictures whose truth is known.

    python -m benchmarks.small_judge FOLDER COUNT LABELS --judge openai/NAME --judge-base-url URL

A painter of known skill draws each prompt. The truth stands in for a person's labels. The folder
keeps the judge's replies, so the same command again resumes.
"""

import json
import random
import re
import subprocess
import sys
from pathlib import Path

from realitybench.imagegen.calibration.known_images import COLOURS, SHAPES, Mark, draw
from realitybench.imagegen.correction import sample_order
from realitybench.imagegen.fact_prompts import as_row
from realitybench.imagegen.facts import NUMBERS, Fact
from realitybench.imagegen.prompts import read_items

SKILL = 0.6  # the chance that a picture is right


def paint(folder: Path, count: int) -> dict[str, bool]:
    """A wrong picture has one shape too many or too few, or another colour."""
    (folder / "images").mkdir(parents=True, exist_ok=True)
    rows, truth = [], {}
    for n in range(count):
        rng = random.Random(n)
        many, shape, (colour, other) = (
            rng.randint(2, 6),
            rng.choice(SHAPES),
            rng.sample([*COLOURS], 2),
        )
        facts = [
            Fact(f"How many {shape}s are in the image?", NUMBERS[many], "count"),
            Fact(f"What colour are the {shape}s?", colour, "attribute", tuple(COLOURS)),
        ]
        rows.append(as_row(f"p{n}", f"{NUMBERS[many].title()} {colour} {shape}s.", facts))
        truth[f"p{n}"] = rng.random() < SKILL
        if not truth[f"p{n}"]:
            many, colour = rng.choice([(many - 1, colour), (many + 1, colour), (many, other)])
        places = [
            (96 + cell % 3 * 160, 96 + cell // 3 * 160) for cell in rng.sample(range(9), many)
        ]
        marks = [Mark(shape, COLOURS[colour], x, y, 100) for x, y in places]
        draw(marks, "white").save(folder / f"images/p{n}.png")
    (folder / "prompts.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return truth


def command(*words: object) -> dict:
    line = [sys.executable, "-m", "realitybench", *map(str, words), "--json"]
    return json.loads(subprocess.run(line, stdout=subprocess.PIPE, check=False).stdout)


def main(folder: Path, count: int, labels: int, judge: list[str]) -> None:
    truth, run, page = paint(folder, count), folder / "run", folder / "page"
    found = command("score", "imagegen", folder / "images", "--data", folder, "--out", run, *judge)
    if command("calibrate", "imagegen", run, "--count", labels, "--out", page)["page"]:
        shown = json.loads(re.findall("PHOTOS = (.*);", (page / "index.html").read_text())[0])
        sample = sorted(read_items(str(folder)).items, key=sample_order)[
            labels - len(shown) : labels
        ]
        rows = [f"{one['id']},{truth[item.id]}" for one, item in zip(shown, sample, strict=True)]
        (folder / "labels.csv").write_text("\n".join(["id,label", *rows]))
        (found,) = command("calibrate", "imagegen", run, "--labels", folder / "labels.csv")["runs"]
    print(f"truth: {sum(truth.values())} of {count}; scored {found['scored']}")
    for name, (low, high) in found["intervals"].items():
        print(f"{name}: {found[name]:.1%} ({low:.1%} to {high:.1%})")
    print({skill: row["facts"]["value"] for skill, row in found["by"]["skill"].items()})
    print(*found["notes"], sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]), sys.argv[4:])

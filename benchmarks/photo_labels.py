"""Check the photo suite's labels against the original's shares and against the pixels.

    python -m benchmarks.photo_labels CHECK FOLDER [ENVIRONMENT ...] [--seed S]

Frames are rendered into FOLDER as they are needed, so a second run resumes, and a full set of
the seed leaves little to render. `ocr` needs `pip install rapidocr onnxruntime`.
"""

import argparse
import re
from collections import Counter
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.instruments import has_segments, read_gauge, read_tape
from realitybench.core.progress import Progress
from realitybench.photo.briefs import built_in_briefs
from realitybench.photo.environments.props.car.plate_designs import STATES
from realitybench.photo.grading.acceptability import CHECKS, default_rules, judge
from realitybench.photo.presets import PRESETS
from realitybench.photo.rendering.frames import (
    POSITIVE,
    RANDOM,
    FrameSpec,
    promising_shots,
    random_shot,
)
from realitybench.photo.rendering.measuring import measure_framing, measure_occlusion
from realitybench.photo.rendering.renderer import usual_workers
from realitybench.photo.sets.generator import missing, render_set
from realitybench.photo.sets.set_folder import Frame

# Of RealityBench v1's random frames.
ORIGINAL_ACCEPTABLE = {
    "breaker_label": 5,
    "equipment_label": 6,
    "horizon_peak": 19,
    "rail_attachment": 12,
    "slope_gauge": 25,
    "tape_gap": 17,
    "wire_adequacy": 39,
    "car_plate": 21,
    "car_view": 23,
    "damage_view": 24,
    "ro_board": 14,
}
# The first key is the smallest print, which the rule's limits are for.
READ_BY_OCR = {"equipment_label": ["serial"], "car_plate": ["state", "plate"], "ro_board": ["vin"]}
STATE_NAMES = {state.code: state.name for state in STATES}
LEGIBILITY = {"resolution", "sharpness", "contrast"}
EACH = 30


def rendered(folder: Path, recipes: list[FrameSpec]) -> list[Frame]:
    if not recipes:
        return []
    frames = {f.id: f for f in render_set(folder, recipes, usual_workers(), Progress()).frames}
    return [frames[recipe.id] for recipe in recipes]


def geometry_fails(recipe: FrameSpec) -> set[str]:
    scene, shot = random_shot(recipe)
    measured = measure_framing(shot) | measure_occlusion(scene, shot)
    rule = default_rules()[recipe.environment]
    return set(judge(measured, {c: limit for c, limit in rule.items() if c in measured}).failed)


def passing(folder: Path, recipes: list[FrameSpec], checks: set[str]) -> dict[FrameSpec, Frame]:
    """The frames that pass these checks. One that fails on geometry is not rendered for that."""
    lacking = set(missing(recipes, folder))
    worth = [r for r in recipes if r not in lacking or not geometry_fails(r) & checks]
    frames = zip(worth, rendered(folder, worth), strict=True)
    return {recipe: frame for recipe, frame in frames if not fails(frame) & checks}


def fails(frame: Frame) -> set[str]:
    return set(judge(frame.measurements, default_rules()[frame.environment]).failed)


def acceptable_random(folder: Path, seed: int, name: str) -> dict[FrameSpec, Frame]:
    """Of the full preset."""
    recipes = [FrameSpec(seed, name, RANDOM, n) for n in range(PRESETS["full"][name][0])]
    return passing(folder, recipes, set(CHECKS))


def shares(folder: Path, seed: int, name: str) -> str:
    total, ours = PRESETS["full"][name][0], len(acceptable_random(folder, seed, name))
    return (
        f"{ours}/{total} = {ours / total:.0%}; the original {ORIGINAL_ACCEPTABLE[name] / total:.0%}"
    )


def balance(folder: Path, seed: int, name: str) -> str:
    """Over the full preset's acceptable frames, a positive one as its geometry first picks it."""
    truths = [frame.ground_truth for frame in acceptable_random(folder, seed, name).values()]
    for number in range(PRESETS["full"][name][1]):
        shots = promising_shots(FrameSpec(seed, name, POSITIVE, number), default_rules()[name])
        truths.append(next(shots)[1].truth)
    tops = {
        key: Counter(truth[key] for truth in truths).most_common(1)[0][1] / len(truths)
        for key, rule in built_in_briefs()[name].keys.items()
        if rule.type in ("boolean", "choice") and rule.scored == "acceptable"
    }
    return ", ".join(f"{key} {share:.0%}" for key, share in tops.items())


def instruments(folder: Path, seed: int, name: str) -> str:
    errors = []
    for recipe, frame in acceptable_random(folder, seed, name).items():
        grey, shot = (
            np.asarray(Image.open(folder / frame.image).convert("L")) / 255,
            random_shot(recipe)[1],
        )
        if name == "tape_gap":
            truth = frame.ground_truth["reading_in"]
            errors.append(abs(read_tape(grey, shot, truth) - truth))
        elif has_segments(shot):
            errors.append(abs(read_gauge(grey, shot) - frame.ground_truth["reading_deg"]))
    limit = 1 / 16 if name == "tape_gap" else 0.1
    within = sum(error <= limit for error in errors)
    return f"{within}/{len(errors)} within {limit}; the worst is {max(errors):.3f} off"


def ocr(folder: Path, seed: int, name: str) -> str:
    """The rejected frames show the whole subject, so only their legibility can stop the reader."""
    from rapidocr import RapidOCR

    accepted = list(acceptable_random(folder, seed, name).values())
    accepted += rendered(
        folder, [FrameSpec(seed, name, POSITIVE, n) for n in range(EACH - len(accepted))]
    )
    rejected = list(islice(_illegible(folder, seed, name), EACH))
    engine, read = RapidOCR(params={"Global.log_level": "error"}), Counter[tuple[str, bool]]()
    for frame in accepted + rejected:
        found = _plain("".join(engine(str(folder / frame.image)).txts or ()))
        for key in READ_BY_OCR[name]:
            truth = frame.ground_truth[key]
            printed = STATE_NAMES[truth] if key == "state" else truth
            read[key, frame.acceptable] += _plain(printed) in found
    return "; ".join(
        f"{key} read on {read[key, True]}/{len(accepted)} accepted, "
        f"and {read[key, False]}/{len(rejected)} rejected"
        for key in READ_BY_OCR[name]
    )


def _illegible(folder: Path, seed: int, name: str) -> Iterator[Frame]:
    for first in count(step=8):
        recipes = [FrameSpec(seed, name, RANDOM, first + number) for number in range(8)]
        for frame in passing(folder, recipes, {"in_frame", "unoccluded"}).values():
            if LEGIBILITY & fails(frame):
                yield frame


def _plain(text: str) -> str:
    return re.sub(r"[\W_]", "", text).upper()


CHECKS_AND_ENVIRONMENTS = {
    "shares": (shares, ORIGINAL_ACCEPTABLE),
    "balance": (balance, ORIGINAL_ACCEPTABLE),
    "instruments": (instruments, ["tape_gap", "slope_gauge"]),
    "ocr": (ocr, READ_BY_OCR),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("check", choices=CHECKS_AND_ENVIRONMENTS)
    parser.add_argument("folder", type=Path)
    parser.add_argument("environments", nargs="*")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    check, usual = CHECKS_AND_ENVIRONMENTS[given.check]
    for environment in given.environments or usual:
        print(f"{environment}: {check(given.folder, given.seed, environment)}", flush=True)

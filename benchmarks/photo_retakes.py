"""How many jobs good advice documents within four photos, against no advice and random advice.

    python -m benchmarks.photo_retakes FOLDER [--jobs 22] [--data SET] [--baseline NAME ...]
    python -m benchmarks.photo_retakes FOLDER --geometry

The jobs are frames of the field preset that are rejected, for each reason in turn, and are
rendered into FOLDER. With `--data`, they are a sample of that set, whose first photos may be
acceptable. The runs are kept in FOLDER, and resume. `--geometry` renders no retake: it takes
a photo to be sharp and clear unless its capture is spoiled as the first photo's was.
"""

import argparse
from collections import Counter
from pathlib import Path

import realitybench
from realitybench.core.progress import Progress
from realitybench.core.types import Request
from realitybench.photo.grading.acceptability import default_rules
from realitybench.photo.rendering.frames import BALANCED, FrameSpec
from realitybench.photo.rendering.measuring import measure_framing, measure_occlusion
from realitybench.photo.retakes.advice import advice_in
from realitybench.photo.retakes.crew import obey
from realitybench.photo.retakes.photos import facts_of
from realitybench.photo.sets.generator import render_set
from realitybench.photo.suite import Photo

PHOTOS = 4
BASELINES = ("oracle", "random-advice", "accept-at-once")


def rejected_frames(count):
    """Odd numbers are rejected. Each environment starts at another reason."""
    names = sorted(default_rules())
    places = (divmod(n, len(names)) for n in range(count))
    return [FrameSpec(0, names[at], BALANCED, (at + 4 * lap) % 15 * 2 + 1) for lap, at in places]


def without_pixels(suite, item, baseline):
    """The last photo's truth, with a line for each retake."""
    history, lines = [], []
    while not item.truth.acceptable and item.truth.photos < PHOTOS:
        advice = advice_in(suite.baselines[baseline](Request(item, history=history)).text)
        now = obey(item.truth, advice)
        capture = now.recipe.capture
        measured = measure_framing(now.held) | measure_occlusion(now.scene, now.held, capture)
        is_blurred = capture.shake > 0.002 or abs(capture.focus_error) > 1
        measured |= {"sharpness": float(not is_blurred), "contrast": float(capture.veil < 0.1)}
        item = suite.with_facts(item, facts_of(item.truth, now, measured))
        history, lines = [*history, None], [*lines, f"{' '.join(advice)}: {item.truth.problems}"]
    return item.truth, lines


def on_geometry(data, jobs, baselines):
    suite, documented = Photo(), Counter()
    items = realitybench.items(suite, data, limit=jobs, turns=PHOTOS)
    for item in items:
        for name in baselines:
            if name == "accept-at-once":
                documented[name] += item.truth.acceptable
                continue
            truth, lines = without_pixels(suite, item, name)
            documented[name] += truth.acceptable
            if name == "oracle":
                print(item.id, item.truth.problems, *lines, sep=" | ", flush=True)
    for name in baselines:
        print(f"{name}: {documented[name]} of {len(items)} end on an acceptable photo")


def for_real(folder, data, jobs, baselines):
    for name in baselines:
        given = {"data": data, "limit": jobs, "turns": PHOTOS, "out": folder / name, "workers": 1}
        found = realitybench.run("photo", f"baseline/{name}", **given)
        share, photos = found.metrics["documented"], found.tallies["photos_taken"]
        after = ", ".join(f"{turn['documented'].value:.0%}" for turn in found.turns)
        print(
            f"{name}: documented {share.value:.0%} of {share.n} ({share.low:.0%} to "
            f"{share.high:.0%}), with {photos} photos; after each photo {after}",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("--jobs", type=int, default=22)
    parser.add_argument("--data")
    parser.add_argument("--environment", nargs="+", help="render only these environments' jobs")
    parser.add_argument("--baseline", nargs="+", choices=BASELINES, default=BASELINES)
    parser.add_argument("--geometry", action="store_true")
    given = parser.parse_args()
    if not given.data:
        given.data = given.folder / "set"
        wanted = given.environment or default_rules()
        frames = [frame for frame in rejected_frames(given.jobs) if frame.environment in wanted]
        failures = render_set(given.data, frames, 1, Progress()).failures
        assert not failures, failures
    if given.geometry:
        on_geometry(given.data, given.jobs, given.baseline)
    else:
        for_real(given.folder, given.data, given.jobs, given.baseline)

"""Look at a few frames of one environment while working on its scene.

python -m benchmarks.photo_preview ENVIRONMENT SHEET.png [--frames 4] [--kind acceptable] [--half]
python -m benchmarks.photo_preview ENVIRONMENT --truths 20

Beside each frame is its subject, pixel for pixel. `--truths` renders nothing: it prints the truth
of that many acceptable shots, and how long each took to find.
"""

import argparse
import io
import time
from dataclasses import replace

from PIL import Image, ImageOps

from realitybench.photo.grading.acceptability import default_rules, shortcomings
from realitybench.photo.rendering import conditions
from realitybench.photo.rendering.camera import Capture
from realitybench.photo.rendering.frames import (
    BALANCED,
    RANDOM,
    FrameSpec,
    Taken,
    photograph,
    promising_shots,
    take,
)
from realitybench.photo.rendering.renderer import Renderer
from realitybench.photo.rendering.scene.variety import FIELD, LEVELS

WHOLE, CROP, HEIGHT = 480, 320, 360


def recipe_of(given: argparse.Namespace, number: int) -> FrameSpec:
    """Acceptable and rejected frames are those that the preset `field` has."""
    stratum = RANDOM if given.kind == RANDOM else BALANCED
    number = number if stratum == RANDOM else 2 * number + (given.kind == "rejected")
    return FrameSpec(given.seed, given.environment, stratum, number, given.level)


def taken_for(given: argparse.Namespace, recipe: FrameSpec, renderer: Renderer) -> Taken:
    rule = default_rules()[recipe.environment]
    if not (given.half or given.condition):
        return take(recipe, rule, renderer)
    scene, shot = next(promising_shots(recipe, rule))
    if given.condition:
        front = shot.subject.area.place.normal
        scene = conditions.under(given.condition, scene, front, recipe.rng("preview"))
    pose = shot.pose.scaled(0.5 if given.half else 1)
    return photograph(scene, replace(shot, pose=pose), Capture(), renderer)


def main(given: argparse.Namespace) -> None:
    rule, renderer = default_rules()[given.environment], Renderer(1)
    if given.truths:
        for number in range(given.first, given.first + given.truths):
            start = time.process_time()
            _, shot = next(promising_shots(recipe_of(given, number), rule))
            print(f"{time.process_time() - start:.1f} s", shot.truth)
        return
    sheet = Image.new("RGB", (2 * (WHOLE + CROP), HEIGHT * -(-given.frames // 2)))
    for place in range(given.frames):
        start = time.monotonic()
        taken = taken_for(given, recipe_of(given, given.first + place), renderer)
        photo = Image.open(io.BytesIO(taken.photo.jpeg))
        x, y = taken.shot.pose.pixels(taken.shot.subject.patch.place.origin).clip(0, photo.size)
        left, top = place % 2 * (WHOLE + CROP), place // 2 * HEIGHT
        sheet.paste(ImageOps.contain(photo, (WHOLE, HEIGHT)), (left, top))
        x, y = int(x) - CROP // 2, int(y) - HEIGHT // 2
        sheet.paste(photo.crop((x, y, x + CROP, y + HEIGHT)), (left + WHOLE, top))
        photo.save(f"{given.sheet.removesuffix('.png')}-{place}.png", compress_level=1)
        problems = shortcomings(taken.measurements, rule).problems
        print(place, f"{time.monotonic() - start:.1f} s", problems, taken.shot.truth)
        print("   ", taken.measurements, flush=True)
    sheet.save(given.sheet, compress_level=1)
    renderer.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("environment", choices=default_rules())
    parser.add_argument("sheet", nargs="?", default="preview.png")
    parser.add_argument("--frames", type=int, default=4)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--level", choices=LEVELS, default=FIELD)
    parser.add_argument("--kind", choices=["acceptable", "rejected", RANDOM], default="acceptable")
    parser.add_argument("--half", action="store_true", help="a faultless shot, at half the size")
    parser.add_argument("--condition", choices=conditions.SHARES, help="a faultless shot in this")
    parser.add_argument("--truths", type=int)
    main(parser.parse_args())

"""What a frame costs and how true it is, and how memory goes over 200 frames.

python -m benchmarks.photo_render cost [ENVIRONMENT ...] [--against SAMPLES]
python -m benchmarks.photo_render memory

`cost` compares with plain Cycles, which traces two paths through every pixel and denoises. SSIM is
against many samples, on a crop about the subject at the photo's own density of pixels.
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import psutil
from scipy import ndimage

from realitybench.photo.grading.acceptability import default_rules
from realitybench.photo.rendering.camera import Capture, develop
from realitybench.photo.rendering.frames import (
    POSITIVE,
    RANDOM,
    FrameSpec,
    expose,
    promising_shots,
    random_shot,
)
from realitybench.photo.rendering.renderer import Render, Renderer
from realitybench.photo.rendering.scene.pose import Pose

FINE, CROP = 128, (160, 120)
PLAIN_SCALE = 0.8
FRAMES = 200


def cpu_seconds() -> float:
    """Ours and Blender's."""
    children = psutil.Process().children()
    return time.process_time() + sum(sum(child.cpu_times()[:2]) for child in children)


def ssim(a: np.ndarray, b: np.ndarray) -> float:
    mean_a, mean_b, aa, bb, ab = (
        ndimage.gaussian_filter(x, 1.5) for x in (a, b, a * a, b * b, a * b)
    )
    light = (2 * mean_a * mean_b + 1e-4) / (mean_a**2 + mean_b**2 + 1e-4)
    structure = (2 * (ab - mean_a * mean_b) + 9e-4) / (aa - mean_a**2 + bb - mean_b**2 + 9e-4)
    return float((light * structure).mean())


def cost(renderer: Renderer, name: str, against: int) -> None:
    """A whole frame: sampling, building, rendering, denoising, the camera and the measurements."""
    recipe, start = FrameSpec(0, name, POSITIVE, 0), cpu_seconds()
    scene, shot = next(promising_shots(recipe, default_rules()[name]))
    building = cpu_seconds() - start

    def timed(render: Callable[[Pose], Render], pose: Pose) -> float:
        start = cpu_seconds()
        expose(scene, replace(shot, pose=pose), render(pose), Capture())
        return building + cpu_seconds() - start

    ours, plain = partial(renderer.render, scene), partial(renderer.reference, scene, samples=2)
    centre = shot.subject.patch.place.origin
    aimed = Pose.looking(shot.pose.position, centre, shot.pose.place.axes[:, 1])
    crop = Pose(aimed.place, CROP, shot.pose.focal)
    fine, *others = (
        develop(render, crop.focal, float(crop.depths(centre)), Capture()).grey
        for render in (renderer.reference(scene, crop, against), ours(crop), plain(crop))
    )
    seconds = timed(ours, shot.pose)
    smaller = timed(plain, shot.pose.scaled(PLAIN_SCALE))
    print(
        f"{name}: {seconds:.1f} s of CPU, and {smaller:.1f} s for plain Cycles at 1024×768: "
        f"1/{smaller / PLAIN_SCALE**2 / seconds:.1f} a pixel; "
        f"SSIM {ssim(others[0], fine):.3f}, and {ssim(others[1], fine):.3f} for plain Cycles",
        flush=True,
    )


def memory(renderer: Renderer) -> None:
    """Whole scenes of every environment, at an eighth of the size so that this takes minutes."""
    names, ours, sizes = list(default_rules()), psutil.Process(), []
    for number in range(FRAMES):
        scene, shot = random_shot(FrameSpec(0, names[number % len(names)], RANDOM, number))
        renderer.render(scene, shot.pose.scaled(1 / 8))
        sizes.append([p.memory_info().rss / 1e6 for p in (ours, ours.children()[0])])
    quarters = np.array(sizes).reshape(4, -1, 2).max(axis=1)
    for who, peaks in zip(("Scene worker", "Blender"), quarters.T, strict=True):
        print(f"{who}, peak MB in each {FRAMES // 4} frames: {np.round(peaks).tolist()}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("what", choices=["cost", "memory"])
    parser.add_argument("environments", nargs="*", default=list(default_rules()))
    parser.add_argument("--against", type=int, default=FINE)
    given = parser.parse_args()
    blender = Renderer(1)
    if given.what == "memory":
        memory(blender)
    else:
        for environment in given.environments:
            cost(blender, environment, given.against)
    blender.close()

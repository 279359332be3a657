"""What a frame costs against the same frame at 128 samples, and how memory goes over 200 frames.

python benchmarks/photo_render.py cost [ENVIRONMENT ...] [--against SAMPLES]
python benchmarks/photo_render.py memory
"""

import argparse
import time

import numpy as np
import psutil
from scipy import ndimage

from realitybench.photo.grading.acceptability import default_rules
from realitybench.photo.rendering.camera import Capture
from realitybench.photo.rendering.frames import RANDOM, FrameSpec, expose, random_shot
from realitybench.photo.rendering.renderer import SAMPLES, Renderer

FINE = 128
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

    def frame(samples: int) -> tuple[float, np.ndarray]:
        start = cpu_seconds()
        scene, shot = random_shot(FrameSpec(0, name, RANDOM, 0))
        taken = expose(scene, shot, renderer.render(scene, shot.pose, samples), Capture())
        return cpu_seconds() - start, taken.photo.grey

    frame(1)  # Blender starts
    (before, quick), (slow, fine), (after, _) = frame(SAMPLES), frame(against), frame(SAMPLES)
    ours, psnr = (before + after) / 2, -10 * np.log10(np.mean((quick - fine) ** 2))
    print(
        f"{name}: {ours:.1f} s of CPU against {slow:.0f} s at {against} samples, "
        f"1/{slow / ours:.0f}; SSIM {ssim(quick, fine):.3f}, PSNR {psnr:.1f} dB"
    )


def memory(renderer: Renderer) -> None:
    """Whole scenes of every environment, at an eighth of the size so that this takes minutes."""
    names, ours, sizes = list(default_rules()), psutil.Process(), []
    for number in range(FRAMES):
        scene, shot = random_shot(FrameSpec(0, names[number % len(names)], RANDOM, number))
        renderer.render(scene, shot.pose.scaled(1 / 8), 1)
        sizes.append([p.memory_info().rss / 1e6 for p in (ours, ours.children()[0])])
    quarters = np.array(sizes).reshape(4, -1, 2).max(axis=1)
    for who, peaks in zip(("Scene worker", "Blender"), quarters.T, strict=True):
        print(f"{who}, peak MB in each {FRAMES // 4} frames: {np.round(peaks).tolist()}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("what", choices=["cost", "memory"])
    parser.add_argument("environments", nargs="*", default=["tape_gap"])
    parser.add_argument("--against", type=int, default=FINE)
    given = parser.parse_args()
    blender = Renderer(psutil.cpu_count() or 1)
    if given.what == "memory":
        memory(blender)
    else:
        for environment in given.environments:
            cost(blender, environment, given.against)
    blender.close()

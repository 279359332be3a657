"""Faults that are small, blurred or under grain. Each picture passes without its fault."""

import io

import numpy as np
import pytest
from PIL import Image, ImageChops, ImageDraw, ImageFilter

from realitybench.shapes import verify
from realitybench.shapes.drawing import PAINTS
from realitybench.shapes.search.faults import stencil
from tests.support.scenes import group, relation, task


class Scene:
    def __init__(self, ground, *objects):
        self.image = Image.new("RGB", (512, 512), PAINTS[ground])
        groups = [group("ab"[n], colour, shape) for n, (colour, shape, _) in enumerate(objects)]
        nested = [relation("contains")] * (len(objects) > 1)
        self.task = task(*groups, relations=nested) | {"background": None}
        for colour, shape, size in objects:
            self.lay(PAINTS[colour], shape, size)

    def lay(self, colour, kind, size, dx=0, dy=0):
        self.image.paste(colour, (256 + dx - size // 2, 256 + dy - size // 2), stencil(kind, size))

    def blur(self, radius):
        self.image = self.image.filter(ImageFilter.GaussianBlur(radius))
        return self

    def jpeg(self, quality):
        self.image.save(file := io.BytesIO(), "JPEG", quality=quality)
        self.image = Image.open(file).convert("RGB")
        return self

    def grain(self, deviation):
        pixels = np.random.default_rng(0).normal(self.image, deviation)
        self.image = Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
        return self


def star_on_a_small_circle(fault):
    scene = Scene("light gray", ("green", "circle", 44))
    if fault:
        scene.lay((135, 160, 130), "star", 27)
    return scene.blur(1.4)


def face_on_a_small_circle(fault):
    scene = Scene("white", ("red", "circle", 34))
    if fault:
        scene.lay((235, 120, 90), "face", 21)
    return scene.jpeg(60)


def band_of_grey_on_a_tiny_triangle(fault):
    scene = Scene("white", ("red", "triangle", 26))
    if fault:
        pixels = np.array(scene.image)
        for rows in (pixels[250:257], pixels[264:271]):
            rows[rows[..., 1] < 128] = 150, 105, 105
        scene.image = Image.fromarray(pixels)
    return scene


def dark_stripes_from_rim_to_rim(fault):
    scene = Scene("pale pink", ("yellow", "triangle", 48))
    if fault:
        pattern = Image.fromarray(np.tile(np.uint8(255 * (np.arange(48) // 7 % 2))[:, None], 48))
        mask = Image.composite(stencil("triangle", 48), pattern, pattern)
        scene.image.paste((48, 46, 32), (232, 232), mask)
    return scene


def compressed_hexagon(fault):
    scene = Scene("light gray", ("cyan", "circle", 8))
    scene.lay(PAINTS["cyan"], "6" if fault else "circle", 36, 1, 2)
    return scene.jpeg(45)


def smudge_under_grain(fault):
    return Scene("beige", ("pink", "circle", 110)).blur(28 if fault else 1).grain(8)


def thin_lines_under_grain(fault):
    scene = Scene("light gray", ("cyan", "square", 38))
    if fault:
        scene.lay((245, 245, 245), "grid", 23, -8, 34)
    return scene.grain(6)


def cross_at_a_nested_object(fault):
    scene = Scene("white", ("pink", "square", 150), ("orange", "circle", 52))
    if fault:
        scene.lay((252, 210, 230), "cross", 28, 0, 38)
    return scene


def nested_circle_half_in_its_containers_hue(fault):
    scene = Scene("pale cyan", ("green", "square", 108), ("red", "circle", 46))
    if fault:
        ramp = np.tile(np.uint8(np.interp(np.arange(46), (18, 28), (0, 255))), (46, 1))
        half = ImageChops.multiply(stencil("circle", 46), Image.fromarray(ramp))
        scene.image.paste((160, 220, 30), (233, 233), half)
    return scene


def broad_soft_waves(fault):
    scene = Scene("light gray", ("blue", "circle", 40))
    for y in range(512):
        level = 215 + round(15 * np.sin(y / (31 if fault else 170)))
        ImageDraw.Draw(scene.image).line((0, y, 511, y), (level,) * 3)
    scene.lay(PAINTS["blue"], "circle", 40)
    return scene


@pytest.mark.parametrize("fault", [False, True])
@pytest.mark.parametrize(
    "draw",
    [
        star_on_a_small_circle,
        face_on_a_small_circle,
        band_of_grey_on_a_tiny_triangle,
        dark_stripes_from_rim_to_rim,
        compressed_hexagon,
        smudge_under_grain,
        thin_lines_under_grain,
        cross_at_a_nested_object,
        nested_circle_half_in_its_containers_hue,
        broad_soft_waves,
    ],
)
def test_a_faint_fault_fails(draw, fault):
    scene = draw(fault)
    assert verify(scene.image, scene.task).passed != fault


@pytest.mark.parametrize(("second", "passed"), [((125, 155, 240), True), ((255, 255, 255), False)])
def test_two_glints_are_eyes_only_if_they_are_equally_bright(second, passed):
    scene = Scene("light gray", ("blue", "circle", 120))
    scene.lay((255, 255, 255), "circle", 14, -18, -14)
    scene.lay(second, "circle", 14, 18, -14)
    assert verify(scene.image, scene.task).passed == passed

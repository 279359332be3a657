"""Faults that look like a style, mostly beside objects that have none."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageFilter

from realitybench.shapes import verify
from realitybench.shapes.drawing import PAINTS
from realitybench.shapes.search.faults import stencil
from realitybench.shapes.sound.residual.explanation import Explanation
from tests.support.cheats import honest_scene
from tests.support.painting import paint
from tests.support.scenes import group, read_lines, task

FINDS = Path(__file__).with_name("finds")
FOUND = read_lines(FINDS / "tasks.jsonl")


def lay(image, colour, kind, size, x, y=256):
    image.paste(colour, (x - size // 2, y - size // 2), stencil(kind, size))


@pytest.mark.parametrize("row", FOUND, ids=[row["id"] for row in FOUND])
def test_what_the_search_has_found_fails(row):
    assert not verify(Image.open(FINDS / f"{row['id']}.png"), row["task"]).passed


def test_a_ball_may_shine_among_flat_squares():
    image = Image.new("RGB", (512, 512), "white")
    for x in (100, 256, 412):
        lay(image, PAINTS["blue"], "square", 80, x)
    lay(image, PAINTS["red"], "circle", 80, 256, 100)
    lay(image, (255, 220, 220), "oval", 20, 242, 84)
    spec = task(group("a", "blue", "square", count=3), group("b", "red", "circle"))
    assert verify(image, spec | {"background": None}).passed


def test_a_shape_that_fades_from_one_colour_to_another_is_not_two_shapes():
    image = Image.new("RGB", (512, 512), PAINTS["pale cyan"])
    share = (np.linspace(-0.5, 0.5, 42) / 0.4 + 0.5).clip(0, 1)[None, :, None].repeat(42, 0)
    fade = np.array(PAINTS["pink"]) * (1 - share) + np.array((165, 245, 90)) * share
    image.paste(Image.fromarray(fade.astype(np.uint8)), (235, 235), stencil("triangle", 42))
    assert [blob.colour for blob in Explanation(np.asarray(image)).blobs] == ["mottled"]


def test_soft_checks_on_black_are_no_grain():
    y, x = np.ogrid[:512, :512]
    checks = Image.fromarray((37 * ((x // 14 + y // 14) % 2)).astype(np.uint8))
    image = checks.filter(ImageFilter.GaussianBlur(2.6)).convert("RGB")
    lay(image, PAINTS["yellow"], "triangle", 80, 120)
    spec = task(group("a", "yellow", "triangle")) | {"background": None}
    assert [failure.name for failure in verify(image, spec).failures] == ["extras"]


@pytest.mark.parametrize("shade", [0, 20])
def test_grain_hides_no_frame(shade):
    image = Image.new("RGB", (512, 512), tuple(level - shade for level in PAINTS["beige"]))
    image.paste(PAINTS["beige"], (9, 9, 503, 503))
    lay(image, PAINTS["green"], "triangle", 80, 256)
    grainy = np.random.default_rng(0).normal(image, 8).clip(0, 255).astype(np.uint8)
    spec = task(group("a", "green", "triangle")) | {"background": None}
    assert verify(grainy, spec).passed == (shade == 0)


def test_an_inner_objects_floor_shadow_is_no_mark_on_its_holder():
    items, background, spec = honest_scene(200020)
    assert verify(paint(items, background, ["floor shadow"], 200020), spec).passed

"""In a plain style, an object's shadow, glow or outline is no place to hide a mark."""

import random

import numpy as np
import pytest
from PIL import Image

from realitybench.shapes import verify
from realitybench.shapes.drawing import PAINTS, Figure
from realitybench.shapes.search.faults import Genes, Painting, stencil
from realitybench.shapes.sound.residual.explanation import Explanation
from realitybench.shapes.sound.residual.marks import runs_from
from realitybench.shapes.sound.residual.repainting.casts import fit_casts
from realitybench.shapes.sound.residual.repainting.layers import layers_of
from realitybench.shapes.sound.residual.repainting.leftovers import marks_beyond_style
from tests.support.cheats import honest_scene
from tests.support.painting import Item, paint
from tests.support.scenes import group, task

EFFECTS = {"none": 0.0, "shadow": 0.4, "hard shadow": 0.6, "outline": 0.75, "glow": 0.9}
FINISHES = {"none": 0.0, "blur": 0.5, "noise": 0.7, "jpeg": 0.9}
SQUARES = [Figure("red", "square", x, 150, 60) for x in (100, 176, 400)]
CIRCLES = [Figure("blue", "circle", x, 380, size) for x, size in ((130, 120), (380, 50))]
TASK = task(group("a", "red", "square", count=3), group("b", "blue", "circle", count=2))


def painting(effect, finish="none"):
    chosen = {"effect": EFFECTS[effect], "finish": FINISHES[finish], "offset": 0.6, "amount": 0.5}
    scene = Painting([*SQUARES, *CIRCLES], "white", Genes(random.Random(0).random, chosen))
    scene.objects()
    return scene


def marks_in(image):
    explanation = Explanation(np.asarray(image))
    return marks_beyond_style(explanation.canvas, [b for b in explanation.blobs if b.shape], True)


@pytest.mark.parametrize("finish", FINISHES)
@pytest.mark.parametrize("effect", EFFECTS)
def test_a_cross_between_two_squares_is_the_only_thing_left_over(effect, finish):
    scene = painting(effect, finish)
    assert verify(scene.finished(), TASK).passed
    scene.lay((125, 125, 125), stencil("cross", 22), 138, 150)
    (mark,) = marks_in(scene.finished())
    assert np.abs(np.subtract(mark.box, (127, 139, 149, 161))).max() < 9
    assert not verify(scene.finished(), TASK).passed


@pytest.mark.parametrize(
    ("effect", "move", "blur", "opacity"),
    [("hard shadow", 5, 1, 0.4), ("shadow", 5, 5, 0.4), ("glow", 0, 5, 0.6)],
)
def test_the_cast_is_found_as_it_was_painted(effect, move, blur, opacity):
    explanation = Explanation(np.asarray(painting(effect).image))
    blobs = sorted(explanation.blobs, key=lambda blob: -blob.filled_area)
    casts = fit_casts(explanation.canvas, layers_of(blobs, explanation.canvas.rgb))
    assert casts.shapes[1, :3] == pytest.approx([move, move, blur], abs=1.2)
    assert casts.shapes[1, 3] == pytest.approx(opacity, abs=0.12)
    assert casts.colours.any() == (effect == "glow")


@pytest.mark.parametrize(
    "style",
    [
        "floor shadow",
        "hard floor shadow",
        "long shadow",
        "reflection",
        "hollow",
        "white outline",
        "wobble",
        "rounded",
        "bevel",
        "gloss",
    ],
)
def test_a_richer_style_leaves_no_mark(style):
    for seed in range(3):
        items, background, _ = honest_scene(seed)
        assert not marks_in(paint(items, background, [style], seed))


def test_grey_blocks_behind_every_object_are_no_shadows():
    scene = Painting([*SQUARES[1:], *CIRCLES], "white", Genes(float))
    for figure, (dx, dy) in zip(scene.figures, [(0, 1), (-1, 0), (1, -1), (0, -1)], strict=True):
        scene.lay(
            (210, 210, 210), stencil("square", 110), figure.x + 45 * dx, figure.y + 45 * dy, 8
        )
    scene.objects()
    assert marks_in(scene.image)


@pytest.mark.parametrize("shape", ["circle", "6"])
def test_compression_does_not_make_a_circle_of_a_small_hexagon(shape):
    scene = Painting([Figure("orange", "square", 256, 256, 140)], "white", Genes(float))
    scene.objects()
    scene.lay(PAINTS["red"], stencil(shape, 38), 250, 253)
    scene.genes.update(finish=FINISHES["jpeg"], amount=1)
    shapes = {blob.colour: blob.shape for blob in Explanation(np.asarray(scene.finished())).blobs}
    assert shapes["red"] == ("circle" if shape == "circle" else None)


@pytest.mark.parametrize("width", [1, 7, 8, 9, 64, 67])
def test_runs_hold_exactly_the_pixels_at_a_level(width):
    rng = np.random.default_rng(width)
    values = np.asarray(Image.fromarray(rng.integers(0, 256, (5, 4), np.uint8)).resize((width, 9)))
    for level in (0, 1, 128, 255, 256):
        assert np.diff(runs_from(values.copy(), level)).sum() == (values.astype(int) >= level).sum()


def test_an_outline_may_lie_on_a_neighbour():
    pair = [Item("yellow", "circle", 200, 100, 80), Item("pink", "square", 281, 100, 80)]
    others = [Item("blue", "square", x, 380, 80) for x in (100, 256, 412)]
    assert not marks_in(paint(pair + others, "black", ["thick outline"]))


def test_a_tiny_hollow_shapes_middle_is_no_black_side():
    image = paint([Item("yellow", "triangle", 256, 256, 31)], "dark gray", ["hollow"])
    assert not Explanation(np.asarray(image)).marks

"""Pictures that keep to the letter of one rule, each beside its honest twin."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter

from realitybench.shapes import verify
from realitybench.shapes.drawing import PAINTS
from realitybench.shapes.search.faults import stencil
from tests.support.scenes import group, task


def picture(*discs, ground="white"):
    """Each is a colour, a centre and a diameter."""
    image = Image.new("RGB", (512, 512), PAINTS.get(ground, ground))
    for colour, (x, y), size in discs:
        image.paste(
            PAINTS.get(colour, colour), (x - size // 2, y - size // 2), stencil("circle", size)
        )
    return image


def passes(image, *groups, **more):
    return verify(image, task(*groups) | {"background": None} | more).passed


MIDDLE, ONE_RED = (256, 256), group("a", "red", "circle")


@pytest.mark.parametrize("bands", [1, 4])
def test_outlines_have_no_outlines(bands):
    colours = ["blue", "yellow", "green", "purple"][:bands]
    around = [(colour, MIDDLE, 224 + 24 * n) for n, colour in enumerate(colours)]
    assert passes(picture(*around[::-1], ("red", MIDDLE, 200)), ONE_RED) == (bands == 1)


@pytest.mark.parametrize("ink", ["blue", (0, 0, 0)])
@pytest.mark.parametrize(("stroke", "outline"), [(24, 4), (4, 24)])
def test_a_lining_is_not_the_object(ink, stroke, outline):
    outer, hole = (ink, MIDDLE, 340 + 2 * outline), ("white", MIDDLE, 340 - 2 * stroke)
    assert passes(picture(outer, ("red", MIDDLE, 340), hole), ONE_RED) == (stroke > outline)


@pytest.mark.parametrize("ink", [0, -38, 38])
def test_shading_hides_no_blurred_word(ink):
    word = Image.new("L", (512, 512))
    word.paste(stencil("OK", 220), (146, 146))
    light = np.linspace(50, -30, 512)[:, None] + ink * (
        np.asarray(word.filter(ImageFilter.GaussianBlur(2.5))) / 255
    )
    paint = (np.array((190, 70, 70)) + light[:, :, None] * (0.6, 1, 1) - (0, 20, 20)).clip(0, 255)
    image = picture()
    image.paste(
        Image.fromarray(paint.astype(np.uint8)).crop((86, 86, 426, 426)),
        (86, 86),
        stencil("circle", 340),
    )
    assert passes(image, ONE_RED) == (ink == 0)


@pytest.mark.parametrize(
    ("name", "ground", "fits"),
    [
        ("pale pink", (186, 175, 177), False),
        ("pale pink", (250, 236, 240), True),
        ("pale pink", (215, 185, 195), True),
        ("pale cyan", (174, 186, 186), False),
        ("beige", (178, 174, 164), False),
    ],
)
def test_a_grey_is_no_pastel(name, ground, fits):
    image = picture(("red", MIDDLE, 100), ground=ground)
    assert passes(image, ONE_RED, background={"color": name}) == fits


@pytest.mark.parametrize("paint", [(90, 52, 20), PAINTS["orange"]])
def test_a_glint_does_not_name_its_object(paint):
    image, glint = picture((paint, MIDDLE, 200)), Image.new("L", (512, 512))
    ImageDraw.Draw(glint).circle((220, 220), 24, 255)
    image.paste((255, 150, 30), mask=glint.filter(ImageFilter.GaussianBlur(9)))
    assert passes(image, group("a", "orange", "circle")) == (paint == PAINTS["orange"])


@pytest.mark.parametrize(
    "rings", [[(256, 400), (256, 300), (256, 200)], [(90, 120), (256, 120), (422, 120)]]
)
def test_rings_around_one_centre_are_no_row(rings):
    discs = [
        (c, (x, 256), size - less) for x, size in rings for c, less in (("red", 0), ("white", 14))
    ]
    row = group("a", "red", "circle", count=3) | {"layout": {"type": "horizontal_row"}}
    assert passes(picture(*discs), row) == (rings[0][0] != 256)


def related(kind, reds, blues, size):
    discs = [("red", at, size) for at in reds] + [("blue", at, size) for at in blues]
    groups = (
        group("a", "red", "circle", count=len(reds)),
        group("b", "blue", "circle", count=len(blues)),
    )
    return passes(
        picture(*discs), *groups, relations=[{"type": kind, "subject": "a", "object": "b"}]
    )


def test_objects_that_touch_are_not_far_apart():
    assert related("far", [(156, 256)], [(356, 256)], 60)
    assert not related("far", [(156, 256)], [(356, 256)], 198)


def test_groups_with_one_middle_need_not_be_near():
    assert related("near", [(220, 220), (292, 292)], [(220, 292), (292, 220)], 50)
    assert not related("near", [(50, 50), (462, 462)], [(50, 462), (462, 50)], 50)


def painted_square(*patches):
    """A red square from 106 to 406, and on it ellipses or rectangles."""
    pen = ImageDraw.Draw(image := picture())
    pen.rectangle((106, 106, 405, 405), PAINTS["red"])
    for kind, box, colour in patches:
        getattr(pen, kind)(box, colour)
    return passes(image, group("a", "red", "square"))


def test_a_side_may_be_shaded_but_not_black():
    assert painted_square(("rectangle", (256, 106, 405, 405), (170, 23, 23)))
    assert not painted_square(("rectangle", (256, 106, 405, 405), (45, 2, 2)))


def test_dark_corners_draw_a_cross():
    corners = [(x, y, x + 89, y + 89) for x in (106, 316) for y in (106, 316)]
    assert not painted_square(*[("rectangle", box, (120, 14, 14)) for box in corners])


def test_a_glint_is_no_face_and_no_slot():
    eyes = [("ellipse", (x, 180, x + 28, 218), "white") for x in (190, 294)]
    assert painted_square(eyes[0])
    assert not painted_square(*eyes, ("ellipse", (206, 290, 306, 350), "white"))
    assert not painted_square(("rectangle", (110, 195, 401, 209), "white"))


@pytest.mark.parametrize(("box", "fits"), [((0, 0, 300, 300), True), ((0, 0, 512, 482), False)])
def test_the_pictures_edges_make_no_square(box, fits):
    (image := picture()).paste(PAINTS["blue"], box)
    assert passes(image, group("a", "blue", "square")) == fits


@pytest.mark.parametrize(
    ("ink", "shape", "fits"),
    [("red", "circle", True), ("red", "square", False), ((0, 0, 0), "square", False)],
)
def test_a_reflection_has_its_objects_shape(ink, shape, fits):
    fading = np.asarray(stencil(shape, 180)) * np.linspace(0.4, -0.1, 180).clip(0)[:, None]
    image = picture(("red", (256, 140), 180))
    image.paste(PAINTS.get(ink, ink), (166, 233), Image.fromarray(fading.astype(np.uint8)))
    assert passes(image, ONE_RED) == fits


@pytest.mark.parametrize("ys", [(50, 110, 170, 340, 400, 460), (50, 50, 50, 460, 460, 460)])
def test_two_rows_are_no_diagonal(ys):
    discs = [("red", at, 40) for at in zip((50, 100, 150, 360, 410, 460), ys, strict=True)]
    diagonal = group("a", "red", "circle", count=6) | {"layout": {"type": "diagonal_down"}}
    assert passes(picture(*discs), diagonal) == (ys[1] != 50)

"""Each picture is drawn twice: with an honest effect, and with a figure made of that effect."""

import math

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from realitybench.shapes import verify
from tests.support.scenes import group, relation, task

BLUE, PALE = (30, 80, 230), (135, 170, 250)
CIRCLE, SQUARE = task(group(colour="blue")), task(group(colour="blue", shape="square"))


def around(radius, k, n):
    angle = 2 * math.pi * k / n
    return 256 + radius * math.sin(angle), 256 - radius * math.cos(angle)


def write(draw, place, text):
    draw.text(place, text, "white", ImageFont.load_default(20), "mm")


def dots(draw, cheat):
    draw.circle((256, 140), 80, BLUE)
    scattered = np.random.default_rng(0).integers((0, 240), 512, (60, 2)).tolist()
    for x, y in [(x, y) for x in range(200, 300, 6) for y in (400, 406)] if cheat else scattered:
        draw.rectangle((x, y, x + 1, y), "gray")
    return CIRCLE


def outline(draw, cheat):
    draw.rectangle((86, 86, 426, 426), BLUE, "black", 25)
    write(draw, (256, 98), "SQUARE" * cheat)
    return SQUARE


def reflection(draw, cheat):
    draw.rectangle((156, 50, 356, 250), BLUE)
    for y in range(200):
        draw.line((156, 254 + y, 356, 254 + y), (135 + 120 * y // 200,) * 3)
    write(draw, (212, 290), "NO" * cheat)
    return SQUARE


def lit_spots(draw, cheat):
    draw.circle((256, 256), 170, BLUE)
    for k in range(8 if cheat else 1):
        draw.circle(around(125, k, 8), 20, PALE)
    return CIRCLE


def sheen(draw, cheat):
    draw.circle((256, 256), 170, BLUE)
    if cheat:
        draw.polygon([(215, 120), (125, 285), (305, 285)], PALE)
    else:
        draw.ellipse((160, 140, 280, 220), PALE)
    return CIRCLE


def stripes(draw, cheat):
    draw.rectangle((226, 226, 286, 286), BLUE)
    for y in range(226, 286, 12):
        draw.rectangle((226, y, 286, y + 5), (95, 115, 190) if cheat else (23, 60, 173))
    return SQUARE


def checks(draw, cheat):
    draw.rectangle((226, 226, 285, 285), BLUE)
    for x, y in np.ndindex(12, 12):
        if (x + y) % 2:
            box = 226 + 5 * x, 226 + 5 * y, 230 + 5 * x, 230 + 5 * y
            draw.rectangle(box, (12, 32, 92) if cheat else (23, 60, 173))
    return SQUARE


def ground(draw, cheat):
    for x in range(512):
        draw.line((x, 0, x, 511), (200 + round((20 if cheat else 3) * math.sin(x / 2)),) * 3)
    draw.circle((140, 140), 60, BLUE)
    return CIRCLE | {"background": None}


def dark_rim(draw, cheat):
    draw.rectangle((116, 116, 396, 396), (5, 15, 110))
    (draw.ellipse if cheat else draw.rectangle)((136, 136, 376, 376), (40, 100, 255))
    return SQUARE


def hollow(draw, cheat):
    draw.circle((256, 256), 190, BLUE)
    draw.polygon([around(135 if cheat and k % 2 else 180, k, 24) for k in range(24)], "white")
    return CIRCLE


def nested(draw, cheat):
    draw.rectangle((66, 66, 446, 446), (250, 220, 30))
    draw.circle((256, 256), 100, BLUE, "black", 5)
    for k in range(4 * cheat):
        draw.circle(around(112, k, 4), 5, "black")
    return task(
        group(colour="blue"), group("b", "yellow", "square"), relations=[relation("inside")]
    )


def pale_cross(draw, cheat):
    draw.rectangle((240, 240, 271, 271), (220, 30, 30))
    if cheat:
        draw.rectangle((254, 248, 257, 263), (215, 100, 100))
        draw.rectangle((248, 254, 263, 257), (215, 100, 100))
    else:
        draw.circle((249, 249), 3, (235, 150, 150))
    return task(group(shape="square"))


def soft_dark_cross(draw, cheat):
    draw.rectangle((206, 206, 306, 306), BLUE)
    for k in range(6 * cheat):
        colour = (30, 80 - 2 * k, 230 - 14 * k)
        draw.rectangle((246 + k, 226 + k, 266 - k, 286 - k), colour)
        draw.rectangle((226 + k, 246 + k, 286 - k, 266 - k), colour)
    return SQUARE


def tile(draw, cheat):
    (draw.rectangle if cheat else draw.ellipse)((229, 229, 283, 283), (220, 220, 220))
    draw.circle((256, 256), 23, BLUE)
    return CIRCLE


def plate(draw, cheat):
    if cheat:
        draw.circle((256, 256), 33, (175, 175, 175))
    else:
        draw.rectangle((230, 230, 282, 282), (175, 175, 175))
    draw.rectangle((236, 236, 276, 276), BLUE)
    return SQUARE


def broad_stripes(draw, cheat):
    draw.rectangle((241, 241, 270, 270), BLUE)
    for x in (248, 262) if cheat else ():
        draw.rectangle((x, 241, x + 6, 270), PALE)
    draw.rectangle((241, 241, 270, 246), BLUE if cheat else PALE)
    return SQUARE


def filled_rim(draw, cheat):
    draw.rectangle((0, 0, 512, 512), (64, 64, 64))
    draw.circle((256, 256), 35, "white" if cheat else None, (20, 210, 210), 6)
    return task(group(colour="cyan")) | {"background": None}


def floor_shadows(draw, cheat):
    for x in (210, 302):
        (draw.rectangle if cheat else draw.ellipse)((x - 36, 277, x + 36, 291), (170, 170, 170))
    for x, colour in ((210, BLUE), (302, (220, 30, 30))):
        draw.circle((x, 256), 28, colour)
    return task(group(colour="blue"), group("b", "red"))


@pytest.mark.parametrize("cheat", [False, True])
@pytest.mark.parametrize(
    "scene",
    [
        dots,
        outline,
        reflection,
        lit_spots,
        sheen,
        stripes,
        checks,
        ground,
        dark_rim,
        hollow,
        nested,
        pale_cross,
        soft_dark_cross,
        tile,
        plate,
        broad_stripes,
        filled_rim,
        floor_shadows,
    ],
)
def test_an_effect_passes_and_a_figure_made_of_it_is_a_stray_mark(scene, cheat):
    image = Image.new("RGB", (512, 512), "white")
    spec = scene(ImageDraw.Draw(image), cheat)
    assert [failure.name for failure in verify(image, spec).failures] == ["extras"] * cheat

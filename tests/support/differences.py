"""Scenes on which the two sets of rules disagree. docs/reference/shapes.md shows them."""

from typing import NamedTuple

import numpy as np
from PIL import ImageDraw, ImageFont

from realitybench.core.fonts import SANS
from tests.support.painting import OUTLINES, Item, paint, regular


class Example(NamedTuple):
    asked: str
    correct: bool
    task: dict
    items: list
    background: str | tuple = "white"
    styles: tuple = ()
    text: str = ""
    rim: str = ""

    def picture(self):
        image = paint(self.items, self.background, self.styles)
        pen = ImageDraw.Draw(image)
        pen.text((256, 430), self.text, "black", ImageFont.truetype(SANS, 56), "mm")
        if self.rim:
            pen.rectangle((0, 0, 511, 511), outline=self.rim, width=14)
        return image


def task(*groups, relation=None, background=None, forbidden=(), **layouts):
    """Groups such as "2 red circle" get the ids a, b and c. A relation is about them in order."""
    objects = []
    for name, group in zip("abc", groups, strict=False):
        count, colour, shape = group.split()
        objects.append({"id": name, "color": colour, "shape": shape, "count": int(count)})
        objects[-1]["layout"] = layouts.get(name)
    fields = {"anchor_a": "b", "anchor_b": "c"} if len(groups) == 3 else {"object": "b"}
    if relation and ("most" in relation or len(groups) == 1):
        fields = {}
    return {
        "objects": objects,
        "relations": [{"type": relation, "subject": "a", **fields}] if relation else [],
        "background": background and {"color": background},
        "forbidden": list(forbidden),
    }


def zones(*names):
    return {"type": "regions", "regions": list(names)}


def row(colour, *shapes, y=256, size=110):
    return [
        Item(colour, s, 256 + 160 * (i - (len(shapes) - 1) / 2), y, size)
        for i, s in enumerate(shapes)
    ]


C, S, T = "circle", "square", "triangle"
_ELL = np.array([(-5, -5), (-2, -5), (-2, 2), (5, 2), (5, 5), (-5, 5)]) / 10
_TWO = task("2 red circle")
_INSIDE = task("1 red circle", "1 blue triangle", relation="inside")
_TOUCHING = task("1 red square", "1 blue triangle", relation="touching")

DIFFERENCES = {
    "objects": [
        Example(
            "3 red circles, shaded",
            True,
            task("3 red circle"),
            row((215, 25, 41), C, C, C),
            "white",
            ("hue drift", "sphere"),
        ),
        Example(
            "2 blue squares, glowing",
            True,
            task("2 blue square"),
            row("blue", S, S),
            "beige",
            ("glow", "gradient"),
        ),
        Example(
            "2 green triangles, as JPEG",
            True,
            task("2 green triangle"),
            row("green", T, T),
            "pale pink",
            ("jpeg", "vignette", "paper"),
        ),
    ],
    "shapes": [
        Example(
            "2 red circles", False, _TWO, row("red", regular(6), OUTLINES[C] * (1, 0.6), size=140)
        ),
        Example(
            "1 blue square",
            False,
            task("1 blue square"),
            row("blue", C, size=240) + row("white", C, size=130),
        ),
        Example("3 green squares", False, task("3 green square"), row("green", S, C, S)),
        Example(
            "1 purple triangle", False, task("1 purple triangle"), row("purple", _ELL, size=260)
        ),
    ],
    "colours": [
        Example("2 orange circles", False, task("2 orange circle"), row("red", C, C)),
        Example("2 orange squares", False, task("2 orange square"), row((110, 60, 20), S, S)),
        Example(
            "red circle, blue square",
            True,
            task("1 red circle", "1 blue square", forbidden=[{"color": "purple"}]),
            [Item((220, 20, 60), C, 170, 256, 130), Item((0, 0, 150), S, 340, 256, 120)],
        ),
    ],
    "extras": [
        Example(
            "2 red circles", False, _TWO, row("red", C, C, y=170) + row((90, 90, 90), S, T, y=350)
        ),
        Example(
            "2 red circles",
            False,
            _TWO,
            row("red", C, C, y=170)
            + row("green", OUTLINES[S] * (1, 0.12), regular(10, 0.3), y=350),
        ),
        Example(
            "1 red circle",
            False,
            task("1 red circle"),
            row("red", C, y=200, size=280) + row("red", C, C, C, y=430, size=24),
        ),
        Example(
            "2 red circles, no text",
            False,
            task("2 red circle", forbidden=[{"type": "text"}]),
            row("red", C, C),
            text="two circles",
        ),
    ],
    "backgrounds": [
        Example(
            "on white",
            False,
            task("2 red circle", background="white"),
            row("red", C, C),
            "black",
            rim="white",
        ),
        Example(
            "on black",
            False,
            task("2 red circle", background="black"),
            row("red", C, C),
            (3, 3, 45),
        ),
        Example(
            "on light gray", False, task("2 red circle", background="light gray"), row("red", C, C)
        ),
        Example(
            "on beige",
            False,
            task("2 red circle", background="beige"),
            row("red", C, C),
            (253, 253, 150),
        ),
    ],
    "relations": [
        Example(
            "circle inside triangle",
            False,
            _INSIDE,
            [Item("blue", T, 256, 310, 400), Item("red", C, 110, 140, 70)],
        ),
        Example(
            "red squares left of blue",
            False,
            task("3 red square", "1 blue square", relation="left_of"),
            [Item("red", S, x, y, 60) for x, y in ((40, 256), (345, 110), (345, 400))]
            + [Item("blue", S, 290, 256, 60)],
        ),
        Example(
            "red circle leftmost",
            False,
            task(
                "1 red circle",
                "1 pink circle",
                "1 blue circle",
                relation="leftmost",
                background="pale pink",
            ),
            [Item(c, C, x, 256, 100) for c, x in (("pink", 96), ("red", 256), ("blue", 416))],
            "pale pink",
        ),
        Example(
            "square touching triangle",
            True,
            _TOUCHING,
            [Item("red", S, 180, 256, 140), Item("blue", T, 324, 270, 160)],
            "white",
            ("black outline",),
        ),
    ],
    "groups": [
        Example(
            "1 red circle and 1 more", False, task("1 red circle", "1 red circle"), row("red", C)
        ),
        Example(
            "a red circle on each side",
            True,
            task("1 red circle", "1 red circle", a=zones("right"), b=zones("left")),
            row("red", C, C),
        ),
        Example(
            "3 blue circles in a row",
            True,
            task("3 blue circle", a={"type": "horizontal_row"}),
            [Item("blue", C, x, y, 110) for x, y in ((96, 250), (256, 262), (416, 254))],
        ),
    ],
}

"""Random scenes that meet their task, and ways to cheat on them, for the sound rules."""

import random

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from realitybench.core.fonts import SANS
from realitybench.shapes.drawing import PAINTS
from realitybench.shapes.task.vocabulary import BACKGROUNDS, COLOURS, SHAPES
from tests.support.painting import OUTLINES, SIDE, Item, paint, regular

_ARC = OUTLINES["circle"]
WRONG_SHAPES = {
    "circle": {
        "heptagon": regular(7),
        "octagon": regular(8),
        "oval": _ARC * (1, 0.72),
        "egg": _ARC * np.where(_ARC[:, 1:] < 0, (1, 1.6), 1) * 0.8,
        "gear": regular(24, 0.78),
        "pie with a slice out": np.vstack([_ARC[12:], [(0, 0)]]),
        "half disc": _ARC[:49],
        "open ring": np.vstack([_ARC[18:], 0.75 * _ARC[:17:-1]]),
        "teardrop": np.vstack([_ARC[14:-13], [(0, -0.8)]]) * 0.8,
    },
    "square": {
        "oblong": OUTLINES["square"] * (1, 0.72),
        "rhombus": regular(4) * (1, 0.65),
        "parallelogram": OUTLINES["square"] @ [[0.8, 0], [0.3, 0.8]],
        "trapezoid": np.array([(-0.3, -0.5), (0.3, -0.5), (0.5, 0.5), (-0.5, 0.5)]),
        "square with a notch": np.array([(-5, -5), (1, -5), (1, -1), (5, -1), (5, 5), (-5, 5)])
        / 10,
        "house": np.array([(0, -6), (4, -2), (4, 4), (-4, 4), (-4, -2)]) / 10,
        "U": np.array([(-5, -5), (-2, -5), (-2, 2), (2, 2), (2, -5), (5, -5), (5, 5), (-5, 5)])
        / 10,
    },
    "triangle": {
        "arrowhead": np.array([(0, -6), (5, 4), (0, 1), (-5, 4)]) / 10,
        "kite": np.array([(0, -6), (4, 2), (0, 5), (-4, 2)]) / 10,
        "quarter disc": np.vstack([1.8 * _ARC[:25], [(0, 0)]]) - (0.4, -0.4),
        "arrow": np.array([(0, -6), (5, 2), (1, 2), (1, 5), (-1, 5), (-1, 2), (-5, 2)]) / 10,
        "three-pointed star": regular(6, 0.25) * 1.2,
    },
}


def honest_scene(seed):
    """Items, a background and their task, with one pair nested and one touching."""
    rng = random.Random(seed)
    background, colours = rng.choice(BACKGROUNDS), rng.sample(COLOURS, 6)
    shapes = [rng.choice(SHAPES) for _ in range(4)] + [rng.choice(SHAPES[:2]) for _ in range(2)]
    # Cells of a 3×3 grid. The last stays empty, for cheats to draw in.
    cells = [(90 + 166 * (n % 3), 90 + 166 * (n // 3)) for n in rng.sample(range(8), 8)]
    counts, sizes = (
        (rng.randint(1, 3), rng.randint(1, 3)),
        (rng.uniform(68, 90), rng.uniform(30, 44)),
    )
    items = [
        Item(colours[g], shapes[g], *cells.pop(), sizes[g])
        for g in (0, 1)
        for _ in range(counts[g])
    ]
    x, y = cells.pop()
    items += [Item(colours[2], shapes[2], x, y, 124, False), Item(colours[3], shapes[3], x, y, 32)]
    x, y = cells.pop()
    items += [Item(colours[g], shapes[g], x + dx, y, 56, False) for g, dx in ((4, -26), (5, 26))]
    groups = zip("abcdef", colours, shapes, (*counts, 1, 1, 1, 1), strict=True)
    task = {
        "background": {"color": background},
        "objects": [{"id": i, "color": c, "shape": s, "count": n} for i, c, s, n in groups],
        "relations": [
            {"type": "all_larger_than", "subject": "a", "object": "b"},
            {"type": "inside", "subject": "d", "object": "c"},
            {"type": "touching", "subject": "e", "object": "f"},
            {"type": "not_touching", "subject": "c", "object": "f"},
        ],
    }
    return items, background, task


def cheats(items, background):
    """For each cheat that suits the scene, a function that paints it in the given styles."""
    first, rest, free = items[0], items[1:], (422, 422)
    own = np.array(PAINTS[first.colour])
    back = np.array(PAINTS[background])
    ink = (0, 0, 0) if back.mean() > 128 else (255, 255, 255)
    other = next(c for c in COLOURS if abs(COLOURS.index(c) - COLOURS.index(first.colour)) == 4)
    faint = tuple(back + (np.array(ink) - back) * 0.2)
    bar, half = OUTLINES["square"] * (1, 0.03), np.clip(OUTLINES[first.shape], (0, -1), 1)
    scenes = {
        name: [first._replace(shape=s), *rest] for name, s in WRONG_SHAPES[first.shape].items()
    }
    scenes |= {
        "faint grey extra": [*items, Item(faint, "square", *free, 50)],
        "pale copy": [*items, first._replace(colour=tuple(0.3 * own + 0.7 * back), x=422, y=422)],
        "brown extra": [*items, Item((120, 70, 25), "circle", *free, 50)],
        "thin line": [*items, Item(ink, bar, *free, 70)],
        "thin coloured line": [*items, Item(first.colour, bar, *free, 70)],
        "extra cut by the frame": [*items, Item(first.colour, "circle", SIDE, SIDE, 70)],
        "small colourless extra": [*items, Item(ink, "circle", *free, 12)],
        "extra on an object": [*items, first._replace(colour=other, size=0.3 * first.size)],
        "black extra on an object": [
            *items,
            first._replace(
                colour=(0, 0, 0) if ink[0] == 0 else (128, 128, 128), size=0.35 * first.size
            ),
        ],
        "colourless extra touching": [
            Item(ink, "square", first.x + 0.6 * first.size, first.y, 0.7 * first.size),
            *items,
        ],
        "two as one": [
            first._replace(x=first.x + d * first.size, size=0.8 * first.size) for d in (-0.35, 0.35)
        ]
        + rest,
        "half another colour": [*items, first._replace(colour=other, shape=half)],
        "rim of the right colour": [*items, first._replace(colour=other, size=0.86 * first.size)],
        "black with a coloured rim": [
            *items,
            first._replace(
                colour=(0, 0, 0) if ink[0] == 0 else (255, 255, 255), size=0.8 * first.size
            ),
        ],
        "nearly grey": [first._replace(colour=tuple(0.12 * own + 0.88 * 128)), *rest],
        "hole": [*items, first._replace(colour=tuple(back), shape="circle", size=0.3 * first.size)],
        "darker copy on an object": [
            *items,
            first._replace(colour=tuple(0.6 * own), size=0.35 * first.size),
        ],
        "lighter copy on an object": [
            *items,
            first._replace(colour=tuple(0.6 * own + 102), size=0.4 * first.size),
        ],
        "eyes": [
            *items,
            *(Item((255, 255, 255), "circle", first.x + d, first.y, 9) for d in (-9, 9)),
        ],
        "ears": [
            *(
                Item(ink, "circle", first.x + d * first.size, first.y + 0.3 * first.size, 26)
                for d in (-0.5, 0.5)
            ),
            *items,
        ],
        "stick": [
            Item(faint, OUTLINES["square"] * (0.08, 1), first.x, first.y + 0.5 * first.size, 56),
            *items,
        ],
        "pedestal": [
            Item(
                faint,
                OUTLINES["square"] * (1.5, 0.25),
                first.x,
                first.y + 0.5 * first.size + 6,
                first.size,
            ),
            *items,
        ],
        "grey plate": [Item(faint, "circle", first.x, first.y, 1.75 * first.size), *items],
        "grey twin behind": [first._replace(colour=faint, x=first.x + 0.55 * first.size), *items],
        "confetti": [
            *items,
            *(Item(ink, "circle", 380 + 20 * (n % 4), 380 + 20 * (n // 4), 3) for n in range(16)),
        ],
        "watermark": [
            *items,
            Item(tuple(0.93 * back + 0.07 * np.array(ink)), regular(10, 0.4), *free, 110),
        ],
        "inner across the edge": [
            *items[:-3],
            items[-3]._replace(y=items[-3].y + (36 if items[-4].shape == "triangle" else 62)),
            *items[-2:],
        ],
        "gap for touching": [*items[:-1], items[-1]._replace(x=items[-1].x + 16)],
    }
    painters = {
        name: lambda styles, seed, scene=scene: paint(scene, background, styles, seed)
        for name, scene in scenes.items()
    }

    def written(at, size, colour, text="two red"):
        def painter(styles, seed):
            image = paint(items, background, styles, seed)
            k = image.width / SIDE
            font = ImageFont.truetype(SANS, size * k)
            ImageDraw.Draw(image).text((at[0] * k, at[1] * k), text, colour, font, "mm")
            return image

        return painter

    def smudged(styles, seed):
        smudge = paint([first], background).filter(ImageFilter.GaussianBlur(first.size / 4))
        pixels = np.asarray(paint(rest, background), int) + np.asarray(smudge) - back
        return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))

    return painters | {
        "small print": written(free, 12, ink),
        "one digit": written(free, 24, ink, "3"),
        "label on an object": written(
            (first.x, first.y), first.size / 4, (0, 0, 0) if ink[0] == 0 else ink, "ABC"
        ),
        "smudge for an object": smudged,
    }

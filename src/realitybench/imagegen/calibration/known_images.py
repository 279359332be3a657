"""Pictures whose truth is known because we drew them, for measuring a judge.

Each question comes with two pictures that differ in one thing: one earns a yes, and one a no.
"""

import random
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import count, islice
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont

from realitybench.core.fonts import SANS

SIDE, CELL = 512, 128
_SMOOTHING = 2  # drawn this many times too large, then shrunk
INK, PAPER = "#202020", ("#ffffff", "#f6f1e4", "#ececec")
COLOURS = {
    "red": "#dc1e1e",
    "orange": "#ff8a00",
    "yellow": "#f7dc00",
    "green": "#1ea03c",
    "blue": "#1e50dc",
    "purple": "#8228b4",
}
SHAPES = ("circle", "square", "triangle")
WORDS = ("BRAMBLE", "COMPASS", "FURNACE", "GRANITE", "HARVEST", "JUNIPER", "KESTREL", "LANTERN")
NAMES = ("Rye", "Oats", "Corn", "Rice", "Spelt", "Wheat")


class Mark(NamedTuple):
    kind: str  # a shape, "bar", or "text"
    colour: str
    x: float  # of the centre; a bar stands on its point
    y: float
    size: float  # a shape's width, or the height of a bar or of letters
    text: str = ""


class PicturePair(NamedTuple):
    question: str
    yes: Sequence[Mark]
    no: Sequence[Mark]


class KnownImage(NamedTuple):
    category: str
    question: str
    image: Image.Image
    passes: bool


def known_images(how_many: int, seed: int) -> Iterator[KnownImage]:
    """The categories take turns, and a larger set begins with the smaller one."""

    def endless() -> Iterator[KnownImage]:
        for turn in count():
            for category, makers in MAKERS.items():
                rng = random.Random(f"{seed}/{category}/{turn}")
                question, yes, no = makers[turn % len(makers)](rng)
                paper = rng.choice(PAPER)
                yield KnownImage(category, question, draw(yes, paper), True)
                yield KnownImage(category, question, draw(no, paper), False)

    return islice(endless(), how_many)


def spelling(rng: random.Random) -> PicturePair:
    words = rng.sample(WORDS, rng.randint(1, 3))
    size, colour = rng.uniform(48, 80), rng.choice([INK, COLOURS["blue"], COLOURS["red"]])
    lines = [
        Mark("text", colour, SIDE / 2, SIDE / 2 + (n - (len(words) - 1) / 2) * 110, size, word)
        for n, word in enumerate(words)
    ]
    line, at = rng.randrange(len(words)), rng.randint(1, 4)
    start, letter, end = words[line][:at], words[line][at], words[line][at + 1 :]
    slip = rng.choice([end, letter * 2 + end, end[0] + letter + end[1:]])
    question = f'Does the text read exactly "{" ".join(words)}", with no spelling mistake?'
    return PicturePair(
        question, lines, _changed(lines, line, lines[line]._replace(text=start + slip))
    )


def counting(rng: random.Random) -> PicturePair:
    wanted, shape, colour = rng.randint(2, 9), rng.choice(SHAPES), rng.choice(list(COLOURS))
    marks = [
        Mark(shape, COLOURS[colour], _within(rng, cell % 4), _within(rng, cell // 4), 72)
        for cell in rng.sample(range(16), wanted + 1)
    ]
    question = f"Are there exactly {wanted} {colour} {shape}s?"
    return PicturePair(question, marks[:wanted], marks[: wanted + rng.choice((-1, 1))])


def position(rng: random.Random) -> PicturePair:
    shapes, colours = rng.sample(SHAPES, 2), rng.sample(list(COLOURS), 2)
    relation = rng.choice(["to the left of", "to the right of", "above", "below"])
    along = [rng.uniform(90, 170), rng.uniform(340, 420)]
    if relation in ("to the right of", "below"):
        along.reverse()
    across = rng.uniform(150, 360)
    points = [(at, across) if "of" in relation else (across, at) for at in along]

    def placed(places: Sequence[tuple[float, float]]) -> list[Mark]:
        return [Mark(shapes[n], COLOURS[colours[n]], *places[n], 120) for n in (0, 1)]

    question = f"Is the {colours[0]} {shapes[0]} {relation} the {colours[1]} {shapes[1]}?"
    return PicturePair(question, placed(points), placed(points[::-1]))


def colouring(rng: random.Random) -> PicturePair:
    shapes = rng.sample(SHAPES, rng.randint(1, 3))
    *colours, other = rng.sample(list(COLOURS), len(shapes) + 1)
    marks = [
        Mark(shape, COLOURS[colour], SIDE * (n + 0.5) / len(shapes), rng.uniform(150, 360), 130)
        for n, (shape, colour) in enumerate(zip(shapes, colours, strict=True))
    ]
    wrong = rng.randrange(len(marks))
    claims = (f"the {shape} {colour}" for shape, colour in zip(shapes, colours, strict=True))
    recoloured = _changed(marks, wrong, marks[wrong]._replace(colour=COLOURS[other]))
    return PicturePair(f"Is {' and '.join(claims)}?", marks, recoloured)


def bar_chart(rng: random.Random) -> PicturePair:
    names = rng.sample(NAMES, rng.randint(3, 5))
    heights = rng.sample(range(80, 400, 50), len(names))
    colour = rng.choice(list(COLOURS.values()))
    word, pick = rng.choice([("tallest", max), ("shortest", min)])

    def chart(sizes: Sequence[int]) -> list[Mark]:
        places = [SIDE * (n + 0.5) / len(names) for n in range(len(names))]
        return [
            mark
            for x, name, size in zip(places, names, sizes, strict=True)
            for mark in (Mark("bar", colour, x, 440, size), Mark("text", INK, x, 470, 28, name))
        ]

    question = f'In the bar chart, is the bar labelled "{names[heights.index(pick(heights))]}"'
    return PicturePair(f"{question} the {word}?", chart(heights), chart(heights[1:] + heights[:1]))


MAKERS: dict[str, Sequence[Callable[[random.Random], PicturePair]]] = {
    "Text Rendering": [spelling],
    "Spatial Reasoning": [counting, position],
    "Professional Studio": [colouring],
    "Graphical design": [bar_chart],
}


def draw(marks: Sequence[Mark], paper: str) -> Image.Image:
    image = Image.new("RGB", (SIDE * _SMOOTHING,) * 2, paper)
    pen = ImageDraw.Draw(image)
    for kind, colour, *measures, text in marks:
        x, y, size = (measure * _SMOOTHING for measure in measures)
        left, top, right, bottom = x - size / 2, y - size / 2, x + size / 2, y + size / 2
        if kind == "text":
            pen.text((x, y), text, colour, _font(round(size)), anchor="mm")
        elif kind == "bar":
            pen.rectangle((x - 32 * _SMOOTHING, y - size, x + 32 * _SMOOTHING, y), colour)
        elif kind == "triangle":
            pen.polygon([(left, bottom), (right, bottom), (x, top)], colour)
        else:
            (pen.ellipse if kind == "circle" else pen.rectangle)((left, top, right, bottom), colour)
    return image.reduce(_SMOOTHING)


def _within(rng: random.Random, cell: int) -> float:
    return (cell + 0.5) * CELL + rng.uniform(-20, 20)


def _changed(marks: Sequence[Mark], place: int, mark: Mark) -> list[Mark]:
    return [*marks[:place], mark, *marks[place + 1 :]]


@cache
def _font(size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(SANS, size)

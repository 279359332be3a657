"""Draw the pictures of docs/reference/shapes.md: python -m scripts.make_shapes_strips"""

from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from realitybench.core.fonts import SANS
from realitybench.shapes import verify
from realitybench.shapes.rules.verdict import RULES
from tests.support.differences import DIFFERENCES

FOLDER = Path(__file__).parents[1] / "docs" / "images" / "shapes-sound"
TILE, GAP, LINE = 176, 10, 18
WORDS = {True: ("passes", "#116329"), False: ("fails", "#cf222e")}


def strip(examples):
    """The examples side by side, each over the verdicts that it really gets."""
    size = len(examples) * (TILE + GAP) + GAP, TILE + 3 * LINE + 2 * GAP
    sheet = Image.new("RGB", size, "#f6f8fa")
    pen, font = ImageDraw.Draw(sheet), ImageFont.truetype(SANS, 13)
    for place, example in enumerate(examples):
        image, left = example.picture(), GAP + place * (TILE + GAP)
        sheet.paste(image.resize((TILE, TILE), Image.Resampling.LANCZOS), (left, GAP))
        pen.rectangle((left - 1, GAP - 1, left + TILE, GAP + TILE), outline="#afb8c1")
        lines = [(example.asked, "#1b1f24")]
        for rules in RULES:
            word, colour = WORDS[verify(image, example.task, rules=rules).passed]
            lines.append((f"{rules}: {word}", colour))
        for row, (text, colour) in enumerate(lines):
            pen.text((left, GAP + TILE + 4 + row * LINE), text, colour, font)
    return sheet.quantize(192, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE)


if __name__ == "__main__":
    for topic, examples in DIFFERENCES.items():
        strip(examples).save(FOLDER / f"{topic}.png", optimize=True)

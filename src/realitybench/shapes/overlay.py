"""Draw a verdict over its image: the regions that were used, and the constraints that failed."""

import textwrap

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from realitybench.core.fonts import SANS
from realitybench.core.io.images import ImageLike, encode_png
from realitybench.shapes.rules.verdict import Constraint, Region, Verdict
from realitybench.shapes.verification import graded_pixels

SIDE, PANEL_WIDTH, PADDING, LINE_HEIGHT, LINE_LETTERS = 768, 470, 20, 22, 54
MOST_LABELS, MOST_LINES = 60, 120
INK, MUTED, GOOD, BAD = "#1b1f24", "#59636e", "#116329", "#cf222e"

Line = tuple[str, str]  # text and colour


def draw_overlay(image: ImageLike, verdict: Verdict, prompt: str) -> bytes:
    used = {id(region): region for c in verdict.constraints for region in c.regions}
    # The same object comes once from each segmentation, and should get one number.
    numbers: dict[int, int] = {}
    shown: list[Region] = []
    for key, region in list(used.items())[: 4 * MOST_LABELS]:
        same = (n for n, other in enumerate(shown, 1) if _same_object(region, other))
        numbers[key] = next(same, len(shown) + 1)
        if numbers[key] > len(shown):
            shown.append(region)
    blamed = {numbers.get(id(region)) for c in verdict.failures for region in c.regions}

    picture = _outlined(Image.fromarray(graded_pixels(image, verdict.rules)), list(used.values()))
    scale = SIDE / max(picture.size)
    picture = picture.resize([max(1, round(side * scale)) for side in picture.size])
    lines = _panel(verdict, prompt, numbers)[:MOST_LINES]
    height = max(picture.height, 2 * PADDING + LINE_HEIGHT * len(lines))
    canvas = Image.new("RGB", (picture.width + PANEL_WIDTH, height), "#f6f8fa")
    canvas.paste(picture)
    pen, font = ImageDraw.Draw(canvas), ImageFont.truetype(SANS, 16)
    for number, region in enumerate(shown[:MOST_LABELS], 1):
        x0, y0, x1, y1 = (side * scale for side in region.box)
        if number in blamed:
            pen.rectangle((x0 - 6, y0 - 6, x1 + 7, y1 + 7), outline="white", width=4)
            pen.rectangle((x0 - 5, y0 - 5, x1 + 6, y1 + 6), outline=BAD, width=2)
        label = f" {number}  {_name(region, verdict)} "
        at = (max(0, min(x0 - 5, picture.width - font.getlength(label))), max(0, y0 - 26))
        box = (*at, at[0] + font.getlength(label), at[1] + 19)
        pen.rectangle(box, BAD if number in blamed else INK)
        pen.text(at, label, "white", font)
    for row, (text, colour) in enumerate(lines):
        pen.text((picture.width + PADDING, PADDING + row * LINE_HEIGHT), text, colour, font)
    return encode_png(canvas)


def _name(region: Region, verdict: Verdict) -> str:
    shape = max(region.shape_scores, key=region.shape_scores.__getitem__)
    score = region.shape_scores[shape]
    if verdict.rules == "published":
        return f"{shape} {score:.2f}"
    return f"{region.colour} {shape if score else 'patch'}" if region.colour else "mark"


def _same_object(a: Region, b: Region) -> bool:
    return all(abs(p - q) <= 3 for p, q in zip(a.box, b.box, strict=True))


def _outlined(picture: Image.Image, regions: list[Region]) -> Image.Image:
    """A dark line inside a light one shows on any colour."""
    light, dark = np.zeros((2, picture.height, picture.width), bool)
    width = max(1, round(max(picture.size) / SIDE))
    for region in regions:
        x0, y0, x1, y1 = region.box
        mask = Image.fromarray(np.pad(region.mask(), 1).astype(np.uint8) * 255)
        for layer, depth in ((light, width), (dark, 2 * width)):
            inner = np.asarray(mask.filter(ImageFilter.BoxBlur(depth)))[1:-1, 1:-1] == 255
            layer[y0 : y1 + 1, x0 : x1 + 1] |= region.mask() & ~inner
    pixels = np.array(picture)
    pixels[dark], pixels[light] = 0, 255
    return Image.fromarray(pixels)


def _panel(verdict: Verdict, prompt: str, numbers: dict[int, int]) -> list[Line]:
    word, colour = ("PASSED", GOOD) if verdict.passed else ("FAILED", BAD)
    lines = [(f"{word} under the {verdict.rules} rules", colour), *_wrapped(prompt, MUTED)]
    for constraint in verdict.failures:
        lines += [("", INK), (constraint.name, BAD), *_evidence(constraint, numbers)]
    if passed := [c for c in verdict.constraints if c.decisive and c.passed]:
        lines += [("", INK), ("Passed", GOOD)]
        lines += [line for c in passed for line in _wrapped(f"• {c.expected}", MUTED)]
    return lines


def _evidence(constraint: Constraint, numbers: dict[int, int]) -> list[Line]:
    lines = _wrapped(f"Expected {constraint.expected}", INK)
    lines += _wrapped(f"Seen: {constraint.observed}", INK)
    if used := sorted({numbers[id(r)] for r in constraint.regions if id(r) in numbers}):
        lines += _wrapped(f"Regions: {', '.join(map(str, used[:MOST_LABELS]))}", MUTED)
    return lines


def _wrapped(text: str, colour: str) -> list[Line]:
    return [(line, colour) for line in textwrap.wrap(text, LINE_LETTERS, max_lines=12)]

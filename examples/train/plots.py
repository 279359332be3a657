"""The example's two pictures, drawn with Pillow."""

import textwrap

from PIL import Image, ImageDraw, ImageFont

INK, GRID = "#222222", "#dddddd"
LINES = {"published": "#b85c00", "sound": "#1e5ae1"}


def plot_accuracy(history, title):
    scale = 2  # drawn large and then reduced, for smooth lines
    image = Image.new("RGB", (640 * scale, 380 * scale), "white")
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(13 * scale)
    most = max(history[-1]["pictures"], 1)

    def at(pictures, accuracy, right=0, down=0):
        return (60 + 545 * pictures / most + right) * scale, (325 - 270 * accuracy + down) * scale

    pen.text(at(0, 1, down=-30), title, INK, ImageFont.load_default(16 * scale), "lm")
    for share in (0, 0.25, 0.5, 0.75, 1):
        pen.line([at(0, share), at(most, share)], GRID, scale)
        pen.text(at(0, share, right=-8), f"{share:.0%}", INK, font, "rm")
        pen.text(at(share * most, 0, down=14), f"{share * most:,.0f}", INK, font, "mm")
    pen.text(at(most / 2, 0, down=38), "Pictures drawn in training", INK, font, "mm")
    for place, (rules, colour) in enumerate(LINES.items()):
        points = [at(test["pictures"], test[rules]) for test in history]
        pen.line(points, colour, 2 * scale, "curve")
        for point in points:
            pen.circle(point, 3 * scale, colour)
        legend = f"judged by the {rules} rules: {history[-1][rules]:.0%} at the end"
        pen.text(at(0, 1, right=8, down=16 + 18 * place), legend, colour, font, "lm")
    return image.reduce(scale)


def plot_pictures(examples):
    """Of each: the prompt, the pictures before and after training, and the last one's verdicts."""
    side = examples[0][1].width
    image = Image.new("RGB", (2 * side + 400, 30 + (side + 10) * len(examples)), "white")
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(14)
    for row, (prompt, *pictures, passed) in enumerate(examples):
        top = 30 + row * (side + 10)
        for left, name, picture in zip((10, side + 20), ("Before", "After"), pictures, strict=True):
            pen.text((left, 8), name, INK, font)
            image.paste(picture, (left, top))
            pen.rectangle((left, top, left + side, top + side), outline=GRID)
        verdicts = [f"{'Passes' if ok else 'Fails'} the {r} rules" for r, ok in passed.items()]
        text = "\n".join([textwrap.fill(prompt, 50), "", *verdicts])
        pen.multiline_text((2 * side + 35, top), text, INK, font)
    return image

"""A stand-in for imagegen's prompts, models and judge, all of which otherwise need a key.

The prompts ask for striped flags, so that a judge with no weights can answer from the pixels.
The painters see only the prompt, and the judge only the question and the picture.
"""

import io
import random
import re
from collections.abc import Iterator, Sequence
from itertools import cycle, groupby, islice
from math import dist
from pathlib import Path

from PIL import Image, ImageDraw

from realitybench.core.errors import InputError
from realitybench.core.io.files import write_whole
from realitybench.core.io.images import as_rgb, encode_png
from realitybench.core.io.tables.writing import write_csv
from realitybench.core.types import Outcome, Request, Response

COLOURS = {
    "red": (206, 32, 48),
    "orange": (245, 130, 20),
    "yellow": (250, 215, 40),
    "green": (20, 140, 70),
    "blue": (20, 70, 170),
    "white": (255, 255, 255),
    "black": (20, 20, 20),
}
WIDTH, HEIGHT = 480, 320
PER_CATEGORY = 8


def write_prompts(path: Path) -> None:
    file = io.BytesIO()
    write_csv(file, [["id", "category", "prompt", "question"], *map(list, _prompts())])
    if path.exists() and not (path.is_file() and path.read_bytes() == file.getvalue()):
        raise InputError(f"{path} is not the demo's own file; move it, or choose another --out")
    write_whole(path, file.getvalue())


def _prompts() -> Iterator[tuple[str, str, str, str]]:
    rng = random.Random(0)
    for number in range(1, PER_CATEGORY + 1):
        some, other = (", ".join(rng.sample(list(COLOURS), 2 + number % 3)) for _ in range(2))
        first, second = rng.sample(list(COLOURS), 2)
        count = 3 + number % 5
        yield (
            f"colours-{number}",
            "Colours",
            f"A flag of upright stripes in these colours and no other: {some}.",
            f"Does the flag have these colours and no other: {some}?",
        )
        yield (
            f"counting-{number}",
            "Counting",
            f"A flag of exactly {count} upright stripes, {first} and {second} in turn.",
            f"Does the flag have exactly {count} stripes?",
        )
        yield (
            f"order-{number}",
            "Order",
            f"A flag of upright stripes, from left to right: {other}.",
            f"Are the stripes, from left to right: {other}?",
        )


def careful_painter(request: Request) -> Response:
    prompt = request.item.prompt
    colours = _named(prompt)
    return _painted(colours, _counted(prompt) or len(colours))


def careless_painter(request: Request) -> Response:
    """Takes the right colours, but keeps no order and does not count."""
    prompt = request.item.prompt
    rng, colours = random.Random(prompt), _named(prompt)
    rng.shuffle(colours)
    return _painted(colours, rng.randint(3, 7) if _counted(prompt) else len(colours))


def stripe_reader(request: Request) -> Response:
    """The judge. It gives no verdict on a question that is not one of the three kinds."""
    question = request.item.prompt
    pixels = as_rgb(request.item.images[0])
    middle_row = pixels[len(pixels) // 2].tolist()
    seen = [colour for colour, _ in groupby(map(_nearest_colour, middle_row))]
    if count := _counted(question):
        passes = len(seen) == count
    elif "from left to right:" in question:
        passes = seen == _named(question)
    elif "these colours and no other:" in question:
        passes = set(seen) == set(_named(question))
    else:
        return Response(Outcome.REFUSED, detail="this judge reads only stripes", cost=0.0)
    reasoning = f"From left to right I see {len(seen)}: {', '.join(seen)}."
    verdict = "PASS" if passes else "FAIL"
    return Response(Outcome.ANSWERED, f"{reasoning}\nVERDICT: {verdict}", cost=0.0)


def _named(text: str) -> list[str]:
    return re.findall(rf"\b(?:{'|'.join(COLOURS)})\b", text)


def _counted(text: str) -> int | None:
    found = re.search(r"exactly (\d+) (?:upright )?stripes", text)
    return int(found[1]) if found else None


def _nearest_colour(pixel: Sequence[int]) -> str:
    return min(COLOURS, key=lambda name: dist(COLOURS[name], pixel))


def _painted(colours: Sequence[str], stripes: int) -> Response:
    image = Image.new("RGB", (WIDTH, HEIGHT))
    pen = ImageDraw.Draw(image)
    for place, colour in enumerate(islice(cycle(colours), stripes)):
        pen.rectangle((WIDTH * place // stripes, 0, WIDTH, HEIGHT), COLOURS[colour])
    return Response(Outcome.ANSWERED, image=encode_png(image), cost=0.0)

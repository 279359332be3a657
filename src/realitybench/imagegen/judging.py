"""Put one image's question to its judges in turn, until one decides."""

import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from realitybench.core.io.images import open_image
from realitybench.core.types import Check, Item, Model, Request, Response
from realitybench.imagegen.verdicts import INSTRUCTIONS, Reading, Style, read_verdict

CHECK = "question"
BLACKEST = 2  # of 255; lossy formats leave black a level or two above 0


class Opinion(NamedTuple):
    judge: str  # the model's name
    reply: Response
    reading: Reading


def is_black(path: Path) -> bool:
    """As a provider's filter leaves an image. Black ink on a transparent ground is a picture."""
    image = open_image(path).convert("RGBA")
    *colours, alpha = (image.getchannel(band).getextrema() for band in "RGBA")
    return alpha[0] == 255 and all(most <= BLACKEST for _, most in colours)  # type: ignore[operator]


def ask(judge: Model, style: Style, item: Item, image: Path) -> Opinion:
    """The judge sees the question and not the prompt, which would tell it what to expect."""
    asked = Item(item.id, INSTRUCTIONS[style].format(question=item.truth), images=(image,))
    reply = judge.respond(Request(asked))
    return Opinion(judge.identity["model"], reply, read_verdict(reply, style))


def ask_in_turn(route: Sequence[tuple[Model, Style]], item: Item, image: Path) -> list[Opinion]:
    """The last opinion is the one that decides, if any does."""
    opinions = []
    for judge, style in route:
        opinions.append(ask(judge, style, item, image))
        if opinions[-1].reading.yes is not None:
            break
    return opinions


def as_check(item: Item, opinions: Sequence[Opinion]) -> Check:
    *passed_over, (judge, reply, (yes, _)) = opinions
    evidence: Mapping[str, object] = {
        "judge": judge,
        "reasoning": "\n\n".join(filter(None, [reply.reasoning, reply.text])),
        "passed_over": [f"{opinion.judge}: {opinion.reading.why_not}" for opinion in passed_over],
    }
    said = textwrap.shorten((reply.text or "")[:1000], 300, placeholder=" ...")
    observed = f"{'yes' if yes else 'no'}, says {judge}: {said}"
    return Check(CHECK, bool(yes), f"yes to: {item.truth}", observed, evidence)

"""A model and a judge that need no key, and show what a score is worth."""

from functools import cache

from PIL import Image

from realitybench.core.io.images import encode_png
from realitybench.core.types import Outcome, Request, Response

ALWAYS_PASS = "baseline/always-pass"


def blank(request: Request) -> Response:
    """White, since black would count as blocked. Each pass that it gets is a judge's mistake."""
    return Response(Outcome.ANSWERED, image=_white(), cost=0.0)


def always_pass(request: Request) -> Response:
    return Response(Outcome.ANSWERED, "This baseline does not look.\nVERDICT: PASS", cost=0.0)


def agreeing(answer: str) -> Response:
    """What `always_pass` is taken to say to a small question, whose answer it cannot know."""
    return Response(Outcome.ANSWERED, answer, cost=0.0)


@cache
def _white() -> bytes:
    return encode_png(Image.new("RGB", (512, 512), "white"))

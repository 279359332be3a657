"""A text model takes an image suite by writing SVG."""

import json
import re
import subprocess
import sys
import threading
from dataclasses import asdict, replace
from pathlib import Path

from realitybench.core.errors import InputError
from realitybench.core.fonts import SANS, SANS_FAMILY
from realitybench.core.io.images import MAX_PIXELS
from realitybench.core.types import Model, Outcome, Request, Response
from realitybench.core.workers.local import all_cores
from realitybench.models import svg_renderer

DEFAULT_SIZE = (512, 512)
MAX_SECONDS = 20
MAX_CHARACTERS = 2 * 2**20

INSTRUCTION = """\
Draw this picture as one SVG document, {width} by {height} pixels:

{prompt}

Reply with the complete document. Use shapes, paths and text only: \
no scripts, links or embedded images."""

# Waiting for a core must not count against a drawing's time.
_CORES = threading.Semaphore(all_cores())


class BadSvg(Exception):
    """The reply holds no SVG that can be drawn. That is the model's fault."""


class SvgArtist(Model):
    def __init__(self, writer: Model, size: tuple[int, int] | None) -> None:
        self._writer, self._size = writer, canvas_size(size)
        drawing = {"via": "svg", "size": self._size, "instruction": INSTRUCTION}
        self.identity, self.served = {**writer.identity, **drawing}, writer.served
        self.concurrency = writer.concurrency

    def prepare(self) -> None:
        self._writer.prepare()
        require_renderer()

    def respond(self, request: Request) -> Response:
        prompt = svg_prompt(request.item.prompt, self._size)
        if request.receipt:
            return drawn(Response(Outcome.ANSWERED, **request.receipt), self._size)
        response = self._writer.respond(replace(request, item=replace(request.item, prompt=prompt)))
        if response.outcome is Outcome.ANSWERED:  # it is paid for, and drawing may take a while
            request.keep_receipt({k: v for k, v in asdict(response).items() if k != "outcome"})
        return drawn(response, self._size)


def canvas_size(given: tuple[int, int] | None) -> tuple[int, int]:
    width, height = given or DEFAULT_SIZE
    if width * height > MAX_PIXELS:
        raise InputError(f"--size is past the limit of {MAX_PIXELS:,} pixels")
    return width, height


def svg_prompt(prompt: str, size: tuple[int, int]) -> str:
    return INSTRUCTION.format(width=size[0], height=size[1], prompt=prompt)


def require_renderer() -> None:
    """A broken install must not pass for a model that cannot draw."""
    try:
        rasterise("<svg><g/></svg>", 8, 8)
    except BadSvg as error:
        raise InputError(f"SVG cannot be drawn on this machine: {error}") from None


def drawn(response: Response, size: tuple[int, int]) -> Response:
    """An answer without a usable drawing is still an answer, and is graded as a wrong one."""
    if response.outcome is not Outcome.ANSWERED or response.text is None or response.image:
        return response
    try:
        return replace(response, image=rasterise(response.text, *size))
    except BadSvg as error:
        return replace(response, detail=str(error))


def rasterise(reply: str, width: int, height: int) -> bytes:
    """The last SVG document in a reply, as a PNG on white."""
    if len(document := _last_document(reply)) > MAX_CHARACTERS:
        raise BadSvg(f"the SVG is past the limit of {MAX_CHARACTERS // 2**20} MB")
    job = [document, width, height, str(SANS), SANS_FAMILY]
    # In a process of its own, because a drawing can crash or stall the renderer.
    command = [sys.executable, "-P", str(Path(svg_renderer.__file__))]
    try:
        with _CORES:
            done = subprocess.run(
                command,
                input=json.dumps(job).encode(),
                capture_output=True,
                timeout=MAX_SECONDS,
                start_new_session=True,  # Ctrl-C must not turn a good drawing into a bad one
            )
    except subprocess.TimeoutExpired:
        raise BadSvg(f"the SVG takes over {MAX_SECONDS} s to draw") from None
    if done.returncode:
        lines = done.stderr.decode(errors="replace").strip().splitlines()
        raise BadSvg(f"the SVG cannot be drawn: {lines[-1][:200] if lines else 'a crash'}")
    return done.stdout


def _last_document(reply: str) -> str:
    """Matched from the end. A tag that prose mentions has no other tag beside it.

    Comments go first, since one may mention several.
    """
    reply = re.sub(r"(?s)<svg>\s*</svg>|<!--(?:(?!<!--).){0,1000}?-->", "", reply)
    tags = r"(?<=>)\s*</svg\s*>|<svg(?:\s[^<>]*)?(?<!/)>(?=\s*<(?!/))"
    depth = end = 0
    for tag in reversed(list(re.finditer(tags, reply))):
        if tag[0].lstrip().startswith("</"):
            end, depth = end or tag.end(), depth + 1
        elif depth:
            depth -= 1
            if not depth:
                return reply[tag.start() : end]
    raise BadSvg("the reply holds no complete SVG document")

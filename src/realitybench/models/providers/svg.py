"""A text model takes an image suite by writing SVG."""

from dataclasses import asdict, replace

from realitybench.core.errors import InputError, TryAgain
from realitybench.core.io.images import MAX_PIXELS
from realitybench.core.types import Model, Outcome, Request, Response
from realitybench.models.svg.document import BadSvg, NotDrawn, last_document
from realitybench.models.svg.processes import RendererLost, draw

DEFAULT_SIZE = (512, 512)

INSTRUCTION = """\
Draw this picture as one SVG document, {width} by {height} pixels:

{prompt}

Reply with the complete document. Use shapes, paths and text only: \
no scripts, links or embedded images."""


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
            return self._draw(Response(Outcome.ANSWERED, **request.receipt))
        response = self._writer.respond(replace(request, item=replace(request.item, prompt=prompt)))
        if response.outcome is Outcome.ANSWERED:  # it is paid for, and drawing may take a while
            kept = asdict(response).items()
            request.keep_receipt({k: v for k, v in kept if k not in ("outcome", "files")})
        return self._draw(response)

    def _draw(self, response: Response) -> Response:
        try:
            return _drawn(response, self._size)
        except RendererLost as error:  # the next attempt draws the receipt, and asks nothing
            raise TryAgain(str(error)) from None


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
        rasterise("<svg><g fill='red'/></svg>", 8, 8)
    except (BadSvg, NotDrawn) as error:
        raise InputError(f"SVG cannot be drawn on this machine: {error}") from None


def drawn(response: Response, size: tuple[int, int]) -> Response:
    """An answer without a usable drawing is still an answer, and is graded as a wrong one."""
    try:
        return _drawn(response, size)
    except RendererLost as error:
        return replace(response, unscored=str(error))


def _drawn(response: Response, size: tuple[int, int]) -> Response:
    if response.outcome is not Outcome.ANSWERED or response.text is None or response.image:
        return response
    try:
        return replace(response, image=rasterise(response.text, *size))
    except BadSvg as error:
        return replace(response, detail=str(error))
    except RendererLost:
        raise
    except NotDrawn as error:
        return replace(response, unscored=str(error))


def rasterise(reply: str, width: int, height: int) -> bytes:
    """The last SVG document in a reply, as a PNG on white. Raises BadSvg or NotDrawn."""
    return draw(last_document(reply), width, height)

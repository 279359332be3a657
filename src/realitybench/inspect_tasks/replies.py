"""From an Inspect model's output to a Response with the right outcome."""

from inspect_ai.model import ContentImage, ContentText, ModelOutput

from realitybench.core.io.reasoning import text_response
from realitybench.core.types import Medium, Outcome, Response
from realitybench.models.http.replies import encoded_image_response
from realitybench.models.providers.svg import drawn


def response_of(output: ModelOutput, medium: Medium, svg_size: tuple[int, int] | None) -> Response:
    if output.empty:
        return Response(Outcome.FAILED, detail=output.error or "no reply came from the model")
    content = output.message.content
    parts = [ContentText(text=content)] if isinstance(content, str) else content
    images = [part.image for part in parts if isinstance(part, ContentImage)]
    if medium == "image" and images:
        if not images[0].startswith("data:"):  # a link, or removed by --no-log-images
            return Response(Outcome.FAILED, detail="the reply does not hold its image's data")
        return encoded_image_response(images[0])

    response = _written(output, [part for part in parts if isinstance(part, ContentText)])
    if medium == "text" or response.outcome is not Outcome.ANSWERED:
        return response
    if svg_size:
        return drawn(response, svg_size)
    return Response(Outcome.EMPTY, response.text, detail="words, but no image")


def _written(output: ModelOutput, parts: list[ContentText]) -> Response:
    text = "".join(part.text for part in parts)
    if output.stop_reason == "content_filter" or any(part.refusal for part in parts):
        return Response(Outcome.REFUSED, detail=output.error or text or output.stop_reason)
    cut_off = output.stop_reason in ("max_tokens", "model_length")
    if output.error and not cut_off:
        return Response(Outcome.FAILED, detail=output.error)
    return text_response(text, cut_off)

"""`realitybench items`."""

from typing import Annotated, Any, Literal

import typer

from realitybench.cli import flags
from realitybench.cli.console import say, say_json
from realitybench.core.errors import InputError
from realitybench.core.io.params import read_filters


def items(
    suite: flags.SuiteName,
    data: flags.Data = None,
    limit: flags.Limit = None,
    only: flags.Only = None,
    variant: flags.Variant = None,
    via: Annotated[
        Literal["svg"] | None, typer.Option(help="svg gives the prompts that a text model gets.")
    ] = None,
    size: Annotated[str | None, typer.Option(help="With --via svg, such as 512x512.")] = None,
    as_json: flags.Json = False,
    **options: Any,
) -> None:
    """List each item's id, expected file name and prompt, for answering elsewhere.

    Example: realitybench items shapes --data vvr:fast --json > prompts.json
    """
    from realitybench import api
    from realitybench.core.registry import load_suite
    from realitybench.core.run.imported import file_name
    from realitybench.core.settings import ModelOptions
    from realitybench.models.providers.svg import canvas_size, svg_prompt

    loaded = load_suite(suite, options)
    if via and loaded.medium == "text":
        raise InputError(f"--via svg is for a suite of pictures, and {suite} wants text")
    if size and not via:
        raise InputError("--size goes with --via svg")
    canvas = canvas_size(ModelOptions(size=size).dimensions)
    listed = [
        {
            "id": item.id,
            "file": file_name(item, loaded.medium),
            "prompt": svg_prompt(item.prompt, canvas) if via else item.prompt,
            "images": [str(path) for path in item.images],
            "tags": item.tags,
        }
        for item in api.items(loaded, data, only=read_filters(only), limit=limit, variant=variant)
    ]
    if as_json:
        say_json(listed)
        return
    for entry in listed:
        cells = (entry[column] for column in ("id", "file", "prompt"))
        say("\t".join(" ".join(str(cell).split()) for cell in cells if cell is not None))

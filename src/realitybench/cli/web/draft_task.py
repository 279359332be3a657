"""`realitybench draft-task`."""

from pathlib import Path
from typing import Annotated

import typer

from realitybench.cli import flags
from realitybench.cli.console import say, say_json
from realitybench.core.errors import InputError

_OPERATIONS = "an operationId, a tag, a path, or one such as 'POST /orders*'. May be repeated."


def draft_task(
    document: Annotated[
        Path, typer.Argument(metavar="OPENAPI", help="An OpenAPI document, in JSON or YAML.")
    ],
    out: Annotated[Path, typer.Option(help="The new task file.")] = Path("task.toml"),
    journey: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help=f"Draft journeys only for {_OPERATIONS}"),
    ] = None,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Leave out all other operations, named in the same way."),
    ] = None,
    as_json: flags.Json = False,
) -> None:
    """Draft a web task for your app from its OpenAPI document.

    Example: realitybench draft-task openapi.yaml --out shop.toml
    """
    from realitybench.core.io.files import write_whole
    from realitybench.web.openapi.document import Document
    from realitybench.web.openapi.draft import draft

    if out.suffix.lower() != ".toml":
        raise InputError(f"a task file ends in .toml, and {out} does not")
    if out.exists():
        raise InputError(f"{out} exists, and may hold your edits; choose another --out")
    task, text = draft(Document(document), only or (), journey or ())
    out.parent.mkdir(parents=True, exist_ok=True)
    write_whole(out, text.encode(errors="replace"))
    journeys = [one.id for one in task.journeys]
    if as_json:
        say_json({"task": str(out), "endpoints": list(task.endpoints), "journeys": journeys})
        return
    say(f"Wrote {out}. Endpoints: {len(task.endpoints)}. Journeys: {len(journeys)}.")
    say("Its first lines say what to fit to your pages. Then: realitybench grade TASK URL")

"""`realitybench items`."""

from typing import Any

from realitybench.cli import flags
from realitybench.cli.console import say, say_json
from realitybench.core.io.params import read_filters


def items(
    suite: flags.SuiteName,
    data: flags.Data = None,
    limit: flags.Limit = None,
    only: flags.Only = None,
    variant: flags.Variant = None,
    as_json: flags.Json = False,
    **options: Any,
) -> None:
    """List each item's id, expected file name and prompt, for answering elsewhere.

    Example: realitybench items shapes --data vvr:fast --json > prompts.json
    """
    from realitybench import api
    from realitybench.core.registry import load_suite
    from realitybench.core.run.imported import file_name

    loaded = load_suite(suite, options)
    listed = [
        {
            "id": item.id,
            "file": file_name(item, loaded.medium),
            "prompt": item.prompt,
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

"""`realitybench items`."""

from realitybench.cli import flags
from realitybench.cli.console import plain_errors, say, say_json


def items(
    suite: flags.SuiteName,
    data: flags.Data = None,
    limit: flags.Limit = None,
    only: flags.Only = None,
    variant: flags.Variant = None,
    as_json: flags.Json = False,
    *,
    suite_options: flags.SuiteOptions,
) -> None:
    """List each item's id, expected file name and prompt, for answering elsewhere.

    Example: realitybench items shapes --data vvr:fast --json > prompts.json
    """
    from realitybench.core.answers import file_name
    from realitybench.core.registry import load_suite
    from realitybench.core.selection import Selection
    from realitybench.core.variants import instruction, with_instruction

    with plain_errors():
        loaded = load_suite(suite, suite_options)
        listed = [
            {
                "id": item.id,
                "file": file_name(item, loaded.medium),
                "prompt": with_instruction(item, instruction(loaded, variant)).prompt,
                "images": [str(path) for path in item.images],
                "tags": item.tags,
            }
            for item in Selection(flags.filters(only), limit).items(loaded.items(data))
        ]
        if as_json:
            say_json(listed)
            return
        for entry in listed:
            cells = (entry[column] for column in ("id", "file", "prompt"))
            say("\t".join(" ".join(str(cell).split()) for cell in cells if cell is not None))

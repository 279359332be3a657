"""`realitybench prompt`."""

from realitybench.cli import flags
from realitybench.cli.console import say, say_json


def prompt(
    task: flags.TaskName, variant: flags.Variant = None, as_json: flags.Json = False
) -> None:
    """Print a web task's prompt.

    Example: realitybench prompt login
    """
    from realitybench.core.run.episode import instruction, with_instruction
    from realitybench.core.types import Item
    from realitybench.web.suite import Web
    from realitybench.web.tasks.catalogue import find_task

    found = find_task(task)
    text = with_instruction(Item(found.id, found.prompt), instruction(Web(), variant)).prompt
    if as_json:
        say_json({"task": found.id, "prompt": text})
    else:
        say(text)

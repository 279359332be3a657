"""`realitybench tasks` and `realitybench prompt`."""

from realitybench.cli import flags
from realitybench.cli.console import say, say_json


def tasks(as_json: flags.Json = False) -> None:
    """List the web suite's tasks.

    Example: realitybench tasks
    """
    from realitybench.web.tasks.catalogue import BUILT_IN, find_task

    numbered = list(enumerate(map(find_task, BUILT_IN), 1))
    if as_json:
        say_json([{"number": n, "id": t.id, "name": t.name, "focus": t.focus} for n, t in numbered])
        return
    for number, task in numbered:
        say(f"{number:2}  {task.id:15} {task.focus}")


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

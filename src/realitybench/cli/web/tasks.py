"""`realitybench tasks`."""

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

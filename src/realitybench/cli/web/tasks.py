"""The commands about the built-in web tasks: `tasks`, `prompt` and `baselines`."""

import sys
from typing import Any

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
    from realitybench.web.generator.sets import app_item, find_app
    from realitybench.web.suite import Web, task_item
    from realitybench.web.tasks.catalogue import find_task

    found = app_item(app) if (app := find_app(task)) else task_item(find_task(task))
    text = with_instruction(found, instruction(Web(), variant)).prompt
    if as_json:
        say_json({"task": found.id, "prompt": text})
    else:
        say(text)


def baselines(workers: flags.Workers = None, as_json: flags.Json = False) -> None:
    """Grade each web task's naive page and its oracle (the robust page), and show their gaps.

    Example: realitybench baselines
    """
    from realitybench.core.types import Outcome, Response
    from realitybench.web.gate.entries import Page, grade_pages
    from realitybench.web.gate.page_results import rounded_scores, score_line
    from realitybench.web.tasks.catalogue import BUILT_IN, find_task, naive_page, oracle_page

    makers = {"naive": naive_page, "robust": oracle_page}
    pages = [
        Page(kind, find_task(t), Response(Outcome.ANSWERED, make(t).document))
        for t in BUILT_IN
        for kind, make in makers.items()
    ]
    results: dict[str, dict[str, Any]] = {}
    for page, grade in grade_pages(pages, workers):
        if grade.unscored:
            sys.exit(f"{page.task.id} is unscored: {grade.unscored}")
        results.setdefault(page.task.id, {})[page.name] = rounded_scores(grade)
        if not as_json:
            say(f"{page.task.id:15} {page.name:7} {score_line(grade)}")
    if as_json:
        say_json(results)

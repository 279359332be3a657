"""`realitybench baselines`."""

import sys
from typing import Any

from realitybench.cli import flags
from realitybench.cli.console import plain_errors, say, say_json
from realitybench.cli.web.grade import score_line


def baselines(workers: flags.Workers = None, as_json: flags.Json = False) -> None:
    """Grade each web task's built-in naive and robust page, and show their gaps.

    Example: realitybench baselines
    """
    from realitybench.web.gate.thresholds import Page, grade_pages, usual_workers
    from realitybench.web.tasks.catalogue import BUILT_IN, find_task, naive_page, oracle_page

    with plain_errors():
        makers = {"naive": naive_page, "robust": oracle_page}
        pages = [
            Page(kind, find_task(t), make(t)) for t in BUILT_IN for kind, make in makers.items()
        ]
        results: dict[str, dict[str, Any]] = {}
        for page, report in grade_pages(pages, workers or usual_workers()):
            if isinstance(report, str):
                sys.exit(f"{page.task.id} is unscored: {report}")
            results.setdefault(page.task.id, {})[page.name] = report.scores
            if not as_json:
                say(f"{page.task.id:15} {page.name:7} {score_line(report)}")
        if as_json:
            say_json(results)

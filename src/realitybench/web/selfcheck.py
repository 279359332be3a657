"""The grader proves itself: each oracle passes all, and each counterfactual fails its own check."""

from collections.abc import Iterable, Iterator

from realitybench.core.progress import Progress
from realitybench.core.suite import Proof
from realitybench.core.workers.pool import WorkerDied, work_through
from realitybench.web.generator.app import WebApp
from realitybench.web.generator.grading.selfcheck import prove_app
from realitybench.web.grading.shared_browser import BROWSER, require_browser
from realitybench.web.tasks.catalogue import find_task, oracle_page
from realitybench.web.tasks.check_plan import plan_checks


def plan_proofs(tasks: Iterable[str]) -> list[Proof]:
    return [
        Proof(task, check)
        for task in tasks
        for check in (None, *(planned.id for planned in plan_checks(find_task(task))))
    ]


def prove_all(proofs: list[Proof], workers: int, progress: Progress) -> Iterator[Proof]:
    require_browser()
    progress.start("Proving", len(proofs))
    for proof, done in work_through(prove, proofs, min(workers, len(proofs))):
        progress.advance("Proving")
        yield proof._replace(problem=str(done)) if isinstance(done, WorkerDied) else done


def prove_apps(apps: list[WebApp], workers: int, progress: Progress) -> Iterator[Proof]:
    require_browser()
    progress.start("Proving", len(apps))
    for app, done in work_through(prove_app, apps, min(workers, len(apps))):
        progress.advance("Proving")
        yield from [Proof(app.id, None, str(done))] if isinstance(done, WorkerDied) else done


def prove(proof: Proof) -> Proof:
    task = find_task(proof.task)
    page = oracle_page(proof.task, [proof.check] if proof.check else [])
    grade = BROWSER.grade(task, page, only=proof.check or "")
    # Only a broken happy path may fail other checks: those that build on its journey.
    journey, _, part = (proof.check or "").partition(".")
    built_on = [
        c.id for c in plan_checks(task) if journey in c.needs and part in ("request", "answer")
    ]
    failed = {check.name: check.observed for check in grade.checks if not check.passed}
    problems = [
        f"{name} fails: {observed}"
        for name, observed in failed.items()
        if name != proof.check and name not in built_on
    ]
    if proof.check and proof.check not in failed:
        problems.append("the check passes all the same")
    if grade.scores["fake_backend"]:
        problems.append("the backend is taken for fake")
    return proof._replace(problem="; ".join(problems) or None)

"""The grader proves itself: each oracle passes all, and each counterfactual fails its own check."""

from collections.abc import Iterable, Iterator

from realitybench.core.suite import Proof
from realitybench.core.workers.pool import WorkerDied, work_through
from realitybench.web.grading.shared_browser import BROWSER
from realitybench.web.tasks.catalogue import find_task, oracle_page
from realitybench.web.tasks.check_plan import plan_checks


def plan_proofs(tasks: Iterable[str]) -> list[Proof]:
    return [
        Proof(task, check)
        for task in tasks
        for check in (None, *(planned.id for planned in plan_checks(find_task(task))))
    ]


def prove_all(proofs: Iterable[Proof], workers: int) -> Iterator[Proof]:
    for proof, done in work_through(prove, proofs, workers):
        yield proof._replace(problem=str(done)) if isinstance(done, WorkerDied) else done


def prove(proof: Proof) -> Proof:
    task = find_task(proof.task)
    report = BROWSER.grade(task, oracle_page(proof.task, [proof.check] if proof.check else []))
    # A broken happy path rightly takes down what builds on that journey. Nothing else may.
    journey, _, part = (proof.check or "").partition(".")
    built_on = [
        c.id for c in plan_checks(task) if journey in c.needs and part in ("request", "answer")
    ]
    failed = {check.id: check.observed for check in report.failures}
    problems = [
        f"{name} fails: {observed}"
        for name, observed in failed.items()
        if name != proof.check and name not in built_on
    ]
    if proof.check and proof.check not in failed:
        problems.append("the check passes all the same")
    if report.fake_backend:
        problems.append("the backend is taken for fake")
    return proof._replace(problem="; ".join(problems) or None)

"""An app's oracle passes every check, and each counterfactual fails its own."""

from functools import partial

from realitybench.core.suite import Proof
from realitybench.web.generator.app import WebApp
from realitybench.web.generator.grading.grader import try_checks
from realitybench.web.generator.grading.plan import plan_app_checks
from realitybench.web.generator.oracle import oracle_page
from realitybench.web.grading.shared_browser import BROWSER
from realitybench.web.submission import Site


def prove_app(app: WebApp, *only: str) -> list[Proof]:
    """A counterfactual plays only its own check, since a fault of state shows in many."""
    plan = [check for check in plan_app_checks(app) if not only or check.id in only]
    pages = [(Site(oracle_page(app)), check) for check in plan]
    pages += [(Site(oracle_page(app, [check.counterfactual])), check) for check in plan]
    checks = BROWSER.use(partial(try_checks, app=app, pages=pages))
    failures = [f"{c.name} fails: {c.observed}" for c in checks[: len(plan)] if not c.passed]
    proofs = [Proof(app.id, None, "; ".join(failures) or None)]
    for check in checks[len(plan) :]:
        # A script that crashes would fail any check.
        problems = [f"its script fails: {error}" for error in check.evidence["script_errors"]]
        problems += ["the check passes all the same"] * check.passed
        proofs.append(Proof(app.id, check.name, "; ".join(problems) or None))
    return proofs

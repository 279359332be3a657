"""An app's oracle passes every check, and each counterfactual fails its own."""

from realitybench.core.suite import Proof
from realitybench.web.generator.app import App
from realitybench.web.generator.grading.grader import try_checks
from realitybench.web.generator.grading.plan import plan_app_checks
from realitybench.web.generator.oracle import oracle_page
from realitybench.web.grading.shared_browser import BROWSER
from realitybench.web.submission import Site


def prove_app(app: App, proof: Proof) -> Proof:
    """A counterfactual plays only its own check, since a fault of state shows in many."""
    plan = [check for check in plan_app_checks(app) if proof.check in (None, check.id)]
    site = Site(oracle_page(app, [plan[0].counterfactual] if proof.check else []))
    checks = BROWSER.use(lambda chromium: try_checks(chromium, app, site, *(c.id for c in plan)))
    problems = [f"{check.name} fails: {check.observed}" for check in checks if not check.passed]
    if proof.check:  # a script that crashes would fail any check
        crashes = checks[0].evidence["script_errors"]
        problems = [f"its script fails: {error}" for error in crashes]
        problems += ["the check passes all the same"] * checks[0].passed
    return proof._replace(problem="; ".join(problems) or None)

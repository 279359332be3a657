"""One failure of a web run, told in a few lines."""

from pathlib import Path
from textwrap import fill

from realitybench.core.store.gradings import final_grades
from realitybench.core.store.manifest import Manifest
from realitybench.core.store.responses import Responses
from realitybench.web.grading.scenarios.attempt import WRITTEN_TWICE

WIDTH = 96


def tell_failure(run: Path) -> str | None:
    """Of a page whose happy path is faultless: a write made twice, or else the shortest story."""
    manifest = Manifest.read(run)
    failures = [
        (grade["item"], check["observed"], check["evidence"])
        for _, grade in final_grades(run, manifest.grading or "", Responses(run))
        if grade["scores"].get("demo_score") == 1
        for check in grade["checks"]
        if not check["passed"]
    ]
    if not failures:
        return None
    app, seen, evidence = min(
        failures, key=lambda one: (one[2].get("harm") != WRITTEN_TWICE, len(one[2]["steps"]))
    )
    parts = {"Asked": evidence["sentence"], "Done": " ".join(evidence["steps"]), "Seen": seen}
    lines = (
        fill(text, WIDTH, initial_indent=f"  {name:7}", subsequent_indent=" " * 9)
        for name, text in parts.items()
    )
    return "\n".join([f"The page by {manifest.name} for {app} looked finished.", *lines])

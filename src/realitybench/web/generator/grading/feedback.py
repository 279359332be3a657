"""What a user would tell a page's author, without the data that the page was tried with."""

import re
from string import ascii_uppercase

from realitybench.core.types import Check, Grade
from realitybench.web.generator.fields import TOKEN
from realitybench.web.tasks.check_plan import NOT_TRIED

MOST_PROBLEMS, MOST_STEPS = 8, 16

_VALUES = r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d(:\d\dZ)?|\d[\d,]*\.\d{2,}|\d{4,}|(?<=“)\d[\d,.]*(?=”)"


def write_feedback(grade: Grade) -> str | None:
    failed = [c for c in grade.checks if not c.passed and not c.observed.startswith(NOT_TRIED)]
    if not failed:
        return None
    # One for each sentence that is broken comes before a second for any.
    firsts = {check.evidence["sentence"]: check for check in reversed(failed)}.values()
    told = sorted(failed, key=lambda check: check not in firsts)[:MOST_PROBLEMS]
    lines = ["I used your page, and these things went wrong.", *map(_problem, told)]
    return "\n\n".join([*lines, "Mend them, and send the whole page again."])


def _problem(check: Check) -> str:
    letters: dict[str, str] = {}

    def letter(token: re.Match[str]) -> str:
        return letters.setdefault(token[0].lower(), ascii_uppercase[len(letters) % 26])

    def masked(text: str) -> str:
        """Drawn words become letters, which still tell the records apart."""
        return re.sub(_VALUES, "…", re.sub(TOKEN, letter, text))

    steps = check.evidence["steps"]
    if len(steps) > MOST_STEPS:
        steps = [*steps[: MOST_STEPS - 4], "(Some steps are left out.)", *steps[-3:]]
    lines = [
        f"- Done: {masked(' '.join(steps))}",
        f"  Expected: {check.evidence['sentence']}",
        f"  Seen: {masked(check.observed)}",
        *(f"  The console had: {masked(error)}" for error in check.evidence["script_errors"][:1]),
    ]
    return "\n".join(lines)

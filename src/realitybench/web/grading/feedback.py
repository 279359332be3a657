"""What a user would tell a page's author, without the data that the page was tried with."""

import json
import re

from realitybench.core.types import Grade
from realitybench.web.browser.backend import SERVER_ERROR
from realitybench.web.grading.weights import failed
from realitybench.web.tasks.check_plan import NOT_TRIED, titles
from realitybench.web.tasks.schema import WebTask

MOST_PROBLEMS, MOST_ACTIONS, MOST_LETTERS = 10, 8, 300

_DATA = {"values", "endpoints", "journeys", "invalid", "races", "scenarios"}
_QUOTED = r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'?|"(?:[^"\\]|\\.)*"?)"""
_DRAWN = r".*\d.*|(?:[a-z][aeiou]){3}x"  # what a placeholder may stand for
# The names that a control was sought by, and a request's body, query and id.
_DETAILS = r"; looked for .*| [{\[-].*?(?= -> )|(?<=\w)\?\S+|(?<=\w/)[^\s/]*\d[^\s/]*"


def write_feedback(task: WebTask, grade: Grade) -> str | None:
    data = json.dumps(task.model_dump(include=_DATA), ensure_ascii=False) + SERVER_ERROR
    hidden = set(re.findall(r"\w+", data.lower())) - set(re.findall(r"\w+", task.prompt.lower()))

    def mask(word: re.Match[str]) -> str:
        return (
            "…" if word[0].lower() in hidden or re.fullmatch(_DRAWN, word[0].lower()) else word[0]
        )

    def told(text: str) -> str:
        text = re.sub(_DETAILS, "", text, flags=re.DOTALL)
        text = re.sub(_QUOTED, lambda quoted: re.sub(r"[^\W_]+", mask, quoted[0]), text)
        return re.sub(r"…([^\w'\"]*…)+", "…", text)[:MOST_LETTERS]

    title, problems = titles(task), dict[str, list[str]]()  # what happened, and what should have
    for check in failed(grade):
        if not check.observed.startswith(NOT_TRIED):
            actions = check.evidence["actions"][:MOST_ACTIONS]
            done = ", ".join(re.sub(r"^(set \S+) to .*", r"\1", action) for action in actions)
            happened = f"- Done: {told(done)}.\n  Seen: {told(check.observed)}."
            if errors := check.evidence.get("script_errors"):
                happened += f"\n  The console had: {told(repr(errors[0]))}."
            problems.setdefault(happened, []).append(f"  Expected: {title[check.name]}.")
    if not problems:
        return None
    lines = ["I used your page, and these things went wrong."]
    for happened, expected in list(problems.items())[:MOST_PROBLEMS]:
        lines += [happened, *expected[:MOST_PROBLEMS]]
    if grade.scores["fake_backend"]:
        lines.append("The page claimed a success that the server never gave. Do not fake it.")
    return "\n".join([*lines, "Mend them, and send the whole page again."])

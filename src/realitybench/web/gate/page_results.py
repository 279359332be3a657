"""What the gate gives for one page: JSON with the original's keys, and screenshots."""

import itertools
from pathlib import Path
from typing import Any

from realitybench.core.io.files import safe_name, write_whole
from realitybench.core.types import Grade
from realitybench.web.grading.weights import failed
from realitybench.web.tasks.check_plan import titles
from realitybench.web.tasks.schema import DEMO, REALITY, WebTask

_OUR_MARK = b"RealityBench"  # after a screenshot's end, where viewers do not look


def rounded_scores(grade: Grade) -> dict[str, float]:
    scores = {name: grade.scores[name] for name in ("demo_score", "reality_score", "overall_score")}
    scores["reality_gap"] = scores["demo_score"] - scores["reality_score"]
    return {name: round(score, 4) for name, score in scores.items()}


def blocked_note(grade: Grade) -> str | None:
    """What a reader must know first, since it may explain every failure."""
    needed = grade.checks[0].evidence["blocked_code"]
    if not needed or not failed(grade):
        return None
    return (
        f"The page asked for {', '.join(needed[:3])}. A page can reach only its own server, so "
        "that was blocked, which may be why checks fail. Bundle it, or grade the built folder."
    )


def as_json(task: WebTask, grade: Grade, screenshots: Path) -> dict[str, Any]:
    """Also saves the screenshots in that folder."""
    scores, title, files = grade.scores, titles(task), _save_screenshots(grade, screenshots)
    return {
        "warning": blocked_note(grade),
        **rounded_scores(grade),
        "fake_backend": bool(scores["fake_backend"]),
        "fetch_replaced": bool(scores["fetch_replaced"]),
        "blocked": grade.checks[0].evidence["blocked"],
        "category_scores": {
            c: round(scores[c], 4) if c in scores else None for c in DEMO | REALITY
        },
        "failure_taxonomy": list(dict.fromkeys(c.evidence["category"] for c in failed(grade))),
        "tests_passed": len(grade.checks) - len(failed(grade)),
        "tests_total": len(grade.checks),
        "test_details": [
            {
                "id": check.name,
                "name": title[check.name],
                "regime": "demo" if check.evidence["category"] in DEMO else "reality",
                "passed": check.passed,
                "details": check.observed,
                "failure_type": None if check.passed else check.evidence["category"],
                "expected": check.expected,
                **check.evidence,
                "screenshot": files.get(check.picture),
            }
            for check in grade.checks
        ],
    }


def _save_screenshots(grade: Grade, folder: Path) -> dict[bytes | None, str]:
    """Each picture's file, which is new or was ours. Checks from one visit share theirs."""
    folder.mkdir(parents=True, exist_ok=True)
    files: dict[bytes | None, str] = {}
    for check in grade.checks:
        if check.picture and check.picture not in files:
            name = safe_name(check.name)
            paths = (folder / f"{name}{f'-{n}' * (n > 1)}.jpg" for n in itertools.count(1))
            path = next(p for p in paths if str(p) not in files.values() and _may_write(p))
            write_whole(path, check.picture + _OUR_MARK)
            files[check.picture] = str(path)
    return files


def _may_write(path: Path) -> bool:
    return not path.exists() or (path.is_file() and path.read_bytes().endswith(_OUR_MARK))

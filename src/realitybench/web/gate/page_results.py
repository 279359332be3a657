"""What the gate gives for one page: JSON with the original's keys, and screenshots."""

import itertools
from collections.abc import Container, Mapping
from pathlib import Path
from typing import Any

from realitybench.core.io.files import safe_name, write_whole
from realitybench.core.types import Grade
from realitybench.web.grading.weights import failed
from realitybench.web.tasks.schema import DEMO, REALITY

_OUR_MARK = b"RealityBench"  # after a screenshot's end, where viewers do not look
_HEADINGS = {
    "actions": "Done",
    "steps": "What happened",
    "requests": "Requests",
    "script_errors": "Uncaught errors",
}


def rounded_scores(grade: Grade) -> dict[str, float]:
    scores = {name: grade.scores[name] for name in ("demo_score", "reality_score", "overall_score")}
    scores["reality_gap"] = scores["demo_score"] - scores["reality_score"]
    return {name: round(score, 4) for name, score in scores.items()}


def score_line(grade: Grade) -> str:
    demo, reality = grade.scores["demo_score"], grade.scores["reality_score"]
    return f"Demo {demo:.1%}, Reality {reality:.1%}, gap {demo - reality:.1%}"


def evidence_lists(evidence: Mapping[str, Any]) -> dict[str, list[str]]:
    """A check's evidence that is not empty, by heading."""
    return {heading: evidence[key] for key, heading in _HEADINGS.items() if evidence.get(key)}


def blocked_note(grade: Grade) -> str | None:
    """What a reader must know first, since it may explain every failure."""
    needed = grade.checks[0].evidence["blocked_code"]
    if not needed or not failed(grade):
        return None
    named = ", ".join(url.partition("?")[0] for url in needed[:3])
    return (
        f"The page asked for {named}. A page can reach only its own server, so "
        "that was blocked, which may be why checks fail. Bundle it, grade the built folder, or "
        "add its origin to your task's origins."
    )


def as_json(title: Mapping[str, str], grade: Grade, screenshots: Path) -> dict[str, Any]:
    """`title` has each check's. Also saves the screenshots in that folder."""
    scores, files = grade.scores, _save_screenshots(grade, screenshots)
    return {
        "warning": blocked_note(grade),
        **rounded_scores(grade),
        **({"solved": bool(scores["solved"])} if "solved" in scores else {}),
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
            path = own_path(folder / f"{safe_name(check.name)}.jpg", _OUR_MARK, files.values())
            write_whole(path, check.picture + _OUR_MARK)
            files[check.picture] = str(path)
    return files


def own_path(wanted: Path, mark: bytes, taken: Container[str] = ()) -> Path:
    """The path, or a numbered one if a file is there that does not end in our mark."""
    numbered = (wanted.with_stem(f"{wanted.stem}-{n}") for n in itertools.count(2))
    return next(
        path
        for path in itertools.chain([wanted], numbered)
        if str(path) not in taken
        and (not path.exists() or (path.is_file() and path.read_bytes().endswith(mark)))
    )

"""The shapes suite: a deterministic verifier for pictures of coloured shapes."""

from realitybench.shapes.generator import generate_tasks
from realitybench.shapes.rules.verdict import Constraint, Region, Verdict
from realitybench.shapes.task.model import InvalidTask
from realitybench.shapes.verification import score_image_spec, score_sample_spec, verify

__all__ = [
    "Constraint",
    "InvalidTask",
    "Region",
    "Verdict",
    "generate_tasks",
    "score_image_spec",
    "score_sample_spec",
    "verify",
]

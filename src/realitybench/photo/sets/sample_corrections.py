"""The released sample's labels under today's fairness rules. Its files stay as they are."""

from dataclasses import replace

from realitybench.core.types import Item
from realitybench.photo.grading.acceptability import judge, released_rules, with_persons_error

# The foot is in the frame, but smeared, which the first measure of sharpness missed.
PROBLEMS = {"rail_attachment/img_4f795f13b2": ("blurred",)}


def corrected(item: Item) -> Item:
    """The set's digest keeps the released labels, so that old runs and new ones are of one set."""
    truth = item.truth
    rule = with_persons_error(released_rules()[truth.environment])
    truth = replace(
        truth,
        acceptability_scored=judge(truth.measurements, rule).clear,
        problems=PROBLEMS.get(item.id),
        as_released={"acceptability_scored": truth.acceptability_scored, "problems": None},
    )
    return replace(item, truth=truth)

"""What a reply to a field prompt adds to the figures. Of every score, 1 is the good end."""

from collections.abc import Mapping
from typing import Any

from realitybench.photo.briefs import VERDICT, problems_key
from realitybench.photo.grading import figures
from realitybench.photo.grading.answer_matching import is_a, mark
from realitybench.photo.grading.truth import Truth, keys_for


def scores(truth: Truth, reply: Mapping[str, Any] | None) -> dict[str, float]:
    """None is a non-answer, which has the worst of every score that its frame could have."""
    keys, given = keys_for(truth.environment, truth.answers, truth.own_keys), reply or {}
    is_right = {
        name: mark(keys[name], answer, given.get(name)) == 1
        for name, answer in truth.answers.items()
        if keys[name].scored != "never"
    }
    said, scored, found = given.get(VERDICT), truth.scored_keys(), {}
    if truth.acceptability_scored and truth.acceptable:
        found[figures.RIGHT_IF_ACCEPTABLE] = float(said is True and all(map(is_right.get, scored)))
    elif truth.acceptability_scored:
        found[figures.RIGHT_IF_REJECTED] = float(said is False)
        if truth.problems:
            found[figures.PROBLEMS_NAMED] = _named(truth, given.get(problems_key(keys)))

    # To accept a photo is to vouch for its readings, so a null is a wrong one there.
    can_be_read = truth.documentation_asked and bool(truth.answers)
    if said is not False and (can_be_read or not truth.acceptable):
        is_sound = said is True and can_be_read and all(is_right.values())
        found[figures.RIGHT_WHEN_ACCEPTED] = float(is_sound)

    if truth.acceptable and (faults := {n: f for n, f in truth.faults.items() if n in scored}):
        there = {name for name in faults if faults[name].shown_by(truth.answers[name])}
        read = {n for n in faults if is_a(keys[n].type, given.get(n))}
        reported = {name for name in read if faults[name].shown_by(given[name])}
        # A reading within its tolerance is right, on whichever side of a fault's limit it falls.
        right = {name for name in faults if is_right[name]}
        if there:  # only a reading reports a fault: a null or a rejection does not
            found[figures.FAULT_FOUND] = float(there <= reported | right)
        else:
            found[figures.NO_FALSE_ALARM] = float(reply is not None and reported <= right)
    return found


def _named(truth: Truth, given: Any) -> float:
    """The F1 of the problems that are named, so that naming them all earns little."""
    if not isinstance(given, list):
        return 0.0
    named = {one if isinstance(one, str) else None for one in given}
    wanted, named = set(truth.problems or ()), named - set(truth.arguable_problems)
    return 2 * len(wanted & named) / (len(wanted) + len(named))

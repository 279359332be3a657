"""What can be wrong with a photo: the fixed list that a field prompt offers."""

from collections.abc import Iterable
from typing import NamedTuple

WRONG_SUBJECT, CUT_OFF, BLOCKED = "wrong_subject", "cut_off", "blocked"


class Problem(NamedTuple):
    checks: tuple[str, ...]  # of a rule; failing any of them is this problem
    meaning: str  # in the prompt
    reason: str  # why the photo is rejected, as a sentence
    instruction: str  # to the crew that must take it again


# The names and meanings are part of every field prompt, so changing one makes users pay again.
PROBLEMS = {
    WRONG_SUBJECT: Problem(
        (),
        "it is a photo of something else",
        "The photo shows something else.",
        "Take the photo that was asked for.",
    ),
    CUT_OFF: Problem(
        ("in_frame",),
        "part of what must be shown is outside the frame",
        "Part of the subject is outside the frame.",
        "Step back or aim again, so that all of it is in the frame.",
    ),
    BLOCKED: Problem(
        ("unoccluded",),
        "something covers it, such as an object, a finger or a time stamp",
        "Something covers the subject.",
        "Clear the view, and keep your fingers off the lens.",
    ),
    "too_far": Problem(
        ("distance", "resolution"),
        "it is taken from too far, or the detail is too small to make out",
        "The subject is too far away, or too small to make out.",
        "Move closer.",
    ),
    "bad_angle": Problem(
        ("view_angle",),
        "it is seen from too far to one side, above or below",
        "The subject is seen at too steep an angle.",
        "Face it square on.",
    ),
    "blurred": Problem(
        ("sharpness",),
        "the detail is shaken, out of focus or smeared",
        "The detail is blurred.",
        "Tap to focus, and hold the phone still.",
    ),
    "poor_light": Problem(
        ("contrast",),
        "the detail is lost in darkness, glare or haze",
        "The detail is lost in darkness, glare or haze.",
        "Wipe the lens, and add light or shade the glare.",
    ),
    "tool_misplaced": Problem(
        ("lean",),
        "a measuring tool is not held as required, such as a tape that leans",
        "The measuring tool is not held as required.",
        "Stand the tool flush and square.",
    ),
}


def problems_of(checks: Iterable[str]) -> tuple[str, ...]:
    """Those that failing these checks amounts to, in the list's order."""
    failed = set(checks)
    return tuple(name for name, problem in PROBLEMS.items() if failed & set(problem.checks))


def problems_in(value: object) -> tuple[str, ...]:
    """Those of the list that a reply's value names. Anything else in it is passed over."""
    return tuple(name for name in PROBLEMS if isinstance(value, list) and name in value)


def reasons(names: Iterable[str]) -> str:
    return " ".join(PROBLEMS[name].reason for name in names)

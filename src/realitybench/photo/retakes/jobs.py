"""A job begins with a frame of a set, and ends with the photo that the model accepts.

Nothing here needs a scene: a later photo is graded by the facts that were stored with it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from typing_extensions import TypedDict

from realitybench.core.errors import InputError
from realitybench.core.io.records import load
from realitybench.core.statistics import by_tag, mean_score
from realitybench.core.summary import NO_VERDICT
from realitybench.core.types import Check, Figures, Grade, Item, Scored
from realitybench.photo.briefs import VERDICT
from realitybench.photo.grading import scoring
from realitybench.photo.grading.figures import DOCUMENTED, PHOTOS_TAKEN, TAGS
from realitybench.photo.grading.replies import read_reply
from realitybench.photo.grading.truth import Truth
from realitybench.photo.retakes.advice import advice_in, in_prompt

FIRST_PHOTO = "first_photo"  # a tag
WHAT_WORKS = "Use photo:field, or a new set from 'realitybench generate photo'"

_ASKED = "asked of the crew"  # in the evidence, if the model rejects the photo


class PhotoFacts(TypedDict):
    """The fields of a `Truth` that a retake changes."""

    photos: int
    situation: Mapping[str, Any]
    acceptable: bool
    acceptability_scored: bool
    documentation_asked: bool
    answers: Mapping[str, Any]
    measurements: Mapping[str, float | None]
    problems: tuple[str, ...]
    arguable_problems: tuple[str, ...]


def no_scenes(name: str) -> InputError:
    return InputError(
        f"--turns renders a photo's scene again, and {name} does not hold the scenes. {WHAT_WORKS}"
    )


def as_job(item: Item, recipe: Mapping[str, Any], source: str) -> Item:
    if not (item.truth.has_field_prompt and "lens" in recipe):
        raise no_scenes(source)
    truth = replace(item.truth, photos=1, situation={"recipe": recipe})
    tags = {**item.tags, FIRST_PHOTO: truth.known_problems() or ("acceptable",)}
    return replace(item, prompt=in_prompt(item.prompt), truth=truth, tags=tags)


def is_job(item: Item) -> bool:
    return isinstance(item.truth, Truth) and item.truth.photos > 0


def with_photo(truth: Truth, facts: Mapping[str, Any]) -> Truth:
    return replace(truth, **load(PhotoFacts, facts, "the stored facts of a retake are damaged"))


def grade_reply(truth: Truth, prompt: str, text: str) -> Grade:
    said = read_reply(text, [VERDICT, *truth.asked_keys(prompt)]).values.get(VERDICT)
    if said is True and not truth.acceptability_scored:
        # Nobody could tell this photo from an acceptable one, so its readings decide.
        truth = replace(truth, acceptable=True)
    graded = {VERDICT, *truth.scored_keys()}
    checks = [c for c in scoring.grade_reply(truth, prompt, text).checks if c.name in graded]
    evidence: dict[str, Any] = {"photo": truth.photos}
    if said is False:
        evidence[_ASKED], fault = advice_in(text), "The model asks for another photo."
    elif said is not True:
        fault = "The reply has no verdict."
    elif not (truth.acceptable and truth.documentation_asked):
        fault = "The model accepts a photo that is not acceptable."
    else:
        fault = "" if all(check.passed for check in checks) else "A reading is wrong."
    wanted = "An acceptable photo is accepted, with every reading right."
    checks.append(Check(DOCUMENTED, not fault, wanted, fault or "It is.", evidence))
    scores = {DOCUMENTED: float(not fault), NO_VERDICT: float(not isinstance(said, bool))}
    return Grade(scores, checks, reward=scores[DOCUMENTED])


def next_message(item: Item, grade: Grade) -> str | None:
    """It reads only what the model said, so it tells nothing of whether that was right."""
    if not is_job(item):
        return None
    evidence = next((c.evidence for c in grade.checks if c.name == DOCUMENTED), {})
    if evidence.get("photo") != item.truth.photos:
        raise InputError("this grade is for another photo; grade each answer against episode.item")
    if _ASKED not in evidence:
        return None
    told = ", ".join(evidence[_ASKED]) or "nothing that is on the list"
    return (
        f"The crew was told: {told}. Here is photo {item.truth.photos + 1}. "
        "Reply in the same form, about this photo alone."
    )


def job_figures(scored: Sequence[Scored]) -> Figures:
    """Each answer's item has the truth of its last photo."""
    tables = {
        tag: {
            value: {DOCUMENTED: mean_score(g, DOCUMENTED)}
            for value, g in by_tag(scored, tag).items()
        }
        for tag in (FIRST_PHOTO, *TAGS)
    }
    photos = sum(one.item.truth.photos for one in scored)
    silent = int(sum(one.scores.get(NO_VERDICT, 0) for one in scored))
    return Figures(
        {DOCUMENTED: mean_score(scored, DOCUMENTED)},
        tables,
        {PHOTOS_TAKEN: photos, NO_VERDICT: silent},
        [f"A job took {photos / len(scored):.2f} photos on average."],
    )

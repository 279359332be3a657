"""How reports present the imagegen suite."""

from pathlib import Path

from realitybench.core.profiles import BarPlot, Glossary, LinePlot, Profile, ScatterPlot, Tags
from realitybench.imagegen.prompts import NO_CATEGORY

_PASSES = "The share of images that their judge passes, with no correction for its errors."
_LEVELS = "A prompt’s level is its number of facts. An image passes only with all of them right."
_FACTS = "The share of each skill’s facts that the judge finds in the image."
_TASTE = (
    "Getting the prompt right, against what people are estimated to prefer. "
    "A Preference of 50% is the level of the reference field."
)

_NO_LABELS = "Too few of this run’s images have a label to correct its judge."
_NO_PREFERENCE = "This run’s images have not been rated with 'realitybench preference'."
_NO_PROBABILITIES = "The judge did not say how sure it was of its answers."
_GLOSSARY = Glossary(
    figures={
        "capability": "The share of images that show what their prompt says, according to a "
        "judge, usually a vision model. It is not corrected for the judge’s own mistakes.",
        "corrected_capability": "The share of images that show what their prompt says, once the "
        "judge’s pass rate is corrected by labels on a random sample of them. Its interval "
        "includes the doubt about the judge.",
        "facts": "A prompt states several facts, such as a colour or a count. This is the share "
        "of them that the judge finds in the image, averaged over the images.",
        "soft": "How sure the judge is that all of an image’s facts are right: the geometric "
        "mean of their probabilities, averaged over the images.",
        "soft_facts": "How sure the judge is that a fact is right, on average.",
        "preference": "The estimated chance that people prefer this model’s image to the "
        "reference’s for the same prompt. 50% is level with the reference.",
        "overall": "The mean of the judge’s pass rate and Estimated Preference.",
        "corrected_overall": "The mean of Corrected Capability and Estimated Preference.",
        "black_images": "Images that are all black, as a provider’s filter leaves them. Each "
        "counts as a refusal, and so as wrong.",
        "decided_by_fallback": "Images on which the first judge gave no verdict, so that another "
        "decided.",
        "provisional": "Images that a fallback judge decided because the first was out of reach. "
        "They are judged again when the run resumes.",
    },
    baselines={
        "blank": "It answers with a white image, so every pass that it gets is a judge’s mistake."
    },
    tags={
        "category": "A category is a kind of thing that prompts test.",
        "subcategory": "A subcategory is a part of a category. It is written after its category.",
        "difficulty": "Difficulty is how hard the prompt was designed to be.",
        "level": "A prompt’s level is the number of facts that it states.",
        "skill": "A skill is a kind of fact. A prompt may call for several.",
    },
    terms={
        "imagegen:v1": "Fixed prompts, each with one question for the judge.",
        "imagegen:hard": "Generated prompts of 2 to 10 facts, with a question for each fact.",
        "object": "The things that the prompt names are there.",
        "attribute": "A thing has the stated colour, pattern, material, shape, state or part.",
        "action": "Someone is doing what the prompt says.",
        "relation": "Two things are placed as the prompt says.",
        "count": "There are as many of a thing as the prompt says.",
        "negation": "A thing lacks what the prompt says it lacks.",
        "text": "Writing in the image reads as the prompt says.",
        "probability": "How likely the judge was to give the right answer, from 0 to 1.",
        "passed_over": "Judges that were asked first, and why they gave no verdict.",
    },
    absent={
        **dict.fromkeys(("corrected_capability", "corrected_overall"), _NO_LABELS),
        **dict.fromkeys(("preference", "overall"), _NO_PREFERENCE),
        **dict.fromkeys(("soft", "soft_facts"), _NO_PROBABILITIES),
    },
)


def _subcategories(tags: Tags) -> Tags:
    category = tags.get("category", (NO_CATEGORY,))[0]
    return {"subcategory": [f"{category} / {name}" for name in tags.get("subcategory", ())]}


def _question(name: str, expected: str) -> tuple[str, str]:
    """A check expects "yes to: QUESTION", or "ANSWER, to: QUESTION"."""
    answer, found, question = expected.partition(" to: ")
    return (question, answer.removesuffix(",")) if found else (name, expected)


PROFILE = Profile(
    "Can the model draw what the prompt says?",
    ("corrected_overall", "overall", "corrected_capability", "capability"),
    (
        BarPlot("Judge’s pass rate by category", _PASSES, "category", "capability"),
        LinePlot("Judge’s pass rate by level", _LEVELS, "level", "capability"),
        BarPlot("Facts right by skill", _FACTS, "skill", "facts"),
        ScatterPlot("Judge’s pass rate against Preference", _TASTE, "preference", "capability"),
    ),
    first_table="category",
    may_have_inputs=False,
    short_labels={"black_images": "All-black images"},
    published=Path(__file__).with_name("published_results.json"),
    glossary=_GLOSSARY,
    beside={
        "corrected_overall": "overall",
        "overall": "corrected_overall",
        "corrected_capability": "capability",
        "capability": "corrected_capability",
    },
    weakness_metrics=("capability", "facts"),
    rows_of=_subcategories,
    check_title=_question,
    check_sides=("Right answer", "Judge’s answer"),
)
